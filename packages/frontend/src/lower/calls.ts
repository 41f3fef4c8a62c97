// Call expressions: which function, functor or constructor they mean.
import { invalid } from '@kerngrad/ir';
import { lowerAssembly } from '../ptx';
import { ASSEMBLY } from '../syntax/assembly';
import { deduceClass } from '../semantics/class-deduction';
import { callThrough, pointedFunction } from './function-pointers';
import { classBody } from '../semantics/classes';
import { findName, isCallable, lookupByArguments, lookupIn, lookupName } from '../semantics/lookup';
import { describeArguments, requireOverload, type Request } from '../semantics/overloads';
import { resolveType, typeOfEntity } from '../semantics/resolve-type';
import type { Entity } from '../semantics/scope';
import { resolveArguments } from '../semantics/templates';
import type { CType } from '../semantics/types';
import type { Expression, ExpressionOf, Name, TypeSyntax } from '../syntax/ast';
import { lowerArguments } from './arguments';
import type { Context } from './context';
import { cast } from './conversions';
import { construct } from './initialize';
import { argumentHorizon, callOverload } from './invoke';
import { fieldNamed, findSelf, memberBase, requireClass } from './names';
import { callOperator } from './operators';
import { NOTHING, read, type Argument, type Expr } from './values';

function callFunctor(cx: Context, functor: Expr, given: readonly Argument[]): Expr {
  if (functor.type.kind === 'overloads') {
    const request = { entities: functor.type.name.entities, arguments: given, written: functor.type.written };
    return callOverload(cx, requireOverload(request, functor.type.name.spelling, cx.b.location), request);
  }
  const signature = pointedFunction(functor.type);
  if (signature) return callThrough(cx, read(cx, functor), signature, given);
  return (
    callOperator(cx, '()', [functor, ...given]) ??
    invalid(cx.b.location, `this cannot be called with ${describeArguments(given)}`)
  );
}

function callNamed(cx: Context, name: Name, request: Request, discarded: boolean): Expr {
  const full = { ...request, isQualified: name.qualifiers.length > 0, written: resolveArguments(name.last, cx.scope) };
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
    if (found[0]?.kind === 'declared' && found[0].category === 'class')
      return lowerConstruction(cx, { kind: 'named', name, location: name.location }, expression.arguments);
    const type = found[0] && typeOfEntity(found[0], name.last, cx.scope, name.location);
    if (type) return constructFrom(cx, type, given());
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
export function lowerConstruction(cx: Context, syntax: TypeSyntax, given: readonly Expression[]): Expr {
  const all = lowerArguments(cx, given);
  return constructFrom(cx, deduceClass(syntax, all, cx.scope) ?? resolveType(syntax, cx.scope), all);
}

function constructFrom(cx: Context, type: CType, all: readonly Argument[]): Expr {
  const [only] = all;
  if (only && only.kind !== 'list' && all.length === 1) return cast(cx, only, type, 'c');
  return type.kind === 'void' ? NOTHING : construct(cx, type, all, 'direct');
}
