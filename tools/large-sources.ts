/** Sources that grow with a size, one for each way in which generated or deeply layered CUDA gets large. */

export interface LargeSource {
  readonly description: string;
  /** The smaller of the two sizes that the benchmark compares. */
  readonly size: number;
  readonly generate: (size: number) => string;
}

const lines = (count: number, line: (i: number) => string): string =>
  Array.from({ length: count }, (_, i) => line(i)).join('\n');

const kernel = (body: string, name = 'k'): string => `__global__ void ${name}(int n, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
${body}
}`;

function step(i: number): string {
  const a = `v${i + 2}`;
  const b = `v${i + 1}`;
  const c = `v${i}`;
  const values = [
    `sin(${a}) * ${b} + x[i + ${i % 7}]`,
    `${a} * ${b} - 0.5 * ${c}`,
    `${a} > ${b} ? sqrt(1 + ${c} * ${c}) : ${a} * ${c}`,
    `exp(-${a} * ${a}) + ${b} / (2 + cos(${c}))`,
  ];
  return `  double v${i + 3} = ${values[i % values.length]};`;
}

const UPDATES = ['a = sin(a) * b + x[t];', 'b = a * b - 0.5 * c;', 'if (a > b) c = c * a + 0.25;'];

/** Reactions of four statements each, which read their species from `x` and add their rates to `y`. */
function reactions(statements: number, place: (species: number, count: number) => string): string {
  const count = Math.max(10, Math.floor(statements / 20));
  return lines(statements / 4, (r) => {
    const a = place((7 * r) % count, count);
    const b = place((13 * r + 3) % count, count);
    return `  double rate${r} = exp(${(r % 89) / 100} * x[i] - ${r} * 0.001);
  rate${r} *= x[${a}] * x[${b}];
  y[${a}] -= rate${r};
  y[${b}] += rate${r};`;
  });
}

const byThread = (species: number, count: number) => `i * ${count} + ${species}`;
const bySpecies = (species: number) => `${species} * n + i`;

/** A first function, and others that each call the one before. */
const levels = (count: number, first: string, next: (name: string, inner: string) => string): string =>
  `${first}\n${lines(count, (i) => next(`f${i + 1}`, `f${i}`))}`;

export const LARGE_SOURCES: Readonly<Record<string, LargeSource>> = {
  statements: {
    description: 'Statements that each use the three before',
    size: 300,
    generate: (size) =>
      kernel(`  double v0 = x[i], v1 = x[i + 1], v2 = x[i + 2];\n${lines(size, step)}\n  y[i] = v${size + 2};`),
  },
  terms: {
    description: 'Terms of one expression',
    size: 300,
    generate: (size) => kernel(`  y[i] = 0${lines(size, (j) => `    + ${j + 1}.5 * sin(x[i] + ${j})`)};`),
  },
  'long-loop': {
    description: 'Statements in one loop',
    size: 150,
    generate: (size) =>
      kernel(`  double a = x[i], b = x[i + 1], c = x[i + 2];
  for (int t = 0; t < n; t++) {\n${lines(size, (j) => `    ${UPDATES[j % UPDATES.length]}`)}\n  }
  y[i] = a + b + c;`),
  },
  loops: {
    description: 'Loops in a row',
    size: 20,
    generate: (size) =>
      kernel(`  double s = x[i];\n${lines(size, (j) => `  for (int t = 0; t < n; t++) s = sin(s) * x[t + ${j}];`)}
  y[i] = s;`),
  },
  branches: {
    description: 'Branches in a row',
    size: 100,
    generate: (size) =>
      kernel(`  double t = x[i], s = 0;
${lines(size, (j) => `  if (t < ${j / size}) s += ${j + 1} * t * t; else s = 0.99 * s + log(t + ${j + 2});`)}
  y[i] = s;`),
  },
  barriers: {
    description: 'Exchanges through shared memory',
    size: 100,
    generate: (size) =>
      kernel(`  __shared__ double s[64];\n  double v = x[i];
${lines(size, (j) => `  s[threadIdx.x] = v; __syncthreads(); v = sin(v) * s[(i + ${j + 1}) % 64]; __syncthreads();`)}
  y[i] = v;`),
  },
  'local-array': {
    description: 'Elements of a local array, each updated',
    size: 100,
    generate: (size) =>
      kernel(`  double a[${size}];
${lines(size, (j) => `  a[${j}] = x[i * ${size} + ${j}];`)}
${lines(size, (j) => `  a[${j}] = a[${j}] * a[${(5 * j + 2) % size}] + a[${(j + 1) % size}];`)}
${lines(size, (j) => `  y[i * ${size} + ${j}] = a[${j}];`)}`),
  },
  'global-sums': {
    description: 'Statements that add to global memory',
    size: 300,
    generate: (size) => kernel(reactions(size, byThread)),
  },
  'strided-sums': {
    description: 'The same, with a stride of `n`',
    size: 300,
    generate: (size) => kernel(reactions(size, bySpecies)),
  },
  'looped-sums': {
    description: 'The same, in a grid-stride loop',
    size: 300,
    generate: (size) => kernel(`  for (; i < n; i += blockDim.x * gridDim.x) {\n${reactions(size, byThread)}\n  }`),
  },
  'global-chain': {
    description: 'Global stores, each loaded by the next',
    size: 150,
    generate: (size) =>
      kernel(`  double* row = y + i * ${size + 1};\n  row[0] = x[i];
${lines(size, (j) => `  row[${j + 1}] = sin(row[${j}]) * row[${j >> 1}];`)}`),
  },
  kernels: {
    description: 'Kernels in a file',
    size: 20,
    generate: (size) =>
      lines(size, (j) =>
        kernel(`  double v = x[i];\n  for (int t = 0; t < n; t++) v = sin(v) * ${j + 1} + x[t];\n  y[i] = v;`, `k${j}`),
      ),
  },
  'pure-calls': {
    description: 'Levels of pure calls, two to a level',
    size: 10,
    generate: (size) =>
      `${levels(
        size,
        '__device__ double f0(double v) { return sin(v); }',
        (name, inner) => `__device__ double ${name}(double v) { return ${inner}(v) * ${inner}(0.5 * v); }`,
      )}\n${kernel(`  y[i] = f${size}(x[i]);`)}`,
  },
  'pointer-calls': {
    description: 'The same, writing through a pointer',
    size: 10,
    generate: (size) =>
      `${levels(
        size,
        '__device__ void f0(double* p) { for (int j = 0; j < 2; j++) p[j] = sin(p[j + 1]) * p[j]; }',
        (name, inner) => `__device__ void ${name}(double* p) { ${inner}(p); p[2] += cos(p[0]); ${inner}(p); }`,
      )}\n${kernel(`  y[3 * i] += x[i];\n  f${size}(y + 3 * i);`)}`,
  },
  'indexed-calls': {
    description: 'The same, at an index that is passed down',
    size: 10,
    generate: (size) =>
      `${levels(
        size,
        '__device__ void f0(double* p, int i) { p[2 * i] *= sin(p[2 * i + 1]); }',
        (name, inner) =>
          `__device__ void ${name}(double* p, int i) { ${inner}(p, i); p[2 * i + 1] += p[2 * i]; ${inner}(p, i); }`,
      )}\n${kernel(`  y[2 * i] += x[i];\n  f${size}(y, i);`)}`,
  },
  'reference-calls': {
    description: 'The same, through two references',
    size: 10,
    generate: (size) =>
      `${levels(
        size,
        '__device__ void f0(double& a, double& b) { a = sin(b) * a; }',
        (name, inner) =>
          `__device__ void ${name}(double& a, double& b) { b *= cos(a); ${inner}(a, b); a += b; ${inner}(b, a); }`,
      )}\n${kernel(`  double a = x[i], b = x[i + 1];\n  f${size}(a, b);\n  y[i] = a * b;`)}`,
  },
  methods: {
    description: 'The same, as methods that update their object',
    size: 10,
    generate: (size) =>
      `struct State {\n  double u, v;\n${levels(
        size,
        '  __device__ void f0(double h) { u += h * sin(v); }',
        (name, inner) =>
          `  __device__ void ${name}(double h) { ${inner}(h); v -= h * u; if (u > 0) ${inner}(0.5 * h); }`,
      )}\n};\n${kernel(`  State s{x[i], 1};\n  s.f${size}(x[i + 1]);\n  y[i] = s.u * s.v;`)}`,
  },
};
