import { at, isTexture, type OpaqueType, type ScalarType, type StructType, type Type } from '@kerngrad/ir';

/** How the output spells a struct. */
export type StructNamer = (type: StructType) => string;
const ownName: StructNamer = ({ name }) => name;

export function plainName(type: ScalarType | OpaqueType): string {
  if (type.kind === 'scalar') return type.enumeration ?? type.name;
  return type.role === 'intrinsic' ? `kerngrad::${type.name}` : type.name;
}

/** Declares `declarator` with a type: `const float* x`, `double (&a)[3]`. An empty declarator spells the type. */
export function declaration(type: Type, declarator: string, nameStruct: StructNamer, qualifiers = ''): string {
  if (type.kind === 'array') {
    const inner = /^[*&]/.test(declarator) ? `(${declarator})` : declarator;
    return declaration(type.element, `${inner}[${type.length}]`, nameStruct, qualifiers);
  }
  if (type.kind === 'pointer') {
    return declaration(type.to, `*${qualifiers && ' '}${qualifiers}${declarator}`, nameStruct, qualifiersOf(type));
  }
  const name = type.kind !== 'struct' ? plainName(type) : isTexture(type) ? 'kerngrad::Texture' : nameStruct(type);
  if (!/^[*& []|^$/.test(declarator)) return `${qualifiers}${name} ${declarator}`;
  const parts = /^((?:[*&]| (?:const|volatile) ?)*)(.*)$/.exec(declarator) ?? [];
  const stars = at(parts, 1).trimEnd().replace(' *', '*');
  const rest = at(parts, 2);
  return `${qualifiers}${name}${stars}${rest === '' || rest.startsWith('[') ? '' : ' '}${rest}`;
}

/** The qualifiers of what a pointer points at, each followed by a space. */
export const qualifiersOf = (type: Type): string =>
  type.kind === 'pointer' ? `${type.readOnly ? 'const ' : ''}${type.volatile ? 'volatile ' : ''}` : '';

/** Equal for two types exactly when C++ takes them for the same. */
export const typeKey = (type: Type): string =>
  type.kind === 'scalar' ? (type.enumeration ?? type.name) : declaration(type, '', ownName);

export const innermost = (type: Type): Type => (type.kind === 'array' ? innermost(type.element) : type);
