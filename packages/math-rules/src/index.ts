import type { Plugin } from '@kerngrad/pipeline';
import { linearize } from './linearize';
import { plainProducts } from './products';
import { RULES } from './rules';

export { inverseRoots } from './inverse-roots';
export { linearize, plainProducts };

/** The derivatives of the arithmetic operators and of CUDA's math API. */
export const mathRules: Plugin = { name: 'math-rules', rules: RULES, passes: [linearize] };
