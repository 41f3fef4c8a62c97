// Template arguments: written, defaulted and deduced.
import { at, constant, invalid, scalar, type Location } from '@kerngrad/ir';
import {
  soleIdentifier,
  type Mentions,
  type Name,
  type NamePart,
  type TemplateArgumentSyntax,
  type TemplateHead,
  type TemplateParameter,
  type TypeSyntax,
} from '../syntax/ast';
import { optional } from '../syntax/tree';
import { ancestors, primaryTemplate } from './classes';
import { declarationOf, declaratorOf } from './declare';
import { findName, isCallable } from './lookup';
import { repetitionScopes } from './packs';
import {
  bind,
  childScope,
  qualifiedName,
  type Binding,
  type Declared,
  type Entity,
  type NameArgument,
  type Scope,
  type TemplateArgument,
} from './scope';
import {
  SIZE,
  VOID,
  decayed,
  identical,
  isFloating,
  referenceType,
  scalarType,
  spellArguments,
  unqualified,
  type CType,
} from './types';

/** The type that an argument names, even where the parser took a member type's name for an expression. */
export function argumentType(syntax: TemplateArgumentSyntax, scope: Scope): CType | undefined {
  if (syntax.kind === 'type') return scope.program.resolver.resolveType(syntax.type, scope);
  const value = syntax.value.kind === 'parenthesized' ? syntax.value.inner : syntax.value;
  if (value.kind !== 'name') return undefined;
  const [entity] = findName(value.name, scope);
  return entity && scope.program.resolver.typeOfEntity(entity, value.name.last, scope, value.location);
}

function nameArgument(syntax: TemplateArgumentSyntax, scope: Scope): NameArgument | undefined {
  const given = syntax.kind === 'type' ? syntax.type : syntax.value;
  const bare = given.kind === 'unary' && given.operator === '&' ? given.operand : given;
  if (bare.kind !== 'name' && bare.kind !== 'named') return undefined;
  const entities = findName(bare.name, scope);
  const [first] = entities;
  if (bare.name.last.arguments) {
    if (first?.kind !== 'function') return undefined;
    const named = asArgument(entities, bare.name);
    const written = resolveArguments(bare.name.last, scope) ?? [];
    return { ...named, spelling: named.spelling + spellArguments(written), written };
  }
  const isTemplate = first?.kind === 'declared' && first.category !== 'variable' && first.chunk.template !== 'none';
  return first && (isCallable(first) || isTemplate) ? asArgument(entities, bare.name) : undefined;
}

export function asArgument(entities: Entity[], name: Name): NameArgument {
  const first = at(entities, 0);
  const own = first.kind === 'intrinsic' ? first.spelling : undefined;
  return {
    kind: 'name',
    spelling: 'home' in first ? qualifiedName(first.home, first.name) : (own ?? name.text),
    entities,
  };
}

export function resolveArgument(syntax: TemplateArgumentSyntax, scope: Scope): TemplateArgument {
  const named = nameArgument(syntax, scope);
  if (named) return named;
  const type = argumentType(syntax, scope);
  if (type) return { kind: 'type', type };
  const { location } = syntax.kind === 'value' ? syntax.value : syntax.type;
  const known = syntax.kind === 'value' ? scope.program.evaluator.constantValue(syntax.value, scope) : undefined;
  return known && !isFloating(known.type)
    ? known
    : invalid(location, 'a template argument must be a type or an integer');
}

export const resolveArguments = (part: NamePart, scope: Scope): TemplateArgument[] | undefined =>
  part.arguments?.flatMap((each) => {
    const { location } = each.kind === 'type' ? each.type : each.value;
    return repetitionScopes(each.expands, scope, location).map((inner) => resolveArgument(each, inner));
  });

function sameArgument(a: Binding, b: Binding): boolean {
  if (a.kind === 'pack') return b.kind === 'pack' && sameArguments(a.items, b.items);
  if (a.kind === 'type') return b.kind === 'type' && identical(a.type, b.type);
  if (a.kind === 'name') return b.kind === 'name' && a.spelling === b.spelling;
  return b.kind === 'constant' && BigInt(a.value.value) === BigInt(b.value.value);
}

export const sameArguments = (a: readonly TemplateArgument[], b: readonly TemplateArgument[]): boolean =>
  a.length === b.length && a.every((each, i) => sameArgument(each, at(b, i)));

const itemsOf = (binding: Binding) => (binding.kind === 'pack' ? binding.items : [binding]);

/** The function as a template's parameter of type `declared` has it: that type picks the overload, and not each call. */
function asPointedTo(argument: NameArgument, declared: CType, scope: Scope, location: Location): NameArgument {
  const { spelling, written } = argument;
  const given = scope.program.evaluator.givenFunction(declared, {
    kind: 'overloads',
    name: argument,
    written,
    location,
  });
  return given.kind === 'intrinsic' ? { kind: 'name', spelling, entities: [{ ...given, spelling }] } : argument;
}

export interface Bound {
  /** Where the template's parameters have their values. */
  readonly scope: Scope;
  /** With the items of a pack in its place. */
  readonly arguments: readonly TemplateArgument[];
}

/** Gives each parameter its written argument, else its deduced one, else its default. */
export function bindArguments(
  head: TemplateHead,
  outer: Scope,
  written: readonly TemplateArgument[],
  location: Location,
  deduced: ReadonlyMap<string, Binding> = new Map(),
): Bound {
  const packAt = head.findIndex(({ isPack }) => isPack);
  if (written.length > head.length && packAt < 0) invalid(location, 'too many template arguments');
  const scope = childScope(outer, { inTemplate: outer.inTemplate || head.length > 0 });
  const { resolver, evaluator } = scope.program;
  function fit({ name, type }: TemplateParameter, argument: TemplateArgument): TemplateArgument {
    if (argument.kind !== 'name' && (argument.kind === 'constant') !== (type !== undefined)) {
      invalid(location, `the template parameter '${name}' needs a ${type ? 'value' : 'type'}`);
    }
    if (argument.kind === 'name' && type)
      return asPointedTo(argument, mentionsAuto(type) ? VOID : resolver.resolveType(type, scope), scope, location);
    const isTyped = argument.kind === 'constant' && type && !mentionsAuto(type);
    return isTyped ? evaluator.convertConstant(argument, resolver.resolveType(type, scope), scope, location) : argument;
  }
  const all = head.flatMap((parameter, i) => {
    const { name, fallback, isPack } = parameter;
    const own = i === packAt ? written.slice(i) : packAt >= 0 && i > packAt ? [] : written.slice(i, i + 1);
    const found = deduced.get(name) ?? (own.length === 0 && fallback ? resolveArgument(fallback, scope) : undefined);
    const given = [...own, ...(found ? itemsOf(found) : []).slice(own.length)];
    const items = given.map((argument) => fit(parameter, argument));
    const bound = isPack ? ({ kind: 'pack', items, isOfTypes: !parameter.type } as const) : items[0];
    bind(scope, name, bound ?? invalid(location, `no argument for the template parameter '${name}'`));
    return items;
  });
  return { scope, arguments: all };
}

/** An alias template's or a variable template's parameters, bound to the arguments written in `part`. */
export const instantiation = (template: Declared, part: NamePart, scope: Scope, location: Location): Bound =>
  bindArguments(
    declarationOf(template).heads.at(-1) ?? [],
    template.scope,
    resolveArguments(part, scope) ?? [],
    location,
  );

export function mentionsAuto(type: TypeSyntax): boolean {
  if (type.kind === 'pointer' || type.kind === 'reference') return mentionsAuto(type.to);
  return type.kind === 'qualified' ? mentionsAuto(type.type) : type.kind === 'named' && type.name.text === 'auto';
}

/** Matching finds values for the unknowns and ignores the rest; callers substitute them and check the whole. */
export interface Deduction {
  readonly unknowns: ReadonlySet<string>;
  readonly packs: readonly string[];
  readonly found: Map<string, Binding>;
  readonly scope: Scope;
}

export const deduction = (head: TemplateHead, scope: Scope): Deduction => ({
  packs: head.flatMap(({ name, isPack }) => (isPack ? name : [])),
  unknowns: new Set(head.map(({ name }) => name)),
  found: new Map(),
  scope,
});

function solve(name: string | undefined, argument: Binding, { unknowns, found }: Deduction): boolean {
  if (name === undefined || !unknowns.has(name)) return true;
  const earlier = found.get(name);
  found.set(name, earlier ?? argument);
  return !earlier || sameArgument(earlier, argument);
}

/** Deduces the packs that a pattern mentions, an item from each of `actuals`. */
export function matchPack<Actual>(
  mentions: Mentions,
  actuals: readonly Actual[],
  match: (actual: Actual, d: Deduction) => boolean,
  d: Deduction,
): boolean {
  const packs = d.packs.filter((name) => mentions.has(name));
  const tries = actuals.map((actual) => {
    const own = { ...d, found: new Map<string, Binding>() };
    return (
      match(actual, own) &&
      [...own.found].every(([name, each]) => packs.includes(name) || solve(name, each, d)) &&
      own.found
    );
  });
  const found = tries.filter((each) => each !== false);
  const solvePack = (name: string) =>
    solve(name, { kind: 'pack', items: found.flatMap((each) => optional(each.get(name), itemsOf) ?? []) }, d);
  return found.length === tries.length && packs.every(solvePack);
}

export function matchArguments(
  patterns: readonly TemplateArgumentSyntax[],
  actual: readonly (TemplateArgument | undefined)[],
  d: Deduction,
): boolean {
  return patterns.every(({ expands, ...pattern }, i) => {
    if (expands) return matchPack(expands, actual.slice(i), (each, own) => matchArguments([pattern], [each], own), d);
    const argument = actual[i];
    if (!argument) return true;
    if (pattern.kind === 'type' && argument.kind === 'type') return matchType(pattern.type, argument.type, d);
    if (pattern.kind === 'type')
      return pattern.type.kind === 'named' && solve(soleIdentifier(pattern.type.name), argument, d);
    return pattern.value.kind !== 'name' || solve(soleIdentifier(pattern.value.name), argument, d);
  });
}

function matchInstance(pattern: TypeSyntax & { kind: 'named' }, actual: CType, d: Deduction): boolean {
  const { qualifiers, last } = pattern.name;
  const isDependent = qualifiers.some((part) => part.arguments || part.typeOf || d.unknowns.has(part.identifier));
  if (!last.arguments || isDependent) return true;
  if (qualifiers.length === 0 && d.unknowns.has(last.identifier)) {
    const instance = actual.kind === 'class' ? actual.info.instanceOf : undefined;
    if (!instance) return true;
    const { template } = instance;
    const spelling = qualifiedName(template.home, template.name);
    return (
      solve(last.identifier, { kind: 'name', spelling, entities: [template] }, d) &&
      matchArguments(last.arguments, instance.arguments, d)
    );
  }
  const [found] = findName(pattern.name, d.scope);
  const entity = found?.kind === 'type' && found.type.kind === 'class' ? found.type.info.instanceOf?.template : found;
  if (entity?.kind !== 'declared') return true;
  if (entity.category === 'alias') {
    const head = declarationOf(entity).heads.at(-1) ?? [];
    const inner = deduction(head, entity.scope);
    const matches = matchType(declaratorOf(entity).type, actual, inner);
    return (
      matches &&
      matchArguments(
        last.arguments,
        head.flatMap<TemplateArgument | undefined>(
          ({ name }) => optional(inner.found.get(name), itemsOf) ?? [undefined],
        ),
        d,
      )
    );
  }
  if (actual.kind !== 'class') return true;
  const isInstance = (info: typeof actual.info) => info.instanceOf?.template === primaryTemplate(entity);
  const instance = isInstance(actual.info) ? actual.info : ancestors(actual.info).find(isInstance);
  return matchArguments(last.arguments, instance?.instanceOf?.arguments ?? [], d);
}

/** False only if an unknown would need two values. */
export function matchType(pattern: TypeSyntax, actual: CType, d: Deduction): boolean {
  switch (pattern.kind) {
    case 'qualified':
      return matchType(pattern.type, unqualified(actual, pattern), d);
    case 'pointer':
    case 'reference':
      return actual.kind !== pattern.kind || matchType(pattern.to, actual.to, d);
    case 'array': {
      if (actual.kind !== 'array') return true;
      const length = {
        kind: 'constant',
        type: SIZE,
        value: constant(scalar('unsigned long'), actual.length ?? 0),
      } as const;
      const name = pattern.length?.kind === 'name' ? soleIdentifier(pattern.length.name) : undefined;
      return solve(name, length, d) && matchType(pattern.element, actual.element, d);
    }
    case 'named':
      return (
        solve(soleIdentifier(pattern.name), { kind: 'type', type: actual }, d) && matchInstance(pattern, actual, d)
      );
    default:
      return true;
  }
}

/** Deduces from an argument of type `actual` for a parameter declared as `pattern`. */
export function matchParameter(pattern: TypeSyntax, actual: CType, isLvalue: boolean, d: Deduction): boolean {
  if (pattern.kind === 'reference') {
    const forwards = pattern.rvalue && isLvalue && pattern.to.kind === 'named' && !pattern.to.name.last.arguments;
    return matchType(pattern.to, forwards ? referenceType(actual) : actual, d);
  }
  const adjusted: TypeSyntax =
    pattern.kind === 'array' ? { ...pattern, kind: 'pointer', to: pattern.element } : pattern;
  return matchType(adjusted, decayed(actual), d);
}

/** The type that `pattern`, which holds `auto`, stands for when it is initialised from `actual`. */
export function deduceAuto(pattern: TypeSyntax, actual: CType, isLvalue: boolean, scope: Scope): CType {
  const head = [{ name: 'auto', text: 'auto' }];
  const d = deduction(head, scope);
  matchParameter(pattern, actual, isLvalue, d);
  if (d.found.size === 0) invalid(pattern.location, "cannot deduce 'auto' from this initializer");
  return scope.program.resolver.resolveType(pattern, bindArguments(head, scope, [], pattern.location, d.found).scope);
}

/** Arguments that equal nothing else, with which one template is tried against another to see which is narrower. */
export function uniqueArguments(head: TemplateHead, outer: Scope): Scope {
  const scope = childScope(outer);
  head.forEach(({ name, type }, i) => {
    const value = constant(scalar('int'), 1_000_003 + i);
    const unique: CType = { kind: 'opaque', name: `unique ${i}`, bytes: 1 };
    bind(scope, name, type ? { kind: 'constant', type: scalarType('int'), value } : { kind: 'type', type: unique });
  });
  return scope;
}
