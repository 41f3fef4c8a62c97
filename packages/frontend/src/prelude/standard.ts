// The parts of the C++ library that device code uses, as `std` and as `cuda::std`.
import alignedStorage from './include/aligned_storage.cuh';
import cudaStd from './include/cuda_std.cuh';
import functional from './include/functional.cuh';
import initializerList from './include/initializer_list.cuh';
import std from './include/std.cuh';
import thrust from './include/thrust.cuh';
import tuple from './include/tuple.cuh';
import type { Library } from './library';
import { cudaLimits, standardLimits } from './limits';

export const standard: readonly Library[] = [
  {
    trigger: /^std::/,
    headers: ['algorithm', 'array', 'cmath', 'cstdint', 'limits', 'type_traits', 'utility'],
    source: std + standardLimits,
  },
  {
    trigger: /^(plus|minus|multiplies|divides|modulus|negate|less|greater|\w*equal\w*)$/,
    headers: ['functional'],
    source: functional,
  },
  { trigger: ['initializer_list'], headers: ['initializer_list'], source: initializerList },
  { trigger: ['aligned_storage', 'aligned_storage_t'], source: alignedStorage },
  { trigger: ['tuple', 'make_tuple', 'tie', 'get'], headers: ['tuple'], source: tuple },
  {
    trigger: /^thrust::/,
    headers: ['complex', 'extrema', 'functional', 'pair', 'swap', 'tuple'].map((name) => `thrust/${name}.h`),
    source: thrust,
  },
  {
    trigger: /^cuda::/,
    headers: ['array', 'cmath', 'functional', 'limits', 'tuple', 'type_traits', 'utility'].map(
      (name) => `cuda/std/${name}`,
    ),
    source: cudaStd + cudaLimits,
  },
  { trigger: /^cuda::(maximum|minimum|ceil_div)$/, headers: ['cuda/cmath', 'cuda/functional'], source: '' },
  { trigger: ['complex'], headers: ['cuda/std/complex'], source: '' },
];
