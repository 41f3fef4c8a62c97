import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { differentiate, type DifferentiateOptions } from '../src';
import { ROOT, has, scratch } from './project';

const generate = (text: string, options: DifferentiateOptions = {}) =>
  differentiate({ path: 'k.cu', text }, { verifyIr: true, ...options }).code.replace(/kerngrad_[\da-f]{8}/g, 'own');

/** The body of one function of an output. */
const bodyOf = (code: string, name: string) =>
  new RegExp(`^__\\w+__ .*\\b${name}\\([^]*?\\{\\n([^]*?)\\n\\}$`, 'm').exec(code)?.[1];

describe('the output reads like the source', () => {
  test('with its loops, exits and chains of else if', () => {
    const source = `__device__ double f(int n, const double* x) {
      double sum = 0.0;
      #pragma unroll 2
      for (int i = 0; i < n; i++) {
        if (x[i] > 9.0) break;
        if (x[i] > 5.0) return sum;
        if (i % 3 == 0) sum += x[i];
        else if (i % 3 == 1) sum += 2 * x[i];
        else sum -= x[i];
      }
      do sum *= 0.5; while (sum > 1.0 && n > 0);
      return sum;
    }`;
    expect(bodyOf(generate(source, { modes: ['forward'] }), 'f_d')).toMatchInlineSnapshot(`
      "  double sum = 0.0, sum_d = 0.0;
      #pragma unroll 2
        for (int i = 0; i < n; i++) {
          double x_i = x[i];
          double x_i_d = x_d[i];
          if (x_i > 9.0) break;
          if (x_i > 5.0) {
            result_d = sum_d;
            return sum;
          }
          if (i % 3 == 0) {
            sum += x_i;
            sum_d += x_i_d;
          } else if (i % 3 == 1) {
            sum += 2.0 * x_i;
            sum_d += 2.0 * x_i_d;
          } else {
            sum -= x_i;
            sum_d -= x_i_d;
          }
        }
        do {
          sum *= 0.5;
          sum_d *= 0.5;
        } while (sum > 1.0 && n > 0);
        result_d = sum_d;
        return sum;"
    `);
  });

  test('with its names, fields and early return', () => {
    const source = `struct Atom { float3 at; float mass; };
    __global__ void weigh(int n, const Atom* atoms, float* moment) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i >= n) return;
      float height = atoms[i].at.z - 1.5f;
      moment[2 * i + 1] = atoms[i].mass * height;
    }`;
    expect(bodyOf(generate(source, { modes: ['forward'] }), 'weigh_d')).toMatchInlineSnapshot(`
      "  own::weigh_d_check_arguments(n, atoms, atoms_d, moment, moment_d);
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i >= n) return;
        float height_d = atoms_d[i].at.z;
        float height = atoms[i].at.z - 1.5f;
        float mass = atoms[i].mass;
        float mass_d = atoms_d[i].mass;
        moment[2 * i + 1] = mass * height;
        moment_d[2 * i + 1] = kerngrad::times(height, mass_d) + kerngrad::times(mass, height_d);"
    `);
  });

  test('with a reduction as a loop, in both modes', () => {
    const source = `__global__ void total(const float* x, float* y) {
      float sum = x[threadIdx.x];
      for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor_sync(0xffffffffu, sum, offset);
      y[threadIdx.x] = sum;
    }`;
    const code = generate(source);
    expect(bodyOf(code, 'total_d')).toMatchInlineSnapshot(`
      "  if (blockIdx.x == 0) own::total_d_check_arguments(x, x_d, y, y_d);
        float sum = x[threadIdx.x];
        float sum_d = x_d[threadIdx.x];
      #pragma unroll
        for (int offset = 16; offset > 0; offset /= 2) {
          sum += __shfl_xor_sync(0xffffffffu, sum, offset);
          sum_d += __shfl_xor_sync(0xffffffffu, sum_d, offset);
        }
        y[threadIdx.x] = sum;
        y_d[threadIdx.x] = sum_d;"
    `);
    expect(bodyOf(code, 'total_b')).toMatchInlineSnapshot(`
      "  if (blockIdx.x == 0) own::total_b_check_arguments(x, x_b, y, y_b);
        bool owns_y_b = kerngrad::is_one_dimensional() && gridDim.x == 1 && (const void*)y_b != (const void*)x_b;
        float sum_b = kerngrad::take(&y_b[threadIdx.x], owns_y_b);
        if (owns_y_b && sum_b != 0.0f) y_b[threadIdx.x] = 0.0f;
      #pragma unroll
        for (int offset = 1; offset < 32; offset *= 2) sum_b += kerngrad::shuffle_xor_b(0xffffffffu, sum_b, offset);
        atomicAdd(&x_b[threadIdx.x], sum_b);"
    `);
  });

  test('with a maximum as a loop whose reverse reads small arrays', () => {
    const source = `__device__ float warp_max(float v) {
      for (int offset = 16; offset > 0; offset /= 2) v = fmaxf(v, __shfl_xor_sync(0xffffffffu, v, offset));
      return v;
    }
    __global__ void peak(const float* x, float* y) {
      float top = warp_max(x[threadIdx.x]);
      if (threadIdx.x == 0) *y = top * top;
    }`;
    expect(bodyOf(generate(source, { modes: ['reverse'] }), 'peak_b')).toMatchInlineSnapshot(`
      "  own::peak_b_check_arguments(x, x_b, y, y_b);
        bool owns_y_b = kerngrad::is_one_dimensional() && gridDim.x == 1;
        float v_before[5], other_v[5], share[5];
        float v = x[threadIdx.x];
      #pragma unroll
        for (int k = 0; k < 5; k++) {
          v_before[k] = v;
          other_v[k] = __shfl_xor_sync(0xffffffffu, v, 16 >> k);
          float v_2 = fmaxf(v, other_v[k]);
          share[k] = v == other_v[k] ? 0.5f : 1.0f;
          v = v_2;
        }
        float top = v;
        float top_b = 0.0f;
        if (threadIdx.x == 0) {
          float y_0_b = kerngrad::take(y_b, owns_y_b);
          top_b = kerngrad::scale(2.0f * top, y_0_b);
          if (owns_y_b && y_0_b != 0.0f) *y_b = 0.0f;
        }
        float v_b = top_b;
      #pragma unroll
        for (int k = 4; k >= 0; k--) {
          float share_times_v_b = share[k] * v_b;
          bool other_v_is_nan = other_v[k] != other_v[k];
          float other = kerngrad::shuffle_xor_b(0xffffffffu,
                                                v_before[k] > other_v[k] || other_v_is_nan ? 0.0f : share_times_v_b,
                                                16 >> k);
          v_b = (v_before[k] >= other_v[k] || other_v_is_nan ? share_times_v_b : 0.0f) + other;
        }
        atomicAdd(&x_b[threadIdx.x], v_b);"
    `);
  });

  test('with a branch in place of a flag', () => {
    const source = `__global__ void gate(const float* a, const float* b, float* y) {
      int i = threadIdx.x;
      float u = a[i + 32];
      float v = a[i];
      if (b[i] > 0.0f) {
        float w = b[i + 32];
        if (w > 1.0f) y[i] += v * w;
      }
      y[i + 32] += u;
    }`;
    expect(bodyOf(generate(source, { modes: ['reverse'], wrt: ['a'] }), 'gate_b')).toMatchInlineSnapshot(`
      "  int i = threadIdx.x;
        float u_b = y_b[i + 32];
        if (b[i] > 0.0f) {
          float w = b[i + 32];
          if (w > 1.0f) {
            float v_b = kerngrad::times(w, y_b[i]);
            atomicAdd(&a_b[i], v_b);
          }
        }
        atomicAdd(&a_b[i + 32], u_b);"
    `);
  });

  test.each(['layernorm', 'roe_flux'])('in %s, with the checks and the rare paths last', (name) => {
    const code = generate(readFileSync(join(ROOT, `e2e/kernels/${name}.cu`), 'utf8'), { kernels: [name] });
    const kernels = `${bodyOf(code, `${name}_d`)}\n${bodyOf(code, `${name}_b`)}`;
    expect(kernels).toContain(`${name}_b_check_arguments(`);
    expect(kernels).not.toMatch(/require_distinct|(shfl|shuffle)\w*\(.*, \d+\)/);
    expect(code).not.toMatch(/\b(t\d+|arg(_\d+)?|\w*_used)\b/);
    expect(code.indexOf('// Repeats derivative arithmetic')).toBeGreaterThan(code.lastIndexOf('__global__'));
  });
});

const LIBRARY = `namespace phys { namespace {
  enum class Kind { soft, hard };
  struct Pair { double a, b; };
  template <typename T, int N = 2> __device__ T spring(const T x[N], T k) { return k * x[0] * x[N - 1]; }
  __device__ Pair split(double x, Kind kind, int n = 2) { return {x * n, kind == Kind::hard ? x * x : x}; }
  __device__ double twice(double x) { return 2 * x; }
  __device__ float twice(float x) { return x + x; }
}
template <class T> __global__ void __launch_bounds__(64) smooth(const T* __restrict__ x, T* const y, const int shift = 1) {
  extern __shared__ unsigned char bytes[];
  T* tile = (T*)bytes;
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  y[threadIdx.x] = tile[threadIdx.x] * tile[(threadIdx.x + shift) % blockDim.x];
}
}`;

describe.skipIf(!has('nvcc'))('nvcc', () => {
  const p = scratch();
  afterAll(p.remove);
  function compile(text: string, ...flags: string[]) {
    p.write('unit.cu', text);
    return p.exec('nvcc', [
      '-std=c++17',
      '-Werror',
      'all-warnings',
      '-Xcompiler',
      '-Wall,-Werror',
      ...flags,
      'unit.cu',
      '-o',
      'unit.out',
    ]);
  }

  test('has no warning for the benchmark kernels, all in one unit', () => {
    const names = 'asian bessel biot_savart layernorm matmul oscillator roe_flux splat stencil'.split(' ');
    const sources = names.map((name) => readFileSync(join(ROOT, `e2e/kernels/${name}.cu`), 'utf8'));
    const outputs = sources.map((text, i) =>
      generate(text, names[i] === 'asian' ? { kernels: ['asian'], wrt: ['spot', 'vol'] } : {}),
    );
    expect(compile([...sources, ...outputs].join('\n'), '-cuda')).toMatchObject({ status: 0, stderr: '' });
  });

  test("is safe from the source's macros, and leaves them defined", () => {
    const source = `#define T 256
    #define V float
    #define value 2
    __global__ void scale(V k, const V* x, V* y) { y[blockIdx.x * T + threadIdx.x] = value * k * x[0]; }`;
    const output = generate(source, { wrt: ['k', 'x'], deterministic: true });
    expect(compile(`${source}\n${output}\nstatic_assert(T == 256);`, '-ptx')).toMatchObject({ status: 0, stderr: '' });
  });

  test('takes templates, overloads, defaults and launchers, from outputs that share a unit', () => {
    const outputs = [
      generate(LIBRARY, { kernels: ['phys::spring<double,3>', 'phys::smooth<float>', 'split', 'twice'] }),
      generate(LIBRARY, { kernels: ['phys::spring<float,2>', 'phys::smooth<double>'], lineDirectives: 'k.ad.cuh' }),
    ];
    const uses = `using namespace phys;
    __global__ void use(double (&x)[3], float (&v)[2], double& k, float& c, Pair& p) {
      spring_b<double, 3>(x, x, 2.0, k, 1.0);
      c = spring_d(v, v, 2.0f, 1.0f, c) + twice_d(c, 1.0f, c) + (float)twice_d(k, 1.0, k);
      p = split_d(k, 1.0, Kind::soft, 2, p);
      split_b(1.0, k, Kind::hard, 2, p);
    }
    cudaError_t host(const float* x, float* y, const double* u, double* w) {
      static_assert(smooth_b_shared_bytes(20) == 64);
      smooth_d<double><<<1, 32, smooth_d_shared_bytes(256)>>>(u, u, w, w, 1, 256);
      return smooth_b_launch(1, 32, nullptr, x, y, y, y, 1, 128);
    }`;
    const unit = [LIBRARY, ...outputs, outputs[0], uses].join('\n');
    expect(compile(unit, '-c', '-diag-suppress', '177')).toMatchObject({ status: 0, stderr: '' });
    const other = compile(
      `${unit}\n__global__ void wrong(double (&x)[4], double& k) { spring_b(x, x, 2.0, k, 1.0); }`,
      '-ptx',
    );
    expect(other.stderr).toContain("add --kernel 'phys::spring<ARGUMENTS>'");
  });
});

test('line directives map statements to the source, and the rest to the output', () => {
  const source = '__device__ double f(double x) {\n\n  double y = sin(x);\n\n\n  return y * x;\n}';
  const lines = generate(source, { modes: ['forward'], lineDirectives: 'k.ad.cuh' }).split('\n');
  expect(lines[lines.findIndex((line) => line.includes('double y = ')) - 1]).toBe('#line 3 "k.cu"');
  const back = lines.findIndex((line) => line.endsWith('"k.ad.cuh"'));
  expect(lines[back]).toBe(`#line ${back + 2} "k.ad.cuh"`);
});
