// Holds docs/supported-cuda.md to its word: a supported row names cases that run, and a refused one is tried here.
import { differentiate } from '@kerngrad/cli';
import { CompileError } from '@kerngrad/ir';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { E2E_FOLDER, readCases } from '../src/cases';

/** Words that the names of cases contain. */
const SUPPORTED: Readonly<Record<string, readonly string[]>> = {
  'Arithmetic and conversions': ['expressions/conversions', 'expressions/ambiguous_syntax'],
  'Side effects in expressions': ['expressions/side_effects'],
  'Branches and loops': ['branches/', 'loops/'],
  '`switch`': ['expressions/switches'],
  'Range-based `for`': ['expressions/range_for'],
  'Forward `goto`': ['expressions/forward_goto'],
  'Pointers and references': ['expressions/pointers', 'expressions/aliased_references'],
  'Vector types': ['expressions/vector_loads'],
  'Floats that travel as bits': ['carriers/', 'bits/'],
  '`void*` and `char*` data': ['carriers/untyped_pointers'],
  Constants: ['expressions/constants'],
  'Structs and classes': ['classes/constructors', 'classes/user_copies', 'classes/aggregates'],
  Inheritance: ['classes/inheritance'],
  Unions: ['classes/unions', 'bits/shared_union', 'bits/declared_as_words'],
  'Bit-fields': ['dispatch/bit_fields'],
  'Lambdas and functors': ['classes/lambdas'],
  'Functions as arguments': ['classes/function_arguments', 'classes/function_instances'],
  'Function pointers': ['dispatch/function_pointers'],
  'Virtual functions': ['dispatch/virtual_calls'],
  Recursion: ['dispatch/recursion'],
  'Overloads and default arguments': ['templates/overloads', 'calls/default_arguments'],
  Templates: ['templates/class_templates', 'templates/specializations', 'templates/templated_kernel'],
  'Variadic templates': ['packs/recursion_over_a_pack', 'packs/fold_expressions', 'packs/pack_of_arrays'],
  Namespaces: ['templates/namespaces'],
  '`__constant__` and `__device__` data': ['types/globals'],
  'Shared memory and barriers': ['shared/'],
  'Shuffles and votes': ['warps/'],
  'Collectives in both branches of an `if`': ['arms/', 'warp_roles/'],
  '`volatile` memory': ['volatile/volatile_reduction', 'volatile/volatile_scalar', 'volatile/volatile_bound'],
  'Atomic sums': ['memory/atomic_scatter', 'order/by_references'],
  'Slots from a counter, and maxima': ['order/compact', 'order/scatter_max', 'order/largest'],
  'Math functions': ['math/', 'expressions/pointer_outputs'],
  '`half` and `bfloat16`': ['half/', 'libraries/half_pairs'],
  '8-bit floats': ['dispatch/eight_bits'],
  Textures: ['textures/line', 'textures/colours', 'textures/layers', 'textures/projector'],
  'Inline PTX': ['ptx/approximations', 'ptx/hinted', 'ptx/tensor_cores'],
  'Asynchronous copies': ['ptx/pipelined', 'ptx/copied_by_groups'],
  'Cooperative groups': ['libraries/tiles', 'libraries/group_reductions', 'libraries/wide_tiles'],
  CUB: [
    'libraries/cub_block_sum',
    'libraries/cub_warp_sum',
    'libraries/block_scans',
    'libraries/warp_scans',
    'libraries/cub_arg_max',
    'libraries/chunked_recurrence',
  ],
  cuRAND: ['libraries/random_walk', 'libraries/random_vectors'],
  '`std`, `cuda::std` and Thrust': ['standard/', 'packs/tuples'],
  'Complex numbers': ['complex/cu_complex', 'complex/thrust_complex'],
  "PyTorch's packed accessors": ['torch/accessors'],
  "PyTorch's kernel helpers": ['torch/scatter', 'torch/half_math'],
  '`kerngrad::stop_gradient`': ['libraries/stopped'],
  'Host code in the same file': ['host_code/'],
};

/** What the message says, the statements of a kernel `k(const float* x, float* y)`, and the declarations before it. */
type Refusal = readonly [message: RegExp, body: string, before?: string];

const REFUSED: Readonly<Record<string, readonly Refusal[]>> = {
  'Recursion of unknown depth': [
    [/recursion/, '*y = f(*x);', '__device__ float f(float v) { return v > 1 ? f(v / 2) : v; }'],
  ],
  'Backward `goto`': [
    [/goto/, 'again: *y *= *x; if (*y > 1) goto again;'],
    [/goto/, 'goto inside; if (*x > 0) { inside: *y = *x; }'],
    [/label/, 'switch (threadIdx.x) { case 0: if (*x > 0) { case 1: *y = *x; } }'],
  ],
  'Targets that are not known': [
    [/no function that this pointer/, '*y = table[0](*x);', 'typedef float (*F)(float); __device__ F table[2];'],
  ],
  'Other PTX': [
    [/mbarrier.init/, 'asm volatile("mbarrier.init.shared.b64 [%0], 1;" :: "r"(0));'],
    [/again:/, 'asm volatile("again: bra again;");'],
  ],
  'Functions without a definition': [
    [/next.*effects/, 'for (int i = 0; i < 40; i++) *y *= *x * next(i);', '__device__ float next(int);'],
    [/saturate/, '*y = saturate(*x);', '__device__ float saturate(float) __attribute__((const));'],
  ],
  'Packed structs': [
    [/bit-fields/, 'S s; s.a = 9; *y = *x * s.a;', 'struct S { char c; int a : 3; };'],
    [/packed/, '*y = *x * ((const S*)x)->b;', 'struct __attribute__((packed)) S { char a; int b; };'],
  ],
  'Destructors with a body': [
    [/destructor/, 'S s{y}; *y = *x;', 'struct S { float* p; __device__ ~S() { *p *= 2; } };'],
  ],
  'Dynamic allocation': [
    [/new/, 'float* p = new float[4];'],
    [/malloc/, 'float* p = (float*)malloc(16);'],
  ],
  'Mutable `static` locals': [[/static/, 'static float last; *y = last; last = *x;']],
  'Host variables': [[/host variable/, '*y = *x * scale;', 'float scale = 2;']],
  'Other uses of `...`': [
    [/'\.\.\.'/, '*y = first(*x, 1);', '__device__ float first(float v, ...) { return v; }'],
    [
      /capturing/,
      '*y = sum(*x);',
      'template <class... T> __device__ float sum(T... v) { return [&] { return (v + ...); }(); }',
    ],
  ],
  'Rare syntax': [
    [/statement expressions/, '*y = ({ float v = *x; v * v; });'],
    [/middle operand/, '*y = *x ?: 1;'],
    [/decltype/, 'decltype(auto) v = *x;'],
    [/pointers to members/, 'float float2::*part = &float2::x;'],
    [/exceptions/, 'try { *y = *x; } catch (int) {}'],
  ],
  '`long double`': [[/long double/, 'long double v = *x;']],
  'Surfaces, cube maps and mipmaps': [
    [/surface/, 'surf2Dwrite(*x, 0, 0, 0);'],
    [/cube map/, '*y = texCubemap<float>(0, *x, *x, *x);'],
    [/mipmap/, '*y = tex2DLod<float>(0, *x, *x, 1);'],
  ],
  'Other libraries': [
    [/wmma/, 'nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> c;'],
    [/pi_v/, '*y = *x * std::numbers::pi_v<float>;'],
    [/std::min/, '*y = std::min(*x, *y, std::less<float>());'],
    [/thrust/, '*y = thrust::reduce(thrust::seq, x, x + 4);'],
  ],
  'Other uses of groups': [
    [
      /wider than a warp/,
      '*y = inclusive_scan(tiled_partition<64>(this_thread_block()), *x);',
      'using namespace cooperative_groups;',
    ],
    [/grid-wide/, 'cooperative_groups::this_grid().sync();'],
  ],
  'Locks and flags in reverse mode': [
    [/waits/, 'while (atomicExch(&lock, 1)) {} *y *= *x; atomicExch(&lock, 0);', '__device__ int lock;'],
    [/waits/, 'atomicAdd(&arrived, 1); while (atomicAdd(&arrived, 0) < 2) {} *y = *x;', '__device__ int arrived;'],
    [/waits/, 'while (!__ldcg(&go)) {} *y *= *x; go = 0;', '__device__ int go;'],
    [/waits/, 'while (turn != threadIdx.x) {} *y *= *x; turn = threadIdx.x + 1;', '__device__ volatile int turn;'],
  ],
  'Launches from device code': [[/launching/, 'child<<<1, 1>>>(y);', '__global__ void child(float*);']],
};

function rowsWith(status: string): string[] {
  const lines = readFileSync(join(E2E_FOLDER, '../docs/supported-cuda.md'), 'utf8').split('\n');
  return lines
    .map((line) => line.split('|').map((cell) => cell.trim()))
    .flatMap(([, row, each]) => (each === status && row ? row : []));
}

describe('the table of constructs', () => {
  it('has exactly the rows that are tested', () => {
    expect(rowsWith('supported')).toEqual(Object.keys(SUPPORTED));
    expect(rowsWith('refused')).toEqual(Object.keys(REFUSED));
  });

  it('has cases that run for each supported row', () => {
    const names = readCases().flatMap((each) => (each.refused ? [] : each.name));
    expect(
      Object.values(SUPPORTED)
        .flat()
        .filter((word) => !names.some((name) => name.includes(word))),
    ).toEqual([]);
  });

  it.each(Object.entries(REFUSED))('refuses %s with a place and a remedy', (_, refusals) => {
    for (const [message, body, before = ''] of refusals) {
      const text = `${before}\n__global__ void k(const float* x, float* y) {\n${body}\n}\n`;
      const diagnostic = {
        message: expect.stringMatching(message),
        location: expect.objectContaining({ file: 'k.cu' }),
        remedy: expect.stringMatching(/\w/),
      };
      let error: unknown;
      try {
        differentiate({ path: 'k.cu', text }, { kernels: ['k'] });
      } catch (thrown) {
        error = thrown;
      }
      expect(error, body).toBeInstanceOf(CompileError);
      expect(error, body).toMatchObject({
        failure: 'unsupported',
        diagnostics: expect.arrayContaining([expect.objectContaining(diagnostic)]),
      });
    }
  });
});
