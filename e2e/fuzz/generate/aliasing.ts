// One array that is passed both as the input `source` and as an output, with one shadow.
import type { Scope, Storage } from './scope';
import type { Dice } from './tree';

/** A thread writes `target` once, at its own element, as its last statement. */
export type AliasedOutput = 'target' | 'out' | 'y';

export interface Aliasing {
  readonly output: AliasedOutput;
  /** The output is `target`, and threads never meet. The derivative may then not trap. */
  readonly isElementwise: boolean;
}

/** Kernels whose threads work alone get `target` more often, since only they can be elementwise. */
export function chooseAliasedOutput(dice: Dice, threadsCooperate: boolean): AliasedOutput | undefined {
  const output = dice.pick<AliasedOutput>('target', 'out', 'y');
  const aimsAtElementwise = dice.chance(0.3);
  const isAliased = dice.chance(0.08);
  if (aimsAtElementwise && !threadsCooperate) return 'target';
  return isAliased ? output : undefined;
}

export const aliasingIn = (source: string, output: AliasedOutput): Aliasing => ({
  output,
  isElementwise: output === 'target' && !/__sync|_sync\(/.test(source),
});

/** A thread reads only those elements of `source` that it alone may write, so the aliased program has no race. */
export const sourceStorage = (output: AliasedOutput): Omit<Storage, 'id'> =>
  output === 'target'
    ? { kind: 'scalar', text: 'source[tid]', writable: false }
    : { kind: 'strided', text: 'source', writable: false };

/** The kernel's first statements. They may read a neighbour's element, before a barrier. */
export function firstReads(dice: Dice, output: AliasedOutput, { threads }: Scope): string[] {
  const neighbour = [`v *= source[tid - lane + (lane + 1) % ${threads}];`, '__syncthreads();'];
  return [
    'v += source[tid] * sin(source[tid]);',
    ...(dice.chance(output === 'target' ? 0.1 : 0.3) ? neighbour : []),
    ...(output === 'y' ? ['y[tid] += sin(v);'] : []),
  ];
}
