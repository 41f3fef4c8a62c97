// What a raised path is asked for, and what both kinds of it must prove.
import { at, isFloat, leavesOf, pointee, sameType, type Parameter } from '@kerngrad/ir';
import { NotRaised, giveUp, type Expr } from './expressions/graph';
import { expressionsOf, groupBy } from './nests/piece';
import { attempt, type RaisedKernel } from './raise/groupings';
import { isSeeded, type Subject } from './raise/statements';
import { isCarried } from './raise/tiles';
import type { DeviceKernel } from './schedule/device';
import { fillsArray, footprintOf, requireDistinct } from './schedule/footprints';
import { sweepsOf } from './schedule/plan';
import type { Schedule } from './schedule/schedule';
import type { Linearize } from './transpose/partials';
import type { Gradient } from './transpose/transpose';

export interface Request extends Subject {
  /** The parameters that get gradients. */
  readonly inputs: ReadonlySet<string>;
  readonly linearize: Linearize;
  readonly allowsAtomics: boolean;
  /** Whether the forward keeps a copy of an array that the kernel overwrites. */
  readonly keepsOldContents: (array: string) => boolean;
  /**
   * The backward means what an adjoint does. It takes the arrays as the kernel found them, and adds to the gradients of those
   * that are only read. It assigns the whole gradient of each that is written, apart from its seed.
   */
  readonly adds?: boolean;
}

/** The gradient of each input that `isWanted`. */
export function gradientsOf(
  { kernel, inputs }: Request,
  isWanted: (name: string) => boolean,
): Map<Parameter, Gradient> {
  return new Map(
    kernel.params
      .filter(({ name }) => inputs.has(name) && isWanted(name))
      .map((parameter) => {
        const { name, value, passing } = parameter;
        const types = leavesOf(value.type.kind === 'pointer' ? pointee(value) : value.type).map(({ type }) => type);
        const type = at(types, 0);
        if (passing !== 'value' || !isFloat(type) || !types.every((each) => sameType(each, type)))
          giveUp(`'${name}' is not an array of numbers of one type`, kernel.location);
        return [parameter, { kind: 'gradient', parameter, type, home: { kind: 'gradient', parameter } }];
      }),
  );
}

/** Gives the gradient that a load or an argument adds to. */
export const gradientFinder =
  ({ kernel }: Request, gradients: ReadonlyMap<Parameter, Gradient>) =>
  (expr: Expr): Gradient | undefined => {
    const source = expr.kind === 'load' || expr.kind === 'input' ? expr.source : undefined;
    const gradient = source?.kind === 'argument' ? gradients.get(source.parameter) : undefined;
    if (gradient && !sameType(gradient.type, expr.type))
      giveUp(`it reads '${gradient.parameter.name}' as another type`, kernel.location);
    return gradient;
  };

/** Requires that what has a seed, or is read back, is stored once. Gives the condition under which each array is filled. */
export function proveStores(
  request: Request,
  { launch: { graph }, statements, forwarded }: RaisedKernel,
): Map<string, Expr> {
  const filled = new Map<string, Expr>();
  // What is not followed may have read an element before it was assigned.
  const isFollowed = expressionsOf(statements).every((expr) => expr.kind !== 'placeholder' && !isCarried(expr));
  const stores = [...new Set([...statements, ...forwarded])].filter(({ adds }) => !adds);
  for (const writes of groupBy(stores, ({ target }) => target)) {
    const first = at(writes, 0);
    const { name, space } = first.target;
    const matters = forwarded.includes(first) || isSeeded(request, first);
    const footprint = matters ? footprintOf(graph, writes) : attempt(() => footprintOf(graph, writes));
    if (footprint instanceof NotRaised) continue;
    if (matters)
      requireDistinct(
        graph,
        footprint.boxes,
        `several of its threads store to one element of '${name}'`,
        first.location,
      );
    if (space === 'device' && isFollowed) filled.set(name, fillsArray(graph, footprint, first));
  }
  return filled;
}

export function requireAllowed({ allowsAtomics }: Request, { stages }: Schedule): void {
  const [scatter] = stages.flatMap(({ plan }) => sweepsOf(plan)).flatMap(({ scatters }) => scatters);
  if (scatter && !allowsAtomics) giveUp('--deterministic needs exact sums for its scatter', scatter.location);
}

export function arraysReadBy(kernels: readonly DeviceKernel[]): string[] {
  const sources = kernels.flatMap((kernel) =>
    kernel.arguments.flatMap((each) => ('source' in each ? each.source : [])),
  );
  return [...new Set(sources.flatMap((source) => (source.kind === 'argument' ? source.parameter.name : [])))];
}
