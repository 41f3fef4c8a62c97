// A softmax subtracts a maximum that cancels out of its results. The derivative through that maximum is a sum of terms
// that cancel too, and in floating point it is only their rounding errors, so it is better left out.
import { isExternal, isPure, memoryOf, type Root } from '@kerngrad/analysis';
import {
  STOP_GRADIENT,
  UNSIGNED,
  allOps,
  at,
  carriedBy,
  constant,
  contains,
  copyValue,
  createBuilder,
  equationOf,
  isConstant,
  isFloat,
  isValue,
  mapFunctions,
  mapOps,
  operandOf,
  regionOf,
  resultOf,
} from '@kerngrad/ir';
import type { Binary, Func, Module, Op, Operand, Region, Target, Value } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { holdersOf, type Holders } from './common-values';

/** What becomes of a value when the shift grows by d: it gains `gain * d`, or is multiplied by `exp(power * d)`. */
interface Response {
  readonly gain: number;
  readonly power: number;
}

const STILL: Response = { gain: 0, power: 0 };
/** Zero is still, and also any multiple of itself. */
const ZERO: Response = { gain: 0, power: 0 };

const isStill = ({ gain, power }: Response) => gain === 0 && power === 0;

/** The response that describes both, if one does. */
function join(a: Response, b: Response): Response | undefined {
  if (a === ZERO || b === ZERO) return a.gain === 0 && b.gain === 0 ? (a === ZERO ? b : a) : undefined;
  return a.gain === b.gain && a.power === b.power ? a : undefined;
}

function ofArithmetic({ operator }: Binary, a: Response, b: Response): Response | undefined {
  const sign = operator === 'sub' || operator === 'div' ? -1 : 1;
  if (operator === 'add' || operator === 'sub')
    return a.power === 0 && b.power === 0 ? { gain: a.gain + sign * b.gain, power: 0 } : join(a, b);
  const isProduct = (operator === 'mul' || operator === 'div') && a.gain === 0 && b.gain === 0;
  return isProduct ? { gain: 0, power: a.power + sign * b.power } : undefined;
}

/** The response of an operation's one result, where some operand is not still. */
function ofOperation(op: Op, inputs: readonly Response[]): Response | undefined {
  const [first = STILL, second = STILL, third = STILL] = inputs;
  if (op.results.length !== 1 || !isFloat(resultOf(op).type)) return undefined;
  if (op.kind === 'binary') return ofArithmetic(op, first, second);
  if (op.kind === 'convert') return first;
  if (op.kind === 'select') return join(second, third);
  if (op.kind === 'shuffle') return second;
  if (op.kind === 'unary') return { gain: -first.gain, power: first.power };
  if (op.kind !== 'primitive') return undefined;
  if (op.name === 'exp' && first.power === 0) return { gain: 0, power: first.gain };
  return op.name === 'log' && first.gain === 0 ? { gain: first.power, power: 0 } : undefined;
}

/** Whether all that the kernel does stays the same when the holders of `shift` add one amount to it. */
function cancels(module: Module, func: Func, shift: Value, holders: Holders): boolean {
  const memory = memoryOf(module, func);
  const values = new Map<Value, Response>();
  /** What loops carry and what the block's memory holds. These grow from zero until a whole round changes none. */
  const held = new Map<Value | Root, Response>();
  let isSettled = false;

  function responseOf(operand: Operand): Response {
    if (operand === shift) return { gain: 1, power: 0 };
    if (isValue(operand)) return values.get(operand) ?? STILL;
    return operand.kind === 'undefined' || isConstant(operand, 0) ? ZERO : STILL;
  }

  function hold(key: Value | Root, response: Response): boolean {
    const before = held.get(key);
    const joined = before ? join(before, response) : response;
    if (joined && joined !== before) isSettled = !held.set(key, joined);
    return joined !== undefined;
  }

  const define = (value: Value | undefined, response: Response | undefined) =>
    response !== undefined && (value === undefined || Boolean(values.set(value, response)));

  function followMemory(op: Op, inputs: readonly Response[]): boolean {
    const accesses = memory.accessesOf(op);
    const contents = accesses.map(({ place }) => (isExternal(place) ? STILL : (held.get(place.root) ?? ZERO)));
    const isPlain = holders !== 'warp' && accesses.every(({ place }) => !isExternal(place) && place.reach !== 'punned');
    if (isPlain && op.kind === 'store') return accesses.every(({ place }) => hold(place.root, at(inputs, 1)));
    if (isPlain && op.kind === 'load' && accesses.length === 1) return define(resultOf(op), contents[0]);
    const isUnmoved = [...inputs, ...contents].every(isStill);
    return isUnmoved && accesses.every(({ place, writes }) => !writes || hold(place.root, STILL));
  }

  function follow(op: Op): boolean {
    if (op.kind === 'if') {
      const yielded = (i: number) =>
        join(...([0, 1].map((branch) => responseOf(at(regionOf(op, branch).yields, i))) as [Response, Response]));
      return op.regions.every(followRegion) && op.results.every((result, i) => define(result, yielded(i)));
    }
    if (op.kind === 'loop' || op.kind === 'implicit') {
      const carried = carriedBy(op);
      return (
        (op.kind === 'loop' ||
          (op.operands.map(responseOf).every(isStill) && define(equationOf(op).isSolved, STILL))) &&
        carried.every(({ param, init }) => hold(param, responseOf(init)) && define(param, held.get(param))) &&
        op.regions.every(followRegion) &&
        carried.every(({ param, next, result }) => hold(param, responseOf(next)) && define(result, held.get(param)))
      );
    }
    const inputs = op.operands.map(responseOf);
    if (memory.accessesOf(op).length > 0) return followMemory(op, inputs);
    if (inputs.every(isStill)) return op.results.every((result) => define(result, STILL));
    return (isPure(op) || op.kind === 'shuffle') && define(op.results[0], ofOperation(op, inputs));
  }

  /** Other threads, and other iterations, have another shift, so nothing may carry this one out of its region. */
  const followRegion = ({ ops, yields }: Region): boolean =>
    ops.every(follow) && (!ops.some(({ results }) => results.includes(shift)) || yields.map(responseOf).every(isStill));

  while (!isSettled) {
    isSettled = true;
    if (!followRegion(func.body)) return false;
  }
  return true;
}

function stopAt(func: Func, shift: Value, holders: Holders, target: Target): Func {
  const b = createBuilder(func.location);
  const stop = (op: Op) => {
    const own = copyValue(shift);
    b.keep({ ...op, results: op.results.map((result) => (result === shift ? own : result)) });
    const stopped = b.math(STOP_GRADIENT, [own], own.type);
    const spare = () => b.binary('rem', b.builtin('blockDim', 'x'), constant(UNSIGNED, target.warpSize));
    const chosen =
      holders === 'rows-of-warps' ? b.select(b.binary('eq', spare(), constant(UNSIGNED, 0)), stopped, own) : stopped;
    b.add({ kind: 'convert', operands: [chosen], results: [shift] });
  };
  const body = mapOps(func.body, (op) => {
    b.location = op.location;
    return op.results.includes(shift) ? b.block(() => stop(op)).ops : op;
  });
  return { ...func, body };
}

function stopShiftsIn(module: Module, start: Func, target: Target): Func {
  if (start.kind !== 'kernel' || !contains(start.body, (op) => op.kind === 'primitive' && op.name === 'exp'))
    return start;
  const ops = allOps(start.body);
  const subtracted = ops.flatMap((op) => (op.kind === 'binary' && op.operator === 'sub' ? operandOf(op, 1) : []));
  const exchanged = new Set(
    ops.flatMap((op) => (['load', 'shuffle', 'primitive'].includes(op.kind) ? op.results : [])),
  );
  const shifts = [...new Set(subtracted)]
    .filter(isValue)
    .filter((value) => isFloat(value.type) && exchanged.has(value));
  return shifts.reduce((func, shift) => {
    const byAll = func.body.ops.some(({ results }) => results.includes(shift));
    const holders = holdersOf(module, func, shift, byAll, target);
    return holders && cancels(module, func, shift, holders) ? stopAt(func, shift, holders, target) : func;
  }, start);
}

export const stopCancellingShifts: Pass = {
  name: 'stop-cancelling-shifts',
  description: 'Gives no derivative to a maximum that provably cancels out of the results, as in a softmax',
  stage: 'primal',
  needs: ['companions'],
  run: (module, { target }) =>
    mapFunctions(module, (func) => (func.companion ? stopShiftsIn(module, func, target) : func)),
};
