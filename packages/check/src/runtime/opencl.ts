import { at, usageError } from '@kerngrad/ir';
import { errorsIn } from '../run/build';
import { enumeration } from '../run/enumeration';
import type { RunnerKind } from '../run/runner';
import { RunFailure, Server, words } from '../run/server';
import type { TempFolder } from '../run/temp-folder';
import host from './opencl_host.h';
import type { KernelArgument, Runtime } from './runtime';

const ARGUMENT = { value: 0, buffer: 1, null: 2, shared: 3 } as const;

const INSTALL =
  'On Debian and Ubuntu, install g++, ocl-icd-opencl-dev and a driver, such as pocl-opencl-icd for the CPU.';

/** A driver may compile a kernel again for each size of block, and that is not the launch's own time. */
const COMPILE_SECONDS = 240;

const sized = (bytes: Uint8Array) => [words([bytes.length]), bytes];

function encode(argument: KernelArgument): Uint8Array[] {
  if (argument.kind === 'value') return [words([ARGUMENT.value]), ...sized(argument.bytes)];
  if (argument.kind === 'shared') return [words([ARGUMENT.shared, argument.bytes])];
  return [words(argument.buffer === undefined ? [ARGUMENT.null] : [ARGUMENT.buffer, argument.buffer])];
}

export async function openOpenCl(tempFolder: TempFolder, kind: RunnerKind | undefined): Promise<Runtime> {
  const executable = tempFolder.freshPath('opencl');
  const source = tempFolder.write(`${executable}.cpp`, enumeration('Argument', ARGUMENT) + host);
  const library = process.platform === 'darwin' ? ['-framework', 'OpenCL'] : ['-lOpenCL'];
  const built = await tempFolder.run(process.env['CXX'] || 'g++', [
    '-std=c++17',
    '-w',
    source,
    '-o',
    executable,
    ...library,
  ]);
  if (!built.ok) usageError(`cannot build a program that uses OpenCL: ${errorsIn(built.output)[0]}`, INSTALL);
  const device = kind ?? 'any';
  const found = await tempFolder.run(executable, [device, 'describe']);
  if (!found.ok)
    usageError(
      `OpenCL finds no ${kind?.toUpperCase() ?? 'device'}`,
      kind === 'gpu' ? "Install the card's OpenCL driver, or leave out --runner." : INSTALL,
    );

  const server = new Server(tempFolder, executable, [device]);
  let launched = new Set<string>();
  let loaded: string | undefined;
  return {
    description: at(found.output.trim().split('\n'), -1),
    stop: () => server.stop(),
    async launch(code, { kernel, shape, buffers, arguments: given, repeats, timeoutSeconds }) {
      if (code !== loaded) launched = new Set();
      loaded = code;
      const key = [kernel.name, ...shape.block].join();
      const seconds = timeoutSeconds + (launched.has(key) ? 0 : COMPILE_SECONDS);
      launched.add(key);
      const request = [
        ...[code, kernel.name].flatMap((text) => sized(Buffer.from(text))),
        words([...shape.grid, ...shape.block, repeats, buffers.length]),
        ...buffers.flatMap(({ contents, wanted, refilled }) => [words([wanted, refilled]), ...sized(contents)]),
        words([given.length]),
        ...given.flatMap(encode),
      ];
      const sizes = [8 * repeats, ...buffers.map(({ contents, wanted }) => (wanted ? contents.length : 0))];
      const reply = await server.ask(request, sizes, seconds).catch((error: unknown) => {
        launched.clear();
        const isUnbuilt = error instanceof RunFailure && error.message.includes('clBuildProgram');
        throw isUnbuilt ? new RunFailure('build', error.message) : error;
      });
      const milliseconds = Array.from({ length: repeats }, (_, i) => at(reply, 0).readDoubleLE(8 * i));
      return { milliseconds, buffers: reply.slice(1) };
    },
  };
}
