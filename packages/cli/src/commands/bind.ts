import { usageError } from '@kerngrad/ir';
import { InvalidArgumentError, type Command } from 'commander';
import { refuseOtherLayouts } from '../binding/subject';
import { torchBinding } from '../binding/torch';
import { addCompileOptions, resolveOptions, type CompileFlags } from '../compile-options';
import { readSource, writeOutputs } from '../files';
import { report, reportTimings } from '../report';
import { commaSeparated } from '../setting-flags';
import { registerManifest } from './bind-manifest';

type Expressions = Readonly<Record<string, string>>;

interface BindFlags extends CompileFlags {
  readonly output?: string;
  readonly returns?: Expressions;
  readonly updates?: readonly string[];
  readonly let?: Expressions;
  readonly shape?: Expressions;
  readonly size?: readonly string[];
  readonly grid: string;
  readonly block: string;
  readonly sharedBytes?: string;
}

const EXAMPLE = `
Shapes and sizes are Python expressions of the bound function's arguments.

Example:
  kerngrad bind torch layernorm.cu --wrt x,weight,bias --of out -o layernorm_op.py \\
    --let 'width=x.shape[1]' --returns out=x.shape --grid 'x.shape[0]' --block 256`;

function expression(value: string): string {
  if (!/^[^\r\n#]+$/.test(value.trim())) throw new InvalidArgumentError('Give a Python expression on one line.');
  return value.trim();
}

function named(value: string, earlier: Expressions = {}): Expressions {
  const [, name, text] = /^\s*(\w+)\s*=(.+)$/s.exec(value) ?? [];
  if (name === undefined || text === undefined) throw new InvalidArgumentError('Give NAME=EXPRESSION.');
  return { ...earlier, [name]: expression(text) };
}

export function registerBind(program: Command): void {
  const bind = program
    .command('bind')
    .description('write a module that makes a kernel differentiable in another framework');
  registerManifest(bind);
  const command = bind
    .command('torch')
    .description('write a Python module that runs a kernel as a PyTorch operator')
    .argument('<file>', 'the CUDA source');
  addCompileOptions(command)
    .optionsGroup('The operator:')
    .option('-o, --output <file>', 'write here instead of to standard output')
    .option('--returns <name=shape>', 'an array to allocate, as zeros, and return; may be repeated', named)
    .option('--updates <names>', 'arrays that the kernel changes in place; changed copies are returned', commaSeparated)
    .option('--let <name=value>', 'compute a number instead of taking it; may be repeated', named)
    .option('--shape <name=shape>', 'the shape that an input must have; may be repeated', named)
    .option('--size <names>', 'more integer arguments, for these expressions to use', commaSeparated)
    .requiredOption(
      '--grid <sizes>',
      "blocks in the grid, such as '(n + 127) // 128' or 'w // 16, h // 16'",
      expression,
    )
    .requiredOption('--block <sizes>', 'threads in a block, such as 128 or 16,16', expression)
    .option('--shared-bytes <size>', "the primal's dynamic shared memory", expression)
    .optionsGroup('Options:')
    .addHelpText('after', EXAMPLE)
    .action(async (file: string, flags: BindFlags) => {
      if ((flags.mode ?? 'both') !== 'both') usageError('a binding always has both modes', 'leave out --mode');
      const { returns = {}, updates = [], let: computed = {}, shape: shapes = {}, size: sizes = [] } = flags;
      const { output = '-', grid, block, sharedBytes } = flags;
      const request = { returns, updates, computed, shapes, sizes, grid, block, sharedBytes };
      const options = await resolveOptions(flags);
      refuseOtherLayouts(options);
      const { text, diagnostics, timings } = torchBinding(await readSource(file), options, request);
      report(diagnostics);
      if (flags.timePasses) reportTimings(timings);
      writeOutputs([{ path: output, text }]);
    });
}
