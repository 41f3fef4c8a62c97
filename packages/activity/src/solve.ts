import { DEREFERENCE, isExternal, isPrefix, overlaps, type Access, type Place, type Root } from '@kerngrad/analysis';
import { isBodilessCall, isFloat, isInteger, isValue, pointee } from '@kerngrad/ir';
import type { Operand, Value } from '@kerngrad/ir';
import type { Flow } from './flow';
import type { Node } from './graph';

/** Where derivatives enter and leave one function. */
export interface Boundary {
  readonly inputs: readonly Value[];
  readonly outputs: readonly Operand[];
  /** The fields that have a shadow, by the pointer that defines the root. */
  readonly picked: ReadonlyMap<Value, readonly (readonly string[])[]>;
}

export interface Activity {
  readonly varied: ReadonlySet<Node>;
  readonly useful: ReadonlySet<Node>;
  readonly isActive: (operand: Operand) => boolean;
  /** Whether a place lies in the picked fields wholly, in part or not at all. */
  readonly coverage: (place: Place) => 'whole' | 'part' | 'none';
  /** Whether a write has to be made to the shadow as well. */
  readonly hasShadow: (access: Access) => boolean;
}

export const fieldsOf = (path: readonly string[]): string[] => path.filter((step) => step !== DEREFERENCE);

/** Tells whether an access can touch floating-point data, if only as bits. */
function floatAccessesAmong(accesses: readonly Access[]): (access: Access) => boolean {
  const isCast = ({ place, pointer }: Access) => place.reach === 'punned' && isFloat(pointee(pointer));
  const keyOf = ({ place }: Access) => `${place.root.name} ${place.path.join()}`;
  // An array of integers that is also used for floats.
  const mixed = new Set(accesses.filter(isCast).map(keyOf));
  return (access) => {
    const { op, pointer, place } = access;
    const type = pointee(pointer);
    if (op.kind === 'call' || isBodilessCall(op) || isFloat(type)) return true;
    return isInteger(type) && (place.reach === 'punned' || (isExternal(place) && mixed.has(keyOf(access))));
  };
}

/** Finds what is varied, by the inputs, and useful, to the outputs. */
export function solve({ graph, accesses }: Flow, { inputs, outputs, picked }: Boundary): Activity {
  const touchesFloats = floatAccessesAmong(accesses);
  function coverage({ root, path }: Place) {
    const picks = picked.get(root.value) ?? [];
    const fields = fieldsOf(path);
    if (picks.some((pick) => isPrefix(pick, fields))) return 'whole';
    return picks.some((pick) => isPrefix(fields, pick)) ? 'part' : 'none';
  }
  const external = accesses.filter((access) => coverage(access.place) !== 'none' && touchesFloats(access));
  const varied = graph.downstream([...inputs, ...external.filter(({ reads }) => reads)]);
  const useful = graph.upstream([...outputs, ...external.filter(({ writes }) => writes)]);

  const activeReads = new Map<Root, Map<string, Place>>();
  for (const access of accesses) {
    if (!access.reads || !access.op.results.some((result) => isActive(result))) continue;
    const { root, path } = access.place;
    activeReads.set(root, (activeReads.get(root) ?? new Map<string, Place>()).set(path.join(), access.place));
  }
  function isActive(operand: Operand): boolean {
    return isValue(operand) && isFloat(operand.type) && varied.has(operand) && useful.has(operand);
  }
  // An integer can overwrite part of a float that is read through a cast.
  const hasShadow = (access: Access) =>
    (coverage(access.place) !== 'none' && touchesFloats(access)) ||
    ((touchesFloats(access) || isInteger(pointee(access.pointer))) &&
      [...(activeReads.get(access.place.root)?.values() ?? [])].some((read) => overlaps(read, access.place)));
  return { varied, useful, isActive, coverage, hasShadow };
}
