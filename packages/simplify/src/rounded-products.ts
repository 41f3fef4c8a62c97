/**
 * nvcc and g++ fuse a product into the sums that use it only if nothing else needs it, and choose between two products
 * of one sum as they see fit. An adjoint's copies of the primal lose some uses and gain others, so a value could differ in
 * its last bit from one copy to the next, and flip a comparison. This marks the products that every copy has to round.
 */
import {
  cached,
  cachedInModule,
  comparedProducts,
  definitionsIn,
  enclosing,
  exactValues,
  usersIn,
  usesIn,
} from '@kerngrad/analysis';
import {
  at,
  cloneRegion,
  constant,
  functionById,
  intrinsic,
  isFloat,
  isValue,
  lookup,
  makeOp,
  mapOps,
  newValue,
  operandOf,
  resultOf,
  sizeOf,
  walk,
  withBody,
  withName,
  withRounding,
} from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Value } from '@kerngrad/ir';

/** What takes a value. A function's own result has no user. */
type User = Op | undefined;

const isSum = (op: User) => op?.kind === 'binary' && (op.operator === 'add' || op.operator === 'sub');

/** The users that a compiler sees once it has inlined the calls, and moved the signs. */
function finalUsers(module: Module, func: Func, value: Value): User[] {
  const returned = func.body.yields.includes(value) ? [undefined] : [];
  return [...usersIn(func)(value), ...returned].flatMap((user) => {
    if (user?.kind === 'unary') return finalUsers(module, func, resultOf(user));
    if (user?.kind !== 'call') return [user];
    const callee = functionById(module, user.callee);
    return usersOfParameter(module, callee)(at(callee.params, user.operands.indexOf(value)).value);
  });
}

/** One sum and one other user, at most, stand for all. */
const usersOfParameter = cachedInModule((module, func) =>
  cached((param: Value): User[] => [
    ...new Map(finalUsers(module, func, param).map((each) => [isSum(each), each])).values(),
  ]),
);

const isPowerOfTwo = (operand: Operand) =>
  operand.kind === 'constant' && Number.isInteger(Math.log2(Math.abs(Number(operand.value))));

/** One that may need rounding. */
function isProduct(module: Module, func: Func, operand: Operand | undefined): operand is Value {
  if (!operand || !isValue(operand) || !isFloat(operand.type) || sizeOf(operand.type) < 4) return false;
  const op = definitionsIn(func).get(operand);
  if (op?.kind === 'binary') return op.operator === 'mul' && !op.operands.some(isPowerOfTwo);
  if (op?.kind !== 'call' || op.results.length > 1) return false;
  const callee = functionById(module, op.callee);
  return isProduct(module, callee, callee.body.yields[0]);
}

/** The innermost operation that computes `op` more than once: a loop, or an equation for each point that it tries. */
const repeaterOf = (func: Func, op: Op): Op | undefined =>
  enclosing(func, op).find((outer) => outer.op.kind === 'loop' || outer.op.kind === 'implicit')?.op;

export function markRoundedProducts(module: Module, func: Func): Func {
  const exact = exactValues(module, func);
  const rounded = new Set<Value>();
  const isFusable = (operand: Operand, sum: Op): operand is Value =>
    isProduct(module, func, operand) &&
    usesIn(func).get(operand) === 1 &&
    repeaterOf(func, lookup(definitionsIn(func), operand)) === repeaterOf(func, sum);

  walk(func.body, (op) => {
    const [value] = op.results;
    if (isProduct(module, func, value)) {
      const users = finalUsers(module, func, value);
      const matters = exact.has(value) || users.some((user) => user?.kind === 'store');
      if (matters && users.some(isSum) && !users.every(isSum)) rounded.add(value);
    } else if (isSum(op) && value && exact.has(value) && isFusable(operandOf(op), op)) {
      // Only what is computed more than once can disagree. Both compilers prefer to fuse the first product.
      const second = operandOf(op, 1);
      if (isFusable(second, op) && repeaterOf(func, op)) rounded.add(second);
    }
  });
  if (rounded.size === 0) return func;
  const body = cloneRegion(func.body, new Map(), (value) => (rounded.has(value) ? withRounding(value) : value));
  return { ...func, body };
}

/** Without a name, a product is printed inside its sum, and no branch of a companion's can keep the two from being fused. */
export function joinProductsToSums(func: Func): Func {
  const joined = new Set(
    [...comparedProducts(func)].flatMap(([product, sum]) => {
      const [own] = enclosing(func, lookup(definitionsIn(func), product));
      const [other] = enclosing(func, sum);
      return product.name !== undefined && own?.op === other?.op && own?.region === other?.region ? product : [];
    }),
  );
  if (joined.size === 0) return func;
  const body = cloneRegion(func.body, new Map(), (value) => (joined.has(value) ? withName(value, undefined) : value));
  return { ...func, body };
}

/** Spells out the marks. A callee's product is out of reach, so it is multiplied by 1. */
export function keepProductsRounded(func: Func): Func {
  const body = mapOps(func.body, (op) => {
    const [value] = op.results;
    if (!value?.isRounded) return op;
    const product = (operands: readonly Operand[]) =>
      makeOp({ ...intrinsic('mul_rn', operands), results: [value] }, op.location);
    if (op.kind === 'binary' && op.operator === 'mul') return product(op.operands);
    if (op.kind !== 'call') return op;
    const returned = newValue(value.type);
    return [{ ...op, results: op.results.with(0, returned) }, product([returned, constant(value.type, 1)])];
  });
  return withBody(func, body);
}
