import {
  architectureOf,
  differentiate,
  loadTarget,
  type Differentiated,
  type DifferentiateOptions,
} from '@kerngrad/compiler';
import type { SourceFile } from '@kerngrad/frontend';
import { InvalidArgumentError, type Command } from 'commander';
import { existsSync } from 'node:fs';
import type { LoadedConfig } from './config';
import { readHeader, readSource } from './files';
import { report, reportTimings } from './report';
import { addSettings, commaSeparated, repeated } from './setting-flags';
import {
  COMPANION_SETTINGS,
  CONFIG_EXTENSIONS,
  MODES,
  REFUSAL_SETTINGS,
  SETTINGS,
  SOURCE_SETTINGS,
  type Settings,
} from './settings';

interface PluginOption {
  /** The position of the `--plugin` that it follows. */
  readonly plugin: number;
  readonly name: string;
  readonly value: string;
}

/** The parsed flags of every command that compiles a file. */
export interface CompileFlags extends Settings {
  readonly config?: string | false;
  readonly plugin?: readonly string[];
  readonly pluginOption?: readonly PluginOption[];
  readonly passes?: readonly string[];
  readonly printAfter?: readonly string[];
  readonly timePasses?: boolean;
  readonly verifyIr?: boolean;
}

export function addPipelineOptions(command: Command): Command {
  function pluginOption(text: string, earlier: readonly PluginOption[] = []): PluginOption[] {
    const { plugin: plugins } = command.opts<CompileFlags>();
    if (!plugins) throw new InvalidArgumentError('Put it after the --plugin that it is for.');
    const [, name, value = 'true'] = /^([^=]+)(?:=(.*))?$/s.exec(text) ?? [];
    if (name === undefined) throw new InvalidArgumentError('Give KEY or KEY=VALUE.');
    return [...earlier, { plugin: plugins.length - 1, name, value }];
  }

  return command
    .optionsGroup('Pipeline:')
    .option('--config <file>', 'read options from this file (default: ./kerngrad.config.ts, .js, .mjs or .json)')
    .option('--no-config', 'do not look for a configuration file')
    .option('--plugin <module>', 'add the rules and passes of a plugin; may be repeated', repeated)
    .option('--plugin-option <key=value>', 'set an option of the plugin before it; may be repeated', pluginOption)
    .option('--passes <list>', 'run these passes instead of the default list', commaSeparated)
    .optionsGroup('Options:');
}

/** Adds the flags that say how the source is read, and which derivatives are wanted. */
export function addSourceOptions(command: Command): Command {
  addSettings(command.optionsGroup('What to differentiate:'), SOURCE_SETTINGS);
  return addSettings(command.optionsGroup('Other kinds of companion:'), COMPANION_SETTINGS);
}

/** Adds the flags that `diff`, `check` and `bench` share. */
export function addCompileOptions(command: Command): Command {
  addSettings(addSourceOptions(command).optionsGroup('What to differentiate:'), REFUSAL_SETTINGS);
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

/** Puts what the build gives `file` beneath the configuration, as that is beneath the flags. */
async function withBuildFlags(
  config: LoadedConfig,
  flags: CompileFlags,
  file: string | undefined,
): Promise<LoadedConfig> {
  const path = flags.compileCommands ?? config.compileCommands;
  if (path === undefined || file === undefined) return config;
  const { flagsFromBuild } = await import('./compile-commands');
  const built = flagsFromBuild(path, file);
  return {
    ...config,
    ...(!config.arch && built.arch && { arch: built.arch }),
    includeDirs: [...(config.includeDirs ?? []), ...(built.includeDirs ?? [])],
    includes: [...(built.includes ?? []), ...(config.includes ?? [])],
    defines: { ...built.defines, ...config.defines },
    undefines: [
      ...(built.undefines ?? []).filter((name) => config.defines?.[name] === undefined),
      ...(config.undefines ?? []),
    ],
  };
}

/** The options for `differentiate`, from the flags and, where they are silent, the configuration file. */
export async function resolveOptions(flags: CompileFlags, file?: string): Promise<DifferentiateOptions> {
  const config = await withBuildFlags(await readConfig(flags), flags, file);
  const given = Object.entries(flags).filter(([key, value]) => key in SETTINGS && value !== undefined);
  const { mode = 'both', target = 'cuda', ...settings }: LoadedConfig = { ...config, ...Object.fromEntries(given) };
  const backend = await loadTarget(target);
  const macros = Object.entries({ ...config.defines, ...flags.defines });
  return {
    ...settings,
    modes: MODES[mode],
    target: backend,
    arch: architectureOf({ target: backend, arch: settings.arch }),
    // These flags add to their keys.
    includeDirs: [...(flags.includeDirs ?? []), ...(config.includeDirs ?? [])],
    defines: Object.fromEntries(macros.map(([name, value]) => [name, String(value)])),
    undefines: [...(config.undefines ?? []).filter((name) => !flags.defines?.[name]), ...(flags.undefines ?? [])],
    includes: [...(config.includes ?? []), ...(flags.includes ?? [])],
    loops: { ...config.loops, ...flags.loops },
    readFile: readHeader,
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
  const asked = await resolveOptions(flags, file);
  const source = await readSource(file);
  const result = differentiate(source, { ...asked, ...adjust(asked, source) });
  report(result.diagnostics);
  if (flags.timePasses) reportTimings(result.timings);
  return result;
}
