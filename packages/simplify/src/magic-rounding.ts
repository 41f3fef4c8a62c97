// Adding a constant whose last bit is worth 1, such as 1.5 * 2^52, rounds a number as `rint` does, with partial 0.
import {
  FINE_SCALE,
  closure,
  definerIn,
  isBitCast,
  numberIn,
  operationOf,
  scaleOf,
  usersIn,
  isToInteger,
} from '@kerngrad/analysis';
import {
  STOP_GRADIENT,
  TRUE,
  allOps,
  constant,
  contains,
  createBuilder,
  isConstant,
  isFloat,
  isValue,
  linearOperands,
  magnitude,
  mapOps,
  newValue,
  operandOf,
  resultOf,
  sizeOf,
  typeName,
  withBody,
  withParts,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Type } from '@kerngrad/ir';
import { expandCalls } from './inline';

/** The bits of each format's fraction, and the finest grid that counts as rounding and not as rounding error. */
const FORMATS: Readonly<Record<string, { readonly bits: number; readonly grid: number }>> = {
  double: { bits: 52, grid: 2 ** -15 },
  float: { bits: 23, grid: 2 ** -11 },
  __half: { bits: 10, grid: 1 },
  __nv_bfloat16: { bits: 7, grid: 1 },
};

const MIN_CONSTANT = 2 ** 7;
const MAX_HELPER_OPS = 200;

/** The least constant whose addition rounds to an integer. */
const unitOf = (type: Type) => 2 ** (FORMATS[typeName(type)]?.bits ?? Infinity);

/** Whether it is near 1 or 1.5 times a power of two. Its last bits may hold an exponent's bias. */
function isRound(number: number): boolean {
  const halves = Math.abs(number) / 2 ** (Math.floor(Math.log2(Math.abs(number))) - 1);
  return halves - Math.floor(halves) < 2 ** -10;
}

function rounds(number: number, type: Type): boolean {
  const grid = Math.abs(number) / unitOf(type);
  return grid >= 1 || (grid >= (FORMATS[typeName(type)]?.grid ?? 1) && isRound(number));
}

/** Whether it rounds to an integer, and can hardly be meant for anything else. */
const isMagic = (number: number, type: Type) =>
  sizeOf(type) >= 4 && isRound(number) && Math.floor(Math.abs(number) / unitOf(type)) === 1;

/** The operands of an addition that may be its constant. */
function addendsOf(op: Op): readonly Operand[] {
  const operation = operationOf(op);
  if (operation !== 'add' && operation !== 'sub' && operation !== 'fma') return [];
  return isFloat(resultOf(op).type) ? op.operands.slice(operation === 'fma' ? 2 : 0) : [];
}

/** What a value is, up to its sign and its type. */
function originsOf(func: Func, value: Operand): Operand[] {
  const op = definerIn(func, value);
  const operation = operationOf(op);
  if (op?.kind === 'select') return op.operands.slice(1).flatMap((each) => originsOf(func, each));
  const copies = /^(neg|fabs|copysign|convert)$/.test(operation ?? '');
  return op && copies && isFloat(operandOf(op).type) ? originsOf(func, operandOf(op)) : [value];
}

/** The size of a constant, whose sign may be picked at run time. */
function magnitudeOf(func: Func, value: Operand): number | undefined {
  const [first, ...others] = originsOf(func, value).map((each) => Math.abs(numberIn(func, each) ?? NaN));
  return first && Number.isFinite(first) && others.every((each) => each === first) ? first : undefined;
}

/** The type that a sum is rounded to, which is narrower than its own in 16-bit arithmetic. */
function formatOf(func: Func, sum: Operand): Type {
  const [user, ...others] = usersIn(func)(sum);
  const type = user?.kind === 'convert' && others.length === 0 ? resultOf(user).type : sum.type;
  return isFloat(type) && sizeOf(type) < sizeOf(sum.type) ? type : sum.type;
}

/** Whether the addend, or a constant of about its size, is taken away from the sum again. */
function isUndone(func: Func, sum: Op, addend: Operand): boolean {
  const size = magnitudeOf(func, addend);
  const origins = originsOf(func, addend);
  const isSame = (other: Operand) =>
    size
      ? Math.abs((magnitudeOf(func, other) ?? 0) / size - 1) < 2 ** -10
      : originsOf(func, other).some((each) => origins.includes(each));
  const copiesOf = (value: Operand) =>
    usersIn(func)(value).flatMap((op) =>
      ['convert', 'select', 'neg'].includes(operationOf(op) ?? '') ? op.results : [],
    );
  const users = [...closure<Operand>(sum.results, copiesOf)].flatMap(usersIn(func));
  const addsAgain = (op: Op) =>
    [sum, op].every((each) => operationOf(each) === 'add' && each.operands.includes(addend)) &&
    op.operands.includes(resultOf(sum));
  return users.some((op) => !addsAgain(op) && addendsOf(op).some(isSame));
}

/** Builds a condition on the value of a sum. */
type Test = (b: Builder, total: Operand) => Operand;

/** The condition under which adding `addend` rounds, if it ever does. */
function roundingTest(func: Func, sum: Op, addend: Operand): Test | undefined {
  const { type } = addend;
  const size = magnitudeOf(func, addend);
  if (size === undefined) {
    // A constant that arrives as a parameter, from memory or as bits is known by its value.
    const gives = (op: Op | undefined) => !op || op.kind === 'load' || isBitCast(op);
    const isGiven = (each: Operand) => isValue(each) && gives(definerIn(func, each));
    if (!originsOf(func, addend).every(isGiven) || !isUndone(func, sum, addend)) return undefined;
    const unit = unitOf(formatOf(func, resultOf(sum)));
    return (b) =>
      [unit, 1.5 * unit]
        .map((each): Operand => b.binary('eq', magnitude(b, addend), constant(type, each)))
        .reduce(b.or);
  }
  if (size < MIN_CONSTANT) return undefined;
  const format = formatOf(func, resultOf(sum));
  if (rounds(size, format) && isUndone(func, sum, addend)) return () => TRUE;
  // The subtraction may be out of sight. Far from the constant the sum is an ordinary one.
  if (!isMagic(size, format) || scaleOf(func, resultOf(sum)) >= FINE_SCALE) return undefined;
  return (b, total) => b.binary('lt', magnitude(b, total), constant(type, 2 * unitOf(format)));
}

/** A helper that is given a large constant may round with it, or scale by it, which only shows once it is inlined. */
function inlineHelpers(module: Module, func: Func): Func {
  const isRoundAndLarge = (number: number) => Math.abs(number) >= (isRound(number) ? MIN_CONSTANT : FINE_SCALE);
  const isLarge = (each: Operand) => isFloat(each.type) && isRoundAndLarge(numberIn(func, each) ?? 0);
  const scales = (callee: Func) => callee.body.yields.some((each) => scaleOf(callee, each) >= FINE_SCALE);
  const truncates = contains(func.body, isToInteger);
  const inlined = expandCalls(module, func, (call, callee) =>
    (call.operands.some(isLarge) || (truncates && scales(callee))) && allOps(callee.body).length <= MAX_HELPER_OPS
      ? 'inline'
      : 'keep',
  );
  return inlined === func ? func : inlineHelpers(module, inlined);
}

/**
 * Before:  t = x + C; n = t - C
 * After:   v = x + C; t = linear stop_gradient(v), [v, 1, !rounds]; n = t - C
 */
export function markMagicRounding(module: Module, start: Func): Func {
  const func = inlineHelpers(module, start);
  const b = createBuilder(func.location);
  const body = mapOps(func.body, (op) => {
    const tests = addendsOf(op).flatMap((addend) => roundingTest(func, op, addend) ?? []);
    if (tests.length === 0) return op;
    b.location = op.location;
    return b.block(() => {
      const total = newValue(resultOf(op).type);
      b.keep(withParts(op, op.operands, [total]));
      const guard = b.not(tests.map((test) => test(b, total)).reduce(b.or));
      const terms = isConstant(guard, false) ? [] : [{ input: total, partial: constant(total.type, 1), guard }];
      const value = b.math(STOP_GRADIENT, [total], total.type);
      b.add({ kind: 'linear', operands: linearOperands(value, terms), results: op.results });
    }).ops;
  });
  return withBody(func, body);
}
