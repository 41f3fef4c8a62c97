import type { Func, Type } from '@kerngrad/ir';
import { all, atLeast, atMost, greater, lesser, require } from '../expressions/conditions';
import type { Axis, Expr, Graph, Source } from '../expressions/graph';
import { quotient } from '../expressions/integers';
import { extentOf, integer } from '../expressions/nodes';
import { deviceKernelWith, type DeviceKernel } from '../schedule/device';
import { countOf } from '../schedule/geometry';
import type { Fields } from './fields';
import { GatherLowering, MAX_INDEX, TOO_LARGE, type Context } from './lowering';

export interface Workshop extends Context {
  readonly primal: Func;
  readonly fields: Fields;
  /** Gives a name that no other kernel or array of this backward has. */
  readonly nameFor: (wanted: string) => string;
  /** Makes room for an array in the workspace. Where it `hasGaps` that nothing stores to, it starts as zeros. */
  readonly allocate: (name: string, type: Type, length: Expr, hasGaps?: Expr) => Source;
}

export interface Launch {
  readonly blocks: Expr;
  readonly block: readonly [x: Expr, y: Expr];
  readonly sharedBytes?: number;
}

export interface Variant extends DeviceKernel, Launch {
  /** When it may be launched. */
  readonly condition: Expr;
}

/** The host launches the first variant that it may. */
export type Step = readonly Variant[];

export function variant(
  shop: Workshop,
  name: string,
  maxThreads: number,
  launch: Launch,
  fill: (lowering: GatherLowering) => void,
): Variant {
  const reliances: Expr[] = [];
  require(atMost(launch.blocks, MAX_INDEX), TOO_LARGE);
  const kernel = deviceKernelWith(shop.primal, shop.nameFor(name), maxThreads, (b, environment) => {
    const lowering = new GatherLowering(b, environment, shop);
    fill(lowering);
    reliances.push(...lowering.reliances);
  });
  return { ...kernel, ...launch, condition: all(launch.blocks.graph, reliances) };
}

/** The variant with wide accesses, and one without if that needs anything of the arrays. */
export function wideOrNot(make: (isWide: boolean) => Variant): Step {
  const wide = make(true);
  return wide.condition.kind === 'literal' && wide.condition.value ? [wide] : [wide, make(false)];
}

/** Into how many parts a long sum is cut, so that `have` things to do become as many as are `wanted`. */
export function chunksOf(length: Expr, shortest: number, have: Expr, wanted: number): Expr {
  const { graph } = length;
  const chunks = greater(lesser(quotient(integer(graph, wanted), have), quotient(length, shortest)), integer(graph, 1));
  chunks.name ??= 'chunks';
  return chunks;
}

/** A long sum that a kernel of its own has left in the workspace, in one part for each point of `chunk`. */
export interface Parts {
  readonly chunk: Axis;
  readonly part: Expr;
}

/** The number of terms in a sum along these axes. */
export function lengthOfSum(graph: Graph, summed: readonly Axis[]): Expr {
  const length = countOf(graph, summed);
  require(all(
    graph,
    summed.map((along) => atLeast(extentOf(along), 1)),
  ), 'a loop in it never runs');
  require(atMost(length, MAX_INDEX / 2), TOO_LARGE);
  return length;
}
