import { mapDerivatives, type Application } from '../common/application';
import { convergence, curves, figure } from '../common/panels';

export const fieldInversion: Application = {
  name: 'field-inversion',
  program: 'channel/field_inversion.cu',
  derivatives: mapDerivatives('channel/equations.cu', ['equations', 'source_alone']),
  plot(results) {
    const profiles = (title: string, axis: string, name: string) => {
      const profile = (stage: string) => ({ x: results('y_plus'), y: results(`${stage}_${name}`) });
      const series = { planted: profile('planted'), found: { ...profile('found'), dots: true } };
      return curves(title, { title: 'y+', scale: { type: 'log' } }, { title: axis }, series);
    };
    return figure(3, [
      profiles('Effect on the velocity', 'change of u+', 'u'),
      profiles('Correction field', 'beta', 'beta'),
      convergence(results('history')),
    ]);
  },
};
