// Declarations of variables, in a function and outside one.
import { at, int, refuse, invalid, type Operand } from '@kerngrad/ir';
import { deduceClass } from '../semantics/class-deduction';
import { pointerToFunction } from './function-pointers';
import { declaratorOf, variablesOf } from '../semantics/declare';
import { alignmentOf, fieldsOf, irType } from '../semantics/layout';
import { cached, deeper, memoize, orNothing } from '../semantics/lazily';
import { isLvalue } from '../semantics/overloads';
import { resolveType } from '../semantics/resolve-type';
import { bind, qualifiedName, type Declared, type Scope, type SharedVariable, type Variable } from '../semantics/scope';
import { deduceAuto, instantiation, mentionsAuto } from '../semantics/templates';
import {
  VOID,
  arrayType,
  constType,
  decayed,
  isIntegral,
  isObjectAggregate,
  pointerType,
  spellArguments,
  spellType,
  type CType,
} from '../semantics/types';
import type { Declarator, Name, Variables } from '../syntax/ast';
import { lowerArguments } from './arguments';
import { scratchContext, tryConstantObject } from './constants';
import { located, type Context, type Frame } from './context';
import { bindReference } from './conversions';
import { beginLifetime } from './destructors';
import { initialize, lengthFromList } from './initialize';
import { allocateVariable, fieldOf, lvalue, type Argument, type Place } from './values';

/** The declared type, with `auto` and a missing array length taken from the initializer. */
function completeType(cx: Context, { type: syntax, location }: Declarator, given: readonly Argument[]): CType {
  const [first] = given;
  if (mentionsAuto(syntax)) {
    const source = first?.kind === 'list' && first.items.length === 1 ? first.items[0] : first;
    if (!source || source.kind === 'list') invalid(location, "cannot deduce 'auto' without one initializer");
    const pointer = source.type.kind === 'overloads' ? pointerToFunction(source.type) : undefined;
    return deduceAuto(syntax, pointer ?? source.type, isLvalue(source), cx.scope);
  }
  const type = deduceClass(syntax, given, cx.scope) ?? resolveType(syntax, cx.scope);
  const needsLength = type.kind === 'array' && type.length === undefined && first?.kind === 'list';
  return needsLength ? arrayType(type.element, lengthFromList(cx, type, first)) : type;
}

/** Makes and initialises the object, or finds the one that a reference refers to. */
function createObject(cx: Context, declarator: Declarator, alignment?: number): { declared: CType; place: Place } {
  const { name, initializer, location } = declarator;
  const given = lowerArguments(cx, initializer?.arguments ?? []);
  const type = completeType(cx, declarator, given);
  if (type.kind === 'reference') {
    const { address } = bindReference(cx, given[0] ?? invalid(location, 'a reference needs an initializer'), type);
    return { declared: type, place: lvalue(type.to, address) };
  }
  if (initializer?.arguments.length === 0)
    refuse(location, `'${name}' is declared as a function`, 'Drop the parentheses, or declare it outside.');
  const address = allocateVariable(cx, type, name, alignment);
  initialize(cx, type, address, given, initializer?.style ?? 'direct');
  return { declared: type, place: lvalue(type, address) };
}

const constantVariable = (declarator: Declarator, scope: Scope) =>
  tryConstantObject(declarator.name, scope, declarator.location, (cx) => createObject(cx, declarator).place);

const serialOf = memoize((scope: Scope) => ++scope.program.serial);

const askedAlignment = ({ alignments }: Variables, scope: Scope) =>
  alignments?.length ? alignmentOf(alignments, scope) : undefined;

function sharedVariable(variables: Variables, declarator: Declarator, scope: Scope, frame?: Frame): SharedVariable {
  const { name, location } = declarator;
  const type = resolveType(declarator.type, scope);
  const isDynamic = variables.modifiers.has('extern');
  if (isDynamic && type.kind !== 'array')
    refuse(location, "an 'extern __shared__' variable must be an array", 'Declare it with [].');
  const serial = frame?.definition ? `${serialOf(frame.definition)}.${frame.sharedCount++}` : ++scope.program.serial;
  return {
    kind: 'shared',
    name,
    type,
    declaration: isDynamic ? undefined : `${name}@${serial}`,
    atFileScope: !frame,
    alignment: askedAlignment(variables, scope),
  };
}

export function allocateShared(
  { b }: Context,
  { name, type, declaration, atFileScope, alignment }: SharedVariable,
): Operand {
  if (declaration !== undefined)
    return b.value(
      { kind: 'alloc', space: 'shared', declaration, atFileScope, alignment },
      irType(pointerType(type)),
      name,
    );
  return b.value({ kind: 'alloc', space: 'dynamic-shared' }, irType(decayed(type)), name);
}

/** `spelledArguments` are those of a variable template's instance. */
function defineVariable(declared: Declared, scope: Scope, spelledArguments = ''): Variable {
  const { name, home, location } = declared;
  const variables = variablesOf(declared);
  if (declared.category === 'enumerator') {
    const type = resolveType(variables.base, scope);
    const [entity] = (type.kind === 'enum' && type.info.enumerators.names.get(name)) || [];
    return entity?.kind === 'constant' ? entity : invalid(location, `cannot read the enumerator '${name}'`);
  }
  const declarator = declaratorOf(declared);
  const { modifiers } = variables;
  if (modifiers.has('__shared__')) return sharedVariable(variables, declarator, scope);
  const cx = scratchContext(scope, location);
  const space = modifiers.has('__constant__')
    ? 'constant'
    : modifiers.has('__device__') || modifiers.has('__managed__')
      ? 'device'
      : undefined;
  const needsInitializer =
    mentionsAuto(declarator.type) || (declarator.type.kind === 'array' && !declarator.type.length);
  const written = completeType(
    cx,
    declarator,
    needsInitializer ? lowerArguments(cx, declarator.initializer?.arguments ?? []) : [],
  );
  const type = modifiers.has('constexpr') ? constType(written) : written;
  const folds = type.isConst && (!space || isIntegral(type) || modifiers.has('constexpr'));
  const folded =
    folds && (declarator.initializer || type.kind === 'class') ? constantVariable(declarator, scope) : undefined;
  if (folded) return folded;
  const qualified = qualifiedName(home, name) + spelledArguments;
  if (!space) {
    const what = type.isConst ? 'is not a constant that can be evaluated' : 'is a host variable';
    refuse(location, `'${qualified}' ${what}`, 'Make it constexpr, __constant__ or __device__.');
  }
  const isInitialized = declarator.initializer !== undefined;
  const global = { name: qualified, type: irType(type), space, location, isInitialized } as const;
  scope.program.globals.set(qualified, global);
  return { kind: 'global', name: qualified, type };
}

const plainVariable = memoize((declared: Declared) => defineVariable(declared, declared.scope));

const instancesOf = memoize<Declared, [], Map<string, Variable>>(() => new Map());

/** A variable at namespace scope, a static member or an enumerator, as named by `name` in `scope`. */
export function resolveVariable(declared: Declared, name: Name, scope: Scope): Variable {
  const { category, chunk, home } = declared;
  if (category !== 'variable' && category !== 'enumerator')
    invalid(name.location, `'${name.text}' is a type, not a value`);
  const namesakes = (home.names.get(declared.name) ?? []).filter(
    (each) => each.kind === 'declared' && each.builtin === declared.builtin,
  );
  return deeper(scope.program, name.location, () => {
    if (chunk.template === 'none') {
      const defined = namesakes.find(
        (each): each is Declared => each.kind === 'declared' && !each.chunk.modifiers.has('extern'),
      );
      return plainVariable(defined ?? declared);
    }
    if (namesakes.length > 1) {
      refuse(
        name.location,
        `specializations of the variable template '${declared.name}' are not supported`,
        'Specialize a class template.',
      );
    }
    const bound = instantiation(declared, name.last, scope, name.location);
    const spelled = spellArguments(bound.arguments);
    return cached(instancesOf(declared), spelled, () => defineVariable(declared, bound.scope, spelled));
  });
}

function bindParts(cx: Context, names: readonly string[], whole: Place): void {
  const partsOf = (place: Place): Place[] => {
    const { type, address } = place;
    if (type.kind === 'array')
      return Array.from({ length: type.length ?? 0 }, (_, i) => lvalue(type.element, cx.b.element(address, int(i))));
    const fields = type.kind === 'class' ? fieldsOf(type.info).map((field) => fieldOf(cx, place, field)) : [];
    if (
      type.kind === 'class' &&
      type.info.instanceOf?.template.builtin &&
      type.info.instanceOf.template.name === 'tuple'
    )
      return fields.flatMap((field, i) => (i === 0 ? field : partsOf(field)));
    return type.kind === 'class' && /std::array</.test(type.info.name) ? partsOf(at(fields, 0)) : fields;
  };
  const parts = partsOf(whole);
  if (parts.length !== names.length)
    invalid(cx.b.location, `a '${spellType(whole.type)}' does not have ${names.length} parts`);
  parts.forEach(({ type, address }, i) =>
    bind(cx.scope, at(names, i), { kind: 'local', type, address, frame: cx.frame }),
  );
}

function declareLocal(cx: Context, variables: Variables, declarator: Declarator): void {
  const { scope, frame } = cx;
  const { modifiers } = variables;
  const { name, type: syntax, bindings, location } = declarator;
  if (modifiers.has('typedef')) return bind(scope, name, { kind: 'type', type: resolveType(syntax, scope) });
  if (modifiers.has('__shared__')) {
    return bind(scope, name, sharedVariable(variables, declarator, scope, frame));
  }
  bind(scope, name, { kind: 'initializing' });
  const isConst = syntax.kind === 'qualified' && syntax.isConst;
  const isStatic = modifiers.has('static') || modifiers.has('extern');
  const mayFold =
    modifiers.has('constexpr') ||
    (isConst && (mentionsAuto(syntax) || isIntegral(orNothing(() => resolveType(syntax, scope)) ?? VOID)));
  if (isStatic && !mayFold && !completeType(cx, declarator, []).isConst) {
    refuse(
      location,
      `the static variable '${name}' is not supported`,
      'Make it a __device__ variable outside the function.',
    );
  }
  const folded = (mayFold || isStatic) && !bindings ? constantVariable(declarator, scope) : undefined;
  if (folded && (modifiers.has('constexpr') || isStatic || !isObjectAggregate(folded.type)))
    return bind(scope, name, folded);
  if (isStatic)
    refuse(location, `the static variable '${name}' is not a constant that can be evaluated`, "Remove 'static'.");
  const { declared, place } = createObject(cx, declarator, askedAlignment(variables, scope));
  beginLifetime(cx, declared, place.address);
  if (bindings) return bindParts(cx, bindings, place);
  bind(scope, name, { kind: 'local', type: declared, address: place.address, frame });
}

export function declareVariables(cx: Context, variables: Variables): void {
  const { base } = variables;
  if (base.kind === 'class' || base.kind === 'enum') {
    const type = resolveType(base, cx.scope);
    const name = base.kind === 'class' ? base.name?.text : base.name;
    if (name !== undefined) bind(cx.scope, name, { kind: 'type', type });
    if (type.kind === 'enum' && !type.info.scoped)
      for (const [each, entities] of type.info.enumerators.names) cx.scope.names.set(each, entities);
  }
  for (const declarator of variables.declarators)
    located(cx, declarator.location, () => declareLocal(cx, variables, declarator));
}
