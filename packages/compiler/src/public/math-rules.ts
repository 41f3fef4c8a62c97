export { linearize, mathRules } from '@kerngrad/math-rules';
