export { flatten, normalizeExits, shareDivisions, simplify } from '@kerngrad/simplify';
