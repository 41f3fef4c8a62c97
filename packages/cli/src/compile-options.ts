import { differentiate, type Differentiated, type DifferentiateOptions } from '@kerngrad/compiler';
import type { SourceFile } from '@kerngrad/frontend';
import { DEFAULT_TAPE_BYTES, LOOP_MARKS, LOOP_STRATEGIES, SEGMENT_POLICIES, TAPE_PLACES } from '@kerngrad/pipeline';
import type { LoopMark, LoopStrategy, ModeOptions, SegmentPolicy, TapePlace } from '@kerngrad/pipeline';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { existsSync } from 'node:fs';
import type { LoadedConfig } from './config';
import { readHeader, readSource } from './files';
import { report, reportTimings } from './report';
import { CONFIG_EXTENSIONS, MODES } from './settings';

interface PluginOption {
  /** The position of the `--plugin` that it follows. */
  readonly plugin: number;
  readonly name: string;
  readonly value: string;
}

/** The parsed flags of every command that compiles a file. */
export interface CompileFlags extends ModeOptions {
  readonly kernel?: readonly string[];
  readonly wrt?: readonly string[];
  readonly of?: readonly string[];
  readonly mode?: keyof typeof MODES;
  readonly includeDir?: readonly string[];
  readonly define?: Readonly<Record<string, string>>;
  readonly undefine?: readonly string[];
  readonly include?: readonly string[];
  readonly arch?: string;
  readonly allowUnsupported?: boolean;
  readonly tapeBytes?: number;
  readonly loopStrategy?: LoopStrategy;
  readonly loop?: Readonly<Record<string, LoopMark>>;
  readonly tape?: TapePlace;
  readonly segments?: SegmentPolicy;
  readonly workspace?: boolean;
  readonly deterministic?: boolean;
  readonly config?: string | false;
  readonly plugin?: readonly string[];
  readonly pluginOption?: readonly PluginOption[];
  readonly passes?: readonly string[];
  readonly printAfter?: readonly string[];
  readonly timePasses?: boolean;
  readonly verifyIr?: boolean;
}

function repeated(value: string, earlier: readonly string[] = []): string[] {
  if (value.trim() === '') throw new InvalidArgumentError('It is empty.');
  return [...earlier, value];
}

export function commaSeparated(value: string, earlier: readonly string[] = []): string[] {
  const names = value.split(',').map((name) => name.trim());
  if (names.includes('')) throw new InvalidArgumentError('Give names separated by commas.');
  return [...earlier, ...names];
}

function macro(value: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const [, name, body = '1'] = /^([\p{L}_$][\p{L}\p{N}_$]*(?:\([^)]*\))?)(?:=(.*))?$/su.exec(value) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Give NAME or NAME=VALUE.');
  return { ...earlier, [name]: body };
}

function loopMark(value: string, earlier: Readonly<Record<string, LoopMark>> = {}): Record<string, LoopMark> {
  const [, place, word] = /^(.+)=(\w+)$/.exec(value) ?? [];
  const mark = LOOP_MARKS.find((each) => each === word);
  if (!place || !mark) throw new InvalidArgumentError(`Give [FILE:]LINE=MARK, with one of ${LOOP_MARKS.join(', ')}.`);
  return { ...earlier, [place]: mark };
}

function byteCount(value: string): number {
  if (!/^\d{1,9}$/.test(value)) throw new InvalidArgumentError('Give a whole number of bytes.');
  return Number(value);
}

function count(value: string): number {
  if (!/^\d{1,9}$/.test(value)) throw new InvalidArgumentError('Give a whole number.');
  return Number(value);
}

function batched(value: string, earlier: Readonly<Record<string, number>> = {}): Record<string, number> {
  const [, names, size] = /^([^=]+)=(\d+)$/.exec(value) ?? [];
  if (!names || !size) throw new InvalidArgumentError('Give NAME=K, such as spot=4, or spot,vol=4.');
  return { ...earlier, ...Object.fromEntries(commaSeparated(names).map((name) => [name, count(size)])) };
}

export function addPipelineOptions(command: Command): Command {
  function pluginOption(text: string, earlier: readonly PluginOption[] = []): PluginOption[] {
    const { plugin: plugins } = command.opts<CompileFlags>();
    if (!plugins) throw new InvalidArgumentError('Put it after the --plugin that it is for.');
    const [, name, value = 'true'] = /^([^=]+)(?:=(.*))?$/s.exec(text) ?? [];
    if (name === undefined) throw new InvalidArgumentError('Give NAME or NAME=VALUE.');
    return [...earlier, { plugin: plugins.length - 1, name, value }];
  }

  return command
    .optionsGroup('Pipeline:')
    .option('--config <file>', 'read options from this file (default: ./kerngrad.config.ts, .js, .mjs or .json)')
    .option('--no-config', 'do not look for a configuration file')
    .option('--plugin <module>', 'add the rules and passes of a plugin; may be repeated', repeated)
    .option('--plugin-option <name[=value]>', 'set an option of the plugin before it; may be repeated', pluginOption)
    .option('--passes <list>', 'run exactly these passes, in this order', commaSeparated)
    .optionsGroup('Options:');
}

/** Adds the flags that say how the source is read, and which derivatives are wanted. */
export function addSourceOptions(command: Command): Command {
  command
    .optionsGroup('What to differentiate:')
    .option('-k, --kernel <name>', "a function, such as f or 'phys::spring<double,3>'; may be repeated", repeated)
    .option('--wrt <names>', 'the inputs, separated by commas (default: all floating-point arrays)', commaSeparated)
    .option('--of <names>', 'the outputs (default: the arrays that are not const, and return)', commaSeparated)
    .addOption(new Option('--mode <mode>', 'which derivatives (default: both)').choices(Object.keys(MODES)))
    .option('-I, --include-dir <dir>', 'look for headers here; may be repeated', repeated)
    .option('-D, --define <name[=value]>', 'define a macro; may be repeated', macro)
    .option('-U, --undefine <name>', 'take a macro as undefined; may be repeated', repeated)
    .option('--include <file>', 'read this header before the source; may be repeated', repeated)
    .option('--arch <sm_NN>', 'the architecture that the source is read for (default: sm_90)')
    .option(
      '--tape-bytes <n>',
      `the most storage per thread for an adjoint (default: ${DEFAULT_TAPE_BYTES})`,
      byteCount,
    )
    .addOption(
      new Option('--loop-strategy <strategy>', 'how to reverse loops (default: auto)').choices(LOOP_STRATEGIES),
    )
    .option('--loop <[file:]line=mark>', "one loop's strategy, or root; may be repeated", loopMark)
    .addOption(
      new Option('--tape <place>', 'global: adjoints take a buffer for what has no bound (default: local)').choices(
        TAPE_PLACES,
      ),
    )
    .addOption(
      new Option('--segments <policy>', 'how to cut long straight-line code (default: auto)').choices(SEGMENT_POLICIES),
    )
    .option('--workspace', 'also write a launcher for each adjoint that spreads its sums over a workspace')
    .option('--deterministic', 'write that launcher so that every run gives the same bits');
  return command
    .optionsGroup('Other kinds of companion:')
    .option('--with-primal', 'adjoints also write the outputs, so that one launch gives value and gradient')
    .option('--keep-seeds', 'adjoints take const seeds, and leave them untouched')
    .option('--order <n>', '2: also write f_b_d, the tangent of the adjoint (default: 1)', count)
    .option('--width <k>', 'take K tangents or K seeds in one launch', count)
    .option('--batch <names=k>', 'take K values of these parameters in one launch; may be repeated', batched);
}

/** Adds the flags that `diff`, `check` and `bench` share. */
export function addCompileOptions(command: Command): Command {
  addSourceOptions(command)
    .optionsGroup('What to differentiate:')
    .option('--allow-unsupported', 'skip, with a warning, functions that cannot be differentiated');
  return addPipelineOptions(command)
    .optionsGroup('Pipeline:')
    .option('--print-after <pass>', 'show the IR after a pass, its Nth run (pass:N), frontend or all', commaSeparated)
    .option('--time-passes', 'show how long each pass takes')
    .option('--verify-ir', 'verify the IR after each pass')
    .optionsGroup('Options:');
}

/** The loaders are slow to start, so they are imported only when there is something to load. */
async function readConfig(flags: CompileFlags): Promise<LoadedConfig> {
  const path =
    flags.config ?? CONFIG_EXTENSIONS.map((extension) => `kerngrad.config${extension}`).find(existsSync) ?? false;
  if (path === false && !flags.plugin) return {};
  const { loadConfig, loadPlugin } = await import('./config');
  const config = path === false ? {} : await loadConfig(path);
  const plugins = [...(config.plugins ?? [])];
  for (const [i, specifier] of (flags.plugin ?? []).entries()) {
    const given = (flags.pluginOption ?? []).filter(({ plugin }) => plugin === i);
    const options = Object.fromEntries(given.map(({ name, value }) => [name, value]));
    plugins.push(await loadPlugin([specifier, options], '.', specifier));
  }
  return { ...config, plugins };
}

/** The options for `differentiate`, from the flags and, where they are silent, the configuration file. */
export async function resolveOptions(flags: CompileFlags): Promise<DifferentiateOptions> {
  const config = await readConfig(flags);
  const configuredMacros = Object.entries(config.defines ?? {}).map(([name, value]) => [name, String(value)] as const);
  return {
    kernels: flags.kernel ?? config.kernels,
    wrt: flags.wrt ?? config.wrt,
    of: flags.of ?? config.of,
    modes: MODES[flags.mode ?? config.mode ?? 'both'],
    includeDirs: [...(flags.includeDir ?? []), ...(config.includeDirs ?? [])],
    defines: { ...Object.fromEntries(configuredMacros), ...flags.define },
    undefines: [...(config.undefines ?? []).filter((name) => !flags.define?.[name]), ...(flags.undefine ?? [])],
    includes: [...(config.includes ?? []), ...(flags.include ?? [])],
    arch: flags.arch ?? config.arch,
    readFile: readHeader,
    standalone: config.standalone,
    allowUnsupported: flags.allowUnsupported ?? config.allowUnsupported,
    tapeBytes: flags.tapeBytes ?? config.tapeBytes,
    loopStrategy: flags.loopStrategy ?? config.loopStrategy,
    loops: { ...config.loops, ...flags.loop },
    tape: flags.tape ?? config.tape,
    segments: flags.segments ?? config.segments,
    withPrimal: flags.withPrimal ?? config.withPrimal,
    keepSeeds: flags.keepSeeds ?? config.keepSeeds,
    order: flags.order ?? config.order,
    width: flags.width ?? config.width,
    batch: flags.batch ?? config.batch,
    workspace: flags.workspace ?? config.workspace,
    deterministic: flags.deterministic ?? config.deterministic,
    plugins: config.plugins,
    passes: flags.passes ?? config.passes,
    verifyIr: flags.verifyIr,
    printAfter: flags.printAfter,
    print: (text) => process.stderr.write(text),
  };
}

/** Differentiates a file (`-` is standard input) as the flags ask, and reports warnings and timings. */
export async function compile(
  file: string,
  flags: CompileFlags,
  adjust: (asked: DifferentiateOptions, source: SourceFile) => DifferentiateOptions,
): Promise<Differentiated> {
  const asked = await resolveOptions(flags);
  const source = await readSource(file);
  const result = differentiate(source, { ...asked, ...adjust(asked, source) });
  report(result.diagnostics);
  if (flags.timePasses) reportTimings(result.timings);
  return result;
}
