// The numbers that a program starts from.
import type { Kernel } from './generate/kernel';
import { isNarrow, type RealParameter } from './generate/parameters';
import { createDice, type Dice } from './generate/tree';
import { planeLength } from './memory';
import { hasPullback, type Variant } from './variant';

type TwoPlanes = readonly [Float64Array, Float64Array];

export interface Inputs {
  readonly values: Float64Array;
  /** Zero in whatever is passive. */
  readonly tangents: TwoPlanes;
  /** The adjoints of inputs start as noise too, since they must be added to. */
  readonly seeds: TwoPlanes;
}

export const hasGradient = ({ wrt }: Kernel, { name }: RealParameter): boolean =>
  wrt.includes(name) || wrt.includes(`${name}.u`);

export const isActive = (kernel: Kernel, parameter: RealParameter): boolean =>
  hasGradient(kernel, parameter) || kernel.of.includes(parameter.name);

/** Where in a plane the parameter has derivatives. */
export function activeIndices(kernel: Kernel, parameter: RealParameter): number[] {
  if (!isActive(kernel, parameter)) return [];
  return kernel.wrt.includes(`${parameter.name}.u`)
    ? indicesOf(parameter).filter((i) => i % 2 === 0)
    : indicesOf(parameter);
}

export const indicesOf = ({ offset, length }: RealParameter): number[] =>
  new Array<number>(length).fill(0).map((_, i) => offset + i);

const uniform = (dice: Dice) => Math.fround(dice.roll() / 2 ** 31 - 1);
const oftenRound = (dice: Dice) => (dice.chance(0.6) ? dice.pick(0, 0, 0, -0, 0.5, 0.5, -0.5, 1, -1) : uniform(dice));
const oftenZero = (dice: Dice) => (dice.chance(0.3) ? 0 : uniform(dice));

export function inputsFor(kernel: Kernel, variant: Variant): Inputs {
  function plane(seed: number, draw: (dice: Dice) => number, indices: (parameter: RealParameter) => number[]) {
    const numbers = new Float64Array(planeLength(kernel));
    for (const parameter of kernel.reals) {
      // By name, so that an array keeps its numbers when a program is cut down.
      const dice = createDice(parseInt(parameter.name, 36) + 1000 * seed);
      for (const i of indices(parameter))
        numbers[i] = isNarrow(parameter) ? Math.round(16 * draw(dice)) / 16 : draw(dice);
    }
    return numbers;
  }
  const shadow = kernel.hasSparseShadows ? oftenZero : uniform;
  // Seeds that are kept leave no room for the gradient of an output's entry value, so that is fixed.
  const isOutput = ({ name }: RealParameter) => kernel.of.includes(name);
  const isFixed = (each: RealParameter) =>
    hasPullback(variant) ? !hasGradient(kernel, each) : variant.keepSeeds && isOutput(each);
  const varied = (each: RealParameter) => (isFixed(each) ? [] : activeIndices(kernel, each));
  // A pullback assigns its gradients, so the adjoint beside it starts from zeros.
  const seeded = (each: RealParameter) =>
    each.isUnseeded || (hasPullback(variant) && !isOutput(each)) ? [] : indicesOf(each);
  return {
    values: plane(1, kernel.hasRoundInputs ? oftenRound : uniform, indicesOf),
    tangents: [plane(2, shadow, varied), plane(3, shadow, varied)],
    seeds: [plane(4, shadow, seeded), plane(5, shadow, seeded)],
  };
}
