// Each rule over the whole range of float and double.
import { CPU_RUNTIME } from '@kerngrad/check';
import { differentiate } from '@kerngrad/cli';
import { at } from '@kerngrad/ir';
import { describe, expect, it } from 'vitest';
import { PRECISIONS, run, spelled, type Precision } from './program';
import { FORMATS, hasMpmath, probesFor } from './range';

/** A function that reads a point, a variable and a seed, and prints that derivative by both modes. */
function probeOf(name: string, type: Precision, arity: number): string {
  const each = (text: (i: number) => string) => Array.from({ length: arity }, (_, i) => text(i)).join(', ');
  return `[](double* x, int k, double seed) { ${type} d, b[4] = {};
    ${name}_d(${each((i) => `x[${i}], k == ${i} ? seed : 0`)}, d);
    ${name}_b(${each((i) => `x[${i}], b[${i}]`)}, seed);
    printf("%.17g %.17g\\n", d, b[k]); }`;
}

describe.skipIf(!hasMpmath)('over the whole range (needs Python with mpmath)', () => {
  it.each(PRECISIONS)('a derivative that a %s can hold is right in both modes', (type) => {
    const { top, digits, tolerance } = FORMATS[type];
    const { table, probes } = probesFor(type);

    const arities = table.map(([, points]) => at(points, 0).length);
    const definitions = table.map(([call], i) => {
      const parameters = [...'xyzw'.slice(0, arities[i])].map((name) => `${type} ${name}`).join(', ');
      return `__device__ ${type} f${i}(${parameters}) { return ${spelled(call, type)}; }`;
    });
    const source = definitions.join('\n');
    const main = `int main() {
      void (*probes[])(double*, int, double) = {${table.map((_, i) => probeOf(`f${i}`, type, at(arities, i)))}};
      double x[3], seed;
      for (int f, k; scanf("%d %d %lg %lg %lg %lg", &f, &k, &seed, x, x + 1, x + 2) == 6;) probes[f](x, k, seed);
    }`;
    const { code } = differentiate({ path: 'range.cu', text: source });
    const input = probes.map(({ index, variable, seed, point }) => [index, variable, seed, ...point, 0, 0].slice(0, 6));
    const lines = run([CPU_RUNTIME, source, code, main].join('\n'), input.flat().join(' ')).split('\n');

    const faults = probes.flatMap(({ call, point, variable, seed, expected }, i) => {
      const allowed = tolerance * Math.abs(expected) + 2 ** (6 - top - digits);
      const agrees = at(lines, i)
        .split(' ')
        .every((got) => Math.abs(Number(got) - expected) <= allowed);
      return agrees ? [] : `${call} at ${point}, by ${'xyzw'[variable]} times ${seed}: ${lines[i]}, not ${expected}`;
    });
    expect(probes.length).toBeGreaterThan(2000);
    expect(faults).toEqual([]);
  });
});
