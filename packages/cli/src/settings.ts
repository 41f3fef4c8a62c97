// The settings that have both a flag and a key in the configuration. Their flags, checks and types follow from here.
import { TARGET_NAMES, type PipelineOptions, type PluginEntry, type PluginOptions } from '@kerngrad/compiler';
import {
  DEFAULT_TAPE_BYTES,
  LOOP_STRATEGIES,
  SEGMENT_POLICIES,
  TAPE_PLACES,
  type LoopMark,
  type RequestedMode,
} from '@kerngrad/pipeline';

export const MODES = {
  both: ['forward', 'reverse'],
  forward: ['forward'],
  reverse: ['reverse'],
  pullback: ['pullback'],
} as const satisfies Record<string, readonly RequestedMode[]>;

/** In the order in which `kerngrad.config.*` is looked for. */
export const CONFIG_EXTENSIONS: readonly string[] = ['.ts', '.mts', '.js', '.mjs', '.cjs', '.json'];

export interface ValueTypes {
  switch: boolean;
  text: string;
  path: string;
  count: number;
  order: 1 | 2;
  bytes: number;
  /** At least one, which a flag separates by commas. */
  names: readonly string[];
  /** A flag gives one item, and may be repeated. */
  list: readonly string[];
  macros: Readonly<Record<string, string | number>>;
  loopMarks: Readonly<Record<string, LoopMark>>;
  sizes: Readonly<Record<string, number>>;
}

export interface Setting {
  /** A list holds the words to choose from. */
  readonly type: keyof ValueTypes | readonly string[];
  readonly flag: string;
  readonly help: string;
}

type Group = Readonly<Record<string, Setting>>;

export const SOURCE_SETTINGS = {
  kernels: {
    type: 'list',
    flag: '-k, --kernel <name>',
    help: "a function, such as f or 'phys::spring<double,3>'; may be repeated",
  },
  wrt: {
    type: 'names',
    flag: '--wrt <names>',
    help: 'the inputs, separated by commas (default: all floating-point arrays)',
  },
  of: { type: 'names', flag: '--of <names>', help: 'the outputs (default: the arrays that are not const, and return)' },
  mode: {
    type: ['both', 'forward', 'reverse', 'pullback'],
    flag: '--mode <mode>',
    help: 'which derivatives (default: both)',
  },
  target: { type: TARGET_NAMES, flag: '--target <target>', help: 'what to write them for (default: cuda)' },
  includeDirs: { type: 'list', flag: '-I, --include-dir <dir>', help: 'look for headers here; may be repeated' },
  defines: { type: 'macros', flag: '-D, --define <name[=value]>', help: 'define a macro; may be repeated' },
  undefines: { type: 'list', flag: '-U, --undefine <name>', help: 'take a macro as undefined; may be repeated' },
  includes: { type: 'list', flag: '--include <file>', help: 'read this header before the source; may be repeated' },
  compileCommands: {
    type: 'path',
    flag: '--compile-commands <file>',
    help: 'take -I, -D, -U, --include and --arch from this compile_commands.json',
  },
  recursionDepth: {
    type: 'count',
    flag: '--recursion-depth <n>',
    help: 'how deep a function may call itself; companions trap beyond that',
  },
  arch: {
    type: 'text',
    flag: '--arch <name>',
    help: 'the architecture that the source is read for (default: sm_90, or gfx90a for hip)',
  },
  tapeBytes: {
    type: 'bytes',
    flag: '--tape-bytes <n>',
    help: `the most storage per thread for an adjoint (default: ${DEFAULT_TAPE_BYTES})`,
  },
  loopStrategy: {
    type: LOOP_STRATEGIES,
    flag: '--loop-strategy <strategy>',
    help: 'how to reverse loops (default: auto)',
  },
  loops: {
    type: 'loopMarks',
    flag: '--loop <[file:]line=mark>',
    help: "one loop's strategy, or root; may be repeated",
  },
  tape: {
    type: TAPE_PLACES,
    flag: '--tape <place>',
    help: 'global: adjoints take a buffer for what has no bound (default: local)',
  },
  segments: {
    type: SEGMENT_POLICIES,
    flag: '--segments <policy>',
    help: 'how to cut long straight-line code (default: auto)',
  },
  workspace: {
    type: 'switch',
    flag: '--workspace',
    help: 'also write a launcher for each adjoint that spreads its sums over a workspace',
  },
  deterministic: {
    type: 'switch',
    flag: '--deterministic',
    help: 'write that launcher so that every run gives the same bits',
  },
  perThread: {
    type: 'switch',
    flag: '--per-thread',
    help: 'pullbacks always take the per-thread adjoint, and never a schedule of their own',
  },
} as const satisfies Group;

export const COMPANION_SETTINGS = {
  withPrimal: {
    type: 'switch',
    flag: '--with-primal',
    help: 'adjoints also write the outputs, so that one launch gives value and gradient',
  },
  keepSeeds: { type: 'switch', flag: '--keep-seeds', help: 'adjoints take const seeds, and leave them untouched' },
  order: { type: 'order', flag: '--order <n>', help: '2: also write f_b_d, the tangent of the adjoint (default: 1)' },
  width: { type: 'count', flag: '--width <k>', help: 'take K tangents or K seeds in one launch' },
  batch: {
    type: 'sizes',
    flag: '--batch <names=k>',
    help: 'take K values of these parameters in one launch; may be repeated',
  },
} as const satisfies Group;

export const REFUSAL_SETTINGS = {
  allowUnsupported: {
    type: 'switch',
    flag: '--allow-unsupported',
    help: 'skip, with a warning, functions that cannot be differentiated',
  },
} as const satisfies Group;

export const OUTPUT_SETTINGS = {
  standalone: {
    type: 'switch',
    flag: '--standalone',
    help: 'copy in what is needed from the source, so that the output compiles alone',
  },
} as const satisfies Group;

export const SETTINGS = { ...SOURCE_SETTINGS, ...COMPANION_SETTINGS, ...REFUSAL_SETTINGS, ...OUTPUT_SETTINGS };

export type SettingKey = keyof typeof SETTINGS;

type ValueOf<Type> = Type extends keyof ValueTypes
  ? ValueTypes[Type]
  : Type extends readonly (infer Word)[]
    ? Word
    : never;

export type Settings = { readonly [Key in SettingKey]?: ValueOf<(typeof SETTINGS)[Key]['type']> | undefined };

/** The default export of `kerngrad.config.ts`. Paths are relative to that file, and flags override it. */
export interface Config extends Settings, Pick<PipelineOptions, 'passes'> {
  /** A string is a path, or the name of an installed package. */
  readonly plugins?: readonly (string | readonly [string, PluginOptions] | PluginEntry)[] | undefined;
}
