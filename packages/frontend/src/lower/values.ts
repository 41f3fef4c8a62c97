// What an expression lowers to: a value, or an object in memory that has not been read yet.
import {
  VOID as IR_VOID,
  int,
  leavesOf,
  scalar,
  sizeOf,
  pointee,
  pointerTo,
  refuse,
  invalid,
  sameType,
  undefinedOf,
  unsignedOf,
  type Operand,
  type Type,
} from '@kerngrad/ir';
import { hasDestructor, irType, type FieldInfo } from '../semantics/layout';
import { refuseFunctionPointer } from '../semantics/resolve-type';
import {
  INT,
  VOID,
  decayed,
  isObjectAggregate,
  pointerType,
  qualified,
  spellType,
  unqualified,
  type CType,
} from '../semantics/types';
import { readBits, type Bits } from './bit-fields';
import type { Context } from './context';

export interface Scalar {
  readonly kind: 'value';
  readonly type: CType;
  readonly operand: Operand;
  /** Set for an `extern __shared__` array, which has no length and so is known only by its first element's address. */
  readonly isArray?: boolean;
}

export interface Place {
  readonly kind: 'object';
  readonly type: CType;
  /** An object of a base class has the address of the whole derived object, whose fields include its own. */
  readonly address: Operand;
  /** A `temporary` was made by the expression itself; an `expiring` object is one that may be moved from. */
  readonly category: 'lvalue' | 'temporary' | 'expiring';
  /** What reading gives, if that is settled already: the value, or for a struct the address of a copy. */
  readonly loaded?: Operand | undefined;
  /** For a bit-field, whose address is that of its word. */
  readonly bits?: Bits | undefined;
  /** For a copy that stands in for a reference, as the result of `std::min` does: finds the object itself. */
  readonly original?: (() => Expr) | undefined;
}

export type Expr = Scalar | Place;

export interface List {
  readonly kind: 'list';
  readonly items: readonly Argument[];
  readonly designators: readonly (string | undefined)[];
}

export type Argument = Expr | List;

export const value = (type: CType, operand: Operand): Scalar => ({ kind: 'value', type, operand });
export const lvalue = (type: CType, address: Operand): Place => ({ kind: 'object', type, address, category: 'lvalue' });
export const NOTHING = value(VOID, undefinedOf(IR_VOID));

export function allocateVariable(cx: Context, type: CType, name?: string, alignment?: number): Operand {
  const { location } = cx.b;
  const stored = irType(type);
  const isIncomplete =
    type.kind === 'array' ? type.length === undefined : type.kind === 'class' && stored.kind !== 'struct';
  if (isIncomplete || type.kind === 'void') invalid(location, `'${spellType(type)}' is an incomplete type`);
  return cx.b.value({ kind: 'alloc', space: 'private', alignment }, pointerTo(stored), name);
}

/** The compiler may elide the copies of anything but a local variable, and their destructors with them. */
export function refuseCopyWithDestructor({ b }: Context, type: CType): void {
  if (!hasDestructor(type)) return;
  refuse(
    b.location,
    `a '${spellType(type)}' has a destructor, so it cannot be a temporary, a result or a parameter`,
    'Declare a variable of it with its arguments, as in T t(a, b), and pass that by reference.',
  );
}

export function allocate(cx: Context, type: CType, name?: string): Operand {
  const address = allocateVariable(cx, type, name);
  refuseCopyWithDestructor(cx, type);
  return address;
}

export const temporary = (cx: Context, type: CType): Place => ({
  kind: 'object',
  type: unqualified(type),
  address: allocate(cx, type),
  category: 'temporary',
});

/** The value of an expression that is not a struct. An array gives the address of its first element. */
export function read(cx: Context, expr: Expr): Scalar {
  if (expr.type.kind === 'void') invalid(cx.b.location, 'this expression has no value');
  if (expr.type.kind === 'overloads') refuseFunctionPointer(cx.b.location);
  if (expr.kind === 'value') return expr.isArray ? value(expr.type, expr.operand) : expr;
  if (expr.type.kind === 'class')
    invalid(cx.b.location, `a '${spellType(expr.type)}' cannot be used as a number or a pointer`);
  if (expr.bits) {
    // One that an int can hold is promoted to that, even if it is unsigned.
    const loaded = expr.loaded ?? readBits(cx.b, expr.address, expr.bits, irType(expr.type));
    const isSmall = expr.type.kind === 'scalar' && expr.type.name !== 'bool' && expr.bits.width < 32;
    return isSmall ? value(INT, cx.b.convert(loaded, irType(INT))) : value(decayed(expr.type), loaded);
  }
  const operand =
    expr.type.kind === 'array' ? cx.b.element(expr.address, int(0)) : (expr.loaded ?? cx.b.load(expr.address));
  return value(decayed(expr.type), operand);
}

/** Reads a scalar now, so that what is evaluated next cannot change it, and keeps its address. */
export function settle<Given extends Argument>(cx: Context, expr: Given): Given {
  if (expr.kind !== 'object' || isObjectAggregate(expr.type) || expr.type.kind === 'void' || expr.loaded) return expr;
  return {
    ...expr,
    loaded: expr.bits ? readBits(cx.b, expr.address, expr.bits, irType(expr.type)) : cx.b.load(expr.address),
  };
}

/** The first element of an array without a length, which lies where the array does. Anything else stays as it is. */
export const arrayStart = (expr: Expr): Expr =>
  expr.kind === 'value' && expr.isArray && expr.type.kind === 'pointer' ? lvalue(expr.type.to, expr.operand) : expr;

/** An object that holds the expression's value. */
export function materialize(cx: Context, expr: Expr): Place {
  if (expr.kind === 'object') return expr;
  const place = temporary(cx, expr.type);
  cx.b.store(place.address, expr.operand);
  return place;
}

function overlayAddress({ b }: Context, object: Place, over: NonNullable<FieldInfo['over']>, type: Type): Operand {
  const start = b.member(object.address, over.field);
  const pointing = (to: Type): Type => (start.type.kind === 'pointer' ? { ...start.type, to } : to);
  const own = leavesOf(pointee(start))[0]?.type ?? IR_VOID;
  // Counting in the union's own scalars keeps an overlay of the same type plain to see.
  const unit = own.kind === 'scalar' && over.offset % sizeOf(own) === 0 ? own : scalar('char');
  const moved = b.offset(b.convert(start, pointing(unit)), int(over.offset / sizeOf(unit)));
  return b.convert(moved, pointing(type));
}

/** Where a field lies. That of a reference holds an address. */
export const storageOf = (cx: Context, object: Place, field: FieldInfo): Operand =>
  field.over
    ? overlayAddress(cx, object, field.over, field.bits ? unsignedOf(sizeOf(irType(field.type))) : irType(field.type))
    : cx.b.member(object.address, field.name);

export function fieldOf(cx: Context, object: Place, field: FieldInfo): Place {
  const address = storageOf(cx, object, field);
  if (field.type.kind === 'reference') return lvalue(field.type.to, cx.b.load(address));
  const type = field.isMutable ? field.type : qualified(field.type, object.type);
  return {
    kind: 'object',
    type,
    address,
    bits: field.bits,
    category: object.category === 'lvalue' ? 'lvalue' : 'expiring',
  };
}

/** `address` as a pointer to `type`, which is the class that it points at, one of its bases or one derived from it. */
export function addressAs(cx: Context, address: Operand, type: CType): Operand {
  const from = pointee(address);
  const to = irType(type);
  if (sameType(from, to)) return address;
  const firstFields = [from, to].flatMap((each) => (each.kind === 'struct' ? (each.fields[0]?.name ?? []) : []));
  if (new Set(firstFields).size > 1) {
    refuse(
      cx.b.location,
      'a pointer or a reference to a base class other than the first is not supported',
      'Make that base a field.',
    );
  }
  return cx.b.convert(address, irType(pointerType(type)));
}

export const addressOf = (cx: Context, place: Place): Scalar =>
  value(pointerType(place.type), addressAs(cx, place.address, place.type));
