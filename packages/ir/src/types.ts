/** Scalars are named as C++ spells them, so `long` and `long long` stay distinct in signatures. */
const SCALARS = {
  bool: { family: 'bool', bytes: 1 },
  char: { family: 'signed', bytes: 1 },
  'signed char': { family: 'signed', bytes: 1 },
  'unsigned char': { family: 'unsigned', bytes: 1 },
  short: { family: 'signed', bytes: 2 },
  'unsigned short': { family: 'unsigned', bytes: 2 },
  int: { family: 'signed', bytes: 4 },
  unsigned: { family: 'unsigned', bytes: 4 },
  long: { family: 'signed', bytes: 8 },
  'unsigned long': { family: 'unsigned', bytes: 8 },
  'long long': { family: 'signed', bytes: 8 },
  'unsigned long long': { family: 'unsigned', bytes: 8 },
  __half: { family: 'float', bytes: 2 },
  __nv_bfloat16: { family: 'float', bytes: 2 },
  float: { family: 'float', bytes: 4 },
  double: { family: 'float', bytes: 8 },
} as const;

export type ScalarName = keyof typeof SCALARS;

export interface ScalarType {
  readonly kind: 'scalar';
  readonly name: ScalarName;
  /** Set for an enumeration, which computes as its underlying integer but is spelled by this name. */
  readonly enumeration?: string;
}

export interface PointerType {
  readonly kind: 'pointer';
  readonly to: Type;
  readonly readOnly?: boolean;
  readonly volatile?: boolean;
}

export interface ArrayType {
  readonly kind: 'array';
  readonly element: Type;
  readonly length: number;
}

export interface Field {
  readonly name: string;
  readonly type: Type;
  /** Private or protected, so appended code cannot name it. */
  readonly hidden?: boolean;
  /** In a packed struct: the most that its type's alignment counts for. */
  readonly packing?: number;
  /** The least that it is aligned to, whatever its type. */
  readonly alignment?: number;
}

export interface StructType {
  readonly kind: 'struct';
  /** The qualified C++ spelling, which identifies the type. */
  readonly name: string;
  readonly fields: readonly Field[];
  /** Set where it exceeds the fields' own, as for `float4`. */
  readonly alignment?: number;
  /** False where `Name x;` would not compile or would run user code, or where `name` cannot be spelled at all. */
  readonly declarable?: boolean;
  /** Set on a struct that the output defines: the source's struct that it copies, with floats for 16-bit numbers. */
  readonly widens?: StructType;
}

/** A type that is only copied and passed on, such as a random generator's state or `void`. */
export interface OpaqueType {
  readonly kind: 'opaque';
  readonly name: string;
  readonly bytes: number;
  /** Set where that of the size is not enough. */
  readonly alignment?: number | undefined;
  /** An `intrinsic` type is the emitter's to define and to spell. */
  readonly role?: 'random-state' | 'intrinsic' | undefined;
}

export type Type = ScalarType | PointerType | ArrayType | StructType | OpaqueType;

export const isRandomState = (type: Type): boolean => type.kind === 'opaque' && type.role === 'random-state';

const plainScalars: Partial<Record<ScalarName, ScalarType>> = {};

export const scalar = (name: ScalarName): ScalarType => (plainScalars[name] ??= { kind: 'scalar', name });
export const pointerTo = (to: Type): PointerType => ({ kind: 'pointer', to });
export const arrayOf = (element: Type, length: number): ArrayType => ({ kind: 'array', element, length });

export const BOOL = scalar('bool');
export const INT = scalar('int');
export const UNSIGNED = scalar('unsigned');
export const LONG_LONG = scalar('long long');
export const FLOAT = scalar('float');
export const DOUBLE = scalar('double');
export const VOID: OpaqueType = { kind: 'opaque', name: 'void', bytes: 1 };

export const isScalarName = (name: string): name is ScalarName => Object.hasOwn(SCALARS, name);

const FAMILIES = new Map(Object.entries(SCALARS).map(([name, { family }]) => [name, family]));
const familyOf = (type: Type) => (type.kind === 'scalar' ? FAMILIES.get(type.name) : undefined);
export const isFloat = (type: Type): boolean => familyOf(type) === 'float';
export const isBool = (type: Type): boolean => familyOf(type) === 'bool';
export const isSigned = (type: Type): boolean => familyOf(type) === 'signed';
export const isInteger = (type: Type): boolean => isSigned(type) || familyOf(type) === 'unsigned';
export const isAggregate = (type: Type): type is ArrayType | StructType =>
  type.kind === 'array' || type.kind === 'struct';

/** Derivatives of 16-bit values are computed in float. */
export const derivativeType = (type: Type): Type => (isFloat(type) && sizeOf(type) < 4 ? FLOAT : type);

/** Type equality up to `const` and `volatile`, which the IR keeps only to print declarations. */
export function sameType(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (a.kind === 'pointer') return b.kind === 'pointer' && sameType(a.to, b.to);
  if (a.kind === 'array') return b.kind === 'array' && a.length === b.length && sameType(a.element, b.element);
  return a.kind === b.kind && a.name === b.name;
}

export function alignmentOf(type: Type): number {
  if (type.kind === 'array') return alignmentOf(type.element);
  if (type.kind === 'struct') return Math.max(type.alignment ?? 1, ...type.fields.map(fieldAlignment));
  if (type.kind === 'opaque' && type.alignment) return type.alignment;
  // The largest power of two that divides the size.
  return Math.min(8, sizeOf(type) & -sizeOf(type));
}

export const fieldAlignment = ({ type, packing = Infinity, alignment = 1 }: Field): number =>
  Math.max(Math.min(alignmentOf(type), packing), alignment);

const roundUp = (bytes: number, alignment: number) => Math.ceil(bytes / alignment) * alignment;

/** The byte offset of each field, followed by the end of the last. */
export function fieldOffsets(type: StructType): number[] {
  let end = 0;
  const offsets = type.fields.map((field) => {
    const start = roundUp(end, fieldAlignment(field));
    end = start + sizeOf(field.type);
    return start;
  });
  return [...offsets, end];
}

export function sizeOf(type: Type): number {
  switch (type.kind) {
    case 'scalar':
      return SCALARS[type.name].bytes;
    case 'pointer':
      return 8;
    case 'array':
      return type.length * sizeOf(type.element);
    case 'struct':
      return roundUp(Math.max(1, fieldOffsets(type).at(-1) ?? 0), alignmentOf(type));
    case 'opaque':
      return type.bytes;
  }
}

/** A scalar, pointer or opaque value inside an object, reached by field names and array indices. */
export interface Leaf {
  readonly path: readonly (string | number)[];
  readonly type: Type;
  readonly offset: number;
}

export function leavesOf(type: Type): Leaf[] {
  const inside = (step: string | number, part: Type, offset: number) =>
    leavesOf(part).map((leaf) => ({ type: leaf.type, path: [step, ...leaf.path], offset: offset + leaf.offset }));
  if (type.kind === 'array') {
    return Array.from({ length: type.length }, (_, i) => inside(i, type.element, i * sizeOf(type.element))).flat();
  }
  if (type.kind !== 'struct') return [{ path: [], type, offset: 0 }];
  const offsets = fieldOffsets(type);
  return type.fields.flatMap((field, i) => inside(field.name, field.type, offsets[i] ?? 0));
}

/** Whether an object of this type holds floating-point data itself, not counting what it points at. */
export function holdsFloat(type: Type): boolean {
  if (type.kind === 'array') return holdsFloat(type.element);
  return type.kind === 'struct' ? type.fields.some((field) => holdsFloat(field.type)) : isFloat(type);
}

/** Whether floating-point data can be reached from this type. Structs may point at themselves. */
export function reachesFloat(type: Type, seen = new Set<string>()): boolean {
  if (type.kind === 'pointer') return reachesFloat(type.to, seen);
  if (type.kind === 'array') return reachesFloat(type.element, seen);
  if (type.kind !== 'struct') return isFloat(type);
  if (seen.has(type.name)) return false;
  seen.add(type.name);
  return type.fields.some((field) => reachesFloat(field.type, seen));
}

/** A compact name for diagnostics and the IR's text form; not a C++ declarator. */
export function typeName(type: Type): string {
  if (type.kind === 'pointer') return `${typeName(type.to)}*`;
  if (type.kind === 'array') return `${typeName(type.element)}[${type.length}]`;
  return type.name;
}
