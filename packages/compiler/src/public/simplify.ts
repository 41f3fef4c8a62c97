export { flatten, inverseRoots, normalizeExits, shareDivisions, simplify } from '@kerngrad/simplify';
