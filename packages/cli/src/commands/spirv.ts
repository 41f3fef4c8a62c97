import { entryPointsIn, toSpirv, withOnly } from '@kerngrad/check';
import { usageError } from '@kerngrad/ir';
import type { Command } from 'commander';
import { readSource, writeOutputs } from '../files';

interface SpirvFlags {
  readonly kernel?: string;
  readonly block: string;
  readonly sharedBytes?: string;
  readonly subgroups: boolean;
  readonly output: string;
}

const EXAMPLES = `
Example:
  kerngrad diff wave.cu --target vulkan -o wave.wgsl --manifest wave.json
  kerngrad spirv wave.wgsl --kernel wave_b --block 16,16 -o wave_b.spv`;

async function spirv(file: string, { kernel, block, sharedBytes, subgroups, output }: SpirvFlags): Promise<void> {
  if (!/^[1-9]\d{0,3}(,[1-9]\d{0,3}){0,2}$/.test(block))
    usageError(`--block must be one to three numbers of threads, and is '${block}'`, 'write it as 128 or 16,16');
  if (!/^\d{1,6}$/.test(sharedBytes ?? '0'))
    usageError(`--shared-bytes must be a number of bytes, and is '${sharedBytes}'`);
  const { path, text } = await readSource(file);
  if (!text.includes('override block_x'))
    usageError(`'${path}' is not WGSL that kerngrad wrote`, 'write that with kerngrad diff --target vulkan');
  const entryPoints = entryPointsIn(text);
  if (kernel === undefined || !entryPoints.includes(kernel))
    usageError(
      kernel === undefined ? 'a module has one kernel' : `'${path}' has no entry point '${kernel}'`,
      `name it with --kernel: ${entryPoints.join(', ')}`,
    );
  if (sharedBytes === undefined && /^var<workgroup>.*dynamic_shared_bytes/m.test(withOnly(text, kernel)))
    usageError(`'${path}' uses dynamic shared memory`, "give the primal's size with --shared-bytes");
  const [x = 1, y = 1, z = 1] = block.split(',').map(Number);
  writeOutputs([
    {
      path: output,
      text: toSpirv(text, { entryPoint: kernel, block: [x, y, z], sharedBytes: Number(sharedBytes ?? 0), subgroups }),
    },
  ]);
}

export function registerSpirv(program: Command): void {
  program
    .command('spirv')
    .description('translate one kernel of generated WGSL to SPIR-V, for one shape of block')
    .argument('<file>', 'what diff wrote with --target vulkan or wgsl')
    .option('--kernel <name>', 'the entry point to translate, such as wave_b')
    .requiredOption('--block <sizes>', 'threads in a block, such as 128 or 16,16')
    .option('--shared-bytes <bytes>', "the primal's dynamic shared memory")
    .option('--no-subgroups', 'for a device without subgroup operations')
    .requiredOption('-o, --output <file>', 'where to write')
    .addHelpText('after', EXAMPLES)
    .action(spirv);
}
