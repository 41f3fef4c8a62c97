import { isIrText, optimize, OUTPUT_FORMS, type OutputForm } from '@kerngrad/compiler';
import { usageError, type Diagnostic } from '@kerngrad/ir';
import { Option, type Command } from 'commander';
import { addPipelineOptions, addSourceOptions, resolveOptions, type CompileFlags } from '../compile-options';
import { readSource, writeOutputs } from '../files';
import { report } from '../report';

interface OptFlags extends CompileFlags {
  readonly stopAfter?: string;
  readonly emit?: OutputForm;
  readonly output?: string;
}

const EXAMPLES = `
Examples:
  kerngrad opt wave.cu --stop-after activity -o wave.kir    the IR part of the way through the pipeline
  kerngrad opt wave.kir --passes linearize --emit brief     what one pass makes of it
  kerngrad opt wave.kir --emit cuda                         the rest of the pipeline`;

async function opt(file: string, flags: OptFlags): Promise<void> {
  const { passes: run, stopAfter, emit, output = '-' } = flags;
  if (output === '') usageError('the name of an output file is empty');
  const options = await resolveOptions({ ...flags, passes: undefined }, file);
  const source = await readSource(file);
  // IR text records its modes, which the default must not replace.
  const modes = isIrText(source) && !flags.mode ? undefined : options.modes;
  const warnings = new Map<string, Diagnostic>();
  const warn = (warning: Diagnostic) => void warnings.set(JSON.stringify(warning), warning);
  try {
    writeOutputs([{ path: output, text: optimize(source, { ...options, modes, run, stopAfter, emit, warn }) }]);
  } finally {
    report([...warnings.values()]);
  }
}

export function registerOpt(program: Command): void {
  const command = program
    .command('opt')
    .description('run some passes on CUDA or on IR text, and print the result')
    .argument('<file>', 'CUDA, IR text (FILE.kir), or - for standard input');
  addPipelineOptions(addSourceOptions(command))
    .optionsGroup('Pipeline:')
    .addOption(new Option('--stop-after <pass>', 'go on with the pipeline up to this pass').conflicts('passes'))
    .optionsGroup('Output:')
    .addOption(new Option('--emit <form>', 'brief is IR without its details (default: ir)').choices(OUTPUT_FORMS))
    .option('-o, --output <file>', 'write here instead of to standard output')
    .optionsGroup('Options:')
    .addHelpText('after', EXAMPLES)
    .action(opt);
}
