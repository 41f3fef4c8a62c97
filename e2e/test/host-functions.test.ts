import { cpuRunner, TempFolder } from '@kerngrad/check';
import { CompileError, differentiate } from '@kerngrad/cli';
import { spawnSync } from 'node:child_process';
import { afterAll, describe, expect, test } from 'vitest';
import { build, examine, readProgramFile, verdictsOf, withHarness } from '../programs/examine';
import { randomSource } from '../programs/generate';

const tempFolder = new TempFolder();
afterAll(tempFolder.close);

const KERNELS = readProgramFile('kernels.cu').replace('#pragma once', '');

test('host code, library calls and random programs agree with differences at every budget, or stop', async () => {
  const source = [
    ...['constructs.cu', 'libraries.cu', 'thrust.cu', 'roots.cu', 'solvers.cu', 'stops.cu'].map(readProgramFile),
    randomSource(0, 4),
  ].join('\n');
  const verdicts = await examine(await cpuRunner(tempFolder), source);
  const stops = new Map(
    [...source.matchAll(/^\/\/ fails: (.*)\nPROGRAM\((\w+)/gm)].map(([, text, name]) => [name, `^fails: .*${text}`]),
  );
  const isRight = ([name, verdict]) =>
    new RegExp(stops.get(name) ?? (name.startsWith('random') ? '^(ok|vacuous)' : '^ok')).test(verdict);
  expect(Object.entries(verdicts).filter((each) => !isRight(each))).toEqual([]);
  expect(Object.values(verdicts).filter((verdict) => verdict.includes('replays')).length).toBeGreaterThan(19);
  expect(verdicts['stencils_gather']).toBe('ok, with replays, with gathers');
});

const mpi = (option: string) =>
  spawnSync('mpicxx', [`--showme:${option}`], { encoding: 'utf8' })
    .stdout?.trim()
    .split(/\s+/);

test.skipIf(!mpi('compile'))(
  'so do messages, and a gradient is the same on 1, 2 and 4 ranks (needs Open MPI)',
  async () => {
    const source = readProgramFile('ranks.cu');
    const flags = ['-DOMPI_SKIP_MPICXX', ...mpi('compile'), '-Wl,--no-as-needed', ...mpi('link')];
    const executable = await build(await cpuRunner(tempFolder), withHarness(source), flags);
    const gradients = [];
    for (const ranks of ['1', '2', '4']) {
      const local = ['--mca', 'pml', 'ob1', '--mca', 'btl', 'self,vader', '--mca', 'mpi_yield_when_idle', '1'];
      const asRoot = process.getuid?.() === 0 ? ['--allow-run-as-root'] : [];
      const { output } = await tempFolder.run('mpirun', [
        ...asRoot,
        ...local,
        '--oversubscribe',
        '-n',
        ranks,
        executable,
      ]);
      expect(Object.values(verdictsOf(source, output))).toEqual(Array(4).fill(expect.stringMatching(/^ok/)));
      gradients.push([...output.matchAll(/^gradient (.*)/gm)].map(([, value]) => Number(value)));
    }
    expect(gradients[0].filter((value) => Math.abs(value) > 1e-3)).toHaveLength(6);
    for (const gradient of gradients) expect(gradient).toEqual(gradients[0].map((value) => expect.closeTo(value, 12)));
  },
);

test('an adjoint prints once, keeps its budget, and fails without harm', async () => {
  const text = readProgramFile('failures.cu').replace('#include "kernels.cu"', KERNELS);
  const options = { kernels: ['Stepper::run'], wrt: ['x'], of: ['return'], modes: ['reverse'] } as const;
  const { code } = differentiate({ path: 'failures.cu', text }, options);
  const cuda = text.replace('#ifdef WITH_MAIN', '#if 1').replace('#include "failures.ad.cuh"', () => code);
  const { output } = await tempFolder.run(await build(await cpuRunner(tempFolder), cuda), []);
  const lines = output.trim().split('\n');
  expect(lines.filter((line) => line === 'started')).toHaveLength(15);
  expect(lines.filter((line) => line !== 'started')).toEqual([
    expect.stringMatching(/^short: replay factor [23]\.\d, within the budget 1, intact 1$/),
    expect.stringMatching(/^long: replay factor [6-9]\.\d, within the budget 1, intact 1$/),
    "allocation: kerngrad: an allocation of the primal's failed: out of memory, intact 1",
    'host: kerngrad: x and its shadow must be in device memory, intact 1',
    expect.stringMatching(/^arena: kerngrad: x is taken to be all of the allocation .*, intact 1$/),
    'launch: kerngrad: the launch of blur failed: invalid configuration argument, intact 1',
    expect.stringMatching(/^view: kerngrad: self.shown was taken to be passive, .*, intact 1$/),
    expect.stringMatching(/^managed: kerngrad: the host reaches through self.shown memory .*, intact 1$/),
    expect.stringMatching(/^overlap: kerngrad: mix: out overlaps another argument in part.*, intact 1$/),
    ...['add_to', 'pick', 'chase'].map((name) =>
      expect.stringMatching(`^later: kerngrad: ${name}: out overlaps.*, intact 1$`),
    ),
    expect.stringMatching(/^root: kerngrad: the marked loop at failures.cu:\d+ made no two .*, intact 1$/),
    expect.stringMatching(/^unseen: kerngrad: the call of hook at failures.cu:\d+ changes memory.*, intact 1$/),
    expect.stringMatching(/^field: kerngrad: self.next lies in the allocation of x/),
    expect.stringMatching(/^copy: kerngrad: a copy on the device overlaps its source.*, intact 1$/),
    expect.stringMatching(/^zero: kerngrad: the host tests an active number that is exactly 0.*, intact 1$/),
    expect.stringMatching(/^budget: kerngrad: a budget of 1500 bytes is too small.*, intact 1$/),
  ]);
});

test('a kernel prints once, and numbers that may have lost their derivatives outside the source stop the call', async () => {
  const text = readProgramFile('effects.cu').replace('#include "kernels.cu"', KERNELS);
  const { code } = differentiate({ path: 'effects.cu', text }, { kernels: ['effects'], wrt: ['k'], of: ['return'] });
  const cuda = text.replaceAll('#ifdef WITH_MAIN', '#if 1').replace('#include "effects.ad.cuh"', () => code);
  const { output } = await tempFolder.run(await build(await cpuRunner(tempFolder), cuda), []);
  const linesOf = (start: string) => output.split('\n').filter((line) => line.startsWith(start));
  const steps = Array.from({ length: 60 }, (_, step) => `device step ${Math.min(step, 20)}`);
  expect(linesOf('device step')).toEqual([...steps, ...steps]);
  expect(linesOf('device result')).toHaveLength(120);
  const read = 'kerngrad: the numbers that are read at effects.cu:\\d+ may be active';
  const changed = 'kerngrad: the call of (hook|HOOK) at effects.cu:\\d+ changes memory';
  const ends = ['ran', 'right', ...Array(9).fill(read), 'right', ...Array(5).fill(changed), read];
  expect(linesOf('way')).toEqual(
    ends.flatMap((end, way) => Array(2).fill(expect.stringMatching(`^way ${way}: ${end}`))),
  );
});

const diff = (before: string, body: string, options = {}) =>
  differentiate(
    { path: 'f.cu', text: `${KERNELS}\n#line 1\n${before}\nPROGRAM(f) {\n${body}\nreturn 0; }` },
    { kernels: ['f'], ...options },
  );

test('only what depends on an input is active, however buffers are made', () => {
  const body = `double *a = device_array<double>(n), *b = device_array<double>(n), *c = device_array<double>(n);
    ramp<<<1, 1>>>(n, 1, a); blur<<<1, 1>>>(n, a, b); mix<<<1, 1>>>(n, x, b, c); add_to<<<1, 1>>>(n, 2, c, state);`;
  const { kernels } = diff('', body).program;
  expect(kernels.map(({ func, active }) => [func.name, ...active].join(' '))).toEqual([
    'ramp',
    'blur',
    'mix a out',
    'add_to in out',
  ]);
  expect(kernels[2].adjointArrays.filter(({ reads }) => reads).map(({ name }) => name)).toEqual(['a', 'b']);
});

test("a loop's line is unused only if no kernel has it", () => {
  const kernel = '__global__ void g(double* u) { for (int i = 0; i < 50; i++) *u = sin(*u); }';
  const warningsFor = (line) =>
    diff(kernel, 'g<<<1, 1>>>(state); bend<<<1, 1>>>(n, k, state);', { loops: { [line]: 'checkpoint' } }).diagnostics;
  expect(warningsFor(1)).toEqual([]);
  expect(warningsFor(3)).toMatchObject([{ message: expect.stringMatching(/no loop .* starts at 3/) }]);
});

test.each([
  ['double now(); void show(const double*, double);', 'double t = now(), a = 2; show(&a, now() - t); return k * a;'],
  ['double g(int n) { return std::is_same_v<std::decay_t<int>, int> ? 0.5 : n; }', 'return k * g(n);'],
  ['double now();', 'for (const double t = now(); now() - t < 1;) bend<<<1, 1>>>(n, k, state);'],
  ['void load(double*);', 'double h[2]; load(kerngrad::stop_gradient(h)); return k * h[0];'],
  [
    '',
    'return k * rand() * tgamma(n) * omp_get_num_threads() * std::chrono::steady_clock::now().time_since_epoch().count();',
  ],
])('code that is not in the source may be called: %s %s', (before, body) =>
  expect(diff(before, body).code).toContain('f_b('),
);

describe('a refusal has a place and a remedy', () => {
  const HOST = 'double h[6]; cudaMemcpy(h, x, sizeof h, cudaMemcpyDeviceToHost);';
  test.each([
    ['double g(double);', 'return g(k);', /active data reaches 'g'/],
    ['', 'return lgamma(k);', /active data reaches 'lgamma'/],
    ['', 'thrust::sort(state, state + n);', /active data reaches 'thrust::sort'/],
    ['', 'thrust::device_vector<double> v(n); v.resize(9);', /'resize' is not supported/],
    ['', 'thrust::device_vector<double> v(n, k); return v[0];', /the host reads or writes memory that the device uses/],
    ['', 'return thrust::reduce(thrust::device, x, x + n, 1.0, thrust::multiplies<double>());', /only as a sum/],
    [
      'struct F { double k; __device__ double operator()(double v) { return k * v; } };',
      'thrust::transform(thrust::device, x, x + n, state, F{k});',
      /inside the struct/,
    ],
    [
      '',
      'double* p = device_array<double>(n); curandGenerateNormalDouble(0, p, n, 0, 1);',
      /has device memory in its hands/,
    ],
    ['double* g; void other();', 'ramp<<<1, 1>>>(n, 1, g); other();', /'other' has no definition/],
    ['', 'bend<<<1, 1>>>(n, k, state); return state[0];', /the host reads or writes memory that the device uses/],
    ['', `${HOST} void* p = h;`, /'p' holds active data on the host/],
    ['', `${HOST} return ((int*)h)[0];`, /read as integers/],
    ['', `${HOST} return ((double2*)h)->x;`, /cast to a struct/],
    ['', `${HOST} size_t address = (size_t)h;`, /becomes an integer/],
    ['', 'long bits; memcpy(&bits, &k, 8);', /whose type is not float or double/],
    ['', 'double2 z; z.x = k;', /cannot carry derivatives/],
    ['', 'std::map<int, double> m; m[0] = k;', /cannot carry derivatives/],
    ['', 'std::cin >> k;', /active data reaches 'operator>>'/],
    [
      'struct S { double a; };',
      'S s; cudaMemcpy(&s, x, 8, cudaMemcpyDeviceToHost);',
      /whose type is not float or double/,
    ],
    [
      'struct S { double a; }; __global__ void g(S s, double* y) { *y = s.a; }',
      'g<<<1, 1>>>(S{k}, state);',
      /inside the struct 's'/,
    ],
    ['__global__ void g(double** y) { y[0][0] = 1; }', 'g<<<1, 1>>>(device_array<double*>(1));', /follows a pointer/],
    [
      '__global__ void g(const double* x, unsigned long long* y) { atomicAdd(y, llrint(*x * 1e9)); }',
      'g<<<1, 1>>>(x, device_array<unsigned long long>(1));',
      /as integers/,
    ],
    [
      '__global__ void g(const double* x, __half* y) { *y = *x; }',
      'g<<<1, 1>>>(x, device_array<__half>(1));',
      /16-bit/,
    ],
    [
      '__global__ void g(cudaTextureObject_t t, double* y) { *y = tex1Dfetch<float>(t, 0); }',
      'g<<<1, 1>>>(0, state);',
      /reads a texture/,
    ],
    [
      '__global__ void g(curandState* s, const double* x, double* y) { *y += curand_log_normal_double(s, *x, 1); }',
      'g<<<1, 1>>>(device_array<curandState>(1), x, state);',
      /for a later launch to draw/,
    ],
    ['__global__ void g(double*);', 'g<<<1, 1>>>(state);', /not a kernel that the source defines/],
    ['', 'auto kernel = bend; kernel<<<1, 1>>>(n, k, state);', /used as a value/],
    ['void (*hook)();', 'hook();', /cannot tell which function this calls/],
    ['void g(double* p) { cudaFree(p); }', 'auto call = g; call(state);', /called through a pointer/],
    ['', 'static double* p; cudaMalloc(&p, 8);', /static variable 'p'/],
    ['struct S { virtual void g(double* p) { cudaFree(p); } };', 'S s; s.g(state);', /virtual methods/],
    ['', 'auto never = [&] { bend<<<1, 1>>>(n, k, state); };', /cannot tell when this runs/],
    ['', 'std::thread t([&] { k *= 2; });', /host threads/],
    ['', '#pragma omp parallel for\nfor (int i = 0; i < n; i++) k *= 2;', /host threads/],
    ['', 'cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal);', /not supported in a host function/],
    [
      '__global__ void g(int* count, int* order) { order[atomicAdd(count, 1)] = threadIdx.x; }',
      'g<<<1, 9>>>(0, 0);',
      /uses what an atomic returns/,
    ],
    ['', 'static const double c = k;', /'c' is active/],
    [
      'struct Free { void operator()(double* p) { cudaFree(p); } };',
      'std::unique_ptr<double, Free> p(device_array<double>(n));',
      /has device memory/,
    ],
    ['double* g;', 'fill(g); cudaMemcpy(state, g, 8, cudaMemcpyDefault);', /has device memory/],
    ['void other();', 'other(); return k * x[n - 1];', /could change the host's array 'x' unseen/],
    ['double g; double other();', 'g = k; return other();', /'other' has no definition/],
    ['struct S { virtual void g(double*) = 0; }; S* s;', 's->g(state);', /active data reaches 'g'/],
    ['double* g; struct S { S() { cudaMemset(g, 0, 8); } };', 'std::map<int, S> m; m[1];', /may run code of 'S'/],
    [
      'double g; struct F { void operator()(int) { g = 0; } };',
      'int a[1]; g = k; std::for_each(a, a + 1, F{}); return g;',
      /may run code of 'F'/,
    ],
    ['template <class T> T g(T v) { return v; } template <> double g(double) { return 1; }', 'g(k);', /is specialized/],
    [
      'struct S { double v; void operator*=(int) {} void operator*=(double by) { v *= by; } };',
      'S s; s *= k; s *= 0.5;',
      /overloaded both for integers/,
    ],
    ...[
      'if (mid * mid < k) lo = mid; else hi = mid;',
      'bool low = mid * mid < k; lo = low ? mid : lo; hi = low ? hi : mid;',
      'if (mid * mid < k) { lo = mid; continue; } hi = mid;',
      'if (mid * mid < k) lo = mid; if (mid * mid >= k) hi = mid;',
    ].map((choice): [string, string, RegExp] => [
      '',
      `double lo = 0, hi = 9; while (hi - lo > 1e-9) { double mid = (lo + hi) / 2; ${choice} }`,
      /narrows a bracket/,
    ]),
    ...[
      'if (mid * mid < k) { lo = mid; continue; } hi = mid;',
      'if (mid * mid < k) lo = mid; if (mid * mid >= k) hi = mid;',
      '(mid * mid < k ? lo : hi) = mid;',
      'const bool below = mid * mid < k; lo = below ? mid : lo; hi = below ? hi : mid;',
    ].map((choice): [string, string, RegExp] => [
      '',
      `double lo = 0, hi = 1 + k; while (hi - lo > 1e-9) { double mid = (lo + hi) / 2; ${choice} }`,
      /narrows a bracket/,
    ]),
    ...[
      'if (t * t < k) t += step; else t -= step;',
      't += t * t < k ? step : -step;',
      'double next = t + step; if (next * next < k) t = next;',
    ].map((move): [string, string, RegExp] => [
      '',
      `double t = 0.5 * k, step = 1; for (int i = 0; i < 50; i++) { ${move} step /= 2; } return t;`,
      /narrows a bracket/,
    ]),
    ['__global__ void g(double* y) { *y += clock64() % 7; }', 'g<<<1, 1>>>(state);', /uses a clock/],
    ['cusparseHandle_t h; cusparseDnVecDescr_t v;', 'cusparseGather(h, v, 0);', /through its handles/],
    ...[
      ['double g();', 'return k * g();'],
      ['', 'return k * from_a_missing_header();'],
      ['void g(double*);', 'double h[2]; g(h); bend<<<1, 1>>>(n, h[1], state);'],
      ['void g(double&);', 'double a; g(a); return k * lgamma(a);'],
      ['struct View { double* p; }; void g(const View&);', 'double a; g(View{&a}); return k * a;'],
      ['struct S { double a; S(); };', 'S s; return k * s.a;'],
      ['struct S { double g() const; }; S* s;', 'std::map<int, double> m; m[0] = s->g(); return k * m.at(0);'],
      ['std::string g();', 'return k * std::stod(g());'],
      ['const char* g();', 'std::istringstream s(g()); double a; s >> a; return k * a;'],
      ['Monitor monitor;', 'return k * monitor.mean();'],
      ['std::span<double> view;', 'return k * view[0];'],
      ['', 'return k * *(double*)mmap(0, 8, 1, 1, n, 0);'],
    ].map(([before, body]): [string, string, RegExp] => [before, body, /an output may depend on numbers from/]),
    [
      'double g(FILE* f) { double a; fscanf(f, "%lf", &a); return std::is_same_v<std::decay_t<int>, int> ? a : 1; }',
      'printf("%g", k); return g(stdin);',
      /cannot read this host code/,
    ],
    [
      'double* g; struct S {}; bool operator<(S, S) { return cudaMemset(g, 0, 8); }',
      'S a, b; std::max(a, b);',
      /may run code of 'S'/,
    ],
    ['', 'long long q = k * n; return q / 8.0;', /fixed point/],
    ['', 'int q = (int)(k * 65536.0 + 0.5); bend<<<1, 1>>>(n, (q + 1) / 65536.0, state);', /fixed point/],
    ['', 'const double& most = std::max(k, 1.0); k *= k; return most;', /least or the greatest/],
    ['', 'double* h = (double*)alloca(8); *h = k;', /kept in memory that 'alloca' gives/],
    [
      'enum E { e }; double* g; void operator++(E&) { cudaMemset(g, 0, 8); }',
      'E side = e; ++side;',
      /may call an 'operator\+\+'/,
    ],
    [
      'double* g; struct A { void clear() { cudaMemset(g, 0, 8); } }; template <class B> struct S : B {};',
      'S<A> s; s.clear();',
      /cannot tell which class's 'clear'/,
    ],
    [
      'double g; struct S { void twice() { g *= 2; } };',
      'std::map<int, S> m; g = k; m[0].twice(); return g;',
      /which class's 'twice'/,
    ],
    ['', `${HOST} return kerngrad::stop_gradient(h)[0];`, /not one number/],
    ['', '#pragma kerngrad root\nk *= 2;', /not followed by a loop/],
    ['', 'double h[2]; std::generate(h, h + 2, [&] { return k; });', /gives an active number to 'std::generate'/],
    ['double** g;', 'std::swap(g[0], g[1]);', /whose length is not known/],
    ['double* g;', 'free(g); g = 0;', /may free host memory of the caller's/],
  ])('%s %s', (before, body, pattern) => {
    let error;
    try {
      diff(before, body);
    } catch (thrown) {
      error = thrown;
    }
    expect(error).toBeInstanceOf(CompileError);
    expect(error.failure).toBe('unsupported');
    expect(error.diagnostics[0]).toMatchObject({
      message: expect.stringMatching(pattern),
      location: { file: 'f.cu' },
      remedy: expect.any(String),
    });
  });
});

test.each([
  [{ wrt: ['y'] }, /'y' is not a parameter of 'f'/],
  [{ wrt: ['n'] }, /holds no floating-point data/],
  [{ of: ['k'] }, /passed by value/],
  [{ width: 2 }, /--width is for device code/],
  [{ kernels: ['f', 'blur'] }, /has an output of its own/],
])('%j is a wrong use', (options, pattern) => expect(() => diff('', '', options)).toThrow(pattern));
