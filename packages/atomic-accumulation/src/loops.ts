import { isRepeatable, memoryOf, overlaps, recompute, sliceOf } from '@kerngrad/analysis';
import { allOps, createBuilder, freeValues, isFloat, mapOps, operandOf, regionOf, withDecisions } from '@kerngrad/ir';
import type { Builder, Decision, Func, Loop, Module, Op, Operand, Region, Substitution, Value } from '@kerngrad/ir';

export const isOpen = (op: Op): boolean => op.kind === 'accumulate' && op.sharing === 'open';

/** The additions in a loop's body, outside inner loops, that can wait because nothing in the loop reads their target. */
export function deferrable(module: Module, func: Func, loop: Op): Op[] {
  const memory = memoryOf(module, func);
  const others = memory.accessesIn(loop).filter(({ op, reads }) => reads || op.kind === 'store');
  const direct = ({ ops }: Region): Op[] =>
    ops.flatMap((op) => (op.kind === 'if' ? op.regions.flatMap(direct) : isOpen(op) ? [op] : []));
  return direct(regionOf(loop, 1)).filter(
    (op) => !memory.placesOf(operandOf(op)).some((place) => others.some((other) => overlaps(other.place, place))),
  );
}

/**
 * The additions, or else those of the `candidates`, whose address neighbouring lanes probably share on each iteration,
 * and how to compute it for any iteration.
 */
export function commonSites(
  module: Module,
  func: Func,
  loop: Op,
  counters: readonly Value[],
  isCommon: (operand: Operand) => boolean,
  candidates: readonly Op[] = deferrable(module, func, loop),
) {
  const memory = memoryOf(module, func);
  const sliceFor = (address: Operand) =>
    sliceOf(loop, [address], (op) => op.kind !== 'call' && isRepeatable(op, memory), counters);
  function inputsOf(address: Operand): Operand[] | undefined {
    const ops = sliceFor(address);
    const free = ops && [...freeValues({ ops, yields: [address] })].filter((value) => !counters.includes(value));
    return free?.every((value) => isCommon(value) && !isFloat(value.type) && value.type.kind !== 'opaque')
      ? free
      : undefined;
  }
  const indicesIn = (address: Operand) =>
    sliceFor(address)?.flatMap((op) => (op.kind === 'builtin' && op.variable === 'threadIdx' ? [op.axis] : [])) ?? [];
  const sites = candidates.filter((op) => inputsOf(operandOf(op)) && !indicesIn(operandOf(op)).includes('x'));
  return {
    sites,
    addressAt: (b: Builder, address: Operand, counts: Substitution) =>
      recompute(b, { value: address, slice: sliceFor(address) ?? [] }, counts),
    /** Lanes that agree on these agree on every address. */
    keys: (b: Builder): Operand[] => [
      ...new Set(sites.flatMap((op) => inputsOf(operandOf(op)) ?? [])),
      ...[...new Set(sites.flatMap((op) => indicesIn(operandOf(op))))].map((axis) => b.builtin('threadIdx', axis)),
    ],
  };
}

export type Choice = Pick<Decision, 'choice' | 'reason'>;

export const decisionsFor = (module: Module, func: Func, sites: readonly Op[], choice: Choice): Decision[] =>
  sites.map((op) => ({
    subject: 'accumulation',
    location: op.location,
    name: memoryOf(module, func).placesOf(operandOf(op))[0]?.root.name,
    ...choice,
  }));

/** What replaces a loop, and the additions that this is for. */
export interface Rewrite {
  readonly sites: readonly Op[];
  readonly build: (b: Builder) => void;
}

/** Applies `plan` to the innermost loops that it accepts. Returns `func` itself if there are none. */
export function rewriteLoops(
  module: Module,
  func: Func,
  choice: Choice,
  plan: (loop: Loop) => Rewrite | undefined,
): Func {
  const b = createBuilder(func.location);
  const rewritten = new Map<Op, Rewrite>();
  const body = mapOps(func.body, (op, loop) => {
    const rewrite =
      loop.kind === 'loop' && !allOps(loop).some((inner) => rewritten.has(inner)) ? plan(loop) : undefined;
    if (!rewrite?.sites.length) return op;
    rewritten.set(loop, rewrite);
    b.location = loop.location;
    return b.block(() => rewrite.build(b)).ops;
  });
  const sites = [...rewritten.values()].flatMap((rewrite) => rewrite.sites);
  return sites.length ? withDecisions({ ...func, body }, decisionsFor(module, func, sites, choice)) : func;
}
