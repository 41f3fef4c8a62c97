/**
 * An adjoint takes an index that moves with every iteration to reach a new element each time. It traps where that wraps
 * round.
 */
import {
  affineIn,
  constantStep,
  countIterations,
  countableBy,
  counterOf,
  definitionsIn,
  indicesIn,
  inductionsOf,
  isPrivate,
  loopsAround,
  mayCollideAcrossIterations,
  memoryOf,
  multiplesIn,
  noWrapConditions,
  recompute,
  type Induction,
  type NoWrap,
} from '@kerngrad/analysis';
import {
  FLOAT,
  LONG_LONG,
  constant,
  createBuilder,
  isInteger,
  isSigned,
  isValue,
  magnitude,
  mapOps,
  newValue,
  operandOf,
  regionOf,
  shortPlace,
  sizeOf,
  withBody,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Value } from '@kerngrad/ir';
import { launchGuard } from './launch-proofs';

/** Leaves room for the rounding of a product in float. */
const MARGIN = 1 - 2 ** -16;

/** An index that moves by `scale` steps of an induction on every iteration, and can take `range` values. */
interface Motion {
  readonly induction: Induction;
  readonly scale: number;
  readonly range: number;
}

/** The unsigned and the narrowed integers from which an address is computed by sums and constant factors. */
function wrappingParts(func: Func, address: Operand): Value[] {
  const parts = new Set([address].filter(isValue));
  const definerOf = (value: Value) =>
    multiplesIn(affineIn(func)(value)).has(value) ? undefined : definitionsIn(func).get(value);
  for (const part of parts) for (const operand of definerOf(part)?.operands.filter(isValue) ?? []) parts.add(operand);
  return [...parts].filter((part) => {
    const op = definerOf(part);
    const isNarrowed = op?.kind === 'convert' && sizeOf(operandOf(op).type) > sizeOf(part.type);
    return isInteger(part.type) && (isNarrowed || !isSigned(part.type));
  });
}

/** How an index moves, unless it would take more iterations to come round than an adjoint can count. */
function motionsOf(func: Func, loop: Op, index: Value): Motion[] {
  const range = 2 ** (8 * sizeOf(index.type));
  return inductionsOf(loop).flatMap((induction) => {
    const scale = Math.abs(Number(multiplesIn(affineIn(func)(index)).get(induction.param) ?? 0));
    const longestStep = Math.abs(constantStep(induction) ?? 2 ** 32);
    // A counter that came back to an earlier value would never end its loop.
    if (counterOf(loop)?.induction === induction && scale * 2 ** (8 * sizeOf(induction.param.type)) <= range) return [];
    return scale * longestStep * 2 ** 31 > range ? [{ induction, scale, range }] : [];
  });
}

/** Adds the loop, and gives the number of iterations that it made. */
function runCounted(b: Builder, loop: Op): Operand {
  const counter = countableBy(loop);
  if (counter) {
    b.keep(loop);
    return countIterations(b, counter);
  }
  const iteration = newValue(LONG_LONG, 'trip');
  const iterations = newValue(LONG_LONG, 'trips');
  const body = regionOf(loop, 1);
  const counting = b.region(() => {
    body.ops.forEach(b.keep);
    return [...body.yields, b.binary('add', iteration, constant(LONG_LONG, 1))];
  });
  b.keep({
    ...loop,
    operands: [...loop.operands, zeroOf(LONG_LONG)],
    params: [...loop.params, iteration],
    results: [...loop.results, iterations],
    regions: [regionOf(loop), counting],
  });
  return iterations;
}

/** For a loop whose range the launch does not tell: traps once it has ended, if an index went all the way round. */
function watchLoop(func: Func, loop: Op, motions: readonly Motion[]): readonly Op[] {
  const b = createBuilder(loop.location);
  const message = `kerngrad: ${func.name} has an unsigned index that wraps round in the loop at ${shortPlace(loop.location)}; compute it in 64 bits`;
  return b.block(() => {
    const steps = b.binary('sub', b.convert(runCounted(b, loop), FLOAT), constant(FLOAT, 1));
    for (const { induction, scale, range } of motions) {
      const known = constantStep(induction);
      const step = known === undefined ? b.convert(recompute(b, induction.step), FLOAT) : constant(FLOAT, known);
      const travelled = b.binary('mul', steps, magnitude(b, step));
      b.when(b.binary('ge', travelled, constant(FLOAT, (MARGIN * range) / scale)), () =>
        b.add({ kind: 'trap', message }),
      );
    }
  }).ops;
}

export function guardWrapping(module: Module, func: Func): Func {
  const { indexOf, iterationOf } = indicesIn(module, func);
  const atLaunch = new Map<Value, NoWrap>();
  const atLoops = new Map<Op, Map<string, Motion>>();

  function watch(loop: Op, index: Value): void {
    for (const motion of motionsOf(func, loop, index)) {
      const key = [loop.params.indexOf(motion.induction.param), motion.scale, motion.range].join();
      atLoops.set(loop, (atLoops.get(loop) ?? new Map<string, Motion>()).set(key, motion));
    }
  }

  for (const write of memoryOf(module, func).accessesIn(func.body)) {
    if (!write.writes || isPrivate(write.place)) continue;
    const around = loopsAround(func, write.op);
    const loops = around.filter((loop) => !mayCollideAcrossIterations(module, func, loop, write, write));
    if (loops.length === 0) continue;
    const counters = around.map((loop) => counterOf(loop)?.induction.param);
    const conditions = counters.includes(undefined) ? undefined : noWrapConditions(module, func, [write.pointer]);
    for (const loop of loops) {
      const moves = (value: Operand) => indexOf(value).degreeIn(iterationOf(loop)) > 0;
      const own = conditions?.filter(({ value }) => moves(value) && !counters.includes(value));
      if (own?.every(({ isDecided }) => isDecided) && moves(write.pointer))
        for (const each of own) atLaunch.set(each.value, each);
      else for (const part of wrappingParts(func, write.pointer)) watch(loop, part);
    }
  }

  const message = `kerngrad: ${func.name} has an unsigned index that wraps round in this launch; compute it in 64 bits`;
  const guard = launchGuard(func, [...atLaunch.values()], message);
  const body = mapOps(func.body, (op, original) => {
    const motions = atLoops.get(original);
    return motions ? watchLoop(func, op, [...motions.values()]) : op;
  });
  return withBody(func, guard.length > 0 ? { ...body, ops: [...guard, ...body.ops] } : body);
}
