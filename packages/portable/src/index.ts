export { LOAD_UNIFORM, isUniformLoad, synchronizes } from './block';
export { cleanUp } from './clean-up';
export { commentFor } from './comments';
export { mapBodies, moduleOf, withoutUnused, type Kernel, type SelfContained } from './kernels';
export { legalize, type Language, type LegalKernel, type Legalized } from './legalize';
export { describeKernel, entryPointFor, isDynamicShared } from './manifest';
export { rejectHostOptions } from './options';
export { argumentName, type ArgumentSource } from './parameters';
export { lowerOps, type Lowering } from './rewrite';
