// The 16-bit floats and their pairs.
import bfloat162 from './include/bfloat162.cuh';
import half2 from './include/half2.cuh';
import scalars from './include/narrow_scalars.cuh';
import type { Library } from './library';

const OPERATIONS = 'add|sub|mul|div|fma|neg|abs|min|max|(eq|ne|lt|le|gt|ge)u?|isnan|isinf';
const UNARY = 'sqrt|rsqrt|exp|exp2|exp10|log|log2|log10|sin|cos|tanh|floor|ceil|trunc|rint|rcp';

export const narrow: readonly Library[] = [
  { trigger: /^(half|__half)$|^__\w+2half/, headers: ['cuda_fp16.h'], source: 'typedef __half half, nv_half;' },
  { trigger: /bfloat16/, headers: ['cuda_bf16.h'], source: 'typedef __nv_bfloat16 nv_bfloat16;' },
  { trigger: new RegExp(`^(__h(${OPERATIONS})(_rn|_sat|_relu)?|h(${UNARY}))$`), source: scalars },
  { trigger: /half2($|2|_|int_r)/, headers: ['cuda_fp16.h'], source: half2 },
  { trigger: /bfloat162($|2|_|int_r)/, headers: ['cuda_bf16.h'], source: bfloat162 },
];
