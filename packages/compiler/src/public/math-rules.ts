export { inverseRoots, linearize, mathRules } from '@kerngrad/math-rules';
