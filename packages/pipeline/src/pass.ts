import type { Diagnostic, Mode, Module } from '@kerngrad/ir';
import type { Rule } from './rule';

export const LOOP_STRATEGIES = ['auto', 'forward', 'store', 'checkpoint'] as const;
export type LoopStrategy = (typeof LOOP_STRATEGIES)[number];

export const DEFAULT_TAPE_BYTES = 8192;

/** What the user asked for. */
export interface PassOptions {
  readonly modes: readonly Mode[];
  /** Parameters, globals or fields such as `atoms.position`. Left out, they follow from the declared types. */
  readonly wrt?: readonly string[] | undefined;
  readonly of?: readonly string[] | undefined;
  /** The most per-thread storage that an adjoint may use. */
  readonly tapeBytes: number;
  readonly loopStrategy: LoopStrategy;
}

export interface PassContext {
  readonly options: PassOptions;
  /** The rules of all plugins, by the primitive's name. */
  readonly rules: ReadonlyMap<string, Rule>;
  readonly warn: (diagnostic: Diagnostic) => void;
}

/** A function from module to module. A pass keeps no state, and stops by throwing a `CompileError`. */
export interface Pass {
  readonly name: string;
  readonly description: string;
  /** Properties of the IR that an earlier pass must provide. */
  readonly needs?: readonly string[];
  readonly provides?: readonly string[];
  readonly run: (module: Module, context: PassContext) => Module;
}

export interface Plugin {
  readonly name: string;
  readonly rules?: readonly Rule[];
  /** Passes that a pipeline may then name. */
  readonly passes?: readonly Pass[];
  /** Edits the default pipeline, for instance to put one of the plugin's passes in its place. */
  readonly pipeline?: (passes: readonly Pass[]) => readonly Pass[];
}
