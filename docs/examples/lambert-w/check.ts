import { checkRule } from 'kerngrad/testing';
import lambertW from './index.js';

// Run this from the package's folder, where the header is.
await checkRule('#include "lambert.cuh"', { kernels: ['lambert_w'], plugins: [lambertW], args: { x: '-0.3..5' } });
console.log('the rule agrees with finite differences');
