import { usageError } from '@kerngrad/ir';
import { hipMacros, wavefrontOf } from './hip';
import type { Definitions } from './macro';

export const DEFAULT_ARCHITECTURE = 'sm_90';

/** The names of the macros by which a compiler tells device code what it is compiled for. */
export const isArchitectureMacro = (name: string): boolean =>
  /^__(CUDA_(HAS_)?ARCH_|gfx\d|GFX\d|AMDGCN_WAVEFRONT_SIZE)/.test(name);

/** What `nvcc -arch` defines, for a name such as `sm_80`, `sm_90a` or `sm_100f`, or what hipcc does for `gfx90a`. */
export function architectureMacros(architecture: string): Definitions {
  if (wavefrontOf(architecture)) return hipMacros(architecture);
  const [, number, suffix] = /^(?:sm|compute)_([1-9]\d{1,2})([af]?)$/.exec(architecture) ?? [];
  if (number === undefined)
    usageError(`'${architecture}' is not an architecture`, 'name one as nvcc does, such as sm_80');
  const version = `${number}0`;
  const isSpecific = suffix === 'a';
  const isOfFamily = suffix !== '';
  return {
    __CUDA_ARCH__: version,
    __CUDA_ARCH_LIST__: version,
    '__CUDA_ARCH_HAS_FEATURE__(feature)': '__CUDA_ARCH_FEAT_ ## feature',
    '__CUDA_HAS_ARCH_SPECIFIC(n)': isSpecific ? '(__CUDA_ARCH_SPECIFIC__ == (n) * 10)' : '0',
    '__CUDA_HAS_ARCH_FAMILY_SPECIFIC(n)': isOfFamily
      ? '(__CUDA_ARCH_FAMILY_SPECIFIC__ >= (n) * 10 && __CUDA_ARCH_FAMILY_SPECIFIC__ < (n) * 10 + 100)'
      : '0',
    ...(isOfFamily && { __CUDA_ARCH_FAMILY_SPECIFIC__: version }),
    ...(isSpecific && { __CUDA_ARCH_SPECIFIC__: version, [`__CUDA_ARCH_FEAT_SM${number}_ALL`]: '1' }),
  };
}
