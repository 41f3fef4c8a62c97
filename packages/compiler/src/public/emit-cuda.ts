export {
  CUDA,
  emitCuda,
  manifestOf,
  type CompanionEntry,
  type EmitOptions,
  type Manifest,
  type ParameterEntry,
} from '@kerngrad/emit-cuda';
