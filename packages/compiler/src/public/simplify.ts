export { flatten, inverseRoots, normaliseExits, shareDivisions, simplify } from '@kerngrad/simplify';
