import type { Assumption, Warps } from '@kerngrad/ir';
import type { Preprocessed, Token } from '../preprocess';
import { isMaskedWarpFunction, signOfHip } from '../warps';
import type { MacroAssumptions } from './macros';

const OF_WAVEFRONTS = /^(warpSize|__lane_id|__shfl(_up|_down|_xor)?|__ballot(64)?|__any|__all)$/;

/** A HIP source may be meant for an NVIDIA card, but what is written for that must not be built for AMD's. */
export function vendorAssumptions(preprocessed: Preprocessed): Assumption[] {
  const location = preprocessed.wavefront ? undefined : signOfHip(preprocessed);
  const claim = { expression: '!defined(__HIP__)', opposite: 'defined(__HIP__)' };
  return location ? [{ kind: 'condition', ...claim, location, isDeviceOnly: false }] : [];
}

/** Code that never asks about its wavefront is right for one of any size. */
export function warpAssumptions(
  warps: Warps | undefined,
  code: readonly Token[],
  isStandalone: boolean,
): Omit<MacroAssumptions, 'cudaMacros'> {
  const masked = warps && code.find(({ text }) => isMaskedWarpFunction(text));
  const size = warps && code.find(({ text }) => OF_WAVEFRONTS.test(text));
  const first = masked ?? size;
  if (!warps || !first) return { assumptions: [], warnings: [] };
  const ofSize = { kind: 'wavefront', lanes: warps.lanes, isDeviceOnly: true } as const;
  if (warps.areWavefronts) return { assumptions: [ofSize], warnings: [] };
  if (isStandalone) return { assumptions: [], warnings: [] };
  const warning = {
    severity: 'warning',
    message: "this source has CUDA's warps of 32 lanes, which hipcc does not provide",
    location: first.location,
    remedy: "add --standalone to diff, whose copy of the source has them, or port the source to HIP's wavefronts",
  } as const;
  return { assumptions: size ? [ofSize] : [], warnings: [warning] };
}
