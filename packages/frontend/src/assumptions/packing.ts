// The output cannot name a local or a private struct, nor a private field. So it asserts what decides their layout.
import { at, refuse, sizeOf, type Assumption, type StructType } from '@kerngrad/ir';
import type { Conditional, Preprocessed } from '../preprocess';
import { classOf } from '../semantics/layout';

export interface PackingAssumptions {
  readonly assumptions: readonly Assumption[];
  /** The conditionals that hold a `#pragma pack`. */
  readonly packers: readonly Conditional[];
}

const isPadded = (type: StructType): boolean =>
  type.fields.reduce((bytes, field) => bytes + sizeOf(field.type), 0) < sizeOf(type);

/** `structs` are those whose layout is not asserted in full. */
export function packingAssumptions(
  { tokens, trace }: Preprocessed,
  structs: readonly StructType[],
  isStandalone: boolean,
): PackingAssumptions {
  const classes = structs.filter(isPadded).flatMap((type) => classOf(type) ?? []);
  if (classes.length === 0) return { assumptions: [], packers: [] };
  if (isStandalone) return { assumptions: [{ kind: 'packing', bytes: 8, isDeviceOnly: false }], packers: [] };
  const positions = classes.map(({ location }) => tokens.findIndex((token) => token.location === location));
  for (const [i, position] of positions.entries()) {
    const header = trace.repackings.find((each) => each.missingHeader && each.position <= position)?.missingHeader;
    if (!header || !trace.repackings.some((each) => each.position > position)) continue;
    refuse(
      at(classes, i).location,
      `the missing header '${header.name}' could pack this struct, and the output cannot test its layout`,
      "Name the header's folder with -I.",
    );
  }
  const last = Math.max(...positions);
  const held = trace.repackings.flatMap(({ conditional, position }) => (position <= last && conditional) || []);
  const withParents = (each: Conditional): Conditional[] => [each, ...(each.parent ? withParents(each.parent) : [])];
  const bytes = Math.min(trace.finalPacking ?? 8, 8);
  return { assumptions: [{ kind: 'packing', bytes, isDeviceOnly: false }], packers: held.flatMap(withParents) };
}
