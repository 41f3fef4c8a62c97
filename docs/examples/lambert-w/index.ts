import type { PluginFactory } from 'kerngrad';

/** The derivative of Lambert's W, which lambert.cuh computes by iteration. `r` is the function's result. */
const lambertW: PluginFactory = () => ({
  name: 'lambert-w',
  rules: [{ name: 'lambert_w', partials: { x: 'exp(-r) / (1 + r)' } }],
});

export default lambertW;
