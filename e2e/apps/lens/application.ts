import type { Application } from '../common/application';
import { convergence, figure, filledContours } from '../common/panels';

export const lens: Application = {
  name: 'lens',
  program: 'lens/inversion.cu',
  derivatives: {
    'wave.adjoint.cuh': {
      source: 'lens/wave.cu',
      kernels: ['misfit'],
      wrt: ['change'],
      of: ['return'],
      modes: ['reverse'],
    },
  },
  plot(results) {
    const n = Math.sqrt(results('planted').length);
    const grid = { around: n, rings: n, point: (i: number, j: number) => [i / n, j / n] };
    const colours = { scheme: 'turbo', from: -25, to: 225 } as const;
    const speeds = (title: string, name: string) =>
      filledContours(title, grid, results(name), { x: 0.5, y: 0.5, width: 1 }, colours);
    return figure(3, [
      speeds('Planted change of speed, m/s', 'planted'),
      speeds('Recovered', 'found'),
      convergence(results('history')),
    ]);
  },
};
