// C++ types. They hold what the IR's types leave out: references, qualifiers, enumerations and class members.
import { isFloat, isInteger, scalar, sizeOf, type Location, type OpaqueType, type ScalarName } from '@kerngrad/ir';
import type { ClassSyntax } from '../syntax/ast';
import { type Declared, type NameArgument, type Scope, type TemplateArgument } from './scope';

export interface ClassInfo {
  /** Qualified, with its template arguments. */
  readonly name: string;
  /** False inside a function, where appended code cannot name it. */
  readonly spellable: boolean;
  /** The scope that it was declared in. */
  readonly home: Scope;
  readonly location: Location;
  readonly instanceOf?: { readonly template: Declared; readonly arguments: readonly TemplateArgument[] };
  /** Picks the definition, which for a template waits until it is needed. An incomplete class has none. */
  readonly define: () => { readonly syntax: ClassSyntax; readonly scope: Scope } | undefined;
  /** Set for the class of a lambda, whose fields are its captures. */
  readonly captures?: readonly { readonly name: string; readonly type: CType }[];
}

export interface EnumInfo {
  readonly name: string | undefined;
  readonly underlying: ScalarName;
  /** A bit-field of it has no sign, though the underlying type has one. */
  readonly isNeverNegative: boolean;
  readonly scoped: boolean;
  readonly enumerators: Scope;
}

export type CType = { readonly isConst?: boolean; readonly isVolatile?: boolean } & (
  | { readonly kind: 'void' | 'nullptr' }
  | { readonly kind: 'scalar'; readonly name: ScalarName }
  | { readonly kind: 'enum'; readonly info: EnumInfo }
  | { readonly kind: 'pointer'; readonly to: CType }
  | { readonly kind: 'reference'; readonly to: CType; readonly rvalue: boolean }
  | { readonly kind: 'array'; readonly element: CType; readonly length: number | undefined }
  | { readonly kind: 'class'; readonly info: ClassInfo }
  | OpaqueType
  // Neither of these exists at run time: a function that takes a function is lowered once for each that it is given.
  | {
      readonly kind: 'function';
      readonly result: CType;
      readonly parameters: readonly CType[];
      readonly location: Location;
    }
  | {
      readonly kind: 'overloads';
      readonly name: NameArgument;
      readonly written: readonly TemplateArgument[] | undefined;
      readonly location: Location;
    }
);

export type TypeOf<Kind extends CType['kind']> = CType & { readonly kind: Kind };

export const scalarType = (name: ScalarName): CType => ({ kind: 'scalar', name });
export const pointerType = (to: CType): CType => ({ kind: 'pointer', to });
export const classType = (info: ClassInfo): CType => ({ kind: 'class', info });

export const VOID: CType = { kind: 'void' };
export const BOOL = scalarType('bool');
export const INT = scalarType('int');
export const UNSIGNED = scalarType('unsigned');
export const LONG = scalarType('long');
export const SIZE = scalarType('unsigned long');
export const FLOAT = scalarType('float');
export const DOUBLE = scalarType('double');

export function referenceType(to: CType, rvalue = false): CType {
  return to.kind === 'reference' ? { ...to, rvalue: rvalue && to.rvalue } : { kind: 'reference', to, rvalue };
}

interface Qualifiers {
  readonly isConst?: boolean | undefined;
  readonly isVolatile?: boolean | undefined;
}

/** An array is as qualified as its elements, and carries the same flags. */
function withQualifiers(type: CType, isConst: boolean, isVolatile: boolean): CType {
  if (type.kind === 'reference') return type;
  if (type.kind === 'array')
    return { ...type, element: withQualifiers(type.element, isConst, isVolatile), isConst, isVolatile };
  return Boolean(type.isConst) === isConst && Boolean(type.isVolatile) === isVolatile
    ? type
    : { ...type, isConst, isVolatile };
}

export const qualified = (type: CType, by: Qualifiers): CType =>
  withQualifiers(type, Boolean(type.isConst || by.isConst), Boolean(type.isVolatile || by.isVolatile));

export const unqualified = (type: CType, by: Qualifiers = type): CType =>
  withQualifiers(type, Boolean(type.isConst && !by.isConst), Boolean(type.isVolatile && !by.isVolatile));

export const constType = (type: CType): CType => qualified(type, { isConst: true });

export const arrayType = (element: CType, length: number | undefined): CType =>
  qualified({ kind: 'array', element, length }, element);

export const keepsQualifiers = (from: CType, to: CType): boolean =>
  Boolean((to.isConst || !from.isConst) && (to.isVolatile || !from.isVolatile));

export const referent = (type: CType): CType => (type.kind === 'reference' ? type.to : type);

/** The type of a copy: arrays become pointers, and references and outer qualifiers go. */
export function decayed(type: CType): CType {
  const object = referent(type);
  return object.kind === 'array' ? pointerType(object.element) : unqualified(object);
}

export function identical(a: CType, b: CType): boolean {
  return a === b || (keepsQualifiers(a, b) && keepsQualifiers(b, a) && alike(a, b));
}

/** Equal up to outer qualifiers. */
export function alike(a: CType, b: CType): boolean {
  switch (a.kind) {
    case 'void':
    case 'nullptr':
      return a.kind === b.kind;
    case 'function':
    case 'overloads':
      return a.kind === b.kind && spellType(a) === spellType(b);
    case 'scalar':
    case 'opaque':
      return a.kind === b.kind && a.name === b.name;
    case 'enum':
    case 'class':
      return a.kind === b.kind && a.info === b.info;
    case 'pointer':
      return b.kind === 'pointer' && identical(a.to, b.to);
    case 'reference':
      return b.kind === 'reference' && a.rvalue === b.rvalue && identical(a.to, b.to);
    case 'array':
      return b.kind === 'array' && a.length === b.length && alike(a.element, b.element);
  }
}

/** The type of the items, for a `std::initializer_list`. */
export function listedItem(type: CType): CType | undefined {
  const instance = type.kind === 'class' ? type.info.instanceOf : undefined;
  const [item] = instance?.template.builtin && instance.template.name === 'initializer_list' ? instance.arguments : [];
  return item?.kind === 'type' ? item.type : undefined;
}

export const isFloating = (type: CType): boolean => type.kind === 'scalar' && isFloat(type);
export const isHalf = (type: CType): boolean => type.kind === 'scalar' && isFloat(type) && sizeOf(type) === 2;
export const isIntegral = (type: CType): boolean =>
  type.kind === 'scalar' ? !isFloat(type) : type.kind === 'enum' && !type.info.scoped;
export const isArithmetic = (type: CType): boolean => isIntegral(type) || isFloating(type);
export const isObjectAggregate = (type: CType): boolean => type.kind === 'class' || type.kind === 'array';

/** The integral promotions. */
export function promoted(type: CType): CType {
  if (type.kind === 'enum') return promoted(scalarType(type.info.underlying));
  return type.kind === 'scalar' && !isFloat(type) && sizeOf(type) < 4 ? INT : unqualified(type);
}

const RANKS: readonly ScalarName[] = [
  'int',
  'unsigned',
  'long',
  'unsigned long',
  'long long',
  'unsigned long long',
  'float',
  'double',
];

/** The usual arithmetic conversions. A 16-bit float stays one only beside another of its type. */
export function commonArithmetic(a: CType, b: CType): CType {
  if (isHalf(a) && alike(a, b)) return unqualified(a);
  function rank(type: CType): number {
    const wide = isHalf(type) ? FLOAT : promoted(type);
    return wide.kind === 'scalar' ? RANKS.findIndex((name) => name === wide.name) : -1;
  }
  const low = RANKS[Math.min(rank(a), rank(b))];
  const high = RANKS[Math.max(rank(a), rank(b))] ?? 'int';
  return scalarType(low === 'unsigned long' && isInteger(scalar(high)) && high !== low ? 'unsigned long long' : high);
}

export function spellArgument(argument: TemplateArgument): string {
  if (argument.kind === 'type') return spellType(argument.type);
  if (argument.kind === 'name') return argument.spelling;
  const { type, value } = argument;
  return type.kind === 'enum' && type.info.name ? `(${type.info.name})${value.value}` : String(value.value);
}

export const spellArguments = (all: readonly TemplateArgument[]): string => `<${all.map(spellArgument).join(',')}>`;

/** As C++ spells it, around `inner`, the part of a declarator that is nearer to the name. */
export function spellType(type: CType, inner = ''): string {
  const qualifiers = `${type.isConst ? 'const ' : ''}${type.isVolatile ? 'volatile ' : ''}`;
  const named = (name: string) => `${qualifiers}${name}${inner}`;
  switch (type.kind) {
    case 'void':
      return named('void');
    case 'nullptr':
      return named('decltype(nullptr)');
    case 'function':
      return `${spellType(type.result)}${inner && `(${inner})`}(${type.parameters.map((each) => spellType(each)).join(',')})`;
    case 'overloads':
      return type.name.spelling + (type.written ? spellArguments(type.written) : '');
    case 'scalar':
    case 'opaque':
      return named(type.name);
    case 'enum':
      return named(type.info.name ?? type.info.underlying);
    case 'class':
      return named(type.info.name);
    case 'pointer':
      return spellType(type.to, `* ${qualifiers}`.trimEnd() + inner);
    case 'reference':
      return spellType(type.to, type.rvalue ? '&&' : '&');
    case 'array':
      return spellType(type.element, `${/^[*&]/.test(inner) ? `(${inner})` : inner}[${type.length ?? ''}]`);
  }
}

export function isSpellable(type: CType): boolean {
  if (type.kind === 'pointer' || type.kind === 'reference') return isSpellable(type.to);
  if (type.kind === 'array') return isSpellable(type.element);
  if (type.kind === 'function' || type.kind === 'overloads') return false;
  return type.kind === 'class' ? type.info.spellable : type.kind !== 'enum' || type.info.name !== undefined;
}

/** Whether a parameter of this type is given a function. A template's parameter may have the type of the function's name. */
export function takesFunction(type: CType): boolean {
  return type.kind === 'pointer' || type.kind === 'reference'
    ? takesFunction(type.to)
    : type.kind === 'function' || type.kind === 'overloads';
}
