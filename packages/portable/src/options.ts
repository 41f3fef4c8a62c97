import { usageError, type Target } from '@kerngrad/ir';
import type { PassOptions } from '@kerngrad/pipeline';

/** Stops on the options that need host functions, which only the targets of CUDA's family have. */
export function rejectHostOptions({ modes, tape, workspace, deterministic }: PassOptions, { name }: Target): void {
  const remedy = 'Leave it out, or use --target cuda.';
  if (modes.includes('pullback'))
    usageError(`there are no pullbacks for ${name}`, 'Use --mode reverse, or --target cuda.');
  if (tape === 'global')
    usageError(`there is no global tape for ${name}`, 'Raise --tape-bytes instead, or use --target cuda.');
  if (deterministic) usageError(`there is no --deterministic for ${name}`, remedy);
  if (workspace) usageError(`there is no --workspace for ${name}`, remedy);
}
