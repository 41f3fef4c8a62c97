// Calls of the source's own functions and lambdas.
import { CompileError, at, refuse, type Location } from '@kerngrad/ir';
import { attempt, memoize } from '../semantics/lazily';
import {
  CONSTRUCTOR,
  CONVERSION,
  DESTRUCTOR,
  type Block,
  type FunctionSyntax,
  type ParameterSyntax,
  type TypeSyntax,
} from '../syntax/ast';
import { nested, type Context, type Frame } from './context';
import {
  bodyOf,
  headOf,
  lineageOf,
  namedFrom,
  runsOnHost,
  tokensOf,
  type Declarations,
  type Member,
} from './declarations';
import { newValue, unify, type Node, type Value } from './graph';
import { contest } from './overloads';
import { noteUnreadable } from './round-trips';
import { closeShortcuts } from './shortcuts';
import {
  PLAIN,
  UNKNOWN,
  asBase,
  bind,
  decayed,
  deduce,
  elementOf,
  isAuto,
  isConst,
  isWritable,
  resolveType,
  type Bindings,
  type HostType,
} from './types';
import { callUnseen, type Signature } from './unseen';
import { callUnknown, declare, holdOnHost } from './values';

const MOST_CALLS = 200_000;

export interface Call {
  readonly given: readonly Value[];
  readonly location: Location;
  readonly self?: Value | undefined;
  /** Template arguments. */
  readonly written?: readonly HostType[] | undefined;
  /** For each argument that overloads compete for: a number that is active together with their parameters. */
  readonly contested?: readonly (Node | undefined)[];
  /** Runs before the body, as a constructor's initializers do. */
  readonly prologue?: ((inner: Context, syntax: FunctionSyntax) => void) | undefined;
}

const signatureOf = ({ parameters, isConst: onConst }: FunctionSyntax) =>
  `${parameters.map(({ typeText }) => typeText.replace(/\b(const|__restrict(__)?)\b|\s/g, ''))} ${onConst}`;

const readableHead = (member: Member, all: Declarations) => {
  const head = attempt(() => headOf(member, all));
  return head instanceof CompileError ? undefined : head;
};

/** The declarations of one name, grouped by function, with the definition first. */
const functionsAmong = memoize((members: readonly Member[], all: Declarations): Member[][] => {
  const onHost = members.filter(runsOnHost);
  const groups = onHost.filter(({ chunk }) => chunk.body).map((definition) => [definition]);
  const matches = (member: Member, key: (head: FunctionSyntax) => unknown) => {
    const own = readableHead(member, all);
    return groups.filter((group) => {
      const other = readableHead(at(group, 0), all);
      return own && other && key(own) === key(other);
    });
  };
  const declarations = onHost.filter(({ chunk }) => !chunk.body);
  for (const member of declarations) {
    // A declaration may spell its types in another way, which cannot mislead where there is only one of each.
    const alike = onHost.length === 2 ? matches(member, ({ parameters }) => parameters.length) : [];
    const [group] = [...matches(member, signatureOf), ...alike];
    if (group) group.push(member);
    else groups.push([member]);
  }
  return groups;
});

const declares = (type: HostType, name: string, all: Declarations): boolean =>
  type.kind === 'object' && lineageOf(all, type.of).some(({ members }) => members.functions.has(name));

/** Whether an argument could be passed, as far as the types that are known tell. */
function fits(parameter: HostType, argument: HostType, all: Declarations): boolean {
  if (parameter.kind === 'unknown' || argument.kind === 'unknown') return true;
  if (parameter.kind === 'object' && argument.kind === 'object')
    return lineageOf(all, argument.of).includes(parameter.of);
  const wanted = elementOf(parameter);
  const given = elementOf(argument);
  if (!wanted || !given) return !wanted === !given && (parameter.kind === 'object') === (argument.kind === 'object');
  if (wanted.text === 'void' || wanted.kind === 'unknown' || given.kind === 'unknown') return true;
  return wanted.kind === given.kind && fits(wanted, given, all);
}

function bindingsFor(
  member: Member,
  syntax: FunctionSyntax,
  { given, self, written = [] }: Call,
  cx: Context,
): Bindings {
  const { all } = cx;
  const { owner } = member;
  const outer = new Map(owner && self?.type.kind === 'object' ? asBase(self.type, owner, all).bindings : []);
  const classHead = owner?.definition().head ?? [];
  const isOutOfLine = member.chunk.qualifier !== undefined && classHead.length > 0;
  if (isOutOfLine)
    syntax.heads[0]?.forEach(({ name }, i) => outer.set(name, outer.get(classHead[i]?.name ?? '') ?? UNKNOWN));
  return deducedFor(syntax.heads[isOutOfLine ? 1 : 0] ?? [], syntax, given, written, { ...cx, owner, bindings: outer });
}

export function deducedFor(
  head: FunctionSyntax['heads'][number],
  { parameters }: FunctionSyntax,
  given: readonly Value[],
  written: readonly HostType[],
  cx: Context,
): Bindings {
  const found = new Map<string, HostType>();
  const names = new Set(head.map(({ name }) => name));
  parameters.forEach(({ type }, i) => {
    const argument = given[i]?.type;
    if (argument) deduce(type, type.kind === 'reference' ? argument : decayed(argument), names, found);
  });
  return bind(head, written, cx, found);
}

/** The functions among `members` that a call could mean. Unless `isStrict`, one that seems not to fit is better than none. */
export function candidatesFor(members: readonly Member[], call: Call, cx: Context, isStrict = false): Member[][] {
  const { all } = cx;
  const count = call.given.length;
  const byCount = functionsAmong(members, all).filter((group) => {
    const heads = group.flatMap((member) => readableHead(member, all) ?? []);
    const parameters = heads[0]?.parameters;
    if (!parameters) return true;
    const isOptional = (i: number) => heads.some((head) => head.parameters[i]?.fallback ?? head.parameters[i]?.expands);
    const takesMore = parameters.some(({ expands }) => expands);
    return (count <= parameters.length || takesMore) && parameters.every((_, i) => i < count || isOptional(i));
  });
  const byType = byCount.filter(([member]) => {
    const syntax = member && readableHead(member, all);
    if (!member || !syntax || (byCount.length === 1 && !isStrict)) return true;
    const scope = { all, owner: member.owner, bindings: bindingsFor(member, syntax, call, cx) };
    return syntax.parameters.every(({ type, expands }, i) => {
      const argument = call.given[i];
      const wanted = resolveType(type, scope);
      const isNull = argument?.type.kind === 'plain' && wanted.kind === 'pointer';
      if (!argument || expands || isNull || fits(wanted, argument.type, all)) return true;
      if (type.kind === 'reference' && !type.rvalue && isWritable(type)) return false;
      // A constructor counts only against a library's function, and never for the numbers that those take.
      const isMade = isStrict && declares(wanted, CONSTRUCTOR, all) && !/^(number|plain)$/.test(argument.type.kind);
      return isMade || declares(argument.type, CONVERSION, all);
    });
  });
  return byType.length > 0 || isStrict ? byType : byCount;
}

/** Whether a reference of this type shares its storage with what it is bound to. */
export const isShared = (syntax: TypeSyntax, type: HostType): boolean =>
  syntax.kind === 'reference' &&
  !((type.kind === 'number' || type.kind === 'plain') && (isConst(syntax.to) || syntax.rvalue));

/** A new variable or parameter that is bound to `from`, or initialized with it. */
export function boundTo(
  from: Value | undefined,
  syntax: TypeSyntax,
  type: HostType,
  cx: Context,
  location: Location,
): Value {
  const isAlike = from && (from.type.kind === type.kind || from.type.kind === 'unknown' || type.kind === 'unknown');
  if (from && isAlike && isShared(syntax, type)) return { type, node: from.node };
  const value = newValue(type);
  holdOnHost(value, cx, location);
  if (from) cx.walk.initialize(value, from, cx, location);
  if (from?.type.kind === 'number' && syntax.kind === 'reference')
    cx.facts.references.push({ node: value.node, to: from.node, from: cx.facts.written.length });
  if (syntax.kind !== 'reference' && cx.frame) cx.walk.manage(value, cx, location);
  return value;
}

function bindParameters(heads: readonly FunctionSyntax[], call: Call, cx: Context, inner: Context): Context {
  const packs = new Map(inner.packs);
  at(heads, 0).parameters.forEach((parameter, i) => {
    const { name, type: syntax, location } = parameter;
    if (parameter.expands) return void packs.set(name ?? '', call.given.slice(i));
    const twins: ParameterSyntax[] = heads.flatMap((head) => head.parameters[i] ?? []);
    const fallback = twins.find((each) => each.fallback)?.fallback?.value;
    const argument = call.given[i] ?? (fallback && cx.walk.evaluate(fallback, inner));
    const declared = resolveType(syntax, inner);
    const type = syntax.kind === 'reference' ? declared : decayed(declared);
    const value = boundTo(argument, syntax, type, cx, call.location);
    const shared = type.kind === 'number' && !isShared(syntax, type) && call.contested?.[i];
    if (shared) cx.facts.flows.push([shared, value.node], [value.node, shared]);
    for (const twin of twins) declare(value, { location, name, syntax: twin.type }, inner);
    if (name) inner.locals.set(name, value);
  });
  return { ...inner, packs };
}

/** Goes through a body with the arguments of one call. `heads` are its definition's and its other declarations'. */
export function enter(heads: readonly FunctionSyntax[], body: Block, call: Call, cx: Context, scope: Context): Value {
  const syntax = at(heads, 0);
  if (++cx.facts.entered > MOST_CALLS)
    refuse(call.location, 'the host code makes too many calls to follow', 'Differentiate a smaller part of it.');
  const earlier = cx.facts.references.length;
  const inner = bindParameters(heads, call, cx, nested(scope));
  const parameters = syntax.parameters.flatMap(({ name }) => inner.locals.get(name ?? '') ?? []);
  for (let outer = cx.frame; outer; outer = outer.caller) {
    if (outer.callee !== body) continue;
    outer.parameters.forEach(({ node }, i) => unify(node, parameters[i]?.node ?? node));
    if (outer.self && call.self) unify(outer.self.node, call.self.node);
    cx.facts.recursions.push(call.location);
    return outer.result;
  }
  const resultSyntax = syntax.result;
  const result = newValue(!resultSyntax ? PLAIN : isAuto(resultSyntax) ? UNKNOWN : resolveType(resultSyntax, inner));
  const self = call.self ?? scope.frame?.self;
  const frame: Frame = { callee: body, parameters, self, result, resultSyntax, caller: cx.frame };
  const within = { ...inner, frame };
  call.prologue?.(within, syntax);
  const added = cx.facts.since('shortcuts');
  cx.walk.execute(body, within);
  closeShortcuts(added('shortcuts'), frame, 'call');
  // A constructor may keep a reference.
  for (const each of call.prologue ? [] : cx.facts.references.slice(earlier)) each.until ??= cx.facts.written.length;
  if (resultSyntax && resultSyntax.kind !== 'reference') {
    holdOnHost(frame.result, cx, call.location);
    if (cx.frame) cx.walk.manage(frame.result, cx, call.location);
  }
  for (const head of heads) {
    if (head.result && resultSyntax)
      declare(frame.result, { location: resultSyntax.location, syntax: head.result }, within);
  }
  return frame.result;
}

/** Whether a function that cannot be read could still matter, other than through its arguments. */
const hasReach = ({ chunk, owner }: Member, cx: Context): boolean =>
  owner !== undefined ||
  cx.usesDevice(chunk) ||
  [...namedFrom(cx.all, chunk)].some(
    ({ names, modifiers }) =>
      names.some(({ category }) => category === 'variable') && !modifiers.has('const') && !modifiers.has('constexpr'),
  );

const isOverridden = ({ name, owner }: Member, all: Declarations): boolean =>
  [...all.classes.values()]
    .flat()
    .some(
      (each) => owner && each !== owner && each.members.functions.has(name) && lineageOf(all, each).includes(owner),
    );

/** What the head of a function tells of a call. The object of a method counts as its last argument. */
function declaredAs(member: Member, call: Call, cx: Context): Signature | undefined {
  const syntax = readableHead(member, cx.all);
  if (!syntax) return undefined;
  const scope = { all: cx.all, owner: member.owner, bindings: bindingsFor(member, syntax, call, cx) };
  const mayWrite = (index: number) => {
    const type = syntax.parameters[index]?.type;
    if (index === call.given.length) return !syntax.isConst;
    if (!type) return call.given[index]?.type.kind !== 'number';
    // An alias may hide a pointer, and a constant pointer may lead to others.
    const resolved = resolveType(type, scope);
    return (
      isWritable(type) || (resolved.kind === 'pointer' && (type.kind === 'named' || resolved.to.kind === 'pointer'))
    );
  };
  return { result: syntax.result ? resolveType(syntax.result, scope) : PLAIN, mayWrite };
}

/** Calls one function, given by its declarations. */
export function invoke(group: readonly Member[], call: Call, cx: Context): Value {
  const { all, facts } = cx;
  const member = at(group, 0);
  const className = member.owner?.name ?? '';
  const name = member.name === CONSTRUCTOR ? className : member.name === DESTRUCTOR ? `~${className}` : member.name;
  const unseen = () =>
    callUnseen(
      name,
      [...call.given, ...(call.self ? [call.self] : [])],
      cx,
      call.location,
      declaredAs(member, call, cx),
    );
  if (!member.chunk.body) {
    if (
      member.chunk.tokens.at(-3)?.text === '=' &&
      (member.chunk.tokens.at(-2)?.text !== '0' || isOverridden(member, all))
    )
      return newValue(PLAIN);
    facts.undefinedCalls.push({ name, location: call.location });
    return unseen();
  }
  const body = attempt(() => bodyOf(member, all));
  if (body instanceof CompileError) {
    if (hasReach(member, cx)) throw body;
    const words = [...namedFrom(all, member.chunk)].flatMap((chunk) => tokensOf(chunk).map(({ text }) => text));
    if (words.some((word) => all.functions.get(word)?.every(({ chunk }) => !chunk.body))) return unseen();
    const result = callUnknown(name, call.given, cx, call.location, call.given);
    noteUnreadable(words, [result, ...call.given], body, cx, call.location);
    return result;
  }
  const heads = group.map((each) => headOf(each, all));
  facts.reached.set(member, group);
  if ((call.written?.length ?? 0) === 0) facts.deducing.add(member);
  const bindings = new Map(bindingsFor(member, at(heads, 0), call, cx));
  const self =
    call.self && member.owner && call.self.type.kind === 'object'
      ? { ...call.self, type: asBase(call.self.type, member.owner, all) }
      : call.self;
  const scope = { ...cx, frame: undefined, owner: member.owner, bindings, locals: new Map(), packs: new Map() };
  return enter(heads, body, { ...call, self }, cx, scope);
}

/** The value that is any of these. */
export function anyOf([first, ...others]: readonly Value[], cx: Context, location: Location): Value {
  if (!first) return newValue(UNKNOWN);
  const best = [first, ...others].find(({ type }) => type.kind !== 'plain' && type.kind !== 'unknown') ?? first;
  if (others.length === 0) return first;
  const result = newValue(decayed(best.type));
  holdOnHost(result, cx, location);
  for (const each of [first, ...others]) cx.walk.initialize(result, each, cx, location);
  return result;
}

/** The types of a function's parameters, before its template's are deduced. */
function parameterTypes(member: Member, call: Call, cx: Context): HostType[] {
  const syntax = readableHead(member, cx.all);
  if (!syntax) return [];
  const scope = { all: cx.all, owner: member.owner, bindings: bindingsFor(member, syntax, { ...call, given: [] }, cx) };
  return syntax.parameters.map(({ type }) => resolveType(type, scope));
}

export function invokeAny(groups: readonly (readonly Member[])[], call: Call, cx: Context): Value {
  const overloads = groups.length > 1 ? groups.map((group) => parameterTypes(at(group, 0), call, cx)) : [];
  const contested = call.given.map((given, i) =>
    contest(
      given,
      overloads.flatMap((types) => types[i] ?? []),
      cx,
      call.location,
    ),
  );
  return anyOf(
    groups.map((group) => invoke(group, { ...call, contested }, cx)),
    cx,
    call.location,
  );
}
