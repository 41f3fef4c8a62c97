import type { State } from '../state';
import activation from './activation.cu';
import gaussians from './gaussians.cu';
import kepler from './kepler.cu';
import pendulum from './pendulum.cu';
import refusal from './refusal.cu';
import rmsNorm from './rms_norm.cu';
import solver from './solver.cu';
import wavefront from './wavefront.cu';

export const GAUSSIANS: string = gaussians;

export const EXAMPLES: Readonly<Record<string, Partial<State>>> = {
  'An activation': { source: activation, wrt: 'gain,x' },
  'A long loop': { source: pendulum, mode: 'reverse' },
  'A root-finder': { source: kepler },
  'A pullback': { source: rmsNorm, mode: 'pullback' },
  'A host function': { source: solver, kernel: 'simulate', mode: 'reverse' },
  'A wavefront, in HIP': { source: wavefront, target: 'hip' },
  'Gaussians, in WGSL': { source: gaussians, target: 'wgsl', mode: 'reverse' },
  'A refusal': { source: refusal },
};
