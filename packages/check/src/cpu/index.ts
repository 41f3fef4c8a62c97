import { interpretAssembly } from './assembly';
import cooperativeGroups from './include/cooperative_groups.h';
import cub from './include/cub.h';
import cublas from './include/cublas.h';
import cuComplex from './include/cuComplex.h';
import cudaFunctional from './include/cuda_functional.h';
import cudaStdCmath from './include/cuda_std_cmath.h';
import cudaStdComplex from './include/cuda_std_complex.h';
import cudaStdLimits from './include/cuda_std_limits.h';
import cufft from './include/cufft.h';
import cusparse from './include/cusparse.h';
import curandKernel from './include/curand_kernel.h';
import kerngradComplex from './include/kerngrad_complex.h';
import kerngradGrid from './include/kerngrad_grid.h';
import kerngradMaximum from './include/kerngrad_maximum.h';
import mathConstants from './include/math_constants.h';
import thrust from './include/thrust.h';
import thrustAlgorithms from './include/thrust_algorithms.h';
import torch from './include/torch.h';
import torchComplex from './include/torch_complex.h';
import torchLimits from './include/torch_limits.h';
import mma from './include/mma.h';
import torchTensorInfo from './include/torch_tensor_info.h';
import torchShuffles from './include/torch_shuffles.h';
import cudaAtomic from './include/cuda_atomic.h';
import cudaFp8 from './include/cuda_fp8.h';
import torchPhilox from './include/torch_philox.h';
import cudaPipeline from './include/cuda_pipeline.h';
import kerngradPtx from './include/kerngrad_ptx.h';
import asyncCopies from './runtime/async_copies.h';
import collectives from './runtime/collectives.h';
import contexts from './runtime/contexts.h';
import half from './runtime/half.h';
import hostApi from './runtime/host_api.h';
import language from './runtime/language.h';
import math from './runtime/math.h';
import scheduler from './runtime/scheduler.h';
import warps from './runtime/warps.h';

/** The runtime, given the part that runs the lanes of a warp. */
export const runtimeWith = (lanes: string): string =>
  [language, math, half, contexts, scheduler, collectives, lanes, asyncCopies, hostApi].join('');

/**
 * A C++17 header that lets g++ compile CUDA kernels, and runs one with
 * `kerngrad::cpu::launch(grid, block, sharedBytes, kerngrad::cpu::Order::ascending, [&] { kernel(arguments); })`.
 * A trap or a deadlock prints its cause and exits with status 3.
 */
export const CPU_RUNTIME = runtimeWith(warps);

const header = (text: string) => `#pragma once\n${text}`;

/** One header, and others that only include it. */
const aliased = (name: string, text: string, others: string): Record<string, string> => ({
  [name]: text,
  ...Object.fromEntries(others.split(/\s+/).map((other) => [other, `#include <${name}>\n`])),
});

/** Stand-ins that nvcc can use too, where it finds no real header. */
export const PORTABLE_HEADERS = {
  ...aliased('curand_kernel.h', curandKernel, 'curand.h'),
  ...aliased('torch/extension.h', torch, 'torch/torch.h torch/types.h ATen/ATen.h ATen/core/TensorAccessor.h'),
  'c10/util/complex.h': torchComplex,
  ...aliased('ATen/cuda/PhiloxUtils.cuh', torchPhilox, 'ATen/cuda/CUDAGraphsUtils.cuh'),
  'ATen/cuda/DeviceUtils.cuh': torchShuffles,
  'ATen/cuda/NumericLimits.cuh': torchLimits,
  'ATen/cuda/detail/TensorInfo.cuh': torchTensorInfo,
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
    vector_types.h vector_functions.h math_functions.h cuda_pipeline.h cuda_pipeline_primitives.h`,
  ),
  'cuda_fp16.h': header('using half = __half;\nusing nv_half = __half;\nusing half2 = __half2;\n'),
  'cuda_bf16.h': header('using nv_bfloat16 = __nv_bfloat16;\nusing nv_bfloat162 = __nv_bfloat162;\n'),
  'cuda_fp8.h': cudaFp8,
  'mma.h': mma,
  'kerngrad_grid.h': kerngradGrid,
  'math_constants.h': mathConstants,
  ...aliased(
    'cooperative_groups.h',
    cooperativeGroups,
    'cooperative_groups/reduce.h cooperative_groups/scan.h cooperative_groups/memcpy_async.h',
  ),
  ...aliased(
    'cub/cub.cuh',
    cub,
    `cub/block/block_reduce.cuh cub/block/block_scan.cuh cub/block/block_load.cuh cub/block/block_store.cuh
    cub/warp/warp_reduce.cuh cub/warp/warp_scan.cuh`,
  ),
  ...Object.fromEntries(cudaStandard),
  'cuda/std/limits': cudaStdLimits,
  'cuda/std/cmath': cudaStdCmath,
  ...aliased('cuda/functional', cudaFunctional, 'cuda/cmath'),
  'cuda/std/complex': cudaStdComplex,
  'cuComplex.h': cuComplex,
  'cublas_v2.h': cublas,
  'cufft.h': cufft,
  ...aliased('cusparse.h', cusparse, 'cusparse_v2.h'),
  ...aliased(
    'thrust/tuple.h',
    thrust,
    'thrust/complex.h thrust/extrema.h thrust/functional.h thrust/pair.h thrust/swap.h',
  ),
  ...aliased(
    'thrust/device_vector.h',
    thrustAlgorithms,
    `thrust/host_vector.h thrust/device_ptr.h thrust/execution_policy.h thrust/copy.h thrust/fill.h thrust/reduce.h
    thrust/inner_product.h thrust/transform.h thrust/transform_reduce.h`,
  ),
  'kerngrad_complex.h': kerngradComplex,
  'cuda/atomic': cudaAtomic,
  ...aliased('cuda/pipeline', cudaPipeline, 'cuda/barrier'),
  'kerngrad_ptx.h': kerngradPtx,
  'kerngrad_maximum.h': kerngradMaximum,
  ...PORTABLE_HEADERS,
};

const DYNAMIC_SHARED =
  /\b(?:extern\b([^;{}#/]*?)\b__shared__|__shared__\s+extern)\b([^;[\]]*?)(\w+)\s*\[[^\]]*\]([^;,]*);/g;

/** Rewrites what no macro can turn into C++: inline PTX, launches and `extern __shared__` arrays. */
export const rewriteForCpu = (cuda: string): string =>
  interpretAssembly(cuda)
    .replace(/<<\s*<(?![<=])[^;"]*?>\s*>\s*>(?=\s*\()/g, (launch) => launch.replace(/[^\n\\]/g, ''))
    .replace(DYNAMIC_SHARED, (_, before: string | undefined, type: string, name: string, rows: string) => {
      // It stays an array, as sources take its address and cast it to references.
      return `[[maybe_unused]] static ${before ?? ''}${type}(&${name})[]${rows} = kerngrad::cpu::DynamicShared();`;
    });

const LAUNCH =
  /((?:::\s*)?\w+(?:\s*(?:::|##)\s*\w+)*\s*(?:<(?:[^<>;{}]|<[^<>;{}]*>)*>\s*)?)<<\s*<(?![<=])([^;"]*?)>\s*>\s*>(?=[\s\\]*\()/g;

/** Makes the launches of host code run, where `rewriteForCpu` only makes them compile. */
export const runLaunchesOnCpu = (cuda: string): string =>
  cuda.replace(LAUNCH, 'kerngrad::cpu::chevrons([&](auto&... kerngrad_given) { $1(kerngrad_given...); }, $2)');
