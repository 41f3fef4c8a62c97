// What kernels use of PyTorch.
import { WORD_AT } from '@kerngrad/ir';
import accessors from './include/torch.cuh';
import complex from './include/torch_complex.cuh';
import limits from './include/torch_limits.cuh';
import philox from './include/torch_philox.cuh';
import tensorInfo from './include/torch_tensor_info.cuh';
import { SIZE } from '../semantics/types';
import { fixed, operation, type Intrinsics } from './define';
import wordAt from './support/word_at.cuh';
import type { Library } from './library';
import { floatLimits } from './limits';

const source = `${accessors}namespace std { ${floatLimits('c10::Half', 11, 15)} ${floatLimits('c10::BFloat16', 8, 127, false)} }`;

const helper = (name: string, source: string): Library => ({
  trigger: [name],
  headers: ['ATen/cuda/DeviceUtils.cuh'],
  isReplaceable: true,
  source,
});

const shuffles = Object.entries({ '': '', _XOR: '_xor', _UP: '_up', _DOWN: '_down' }).map(([suffix, mode]) =>
  helper(
    `WARP_SHFL${suffix}`,
    `template <class T> T WARP_SHFL${suffix}(T value, int lane, int width = 32, unsigned mask = 0xffffffff) { return __shfl${mode}_sync(mask, value, lane, width); }`,
  ),
);

export const torch: readonly Library[] = [
  { trigger: /^((at|c10|torch)::|gpuAtomicAdd)/, headers: ['ATen/ATen.h'], source },
  { trigger: ['at::numeric_limits'], headers: ['ATen/cuda/NumericLimits.cuh'], source: limits },
  { trigger: ['at::complex', 'c10::complex'], headers: ['c10/util/complex.h'], source: complex },
  { trigger: ['PhiloxCudaState'], headers: ['ATen/cuda/PhiloxUtils.cuh'], source: philox },
  { trigger: ['TensorInfo'], headers: ['ATen/cuda/detail/TensorInfo.cuh'], isReplaceable: true, source: tensorInfo },
  ...shuffles,
  helper(
    'WARP_BALLOT',
    'unsigned WARP_BALLOT(int predicate, unsigned mask = 0xffffffff) { return __ballot_sync(mask, predicate); }',
  ),
];

const support = { name: 'word_at', code: wordAt.trimEnd() };

export const torchFunctions: Intrinsics = [
  fixed(
    '__kerngrad_word_at',
    operation(
      { kind: 'primitive', name: WORD_AT, spelling: 'kerngrad::word_at', effect: 'none', support },
      [SIZE],
      SIZE,
    ),
  ),
];
