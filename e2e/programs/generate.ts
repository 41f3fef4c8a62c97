// Random host programs. Their arrays are only ever permuted, so two names never mean one array.
import { at } from '@kerngrad/ir';
import { readProgramFile } from './examine';

const ARRAYS = ['a', 'b', 'c', 'low', 'high', 'state'];
const NUMBERS = ['p', 'q', 'k'];
const BYTES = 'sizeof(double)';

function randomFrom(seed: number): (below: number) => number {
  let state = Math.imul(seed + 1, 0x9e3779b9);
  return (below) => {
    state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x297a2d39;
    return (state >>> 8) % below;
  };
}

export function randomProgram(seed: number): string {
  const below = randomFrom(seed);
  const pick = <T>(items: readonly T[]) => at(items, below(items.length));
  const number = () => pick([...NUMBERS, '0.7']);
  const part = () => {
    const count = 1 + below(6);
    return { count, start: () => below(7 - count) };
  };

  function statement(depth: number): string {
    const [u, v, w] = ARRAYS.map((name) => ({ name, key: below(1000) }))
      .sort((x, y) => x.key - y.key)
      .map(({ name }) => name);
    const input = below(5) === 0 ? 'x' : v;
    const { count, start } = part();
    const block = (most: number) =>
      `{ ${Array.from({ length: 1 + below(most) }, () => statement(depth + 1)).join(' ')} }`;
    const simple = [
      () => `blur<<<1, 2>>>(n, ${input}, ${u});`,
      () => `blur<<<1, 2>>>(n, ${v}, ${u}); std::swap(${u}, ${v});`,
      () => `interior<<<2, 1>>>(n, ${input}, ${u});`,
      () => `leap<<<2, 3>>>(n, 0.5 * ${number()}, ${input}, ${u});`,
      () => `bend<<<1, 2>>>(n, 0.6 * ${number()}, ${u});`,
      () => `mix<<<1, 2>>>(n, ${input}, ${pick([u, w])}, ${u});`,
      () => `add_to<<<1, 2>>>(${count}, 0.2 * ${number()}, ${input} + ${start()}, ${u} + ${start()});`,
      () => `ramp<<<1, 2>>>(${count}, ${number()}, ${u});`,
      () => `prefix<<<1, 1>>>(n, ${input}, ${w}, ${u});`,
      () => `recur<<<1, 1>>>(n, ${u});`,
      () => `tick<<<1, 2>>>(n, clock);`,
      () => `force<<<1, 2>>>(n, clock, ${u});`,
      () => `amplify<<<1, 2>>>(n, ${u});`,
      () =>
        `cudaMemcpyToSymbol(gain, ${pick([`&${pick(NUMBERS)}, ${BYTES}`, `${v} + 2, ${BYTES}, 0, cudaMemcpyDeviceToDevice`])});`,
      () => `std::swap(${u}, ${v});`,
      () => `{ double* old = ${u}; ${u} = ${v}, ${v} = ${w}, ${w} = old; }`,
      () => `cudaMemcpy(${u}, ${input}, n * ${BYTES}, cudaMemcpyDeviceToDevice);`,
      () => `cudaMemcpy(${u} + ${start()}, ${input} + ${start()}, ${count} * ${BYTES}, cudaMemcpyDeviceToDevice);`,
      () => `cudaMemset(${u} + ${start()}, 0, ${count} * ${BYTES});`,
      () => `cudaMemcpy(host + ${start()}, ${input} + ${start()}, ${count} * ${BYTES}, cudaMemcpyDeviceToHost);`,
      () => `cudaMemcpy(${u} + ${start()}, host + ${start()}, ${count} * ${BYTES}, cudaMemcpyHostToDevice);`,
      () => `host[${below(6)}] = sin(${number()} * host[${below(6)}] + 1);`,
      () =>
        `${pick(NUMBERS)} = ${pick([`1 / (1 + 0.1 * energy(n, ${v}))`, `cos(host[${below(6)}] * ${number()})`, '0.4'])};`,
      () => `total += ${number()} * energy(${count}, ${v});`,
      () =>
        `{ double* own = device_array<double>(${pick(['n', '100'])}); blur<<<1, 2>>>(n, ${input}, own); mix<<<1, 2>>>(n, own, ${u}, ${u}); cudaFree(own); }`,
    ];
    const counter = `i${depth}`;
    const nested = [
      () => `for (int ${counter} = 0; ${counter} < ${2 + below(depth === 0 ? 20 : 4)}; ${counter}++) ${block(5)}`,
      () => `if (++turn % ${2 + below(3)} == 0) ${block(2)} else ${block(2)}`,
    ];
    return pick(depth < 2 && below(depth === 0 ? 3 : 8) === 0 ? [...nested, at(nested, 0)] : simple)();
  }

  return `PROGRAM(random_${seed}) {
  double *const owned[] = {device_array<double>(n), device_array<double>(n), device_array<double>(n), device_array<double>(2 * n)};
  double *a = owned[0], *b = owned[1], *c = owned[2], *low = owned[3], *high = low + n, *clock = device_array<double>(n);
  double p = 0.5, q = k * k, total = 0, host[6] = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6};
  int turn = 0;
  cudaMemcpyToSymbol(gain, &p, ${BYTES});
  cudaMemset(clock, 0, n * ${BYTES});
  for (double* each : {a, b, c, low, high}) ramp<<<1, 2>>>(n, ${pick(['0.3', 'k'])}, each);
  blur<<<1, 2>>>(n, x, ${pick(ARRAYS.slice(0, 5))});
${Array.from({ length: 3 + below(8) }, () => `  ${statement(0)}\n`).join('')}\
  total += energy(n, a) + energy(n, ${pick(ARRAYS)}) + host[${below(6)}];
  for (double* each : owned) cudaFree(each);
  cudaFree(clock);
  return total;
}
`;
}

export const randomSource = (first: number, count: number): string =>
  [readProgramFile('random-kernels.cu'), ...Array.from({ length: count }, (_, i) => randomProgram(first + i))].join(
    '\n',
  );
