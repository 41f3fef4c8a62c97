import type { Application } from '../common/application';
import { curves, figure } from '../common/panels';

export const bessel: Application = {
  name: 'bessel',
  program: 'bessel/second_derivatives.cu',
  derivatives: { 'bessel.ad.cuh': { source: '../kernels/bessel.cu', kernels: ['bessel'], order: 2 } },
  plot(results) {
    const series = ['J2', "J2'", "J2''"].map((name) => [name, { x: results('z'), y: results(name) }] as const);
    return figure(1, [
      curves('A Bessel function and its derivatives', { title: 'z' }, { title: '' }, Object.fromEntries(series)),
    ]);
  },
};
