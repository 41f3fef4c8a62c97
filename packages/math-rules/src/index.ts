import type { Plugin } from '@kerngrad/pipeline';
import { linearize } from './linearize';
import { RULES } from './rules';

export { linearize };

/** The derivatives of the arithmetic operators and of CUDA's math API. */
export const mathRules: Plugin = { name: 'math-rules', rules: RULES, passes: [linearize] };
