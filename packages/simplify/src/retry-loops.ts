import { definitionsIn, definitionsInside, isBitCast, sliceOf } from '@kerngrad/analysis';
import { allOps, at, carriedBy, constant, isFloat, isValue, operandOf, regionOf, resultOf, sizeOf } from '@kerngrad/ir';
import type { Constant, Func, Op, Operand, Region, Type } from '@kerngrad/ir';
import { evaluate } from './evaluate';

export type Update = 'add' | 'max' | 'min';

/** A loop that applies one update to a float by compare-and-swap, retrying until it succeeds. */
export interface RetryLoop {
  readonly update: Update;
  readonly address: Operand;
  readonly value: Operand;
}

const UPDATES: Readonly<Record<Update, (old: number, value: number) => number>> = {
  add: (old, value) => old + value,
  max: Math.max,
  min: Math.min,
};
const SAMPLES = [-3, -1, 0.5, 2];
const MAX_ITERATIONS = 8;

function reinterpret({ type: from, value }: Constant, to: Type): Constant {
  const view = new DataView(new ArrayBuffer(8));
  const isWide = sizeOf(to) === 8;
  if (isFloat(from)) {
    view[isWide ? 'setFloat64' : 'setFloat32'](0, Number(value));
    return constant(to, isWide ? view.getBigUint64(0) : view.getUint32(0));
  }
  view.setBigUint64(0, BigInt.asUintN(64, BigInt(value) << (isWide ? 0n : 32n)));
  return constant(to, view[isWide ? 'getFloat64' : 'getFloat32'](0));
}

/**
 * What the loop leaves in a cell that holds `contents[0]` and that other threads change to each later one just before
 * a swap. Returns also what the cell held last without this thread. Undefined if the loop does anything else.
 */
function simulate(func: Func, loop: Op, swap: Op, input: Operand, value: number, contents: readonly number[]) {
  const pending = contents.slice(1);
  const bitsOf = (number: number) => reinterpret(constant(input.type, number), resultOf(swap).type);
  let others = at(contents, 0);
  let cell = bitsOf(at(contents, 0));
  let hasSwapped = false;
  const values = new Map<Operand, Constant | undefined>([[input, constant(input.type, value)]]);

  function valueOf(operand: Operand): Constant | undefined {
    const op = isValue(operand) && !values.has(operand) ? definitionsIn(func).get(operand) : undefined;
    if (op && op.regions.length === 0) values.set(operand, compute(op));
    return operand.kind === 'constant' ? operand : values.get(operand);
  }
  const sameCell = (pointer: Operand) => uncast(func, pointer) === uncast(func, operandOf(swap));

  function compute(op: Op): Constant | undefined {
    const { type } = resultOf(op);
    if (op.kind === 'load')
      return !sameCell(operandOf(op))
        ? undefined
        : isFloat(type)
          ? reinterpret(cell, type)
          : constant(type, cell.value);
    const known = op.operands.slice(op === swap ? 1 : 0).map(valueOf);
    const [a, b, c] = known;
    if (!a || known.includes(undefined)) return undefined;
    if (op === swap && b) {
      const interference = hasSwapped ? undefined : pending.shift();
      if (interference !== undefined) [others, cell] = [interference, bitsOf(interference)];
      const old = cell;
      if (old.value === a.value) [cell, hasSwapped] = [b, true];
      return old;
    }
    if (isBitCast(op)) return reinterpret(a, type);
    if (op.kind === 'select') return a.value ? b : c;
    const extremum =
      op.kind === 'primitive' && b && (op.name === 'fmax' ? Math.max : op.name === 'fmin' ? Math.min : undefined);
    return extremum
      ? constant(type, extremum(Number(a.value), Number(b.value)))
      : evaluate(
          op,
          known.flatMap((each) => each ?? []),
        );
  }

  function run({ ops, yields }: Region): (Constant | undefined)[] {
    for (const op of ops) {
      const taken = op.kind === 'if' ? valueOf(operandOf(op)) : undefined;
      const results = op.kind === 'if' ? (taken ? run(regionOf(op, taken.value ? 0 : 1)) : []) : [compute(op)];
      op.results.forEach((result, i) => result !== input && values.set(result, results[i]));
    }
    return yields.map(valueOf);
  }

  let state = carriedBy(loop).map(({ init }) => valueOf(init));
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    loop.params.forEach((param, i) => values.set(param, state[i]));
    const [goesOn] = run(regionOf(loop));
    if (!goesOn?.value) return goesOn && { others, left: Number(reinterpret(cell, input.type).value) };
    state = run(regionOf(loop, 1));
  }
  return undefined;
}

/** A pointer before any casts. */
function uncast(func: Func, pointer: Operand): Operand {
  const op = isValue(pointer) ? definitionsIn(func).get(pointer) : undefined;
  return op?.kind === 'convert' && operandOf(op).type.kind === 'pointer' ? uncast(func, operandOf(op)) : pointer;
}

/**
 * Recognises a retry loop by what it does, since people write it in many ways. It has no numbers of its own and one
 * input, so only the order of that input and the cell's contents can steer it, and a few samples cover every order.
 */
export function asRetryLoop(func: Func, loop: Op): RetryLoop | undefined {
  const ops = allOps(loop).slice(1);
  const [swap, ...more] = ops.filter((op) => op.kind === 'atomic' || (op.kind !== 'if' && op.results.length !== 1));
  const hasNumbers = ops.some(({ operands }) =>
    operands.some((each) => each.kind === 'constant' && typeof each.value !== 'boolean'),
  );
  if (
    swap?.kind !== 'atomic' ||
    swap.operation !== 'compare-exchange' ||
    more.length ||
    hasNumbers ||
    ops.some(({ kind }) => kind === 'loop')
  )
    return undefined;
  const address = uncast(func, operandOf(swap));
  const floats = ops.flatMap(({ operands }) => operands).filter((each) => isFloat(each.type) && sliceOf(loop, [each]));
  const isCell = (each: Operand) => {
    const op = isValue(each) ? definitionsIn(func).get(each) : undefined;
    return op?.kind === 'load' && uncast(func, operandOf(op)) === address;
  };
  const [value, ...rest] = new Set(floats.filter((each) => !isCell(each)));
  const isInside = (operand: Operand) => isValue(operand) && definitionsInside(loop).has(operand);
  if (
    !value ||
    rest.length ||
    isInside(value) ||
    isInside(address) ||
    sizeOf(value.type) !== sizeOf(resultOf(swap).type) ||
    sizeOf(value.type) < 4
  )
    return undefined;

  const histories = SAMPLES.flatMap((a) => [
    [a],
    ...SAMPLES.flatMap((b) => [[a, b], ...SAMPLES.map((c) => [a, b, c])]),
  ]);
  const outcomes = SAMPLES.flatMap((sample) =>
    histories.map((contents) => ({ sample, contents, end: simulate(func, loop, swap, value, sample, contents) })),
  );
  const update = (['add', 'max', 'min'] as const).find((each) =>
    outcomes.every(({ sample, contents, end }) => {
      // Other threads make the same kind of update, so a maximum only ever rises.
      const isPossible =
        each === 'add' || contents.every((now, i) => UPDATES[each](contents[i - 1] ?? now, now) === now);
      return !isPossible || (end !== undefined && end.left === UPDATES[each](end.others, sample));
    }),
  );
  return update && { update, address, value };
}
