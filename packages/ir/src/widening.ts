// A sum of 16-bit floats stops growing after a few hundred addends, so adjoints that receive sums hold floats instead.
import { FLOAT, alignmentOf, isFloat, leavesOf, sizeOf, type Field, type StructType, type Type } from './types';

export const isNarrowFloat = (type: Type): boolean => isFloat(type) && sizeOf(type) < sizeOf(FLOAT);

/** Whether an object of this type holds 16-bit floats itself, not counting what it points at. */
export function holdsNarrow(type: Type): boolean {
  if (type.kind === 'array') return holdsNarrow(type.element);
  return type.kind === 'struct' ? type.fields.some((field) => holdsNarrow(field.type)) : isNarrowFloat(type);
}

export function reachesNarrow(type: Type, seen = new Set<string>()): boolean {
  if (type.kind === 'pointer') return reachesNarrow(type.to, seen);
  if (type.kind === 'array') return reachesNarrow(type.element, seen);
  if (type.kind !== 'struct') return isNarrowFloat(type);
  if (seen.has(type.name)) return false;
  seen.add(type.name);
  return type.fields.some((field) => reachesNarrow(field.type, seen));
}

/** Whether the type is 16-bit floats and nothing else, not even padding. Widening then doubles every offset in it. */
export function isAllNarrow(type: Type): boolean {
  if (type.kind === 'array') return isAllNarrow(type.element);
  if (!holdsNarrow(type)) return false;
  const leaves = leavesOf(type);
  return leaves.every((leaf) => isNarrowFloat(leaf.type)) && 2 * leaves.length === sizeOf(type);
}

const PAIRS = ['__half2', '__nv_bfloat162'];

const FLOAT2: StructType = {
  kind: 'struct',
  name: 'float2',
  fields: ['x', 'y'].map((name) => ({ name, type: FLOAT })),
  alignment: 8,
};

/** A struct of 16-bit floats that is padded to its alignment stays so, and its adjoint is an array of the same shape. */
const isPadded = (type: StructType) => !isAllNarrow(type) && type.fields.every((field) => isAllNarrow(field.type));

const wideStructs = new WeakMap<StructType, StructType>();

function wideStruct(narrow: StructType): StructType {
  const known = wideStructs.get(narrow);
  if (known) return known;
  const fields: Field[] = [];
  const wide: StructType = {
    kind: 'struct',
    name: `kerngrad::Wide<${narrow.name}>`,
    fields,
    widens: narrow,
    ...(isPadded(narrow) && { alignment: 2 * alignmentOf(narrow) }),
    ...(narrow.declarable === false && { declarable: false }),
  };
  // It is known before its fields are, since they may point at it.
  wideStructs.set(narrow, wide);
  fields.push(...narrow.fields.map(({ name, type }) => ({ name, type: widened(type) })));
  return wide;
}

/** The type with a float for each 16-bit float that it reaches. A wrapper of one, such as `at::Half`, becomes a float. */
export function widened(type: Type): Type {
  if (!reachesNarrow(type)) return type;
  switch (type.kind) {
    case 'pointer':
      return { ...type, to: widened(type.to) };
    case 'array':
      return { ...type, element: widened(type.element) };
    case 'struct':
      if (PAIRS.includes(type.name)) return FLOAT2;
      return sizeOf(type) === 2 && type.fields.every((field) => isFloat(field.type)) ? FLOAT : wideStruct(type);
    case 'scalar':
    case 'opaque':
      return FLOAT;
  }
}
