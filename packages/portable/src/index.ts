export { cleanUp } from './clean-up';
export { mapBodies, moduleOf, withoutUnused, type Kernel, type SelfContained } from './kernels';
export { legalize, type Language } from './legalize';
export { argumentName, type ArgumentSource } from './parameters';
export { lowerOps, type Lowering } from './rewrite';
