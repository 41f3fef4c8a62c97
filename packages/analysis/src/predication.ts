// Code that threads run together although some of them are switched off.
import {
  BOOL,
  FALSE,
  TRUE,
  at,
  binding,
  carriedBy,
  copyValue,
  countUses,
  isBool,
  isConstant,
  isInteger,
  newValue,
  regionOf,
  substitute,
  substituted,
  undefinedOf,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Loop, Op, Operand, Substitution, Value } from '@kerngrad/ir';
import { isSpeculatable } from './effects';
import { counterOf } from './loops';
import { recompute } from './invariance';

/** Integers and flags go on to steer threads that are switched off, so they get a value all the same. */
const idle = ({ type }: Operand): Operand => (isInteger(type) || isBool(type) ? zeroOf(type) : undefinedOf(type));

/** Runs `fill` only where `on` holds, and returns what it returns. */
function predicated(b: Builder, on: Operand, fill: () => readonly Operand[]): readonly Operand[] {
  if (isConstant(on, true)) return fill();
  const then = b.region(fill);
  return b.branch(on, then, { ops: [], yields: then.yields.map(idle) });
}

/** Appends `ops` under a predicate, and records in `replaced` what stands for their results afterwards. */
export function keepPredicated(
  b: Builder,
  on: Operand,
  ops: readonly Op[],
  uses: ReadonlyMap<Value, number>,
  replaced: Substitution,
): void {
  if (ops.length === 0) return;
  const ownUses = countUses({ ops, yields: [] });
  const results = ops.flatMap((op) => op.results).filter((result) => uses.get(result) !== ownUses.get(result));
  const exported = predicated(b, on, () => (substitute({ ops, yields: [] }, replaced).ops.forEach(b.keep), results));
  results.forEach((result, i) => replaced.set(result, at(exported, i)));
}

export interface Lockstep {
  /** Whether this thread enters the loop at all. */
  readonly on: Operand;
  /** Whether a condition holds in any thread of the group. */
  readonly any: (condition: Operand) => Operand;
  /** Adds the body, switched off unless `alive`, and returns its yields. */
  readonly body: (alive: Operand) => readonly Operand[];
  readonly isUsed: (value: Value) => boolean;
  /** The first iteration runs without asking, perhaps with every thread switched off. */
  readonly startsAnyway?: boolean;
}

/** Adds a loop that all threads of a group run for as long as any of them has an iteration left. */
export function keepInLockstep(
  b: Builder,
  loop: Loop,
  { on, any, body, isUsed, startsAnyway }: Lockstep,
  replaced: Substitution,
): void {
  const test = (condition: Operand, state: readonly Operand[]) =>
    at(
      predicated(b, condition, () => b.splice(regionOf(loop), new Map([...replaced, ...binding(loop.params, state)]))),
      0,
    );
  // A counter that only rises can keep counting after its thread is done, and so stays an induction variable.
  const counter = counterOf(loop);
  const { induction } = counter ?? {};
  const keepsCounting =
    induction?.result &&
    !isUsed(induction.result) &&
    !induction.down &&
    induction.step.slice.every(isSpeculatable) &&
    isInteger(induction.param.type) &&
    (counter?.comparison === 'lt' || counter?.comparison === 'le');

  const inits = loop.operands.map((operand) => substituted(replaced, operand));
  const alive = newValue(BOOL, 'alive');
  const going = newValue(BOOL, 'going');
  const first = test(on, inits);
  const operands = [...inits, keepsCounting ? FALSE : first, startsAnyway ? TRUE : any(first)];
  const iteration = b.region(() => {
    const now = keepsCounting ? test(on, loop.params) : alive;
    const yields = body(now);
    const nexts = carriedBy(loop).map(({ param }, i) =>
      keepsCounting && param === induction.param
        ? b.binary('add', param, b.convert(recompute(b, induction.step, new Map(replaced)), param.type), param.name)
        : b.select(now, at(yields, i), param, param.name),
    );
    const next = test(keepsCounting ? on : now, nexts);
    return [...nexts, keepsCounting ? FALSE : next, any(next)];
  });
  b.keep({
    ...loop,
    operands,
    params: [...loop.params, alive, going],
    regions: [{ ops: [], yields: [going] }, iteration],
    results: [...loop.results, copyValue(alive), copyValue(going)],
  });
}
