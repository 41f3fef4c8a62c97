import { assemblePipeline, type DifferentiateOptions } from '@kerngrad/compiler';
import type { SourceFile } from '@kerngrad/frontend';
import { functionById, usageError } from '@kerngrad/ir';
import { InvalidArgumentError, type Command } from 'commander';
import { bindingPlugin } from '../bind/companions';
import { torchBinding } from '../bind/torch';
import { addCompileOptions, compile, type CompileFlags } from '../compile-options';
import { writeOutputs } from '../files';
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

function kernelsIn(source: SourceFile, options: DifferentiateOptions): string[] {
  const { module } = assemblePipeline(options).read(source, options);
  const kernels = module.entries.filter((id) => functionById(module, id).kind === 'kernel');
  return kernels.length ? kernels : usageError(`${source.path} has no __global__ function to bind`);
}

/** A binding calls the plain tangent and the pullback, and would misread the arguments of any others. */
function refuseOtherLayouts({ order = 1, width, batch = {}, ...rest }: DifferentiateOptions): void {
  const given = {
    '--order': order > 1,
    '--width': width !== undefined,
    '--batch': Object.keys(batch).length > 0,
    '--keep-seeds': rest.keepSeeds,
    '--with-primal': rest.withPrimal,
    '--tape global': rest.tape === 'global',
  };
  for (const [flag, isGiven] of Object.entries(given))
    if (isGiven) usageError(`a binding cannot use ${flag}`, 'leave it out of the flags and the configuration');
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
      const compiled = await compile(file, flags, (asked, source) => {
        refuseOtherLayouts(asked);
        const plugins = [bindingPlugin(request), ...(asked.plugins ?? [])];
        const kernels = asked.kernels ?? kernelsIn(source, asked);
        return { standalone: true, modes: ['forward', 'pullback'], kernels, plugins };
      });
      const text = torchBinding(compiled, request);
      writeOutputs([{ path: output, text }]);
    });
}
