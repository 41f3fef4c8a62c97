// One function: its parameters, a constructor's initializers, its body and its result.
import {
  at,
  invalid,
  invariant,
  newValue,
  pointerTo,
  type Func,
  type Operand,
  type Parameter,
  type StructType,
  type Type,
} from '@kerngrad/ir';
import { classBody } from '../semantics/classes';
import { descriptionOf, type Instance } from '../semantics/functions';
import { findField, irType, ownFields } from '../semantics/layout';
import { mergeFailures, orNothing } from '../semantics/lazily';
import { resolveType } from '../semantics/resolve-type';
import { bind, childScope } from '../semantics/scope';
import { VOID, alike, classType, qualified, type CType, type ClassInfo } from '../semantics/types';
import { CONSTRUCTOR, type FunctionSyntax, type Initializer } from '../syntax/ast';
import { lowerArguments } from './arguments';
import type { Callee } from './callees';
import { createContext, leavable, located, nested, type Context } from './context';
import { describeFunction, describeParameter } from './describe';
import { inBlock } from './destructors';
import { copyObject, initialize, initializeByDefault, initializeField, markClass } from './initialize';
import { givenFunction } from './invoke';
import { CAPTURED_THIS } from './lambda';
import { lowerStatements, resultAddress } from './statement';
import { allocate, fieldOf, lvalue, type Argument, type Place } from './values';

const bindLocal = (cx: Context, name: string, type: CType, address: Operand) =>
  bind(cx.scope, name, { kind: 'local', type, address, frame: cx.frame });

function parameterName({ parameters }: FunctionSyntax, index: number): string {
  const parameter = at(parameters, index);
  if (parameter.name === undefined) return `arg${index}`;
  return parameter.expands ? `${parameter.name}_${index - parameters.indexOf(parameter)}` : parameter.name;
}

/** Gathers the parameters that a pack stands for under its name. */
function bindPacks({ scope }: Context, { entity, syntax }: Instance): void {
  for (const pack of entity.syntax().parameters) {
    if (!pack.expands || pack.name === undefined) continue;
    const items = syntax.parameters.flatMap(
      (each, i) => (each === pack && scope.names.get(parameterName(syntax, i))) || [],
    );
    bind(scope, pack.name, { kind: 'pack', items });
  }
}

/** Companions are given the description of a texture or a surface too, and the kernel's body sees only the object in that. */
function enterDescribed(cx: Context, type: CType, name: string, description: StructType): Parameter {
  const value = newValue(pointerTo(description), name);
  const address = allocate(cx, type, name);
  cx.b.store(address, cx.b.load(cx.b.member(value, 'object')));
  bindLocal(cx, name, type, address);
  return { name, value, passing: 'copy' };
}

function enterParameter(cx: Context, callee: Callee, type: CType, index: number): Parameter[] {
  const { name: declared, location } = at(callee.definition.syntax.parameters, index);
  const name = parameterName(callee.definition.syntax, index);
  const given = callee.functions.get(index);
  if (given) return (bind(cx.scope, name, givenFunction(type, given)), []);
  const description = callee.definition.syntax.modifiers.has('__global__') && descriptionOf(callee.definition, index);
  if (description) return [enterDescribed(cx, type, name, description)];
  const passing = type.kind === 'reference' ? 'reference' : type.kind === 'class' ? 'copy' : 'value';
  const value = newValue(passing === 'copy' ? pointerTo(irType(type)) : irType(type), name);
  located(cx, location, () => {
    if (declared === undefined) return;
    const address = passing === 'reference' ? value : allocate(cx, type, name);
    if (passing === 'copy') copyObject(cx, type, address, lvalue(type, value));
    if (passing === 'value') cx.b.store(address, value);
    bindLocal(cx, name, type, address);
  });
  return [{ name, value, passing, ...describeParameter(callee, index) }];
}

/** Binds `this`, or in a lambda its captures. */
function enterSelf(
  cx: Context,
  info: ClassInfo,
  selfType: Type,
  isConst: boolean,
): { parameter: Parameter; self: Place } {
  const value = newValue({ ...pointerTo(selfType), ...(isConst && { readOnly: true }) }, 'self');
  const self = lvalue(qualified(classType(info), { isConst }), value);
  if (!info.captures) bindLocal(cx, 'this', self.type, value);
  for (const field of info.captures ? ownFields(info) : []) {
    const { type, address } = fieldOf(cx, self, field);
    bindLocal(
      cx,
      field.name === CAPTURED_THIS ? 'this' : field.name,
      field.type.kind === 'reference' ? field.type : type,
      address,
    );
  }
  return { parameter: { name: 'self', value, passing: 'reference' }, self };
}

function initializeMembers(cx: Context, self: Place, info: ClassInfo, { memberInitializers }: FunctionSyntax): void {
  const unused = new Set(memberInitializers);
  const take = (test: (each: (typeof memberInitializers)[number]) => boolean) => {
    const found = memberInitializers.find(test);
    if (found) unused.delete(found);
    return found?.initializer;
  };
  const forClass = (type: CType) =>
    take(({ name }) =>
      alike(orNothing(() => resolveType({ kind: 'named', name, location: name.location }, cx.scope)) ?? VOID, type),
    );
  const given = (initializer: Initializer | undefined): Argument[] => {
    const all = lowerArguments(cx, initializer?.arguments ?? []);
    return initializer && all.length === 0 ? [{ kind: 'list', items: [], designators: [] }] : all;
  };

  const delegated = forClass(self.type);
  if (delegated) return initialize(cx, self.type, self.address, given(delegated), 'direct');
  for (const base of classBody(info).bases.map(classType))
    initialize(cx, base, self.address, given(forClass(base)), 'direct');
  markClass(cx, info, self.address);
  for (const field of ownFields(info)) {
    const initializer = take(({ name }) => name.text === field.name || field.aliases.includes(name.text));
    if (initializer) initialize(cx, field.type, cx.b.member(self.address, field.name), given(initializer), 'direct');
    else initializeByDefault(cx, self, info, field, []);
  }
  for (const { name, initializer } of unused) {
    const overlay =
      findField(info, name.text) ?? invalid(name.location, `'${name.text}' is not a field or a base of '${info.name}'`);
    initializeField(cx, self, overlay, given(initializer));
  }
}

export function lowerFunction(callee: Callee): { func: Func; result: CType } {
  const { entity, syntax, scope, parameters, result: resultType, self: owner } = callee.definition;
  const location = entity.builtin ? callee.calledAt : entity.location;
  const outer = createContext(childScope(scope, { path: undefined }), location, {
    scratch: false,
    declaredResult: syntax.result,
    resultType,
    definition: scope,
  });
  const { b, frame } = outer;
  const params: Parameter[] = [];
  const { ops, yields } = b.region(() => {
    const entered = owner && callee.selfType && enterSelf(outer, owner, callee.selfType, syntax.isConst);
    const cx = nested(outer);
    if (entered) params.push(entered.parameter);
    params.push(...parameters.flatMap((type, i) => enterParameter(cx, callee, type, i)));
    bindPacks(cx, callee.definition);
    if (entered && entity.name === CONSTRUCTOR) initializeMembers(cx, entered.self, owner, syntax);
    invariant(entity.body, 'only a definition is lowered');
    const body = entity.body(cx.scope);
    leavable(nested(cx), 'return', (inner) => inBlock(inner, (block) => lowerStatements(block, body.statements)));
    if (frame.failures.length > 0) throw mergeFailures(frame.failures);
    const type = frame.resultType ?? VOID;
    if (type.kind === 'void') return [];
    const address = resultAddress(cx, type);
    if (type.kind !== 'class') return [b.load(address)];
    invariant(address.kind === 'value', 'the result is a parameter');
    params.push({ name: 'result', value: address, passing: 'result' });
    return [];
  });
  const result = frame.resultType ?? VOID;
  const func = {
    ...describeFunction(callee, result),
    ...(frame.syncsTiles && { syncsTiles: true }),
    ...(frame.syncsGrid && { syncsGrid: true }),
    ...(frame.awaitsEarlierGrids && { awaitsEarlierGrids: true }),
    params,
    body: { ops: [...frame.prologue, ...ops], yields },
    location,
  };
  return { func, result };
}
