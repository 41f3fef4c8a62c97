import { COLLECTIVES } from './collectives';
import { CUB } from './cub';
import { FIBERS } from './fibers';
import { HALF } from './half';
import { LANGUAGE } from './language';
import { COOPERATIVE_GROUPS, HOST_API, MATH_CONSTANTS, TORCH, TORCH_LIMITS, TORCH_SHUFFLES } from './libraries';
import { MATH } from './math';
import { CU_COMPLEX, CUDA_FUNCTIONS, CUDA_LIMITS, CUDA_MATH, THRUST, TORCH_COMPLEX, alignedComplex } from './numbers';
import { CURAND } from './random';

/**
 * A C++17 header that lets g++ compile CUDA kernels, and runs one with
 * `kerngrad::cpu::launch(grid, block, sharedBytes, kerngrad::cpu::Order::ascending, [&] { kernel(arguments); })`.
 * A trap or a deadlock prints its cause and exits with status 3.
 */
export const CPU_RUNTIME = [LANGUAGE, MATH, HALF, FIBERS, COLLECTIVES, HOST_API].join('');

const header = (text: string) => `#pragma once\n${text}`;

/** One header, and others that only include it. */
const aliased = (name: string, text: string, others: string): Record<string, string> => ({
  [name]: header(text),
  ...Object.fromEntries(others.split(/\s+/).map((other) => [other, `#include <${name}>\n`])),
});

/** Stand-ins that nvcc can use too, where it finds no real header. */
export const PORTABLE_HEADERS = {
  ...aliased('curand_kernel.h', CURAND, 'curand.h'),
  ...aliased('torch/extension.h', TORCH, 'torch/torch.h torch/types.h ATen/ATen.h ATen/core/TensorAccessor.h'),
  'c10/util/complex.h': header(TORCH_COMPLEX),
  'ATen/cuda/DeviceUtils.cuh': header(TORCH_SHUFFLES),
  'ATen/cuda/NumericLimits.cuh': header(TORCH_LIMITS),
};

const STANDARD_HEADERS = 'algorithm array cfloat climits cstddef cstdint functional tuple type_traits utility';

const cudaStandard = STANDARD_HEADERS.split(' ').map(
  (name) => [`cuda/std/${name}`, `#include <${name}>\nnamespace cuda::std { using namespace ::std; }\n`] as const,
);

/** Stand-ins for CUDA's headers, by the path that includes them. They need `CPU_RUNTIME` before them. */
export const CPU_HEADERS: Readonly<Record<string, string>> = {
  ...aliased(
    'cuda_runtime.h',
    '',
    `cuda.h cuda_runtime_api.h device_launch_parameters.h device_functions.h device_atomic_functions.h
    vector_types.h vector_functions.h math_functions.h`,
  ),
  'cuda_fp16.h': header('using half = __half;\nusing nv_half = __half;\nusing half2 = __half2;\n'),
  'cuda_bf16.h': header('using nv_bfloat16 = __nv_bfloat16;\nusing nv_bfloat162 = __nv_bfloat162;\n'),
  'math_constants.h': header(MATH_CONSTANTS),
  ...aliased('cooperative_groups.h', COOPERATIVE_GROUPS, 'cooperative_groups/reduce.h cooperative_groups/scan.h'),
  ...aliased(
    'cub/cub.cuh',
    CUB,
    `cub/block/block_reduce.cuh cub/block/block_scan.cuh cub/block/block_load.cuh cub/block/block_store.cuh
    cub/warp/warp_reduce.cuh cub/warp/warp_scan.cuh`,
  ),
  ...Object.fromEntries(cudaStandard),
  'cuda/std/limits': header(CUDA_LIMITS),
  'cuda/std/cmath': header(`#include <cuda/std/limits>${CUDA_MATH}`),
  ...aliased('cuda/functional', CUDA_FUNCTIONS, 'cuda/cmath'),
  'cuda/std/complex': header(`#include <cuda/std/cmath>${alignedComplex('cuda::std')}`),
  'cuComplex.h': header(CU_COMPLEX),
  ...aliased(
    'thrust/tuple.h',
    THRUST,
    'thrust/complex.h thrust/extrema.h thrust/functional.h thrust/pair.h thrust/swap.h',
  ),
  ...PORTABLE_HEADERS,
};

const DYNAMIC_SHARED =
  /\b(?:extern\b([^;{}#/]*?)\b__shared__|__shared__\s+extern)\b([^;[\]]*?)(\w+)\s*\[[^\]]*\]([^;,]*);/g;

/** Rewrites the two things in CUDA that no macro can turn into C++: launches and `extern __shared__` arrays. */
export const rewriteForCpu = (cuda: string): string =>
  cuda
    .replace(/<<\s*<(?![<=])[^;"]*?>\s*>\s*>(?=\s*\()/g, (launch) => launch.replace(/[^\n\\]/g, ''))
    .replace(DYNAMIC_SHARED, (_, before: string | undefined, type: string, name: string, rows: string) => {
      // It stays an array, as sources take its address and cast it to references.
      return `[[maybe_unused]] static ${before ?? ''}${type}(&${name})[]${rows} = kerngrad::cpu::DynamicShared();`;
    });
