// Names and member accesses as expressions.
import { CompileError, at, leavesOf, refuse, invalid, type Axis } from '@kerngrad/ir';
import { PRELUDE_FILE, classBody, ownNameOf } from '../semantics/classes';
import { findField, irType } from '../semantics/layout';
import { cached } from '../semantics/lazily';
import { lookupIn, lookupName, lookupUnqualified, unknownName } from '../semantics/lookup';
import { globalType } from '../semantics/resolve-type';
import type { Entity, Local, Variable } from '../semantics/scope';
import { asArgument, resolveArguments } from '../semantics/templates';
import {
  pointerType,
  qualified,
  isHalf,
  scalarType,
  UNSIGNED,
  constType,
  decayed,
  referenceType,
  referent,
  spellType,
  type CType,
  type TypeOf,
} from '../semantics/types';
import { didYouMean } from '../suggest';
import type { Expression, ExpressionOf, Name } from '../syntax/ast';
import { inPrologue, type Context } from './context';
import { construct } from './initialize';
import { callOperator, dereference } from './operators';
import { NOTHING, allocate, fieldOf, lvalue, value, type Expr, type Place } from './values';
import { allocateShared, resolveVariable } from './variables';

const AXES: readonly Axis[] = ['x', 'y', 'z'];

function localObject(cx: Context, local: Local, name: string): Place {
  if (local.frame !== cx.frame && !cx.frame.scratch) invalid(cx.b.location, `'${name}' is not captured`);
  return lvalue(referent(local.type), local.address);
}

/** The object that the enclosing method was called on, if there is one. */
export function findSelf(cx: Context): Place | undefined {
  const [entity] = lookupUnqualified(cx.scope, 'this');
  return entity?.kind === 'local' ? localObject(cx, entity, 'this') : undefined;
}

export const selfObject = (cx: Context): Place =>
  findSelf(cx) ?? invalid(cx.b.location, 'this needs an object, and there is none here');

export const isThis = (expression: Expression): boolean => expression.kind === 'literal' && expression.text === 'this';

function useVariable(cx: Context, variable: Variable, name: string): Expr {
  const { b, frame } = cx;
  switch (variable.kind) {
    case 'constant':
      return value(variable.type, variable.value);
    case 'local':
      return localObject(cx, variable, name);
    case 'global': {
      return lvalue(
        variable.type,
        b.value({ kind: 'global', name: variable.name }, irType(referenceType(variable.type))),
      );
    }
    case 'shared': {
      const address = cached(frame.statics, variable, () => inPrologue(cx, () => allocateShared(cx, variable)));
      return variable.declaration === undefined
        ? { ...value(decayed(variable.type), address), isArray: true }
        : lvalue(variable.type, address);
    }
    case 'constant-object': {
      const fill = () => {
        const address = allocate(cx, variable.type, variable.name);
        leavesOf(irType(variable.type)).forEach(({ path }, i) =>
          b.store(b.leaf(address, path), at(variable.leaves, i)),
        );
        return address;
      };
      return lvalue(
        variable.type,
        cached(frame.statics, variable, () => inPrologue(cx, fill)),
      );
    }
  }
}

const isField = (entity: Entity) =>
  entity.kind === 'declared' &&
  entity.category === 'variable' &&
  entity.home.owner !== undefined &&
  !entity.chunk.modifiers.has('static');

function useEntity(cx: Context, entity: Entity, name: Name): Expr {
  const { location } = cx.b;
  switch (entity.kind) {
    case 'declared':
      if (isField(entity)) return fieldNamed(cx, selfObject(cx), name);
      return useVariable(cx, resolveVariable(entity, name, cx.scope), name.text);
    case 'index-variable': {
      const type = globalType(entity.name.endsWith('Idx') ? 'uint3' : 'dim3', cx.scope, location);
      const items = AXES.map((axis) => value(UNSIGNED, cx.b.builtin(entity.name, axis)));
      return { ...construct(cx, type, [{ kind: 'list', items, designators: [] }], 'direct'), type: constType(type) };
    }
    case 'function':
    case 'intrinsic': {
      const named = asArgument(lookupName(name, cx.scope), name);
      return value(
        { kind: 'overloads', name: named, written: resolveArguments(name.last, cx.scope), location },
        NOTHING.operand,
      );
    }
    case 'initializing':
      return refuse(
        location,
        `'${name.text}' is used in its own initializer`,
        'Declare it first, and assign to it afterwards.',
      );
    case 'broken':
      throw new CompileError('unsupported', []);
    case 'type':
    case 'pack':
    case 'namespace':
    case 'using':
      return invalid(location, `'${name.text}' is not a value`);
    default:
      return useVariable(cx, entity, name.text);
  }
}

export const lowerName = (cx: Context, name: Name): Expr => useEntity(cx, at(lookupName(name, cx.scope), 0), name);

export function fieldNamed(cx: Context, object: Place, name: Name): Expr {
  const { identifier } = name.last;
  const { info } = requireClass(cx, object.type);
  const field = findField(info, identifier);
  // PyTorch's 16-bit floats hold a number here, where the source sees its bits.
  if (
    field?.hidden &&
    isHalf(field.type) &&
    info.location.file === PRELUDE_FILE &&
    name.location.file !== PRELUDE_FILE
  ) {
    const place = fieldOf(cx, object, field);
    const bits = qualified(scalarType('unsigned short'), place.type);
    return { ...place, type: bits, address: cx.b.convert(place.address, irType(pointerType(bits))) };
  }
  if (field) return fieldOf(cx, object, field);
  const { scope, syntax } = classBody(info);
  const [entity] = lookupIn(scope, identifier);
  if (entity && !isField(entity)) return useEntity(cx, entity, name);
  if (!syntax) unknownName(info.name, name.location, cx.scope);
  if (info.location.file === PRELUDE_FILE && (info.instanceOf || !info.spellable))
    refuse(
      name.location,
      `'${identifier}' of '${info.instanceOf ? info.name : ownNameOf(info)}' is not supported`,
      'Use its other members, or a type of your own in its place.',
    );
  return invalid(
    name.location,
    `'${info.name}' has no member '${identifier}'`,
    didYouMean(identifier, [...scope.names.keys()]).trim() || undefined,
  );
}

export function requireClass(cx: Context, type: CType): TypeOf<'class'> {
  if (type.kind === 'opaque' || (type.kind === 'scalar' && type.name.startsWith('__'))) {
    refuse(
      cx.b.location,
      `the members of '${type.name}' are not supported`,
      'Use the functions that CUDA offers for it.',
    );
  }
  return type.kind === 'class' ? type : invalid(cx.b.location, `a '${spellType(type)}' has no members`);
}

/** The object before the `.` or `->`. */
export function memberBase(cx: Context, { base, arrow }: ExpressionOf<'member'>): Place {
  if (arrow && isThis(base)) return selfObject(cx);
  let object = cx.lower.expression(cx, base);
  if (arrow && object.type.kind === 'class') object = callOperator(cx, '->', [object]) ?? object;
  if (arrow) object = dereference(cx, object);
  requireClass(cx, object.type);
  return object.kind === 'object' ? object : invalid(cx.b.location, 'this has no members');
}

export function lowerMember(cx: Context, expression: ExpressionOf<'member'>): Expr {
  const { base, name } = expression;
  const [entity] = base.kind === 'name' ? lookupName(base.name, cx.scope) : [];
  const axis = AXES.find((each) => each === name.text);
  if (entity?.kind === 'index-variable' && axis) return value(UNSIGNED, cx.b.builtin(entity.name, axis));
  return fieldNamed(cx, memberBase(cx, expression), name);
}

/** The type that a variable or a field was declared with, if `expression` is just its name. */
export function declaredTypeOf(cx: Context, expression: Expression): CType | undefined {
  if (expression.kind === 'member') {
    return findField(requireClass(cx, memberBase(cx, expression).type).info, expression.name.text)?.type;
  }
  if (expression.kind !== 'name') return undefined;
  const entity = at(lookupName(expression.name, cx.scope), 0);
  if (entity.kind === 'declared' && isField(entity) && entity.home.owner)
    return findField(entity.home.owner, entity.name)?.type;
  return entity.kind === 'local' ? entity.type : lowerName(cx, expression.name).type;
}
