// One array that is passed both as the input `source` and as an output, with one shadow.
import type { Scope, Storage } from './scope';
import type { Dice } from './tree';

export interface Aliasing {
  readonly output: 'target' | 'out' | 'y';
  /** Each thread reads its own element, and assigns it at the end. The derivative may then not trap. */
  readonly isElementwise: boolean;
}

export function chooseAliasing(dice: Dice, threadsCooperate: boolean): Aliasing | undefined {
  const output = dice.pick<Aliasing['output']>('target', 'out', 'y');
  const [isElementwise, isAliased] = [dice.chance(0.3), dice.chance(0.08)];
  if (isElementwise && !threadsCooperate) return { output: 'target', isElementwise };
  return isAliased ? { output, isElementwise: output === 'target' && !threadsCooperate } : undefined;
}

/** A thread reads only those elements of `source` that it alone may write, so the aliased program has no race. */
export const sourceStorage = ({ output }: Aliasing): Omit<Storage, 'id'> =>
  output === 'target'
    ? { kind: 'scalar', text: 'source[tid]', writable: false }
    : { kind: 'strided', text: 'source', writable: false };

/** The kernel's first statements. They may read a neighbour's element, before a barrier. */
export function firstReads(dice: Dice, { output, isElementwise }: Aliasing, { threads }: Scope): string[] {
  const neighbour = [`v *= source[tid - lane + (lane + 1) % ${threads}];`, '__syncthreads();'];
  return [
    'v += source[tid] * sin(source[tid]);',
    ...(!isElementwise && dice.chance(0.3) ? neighbour : []),
    ...(output === 'y' ? ['y[tid] += sin(v);'] : []),
  ];
}
