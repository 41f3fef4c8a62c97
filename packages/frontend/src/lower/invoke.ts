// Calls a function that has already been chosen: passes its arguments, and takes its result.
import { at, constant, isFloat, newValue, pointee, refuse, invalid, type Operand } from '@kerngrad/ir';
import { definitionOf, type Instance } from '../semantics/functions';
import { irType } from '../semantics/layout';
import { lookupIn } from '../semantics/lookup';
import { isLvalue, requireOverload, type Overload, type Request } from '../semantics/overloads';
import {
  qualifiedName,
  type Entity,
  type FunctionEntity,
  type IntrinsicOverload,
  type NameArgument,
  type Scope,
} from '../semantics/scope';
import {
  VOID,
  alike,
  classType,
  qualified,
  decayed,
  isObjectAggregate,
  spellType,
  type CType,
  type TypeOf,
} from '../semantics/types';
import { CLASS_NUMBER } from '../semantics/classes';
import { classesFrom, isVirtual, numberOfClass, overriderIn } from '../semantics/virtuals';
import { chooseAmong } from './dispatch';
import { lowerArgument } from './arguments';
import { calleeFor, resultTypeOf } from './callees';
import type { Context } from './context';
import { bindReference, convert } from './conversions';
import { construct, isCopiedByBits, mapLeaves } from './initialize';
import {
  NOTHING,
  addressAs,
  addressOf,
  lvalue,
  materialize,
  refuseCopyWithDestructor,
  temporary,
  value,
  type Argument,
  type Expr,
} from './values';

/** In a template, argument-dependent lookup also sees what is declared after it. */
export const argumentHorizon = (scope: Scope): number => (scope.inTemplate ? Infinity : scope.horizon);

function passArgument(cx: Context, argument: Argument, type: CType): Operand {
  if (type.kind === 'reference') return addressOf(cx, bindReference(cx, argument, type)).operand;
  if (type.kind !== 'class') return convert(cx, argument, type).operand;
  refuseCopyWithDestructor(cx, type);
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

const isDeclaredConst = ({ chunk }: FunctionEntity) =>
  /__attribute__\(\((\w+,)*(const|__const__)\b/.test(chunk?.tokens.map(({ text }) => text).join('') ?? '');

/** A function whose body is elsewhere, or nowhere. */
function callUndefined(
  cx: Context,
  { entity, parameters, result, self, head }: Instance,
  operands: readonly Operand[],
): Expr {
  const { location } = cx.b;
  const name = qualifiedName(entity.home, entity.name);
  const type = result ?? invalid(location, `the result type of '${name}' is not known`);
  const types = [...parameters, type];
  if (cx.frame.scratch && type.kind === 'class') return temporary(cx, type);
  if (
    !cx.frame.scratch &&
    (self || head.length > 0 || types.some((each) => each.kind === 'reference' || isObjectAggregate(each)))
  ) {
    refuse(location, `'${name}' is declared but not defined`, 'Include its definition in this file.');
  }
  // Only the user's word shows that it keeps no state, as a counter or a random generator would.
  const hasRule = cx.scope.program.ruled.has(name);
  const isPure = hasRule || isDeclaredConst(entity);
  const effect = isPure && types.every(({ kind }) => kind === 'scalar' || kind === 'enum') ? 'none' : 'unknown';
  const results = type.kind === 'void' ? [] : [newValue(irType(type))];
  // The `::` keeps a built-in rule such as `mul` from claiming it.
  cx.b.add({ kind: 'primitive', name: hasRule ? name : `::${name}`, spelling: name, effect, operands, results });
  return resultOf(type, results[0]);
}

/** `kerngrad::stop_gradient` is known by its name, so that the source can define it as the identity for nvcc. */
function stopGradient(cx: Context, parameter: CType, operand: Operand): Expr {
  const type = decayed(parameter);
  const stop = (leaf: Operand) => {
    if (leaf.type.kind === 'pointer')
      refuse(
        cx.b.location,
        'stop_gradient takes values, not pointers',
        'Apply it to what is read through the pointer.',
      );
    return isFloat(leaf.type) ? cx.b.math('stop_gradient', [leaf], leaf.type) : leaf;
  };
  if (type.kind === 'class') return mapLeaves(cx, type, operand, stop);
  return value(type, stop(parameter.kind === 'reference' ? cx.b.load(operand) : operand));
}

/** Whether a call can neither write an argument that it takes by reference, nor hand that reference back. */
function servesWithCopies({ entity, self, parameters, result }: Instance): boolean {
  const isReadOnly = (type: CType) =>
    type.kind === 'reference' ? type.to.isConst && type.to.kind !== 'pointer' : type.kind === 'scalar';
  return !self && result?.kind !== 'reference' && (entity.builtin || parameters.every(isReadOnly));
}

const asCopy = (argument: Argument): Argument =>
  argument.kind === 'object' && argument.original ? { ...argument, original: undefined } : argument;

/**
 * `std::min`, `std::max` and `std::clamp` return references. The passes do far better with a choice of values than with
 * one of addresses, so the prelude returns copies, and has a `__choose_` form of each for binding a reference.
 */
function withOriginal(cx: Context, { entity }: Instance, given: readonly Argument[], copy: Expr): Expr {
  const name = `__choose_${entity.name}`;
  const isObject = (each: Argument) => isLvalue(each) || (each.kind === 'object' && each.original !== undefined);
  const entities = entity.builtin && given.length > 1 && given.some(isObject) ? lookupIn(entity.home, name) : [];
  if (entities.length === 0) return copy;
  const written = [{ kind: 'type', type: copy.type }] as const;
  const request = { entities, arguments: given, written };
  const original = () => callOverload(cx, requireOverload(request, entity.name, cx.b.location), request);
  return { ...materialize(cx, copy), original };
}

/** Calls the overrider for whichever class the object has. */
function callVirtual(cx: Context, method: Instance, object: Expr, given: readonly Argument[]): Expr {
  const { b } = cx;
  const { address, type } = materialize(cx, object);
  const number = b.load(b.member(address, CLASS_NUMBER));
  // The defaults are those of the function that is named.
  const defaults = method.syntax.parameters.slice(given.length).flatMap(({ fallback }) => fallback?.value ?? []);
  const all = [...given, ...defaults.map((each) => lowerArgument({ ...cx, scope: method.scope }, each))];
  const choices = (type.kind === 'class' ? classesFrom(type.info) : []).flatMap((info) => {
    const overrider = overriderIn(info, method);
    if (!overrider?.syntax.modifiers.has('__device__') || overrider.syntax.special === '0') return [];
    const whole = () => lvalue(qualified(classType(info), type), addressAs(cx, address, classType(info)));
    return {
      test: () => b.binary('eq', number, constant(number.type, numberOfClass(info))),
      call: () => callDirectly(cx, overrider, whole(), all),
    };
  });
  return chooseAmong(
    cx,
    method.result ?? VOID,
    choices,
    'a virtual function is called on an object whose class is not known',
  );
}

export const callInstance = (
  cx: Context,
  instance: Instance,
  object: Expr | undefined,
  given: readonly Argument[],
): Expr =>
  object && isVirtual(instance) ? callVirtual(cx, instance, object, given) : callDirectly(cx, instance, object, given);

function callDirectly(cx: Context, instance: Instance, object: Expr | undefined, given: readonly Argument[]): Expr {
  const { b } = cx;
  if (instance.syntax.modifiers.has('__global__'))
    invalid(b.location, `the kernel '${instance.entity.name}' cannot be called as a function`);
  const passed = servesWithCopies(instance) ? given.map(asCopy) : given;
  const functions = new Map<number, TypeOf<'overloads'>>();
  const operands = instance.parameters.flatMap((type, i) => {
    const fallback = at(instance.syntax.parameters, i).fallback;
    const argument = passed[i] ?? (fallback && lowerArgument({ ...cx, scope: instance.scope }, fallback.value));
    if (argument?.kind === 'value' && argument.type.kind === 'overloads') return (functions.set(i, argument.type), []);
    return passArgument(cx, argument ?? invalid(b.location, 'too few arguments'), type);
  });
  if (instance.entity.name === 'stop_gradient' && instance.entity.home.path?.join() === 'kerngrad') {
    return stopGradient(cx, at(instance.parameters, 0), at(operands, 0));
  }
  const definition = definitionOf(instance);
  if (!definition.entity.body) return callUndefined(cx, instance, operands);
  const self =
    instance.self &&
    materialize(cx, object ?? invalid(b.location, `'${instance.entity.name}' needs an object`)).address;
  const callee = calleeFor(instance, self && pointee(self), b.location, functions);
  const type = resultTypeOf(callee, b.location);
  const place = type.kind === 'class' ? temporary(cx, type) : undefined;
  const results = place || type.kind === 'void' ? [] : [newValue(irType(type))];
  b.add({ kind: 'call', callee: callee.id, operands: [self ?? [], operands, place?.address ?? []].flat(), results });
  return withOriginal(cx, instance, given, place ?? resultOf(type, results[0]));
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
      given.map((each, i) => passArgument(cx, asCopy(each), at(intrinsic.parameters, i))),
      discarded,
    );
  const [first] = given;
  if (request.isOperator && instance.self && first?.kind !== 'list')
    return callInstance(cx, instance, first, given.slice(1));
  return (request.isQualified ? callDirectly : callInstance)(cx, instance, request.self, given);
}

/** What the name of a parameter of this type means, when it is given the function `target`. */
export function givenFunction(declared: CType, target: TypeOf<'overloads'>): Entity | NameArgument {
  const signature = declared.kind === 'pointer' || declared.kind === 'reference' ? declared.to : declared;
  if (signature.kind !== 'function' && !target.written) return target.name;
  const { entities, spelling } = target.name;
  const overload = (parameters: readonly CType[]): IntrinsicOverload => ({
    parameters,
    lower(cx, operands) {
      const given = parameters.map((type, i) =>
        type.kind === 'class' ? lvalue(type, at(operands, i)) : resultOf(type, operands[i]),
      );
      const request = { entities, arguments: given, written: target.written };
      return callOverload(cx, requireOverload(request, spelling, cx.b.location), request);
    },
  });
  return {
    kind: 'intrinsic',
    spelling: `${spellType(target)} as ${spellType(signature)}`,
    overloads: (types) => [overload(signature.kind === 'function' ? signature.parameters : types)],
  };
}
