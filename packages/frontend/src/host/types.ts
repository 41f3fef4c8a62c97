// As much of a host type as tells where derivatives can go. The C++ compiler knows the rest.
import { at, refuse, unreachable } from '@kerngrad/ir';
import { memoize } from '../semantics/lazily';
import type { ClassSyntax, Expression, Name, TemplateArgumentSyntax, TemplateHead, TypeSyntax } from '../syntax/ast';
import { declaredBy, defineClass, lineageOf, type Declarations, type HostClass, type Member } from './declarations';
import { FUNCTORS, OWNERS, SEQUENCES, isPlainType, isSelfContained } from './library-types';

/** `text` spells the type at namespace scope, where that is known. A `plain` type holds no derivative. */
export type HostType = { readonly text?: string | undefined } & (
  | { readonly kind: 'plain' | 'number' }
  /** `isUnseen`: its methods may read what they are not given. */
  | { readonly kind: 'unknown'; readonly isUnseen?: boolean }
  | { readonly kind: 'pointer'; readonly to: HostType; readonly isOwner?: boolean; readonly isDeviceVector?: boolean }
  /** It holds its elements on the host. */
  | { readonly kind: 'sequence'; readonly to: HostType; readonly isBuiltIn: boolean }
  | ObjectType
);

export interface ObjectType {
  readonly kind: 'object';
  readonly of: HostClass;
  readonly bindings: Bindings;
}

/** What the parameters of templates and local aliases stand for. A value is a `plain` type whose text is the value's. */
export type Bindings = ReadonlyMap<string, HostType>;

export interface TypeScope {
  readonly all: Declarations;
  readonly bindings: Bindings;
  readonly owner?: HostClass | undefined;
}

export const PLAIN: HostType = { kind: 'plain' };
export const NUMBER: HostType = { kind: 'number' };
export const UNKNOWN: HostType = { kind: 'unknown' };

export const pointerTo = (to: HostType): HostType => ({ kind: 'pointer', to, text: to.text && `${to.text}*` });

export const FILE_POINTER = pointerTo({ kind: 'plain', text: 'FILE' });

export const isDeviceVector = (type: HostType): boolean => type.kind === 'pointer' && type.isDeviceVector === true;

export const elementOf = (type: HostType): HostType | undefined =>
  type.kind === 'pointer' || type.kind === 'sequence' ? type.to : undefined;

/** The type that is left after every pointer and sequence. */
export function innermost(type: HostType): HostType {
  const element = elementOf(type);
  return element ? innermost(element) : type;
}

/** The type that a declaration starts with. */
export function baseOf(syntax: TypeSyntax): TypeSyntax {
  if (syntax.kind === 'qualified') return baseOf(syntax.type);
  if (syntax.kind === 'pointer' || syntax.kind === 'reference') return baseOf(syntax.to);
  return syntax.kind === 'array' ? baseOf(syntax.element) : syntax;
}

export function isAuto(syntax: TypeSyntax): boolean {
  const base = baseOf(syntax);
  return base.kind === 'named' && /^auto(:\d+)?$/.test(base.name.last.identifier);
}

export const isConst = (syntax: TypeSyntax): boolean =>
  syntax.kind === 'qualified' ? syntax.isConst : syntax.kind === 'array' && isConst(syntax.element);

/** Whether what is written through it reaches the caller. */
export const isWritable = (syntax: TypeSyntax): boolean =>
  syntax.kind === 'qualified'
    ? isWritable(syntax.type)
    : syntax.kind === 'array'
      ? !isConst(syntax)
      : (syntax.kind === 'pointer' || syntax.kind === 'reference') && !isConst(syntax.to);

/** A constant expression, as it would be written at namespace scope. */
export function spellValue(value: Expression, bindings: Bindings): string | undefined {
  const join = (pattern: (...parts: string[]) => string, ...operands: Expression[]) => {
    const parts = operands.flatMap((operand) => spellValue(operand, bindings) ?? []);
    return parts.length === operands.length ? pattern(...parts) : undefined;
  };
  if (value.kind === 'literal') return value.text;
  if (value.kind === 'name')
    return bindings.has(value.name.text) ? bindings.get(value.name.text)?.text : value.name.text;
  if (value.kind === 'parenthesized') return join((inner) => inner, value.inner);
  if (value.kind === 'unary') return join((operand) => `(${value.operator}${operand})`, value.operand);
  if (value.kind === 'binary') return join((a, b) => `(${a} ${value.operator} ${b})`, value.left, value.right);
  return undefined;
}

export function argumentType(argument: TemplateArgumentSyntax, scope: TypeScope): HostType {
  if (argument.kind === 'type') return resolveType(argument.type, scope);
  return { kind: 'plain', text: spellValue(argument.value, scope.bindings) };
}

/** Gives a template's parameters the arguments that are written, and then those that are deduced, or their defaults. */
export function bind(
  head: TemplateHead,
  given: readonly HostType[],
  scope: TypeScope,
  deduced: Bindings = new Map(),
): Bindings {
  const bindings = new Map(scope.bindings);
  head.forEach(({ name, fallback }, i) => {
    const byDefault = () => fallback && argumentType(fallback, { ...scope, bindings });
    bindings.set(name, given[i] ?? deduced.get(name) ?? byDefault() ?? UNKNOWN);
  });
  return bindings;
}

function objectType(of: HostClass, given: readonly HostType[], scope: TypeScope): HostType {
  const { head } = of.definition();
  const isInjected = given.length === 0 && scope.owner === of;
  const outer = of.outer || !of.chunk || isInjected ? scope.bindings : new Map<string, HostType>();
  const bindings = isInjected ? outer : bind(head, given, { ...scope, bindings: outer });
  const parts = head.flatMap(({ name }) => bindings.get(name)?.text ?? []);
  const path = of.chunk && !of.outer && [...of.chunk.enclosure.namespaces.filter(Boolean), of.name].join('::');
  const text = path && parts.length === head.length ? path + (parts.length ? `<${parts.join(', ')}>` : '') : undefined;
  return { kind: 'object', of, bindings, text };
}

function aliased(alias: Member, given: readonly HostType[], scope: TypeScope): HostType {
  const { head, declarator } = declaredBy(alias, scope.all);
  const inner = { ...scope, owner: alias.owner, bindings: alias.owner ? scope.bindings : new Map<string, HostType>() };
  return resolveType(declarator.type, { ...inner, bindings: bind(head, given, inner) });
}

const aliasIn = (all: Declarations, owner: HostClass | undefined, name: string): Member | undefined =>
  owner && lineageOf(all, owner).flatMap(({ members }) => members.aliases.get(name) ?? [])[0];

export const isIterator = ({ last }: Name): boolean => /^(const_)?iterator$/.test(last.identifier);

export function namedType(name: Name, scope: TypeScope): HostType {
  const { all, bindings } = scope;
  const { identifier } = name.last;
  const given = (name.last.arguments ?? []).map((each) => argumentType(each, scope));
  const qualifier = name.qualifiers.at(-1);
  if (qualifier && (all.classes.has(qualifier.identifier) || bindings.has(qualifier.identifier))) {
    const outer = namedType({ ...name, qualifiers: name.qualifiers.slice(0, -1), last: qualifier }, scope);
    const alias = outer.kind === 'object' ? aliasIn(all, outer.of, identifier) : undefined;
    if (alias && outer.kind === 'object') return aliased(alias, given, { ...scope, bindings: outer.bindings });
  }
  const [element] = qualifier && SEQUENCES.has(qualifier.identifier) ? (qualifier.arguments ?? []) : [];
  if (element && isIterator(name)) return { kind: 'pointer', to: argumentType(element, scope) };
  const local = qualifier ? undefined : bindings.get(identifier);
  if (local) return local;
  if (!qualifier || all.namespaces.has(qualifier.identifier) || all.classes.has(qualifier.identifier)) {
    const member = qualifier ? undefined : aliasIn(all, scope.owner, identifier);
    if (member) return aliased(member, given, scope);
    const classes = all.classes.get(identifier) ?? [];
    if (classes.length > 1) {
      const remedy = 'Give them different names, or keep the class out of the function to differentiate.';
      refuse(name.location, `host code uses '${identifier}', of which there are several definitions`, remedy);
    }
    if (classes.length > 0) return objectType(at(classes, 0), given, scope);
    if (all.enumerations.has(identifier)) return { kind: 'plain', text: name.text };
    const [alias] = all.aliases.get(identifier) ?? [];
    if (alias) return aliased(alias, given, scope);
  }
  if (/^cufft(Double)?Real$/.test(identifier))
    return { kind: 'number', text: identifier === 'cufftReal' ? 'float' : 'double' };
  const [first] = given;
  if (first && identifier === 'device_ptr') return { kind: 'pointer', to: first };
  if (first && given.length === 1 && identifier === 'device_vector')
    return { kind: 'pointer', to: first, isDeviceVector: true };
  if (first?.text && FUNCTORS.has(identifier))
    return {
      kind: 'plain',
      text: `${[...name.qualifiers, name.last].map((part) => part.identifier).join('::')}<${first.text}>`,
    };
  if (first && SEQUENCES.has(identifier)) return { kind: 'sequence', to: first, isBuiltIn: false };
  if (first && given.length === 1 && OWNERS.has(identifier))
    return { kind: 'pointer', to: first.kind === 'sequence' && first.isBuiltIn ? first.to : first, isOwner: true };
  const text = given.length === 0 ? name.text : undefined;
  if (isPlainType(identifier)) return { kind: 'plain', text };
  const leadsElsewhere = (type: HostType) =>
    type.kind === 'unknown' ? type.isUnseen : type.kind === 'pointer' && innermost(type).kind === 'number';
  return { kind: 'unknown', text, isUnseen: !isSelfContained(name) || given.some(leadsElsewhere) };
}

const localClass = memoize((syntax: ClassSyntax, all: Declarations): HostClass => {
  const name = syntax.name?.last.identifier ?? syntax.typedefName ?? '';
  const known = all.classes.get(name)?.find((each) => each.chunk?.members?.[0] === syntax.body[0]);
  const given = { name, chunk: undefined, outer: undefined, location: syntax.location };
  return known ?? defineClass(all, { ...given, definition: () => ({ head: [], syntax }) }, syntax.body, false);
});

/** A reference has the type of what it refers to. */
export function resolveType(syntax: TypeSyntax, scope: TypeScope): HostType {
  switch (syntax.kind) {
    case 'builtin': {
      const text = syntax.words.join(' ');
      return { kind: /^(float|double)$/.test(text) ? 'number' : text.includes('double') ? 'unknown' : 'plain', text };
    }
    case 'named':
      return namedType(syntax.name, scope);
    case 'qualified':
      return resolveType(syntax.type, scope);
    case 'reference':
      return resolveType(syntax.to, scope);
    case 'pointer':
      return pointerTo(resolveType(syntax.to, scope));
    case 'array':
      return { kind: 'sequence', to: resolveType(syntax.element, scope), isBuiltIn: true };
    case 'class':
      return objectType(localClass(syntax, scope.all), [], scope);
    case 'enum':
      return PLAIN;
    case 'decltype':
    case 'function':
      return UNKNOWN;
    default:
      return unreachable(syntax);
  }
}

/** An array that is passed or deduced is a pointer. */
export const decayed = (type: HostType): HostType =>
  type.kind === 'sequence' && type.isBuiltIn ? pointerTo(type.to) : type;

/** Notes in `found` what the parameters in `names` must be, for `pattern` to be `type`. */
export function deduce(
  pattern: TypeSyntax,
  type: HostType,
  names: ReadonlySet<string>,
  found: Map<string, HostType>,
): void {
  const element = elementOf(type);
  if (pattern.kind === 'qualified') deduce(pattern.type, type, names, found);
  else if (pattern.kind === 'reference') deduce(pattern.to, type, names, found);
  else if (pattern.kind === 'pointer' && element) deduce(pattern.to, element, names, found);
  else if (pattern.kind === 'array' && element) deduce(pattern.element, element, names, found);
  if (pattern.kind !== 'named') return;
  const { text, last } = pattern.name;
  const name = last.identifier.startsWith('auto') ? last.identifier : text;
  if (names.has(name) && found.get(name)?.text === undefined && type.kind !== 'unknown') found.set(name, type);
  const given =
    type.kind === 'object' ? type.of.definition().head.map((each) => type.bindings.get(each.name)) : [element];
  last.arguments?.forEach((argument, i) => {
    const part = given[i];
    if (part && argument.kind === 'type') deduce(argument.type, part, names, found);
    else if (part && argument.kind === 'value' && argument.value.kind === 'name' && names.has(argument.value.name.text))
      found.set(argument.value.name.text, part);
  });
}

/** The type of a base class, as part of an object. */
export function asBase(type: ObjectType, base: HostClass, all: Declarations): ObjectType {
  if (type.of === base) return type;
  for (const { name } of type.of.definition().syntax.bases) {
    const direct = namedType(name, { all, bindings: type.bindings });
    if (direct.kind === 'object' && lineageOf(all, direct.of).includes(base)) return asBase(direct, base, all);
  }
  return { ...type, of: base };
}
