import { createNamer, type Names } from '@kerngrad/codegen';

const KEYWORDS = `auto break case const continue default do else enum extern for goto if inline register restrict return
  signed sizeof static struct switch typedef typeof union unsigned void volatile while asm true false bool quad complex
  imaginary kernel global local constant private generic read_only write_only read_write uniform pipe vec_step main`;

/** Drivers define many of the built-in functions as macros, so not even a variable can have their names. */
const FUNCTIONS = `abs abs_diff acos acosh acospi add_sat all any asin asinh asinpi atan atan2 atan2pi atanh atanpi barrier
  bitselect cbrt ceil clamp clz copysign cos cosh cospi cross ctz degrees distance dot erf erfc exp exp10 exp2 expm1 fabs
  fdim floor fma fmax fmin fmod fract frexp hadd hypot ilogb ldexp length lgamma lgamma_r log log10 log1p log2 logb mad
  mad24 mad_hi mad_sat max maxmag mem_fence min minmag mix modf mul24 mul_hi nan nextafter normalize popcount pow pown
  powr prefetch printf radians remainder remquo rhadd rint rootn rotate round rsqrt select shuffle shuffle2 sign signbit
  sin sincos sinh sinpi smoothstep sqrt step sub_sat tan tanh tanpi tgamma trunc upsample isnan isinf isfinite isnormal
  isequal isnotequal isless isgreater islessequal isgreaterequal islessgreater isordered isunordered fast_length
  fast_distance fast_normalize read_mem_fence write_mem_fence NULL NAN INFINITY MAXFLOAT HUGE_VAL HUGE_VALF`;

const WORDS = new Set(`${KEYWORDS} ${FUNCTIONS}`.split(/\s+/));
const TYPE = /^(u?(char|short|int|long)|float|double|half|bool)(2|3|4|8|16)?$/;
const FAMILY =
  /^((size|ptrdiff|u?intptr|event|queue|sampler|ndrange|image\w+)_t|get_(global|local|group|num|work)_[a-z]+|(as|convert)_(u?(char|short|int|long)|float|double|half)(_sat)?(_rt.)?|v(load|store)(a?_half)?\d*(_rt.)?|atom(ic)?_(add|sub|xchg|cmpxchg|inc|dec|min|max|and|or|xor)|(half|native)_(sin|cos|tan|(exp|log)\d*|r?sqrt|powr|recip|divide))$/;

/** The macros of drivers and of the standard. No suffix would take a name out of these. */
const PREFIXED = /^(_[_A-Z]|(CLK?|cl|cles|M|FLT|DBL|HALF|FP|U?(CHAR|SHRT|INT|LONG)|SCHAR)_)/;

export function createNames(isTaken: (name: string) => boolean): Names {
  const namer = createNamer((name) => WORDS.has(name) || TYPE.test(name) || FAMILY.test(name) || isTaken(name));
  const plain = (hint: string) => hint.replace(/\P{ASCII}/gu, 'u').replace(PREFIXED, 'v$&');
  return { ...namer, claim: (hint) => namer.claim(hint && plain(hint)) };
}
