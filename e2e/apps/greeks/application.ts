import type { Application } from '../common/application';
import { curves, figure } from '../common/panels';

const market = { wrt: ['spot', 'strike', 'vol', 'rate', 'maturity'], of: ['payoff'] };

export const greeks: Application = {
  name: 'greeks',
  program: 'greeks/greeks.cu',
  derivatives: {
    'path.adjoint.cuh': {
      source: 'greeks/path.cu',
      kernels: ['asian_path'],
      ...market,
      modes: ['reverse'],
      withPrimal: true,
    },
    'risk.ladder.cuh': {
      source: 'greeks/risk.cu',
      kernels: ['risk'],
      wrt: ['spot'],
      of: ['rows'],
      modes: ['forward'],
      batch: { spot: 4 },
    },
    'asian.tangent.cuh': { source: '../kernels/asian.cu', kernels: ['asian'], ...market, modes: ['forward'], width: 5 },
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
