import { declaration, toIdentifier, type TypeNamer } from '@kerngrad/codegen';
import { alignmentOf, fieldAlignment, isFloat, lookup, sizeOf } from '@kerngrad/ir';
import type { Field, OpaqueType, ScalarName, ScalarType, StructType, Type } from '@kerngrad/ir';
import { createNames } from './names';

/** OpenCL's own `half` cannot be held in a variable without an extension, so the 16-bit floats are types of the library. */
const SCALARS: Readonly<Record<ScalarName, string>> = {
  bool: 'bool',
  char: 'char',
  'signed char': 'char',
  'unsigned char': 'uchar',
  short: 'short',
  'unsigned short': 'ushort',
  int: 'int',
  unsigned: 'uint',
  long: 'long',
  'unsigned long': 'ulong',
  'long long': 'long',
  'unsigned long long': 'ulong',
  __half: 'float16_bits',
  __nv_bfloat16: 'bfloat16_bits',
  float: 'float',
  double: 'double',
};

export const scalarName = (type: Type): string => (type.kind === 'scalar' ? SCALARS[type.name] : type.kind);

export const isNarrowFloat = (type: Type): boolean => isFloat(type) && sizeOf(type) < 4;

/** The same scalar under a name of the library, through which it may be the bytes of any other. */
export const aliasing = (type: ScalarType): ScalarType => ({ ...type, enumeration: `aliasing_${scalarName(type)}` });

/** The opaque types that OpenCL C has, or that the library defines. */
export function opaqueName({ name, role }: OpaqueType): string | undefined {
  if (name === 'void') return name;
  return role === 'intrinsic' && name.startsWith('Product<') ? toIdentifier(name).slice(0, -1) : undefined;
}

/** Names the structs of an output as it meets them, and defines each with the layout that CUDA gives it. */
export function createTypes() {
  const tags = createNames(() => false);
  const structs = new Map<string, { readonly name: string; readonly fields: ReadonlyMap<string, string> }>();
  const definitions: string[] = [];

  function placement(field: Field): string {
    const alignment = fieldAlignment(field);
    if (alignment === alignmentOf(field.type)) return '';
    return ` __attribute__((${alignment < alignmentOf(field.type) ? 'packed, ' : ''}aligned(${alignment})))`;
  }

  function define(type: StructType) {
    const own = createNames(() => false);
    const fields = new Map(type.fields.map(({ name }) => [name, own.claim(name)]));
    const lines = type.fields.map(
      (field) => `  ${declare(field.type, lookup(fields, field.name))}${placement(field)};`,
    );
    const name = tags.claim(toIdentifier(type.name).replace(/^_+|_+$/g, ''));
    const alignment = type.alignment === undefined ? '' : `__attribute__((aligned(${alignmentOf(type)}))) `;
    definitions.push([`struct ${alignment}${name} {`, ...(lines.length ? lines : ['  char unused;']), '};'].join('\n'));
    return { name, fields };
  }

  function structOf(type: StructType) {
    if (!structs.has(type.name)) structs.set(type.name, define(type));
    return lookup(structs, type.name);
  }

  const nameType: TypeNamer = (type) => {
    if (type.kind === 'scalar') return type.enumeration ?? SCALARS[type.name];
    return type.kind === 'struct' ? `struct ${structOf(type).name}` : (opaqueName(type) ?? type.name);
  };
  const declare = (type: Type, declarator: string): string => declaration(type, declarator, nameType);

  return { declare, definitions, fieldName: (type: StructType, field: string) => lookup(structOf(type).fields, field) };
}

export type Types = ReturnType<typeof createTypes>;
