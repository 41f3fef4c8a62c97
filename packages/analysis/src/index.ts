export * from './affine';
export * from './array-arguments';
export * from './cache';
export * from './calls';
export * from './dependence';
export * from './effects';
export * from './entering-lanes';
export * from './exact-values';
export * from './invariance';
export * from './liveness';
export * from './loops';
export * from './places';
export * from './uniformity';
export * from './waits';
export * from './iteration-counts';
export * from './sweeps';
export * from './pressure';
export * from './inverses';
export * from './ownership/elementwise';
export { anyUnused } from './ownership/unused';
export type { ReadElement } from './ownership/read-elements';
export { indicesIn } from './ownership/indices';
export {
  constantOf,
  fromTerms,
  minus,
  toKey,
  termsIn,
  times,
  unknown,
  constantPolynomial,
} from './ownership/polynomial';
export * from './ownership/sole-owner';
export * from './scaling';
export * from './values';
export * from './ownership/wrapping';
export * from './indices/polynomial';
