// An output builds where the compiler reads the source as kerngrad did, and nowhere else.
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { differentiate, type DifferentiateOptions } from '../src';
import { readHeader } from '../src/files';
import { has, scratch } from './project';

const folder = scratch({
  'faster.h': '#include "fastest.h"',
  'fastest.h': '__device__ float g(float x) { return 3 * x; }',
  'lib/options.h': '#define SQUARE 1',
  'other/options.h': '#define SQUARE 0',
  'later.h': '#ifndef LATER_H\n#define LATER_H\nint later();\n#endif',
  'tile.h': '#ifndef TILE\n#define TILE 1\n#endif',
});
afterAll(folder.remove);

const f = (body: string) => `\n__device__ float f(float x) {\n${body}\n}\n`;
const choice = (condition: string) => f(`#if ${condition}\nreturn x * x;\n#else\nreturn x;\n#endif`);

function generate(text: string, options: DifferentiateOptions = {}) {
  const source = { path: join(folder.cwd, 'k.cu'), text };
  const result = differentiate(source, { kernels: ['f'], modes: ['forward'], readFile: readHeader, ...options });
  folder.write('k.cu', text);
  folder.write('k.ad.cuh', result.code);
  folder.write('main.cu', `${options.standalone ? '' : '#include "k.cu"\n'}#include "k.ad.cuh"\n`);
  return result;
}

/** `builds`, `stopped` by one of our assertions, or the compiler's other complaints. */
function outcome(compiler: string, flags: string): string {
  const { status, stderr } = folder.exec(compiler, [...flags.split(' ').filter(Boolean), 'main.cu']);
  return status === 0 ? 'builds' : /error.*kerngrad assumed/.test(stderr) ? 'stopped' : stderr;
}

const gcc = (flags: string) =>
  outcome('g++', `-std=c++17 -fsyntax-only -xc++ -D__device__= -D__host__= -D__noinline__= ${flags}`);

interface Example {
  readonly source: string;
  readonly options?: DifferentiateOptions;
  /** Flags of builds, other than the one with none if `options` has no `defines`. */
  readonly builds?: readonly string[];
  readonly stopped?: readonly string[];
}

const ARCH = (number: number) => `-D__CUDA_ARCH__=${number}`;
const GENERIC = 'template <class T> __device__ T g(T x) { return 2 * x; }\n';

const SQUARING_ASSERT = `#include <assert.h>
  __device__ bool square(float& x) { x *= x; return true; }${f('assert(square(x));\nreturn x;')}`;

const LOCAL_STRUCT = f('struct L { char tag; int n; };\nreturn sizeof(L) * x;');

const EXAMPLES: Record<string, Example> = {
  'a branch in a function': { source: choice('ORDER > 2'), builds: ['-DORDER=2'], stopped: ['-DORDER=3'] },
  'a statement that was skipped': { source: f('#ifdef TWICE\nx *= 2;\n#endif\nreturn x;'), stopped: ['-DTWICE'] },
  'a chain of branches': {
    source: f('#if A || B\nreturn 1 + x;\n#elif C\nreturn 2 * x;\n#elif D\nreturn x;\n#endif'),
    options: { defines: { C: '1' } },
    builds: ['-DC=2 -DD'],
    stopped: ['-DC -DB', '-DD'],
  },
  'values from flags': {
    source: f('return SCALE * ACT((REAL)x, 1);'),
    options: { defines: { SCALE: '2.5f', REAL: 'double', 'ACT(v, k)': '(v * v + k)' } },
    builds: ['-DSCALE=2.5f -DREAL=double -DACT(a,b)=(a*a+b)'],
    stopped: ['-DSCALE=2.6f -DREAL=double -DACT(a,b)=(a*a+b)', '-DSCALE=2.5f -DREAL=double -DACT(a,b)=(a*b+b)'],
  },
  'a default, used through a constant and another macro': {
    source: `#include "tile.h"\n#define AREA (TILE * TILE)\nconstexpr int area = AREA;${f('return area * x;')}`,
    builds: ['-DTILE=1'],
    stopped: ['-DTILE=2'],
  },
  'a type': {
    source: `#ifdef WIDE\ntypedef double real;\n#else\ntypedef int real;\n#endif${f('return x * (real)2.5;')}`,
    stopped: ['-DWIDE'],
  },
  'a macro that comes out the same': {
    source: `#if LEVEL == 1\n#define K 2\n#elif LEVEL == 2\n#define K 3\n#else\n#define K 2\n#endif${f('return K * x;')}`,
    builds: ['-DLEVEL=1'],
    stopped: ['-DLEVEL=2'],
  },
  'a macro that is gone by the end': {
    source: `#ifdef BIG\n#define K 9\n#else\n#define K 2\n#endif\n#define IS_ODD (K % 2 || ODD)${choice('IS_ODD')}#undef K\n#undef IS_ODD`,
    stopped: ['-DBIG', '-DODD'],
  },
  'the guard of a later header': {
    source: `${choice('defined(LATER_H) || OTHER')}#include "later.h"`,
    stopped: ['-DOTHER'],
  },
  'a guard that holds a version': {
    source: `#ifndef SETUP\n#define VERSION 2\n#define SETUP VERSION\n#define K 3${f('return K * x;')}#undef K
      #elif SETUP != VERSION\n#error another version\n#endif`,
  },
  'a macro that is cleared, used and cleared again': {
    source: `#ifdef SQ\n#undef SQ\n#endif\n#define SQ(v) v * v${f('return SQ(x);')}#undef SQ`,
    builds: ['-DSQ=1'],
  },
  'a name that is cleared of macros': {
    source: `#ifdef g\n#undef g\n#endif\n${GENERIC}${f('return g(x);')}#define g 1`,
    builds: ['-Dg=h'],
  },
  'a default that is fixed beforehand': {
    source: `#undef TILE\n#include "tile.h"${f('return TILE * x;')}#undef TILE`,
    builds: ['-DTILE=2'],
  },
  'a macro that a missing header redefines': {
    source: `#define SQUARE 0\n#include <options.h>${f('return SQUARE * x;')}`,
    options: { defines: {} },
    builds: ['-Iother'],
    stopped: ['-Ilib'],
  },
  'a local struct': { source: LOCAL_STRUCT, stopped: ['-fpack-struct'] },
  'a local struct, standalone': { source: LOCAL_STRUCT, options: { standalone: true }, stopped: ['-fpack-struct'] },
  'a local struct that a condition packs': {
    source: `#ifdef TIGHT\n#pragma pack(push, 1)\n#endif${LOCAL_STRUCT}#ifdef TIGHT\n#pragma pack(pop)\n#endif`,
    stopped: ['-DTIGHT'],
  },
  'a local struct before packing that stays on': { source: `${LOCAL_STRUCT}#pragma pack(2)` },
  'a private struct': {
    source: `class alignas(8) A { struct P { char c; float v; }; const P* p; public: __device__ float at(int i) { return p[i].v; } };
      __device__ float f(float x, A& a) { return a.at(1) * x; }`,
    stopped: ['-fpack-struct=1'],
  },
  'a name that another build makes a macro': {
    source: `${GENERIC}#ifdef PLAIN\n#define g(x) x\n#endif${f('return g(x);')}`,
    stopped: ['-DPLAIN'],
  },
  'an overload in a header that was skipped': {
    source: `${GENERIC}#ifdef FAST\n#include "faster.h"\n#endif${f('return g(x);')}`,
    stopped: ['-DFAST'],
  },
  'a choice of namespace': {
    source: `namespace a { constexpr int k = 2; }\nnamespace b { constexpr int k = 3; }
      #ifdef B\nusing namespace b;\n#else\nusing namespace a;\n#endif${f('return k * x;')}`,
    stopped: ['-DB'],
  },
  "a branch in a macro's arguments": {
    source: `#define ID(v) v${f('return ID(x\n#ifndef LINEAR\n* x\n#endif\n);')}`,
    stopped: ['-DLINEAR'],
  },
  'members of a class': {
    source: `struct P { float a;\n#ifdef IO\nvoid print() {}\n#endif\nvoid log() {\n#ifdef LOUD\na = 1;\n#endif\n}
      #ifdef MORE\n__device__ operator float() { return a; }\n#endif\n};${f('P p{x};\nreturn p.a;')}`,
    builds: ['-DIO -DLOUD'],
    stopped: ['-DMORE'],
  },
  'guards, host code, other functions and hints': {
    source: `#ifndef K_CU\n#define K_CU\n#define N 3\n#ifndef REPEATS\n#define REPEATS 9\n#endif
      #ifdef INLINED\n#define HINT inline\n#else\n#define HINT\n#endif
      #ifdef OTHER\n__device__ float other(float x) { return REPEATS * x; }\n#endif
      HINT${f('#ifdef UNROLLED\n#pragma unroll\n#endif\nfor (int i = 0; i < N; i++) x *= x;\nreturn x;')}
      #ifdef MAIN\n#include <stddef.h>\nint main() { return REPEATS; }\n#endif\n#undef N\n#endif`,
    builds: ['-DMAIN -DREPEATS=2 -DOTHER -DINLINED -DUNROLLED'],
  },
  'a header that only the build finds': {
    source: `#if __has_include(<options.h>)\n#include <options.h>\n#endif${choice('SQUARE')}`,
    stopped: ['-Ilib'],
  },
  "a fallback that is not the library's value": {
    source: `#ifndef FLT_EPSILON\n#define FLT_EPSILON 1e-3f\n#endif${f('return FLT_EPSILON * x;')}`,
    stopped: [`${ARCH(900)} -include float.h`],
  },
  'an assert that only tests': {
    source: `#include <assert.h>${f('assert(x >= 0);\nreturn x;')}`,
    builds: ['-DNDEBUG'],
  },
  'an assert that computes': { source: SQUARING_ASSERT, stopped: ['-DNDEBUG'] },
  'an assert that would compute': {
    source: SQUARING_ASSERT,
    options: { defines: { NDEBUG: '1' } },
    builds: ['-DNDEBUG'],
    stopped: [''],
  },
  'a condition on the settings of another folder': {
    source: `#include <options.h>${choice('SQUARE')}`,
    options: { includeDirs: [join(folder.cwd, 'lib')], defines: {} },
    builds: ['-Ilib'],
    stopped: ['-Iother'],
  },
  'a value from there': {
    source: `#include "options.h"${f('return SQUARE * x;')}`,
    options: { includeDirs: [join(folder.cwd, 'lib')], defines: {} },
    builds: ['-Ilib'],
    stopped: ['-Iother'],
  },
  'a header that a macro names': {
    source: `#ifndef MODEL\n#define MODEL "lib/options.h"\n#endif\n#include MODEL${choice('SQUARE')}`,
    stopped: ['-DMODEL="other/options.h"'],
  },
  'the architecture': { source: choice('__CUDA_ARCH__ >= 900'), builds: [ARCH(900), ARCH(1200)], stopped: [ARCH(800)] },
  'another architecture': {
    source: choice('__CUDA_ARCH__ >= 900'),
    options: { arch: 'sm_80' },
    builds: [ARCH(750)],
    stopped: [ARCH(900)],
  },
  'the architecture as a value': {
    source: f('return __CUDA_ARCH__ * x;'),
    options: { defines: {} },
    builds: [ARCH(900)],
    stopped: [ARCH(800)],
  },
  'a standalone output, which minds only the architecture': {
    source: `#define NEW (__CUDA_ARCH__ >= FROM)${choice('NEW && defined(ON) && !OFF')}`,
    options: { standalone: true, defines: { FROM: '900', ON: '' } },
    builds: ['', `${ARCH(900)} -DOFF`],
    stopped: [ARCH(800)],
  },
  'a size': { source: `struct H { char tag; int n; };${f('return sizeof(H) * x;')}`, stopped: ['-fpack-struct'] },
  'a packed struct, copied': {
    source: `#pragma pack(push, 2)\nstruct H { char tag; int n; };\n#pragma pack(pop)${f('return sizeof(H) * x;')}`,
    options: { standalone: true },
  },
  'the sign of char': { source: f('return (char)200 * x;'), stopped: ['-funsigned-char'] },
  'the width of long': { source: f('return (1L << 40) % (long)x * x;'), stopped: ['-m32'] },
};

test.each(Object.entries(EXAMPLES))('%s', (_, { source, options, builds = [], stopped = [] }) => {
  generate(source, options);
  const right = [...(options?.defines ? [] : ['']), ...builds];
  expect([...right, ...stopped].map(gcc)).toEqual([...right.map(() => 'builds'), ...stopped.map(() => 'stopped')]);
});

test('an output that assumes nothing asserts nothing', () => {
  const hints = '#ifdef __CUDACC__\n#define HD __host__ __device__\n#else\n#define HD\n#endif';
  const fallback = '#ifndef M_PI\n#define M_PI 3.141592653589793\n#endif';
  const { code, diagnostics } = generate(`${hints}\n${fallback}\nHD${choice('defined(__CUDA_ARCH__)')}`);
  expect([code.includes('assumed'), diagnostics]).toEqual([false, []]);
});

describe('warns', () => {
  const warnings = (text: string) => generate(text).diagnostics.map(({ message }) => message);

  test.each(['<options.h>', '"options.h"'])('that a missing %s could have decided a condition', (header) => {
    expect(warnings(`#include ${header}${choice('SQUARE')}`)).toEqual([
      expect.stringContaining(`missing header ${header}`),
    ]);
    expect(gcc('-Ilib')).toBe('stopped');
  });

  test("but not for the system's headers, nor for host code", () => {
    expect(
      warnings(`#include <vector>\n#include <unistd.h>${choice('SQUARE')}#include <mpi.h>\n#if A\nint a;\n#endif`),
    ).toEqual([]);
  });
});

describe('a macro that a flag could change, and that the output cannot see', () => {
  const HIDDEN: Record<string, [source: string, name: string, options?: DifferentiateOptions]> = {
    'a default': [`#include "tile.h"${f('return TILE * x;')}#undef TILE`, 'TILE'],
    'a value from a flag': [`${f('return K * x;')}#undef K`, 'K', { defines: { K: '2' } }],
    'a switch that is cleared': [`${choice('SQUARE')}#undef SQUARE`, 'SQUARE'],
    'a switch that is set afterwards': [`${choice('SQUARE')}#define SQUARE 1`, 'SQUARE'],
    'a switch that sets itself': [f('#ifndef ONCE\n#define ONCE 1\nx *= 2;\n#endif\nreturn x;'), 'ONCE'],
    "a value beside another's default": [
      `#ifndef N\n#define N 1\n#define K 2\n#else\n#define K 3\n#endif${f('return K * x;')}#undef K`,
      'K',
    ],
  };

  test.each(Object.entries(HIDDEN))('is refused, unless the output is standalone: %s', (_, [source, name, options]) => {
    expect(() => generate(source, options)).toThrow(new RegExp(`flags could change '${name}'.* later at k.cu:\\d`));
    expect(generate(source, { ...options, standalone: true }).diagnostics).toEqual([]);
  });
});

test('a local struct is refused where missing headers could begin and end a packing', () => {
  expect(() => generate(`#include "begin.h"${LOCAL_STRUCT}#include "end.h"`)).toThrow(/'begin.h' could pack/);
  expect(generate(`#include "begin.h"\n#include "end.h"${LOCAL_STRUCT}`).code).toContain('Packing');
});

test('a standalone output is refused where a missing header could have decided, since no build would notice', () => {
  const alone = (text: string, more: DifferentiateOptions = {}) => generate(text, { standalone: true, ...more });
  const chosen = `#include <torch/extension.h>\n#include "options.h"${choice('SQUARE')}`;
  const defaulted = `#include <options.h>\n#include "tile.h"${f('return TILE * x;')}`;
  expect(() => alone(chosen)).toThrow(/'SQUARE'.*missing header "options.h"/);
  expect(() => alone(defaulted)).toThrow(/'TILE'.*missing header <options.h>/);
  expect(() => alone(`#include <torch/extension.h>${choice('TORCH_VERSION_MAJOR > 1')}`)).toThrow(/'TORCH_VERSION/);
  expect(alone(chosen, { undefines: ['SQUARE'] }).code).not.toContain('x * x');
  expect(alone(chosen, { includeDirs: [join(folder.cwd, 'lib')] }).code).toContain('x * x');
  expect(alone(`#include <torch/extension.h>\n#include "tile.h"${f('return TILE * x;')}`).diagnostics).toEqual([]);
});

test('a careful copy needs no more built-ins than its source does', () => {
  const { code } = generate(f('for (int i = 0; i < x; i++) x = x * x / (x + i);\nreturn x;'));
  expect(code).toContain('careful');
  expect(gcc('-U__noinline__')).toBe('builds');
});

test('macros may have the names of the helpers', () => {
  const macros = '#define times(a, b) a * b\n#define over /\n#define scale 0.5f\n#define all_finite 1';
  const loop = f('for (int i = 0; i < x; i++) x = times(scale, x) * x over (x + i);\nreturn x;');
  expect(generate(macros + loop).code).toMatch(/kerngrad::times[(<]/);
  folder.write('main.cu', '#include "k.cu"\n#include "k.ad.cuh"\nstatic_assert(times(scale, 4) over 2 == all_finite);');
  expect(gcc('')).toBe('builds');
});

test('a forced header is read first, and must exist', () => {
  const includes = [join(folder.cwd, 'lib/options.h')];
  generate(choice('SQUARE'), { includes });
  expect(['-include lib/options.h', ''].map(gcc)).toEqual(['builds', 'stopped']);
  expect(() => generate(choice('SQUARE'), { includes: ['none.h'] })).toThrow(/cannot find 'none.h'/);
  expect(() => generate(choice('SQUARE'), { arch: 'hopper' })).toThrow(/not an architecture/);
});

test.skipIf(!has('nvcc'))(
  'nvcc builds for several architectures, as long as they decide alike',
  { timeout: 120_000 },
  () => {
    const tile = '#if __CUDA_ARCH__ >= 800\n#define K 2\n#else\n#define K 3\n#endif\n#ifndef S\n#define S 1.5f\n#endif';
    generate(
      `${tile}\ntemplate <class T, int N> struct P { T a; float4 b; };${f('P<char, 1> p;\np.b.x = x;\nreturn K * S * p.b.x;')}`,
    );
    const both = '-gencode=arch=compute_80,code=compute_80 -gencode=arch=compute_90,code=compute_90';
    expect(outcome('nvcc', `-c ${both}`)).toBe('builds');
    expect(outcome('nvcc', '-ptx -arch=sm_75')).toBe('stopped');
  },
);
