export { cudaBackend, type Backend, type Emitted } from './backend';
export { emitCuda, type EmitOptions } from './emit';
export { hipBackend } from './hip';
export { CUDA } from './target';
export { manifestOf, type CompanionEntry, type Manifest, type ParameterEntry } from './manifest';
export type { HostEntry, HostParameterEntry, PullbackEntry } from './pullback-entries';
export { libraryRules, thrustSource, emitProgram, manifestOfProgram, type DifferentiatedKernel } from './program';
