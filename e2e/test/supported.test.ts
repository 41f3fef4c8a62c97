// Holds docs/supported-cuda.md to its word: a supported row names cases that run, and a refused one is tried here.
import { differentiate } from '@kerngrad/cli';
import { CompileError } from '@kerngrad/ir';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { E2E_FOLDER, casesIn, readCases } from '../src/cases';

type Options = Parameters<typeof differentiate>[1];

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
  Destructors: ['classes/destructors'],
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
  'Atomic sums': ['memory/atomic_scatter', 'order/by_references', 'order/atomic_objects', 'shared/carved_histogram'],
  'Slots from a counter, and maxima': ['order/compact', 'order/scatter_max', 'order/largest'],
  'Math functions': ['math/', 'expressions/pointer_outputs'],
  '`half` and `bfloat16`': ['half/', 'libraries/half_pairs'],
  '8-bit floats': ['dispatch/eight_bits'],
  Textures: ['textures/line', 'textures/colours', 'textures/layers', 'textures/projector'],
  Surfaces: ['surfaces/edges', 'surfaces/blur', 'surfaces/slices', 'surfaces/swapped'],
  'Inline PTX': ['ptx/approximations', 'ptx/hinted', 'ptx/tensor_cores'],
  '`wmma`': ['wmma/product', 'wmma/tensor_floats', 'wmma/two_layers', 'wmma/layouts'],
  'Asynchronous copies': ['ptx/pipelined', 'ptx/copied_by_groups'],
  'Cooperative groups': ['libraries/tiles', 'libraries/group_reductions', 'libraries/wide_tiles'],
  "The grid's barrier": ['grid/mirrored', 'grid/normalized', 'grid/swapped'],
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
  Eigen: ['eigen/kernels/vectors', 'eigen/kernels/matrices', 'eigen/kernels/rotations'],
  "PyTorch's packed accessors": ['torch/accessors'],
  "PyTorch's kernel helpers": ['torch/scatter', 'torch/half_math', 'torch/tensor_info'],
  '`kerngrad::stop_gradient`': ['libraries/stopped'],
  'Host code in the same file': ['host_code/'],
};

/**
 * What the message says, and the statements of a kernel `k(const float* x, float* y)`, after any declarations and a `@`.
 * `«a|b»` is `a` in the source that is refused, and `b` once the remedy is followed, with these options.
 */
type Refusal = readonly [message: RegExp, source: string, options?: Options];

const FORWARD: Options = { modes: ['forward'] };

const REFUSED: Readonly<Record<string, readonly Refusal[]>> = {
  'Recursion of unknown depth': [
    [/recursion/, '__device__ float f(float v) { return v > 1 ? f(v / 2) : v; } @ *y = f(*x);', { recursionDepth: 4 }],
  ],
  'Backward `goto`': [
    [/goto/, '«again: *y *= *x; if (*y > 1) goto again;|do *y *= *x; while (*y > 1);»'],
    [/goto/, '«goto inside; if (*x > 0) { inside: *y = *x; }|if (true) *y = *x;»'],
    [
      /label/,
      'switch (threadIdx.x) { case 0: «if (*x > 0) { case 1: *y = *x; }|if (*x <= 0) break; case 1: *y = *x;» }',
    ],
  ],
  'Targets that are not known': [
    [
      /no function that this pointer/,
      '__device__ float f(float v) { return v; } __device__ float (*table[2])(float)«| = {f, f}»; @ *y = table[0](*x);',
    ],
  ],
  'Other PTX': [
    [
      /mbarrier.init/,
      '\n#ifndef PLAIN\nasm volatile("mbarrier.init.shared.b64 [%0], 1;" :: "r"(0));\n#else\n__syncthreads();\n#endif',
      { defines: { PLAIN: '1' } },
    ],
    [/again:/, '«asm volatile("{ .reg .pred p; again:@p bra again; }");|while (*y > 1) *y /= 2;»'],
  ],
  'Functions without a definition': [
    [
      /next.*effects/,
      '__device__ float next(int)«| __attribute__((const))»; @ for (int i = 0; i < 40; i++) *y *= *x * next(i);',
    ],
    [/bend/, '__device__ float bend(float v)« __attribute__((const));|{ return v * v; }» @ *y = bend(*x);'],
  ],
  'Packed structs': [
    [/bit-fields/, 'struct S { char c; «int|char» a : 3; }; @ S s; s.a = 9; *y = *x * s.a;'],
    [
      /packed/,
      'struct __attribute__((packed)) S { «char a; int b;|int b; char a[4];» }; __device__ S s; @ *y = *x * s.b;',
    ],
  ],
  'Temporaries with destructors': [
    [/temporary/, 'struct S { float* p; __device__ ~S() { *p *= 2; } }; @ «auto s = S{y}|S s{y}»; *y = *x;'],
    [
      /in a block/,
      'struct S { float* p; __device__ ~S() { *p *= 2; } }; @ «if (S s{y}; *x > 0)|{ S s{y}; if (*x > 0)» *y = *x;«|}»',
    ],
  ],
  'Dynamic allocation': [
    [/new/, 'float« *p = new float[4]| p[4]»;'],
    [/malloc/, 'float« *p = (float*)malloc(16)| p[4]»;'],
  ],
  'Mutable `static` locals': [
    [/static/, '«|__device__ int calls;» @ «static int calls;|» *y = *x * calls; calls = 1;'],
  ],
  'Host variables': [[/host variable/, '«|constexpr» float scale = 2; @ *y = *x * scale;']],
  'Other uses of `...`': [
    [/'\.\.\.'/, '__device__ float first(float v, «...|int») { return v; } @ *y = first(*x, 1);'],
    [
      /capturing/,
      'template <class... T> __device__ float sum(T... v) { return «[&]|[](T... v)» { return (v + ...); }(«|v...»); } @ *y = sum(*x);',
    ],
  ],
  'Rare syntax': [
    [/statement expressions/, '*y = «({ float v = *x; v * v; })|[&] { float v = *x; return v * v; }()»;'],
    [/middle operand/, '*y = *x ?«| *x »: 1;'],
    [/decltype/, '«decltype(auto)|auto&» v = *x;'],
    [/pointers to members/, '«float float2::*part = &float2::x|auto part = [](float2& v) -> float& { return v.x; }»;'],
    [/exceptions/, '«try {|» *y = *x; «} catch (int) {}|»'],
  ],
  '`long double`': [[/long double/, '«long |»double v = *x;']],
  'Cube maps, mipmaps and gathers': [
    [/four texels/, '*y = *x * «tex2Dgather<float4>(0, 0, 0).x|tex2D<float>(0, 0, 0)»;'],
    [/cube map/, '*y = *x * «texCubemap<float>(0, 1, 0, 0)|tex2DLayered<float>(0, 0, 0, 1)»;'],
    [/mipmap/, '*y = *x * «tex2DLod|tex2DLayered»<float>(0, 0, 0, 1);'],
  ],
  'Other libraries': [
    [
      /not square/,
      'using namespace nvcuda::wmma; @ fragment<accumulator, «32, 8|16, 16», 16, float> c; load_matrix_sync(c, x, 16, mem_row_major);',
    ],
    [/size is not fixed/, '*y = Eigen::Map<const Eigen::«VectorXf>(x, 3)|Vector3f>(x)».sum();'],
    [
      /ROW_MAJOR/,
      '«#define EIGEN_DEFAULT_TO_ROW_MAJOR|» @ Eigen::Matrix<float, 2, 2«|, Eigen::RowMajor»> m(x); *y = m(0, 1);',
    ],
    ...[
      'a = a.transpose()«|.eval()»',
      'a += «a.transpose()|a.transpose().eval()»',
      'a = (2 * a).transpose()«|.eval()»',
      'a = a.inverse()«|.eval()»',
      'a.noalias() = (a * b)«|.eval()»',
      'a.noalias() += (b * a)«|.eval()»',
      'a.row(0) = a.col(1)«|.eval()»',
      'a.col(0).tail<2>() = a.col(0).head<2>()«|.eval()»',
      'a.diagonal() = (a * b).diagonal()«|.eval()»',
      'a = (b.col(0).asDiagonal() * a.transpose())«|.eval()»',
    ].map((line) => [/already have overwritten/, `Eigen::Matrix3f a(x), b(x + 9); ${line}; *y = a.norm();`]),
    [/pi_v/, '*y = *x * «std::numbers::pi_v<float>|3.14159265f»;'],
    [/std::min/, '*y = «std::min(*x, *y, std::less<float>())|*y < *x ? *y : *x»;'],
    [/thrust/, '*y = «thrust::reduce(thrust::seq, x, x + 2)|x[0] + x[1]»;'],
  ],
  'Other uses of groups': [
    [
      /wider than a warp/,
      'using namespace cooperative_groups; @ *y = inclusive_scan(tiled_partition<«64|32»>(this_thread_block()), *x);',
    ],
    [
      /may skip/,
      'auto grid = cooperative_groups::this_grid(); if (blockIdx.x > 0) { *y = *x; «|}» grid.sync(); «}|» y[1] = *y; grid.sync();',
    ],
  ],
  'Locks and flags in reverse mode': [
    [/waits/, '__device__ int lock; @ while (atomicExch(&lock, 1)) {} *y *= *x; atomicExch(&lock, 0);', FORWARD],
    [
      /waits/,
      '__device__ int arrived; @ «atomicAdd(&arrived, 1); while (atomicAdd(&arrived, 0) < 2) {}|__syncthreads();» *y = *x;',
    ],
    [/waits/, '__device__ int go; @ while (!__ldcg(&go)) {} *y *= *x; go = 0;', FORWARD],
    [
      /waits/,
      '__device__ volatile int turn; @ while (turn != threadIdx.x) {} *y *= *x; turn = threadIdx.x + 1;',
      FORWARD,
    ],
  ],
  'Launches from device code': [[/launching/, '__global__ void child(float*); @ «child<<<1, 1>>>(y);|»']],
};

const SURFACE = '__global__ void k(const float* x, float* y, cudaSurfaceObject_t s, const cudaSurfaceObject_t* all) {';
const TICKET =
  '__device__ unsigned done; @ y[1 + blockIdx.x] = *x; __threadfence(); if (atomicInc(&done, 1) == 1) *y = y[1] * y[2];';

/** The refusals that have no row, each by the remedy that is followed. */
const OTHERS: readonly Refusal[] = [
  [/which surface/, `${SURFACE} surf1Dwrite(*x, «*all|s», 0); }`],
  [/cube map/, `${SURFACE} «surfCubemapwrite|surf2DLayeredwrite»(*x, s, 0, 0, 1); }`],
  [
    /which texture|size and modes/,
    '__global__ void k(const float* x, float* y, cudaTextureObject_t«*|» t) { *y = tex1D<float>(«*|»t, *x); }',
  ],
  [/another block/, TICKET, { modes: ['pullback'] }],
  [/another block/, TICKET, FORWARD],
  [/order of the threads/, '__device__ int n; @ y[atomicAdd(&n, 1)] = *x;', { modes: ['pullback'] }],
  [/order of the threads/, '__device__ int n; @ for (int i = 0; i < 40; i++) y[atomicAdd(&n, 1)] = x[i];', FORWARD],
  [/largest value/, 'atomicMax((int*)y, __float_as_int(*x));', { modes: ['pullback'] }],
  [/another way/, 'atomicMax((int*)y, __float_as_int(*x)); «y[1] = *y;|»', FORWARD],
  [/atomicExch/, '«atomicExch|atomicAdd»(y, *x);'],
  [
    /atomicAdd of vectors/,
    'float2 v = {*x, *x}; «y[2] = 0 * atomicAdd((float2*)y, v).x;|atomicAdd(y, v.x); atomicAdd(y + 1, v.y);»',
  ],
  [
    /producers/,
    '__shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> s; cuda::make_pipeline(cooperative_groups::this_thread_block(), &s«, 1|»); *y = *x;',
  ],
  [
    /partial warp/,
    'typedef cub::BlockScan<float, «40|64»> Scan; __shared__ Scan::TempStorage s; Scan(s).InclusiveSum(*x, *y);',
  ],
  [
    /fp8/,
    '*y = «float(__nv_fp8_e4m3(*x))|*x + (float(__nv_fp8_e4m3(kerngrad::stop_gradient(*x))) - kerngrad::stop_gradient(*x))»;',
  ],
  [/bits of active/, '*y = *x * __uint_as_float(__float_as_uint(«|kerngrad::stop_gradient»(*x)) * 2654435761u >> 2);'],
  [
    /part of an active float/,
    'float v = *x; «*y = v; ((char*)y)[0] = 0;|*y = __uint_as_float(__float_as_uint(v) & 0xffffff00);»',
  ],
  [/made from an integer/, '__device__ size_t at; @ *y = *(«(const float*)at|x + at / 4»);'],
  [
    /asm goto/,
    '«asm goto("bra %l0;" :::: done); *y = *x; done:;|int skips; asm("mov.b32 %0, 1;" : "=r"(skips)); if (!skips) *y = *x;»',
  ],
  [/declared twice/, 'asm("{ .reg .f32 t; } { .reg .f32 «t|u»; }"); *y = *x;'],
  [
    /address of/,
    '__device__ float wrapped(float v) { return sinf(v); } @ float (*f)(float) = «&sinf|&wrapped»; *y = f(*x);',
  ],
  [
    /virtual functions, whose/,
    'struct S { float a; __device__ virtual float f() const { return a; } }; __global__ void k(«S s|const float* x», float* y) { «|S s; s.a = *x;» *y = s.f(); }',
  ],
  [
    /other than the first/,
    'struct A { float a; }; struct B { float b; }; struct C : A«, B {}| { B part; }»; @ C c; B* p = &c«|.part»; p->b = *x; *y = p->b;',
  ],
  [/virtual base/, 'struct A { float a; }; struct B : «virtual|» A {}; @ B b; b.a = *x; *y = b.a;'],
  [/two fields/, 'struct A { float a; }; struct B : A { float «a|b»; }; @ B b; b.a = *x; *y = b.a;'],
  [
    /variable template/,
    '«template <class T> constexpr T one = 1; template <> constexpr float one<float> = 2;|template <class T> struct One { static constexpr T is = 1; }; template <> struct One<float> { static constexpr float is = 2; };» @ *y = *x * «one<float>|One<float>::is»;',
  ],
  [/literal/, '*y = *x * «2.0_m|float(2.0)»;'],
  [/own initializer/, 'float v« = (|; »v = *x«, v)|»; *y = v;'],
  [/declared as a function/, 'float2 v«()|»; *y = *x;'],
  [/must be an array/, 'extern __shared__ float s«|[]»; *y = *x;'],
  [/memset/, '«memset(y, 1, 8);|for (int i = 0; i < 2; i++) y[i] = 2.4e-38f;»'],
  [/takes values/, '*y = «*kerngrad::stop_gradient(x)|kerngrad::stop_gradient(*x)» * *x;'],
  [
    /larger than 4/,
    '«*y = Eigen::Matrix<float, 5, 5>(x).determinant();|*y = 1; for (int i = 0; i < 5; i++) *y *= x[6 * i];»',
  ],
];

function kernelOf(source: string, side: '$1' | '$2') {
  const parts = source.replace(/«([^|]*)\|([^»]*)»/g, side).split(' @ ');
  const body = parts.pop() ?? '';
  if (body.includes('__global__ void k(')) return { path: 'k.cu', text: body };
  return { path: 'k.cu', text: `${parts.join()}\n__global__ void k(const float* x, float* y) {\n${body}\n}\n` };
}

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
    const cases = [...readCases(), ...casesIn(join(E2E_FOLDER, 'test/eigen/kernels.cu'))];
    const names = cases.flatMap((each) => (each.refused ? [] : each.name));
    expect(
      Object.values(SUPPORTED)
        .flat()
        .filter((word) => !names.some((name) => name.includes(word))),
    ).toEqual([]);
  });

  it.each([...Object.entries(REFUSED), ...OTHERS.map((each) => [each[0].source, [each]] as const)])(
    'refuses %s with a place and a remedy that works',
    (_, refusals) => {
      for (const [message, body, options] of refusals) {
        const diagnostic = {
          message: expect.stringMatching(message),
          location: expect.objectContaining({ file: 'k.cu' }),
          remedy: expect.stringMatching(/\w/),
        };
        let error: unknown;
        try {
          differentiate(kernelOf(body, '$1'), { kernels: ['k'] });
        } catch (thrown) {
          error = thrown;
        }
        expect(error, body).toBeInstanceOf(CompileError);
        expect(error, body).toMatchObject({
          failure: 'unsupported',
          diagnostics: expect.arrayContaining([expect.objectContaining(diagnostic)]),
        });
        expect(() => differentiate(kernelOf(body, '$2'), { kernels: ['k'], ...options }), body).not.toThrow();
      }
    },
  );
});
