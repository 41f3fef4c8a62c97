// cuRAND's own header runs on the host. It is found in the toolkit, or through CPATH.
import { TempFolder } from '@kerngrad/check';
import { differentiate } from '@kerngrad/cli';
import { afterAll, describe, expect, it } from 'vitest';

const tempFolder = new TempFolder();
afterAll(tempFolder.close);

const HEADER = '#define QUALIFIERS static inline __host__ __device__\n#include <curand_kernel.h>\n';
const probe = tempFolder.write(tempFolder.freshPath('probe') + '.cu', HEADER);
const hasCurand = (await tempFolder.run('nvcc', ['-M', probe])).ok;

/** Each draw is a double. Those of one kind follow those of another, so that the state's spares are used and dropped. */
const EVERY_STATE = `curand(&g) * 1e-9; curand_uniform(&g); curand_log_normal(&g, m, s); curand_uniform_double(&g);
  curand_log_normal(&g, s, 0.25); curand_normal(&g); curand_log_normal(&g, s, m); curand_normal(&g); curand_normal(&g);
  curand_log_normal_double(&g, m, s); curand_log_normal(&g, m * s, m); curand_normal2(&g).y;
  curand_log_normal_double(&g, 0, 1); curand_normal_double(&g); curand_log_normal2(&g, m, s).y;
  curand_normal2_double(&g).y; curand_log_normal2_double(&g, m, s).y; (skipahead(3, &g), 1.0);
  (skipahead_sequence(1, &g), 1.0); curand_log_normal(&g, 0, 1); curand_log_normal_double(&g, s, s)`;

const STATES = {
  curandStateXORWOW: EVERY_STATE,
  curandStateMRG32k3a: `${EVERY_STATE}; (skipahead_subsequence(1, &g), 1.0)`,
  curandStatePhilox4_32_10: `${EVERY_STATE}; curand4(&g).w * 1e-9; curand_uniform4(&g).z; curand_normal4(&g).w;
    curand_uniform2_double(&g).y; curand_log_normal4(&g, m, s).z`,
};
const ITERATIONS = 3;

const functionFor = ([state, draws]: readonly [string, string]) => `
__device__ void draw_${state}(int trips, double m, double s, double* y) {
  ${state} g;
  curand_init(7, 3, 1, &g);
  for (int trip = 0; trip < trips; trip++) { ${draws.replace(/[^;]+/g, '*y++ = $&')}; }
  *y = sizeof(g) + alignof(${state}) / 100.0;
}`;

/** Prints the primal, the tangent's copy of it, the tangent, and a difference, for a step of 1 in m and of 2 in s. */
const mainFor = ([state, draws]: readonly [string, string]) => `{
  const int count = ${ITERATIONS * draws.split(';').length + 1};
  double y[count], copy[count], y_d[count], up[count], down[count], step = 1.0 / 512;
  draw_${state}(${ITERATIONS}, 0.3, 0.5, y);
  draw_${state}(${ITERATIONS}, 0.3 + step, 0.5 + 2 * step, up);
  draw_${state}(${ITERATIONS}, 0.3 - step, 0.5 - 2 * step, down);
  draw_${state}_d(${ITERATIONS}, 0.3, 1, 0.5, 2, copy, y_d);
  for (int i = 0; i < count; i++) printf("%.17g %.17g %.17g %.17g\\n", y[i], copy[i], y_d[i], (up[i] - down[i]) / (2 * step));
}`;

describe.skipIf(!hasCurand)("cuRAND's header, with nvcc", () => {
  it('gives the numbers that a tangent does, and differences that match it', async () => {
    const source = Object.entries(STATES).map(functionFor).join('');
    const { code } = differentiate({ path: 'draws.cu', text: source }, { modes: ['forward'], wrt: ['m', 's'] });
    const onHost = (source + code).replaceAll('__device__', '__host__ __device__');
    const main = `#include <stdio.h>\nint main() { ${Object.entries(STATES).map(mainFor).join('\n')} }`;
    const executable = tempFolder.freshPath('draws');
    const file = tempFolder.write(`${executable}.cu`, HEADER + onHost + main);
    const built = await tempFolder.run('nvcc', ['-std=c++17', '-w', '-arch=compute_80', file, '-o', executable]);
    expect(built).toEqual({ ok: true, output: '' });

    const lines = (await tempFolder.run(executable, [])).output.trim().split('\n');
    const rows = lines.map((line) => line.split(' ').map(Number));
    expect(rows.filter(([, , slope]) => slope !== 0).length).toBeGreaterThan(50);
    const isNear = (a = NaN, b = NaN, tolerance = 0) => Math.abs(a - b) <= tolerance * Math.max(1, Math.abs(b));
    expect(
      rows.filter(([y, copy, slope, difference]) => !isNear(copy, y, 1e-6) || !isNear(slope, difference, 2e-3)),
    ).toEqual([]);
  });
});
