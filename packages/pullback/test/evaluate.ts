// Computes integers and conditions as C++ does.
import { createBuilder, isBool, isFloat, isSigned, newValue, sizeOf } from '@kerngrad/ir';
import { NOWHERE } from '../src/expressions/nodes';
import { Lowering } from '../src/schedule/lowering';

export const cast = (value, type) => {
  if (isFloat(type)) return Number(value);
  if (isBool(type)) return BigInt(Boolean(value));
  return isSigned(type) ? BigInt.asIntN(8 * sizeOf(type), value) : BigInt.asUintN(8 * sizeOf(type), value);
};

/** In whole numbers of any size. */
export const OPERATIONS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / (b || 1n),
  rem: (a, b) => a % (b || 1n),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  shl: (a, b) => a << b,
  shr: (a, b) => a >> b,
  lt: (a, b) => BigInt(a < b),
  le: (a, b) => BigInt(a <= b),
  gt: (a, b) => BigInt(a > b),
  ge: (a, b) => BigInt(a >= b),
  eq: (a, b) => BigInt(a === b),
  ne: (a, b) => BigInt(a !== b),
  min: (a, b) => (a < b ? a : b),
  max: (a, b) => (a > b ? a : b),
  neg: (a) => -a,
  not: (a) => BigInt(!a),
  select: (condition, a, b) => (condition ? a : b),
  convert: (a) => a,
};

const lowered = new WeakMap();

function lower(expr, type) {
  const leaves = [];
  function given(leaf) {
    if (!['input', 'axis', 'load'].includes(leaf.kind)) return undefined;
    leaves.push([newValue(leaf.type), leaf]);
    return leaves.at(-1)[0];
  }
  const b = createBuilder(NOWHERE);
  return { type, leaves, ...b.region(() => [new Lowering(b, { valueOf: given }).value(expr, type)]) };
}

/** Lowers an expression and runs the operations. `leafOf` gives the values of inputs, axes and loads. */
export function evaluate(expr, leafOf, type = expr.type) {
  if (lowered.get(expr)?.type !== type) lowered.set(expr, lower(expr, type));
  const { leaves, ops, yields } = lowered.get(expr);
  const values = new Map(leaves.map(([value, leaf]) => [value, leafOf(leaf)]));
  const valueOf = (operand) => values.get(operand) ?? (isFloat(operand.type) ? operand.value : BigInt(operand.value));
  for (const { operator, name, kind, operands, results } of ops)
    values.set(results[0], cast(OPERATIONS[operator ?? name ?? kind](...operands.map(valueOf)), results[0].type));
  return valueOf(yields[0]);
}
