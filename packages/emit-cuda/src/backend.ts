import type { HostProgram, Module, Target } from '@kerngrad/ir';
import type { PassOptions } from '@kerngrad/pipeline';
import { emitCuda, type EmitOptions } from './emit';
import { manifestOf, type Manifest } from './manifest';
import { emitProgram, type ProgramEmitOptions } from './program';
import { CUDA } from './target';

export interface Emitted {
  readonly code: string;
  readonly manifest: Manifest;
}

/** All that depends on `--target`: the limits that the passes keep to, and the printer of their result. */
export interface Backend {
  /** What `--target` calls it. */
  readonly name: string;
  readonly target: Target;
  /** What the source is read for without `--arch`, if that is an AMD card. */
  readonly architecture?: string;
  /** Stops on an option that the target cannot follow. */
  checkOptions?(options: PassOptions): void;
  /** Prints a module in the `lowered` stage. It refuses, at the source's line, what the target lacks. */
  emit(module: Module, options: EmitOptions): Emitted;
  /** Prints the companions of a host function. Without it, host functions are refused. */
  readonly emitProgram?: (program: HostProgram, options: ProgramEmitOptions) => string;
}

export const cudaBackend: Backend = {
  name: 'cuda',
  target: CUDA,
  emit: (module, options) => ({ code: emitCuda(module, options), manifest: manifestOf(module) }),
  emitProgram,
};
