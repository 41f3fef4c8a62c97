import {
  constantStep,
  countableBy,
  definitionsIn,
  enclosing,
  inductionsOf,
  isPrivate,
  isPure,
  isShared,
  isSpeculatable,
  iterationBound,
  largestOwningBlock,
  memoryOf,
  sliceOf,
  uniformityOf,
  type BlockLimits,
} from '@kerngrad/analysis';
import { allOps, countUses, freeValues, isBool, isFloat, isValue, operandOf, pointee, sizeOf } from '@kerngrad/ir';
import type { Axis, Func, Loop, Module, Op, Operand, Target, Value } from '@kerngrad/ir';
import { deferrable } from '../loops';

const MAX_ITERATIONS = 32;
/** Each addition's term is computed apart from the others', so this suits light terms only. */
const MAX_OPS_PER_TERM = 16;
/** Up to this, a thread keeps its partners' floats in registers. More stay in shared memory. */
const MAX_BYTES_IN_REGISTERS = 128;

/** One addition of a loop, turned round: the threads along `axis` share its address. */
export interface Gather {
  readonly site: Op;
  readonly axis: Axis;
  /** What computes its term and its address, from before the loop too, with this thread's index along `axis` left open. */
  readonly slice: readonly Op[];
  /** The floats and flags that differ along `axis` and cannot be computed from the index. */
  readonly floats: readonly Value[];
  readonly flags: readonly Value[];
  /** Set where it alone adds to a shared array, so that a thread's cell can be its own. */
  readonly limits: BlockLimits | undefined;
}

/** The gathers that do all of a loop's work, and the flags that must hold in every thread for them to apply. */
export interface Plan {
  readonly loop: Loop;
  readonly iterations: number;
  readonly gathers: readonly Gather[];
  readonly inRegisters: boolean;
  readonly flags: readonly Value[];
}

function planGather(module: Module, func: Func, loop: Loop, site: Op, axis: Axis): Gather | undefined {
  const memory = memoryOf(module, func);
  const defined = definitionsIn(func);
  const isAlike = uniformityOf(module, func, [axis], () => true);
  const loads = (op: Op) => op.kind === 'load' && !memory.placesOf(operandOf(op)).some(isPrivate);
  const inner = sliceOf(loop, site.operands, (op) => isPure(op) || loads(op), loop.params);
  if (!inner || inner.length > MAX_OPS_PER_TERM || !isAlike(operandOf(site))) return undefined;
  const outer = new Set<Op>();
  const floats = new Set<Value>();
  const flags = new Set<Value>();
  function resolve(operand: Operand): boolean {
    if (!isValue(operand) || isAlike(operand)) return true;
    if (isFloat(operand.type) || isBool(operand.type))
      return Boolean((isBool(operand.type) ? flags : floats).add(operand));
    const op = defined.get(operand);
    return op !== undefined && isSpeculatable(op) && op.operands.every(resolve) && Boolean(outer.add(op));
  }
  if (![...freeValues({ ops: inner, yields: site.operands })].every(resolve)) return undefined;

  const places = memory.placesOf(operandOf(site));
  const isAlone = memory.accessesIn(loop).every(({ op, place }) => op === site || !memory.mayAlias([place], places));
  const counters = new Map(inductionsOf(loop).map((each) => [each.param, { axis, step: constantStep(each) ?? NaN }]));
  const limits =
    isAlone && places.every(isShared) ? largestOwningBlock(module, func, operandOf(site), counters) : undefined;
  return { site, axis, slice: [...outer, ...inner], floats: [...floats], flags: [...flags], limits };
}

/** The iterations of a loop that only counts, between constants. */
function fixedIterations(func: Func, loop: Loop): number | undefined {
  const counter = countableBy(loop);
  const uses = countUses(func.body);
  const onlyCounts = inductionsOf(loop).length === loop.params.length && !loop.results.some((each) => uses.has(each));
  return counter && onlyCounts && ![...loop.operands, counter.bound.value].some(isValue)
    ? iterationBound(loop)
    : undefined;
}

/** The conditions, from outside the loop, under which its additions run. Undefined if there are any others. */
function guardsOf(func: Func, loop: Loop, sites: readonly Op[]): Value[] | undefined {
  const depth = enclosing(func, loop).length + 1;
  const guards = sites.flatMap((site) => enclosing(func, site).slice(0, -depth));
  const conditions = guards.flatMap(({ op, region }) => (region === 0 ? operandOf(op) : [])).filter(isValue);
  const outside = freeValues(loop);
  return conditions.length === guards.length && conditions.every((each) => outside.has(each)) ? conditions : undefined;
}

/** The most threads along an axis that the loop's arrays have room for, where the thread's index is a subscript. */
function capacityAlong(func: Func, loop: Loop, axis: Axis): number {
  const defined = definitionsIn(func);
  function isIndex(operand: Operand): boolean {
    const op = isValue(operand) ? defined.get(operand) : undefined;
    if (op?.kind === 'convert') return isIndex(operandOf(op));
    return op?.kind === 'builtin' && op.variable === 'threadIdx' && op.axis === axis;
  }
  function capacityAt(address: Operand): number {
    const op = isValue(address) ? defined.get(address) : undefined;
    if (op?.kind !== 'element' && op?.kind !== 'member') return Infinity;
    const array = pointee(operandOf(op));
    const own = array.kind === 'array' && isIndex(operandOf(op, 1)) ? array.length : Infinity;
    return Math.min(own, capacityAt(operandOf(op)));
  }
  return Math.min(...allOps(loop).flatMap(({ operands }) => operands.map(capacityAt)));
}

/** Whether some block has `iterations` threads along every gather's axis, and passes the gathers' other tests too. */
function canBeLaunched(
  func: Func,
  loop: Loop,
  gathers: readonly Gather[],
  iterations: number,
  target: Target,
): boolean {
  const axes = [...new Set(gathers.map(({ axis }) => axis))];
  const fits = (axis: Axis) =>
    iterations <= capacityAlong(func, loop, axis) &&
    gathers.every(({ limits }) => !limits || iterations <= limits[axis]);
  return axes.every(fits) && iterations ** axes.length <= (func.launchBounds?.[0] ?? target.maxBlockThreads);
}

export function planLoop(module: Module, func: Func, loop: Loop, target: Target): Plan | undefined {
  const iterations = loop.hints.independent ? fixedIterations(func, loop) : undefined;
  const sites = deferrable(module, func, loop);
  const guards = guardsOf(func, loop, sites);
  const isHarmless = (op: Op) =>
    op === loop || sites.includes(op) || isPure(op) || op.kind === 'load' || op.kind === 'if';
  if (!iterations || iterations > MAX_ITERATIONS || !guards || sites.length === 0 || !allOps(loop).every(isHarmless))
    return undefined;
  const gathers = sites.flatMap(
    (site) => planGather(module, func, loop, site, 'x') ?? planGather(module, func, loop, site, 'y') ?? [],
  );
  const bytes = gathers
    .flatMap(({ floats }) => floats)
    .reduce((total, { type }) => total + iterations * sizeOf(type), 0);
  if (gathers.length < sites.length || !canBeLaunched(func, loop, gathers, iterations, target)) return undefined;
  const flags = [...new Set([...guards, ...gathers.flatMap((gather) => gather.flags)])];
  return { loop, iterations, gathers, flags, inRegisters: bytes <= MAX_BYTES_IN_REGISTERS };
}

export const stagedFloats = ({ gathers }: Plan): Value[] => [...new Set(gathers.flatMap(({ floats }) => floats))];
