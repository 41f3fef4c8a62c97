// A conversion to an integer has partial 0, which is right for an index, a floor or a quantiser. It is wrong where the
// integer only carries the number, as in fixed point or a fast exponential.
import {
  FINE_SCALE,
  cachedByCode,
  closure,
  definerIn,
  inductionsOf,
  isBitCast,
  isPure,
  isToInteger,
  numberIn,
  operationOf,
  scaleOf,
  usersIn,
} from '@kerngrad/analysis';
import { allOps, isFloat, isInteger, isValue, operandOf, refuse, resultOf, sizeOf } from '@kerngrad/ir';
import type { Func, Op, Operand } from '@kerngrad/ir';

/** A float that goes on as an integer, which is the result of `op`. */
export interface Encoding {
  readonly op: Op;
  readonly source: Operand;
}

/** An integer that is summed, or read as a float's bits, stands for a number at a far smaller scale. */
const TELLING_SCALE = 2 ** 7;

const ROUNDING = /^(floor|ceil|trunc|round|rint|nearbyint)$/;

const is = (op: Op | undefined, ...names: string[]) => names.includes(operationOf(op) ?? '');

/** Looks through `rint(x)`, and through what converts or offsets it. */
function beforeRounding(func: Func, value: Operand): Operand {
  const op = definerIn(func, value);
  const [first, second] = op?.operands ?? [];
  const isOffset = is(op, 'add', 'sub') && second?.kind === 'constant';
  const passes = isOffset || is(op, 'convert') || ROUNDING.test(operationOf(op) ?? '');
  return passes && first && isFloat(first.type) ? beforeRounding(func, first) : value;
}

/** The operations that take the integer, or what it becomes short of a sum with other integers. */
function usesOf(func: Func, integer: Operand): Op[] {
  const passesOn = (op: Op) =>
    isPure(op) && !isBitCast(op) && !(is(op, 'add') && isInteger(resultOf(op).type) && op.operands.every(isValue));
  const values = closure([integer], (value) => usersIn(func)(value).flatMap((op) => (passesOn(op) ? op.results : [])));
  return [...values].flatMap(usersIn(func));
}

/** Whether a value is a product with a factor that is known only at run time, and that is no count of cells. */
function hasUnknownScale(func: Func, value: Operand): boolean {
  const product = definerIn(func, value);
  function isScale(factor: Operand): boolean {
    const op = definerIn(func, factor);
    const isCount =
      op?.kind === 'convert' && isInteger(operandOf(op).type) && !is(definerIn(func, operandOf(op)), 'shl');
    return numberIn(func, factor) === undefined && !isCount;
  }
  return product !== undefined && is(product, 'mul', 'ldexp') && product.operands.every(isScale);
}

/** In `x - (int)x` the remainder has the partial, and the integer rightly has none. */
function leavesRemainder(func: Func, source: Operand, uses: readonly Op[]): boolean {
  const unscaled = closure([source], (value) => {
    const definer = definerIn(func, value);
    return definer && is(definer, 'mul', 'div', 'convert', 'fmin', 'fmax') ? definer.operands.filter(isValue) : [];
  });
  const addendsOf = (use: Op) => (is(use, 'sub') ? use.operands : is(use, 'fma') ? use.operands.slice(2) : []);
  return uses.flatMap(addendsOf).some((value) => unscaled.has(value));
}

function carriesNumber(func: Func, { op, source }: Encoding): boolean {
  const scale = scaleOf(func, source);
  if (scale < TELLING_SCALE && !hasUnknownScale(func, source)) return false;
  const uses = usesOf(func, resultOf(op));
  const isUsedBy = (...names: string[]) => uses.some((use) => is(use, ...names));
  const isHashed = isUsedBy('xor');
  if (isHashed || leavesRemainder(func, source, uses)) return false;

  const isPartialSum = (value: Operand) => {
    const definer = definerIn(func, value);
    // `cell + k` adds a counter, and is no sum.
    return definer?.kind === 'loop'
      ? !inductionsOf(definer).some(({ param }) => param === value)
      : is(definer, 'shuffle');
  };
  const isSum = (use: Op) =>
    use.kind === 'atomic' ? use.operation === 'add' : is(use, 'add') && use.operands.some(isPartialSum);
  if (scale >= FINE_SCALE || uses.some(isSum)) return true;
  if (scale >= TELLING_SCALE) return uses.some(isBitCast) && !isUsedBy('shl');
  const isQuantized = isUsedBy('min', 'max', 'select') || is(definerIn(func, operandOf(op)), 'floor');
  return sizeOf(resultOf(op).type) === 8 && !isQuantized;
}

export const encodingsIn = cachedByCode((func: Func): readonly Encoding[] =>
  allOps(func.body)
    .filter(isToInteger)
    .map((op) => ({ op, source: beforeRounding(func, operandOf(op)) }))
    .filter((encoding) => carriesNumber(func, encoding)),
);

export const refuseEncoding = ({ op }: Encoding): never =>
  refuse(
    op.location,
    'active data is scaled and converted to an integer here, and comes back as a number, where its derivative cannot follow',
    'Keep it in floating point, or give the function that does this a derivative of its own. ' +
      'If a derivative of 0 is meant, convert kerngrad::stop_gradient of it.',
  );
