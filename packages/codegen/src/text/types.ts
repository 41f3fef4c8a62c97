import { at, type PointerType, type OpaqueType, type ScalarType, type StructType, type Type } from '@kerngrad/ir';

/** How the output spells a type that is neither a pointer nor an array. */
export type TypeNamer = (type: ScalarType | StructType | OpaqueType) => string;

const ownName: TypeNamer = (type) => (type.kind === 'scalar' ? (type.enumeration ?? type.name) : type.name);

/** Declares `declarator` with a type: `const float* x`, `double (&a)[3]`. An empty declarator spells the type. */
export function declaration(type: Type, declarator: string, nameType: TypeNamer, qualifiers = ''): string {
  if (type.kind === 'array') {
    const inner = /^[*&]/.test(declarator) ? `(${declarator})` : declarator;
    return declaration(type.element, `${inner}[${type.length}]`, nameType, qualifiers);
  }
  if (type.kind === 'pointer') {
    return declaration(type.to, `*${qualifiers && ' '}${qualifiers}${declarator}`, nameType, qualifiersOf(type));
  }
  const name = nameType(type);
  if (!/^[*& []|^$/.test(declarator)) return `${qualifiers}${name} ${declarator}`;
  const parts = /^((?:[*&]| (?:const|volatile) ?)*)(.*)$/.exec(declarator) ?? [];
  const stars = at(parts, 1).trimEnd().replace(' *', '*');
  const rest = at(parts, 2);
  return `${qualifiers}${name}${stars}${rest === '' || rest.startsWith('[') ? '' : ' '}${rest}`;
}

/** A pointer of a language that spells address spaces. `space` is its word for one, such as `__global`. */
export type SpacedPointer = PointerType & { readonly space?: string | undefined };

const pointerQualifiers = ({ space, readOnly, volatile }: SpacedPointer): string =>
  `${space ? `${space} ` : ''}${readOnly ? 'const ' : ''}${volatile ? 'volatile ' : ''}`;

/** The qualifiers of what a pointer points at, each followed by a space. */
export const qualifiersOf = (type: Type): string => (type.kind === 'pointer' ? pointerQualifiers(type) : '');

/** Equal for two types exactly when C++ takes them for the same. */
export const typeKey = (type: Type): string =>
  type.kind === 'scalar' ? ownName(type) : declaration(type, '', ownName);

export const innermost = (type: Type): Type => (type.kind === 'array' ? innermost(type.element) : type);
