import { usageError } from '@kerngrad/ir';
import type { PassOptions } from '@kerngrad/pipeline';

/** Code grows in proportion, and a thread has only so many registers. */
const LARGEST_PACK = 64;

function checkSize(size: number, what: string): void {
  if (Number.isInteger(size) && size >= 1 && size <= LARGEST_PACK) return;
  usageError(`${what} must be a whole number from 1 to ${LARGEST_PACK}, not ${size}`, 'for more, launch several times');
}

/** Stops on values that no pass could follow, and on options that do not go together. */
export function checkOptions(options: PassOptions): void {
  const { modes, tapeBytes, order = 1, width, batch = {} } = options;
  if (!modes.length || modes.some((mode) => !['forward', 'reverse', 'pullback'].includes(mode)))
    usageError("the modes must be among 'forward', 'reverse' and 'pullback'");
  if (!Number.isSafeInteger(tapeBytes) || tapeBytes < 0) usageError('the tape size must be a whole number of bytes');
  if (order !== 1 && order !== 2) usageError(`--order must be 1 or 2, not ${order}`);

  if (width !== undefined) checkSize(width, '--width');
  for (const [name, size] of Object.entries(batch)) checkSize(size, `the batch of '${name}'`);
  if (new Set(Object.values(batch)).size > 1) {
    usageError(
      'the parameters of a batch must all have the same number of values',
      'each member of the batch takes one value of each; list every combination that you want',
    );
  }

  const ofLaunchers = { '--workspace': options.workspace, '--deterministic': options.deterministic };
  const packs = { '--width': width !== undefined, '--batch': Object.keys(batch).length > 0, '--order 2': order > 1 };
  const [launcher, pack] = [ofLaunchers, packs].map((flags) => Object.entries(flags).find(([, isGiven]) => isGiven));
  if (launcher && pack)
    usageError(`${launcher[0]} cannot be combined with ${pack[0]}`, 'write the two kinds of adjoint in separate runs');

  const ofAdjoints = { '--with-primal': options.withPrimal, '--keep-seeds': options.keepSeeds, '--order 2': order > 1 };
  for (const [flag, isGiven] of Object.entries({ ...ofAdjoints, ...ofLaunchers })) {
    if (isGiven && !modes.includes('reverse') && !(flag in ofLaunchers && modes.includes('pullback')))
      usageError(`${flag} is about adjoints, and none is being written`, 'use --mode reverse or --mode both');
  }
  if (pack && modes.every((mode) => mode === 'pullback'))
    usageError(`${pack[0]} does not apply to a pullback`, 'use --mode reverse');
  if (order > 1 && width !== undefined)
    usageError('--order 2 cannot be combined with --width', 'launch the second derivative once for each direction');
}
