// The command through which the Python package speaks to the compiler.
import type { DifferentiateOptions } from '@kerngrad/compiler';
import { Option, type Command } from 'commander';
import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import { PARTS, describe, partOf, type PartName } from '../binding/manifest';
import { refuseOtherLayouts, subjectOf } from '../binding/subject';
import { addCompileOptions, resolveOptions, type CompileFlags } from '../compile-options';
import { STANDARD_INPUT, inputs, readHeader, readSource, writeOutputs } from '../files';
import { report, style } from '../report';
import { commaSeparated } from '../setting-flags';

interface ManifestFlags extends CompileFlags {
  readonly part?: PartName;
  readonly set?: readonly string[];
  readonly bounds: boolean;
}

async function writeManifest(file: string, flags: ManifestFlags): Promise<void> {
  // A header that appears later may hide the one that was found.
  const absent = new Set<string>();
  const readFile = (path: string) => readHeader(path) ?? void absent.add(path);
  const options: DifferentiateOptions = { ...(await resolveOptions(flags)), readFile };
  refuseOtherLayouts(options);
  const source = await readSource(file);
  const subject = subjectOf(source, options);
  const { part, set = [], bounds: checksBounds } = flags;
  const { wrt = [], of = [] } = options;
  const { manifest, diagnostics } = part
    ? partOf(source, subject, options, { part, wrt, of, set, checksBounds })
    : { manifest: describe(subject), diagnostics: [] };
  report(diagnostics.filter(({ severity }) => severity === 'warning'));
  const read = [...inputs].filter(([path]) => path !== STANDARD_INPUT);
  const files = Object.fromEntries([
    ...Array.from(absent, (path) => [resolve(path), null] as const),
    ...read.map(([path, text]) => [resolve(path), createHash('sha256').update(text).digest('hex')] as const),
  ]);
  writeOutputs([{ path: '-', text: `${JSON.stringify({ ...manifest, files })}\n` }]);
}

export function registerManifest(bind: Command): void {
  const command = bind
    .command('manifest', { hidden: true })
    .description("print a kernel's parameters, or one library of its binding, as JSON")
    .argument('<file>', 'the CUDA source, or - for standard input');
  addCompileOptions(command)
    .addOption(new Option('--part <part>', 'the library').choices(PARTS))
    .option('--set <names>', 'the globals that each call sets', commaSeparated)
    .option('--no-bounds', 'leave out the copy of the kernel that tests its addresses')
    .option('--json', 'print diagnostics as JSON, one per line')
    .on('option:json', () => (style.json = true))
    .action(writeManifest);
}
