import { at, newValue, pointee, refuse, reject, type Operand } from '@kerngrad/ir';
import { classBody } from '../semantics/classes';
import { checkCallable, definitionOf, type Instance } from '../semantics/functions';
import { irType } from '../semantics/layout';
import { findName, isCallable, lookupByArguments, lookupIn, lookupName } from '../semantics/lookup';
import { describeArguments, requireOverload, type Overload, type Request } from '../semantics/overloads';
import { typeOfEntity } from '../semantics/resolve-type';
import { enclosing, qualifiedName, type Entity, type Scope } from '../semantics/scope';
import { resolveArguments } from '../semantics/templates';
import { alike, isObjectAggregate, type CType } from '../semantics/types';
import type { ExpressionOf, Name } from '../syntax/ast';
import { calleeFor, resultTypeOf } from './callees';
import type { Context } from './context';
import { bindReference, convert } from './conversions';
import { lowerArgument, lowerArguments, lowerConstruction, lowerExpression } from './expression';
import { construct, isCopiedByBits } from './initialize';
import { fieldNamed, findSelf, memberBase, requireClass } from './names';
import { callOperator } from './operators';
import { NOTHING, addressOf, materialize, temporary, value, type Argument, type Expr } from './values';

/** In a template, argument-dependent lookup also sees what is declared after it. */
export function argumentHorizon(scope: Scope): number {
  const isTemplateParameter = (entities: readonly Entity[]) => entities.some(({ kind }) => kind === 'type');
  const holder = enclosing(
    scope,
    ({ kind, names }) => kind === 'block' && [...names.values()].some(isTemplateParameter),
  );
  return holder.parent ? Infinity : scope.horizon;
}

function passArgument(cx: Context, argument: Argument, type: CType): Operand {
  if (type.kind === 'reference') return addressOf(cx, bindReference(cx, argument, type)).operand;
  if (type.kind !== 'class') return convert(cx, argument, type).operand;
  // The callee copies its parameter, so an object of the very type needs no copy here.
  if (argument.kind === 'object' && alike(argument.type, type) && isCopiedByBits(type)) {
    return argument.loaded ?? addressOf(cx, argument).operand;
  }
  return materialize(cx, construct(cx, type, [argument], 'copy')).address;
}

function resultOf(type: CType, operand: Operand | undefined): Expr {
  if (!operand) return NOTHING;
  if (type.kind !== 'reference') return value(type, operand);
  return { kind: 'object', type: type.to, address: operand, category: type.rvalue ? 'expiring' : 'lvalue' };
}

/** A function whose body is elsewhere, or nowhere. */
function callUndefined(
  cx: Context,
  { entity, parameters, result, self, head }: Instance,
  operands: readonly Operand[],
): Expr {
  const { location } = cx.b;
  const name = qualifiedName(entity.home, entity.name);
  const type = result ?? reject(location, `the result type of '${name}' is not known`);
  const types = [...parameters, type];
  if (cx.frame.scratch && type.kind === 'class') return temporary(cx, type);
  if (
    !cx.frame.scratch &&
    (self || head.length > 0 || types.some((each) => each.kind === 'reference' || isObjectAggregate(each)))
  ) {
    refuse(location, `'${name}' is declared but not defined`, 'Include its definition in this file.');
  }
  const effect = types.every(({ kind }) => kind === 'scalar' || kind === 'enum') ? 'none' : 'unknown';
  const results = type.kind === 'void' ? [] : [newValue(irType(type))];
  cx.b.add({ kind: 'primitive', name, spelling: name, effect, operands, results });
  return resultOf(type, results[0]);
}

export function callInstance(
  cx: Context,
  instance: Instance,
  object: Expr | undefined,
  given: readonly Argument[],
): Expr {
  const { b } = cx;
  checkCallable(instance, b.location);
  if (instance.syntax.modifiers.has('__global__'))
    reject(b.location, `the kernel '${instance.entity.name}' cannot be called as a function`);
  const operands = instance.parameters.map((type, i) => {
    const fallback = at(instance.syntax.parameters, i).fallback;
    const argument = given[i] ?? (fallback && lowerArgument({ ...cx, scope: instance.scope }, fallback.value));
    return passArgument(cx, argument ?? reject(b.location, 'too few arguments'), type);
  });
  const definition = definitionOf(instance);
  if (!definition.entity.body) return callUndefined(cx, instance, operands);
  const self =
    instance.self && materialize(cx, object ?? reject(b.location, `'${instance.entity.name}' needs an object`)).address;
  const callee = calleeFor(instance, self && pointee(self), b.location);
  const type = resultTypeOf(callee, b.location);
  const place = type.kind === 'class' ? temporary(cx, type) : undefined;
  const results = place || type.kind === 'void' ? [] : [newValue(irType(type))];
  b.add({ kind: 'call', callee: callee.id, operands: [self ?? [], operands, place?.address ?? []].flat(), results });
  return place ?? resultOf(type, results[0]);
}

export function callOverload(
  cx: Context,
  { instance, intrinsic }: Overload,
  request: Request,
  discarded = false,
): Expr {
  const given = request.arguments;
  if (intrinsic)
    return intrinsic.lower(
      cx,
      given.map((each, i) => passArgument(cx, each, at(intrinsic.parameters, i))),
      discarded,
    );
  const [first] = given;
  if (request.isOperator && instance.self && first?.kind !== 'list')
    return callInstance(cx, instance, first, given.slice(1));
  return callInstance(cx, instance, request.self, given);
}

function callFunctor(cx: Context, functor: Expr, given: readonly Argument[]): Expr {
  return (
    callOperator(cx, '()', [functor, ...given]) ??
    reject(cx.b.location, `this cannot be called with ${describeArguments(given)}`)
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
  if (callee.kind !== 'member') return callFunctor(cx, lowerExpression(cx, callee), given());
  const { name } = callee;
  const self = memberBase(cx, callee);
  const { scope } = classBody(requireClass(cx, self.type).info);
  const entities = name.qualifiers.length > 0 ? lookupName(name, cx.scope) : lookupIn(scope, name.last.identifier);
  if (entities.some(isCallable)) return callNamed(cx, name, { entities, arguments: given(), self }, discarded);
  return callFunctor(cx, fieldNamed(cx, self, name), given());
}
