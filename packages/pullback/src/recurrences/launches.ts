// The host code of a recurrence's backward, and the small kernels round it.
import {
  INT,
  TRUE,
  VOID,
  constant,
  derivativeType,
  dividedUp,
  inTurn,
  lesserOf,
  pointerTo,
  roundedUp,
  zeroOf,
  type Func,
  type Operand,
  type Target,
} from '@kerngrad/ir';
import { createArena } from '../arena';
import { greater, not } from '../expressions/conditions';
import { EXACT, integer } from '../expressions/nodes';
import { lengthOf } from '../schedule/boxes';
import { deviceKernel, type DeviceKernel } from '../schedule/device';
import { USUAL_BLOCK } from '../schedule/geometry';
import type { Host } from '../schedule/launches';
import type { Lowering } from '../schedule/lowering';
import { sumsOf } from '../schedule/scatter';
import type { Gradient } from '../transpose/transpose';
import { volumeOf } from './checkpoints';
import { NEEDS_CARE, OWN_BLOCK, backwardKernel, needsCare } from './kernel';
import type { Plan } from './plan';

export interface Launches {
  readonly kernels: readonly DeviceKernel[];
  /** Gives each array its place in the workspace, and returns their size. */
  readonly place: (host: Host) => Operand;
  readonly run: (host: Host) => Operand;
}

const MAX_STRIDING_BLOCKS = 1024;

const exact = (value: number) => constant(EXACT, value);

export function launchesOf(primal: Func, plan: Plan, mostThreads: number | undefined, target: Target): Launches {
  const { graph } = plan.recurrence.launch;
  const one = integer(graph, 1);
  const elementsOf = ({ parameter, type }: Gradient) => lengthOf(graph, parameter, type);
  const summed = plan.deliveries.flatMap(({ gradient, isAssigned }) => (isAssigned ? [] : gradient));
  const narrow = summed.filter((gradient) => sumsOf(gradient) !== gradient.home);
  const sumAt = (lowering: Lowering, gradient: Gradient, i: Operand) =>
    lowering.b.offset(lowering.arrayOf(sumsOf(gradient), derivativeType(gradient.type)), i);

  function overElements(
    suffix: string,
    gradients: readonly Gradient[],
    runs: (lowering: Lowering) => Operand,
    fill: (lowering: Lowering, gradient: Gradient, i: Operand) => unknown,
  ) {
    if (gradients.length === 0) return [];
    const kernel = deviceKernel(primal, suffix, USUAL_BLOCK, (lowering) => {
      const { b } = lowering;
      const threadsIn = (blocks: Operand) => b.binary('mul', b.convert(blocks, EXACT), exact(USUAL_BLOCK));
      const first = b.binary(
        'add',
        threadsIn(b.builtin('blockIdx', 'x')),
        b.convert(b.builtin('threadIdx', 'x'), EXACT),
      );
      const stride = threadsIn(b.builtin('gridDim', 'x'));
      lowering.when(runs(lowering), () => {
        for (const gradient of gradients)
          lowering.loop('i', first, lowering.value(elementsOf(gradient), EXACT), stride, (i) =>
            fill(lowering, gradient, i),
          );
      });
    });
    const geometryOf = ({ b, lowering }: Host) => {
      const longest = lowering.value(gradients.map(elementsOf).reduce(greater, one), EXACT);
      const blocks = lesserOf(b, dividedUp(b, longest, USUAL_BLOCK), exact(MAX_STRIDING_BLOCKS), 'blocks');
      return { blocks, block: [exact(USUAL_BLOCK), exact(1)] as const };
    };
    return [{ kernel, geometryOf }];
  }
  const overSteps = (isCareful: boolean) => ({
    kernel: backwardKernel(primal, plan, mostThreads, target, isCareful),
    geometryOf({ b, lowering }: Host) {
      const volume = (...variables: ('blockDim' | 'gridDim')[]) => lowering.value(volumeOf(plan, ...variables), EXACT);
      const blocks = mostThreads ? volume('gridDim') : dividedUp(b, volume('blockDim', 'gridDim'), OWN_BLOCK);
      const width = mostThreads ? roundedUp(b, volume('blockDim'), plan.warp.size) : exact(OWN_BLOCK);
      return { blocks, block: [width, exact(1)] as const };
    },
  });
  const stages = [
    overSteps(false),
    ...overElements('clear_again', summed, needsCare, (lowering, gradient, i) =>
      lowering.b.store(sumAt(lowering, gradient, i), zeroOf(derivativeType(gradient.type))),
    ),
    overSteps(true),
    ...overElements(
      'round',
      narrow,
      () => TRUE,
      (lowering, gradient, i) => {
        const { b } = lowering;
        const rounded = b.convert(b.load(sumAt(lowering, gradient, i)), gradient.type);
        b.store(b.offset(lowering.arrayOf(gradient.home, gradient.type), i), rounded);
      },
    ),
  ];

  return {
    kernels: stages.map(({ kernel }) => kernel),
    place(host) {
      const arena = createArena(host.b, host.given.workspace ?? zeroOf(pointerTo(VOID)));
      host.place(arena, NEEDS_CARE, one, INT);
      for (const each of narrow) host.place(arena, sumsOf(each), elementsOf(each), derivativeType(each.type));
      return arena.used();
    },
    run: (host) =>
      inTurn(host.b, [
        () => host.clear(NEEDS_CARE, one, INT),
        ...plan.deliveries.map(({ gradient, isAssigned, isFilled }) => () => {
          const [source, type] = isAssigned
            ? [gradient.home, gradient.type]
            : [sumsOf(gradient), derivativeType(gradient.type)];
          return host.onlyIf(not(isFilled), () => host.clear(source, elementsOf(gradient), type));
        }),
        ...stages.map(
          ({ kernel, geometryOf }) =>
            () =>
              host.launch(kernel, geometryOf(host)),
        ),
      ]),
  };
}
