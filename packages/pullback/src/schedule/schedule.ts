// The kernels of a backward, in the order of their launches, and what the host must do about each gradient.
import { at, derivativeType, type Func, type Target } from '@kerngrad/ir';
import { all, atLeast, less, require } from '../expressions/conditions';
import type { Expr, Graph, Source } from '../expressions/graph';
import { axis, extentOf, isLiteral, load, plus, times, truth } from '../expressions/nodes';
import { quotient } from '../expressions/integers';
import type { Program } from '../nests/normalize';
import type { AdjointPiece, Gradient } from '../transpose/transpose';
import { fill, lengthOf, liesWithin } from './boxes';
import type { DeviceKernel } from './device';
import { requireDistinct } from './footprints';
import { countOf, widestColumn } from './geometry';
import { finishingKernel } from './partial-sums';
import { planKernels, sweepsOf, type Assignment, type KernelPlan } from './plan';
import { withPointsFolded } from './points';
import { rowKernel, type RowKernel } from './rows';
import { sumsOf } from './scatter';
import { strayKernel, type StrayKernel } from './strays';
import { variantsOf } from './variants';

export interface Stage {
  readonly plan: KernelPlan;
  /** The host launches the first whose condition holds. The last has none. */
  readonly kernels: readonly RowKernel[];
  readonly finishers: ReadonlyMap<Assignment, DeviceKernel>;
}

/** An array that starts as zeros, unless the kernels assign all of it. */
export interface Clearing {
  readonly source: Source;
  readonly gradient: Gradient;
  readonly length: Expr;
  readonly isAssigned: Expr;
}

export interface Schedule {
  readonly clearings: readonly Clearing[];
  readonly stages: readonly Stage[];
  /** They add to gradients that the stages have finished. */
  readonly strays: readonly StrayKernel[];
}

const MAX_GROUPS = 2 ** 31;

function stageOf(primal: Func, plan: KernelPlan, name: string, target: Target): Stage {
  const { graph } = plan;
  const variants = variantsOf(plan, target);
  const axes = [
    ...plan.rows,
    ...plan.summed,
    ...sweepsOf(plan).flatMap(({ column, middle }) => [column ?? [], middle].flat()),
  ];
  require(all(
    graph,
    axes.map((along) => atLeast(extentOf(along), 1)),
  ), 'a loop in it never runs');
  require(less(
    times(countOf(graph, plan.rows), plus(quotient(widestColumn(plan), at(variants, -1).maxThreads), 1)),
    MAX_GROUPS,
  ), 'it has more rows than a grid has blocks');

  const kernels: RowKernel[] = [];
  for (const variant of variants) {
    const suffix = variant.mapping === 'resident' ? '_resident' : variant.isWide ? '' : '_unaligned';
    const kernel = rowKernel(primal, name + suffix, plan, variant, target);
    if (!isLiteral(kernel.condition, false)) kernels.push(kernel);
    if (isLiteral(kernel.condition, true)) break;
  }
  const sums = new Map(
    kernels.flatMap(({ partialSums }) => partialSums.map((each) => [each.assignment, each] as const)),
  );
  const finishers = new Map([...sums].map(([assignment, each]) => [assignment, finishingKernel(primal, each, target)]));
  return { plan, kernels, finishers };
}

/** The plan that rounds a gradient's sums into it. */
function roundingPlan(graph: Graph, { source, gradient, length }: Clearing, { location }: Func): KernelPlan {
  const index = axis('element', length);
  const value = load(source, derivativeType(gradient.type), index, truth(graph, true), location);
  const piece = { target: gradient, index, value, conditions: [], axes: [index], location };
  return at(planKernels(graph, { rows: [], pieces: [piece] }), 0);
}

export function schedule(
  primal: Func,
  graph: Graph,
  program: Program<AdjointPiece>,
  gradients: readonly Gradient[],
  target: Target,
): Schedule {
  const folded = withPointsFolded(program);
  const plans = planKernels(graph, folded);
  const sweeps = plans.flatMap(sweepsOf);
  const clearings = gradients.map((gradient): Clearing => {
    const { parameter, type } = gradient;
    const length = lengthOf(graph, parameter, type);
    if (sweeps.some(({ scatters }) => scatters.some((each) => each.target === gradient)))
      return { source: sumsOf(gradient), gradient, length, isAssigned: truth(graph, false) };
    const boxes = sweeps.flatMap(({ assignments }) =>
      assignments.flatMap((each) => (each.gradient === gradient ? each.box : [])),
    );
    const { location } = program.pieces.find((each) => each.target === gradient) ?? primal;
    requireDistinct(graph, boxes, `neighbouring threads read the same elements of '${parameter.name}'`, location);
    require(all(
      graph,
      boxes.map((box) => liesWithin(box, length)),
    ), `only its tests keep an index of '${parameter.name}' within the array`, location);
    return { source: gradient.home, gradient, length, isAssigned: fill(boxes, length) };
  });
  const stages = [
    ...plans.map((plan, i) => stageOf(primal, plan, `gradients${i || ''}`, target)),
    ...clearings
      .filter(({ source, gradient }) => source !== gradient.home)
      .map((each) =>
        stageOf(primal, roundingPlan(graph, each, primal), `round_${each.gradient.parameter.name}`, target),
      ),
  ];
  const strays = folded.strays.map((stray, i) => strayKernel(primal, `strays${i || ''}`, stray));
  return { clearings, stages, strays };
}

export const kernelsOf = ({ stages, strays }: Schedule): DeviceKernel[] => [
  ...stages.flatMap((stage) => [...stage.kernels, ...stage.finishers.values()]),
  ...strays,
];
