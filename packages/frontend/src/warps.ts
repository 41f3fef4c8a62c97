// What a warp is to a source that is read for an AMD card.
import type { Location, Warps } from '@kerngrad/ir';
import type { Preprocessed } from './preprocess';

const MASKED = /^__(shfl(_up|_down|_xor)?|ballot|any|all|uni|match_any|reduce_[a-z]+)_sync$|^__(syncwarp|activemask)$/;

export const isMaskedWarpFunction = (word: string): boolean => MASKED.test(word);

/** Where the source shows itself to be HIP, if it does. */
export function signOfHip({ files: [source], missingHeaders }: Preprocessed): Location | undefined {
  const header = missingHeaders.find(({ name }) => name.startsWith('hip/'));
  return header?.location ?? (source?.path.endsWith('.hip') ? { file: source.path, line: 1, column: 1 } : undefined);
}

/**
 * A HIP source has the card's wavefronts. So has a CUDA source, unless it calls CUDA's warp functions: their masks and
 * the code around them count on 32 lanes, so each half of a wavefront of 64 is then a warp of its own.
 */
export function warpsOf(preprocessed: Preprocessed): Warps | undefined {
  const { wavefront, tokens } = preprocessed;
  if (wavefront === undefined) return undefined;
  const keepsCudaWarps = !signOfHip(preprocessed) && tokens.some(({ text }) => isMaskedWarpFunction(text));
  return keepsCudaWarps ? { lanes: 32, areWavefronts: false } : { lanes: wavefront, areWavefronts: true };
}
