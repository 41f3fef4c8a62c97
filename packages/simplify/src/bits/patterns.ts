// Arithmetic on a float's bits. Read as an integer, they rise by one for each step to the next float, so between two
// powers of two they are a linear function of it. Shifts, sums and masks keep that, and so the slope is known.
import { closure, definerIn, isBitCast, operationOf } from '@kerngrad/analysis';
import {
  DOUBLE,
  FLOAT,
  STOP_GRADIENT,
  TRUE,
  allOps,
  constant,
  derivativeType,
  fractionBitsOf,
  fromBits,
  isFetch,
  isFloat,
  isInteger,
  isValue,
  linearOperands,
  lowBits,
  operandOf,
  resultOf,
  sizeOf,
  toBits,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Op, Operand, Substitution, Type } from '@kerngrad/ir';
import { integerIn, possibleBits } from './bytes';

/** A number that keeps this many bits of its fraction is still that number, as a bfloat16 is. */
const FINE_BITS = 7;
/** With this many, the bits are too fine to count anything. */
const COUNTING_BITS = 15;
/** A root or a power changes the bits by a small factor. Anything else, such as a hash, has no slope. */
const LARGEST_FACTOR = 16;

/** An integer that is `factor` times the bits of `float`, but for steps and for the lowest `lost` of those bits. */
interface Line {
  readonly float: Operand;
  readonly factor: number;
  readonly lost: number;
}

/** `steps` is constant nearly everywhere, as an exponent is. `noise` follows the lowest bits. */
type Shape = Line | 'steps' | 'noise';

const lowestBit = (mask: bigint) => (mask === 0n ? 64 : (mask & -mask).toString(2).length - 1);

function classify(line: Line): Shape {
  const kept = fractionBitsOf(line.float.type) - line.lost;
  return kept >= FINE_BITS ? line : kept <= 0 ? 'steps' : 'noise';
}

/** Where the fraction lies in the integer: its highest bits, and all of it. */
function fractionOf({ float, factor }: Line): { top: bigint; all: bigint } | undefined {
  const end = fractionBitsOf(float.type) + Math.log2(Math.abs(factor));
  if (!Number.isInteger(end) || end < FINE_BITS) return undefined;
  return { top: lowBits(end) & ~lowBits(end - FINE_BITS), all: lowBits(end) };
}

export function createPatterns(func: Func) {
  const shapes = new Map<Operand, Shape>();
  /** The integers that are computed from a float's bits. */
  const derived = new Set<Operand>();

  function masked(line: Line, mask: bigint): Shape {
    const fraction = fractionOf(line);
    if (fraction && (mask & fraction.all) === 0n) return 'steps';
    if (!fraction || (mask & fraction.top) !== fraction.top) return 'noise';
    return { ...line, lost: Math.max(line.lost, lowestBit(mask) - Math.log2(Math.abs(line.factor))) };
  }

  function combined(op: Op, operation: string): Shape {
    const [left, right] = op.operands.map(shapeOf);
    const negated = (shape: Shape) => (typeof shape === 'object' ? { ...shape, factor: -shape.factor } : shape);
    const sides = [left ?? 'noise', operation === 'sub' ? negated(right ?? 'noise') : (right ?? 'noise')];
    if (sides.every((side) => side === 'steps')) return 'steps';
    const isSum = operation === 'add' || operation === 'sub';
    for (const [i, line] of sides.entries()) {
      if (typeof line !== 'object') continue;
      const other = sides[1 - i];
      const bits = possibleBits(func, operandOf(op, 1 - i));
      const fraction = fractionOf(line);
      // The low word of a double, or a bit that decides a tie, lies below what matters.
      const isBelow = fraction && bits < (fraction.top & -fraction.top) && derived.has(operandOf(op, 1 - i));
      if (isBelow && (other === 'noise' || other === 'steps')) return line;
      if (other === 'steps' && (isSum || (fraction && (bits & fraction.top) === 0n))) return line;
      if (isSum && typeof other === 'object' && other.float === line.float && other.lost === line.lost)
        return line.factor === -other.factor ? 'steps' : { ...line, factor: line.factor + other.factor };
    }
    return 'noise';
  }

  function shapeOfResult(op: Op): Shape {
    const first = operandOf(op);
    if (isBitCast(op)) return { float: first, factor: 1, lost: 0 };
    const operation = operationOf(op) ?? '';
    if (/^(add|sub|or|xor)$/.test(operation)) return combined(op, operation);
    const all = op.operands.map(shapeOf);
    if (all.every((each) => each === 'steps')) return 'steps';
    const side = operation === 'and' && first.kind === 'constant' ? 1 : 0;
    const line = all[side];
    const number = integerIn(op.operands[1 - side]);
    if (line === 'noise' || typeof line !== 'object') return 'noise';
    const fits = (moved: Line) =>
      Math.abs(moved.factor) * 2 ** fractionBitsOf(line.float.type) < 2 ** (8 * sizeOf(resultOf(op).type));
    const scaled = (by: number): Shape => {
      const factor = line.factor * by;
      const moved = { ...line, factor, lost: Math.max(line.lost, -Math.log2(Math.abs(factor))) };
      return fits(moved) ? classify(moved) : 'noise';
    };
    if (operation === 'convert') return scaled(1);
    if (operation === 'neg' || operation === 'bitnot') return scaled(-1);
    if (number === undefined) return 'noise';
    if (operation === 'and') return masked(line, number);
    if (operation === 'shl' || operation === 'shr')
      return scaled(2 ** (Number(number) * (operation === 'shl' ? 1 : -1)));
    return operation === 'div' && number > 0n && number <= LARGEST_FACTOR ? scaled(1 / Number(number)) : 'noise';
  }

  const isArithmetic = (op: Op) =>
    isBitCast(op) || (['unary', 'binary', 'convert'].includes(op.kind) && isInteger(operandOf(op).type));

  function shapeOf(operand: Operand): Shape {
    const op = isInteger(operand.type) ? definerIn(func, operand) : undefined;
    if (!op || !isArithmetic(op)) return 'steps';
    const shape = shapes.get(operand) ?? shapeOfResult(op);
    shapes.set(operand, shape);
    if (isBitCast(op) || op.operands.some((each) => derived.has(each))) derived.add(operand);
    return shape;
  }

  /** Computes an integer again, from floats that have no derivative. */
  function stopped(b: Builder, operand: Operand, copies: Substitution): Operand {
    const op = definerIn(func, operand);
    if (!op || !isValue(operand) || !derived.has(operand)) return operand;
    if (!copies.has(operand)) {
      const float = operandOf(op);
      const operands = isBitCast(op)
        ? [b.math(STOP_GRADIENT, [float], float.type)]
        : op.operands.map((each) => stopped(b, each, copies));
      copies.set(operand, b.value({ ...op, operands }, operand.type));
    }
    return copies.get(operand) ?? operand;
  }

  /** The power of two, with a sign, by which a float changes while its bits go through all fractions. */
  function binadeOf(b: Builder, float: Operand, type: Type): Operand {
    const fraction = fractionBitsOf(float.type);
    const bits = toBits(b, b.math(STOP_GRADIENT, [float], float.type));
    const word = (value: bigint) => constant(bits.type, value);
    const exponent = b.binary('and', bits, word(lowBits(8 * sizeOf(float.type) - 1) & ~lowBits(fraction)));
    const least = b.select(b.binary('eq', exponent, zeroOf(bits.type)), word(1n << BigInt(fraction)), word(0n));
    const power = b.binary('or', b.binary('and', bits, word(~lowBits(fraction))), least);
    return b.convert(fromBits(b, power, float.type), type);
  }

  const isStopped = (float: Operand) => operationOf(definerIn(func, float)) === STOP_GRADIENT;
  const isDone = (operand: Operand): boolean => {
    const op = derived.has(operand) ? definerIn(func, operand) : undefined;
    return !op || (isBitCast(op) ? isStopped(operandOf(op)) : op.operands.every(isDone));
  };

  /** The floats whose bits pick an element of a table. */
  const keys = new Set(
    [
      ...closure(
        allOps(func.body).flatMap((op) =>
          op.kind === 'offset' || op.kind === 'element' || isFetch(op) ? op.operands.slice(1) : [],
        ),
        (value) => (isInteger(value.type) ? (definerIn(func, value)?.operands ?? []) : []),
      ),
    ].flatMap((value) => {
      const op = definerIn(func, value);
      return op && isBitCast(op) ? op.operands : [];
    }),
  );

  /**
   * Before:  r = as_float(C - (as_int(x) >> 1))
   * After:   v = as_float(C - (as_int(stop_gradient(x)) >> 1)); r = linear v, [x, -0.5 * binade(v) / binade(x)]
   */
  return function withSlope(b: Builder, op: Op): void {
    const bits = op.operands[0];
    const type = op.results[0]?.type;
    if (!bits || !type || !isInteger(bits.type) || !isFloat(type) || !(isBitCast(op) || op.kind === 'convert')) return;
    const shape = shapeOf(bits);
    if (shape === 'noise' || isDone(bits)) return;
    if (shape === 'steps') {
      b.keep({ ...op, operands: [stopped(b, bits, new Map())] });
      return;
    }
    // Beside a table, the leading bits are a knot, which stays still, and no rounded copy of the number.
    if (shape.lost > 0 && (keys.has(shape.float) || keys.has(resultOf(op)))) return;
    // A few of the bits, taken as a number, may as well be a whole part or a cell's index.
    if (!isBitCast(op) && shape.lost > 0 && fractionBitsOf(shape.float.type) - shape.lost < COUNTING_BITS) return;
    const steps = shape.factor * 2 ** fractionBitsOf(shape.float.type);
    const factor = isBitCast(op) ? steps / 2 ** fractionBitsOf(type) : steps;
    if (isBitCast(op) && Math.abs(Math.log2(Math.abs(factor))) > Math.log2(LARGEST_FACTOR)) return;
    const value = b.value({ ...op, operands: [stopped(b, bits, new Map())] }, type);
    const real = sizeOf(type) === 8 || sizeOf(shape.float.type) === 8 ? DOUBLE : FLOAT;
    const rise = isBitCast(op) ? binadeOf(b, value, real) : constant(real, 1);
    const slope = b.binary('mul', constant(real, factor), b.binary('div', rise, binadeOf(b, shape.float, real)));
    const term = { input: shape.float, partial: b.convert(slope, derivativeType(type)), guard: TRUE };
    b.add({ kind: 'linear', operands: linearOperands(value, [term]), results: op.results });
  };
}
