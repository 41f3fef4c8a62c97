// Functions with their template arguments filled in, and the way from a declaration to its definition.
import { SURFACE, TEXTURE, at, type StructType } from '@kerngrad/ir';
import type { FunctionSyntax, TemplateArgumentSyntax, TemplateHead, TypeSyntax } from '../syntax/ast';
import { ownNameOf } from './classes';
import { cached, deeper, memoize, orNothing, unlessInvalid } from './lazily';
import { qualifyingScope } from './lookup';
import { repetitionScopes } from './packs';
import { resolveType } from './resolve-type';
import {
  bind,
  childScope,
  namespaceOf,
  type Binding,
  type FunctionEntity,
  type Scope,
  type TemplateArgument,
} from './scope';
import {
  bindArguments,
  deduction,
  matchArguments,
  matchPack,
  matchParameter,
  matchType,
  mentionsAuto,
  resolveArguments,
  sameArguments,
  uniqueArguments,
  type Deduction,
} from './templates';
import { VOID, decayed, identical, spellArguments, unqualified, type CType, type ClassInfo } from './types';

export interface Instance {
  readonly entity: FunctionEntity;
  /** A parameter pack is in it once for each item. */
  readonly syntax: FunctionSyntax;
  /** Binds the template's parameters. */
  readonly scope: Scope;
  readonly head: TemplateHead;
  readonly arguments: readonly TemplateArgument[];
  /** As the body sees them: arrays are pointers, but `const` stays. */
  readonly parameters: readonly CType[];
  /** None while it waits to be deduced from the body. */
  readonly result: CType | undefined;
  /** The class that a method or a constructor is called on. */
  readonly self: ClassInfo | undefined;
}

export interface Actual {
  /** A braced list has none. */
  readonly type: CType | undefined;
  /** The array that a braced list could fill, from which a reference to an array deduces. */
  readonly listed?: CType | undefined;
  readonly isLvalue: boolean;
}

export const headOf = (entity: FunctionEntity): TemplateHead =>
  entity.template === 'template' ? (entity.syntax().heads.at(-1) ?? []) : [];

function selfOf(entity: FunctionEntity): ClassInfo | undefined {
  const { modifiers } = entity.syntax();
  return modifiers.has('static') || modifiers.has('friend') ? undefined : entity.home.owner;
}

function signatureIn(syntax: FunctionSyntax, outer: Scope) {
  // Later parameters and the result may mention earlier parameters in `decltype`.
  const scope = childScope(outer);
  const parameters = syntax.parameters.flatMap((parameter) => {
    const { name, type: declared, expands, location } = parameter;
    const types = repetitionScopes(expands, scope, location).map((inner) => {
      const resolved = resolveType(declared, inner);
      return resolved.kind === 'array' ? decayed(resolved) : resolved;
    });
    const items = types.map((type) => scope.program.evaluator.scratchLocal(type, scope, location));
    if (name !== undefined) bind(scope, name, expands ? { kind: 'pack', items } : at(items, 0));
    return types.map((type) => ({ parameter, type }));
  });
  const result = syntax.result ? (mentionsAuto(syntax.result) ? undefined : resolveType(syntax.result, scope)) : VOID;
  return {
    syntax: { ...syntax, parameters: parameters.map(({ parameter }) => parameter) },
    parameters: parameters.map(({ type }) => type),
    result,
  };
}

const instancesOf = memoize<FunctionEntity, [], Map<string, Instance>>(() => new Map());

export function instantiate(
  entity: FunctionEntity,
  written: readonly TemplateArgument[],
  deduced?: ReadonlyMap<string, Binding>,
): Instance {
  const syntax = entity.syntax();
  const head = headOf(entity);
  return deeper(entity.scope.program, entity.location, () => {
    const bound = bindArguments(head, entity.scope, written, entity.location, deduced);
    return cached(instancesOf(entity), spellArguments(bound.arguments), () => ({
      entity,
      head,
      ...bound,
      ...signatureIn(syntax, bound.scope),
      self: selfOf(entity),
    }));
  });
}

function initializerListArguments(pattern: TypeSyntax): readonly TemplateArgumentSyntax[] {
  const bare = strip(pattern);
  return (bare.kind === 'named' && bare.name.last.identifier === 'initializer_list' && bare.name.last.arguments) || [];
}

/** The instance that a call would use, if deduction and substitution succeed. */
export function instantiateFor(
  entity: FunctionEntity,
  written: readonly TemplateArgument[] | undefined,
  actuals: readonly Actual[],
): Instance | undefined {
  const { parameters } = entity.syntax();
  const next = parameters[actuals.length];
  if (next ? !next.fallback && !next.expands : actuals.length > parameters.length && !parameters.at(-1)?.expands)
    return undefined;
  if (entity.template === 'none') return written ? undefined : instantiate(entity, []);
  const open = headOf(entity).filter(
    ({ isPack }, i, head) => isPack || i >= (written?.length ?? 0) || head.slice(0, i).some((each) => each.isPack),
  );
  const d = deduction(open, entity.scope);
  return unlessInvalid(() => {
    const matches = parameters.every(({ type: pattern, expands }, i) => {
      const takesList = pattern.kind === 'reference' && pattern.to.kind === 'array';
      const [item] = initializerListArguments(pattern);
      const match = ({ type: own, listed, isLvalue }: Actual, found: Deduction) => {
        if (!own && listed?.kind === 'array' && item?.kind === 'type')
          return matchType(item.type, listed.element, found);
        const type = own ?? (takesList ? listed : undefined);
        return !type || matchParameter(pattern, type, isLvalue, found);
      };
      return expands ? matchPack(expands, actuals.slice(i), match, d) : !actuals[i] || match(actuals[i], d);
    });
    const isComplete = open.every(({ name, fallback, isPack }) => fallback || isPack || d.found.has(name));
    return matches && isComplete ? instantiate(entity, written ?? [], d.found) : undefined;
  });
}

const sameParameters = (a: readonly CType[], b: readonly CType[]) =>
  a.length === b.length && a.every((type, i) => identical(unqualified(type), unqualified(at(b, i))));

export const sameSignature = (a: Instance, b: Instance): boolean =>
  sameParameters(a.parameters, b.parameters) && a.syntax.isConst === b.syntax.isConst;

const strip = (type: TypeSyntax): TypeSyntax =>
  type.kind === 'reference' ? strip(type.to) : type.kind === 'qualified' ? type.type : type;

const parameterTypes = (entity: FunctionEntity, scope: Scope) =>
  entity.syntax().parameters.map(({ type }) => orNothing(() => decayed(resolveType(type, scope))));

const sampleTypes = memoize((entity: FunctionEntity) =>
  parameterTypes(entity, uniqueArguments(headOf(entity), entity.scope)),
);

/** Whether the template `b` accepts whatever the template `a` does, in their first `count` parameters. */
export function isAsSpecialized(a: Instance, b: Instance, count: number): boolean {
  const samples = sampleTypes(a.entity).slice(0, count);
  const d = deduction(b.head, b.entity.scope);
  if (!samples.every((type, i) => !type || matchType(strip(at(b.syntax.parameters, i).type), type, d))) return false;
  const scope = childScope(b.scope);
  for (const [name, argument] of d.found) bind(scope, name, argument);
  return parameterTypes(b.entity, scope).every(
    (type, i) => !samples[i] || (type !== undefined && identical(type, samples[i])),
  );
}

/** An out-of-line definition as if it stood in `home`, if that is where its qualified name leads. */
const movedHome = memoize<FunctionEntity, [], Map<Scope, FunctionEntity[]>>(() => new Map());

function moveHome(entity: FunctionEntity, home: Scope): FunctionEntity[] {
  const { name, heads } = entity.syntax();
  const actual = home.owner?.instanceOf?.arguments;
  const classHead = actual ? (heads[0] ?? []) : [];
  const d = deduction(classHead, entity.scope);
  const patterns = name.qualifiers.at(-1)?.arguments ?? [];
  if (!matchArguments(patterns, actual ?? [], d)) return [];
  const written = bindArguments(classHead, entity.scope, [], entity.location, d.found).scope;
  const fixed = resolveArguments({ identifier: '', arguments: patterns }, written) ?? [];
  if (!sameArguments(fixed, actual?.slice(0, fixed.length) ?? []) || qualifyingScope(name, written) !== home) return [];
  const scope = childScope(home, { horizon: entity.scope.horizon });
  for (const [parameter, entities] of written.names) scope.names.set(parameter, entities);
  const own = heads.slice(actual ? 1 : 0).at(-1);
  const template = own
    ? own.length > 0
      ? 'template'
      : 'specialization'
    : actual && classHead.length === 0
      ? 'specialization'
      : 'none';
  return [{ ...entity, home, scope, template }];
}

/** The other declarations that may be of the same function as `entity`. */
export const redeclarations = memoize(({ home, name, chunk }: FunctionEntity): FunctionEntity[] => {
  const isFriend = chunk?.modifiers.has('friend') ?? false;
  const ownName = home.owner ? ownNameOf(home.owner) : home.path?.at(-1);
  const outOfLine = (home.program.outOfLine.get(name) ?? []).flatMap((each) =>
    each.kind === 'function' && each.chunk?.qualifier === ownName
      ? cached(movedHome(each), home, () => orNothing(() => moveHome(each, home)) ?? [])
      : [],
  );
  const beside = (isFriend ? namespaceOf(home) : home).names.get(name) ?? [];
  return [...beside.filter((each) => each.kind === 'function'), ...outOfLine];
});

function specializes(candidate: FunctionEntity, instance: Instance): Instance | undefined {
  const special = orNothing(() => instantiate(candidate, []));
  if (!special || !sameSignature(special, instance)) return undefined;
  const written = resolveArguments(special.syntax.name.last, candidate.scope) ?? [];
  const sameResult = !special.result || !instance.result || identical(special.result, instance.result);
  return sameResult && sameArguments(written, instance.arguments.slice(0, written.length)) ? special : undefined;
}

/** The declaration that has the body of `instance`: an explicit specialization, itself, or a later one. */
export const definitionOf = memoize((instance: Instance): Instance => {
  const { entity } = instance;
  if (!entity.chunk) return instance;
  const bodies = redeclarations(entity).filter(({ body, builtin }) => body && builtin === entity.builtin);
  const isGeneric = entity.template === 'template' || entity.home.owner?.instanceOf !== undefined;
  for (const candidate of isGeneric ? bodies.filter(({ template }) => template === 'specialization') : []) {
    const special = specializes(candidate, instance);
    if (special) return { ...special, head: instance.head, arguments: instance.arguments, self: instance.self };
  }
  if (entity.body) return instance;
  for (const candidate of bodies.filter(({ template }) => template === entity.template)) {
    const other = orNothing(() => instantiate(candidate, instance.arguments));
    if (other && sameSignature(other, instance))
      return other.self === instance.self ? other : { ...other, self: instance.self };
  }
  return instance;
});

/** A texture or surface object is an integer to C++, so only the way in which a parameter is declared tells it. */
export function descriptionOf({ syntax, parameters }: Instance, index: number): StructType | undefined {
  if (parameters[index]?.kind !== 'scalar') return undefined;
  const { typeText } = at(syntax.parameters, index);
  if (/\bcudaSurfaceObject_t\b/.test(typeText)) return SURFACE;
  return /\bcudaTextureObject_t\b/.test(typeText) ? TEXTURE : undefined;
}
