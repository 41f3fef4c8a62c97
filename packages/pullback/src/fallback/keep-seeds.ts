// An adjoint clears each seed that it takes, so that it counts once. Where no element is taken twice it need not, and
// the backward can then pass the caller's seeds themselves. A flag says which it is.
import {
  accessesByRoot,
  areExclusive,
  builtinUnknown,
  indicesIn,
  loopsAround,
  memoryOf,
  ownershipOf,
} from '@kerngrad/analysis';
import {
  BOOL,
  TRUE,
  copyValue,
  createBuilder,
  mapOps,
  newValue,
  operandOf,
  resultOf,
  runsOnHost,
  valueParameter,
} from '@kerngrad/ir';
import type { Func, Module, Op, Parameter, Region } from '@kerngrad/ir';

/** The launches in which each element is taken once at most, if some are known to be. */
function takenOnce(module: Module, func: Func, takes: readonly Op[]): Region | undefined {
  const { indexOf, iterationOf } = indicesIn(module, func);
  const proof = ownershipOf(module, func, takes);
  const loops = takes.flatMap((take) => loopsAround(func, take));
  if (!proof || !proof.agreeOn(builtinUnknown('threadIdx', 'x')) || !loops.map(iterationOf).every(proof.agreeOn))
    return undefined;
  const addresses = takes.map((take) => indexOf(operandOf(take)).key);
  const isRepeated = (take: Op, i: number) =>
    takes.slice(0, i).some((other, k) => addresses[k] === addresses[i] && !areExclusive(func, other, take));
  const b = createBuilder(func.location);
  const condition = b.region(() => [proof.condition(b)]);
  return takes.some(isRepeated) || !runsOnHost(condition) ? undefined : condition;
}

/** Adds a `kept` parameter for each array whose seeds some launches can keep. Its `onHost` says which. */
export function allowKeptSeeds(module: Module, func: Func): Func {
  const { placesOf } = memoryOf(module, func);
  const flags: Parameter[] = [];
  const flagOfTake = new Map<Op, Parameter>();
  for (const [root, accesses] of accessesByRoot(module, func)) {
    const shadow = func.params.find(({ value }) => value === root.value)?.shadow;
    if (!shadow?.outputs?.length || shadow.isWidened) continue;
    const ops = accesses.map(({ op }) => op);
    const onlyTakes = ops.every((op) => op.kind === 'take' && placesOf(operandOf(op)).length === 1);
    const onlyLoads = ops.every(({ kind }) => kind === 'load');
    const holds = onlyLoads ? { ops: [], yields: [TRUE] } : onlyTakes ? takenOnce(module, func, ops) : undefined;
    if (!holds) continue;
    const flag: Parameter = {
      ...valueParameter(newValue(BOOL, `keeps_${root.name}`)),
      role: 'kept',
      of: shadow.of,
      onHost: holds,
    };
    flags.push(flag);
    if (onlyTakes) for (const op of ops) flagOfTake.set(op, flag);
  }

  const b = createBuilder(func.location);
  const body = mapOps(func.body, (op) => {
    const flag = flagOfTake.get(op);
    if (!flag) return op;
    const seed = copyValue(resultOf(op));
    b.location = op.location;
    const regions = [b.region(() => [b.load(operandOf(op))]), { ops: [{ ...op, results: [seed] }], yields: [seed] }];
    return b.block(() => b.add({ kind: 'if', operands: [flag.value], regions, results: op.results })).ops;
  });
  return { ...func, params: [...func.params, ...flags], body };
}
