// `?:`, `&&` and `||`, which evaluate only some of their operands.
import { FALSE, TRUE, cloneRegion, contains, type Op, type Operand, type Region } from '@kerngrad/ir';
import { derivesFrom, isPolymorphic } from '../semantics/classes';
import { irType } from '../semantics/layout';
import { once } from '../semantics/lazily';
import { conversionCost, isLvalue } from '../semantics/overloads';
import {
  BOOL,
  alike,
  commonArithmetic,
  decayed,
  isArithmetic,
  pointerType,
  qualified,
  referenceType,
  type CType,
} from '../semantics/types';
import type { Expression, ExpressionOf } from '../syntax/ast';
import { collect, keepAll, type Context } from './context';
import { cannotConvert, condition, convert } from './conversions';
import { pointerToFunction } from './function-pointers';
import { copyObject, initialize } from './initialize';
import { commonPointer } from './operators';
import {
  NOTHING,
  addressOf,
  allocate,
  lvalue,
  materialize,
  read,
  temporary,
  value,
  type Expr,
  type Place,
} from './values';

export function lowerLogical(cx: Context, { operator, left, right }: ExpressionOf<'binary'>): Expr {
  const test = (expression: Expression) => condition(cx, cx.lower.expression(cx, expression));
  const first = test(left);
  const rest = cx.b.region(() => [test(right)]);
  const decided = { ops: [], yields: [operator === '&&' ? FALSE : TRUE] };
  return value(BOOL, choose(cx, first, operator === '&&' ? [rest, decided] : [decided, rest], BOOL));
}

function choose(cx: Context, test: Operand, regions: readonly Region[], type: CType): Operand {
  return cx.b.value({ kind: 'if', operands: [test], regions }, irType(type));
}

interface Branch {
  readonly ops: readonly Op[];
  readonly result: Expr;
}

/** Each branch as a region that ends with what `work` adds and yields. */
const finish = (
  cx: Context,
  branches: readonly Branch[],
  work: (result: Expr) => readonly Operand[] | undefined,
): Region[] => branches.map(({ ops, result }) => cx.b.region(() => (keepAll(cx, ops), work(result))));

function commonType(cx: Context, a: Expr, b: Expr): CType {
  const asValue = ({ type }: Expr) => (type.kind === 'overloads' && pointerToFunction(type)) || decayed(type);
  const first = asValue(a);
  const second = asValue(b);
  if (alike(first, second)) return first;
  if (isArithmetic(first) && isArithmetic(second)) return commonArithmetic(first, second);
  if (first.kind !== 'class' && second.kind !== 'class')
    return commonPointer(first, second) ?? cannotConvert(cx, b, first);
  return conversionCost(a, second) ? second : first;
}

/** The class as which two objects are referred to, where a copy of that class would lose a part of one. */
function commonBase(a: Expr, b: Expr): CType | undefined {
  if (a.kind !== 'object' || b.kind !== 'object' || a.category !== b.category || a.category === 'temporary')
    return undefined;
  if (derivesFrom(a.type, b.type)) return qualified(b.type, a.type);
  const mayBeDerived = a.type.kind === 'class' && isPolymorphic(a.type.info) && alike(a.type, b.type);
  return mayBeDerived || derivesFrom(b.type, a.type) ? qualified(a.type, b.type) : undefined;
}

const PURE: ReadonlySet<Op['kind']> = new Set([
  'unary',
  'binary',
  'convert',
  'builtin',
  'global',
  'offset',
  'element',
  'member',
  'load',
  'if',
]);

/**
 * Two lvalues give an lvalue. It is nearly always just read, and choosing between values is far better for
 * the passes than choosing between addresses, so where the branches can be run again the address waits to be asked for.
 */
function chooseObject(cx: Context, test: Operand, branches: readonly Branch[], type: CType): Place {
  const addresses = () => finish(cx, branches, (result) => [addressOf(cx, materialize(cx, result)).operand]);
  const hasEffects = branches.some(({ ops }) => contains({ ops, yields: [] }, ({ kind }) => !PURE.has(kind)));
  if (type.kind === 'array' || hasEffects) return lvalue(type, choose(cx, test, addresses(), referenceType(type)));
  const copy = type.kind === 'class' ? allocate(cx, type) : undefined;
  const reads = finish(cx, branches, (result) =>
    copy ? void copyObject(cx, type, copy, materialize(cx, result)) : [read(cx, result).operand],
  );
  if (copy) cx.b.add({ kind: 'if', operands: [test], regions: reads });
  const loaded = copy ?? choose(cx, test, reads, type);
  const address = once(() =>
    choose(
      cx,
      test,
      addresses().map((region) => cloneRegion(region, new Map())),
      referenceType(type),
    ),
  );
  return {
    kind: 'object',
    type,
    category: 'lvalue',
    loaded,
    get address() {
      return address();
    },
  };
}

export function lowerConditional(cx: Context, expression: ExpressionOf<'conditional'>): Expr {
  const test = condition(cx, cx.lower.expression(cx, expression.condition));
  const lowerBranch = (branch: Expression): Branch => collect(cx, () => cx.lower.expression(cx, branch));
  const a = lowerBranch(expression.then);
  const b = lowerBranch(expression.otherwise);
  const isAddressable = ({ result }: Branch) => isLvalue(result) && !(result.kind === 'object' && result.bits);
  const base = commonBase(a.result, b.result);
  if (base) {
    const asBase = (result: Expr) => [convert(cx, addressOf(cx, materialize(cx, result)), pointerType(base)).operand];
    return lvalue(base, choose(cx, test, finish(cx, [a, b], asBase), referenceType(base)));
  }
  if (isAddressable(a) && isAddressable(b) && alike(a.result.type, b.result.type)) {
    return chooseObject(cx, test, [a, b], qualified(a.result.type, b.result.type));
  }
  const type = commonType(cx, a.result, b.result);
  if (type.kind !== 'class' && type.kind !== 'void') {
    return value(
      type,
      choose(
        cx,
        test,
        finish(cx, [a, b], (result) => [convert(cx, result, type).operand]),
        type,
      ),
    );
  }
  const place = type.kind === 'class' ? temporary(cx, type) : undefined;
  cx.b.add({
    kind: 'if',
    operands: [test],
    regions: finish(cx, [a, b], (result) => (place && initialize(cx, type, place.address, [result], 'copy'), [])),
  });
  return place ?? NOTHING;
}
