import { floatPressure, isExternal, isRepeatable, memoryOf, recompute, sliceOf } from '@kerngrad/analysis';
import { newValue, operandOf, regionOf, resultOf, sizeOf } from '@kerngrad/ir';
import type { Builder, Func, Loop, Module, Op, Operand, Target, Value } from '@kerngrad/ir';
import { commonSites } from './loops';

/** Each word takes a register and a shuffle. */
const MAX_WORDS = 16;

const wordsIn = (values: readonly Value[]) => values.reduce((total, { type }) => total + sizeOf(type) / 4, 0);

/**
 * The loads of a rotated loop that need not run on every turn. In rotation the lanes read different addresses, which costs
 * more than a shuffle, so what belongs to an iteration is read once and travels with its sums. What belongs to the
 * thread is read before the loop, which the compiler will not do past an atomic.
 */
export function ringLoads(
  module: Module,
  func: Func,
  loop: Loop,
  counters: readonly Value[],
  sums: readonly Value[],
  isCommon: (operand: Operand) => boolean,
  target: Target,
) {
  const memory = memoryOf(module, func);
  const repeats = (op: Op) => op.kind !== 'call' && isRepeatable(op, memory);
  const loads = regionOf(loop, 1).ops.filter(
    (op) =>
      op.kind === 'load' &&
      repeats(op) &&
      memory.placesOf(operandOf(op)).every(isExternal) &&
      resultOf(op).type.kind === 'scalar' &&
      sizeOf(resultOf(op).type) >= 4,
  );
  // The loads must not cost the kernel its largest block, and the rotation adds the sums.
  let budget = target.registerLimits[0].maxLiveWords - floatPressure(module, func) - wordsIn(sums);
  function fitting(ops: readonly Op[]): readonly Op[] {
    const words = wordsIn(ops.map((op) => resultOf(op)));
    if (words > Math.min(budget, MAX_WORDS)) return [];
    budget -= words;
    return ops;
  }
  const sliceFor = (op: Op) => sliceOf(loop, op.results, repeats);
  const steady = fitting(loads.filter(sliceFor));
  const moving = loads.filter((op) => !sliceFor(op));
  const travelling = commonSites(
    module,
    func,
    loop,
    counters,
    isCommon,
    fitting(commonSites(module, func, loop, counters, isCommon, moving).sites),
  );
  /** A loop's variables need names. */
  const named = (op: Op, suffix: string): Value => {
    const { type, name } = resultOf(op);
    return newValue(type, name ?? `${memory.placesOf(operandOf(op))[0]?.root.name}_${suffix}`);
  };
  return {
    named,
    steady,
    readSteady: (b: Builder) => steady.map((op) => recompute(b, { value: resultOf(op), slice: sliceFor(op) ?? [] })),
    travelling,
  };
}

export type RingLoads = ReturnType<typeof ringLoads>;
