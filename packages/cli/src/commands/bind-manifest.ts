// The command through which the Python package speaks to the compiler.
import type { DifferentiateOptions } from '@kerngrad/compiler';
import { hostFunctionsAmong, type SourceFile } from '@kerngrad/frontend';
import { CompileError } from '@kerngrad/ir';
import { Option, type Command } from 'commander';
import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import { manifestsOfHostFunction } from '../binding/host-function';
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

function manifestFor(source: SourceFile, options: DifferentiateOptions, { part, set = [], bounds }: ManifestFlags) {
  const { kernels = [], wrt = [], of = [] } = options;
  try {
    const subject = subjectOf(source, options);
    return part
      ? partOf(source, subject, options, { part, wrt, of, set, checksBounds: bounds })
      : { manifest: describe(subject), diagnostics: [] };
  } catch (error) {
    const isMisnamed = error instanceof CompileError && error.failure === 'usage';
    if (!isMisnamed || hostFunctionsAmong(source, kernels, options).length === 0) throw error;
    const found = manifestsOfHostFunction(source, options);
    return part ? { ...found, manifest: found.part } : { manifest: found.description, diagnostics: [] };
  }
}

async function writeManifest(file: string, flags: ManifestFlags): Promise<void> {
  // A header that appears later may hide the one that was found.
  const absent = new Set<string>();
  const readFile = (path: string) => readHeader(path) ?? void absent.add(path);
  const options: DifferentiateOptions = { ...(await resolveOptions(flags)), readFile };
  refuseOtherLayouts(options);
  const source = await readSource(file);
  const { manifest, diagnostics } = manifestFor(source, options, flags);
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
