// What hipcc 5.2 and `<hip/hip_runtime.h>` define, in the place of nvcc's macros.
import { definitionsOf } from './compiler';
import type { Definitions } from './macro';

/** Such as `gfx90a` or `gfx942:xnack+`. The last two digits are the minor version and the stepping. */
const AMD_ARCHITECTURE = /^(gfx(\d{1,2})[\da-f]{2})(:\w+[+-])*$/;

/** The lanes of a wavefront as hipcc compiles for an architecture, or nothing if that is not AMD's. */
export function wavefrontOf(architecture: string | undefined): number | undefined {
  const [, , generation] = AMD_ARCHITECTURE.exec(architecture ?? '') ?? [];
  return generation === undefined ? undefined : Number(generation) < 10 ? 64 : 32;
}

export const isOfNvcc = (name: string): boolean =>
  /^(__)?(CUDA|NVCC)|^__(VECTOR|DRIVER|HOST|DEVICE|MATH)_\w+_H__$/.test(name);

const INDICES = ['threadIdx', 'blockIdx', 'blockDim', 'gridDim'].flatMap((variable) =>
  [...'xyz'].map((axis) => [`hip${variable.replace(/^./, (c) => c.toUpperCase())}_${axis}`, `${variable}.${axis}`]),
);

export function hipMacros(architecture: string): Definitions {
  const [, processor, generation] = AMD_ARCHITECTURE.exec(architecture) ?? [];
  return {
    ...definitionsOf(`
      __HIP__ __HIPCC__ __HIP_DEVICE_COMPILE__ __HIP_PLATFORM_AMD__= __HIP_PLATFORM_HCC__= __AMD__ __AMDGCN__ __AMDGPU__
      __${processor}__ __GFX${generation}__ __AMDGCN_WAVEFRONT_SIZE=${wavefrontOf(architecture)}
      HIP_VERSION_MAJOR=5 HIP_VERSION_MINOR=2 HIP_VERSION_PATCH=21153 HIP_VERSION=50221153
      __clang__ __clang_major__=15 __clang_minor__=0 __GNUC__=4 __GNUG__=4 __GNUC_MINOR__=2 __GNUC_PATCHLEVEL__=1
      C10_WARP_SIZE=warpSize`),
    ...Object.fromEntries(INDICES),
    'HIP_KERNEL_NAME(...)': '__VA_ARGS__',
    'HIP_SYMBOL(name)': 'name',
    'HIP_DYNAMIC_SHARED(type, name)': 'extern __shared__ type name[];',
    // These take a kernel's name out of the parentheses that it may come in.
    '__kerngrad_bare(...)': '__kerngrad_joined(__kerngrad_opened __VA_ARGS__)',
    '__kerngrad_opened(...)': '__kerngrad_opened __VA_ARGS__',
    '__kerngrad_joined(...)': '__kerngrad_pasted(__VA_ARGS__)',
    '__kerngrad_pasted(...)': '__none ## __VA_ARGS__',
    __none__kerngrad_opened: '',
    'hipLaunchKernelGGL(kernel, grid, block, bytes, stream, ...)':
      '__kerngrad_bare(kernel)<<<grid, block, bytes, stream>>>(__VA_ARGS__)',
  };
}
