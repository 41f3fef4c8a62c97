// Call expressions: which function, functor or constructor they mean.
import { invalid } from '@kerngrad/ir';
import { lowerAssembly } from '../ptx';
import { ASSEMBLY } from '../syntax/assembly';
import { classBody } from '../semantics/classes';
import { findName, isCallable, lookupByArguments, lookupIn, lookupName } from '../semantics/lookup';
import { describeArguments, requireOverload, type Request } from '../semantics/overloads';
import { typeOfEntity } from '../semantics/resolve-type';
import type { Entity } from '../semantics/scope';
import { resolveArguments } from '../semantics/templates';
import type { CType } from '../semantics/types';
import type { Expression, ExpressionOf, Name } from '../syntax/ast';
import { lowerArguments } from './arguments';
import type { Context } from './context';
import { cast } from './conversions';
import { construct } from './initialize';
import { argumentHorizon, callOverload } from './invoke';
import { fieldNamed, findSelf, memberBase, requireClass } from './names';
import { callOperator } from './operators';
import { NOTHING, type Argument, type Expr } from './values';

function callFunctor(cx: Context, functor: Expr, given: readonly Argument[]): Expr {
  if (functor.type.kind === 'overloads') {
    const request = { entities: functor.type.name.entities, arguments: given, written: functor.type.written };
    return callOverload(cx, requireOverload(request, functor.type.name.spelling, cx.b.location), request);
  }
  return (
    callOperator(cx, '()', [functor, ...given]) ??
    invalid(cx.b.location, `this cannot be called with ${describeArguments(given)}`)
  );
}

function callNamed(cx: Context, name: Name, request: Request, discarded: boolean): Expr {
  const full = { ...request, written: resolveArguments(name.last, cx.scope) };
  return callOverload(cx, requireOverload(full, name.text, cx.b.location), full, discarded);
}

const isMethod = (entity: Entity) => entity.kind === 'function' && entity.home.owner !== undefined;

export function lowerCall(cx: Context, expression: ExpressionOf<'call'>, discarded: boolean): Expr {
  let { callee } = expression;
  while (callee.kind === 'parenthesized') callee = callee.inner;
  const given = () => lowerArguments(cx, expression.arguments);
  if (callee.kind === 'name') {
    const { name } = callee;
    if (name.text === ASSEMBLY) return lowerAssembly(cx, expression.arguments);
    const found = findName(name, cx.scope);
    const type = found[0] && typeOfEntity(found[0], name.last, cx.scope, name.location);
    if (type) return lowerConstruction(cx, type, expression.arguments);
    if (found.every(isCallable)) {
      const all = given();
      if (found.some(isMethod))
        return callNamed(cx, name, { entities: found, arguments: all, self: findSelf(cx) }, discarded);
      const types =
        name.rooted || name.qualifiers.length > 0 ? [] : all.flatMap((each) => (each.kind === 'list' ? [] : each.type));
      const entities = [...found, ...lookupByArguments(name.last.identifier, types, argumentHorizon(cx.scope))];
      return callNamed(
        cx,
        name,
        { entities: entities.length > 0 ? entities : lookupName(name, cx.scope), arguments: all },
        discarded,
      );
    }
  }
  if (callee.kind !== 'member') return callFunctor(cx, cx.lower.expression(cx, callee), given());
  const { name } = callee;
  const self = memberBase(cx, callee);
  const { scope } = classBody(requireClass(cx, self.type).info);
  const entities = name.qualifiers.length > 0 ? lookupName(name, cx.scope) : lookupIn(scope, name.last.identifier);
  if (entities.some(isCallable)) return callNamed(cx, name, { entities, arguments: given(), self }, discarded);
  return callFunctor(cx, fieldNamed(cx, self, name), given());
}

/** `T(a, b)` and `T{a, b}`. */
export function lowerConstruction(cx: Context, type: CType, given: readonly Expression[]): Expr {
  const all = lowerArguments(cx, given);
  const [only] = all;
  if (only && only.kind !== 'list' && all.length === 1) return cast(cx, only, type, 'c');
  return type.kind === 'void' ? NOTHING : construct(cx, type, all, 'direct');
}
