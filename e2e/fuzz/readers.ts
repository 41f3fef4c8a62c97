import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseSpec, setUp, subjectOf } from '@kerngrad/check';
import { differentiate } from '@kerngrad/cli';
import { CompileError, at } from '@kerngrad/ir';
import { programFor } from './generate/arbitrary';
import { writeKernel } from './generate/kernel';
import { createDice } from './generate/tree';
import { inNamespace } from './launches';
import { mutate } from './mutate';
import { firstLinesOf, unlessItHangs } from './patience';

const MACROS = String.raw`#pragma once
#include <cmath>
#include "missing.h"
#define JOIN(a, b) a ## b
#define CALL(name, ...) JOIN(name, f)(__VA_ARGS__ __VA_OPT__(+ 0))
#define EACH(i, n) _Pragma("unroll") \
  for (int i = 0; i < (n); i++)
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 7 * 100 || !__has_include(<none.h>)
#define N (1 << 2)
#elif 'a' ? 0x1u : 2
#error no
#endif
#line 20
__global__ void kernel(const float* x, float* y) {
  EACH(i, N) y[threadIdx.x * N + i] = CALL(sin, x[i] * M_PI); /* R"(c)" */
}`;

const TEMPLATES = `namespace shapes {
enum Kind { flat, round = 3 };
template <typename T, int N = 2> struct Vec {
  T e[N];
  __device__ explicit Vec(T s) { for (auto& each : e) each = s; }
  __device__ T operator[](int i) const { return e[i]; }
};
struct Base { float gain; };
struct Scale : Base { __device__ float operator()(float v) const { return gain * v; } };
using Real = float;
constexpr int twice(int n) { return n > 0 ? 2 + twice(n - 1) : 0; }
__constant__ Real table[twice(2)];
template <class T> __device__ auto norm(const Vec<T>& v) -> decltype(v[0]) {
  if constexpr (sizeof(T) == 4) return sqrtf(v[0] * v[1]); else return static_cast<T>(v[0]);
}
}
extern "C" __global__ void __launch_bounds__(64) kernel(const float4* x, float* __restrict__ y, shapes::Kind kind) {
  using namespace shapes;
  float4 q = x[threadIdx.x];
  Scale scale{{table[1]}};
  y[threadIdx.x] = kind == flat ? scale((&q.x)[2]) : norm(Vec<Real>(q.w));
}
int main() { kernel<<<1, 64>>>(nullptr, nullptr, shapes::flat); }`;

const SAXPY = '__global__ void saxpy(int n, const double* x, double* y) { y[threadIdx.x] += n * x[threadIdx.x]; }';

const SPEC = `{
  "version": 1, // a comment
  kernel: "saxpy", wrt: ["x"], of: "y", grid: "(n + 31) / 32", block: [32, 1], seed: 7, tolerance: 1e-8,
  args: { n: 40, x: "[2 * n] -1..1", y: [1, 2.5, "n - 3"] },
}`;

const NPY_HEADER = "{'descr': '<f8', 'fortran_order': True, 'shape': (2, 3), }\n";
const NPY = `\x93NUMPY\x01\0${String.fromCharCode(NPY_HEADER.length)}\0${NPY_HEADER}${'\0\0\0\0\0\0\xf0?'.repeat(6)}`;

function compile(text: string): void {
  differentiate(
    { path: 'input.cu', text },
    { readFile: (path) => (path === 'input.cu' ? text : undefined), verifyIr: true },
  );
}

let saxpy: ReturnType<typeof subjectOf> | undefined;

function applySpec(text: string): void {
  if (!saxpy) {
    const { module } = differentiate({ path: 'saxpy.cu', text: SAXPY });
    saxpy = subjectOf(module, at(module.entries, 0), module);
  }
  setUp(saxpy, parseSpec(text, 'spec.json'));
}

function applyNpy(bytes: string): void {
  const folder = mkdtempSync(join(tmpdir(), 'kerngrad-fuzz-'));
  try {
    const x = join(folder, 'x.npy');
    writeFileSync(x, bytes, 'latin1');
    applySpec(JSON.stringify({ version: 1, grid: 1, block: 1, args: { n: 1, x, y: '[1]' } }));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export interface Reader {
  /** A valid input. */
  readonly sample: (number: number) => string;
  readonly read: (text: string) => void;
}

export const READERS: Readonly<Record<string, Reader>> = {
  macros: { sample: () => MACROS, read: compile },
  templates: { sample: () => TEMPLATES, read: compile },
  statements: { sample: (number) => inNamespace('program', writeKernel(programFor(number))), read: compile },
  spec: { sample: () => SPEC, read: applySpec },
  npy: { sample: () => NPY, read: applyNpy },
};

export const damagedInput = ({ sample }: Reader, number: number): string => mutate(sample(number), createDice(number));

/** What is amiss, unless the reader accepts the input or stops with a diagnostic that says where. */
export function misbehaviour({ read }: Reader, text: string): string | undefined {
  try {
    unlessItHangs(() => read(text));
    return undefined;
  } catch (error) {
    if (!(error instanceof CompileError)) return firstLinesOf(error);
    const isLocated = error.failure === 'usage' || error.diagnostics.some(({ location }) => location);
    return isLocated ? undefined : `no location: ${error.message}`;
  }
}
