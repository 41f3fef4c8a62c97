// What a warp is to a source that is read for an AMD card.
import type { Warps } from '@kerngrad/ir';
import type { Preprocessed } from './preprocess';

const MASKED = /^__(shfl(_up|_down|_xor)?|ballot|any|all|uni|match_any|reduce_[a-z]+)_sync$|^__(syncwarp|activemask)$/;

export const isMaskedWarpFunction = (word: string): boolean => MASKED.test(word);

/**
 * A HIP source has the card's wavefronts. So has a CUDA source, unless it calls CUDA's warp functions: their masks and
 * the code around them count on 32 lanes, so each half of a wavefront of 64 is then a warp of its own.
 */
export function warpsOf({ wavefront, files, missingHeaders, tokens }: Preprocessed): Warps | undefined {
  if (wavefront === undefined) return undefined;
  const isHip = files[0]?.path.endsWith('.hip') || missingHeaders.some(({ name }) => name.startsWith('hip/'));
  const keepsCudaWarps = !isHip && tokens.some(({ text }) => isMaskedWarpFunction(text));
  return keepsCudaWarps ? { lanes: 32, areWavefronts: false } : { lanes: wavefront, areWavefronts: true };
}
