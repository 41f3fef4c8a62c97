// The C++ functions that disguised programs call. Bits and PTX mean nothing to the oracle, so it is given the same step in plain C++.
import { EIGEN_TYPES } from './eigen';
import { WINDOW } from './scope';
import { surfaceFunctions, type Canvas } from './surfaces';
import { samplers, type Sampling } from './textures';

export type Lines = readonly string[];

export const formsOf = <Write, Form>(
  table: Readonly<Record<string, Write>>,
  form: (name: string, write: Write) => Form,
) => Object.fromEntries(Object.entries(table).map(([name, write]) => [name, form(name, write)]));

const either = (plain: Lines, disguised: Lines) => ['#if IS_ORACLE', ...plain, '#else', ...disguised, '#endif'];

/** A function, whose disguised body is written for `real` as it is. */
const twoWays = (head: string, plain: string, body: (real: Spelling) => string) => (real: Spelling) =>
  either([`__device__ inline ${head} { ${plain} }`], [`__device__ inline ${head} { ${body(real)} }`]);

const SPELLINGS = {
  float: {
    bits: 'unsigned',
    toBits: '__float_as_uint',
    fromBits: '__uint_as_float',
    sign: '0x80000000u',
    fraction: 23,
    ptx: 'f32',
    register: 'f',
    bytes: 4,
    signedBits: 'int',
  },
  double: {
    bits: 'long long',
    toBits: '__double_as_longlong',
    fromBits: '__longlong_as_double',
    sign: '0x8000000000000000ull',
    fraction: 52,
    ptx: 'f64',
    register: 'd',
    bytes: 8,
    signedBits: 'long long',
  },
};

type Spelling = (typeof SPELLINGS)['float'] & { readonly narrow: 'f16' | 'bf16' };

function instruction(name: string, inputs: Lines, plain: string) {
  const head = `real ptx_${name.replace(/\..*/, '')}(${inputs.map((each) => `real ${each}`).join(', ')})`;
  const registers = inputs.map((_, i) => `%${i + 1}`).join(', ');
  return twoWays(head, `return ${plain};`, ({ ptx, register }) => {
    const operands = inputs.map((each) => `"${register}"(${each})`).join(', ');
    return `real r; asm("${name}.${ptx} %0, ${registers};" : "=${register}"(r) : ${operands}); return r;`;
  });
}

const WORDS = `${WINDOW} * sizeof(real) / 16`;

const RAISED = 'if (p > *cell) *cell = p;';

const FUNCTIONS: Readonly<Record<string, (real: Spelling) => Lines>> = {
  // The middle of one of `steps` parts of a unit, with the slope 1. What its disguise leaves over is rounded away.
  snapped: twoWays(
    'real snapped(real p, int steps)',
    'return (floor(steps * p) + 0.5) / steps + (p - oracle::value_of(p));',
    () => 'return (floor(steps * p) + 0.5) / steps + (p - floor(16384 * p) / 16384);',
  ),
  flipped: twoWays('real flipped(real p)', 'return -p;', (r) => `return ${r.fromBits}(${r.toBits}(p) ^ ${r.sign});`),
  signless: twoWays(
    'real signless(real p)',
    'return fabs(p);',
    (r) => `union { real value; ${r.bits} bits; } both; both.value = p; both.bits &= ~${r.sign}; return both.value;`,
  ),
  rescaled: twoWays(
    'real rescaled(real p, int by)',
    'return p / real(1 << by);',
    (r) => `return ${r.fromBits}(${r.toBits}(p) - ((${r.bits})by << ${r.fraction}));`,
  ),
  larger: twoWays(
    'real larger(real p, real q)',
    'return p >= q ? p : q;',
    (r) => `return ${r.fromBits}(max(${r.toBits}(p), ${r.toBits}(q)));`,
  ),
  parked: twoWays(
    'real parked(real p, real q, int which)',
    'return which ? q : p;',
    (r) =>
      `${r.bits} kept[2]; kept[0] = ${r.toBits}(p); memcpy(&kept[1], &q, sizeof q); return ${r.fromBits}(kept[which]);`,
  ),
  repacked: twoWays(
    'real repacked(real p, real q, int which)',
    'return which % 2 ? q : p;',
    () =>
      `union { uint4 words[${WORDS}]; real items[${WINDOW}]; } from, to; ` +
      `for (int k = 0; k < ${WINDOW}; k++) from.items[k] = k % 2 ? q : p; ` +
      `for (int k = 0; k < ${WORDS}; k++) to.words[k] = from.words[k]; return to.items[which];`,
  ),
  copy_words: twoWays(
    'void copy_words(real* to, const real* from)',
    `for (int k = 0; k < ${WINDOW}; k++) to[k] = from[k];`,
    () => `for (int k = 0; k < ${WORDS}; k++) ((uint4*)to)[k] = ((const uint4*)from)[k];`,
  ),
  shuffle_words: twoWays('real shuffle_words(real p, int by)', 'return __shfl_xor_sync(~0u, p, by, 16);', (r) =>
    r.bytes === 4
      ? 'return __int_as_float(__shfl_xor_sync(~0u, __float_as_int(p), by, 16));'
      : 'int hi = __shfl_xor_sync(~0u, __double2hiint(p), by, 16), lo = __shfl_xor_sync(~0u, __double2loint(p), by, 16); ' +
        'return __hiloint2double(hi, lo);',
  ),
  ptx_fma: instruction('fma.rn', ['p', 'q', 's'], 'p * q + s'),
  ptx_div: instruction('div.rn', ['p', 'q'], 'p / q'),
  ptx_sqrt: instruction('sqrt.rn', ['p'], 'sqrt(p)'),
  ptx_max: instruction('max', ['p', 'q'], 'fmax(p, q)'),
  ptx_product_if: twoWays(
    'real ptx_product_if(real p, real q, int test)',
    'return test ? p * q : p;',
    ({ ptx, register }) =>
      `asm("{ .reg .pred t; setp.ne.s32 t, %2, 0; @t mul.rn.${ptx} %0, %0, %1; }" : "+${register}"(p) : "${register}"(q), "r"(test)); return p;`,
  ),
  ptx_load: twoWays(
    'real ptx_load(const real* from)',
    'return *from;',
    ({ ptx, register }) => `real r; asm("ld.global.nc.${ptx} %0, [%1];" : "=${register}"(r) : "l"(from)); return r;`,
  ),
  ptx_store: twoWays(
    'void ptx_store(real* to, real p)',
    '*to = p;',
    ({ ptx, register }) => `asm volatile("st.global.cs.${ptx} [%0], %1;" :: "l"(to), "${register}"(p) : "memory");`,
  ),
  ptx_copy: twoWays(
    'void ptx_copy(real* to, const real* from)',
    '*to = *from;',
    ({ bytes }) =>
      `asm volatile("cp.async.ca.shared.global [%0], [%1], ${bytes};" :: "r"((unsigned)__cvta_generic_to_shared(to)), "l"(from)); ` +
      'asm volatile("cp.async.wait_all;" ::: "memory");',
  ),
  ptx_mma: twoWays(
    'void ptx_mma(real& left, real& right, real p, real q, int own)',
    'for (int k = 0; k < 4; k++) { real row = __shfl_sync(~0u, p, own / 4 * 4 + k); ' +
      'left += row * __shfl_sync(~0u, q, own % 4 * 8 + k); right += row * __shfl_sync(~0u, q, own % 4 * 8 + 4 + k); }',
    () =>
      'asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};" ' +
      ': "+d"(left), "+d"(right) : "d"(p), "d"(q));',
  ),
  // A is 16 by `depth`, from registers. B is `depth` by 8, and each column has 16 numbers in memory.
  narrow_product: twoWays(
    'real narrow_product(real p, real q, const narrow* columns, int own, int depth)',
    'p = snapped(2.0137 + p, 16); q = snapped(2.0137 + q, 16); real sums[4] = {q, 0.5, 0.0, 0.0}; ' +
      'for (int k = 0; k < depth; k++) for (int i = 0; i < 4; i++) ' +
      'sums[i] += __shfl_sync(~0u, (k + k / 8 + i / 2) % 2 ? q : p, own / 4 * 4 + k % 8 / 2) * columns[16 * (own % 4 * 2 + i % 2) + k]; ' +
      'return 0.1 * (sums[0] - 0.7 * sums[1] + 0.3 * sums[2] + 0.5 * sums[3]);',
    ({ narrow }) =>
      'p = snapped(2.0137 + p, 16); q = snapped(2.0137 + q, 16); float sums[4] = {narrow2float(float2narrow(q)), 0.5}; ' +
      'union { narrow halves[4]; unsigned words[2]; } a; ' +
      'a.halves[0] = a.halves[3] = float2narrow(p); a.halves[1] = a.halves[2] = float2narrow(q); ' +
      'const unsigned* b = (const unsigned*)columns + own / 4 * 8 + own % 4; ' +
      `if (depth == 8) asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.${narrow}.${narrow}.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};" ` +
      ': "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]) : "r"(a.words[0]), "r"(a.words[1]), "r"(b[0])); ' +
      `else asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.${narrow}.${narrow}.f32 {%0, %1, %2, %3}, {%4, %5, %5, %4}, {%6, %7}, {%0, %1, %2, %3};" ` +
      ': "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]) : "r"(a.words[0]), "r"(a.words[1]), "r"(b[0]), "r"(b[4])); ' +
      'return 0.1 * (sums[0] - 0.7 * sums[1] + 0.3 * sums[2] + 0.5 * sums[3]);',
  ),
  raise_by_bits: twoWays(
    'void raise_by_bits(real* cell, real p)',
    RAISED,
    (r) => `atomicMax((${r.signedBits}*)cell, (${r.signedBits})${r.toBits}(p));`,
  ),
  raise_by_swaps: twoWays('void raise_by_swaps(real* cell, real p)', RAISED, (r) => {
    const word = r.bytes === 4 ? 'unsigned' : 'unsigned long long';
    const swap = `atomicCAS((${word}*)cell, assumed, (${word})${r.toBits}(fmax(p, ${r.fromBits}(assumed))))`;
    return `${word} old = *(${word}*)cell, assumed; do { assumed = old; old = ${swap}; } while (assumed != old);`;
  }),
  Triple: () => EIGEN_TYPES,
  ptx_matrix: twoWays(
    'real ptx_matrix(const real* rows, int own)',
    'return rows[4 * (7 - own / 4) + own % 4];',
    () =>
      'unsigned word; asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(word) ' +
      ': "r"((unsigned)__cvta_generic_to_shared(rows + 4 * (7 - own % 8)))); return __uint_as_float(word);',
  ),
  warp_product: twoWays(
    'real warp_product(const real* left, const real* right, int own)',
    'real sum = 0.5; for (int k = 0; k < 4; k++) sum += left[own / 4 * 4 + k] * right[8 * k + own % 4 * 2 + 1]; return sum;',
    () =>
      'using namespace nvcuda::wmma; fragment<matrix_a, 8, 8, 4, double, row_major> a; ' +
      'fragment<matrix_b, 8, 8, 4, double, row_major> b; fragment<accumulator, 8, 8, 4, double> c; fill_fragment(c, 0.5); ' +
      'load_matrix_sync(a, left, 4); load_matrix_sync(b, right, 8); mma_sync(c, a, b, c); return c.x[1];',
  ),
  larger_of_pair: twoWays(
    'real larger_of_pair(real p, int by)',
    'return fmax(p, __shfl_xor_sync(~0u, p, by, 16));',
    () => 'real q = __shfl_xor_sync(~0u, p, by, 16); return p < q ? q : p;',
  ),
  add_by_reference: twoWays(
    'void add_by_reference(real& sum, real p)',
    'atomicAdd(&sum, p);',
    () => 'cuda::atomic_ref<real, cuda::thread_scope_device>(sum).fetch_add(p, cuda::memory_order_relaxed);',
  ),
  block_maximum: twoWays(
    'real block_maximum(real* cells, int own, int count, real p)',
    'cells[own] = p; __syncthreads(); for (int k = 0; k < count; k++) if (cells[k] > p) p = cells[k]; return p;',
    (r) =>
      `if (own == 0) *cells = 0; __syncthreads(); atomicMax((${r.bits}*)cells, ${r.toBits}(p)); __syncthreads(); return *cells;`,
  ),
  Deferred: () => [
    'struct Deferred {',
    '  real& target; real by;',
    '  __device__ Deferred(real& target, real by) : target(target), by(by) {}',
    '  __device__ ~Deferred() { target = sin(target + by); }',
    '};',
  ],
  dispatched: () => [
    '__device__ inline real bent(real p) { return sin(p); }',
    '__device__ inline real halved(real p) { return 0.5 * p; }',
    '__device__ inline real dispatched(real p, int which) { real (*steps[2])(real) = {bent, &halved}; return steps[which](p); }',
  ],
  overridden: () => [
    'struct Curve { real size; __device__ Curve(real size) : size(size) {} __device__ virtual real at(real p) const { return size * p; } };',
    'struct Wave : Curve { real phase; __device__ Wave(real p) : Curve(p), phase(0.5 * p) {} __device__ real at(real p) const override { return sin(Curve::at(p) + phase); } };',
    '__device__ inline real overridden(real p, real q, int which) { Curve curve(p); Wave wave(q); const Curve* chosen = which ? &wave : &curve; return chosen->at(q); }',
  ],
  recursive: () => [
    '__device__ inline real recursive(real p, real q, int left) { return left > 0 ? sin(q * recursive(q, p, left - 1)) : p; }',
  ],
  Counted: () => [
    'template <class T> struct Counted {',
    '  T value; unsigned low : 2; int high : 3;',
    '  __device__ Counted(T value, int count) : value(value), low(count), high(count) {}',
    '  __device__ T scaled() const { return 0.125 * (low + high) * value; }',
    '};',
  ],
};

export function disguisesFor(real: keyof typeof SPELLINGS, narrow: string, sampling: Sampling, canvas: Canvas) {
  const spelling: Spelling = { ...SPELLINGS[real], narrow: narrow === '__half' ? 'f16' : 'bf16' };
  const onSurface = formsOf(surfaceFunctions(canvas), (_, [head, plain, body]) => twoWays(head, plain, () => body));
  const { plain, fetch } = samplers(sampling);
  const sampled = twoWays('real sampled(IMAGE image, real p, real q, int layer)', plain, () => fetch);
  return Object.entries({ ...FUNCTIONS, ...onSurface, sampled }).map(
    ([name, lines]) => [name, lines(spelling)] as const,
  );
}
