export {
  CUDA,
  emitCuda,
  manifestOf,
  type CompanionEntry,
  type EmitOptions,
  type HostEntry,
  type HostParameterEntry,
  type Manifest,
  type ParameterEntry,
  type PullbackEntry,
} from '@kerngrad/emit-cuda';
