import type { Application } from '../common/application';
import { curves, figure } from '../common/panels';

const asian = {
  source: '../kernels/asian.cu',
  kernels: ['asian'],
  wrt: ['spot', 'strike', 'vol', 'rate', 'maturity'],
  of: ['payoff'],
};

export const greeks: Application = {
  name: 'greeks',
  program: 'greeks/greeks.cu',
  derivatives: {
    'asian.tangent.cuh': { ...asian, modes: ['forward'], width: 5 },
    'asian.ladder.cuh': { ...asian, modes: ['forward'], width: 5, batch: { spot: 4 } },
    'asian.adjoint.cuh': { ...asian, modes: ['reverse'], withPrimal: true },
  },
  exactArithmetic: true,
  plot(results) {
    const ladder = (title: string) => {
      const name = title.toLowerCase();
      return curves(title, { title: 'spot' }, { title: '' }, { [name]: { x: results('spot'), y: results(name) } });
    };
    return figure(3, ['Value', 'Delta', 'Vega'].map(ladder));
  },
};
