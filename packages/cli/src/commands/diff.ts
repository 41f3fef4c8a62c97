import { usageError } from '@kerngrad/ir';
import type { Command } from 'commander';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { addCompileOptions, compile, type CompileFlags } from '../compile-options';
import { STANDARD_INPUT, inputs, writeOutputs, type Output } from '../files';
import { style } from '../report';
import { addSettings } from '../setting-flags';
import { OUTPUT_SETTINGS } from '../settings';
import { watch } from '../watch';

interface DiffFlags extends CompileFlags {
  readonly output?: string;
  readonly lineDirectives?: boolean;
  readonly depfile?: string;
  readonly manifest?: string;
  readonly json?: boolean;
  readonly watch?: boolean;
}

interface ShortFlags extends DiffFlags {
  readonly forward?: boolean;
  readonly reverse?: boolean;
}

const EXAMPLES = `
Examples:
  kerngrad diff wave.cu -o wave.ad.cuh
  kerngrad diff wave.cu --kernel step --wrt speed,u --of next --mode reverse
  kerngrad diff phys.cu --kernel 'phys::spring<double,3>' -I include -D DIM=3 --standalone`;

/** A path as g++ writes it in a depfile. */
function escape(path: string): string {
  if (/[\r\n]|\\$/.test(path))
    usageError(
      `a depfile cannot name ${JSON.stringify(path)}`,
      'rename it, so that it has no line break and no last backslash',
    );
  return path
    .replace(/(\\*)([ \t])/g, '$1$1\\$2')
    .replace(/#|(?<!^\w):/g, '\\$&')
    .replaceAll('$', '$$$$');
}

/** A rule for Make and Ninja that says which files the output was made from. */
function depfileText(target: string): string {
  const sources = new Set([...inputs.keys()].filter((path) => path !== STANDARD_INPUT).map((path) => resolve(path)));
  return `${[`${escape(target)}:`, ...Array.from(sources, escape)].join(' \\\n  ')}\n`;
}

async function generate(file: string, flags: DiffFlags): Promise<void> {
  const { output = '-', depfile } = flags;
  const lineDirectives = !flags.lineDirectives ? undefined : output === '-' ? '<stdout>' : output;
  const { code, manifest } = await compile(file, flags, () => ({ lineDirectives }));
  const outputs: Output[] = [{ path: output, text: code }];
  if (depfile !== undefined) outputs.push({ path: depfile, text: depfileText(output) });
  if (flags.manifest !== undefined)
    outputs.push({ path: flags.manifest, text: `${JSON.stringify(manifest, null, 2)}\n` });
  writeOutputs(outputs);
}

async function diff(file: string, flags: DiffFlags): Promise<void> {
  const { output = '-' } = flags;
  if ([output, flags.depfile, flags.manifest].includes('')) usageError('the name of an output file is empty');
  if (output === '-' && flags.depfile !== undefined) usageError('--depfile needs an output file', 'add -o FILE');
  if (!flags.watch) return generate(file, flags);
  if (output === '-' || file === '-')
    usageError('--watch needs a source file and an output file', 'give FILE and -o OUT');
  await watch(file, output, () => generate(file, flags));
}

function addOutputOptions(command: Command): Command {
  command.optionsGroup('Output:').option('-o, --output <file>', 'write here instead of to standard output');
  return addSettings(command, OUTPUT_SETTINGS)
    .option('--line-directives', 'map generated lines to the source, for debuggers and profilers')
    .option('--manifest <file>', 'also write the signatures, roles and storage as JSON')
    .option('--depfile <file>', 'also write a Make rule that lists the files that were read')
    .option('--json', 'print diagnostics as JSON, one per line')
    .on('option:json', () => (style.json = true))
    .option('--watch', 'generate again whenever an input changes')
    .optionsGroup('Options:');
}

export function registerDiff(program: Command): void {
  const command = program
    .command('diff')
    .description('write the tangent f_d and the adjoint f_b of CUDA functions')
    .argument('<file>', 'the CUDA source, or - for standard input');
  addOutputOptions(addCompileOptions(command)).addHelpText('after', EXAMPLES).action(diff);
}

/** `kerngrad [-f] [-r] FILE [FUNCTION]`, which defaults to forward mode. */
export function registerShortForm(program: Command): void {
  const command = program
    .command('FILE', { isDefault: true, hidden: true })
    .argument('[file]')
    .argument('[function]')
    .option('-f, --forward', 'write the tangent (the default)')
    .option('-r, --reverse', 'write the adjoint');
  addOutputOptions(addCompileOptions(command)).action(
    (file: string | undefined, name: string | undefined, flags: ShortFlags) => {
      if (file === undefined) return program.help({ error: true });
      if (/^[a-z]+$/.test(file) && !existsSync(file)) {
        usageError(`'${file}' is neither a command nor a file`, "run 'kerngrad --help' for the commands");
      }
      if (flags.mode && (flags.forward || flags.reverse)) usageError('--mode cannot be combined with -f or -r');
      const mode = flags.mode ?? (!flags.reverse ? 'forward' : flags.forward ? 'both' : 'reverse');
      return diff(file, {
        ...flags,
        mode,
        kernels: name === undefined ? flags.kernels : [name, ...(flags.kernels ?? [])],
      });
    },
  );
}
