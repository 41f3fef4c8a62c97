import type { Diagnostic, Mode, Module, Stage, Target } from '@kerngrad/ir';
import type { Rule } from './rule';

export const LOOP_STRATEGIES = ['auto', 'forward', 'store', 'checkpoint', 'invert'] as const;
export type LoopStrategy = (typeof LOOP_STRATEGIES)[number];

/** What one loop can be marked as. */
export const LOOP_MARKS = [...LOOP_STRATEGIES, 'root'] as const;
export type LoopMark = (typeof LOOP_MARKS)[number];

export const TAPE_PLACES = ['local', 'global'] as const;
export type TapePlace = (typeof TAPE_PLACES)[number];

export const SEGMENT_POLICIES = ['auto', 'fixed', 'balanced', 'none'] as const;
export type SegmentPolicy = (typeof SEGMENT_POLICIES)[number];

export const DEFAULT_TAPE_BYTES = 8192;

/** The options that change what companions compute, and their signatures. */
export interface ModeOptions {
  /** Adjoints also leave what the primal would have written. */
  readonly withPrimal?: boolean | undefined;
  /** Adjoints leave the seeds of the outputs untouched. */
  readonly keepSeeds?: boolean | undefined;
  /** With 2, each adjoint also gets its tangent. */
  readonly order?: 1 | 2 | undefined;
  /** How many tangents or seeds a companion takes at once. */
  readonly width?: number | undefined;
  /** Parameters that take several values in one launch, each with the number of them. */
  readonly batch?: Readonly<Record<string, number>> | undefined;
}

/** A pullback is a kernel's reverse mode as a pair of host functions. */
export type RequestedMode = Mode | 'pullback';

/** What the user asked for. */
export interface PassOptions extends ModeOptions {
  readonly modes: readonly RequestedMode[];
  /** Parameters, globals or fields such as `atoms.position`. Left out, they follow from the declared types. */
  readonly wrt?: readonly string[] | undefined;
  readonly of?: readonly string[] | undefined;
  /** The most per-thread storage that an adjoint may use. */
  readonly tapeBytes: number;
  readonly loopStrategy: LoopStrategy;
  /** Marks for single loops, by `LINE` or `FILE:LINE`. They replace the loops' pragmas. */
  readonly loops?: Readonly<Record<string, LoopMark>> | undefined;
  /** With `global`, every adjoint takes a buffer from its caller for what has no bound. */
  readonly tape?: TapePlace | undefined;
  /** How long straight-line code is cut into segments, which the reverse sweep computes again. */
  readonly segments?: SegmentPolicy | undefined;
  /** Also write a launcher for each adjoint that spreads its sums over a workspace. */
  readonly workspace?: boolean | undefined;
  /** The workspace launcher sums exactly, so that every run gives the same bits. */
  readonly deterministic?: boolean | undefined;
  /** Pullbacks always take the per-thread adjoint. */
  readonly perThread?: boolean | undefined;
}

export interface PassContext {
  readonly options: PassOptions;
  readonly target: Target;
  /** The rules of all plugins, by the primitive's name. */
  readonly rules: ReadonlyMap<string, Rule>;
  readonly warn: (diagnostic: Diagnostic) => void;
  /** Whether the driver verifies the IR after each pass. One that runs others hands this to `runPasses`. */
  readonly verify?: boolean | undefined;
}

/** A function from module to module. A pass keeps no state, and stops by throwing a `CompileError`. */
export interface Pass {
  readonly name: string;
  readonly description: string;
  /** The stage of the IR that it takes, or several in order. Without one it may run anywhere. */
  readonly stage?: Stage | readonly Stage[];
  /** For a built-in pass: a derivative can be wrong without it, so a pipeline that leaves it out gets it back. */
  readonly required?: boolean;
  /** Properties of the IR that an earlier pass must provide. */
  readonly needs?: readonly string[];
  readonly provides?: readonly string[];
  readonly run: (module: Module, context: PassContext) => Module;
}

export interface Plugin {
  readonly name: string;
  readonly rules?: readonly Rule[];
  /** Passes that a pipeline may then name. One that names a stage joins the pipeline there, unless it is in it. */
  readonly passes?: readonly Pass[];
  /** Edits the default pipeline, for instance to put one of the plugin's passes in its place. */
  readonly pipeline?: (passes: readonly Pass[]) => readonly Pass[];
}
