// The 16-bit floats and their pairs.
import type { Support } from '@kerngrad/ir';
import { UNSIGNED } from '../semantics/types';
import { fixed, operation, type Intrinsics } from './define';
import fp8 from './include/fp8.cuh';
import integers from './include/narrow_integers.cuh';
import fp8Code from './support/fp8.cuh';
import bfloat162 from './include/bfloat162.cuh';
import half2 from './include/half2.cuh';
import scalars from './include/narrow_scalars.cuh';
import type { Library } from './library';

const OPERATIONS = 'add|sub|mul|div|fma|neg|abs|min|max|(eq|ne|lt|le|gt|ge)u?|isnan|isinf';
const UNARY = 'sqrt|rsqrt|exp|exp2|exp10|log|log2|log10|sin|cos|tanh|floor|ceil|trunc|rint|rcp';

const WORD = '(half|bfloat16)';
const INTEGER = 'u?(char|short|int|ll)';

const FP8: Support = { name: 'fp8', code: fp8Code.trimEnd() };

export const narrowFunctions: Intrinsics = ['to', 'from'].flatMap((way) =>
  ['e4m3', 'e5m2'].map((format) => {
    const spelling = `kerngrad::${way}_fp8<__nv_fp8_${format}>`;
    const spec = { kind: 'primitive', name: spelling, spelling, effect: 'none', support: FP8 } as const;
    return fixed(`__kerngrad_${way}_${format}`, operation(spec, [UNSIGNED], UNSIGNED));
  }),
);

export const narrow: readonly Library[] = [
  { trigger: /^(half|__half)$|^__\w+2half/, headers: ['cuda_fp16.h'], source: 'typedef __half half, nv_half;' },
  { trigger: /bfloat16/, headers: ['cuda_bf16.h'], source: 'typedef __nv_bfloat16 nv_bfloat16;' },
  { trigger: new RegExp(`^(__h(${OPERATIONS})(_rn|_sat|_relu|_nan)?|h(${UNARY})(_approx)?)$`), source: scalars },
  { trigger: new RegExp(`^__(${WORD}2${INTEGER}|${INTEGER}2${WORD})_r.$`), source: integers },
  { trigger: /^__nv_fp8/, headers: ['cuda_fp8.h'], source: fp8 },
  { trigger: /half2($|2|_)/, headers: ['cuda_fp16.h'], source: half2 },
  { trigger: /bfloat162($|2|_)/, headers: ['cuda_bf16.h'], source: bfloat162 },
];
