import { CompileError, allOps, functionById, printModule, verifyModule, type Diagnostic } from '@kerngrad/ir';
import { describe, expect, it } from 'vitest';
import { readModule, type ReadOptions } from '../src';
import { LIMITS } from '../src/limits';

function read(text: string, options: ReadOptions = {}) {
  const result = readModule({ path: 'k.cu', text }, options);
  verifyModule(result.module);
  return result;
}

function failureOf(text: string, options: ReadOptions = {}): CompileError {
  try {
    read(text, options);
  } catch (error) {
    if (error instanceof CompileError) return error;
    throw error;
  }
  throw new Error('the source was accepted');
}

const kernel = (body: string, name = 'k') => `__global__ void ${name}(const float* x, float* y) {\n${body}\n}\n`;
const COPY = kernel('y[0] = x[0];');
const entriesOf = (text: string, options?: ReadOptions) => read(text, options).module.entries;

const brief = ({ module }) => printModule(module, { brief: true });

describe('entries', () => {
  it('takes the functions of the file with floating-point inputs and outputs', () => {
    const text = `#include "other.cuh"
      __device__ float value(float v) { return v; }
      __device__ void reference(float v, float& r) { r = v; }
      __device__ int no_output(float v) { return v; }
      __device__ float no_input(int i) { return i; }
      __global__ void only_reads(const float* x, int* n) { *n = *x; }
      float host(float v) { return v; }
      __device__ float prototype(float);
      ${COPY}`;
    const readFile = () => '__device__ float included(float v) { return v; }';
    expect(entriesOf(text, { readFile })).toEqual(['value', 'reference', 'k']);
  });

  const TEMPLATE = 'namespace a { template <class T, int N = 2> __global__ void t(T* y) { *y *= N; } }\n';
  it.each([
    ['float and double', '', undefined, ['a::t<float,2>', 'a::t<double,2>']],
    ['a launch', 'void f() { a::t<float, 1 + 2><<<1, 1>>>(0); }', undefined, ['a::t<float,3>']],
    [
      'an explicit instantiation',
      'namespace a { template __global__ void t(double*); }',
      undefined,
      ['a::t<double,2>'],
    ],
    ['a name', '', ['a::t<double, 5>'], ['a::t<double,5>']],
    ['a name without its namespace', '', ['t<half>'], ['a::t<__half,2>']],
  ])('instantiates a template for %s', (_, more, kernels, expected) => {
    expect(entriesOf(TEMPLATE + more, { kernels })).toEqual(expected);
  });

  it('leaves out a guessed instance that is not valid', () => {
    const text = 'template <class T> __global__ void t(T* y) { float* p = y; *p *= 2; }';
    expect(entriesOf(text)).toEqual(['t<float>']);
  });

  it('suggests the nearest name', () => {
    const error = failureOf(kernel('', 'advect'), { kernels: ['advcet'] });
    expect(error).toMatchObject({ failure: 'usage', diagnostics: [{ remedy: expect.stringContaining("'advect'?") }] });
  });

  it('asks for the arguments of a template that it cannot guess', () => {
    const error = failureOf('template <int N> __global__ void t(float* y) { *y *= N; }', { kernels: ['t'] });
    expect(error.diagnostics[0]?.remedy).toContain("--kernel 't<4>'");
  });

  it('skips what is refused, with a warning, when that is allowed', () => {
    const warnings: Diagnostic[] = [];
    const text = kernel('asm("exit;");', 'bad') + COPY;
    expect(entriesOf(text, { allowUnsupported: true, warn: (each) => warnings.push(each) })).toEqual(['k']);
    expect(warnings).toMatchObject([{ severity: 'warning', message: expect.stringContaining("'bad'") }]);
    expect(failureOf(kernel('y[0] = ;'), { allowUnsupported: true }).failure).toBe('invalid');
  });
});

describe('code that is not reached', () => {
  it.each([
    '#include <missing/header.h>\n#include "absent.h"',
    'int main() { std::vector<int> v(3; k<<<1, 2>>>(a, b); @ }',
    'REGISTER_KERNEL(k)\nPYBIND11_MODULE(name, m) { m.def("f", &f); }',
    'template <class... A> struct Host : virtual Base<A...> { ~Host(); };',
    'std::ostream& operator<<(std::ostream&, const Unknown&);',
    '__global__ void declared_only(Unknown*, const Other);',
    'typedef void (*Callback)(int); static std::map<int, std::pair<int, int>> table = {{1, {2, 3}}};',
  ])('does no harm: %s', (text) => {
    expect(entriesOf(`${text}\n${COPY}`)).toEqual(['k']);
  });
});

describe('diagnostics', () => {
  it.each([
    ['y[0] = x[0] +;', 'invalid', /syntax error: unexpected ';'/, 14],
    ['float speed = 1; y[0] = sped;', 'invalid', /'sped' is not declared/, 25],
    ['x[0] = 1;', 'invalid', /cannot assign to a 'const float'/, 6],
    ['float2 v; y[0] = v.z;', 'invalid', /no member 'z'/, 20],
    ['y[0] = x[0] % 2;', 'invalid', /no operator % takes \(float, int\)/, 13],
    ['y[0] = sinf(x);', 'invalid', /no 'sinf' takes \(const float\*\)/, 8],
    ['float v[threadIdx.x];', 'invalid', /not a constant expression/, 9],
    ['break;', 'invalid', /not inside a loop/, 1],
    ['float v = v + 1;', 'unsupported', /its own initializer/, 11],
  ])('%s', (body, failure, message, column) => {
    expect(failureOf(kernel(body))).toMatchObject({
      failure,
      diagnostics: [{ message: expect.stringMatching(message), location: { file: 'k.cu', line: 2, column } }],
    });
  });

  it('reports several faults, but not those that follow from one', () => {
    const text = kernel('Unknown a;\ny[0] = a.b;\ny[1] = nothing;') + kernel('y[0] = other;', 'second');
    expect(failureOf(text).diagnostics.map(({ location }) => location?.line)).toEqual([2, 4, 7]);
  });

  it.each([
    'y[0] = helper(x[0]);',
    'KERNEL_LOOP(i, 4) { y[i] = x[i]; }',
    'lib::vec3 v;',
    'using V = lib::vec<3>;',
    'typedef Box<lib::pair<int, int>, 2> B;',
  ])('blames a missing header for %s', (body) => {
    expect(failureOf(`#include "lib.h"\n${kernel(body)}`)).toMatchObject({
      failure: 'unsupported',
      diagnostics: [{ remedy: expect.stringMatching(/lib\.h.*-I/) }],
    });
  });

  it("places the prelude's operations at the user's call", () => {
    const { functions } = read(kernel('y[0] = make_float2(x[0], 1).x;')).module;
    expect(new Set(functions.flatMap(({ body }) => allOps(body)).map(({ location }) => location.file))).toEqual(
      new Set(['k.cu']),
    );
  });
});

describe('the prelude', () => {
  it("leaves a library's name to a variable", () => {
    expect(entriesOf(`__constant__ float thrust, at;${kernel('*y = *x * thrust * at;')}`)).toEqual(['k']);
  });

  it("has PyTorch's macros only after one of its headers", () => {
    const text = `C10_LAUNCH_BOUNDS_1(128) ${kernel('CUDA_KERNEL_LOOP(i, 9) { y[i] = x[i]; }')}`;
    const func = functionById(read(`#include <ATen/ATen.h>\n${text}`).module, 'k');
    expect(func.launchBounds).toEqual([128]);
    expect(allOps(func.body).filter(({ kind }) => kind === 'loop')).toHaveLength(1);
    expect(failureOf(`#include "other.h"\n${text}`, { kernels: ['k'] }).message).toMatch(/not declared/);
  });

  it("counts bits in constants, as GCC's built-ins do", () => {
    const claim = '__builtin_ctz(40) == 3 && __builtin_clz(40) == 26 && __builtin_popcountll(~0ull) == 64';
    expect(entriesOf(kernel(`static_assert(${claim}); *y = *x;`))).toEqual(['k']);
  });

  it.each([
    ['float f(int);', [], 'unknown'],
    ['float f(int) __attribute__((const));', [], 'none'],
    ['float f(int);', [{ name: 'f' }], 'none'],
  ])('trusts an undefined function only on a promise: %s %j', (declaration, rules, effect) => {
    const { module } = read(`__device__ ${declaration}${kernel('*y = *x * f(1);')}`, { rules });
    expect(allOps(functionById(module, 'k').body).filter(({ kind }) => kind === 'primitive')).toMatchObject([
      { effect },
    ]);
  });
});

describe('limits', () => {
  const deep = LIMITS.nesting + 1;
  it.each([
    ['parentheses', kernel(`y[0] = ${'('.repeat(20 * deep)}x[0]${')'.repeat(20 * deep)};`)],
    ['blocks', kernel('{'.repeat(deep) + '}'.repeat(deep))],
    ['namespaces', 'namespace a {'.repeat(deep) + '}'.repeat(deep)],
    ['prefix operators', kernel(`y[0] = ${'- '.repeat(5000)}x[0];`)],
    ['class templates', `template <int N> struct A { static const int v = A<N + 1>::v; };${kernel('*y = A<0>::v;')}`],
    [
      'function templates',
      `template <int N> __device__ float f(float v) { return f<N + 1>(v); }${kernel('*y = f<0>(*x);')}`,
    ],
    [
      'type names',
      `template <class A, class B> struct P { typedef typename P<P, P>::T T; };${kernel('P<int, int>::T v;')}`,
    ],
    ['constant objects', kernel('constexpr float v[20000] = {};')],
  ])('refuses too much of %s', (_, text) => {
    expect(failureOf(text).failure).toBe('unsupported');
  });

  it('gives up on a constant expression that never ends', () => {
    const text = `constexpr int f() { while (true) {} return 1; }${kernel('float v[f()];')}`;
    expect(failureOf(text).message).toMatch(/constant expression/);
  });

  it('takes a sum of thousands of terms', () => {
    const { body } = functionById(read(kernel(`y[0] = x[0]${' + 2 * x[0]'.repeat(5000)};`)).module, 'k');
    expect(allOps(body).filter((op) => op.kind === 'binary' && op.operator === 'add')).toHaveLength(5000);
  });
});

describe('files as editors save them', () => {
  const clean = `#define TWICE(v) \\\n  (2 * (v))\n${kernel('y[0] = TWICE(x[0]); // note')}`;
  const bytes = (text: string, encoding: BufferEncoding) => Buffer.from(text, encoding);
  it.each([
    ['a BOM', bytes(`\ufeff${clean}`, 'utf8')],
    ['CRLF', bytes(clean.replaceAll('\n', '\r\n'), 'utf8')],
    ['tabs and no final newline', bytes(clean.replaceAll('  ', '\t').trimEnd(), 'utf8')],
    ['Latin-1', bytes(clean.replace('note', 'côté'), 'latin1')],
    ['Korean and emoji', bytes(clean.replace('note', '주석 🎉'), 'utf8')],
  ])('reads %s', (_, saved) => {
    expect(brief(read(new TextDecoder().decode(saved)))).toBe(brief(read(clean)));
  });
});

describe('what the emitter is told', () => {
  it('spells a function only where a call reaches exactly it', () => {
    const text = `namespace a { template <class T> __device__ T f(T v) { return v; } }
      __device__ float g(float* p) { return 1; }
      __device__ float g(const float* p) { return 2; }
      ${kernel('*y = a::f(*x) + g(x) + [] { return 1; }();')}`;
    const { functions } = read(text, { kernels: ['k'] }).module;
    expect(functions.map(({ spelling }) => spelling)).toEqual(['a::f<float>', undefined, undefined, 'k']);
  });

  it("keeps a template's signature as it was written", () => {
    const text = `template <class T> struct V { typedef T E; };
      template <typename T, int N = 3> static __device__ T f(const T (&x)[N], typename V<T>::E* p, T k = 2) { return k; }`;
    const func = functionById(read(text, { kernels: ['f<double>'] }).module, 'f<double,3>');
    expect(func.template).toEqual({
      parameters: 'typename T, int N = 3',
      arguments: ['double', '3'],
      genericResult: 'T',
    });
    expect(func.params.map(({ generic }) => generic)).toEqual(['const T (&)[N]', 'typename V<T>::E*', 'T']);
    expect(func.params[2]?.defaultArgument).toBe('2');
  });

  it('keeps volatile on shared memory, and loop hints', () => {
    const text = kernel(
      '__shared__ volatile float s[4]; const int n = 2;\n#pragma unroll (n * 2)\nfor (;;) *y = s[0];',
    );
    const ops = allOps(functionById(read(text).module, 'k').body);
    expect(ops.find((op) => op.kind === 'alloc' && op.space === 'shared')?.results[0]?.type).toMatchObject({
      volatile: true,
    });
    expect(ops.find(({ kind }) => kind === 'loop')).toMatchObject({ hints: { unroll: 4 } });
  });

  it('gives what a specialization and a class with host members need, and no more', () => {
    const text = `#include <vector>
      #include <thread>
      typedef float Real;
      struct Model { struct Part { Real k; }; std::vector<Part> parts; void load(); };
      typedef Real& (Model::*Getter)(int);
      void Model::load() { read_files(); }
      template <class T> __global__ void t(Model::Part p, T* y) {}
      template <> __global__ void t(Model::Part p, Real* y) { *y *= p.k; }`;
    const standalone = read(text, { kernels: ['t<float>'] }).standalone();
    expect(standalone).toMatch(/<vector>.*template <class T> __global__/s);
    expect(standalone).not.toMatch(/<thread>|Getter|read_files/);
  });

  it('gives the source of the template arguments that were asked for', () => {
    const text = `struct Unused {};
      struct Shape { static constexpr int step = 1; };
      template <class T, class S> __global__ void t(const T* x, T* y) { *y = x[S::step]; }`;
    const standalone = read(text, { kernels: ['t<c10::Half, Shape>'] }).standalone();
    expect(standalone).toMatch(/ATen\.h.*struct Shape/s);
    expect(standalone).not.toContain('Unused');
  });

  it('gives the source that the entries need, which reads as the whole file does', () => {
    const text = `#include <cuda_fp16.h>
      #define N 4
      namespace a { typedef struct Pair Pair; struct Pair { half u, v; }; constexpr int kUnused = 1; }
      using namespace a;
      __device__ Pair operator-(Pair p) { return {p.v, p.u}; }
      int main() { return helper(); }
      ${kernel('#pragma unroll\nfor (int i = 0; i < N; i++) y[i] = (-Pair{x[i], - -1}).u;')}`;
    const whole = read(text);
    const standalone = whole.standalone();
    expect(standalone).toContain('#include <cuda_fp16.h>');
    expect(standalone).not.toMatch(/main|kUnused/);
    expect(brief(read(standalone))).toBe(brief(whole));
  });
});
