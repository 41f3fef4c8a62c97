import { join } from 'node:path';
import { usageError } from '@kerngrad/ir';
import { CPU_HEADERS, CPU_RUNTIME, PORTABLE_HEADERS, rewriteForCpu } from '../cpu';
import { WAVEFRONT_FLAGS, hipHeaders, hipRuntime, rewriteForWavefronts } from '../cpu/hip';
import { CPU_PLATFORM, GPU_PLATFORM, harnessFor } from './harness';
import type { Finished, TempFolder } from './temp-folder';

export const RUNNER_KINDS = ['cpu', 'gpu'] as const;
export type RunnerKind = (typeof RUNNER_KINDS)[number];

/** A compiler and the place where its programs run. */
export interface Runner {
  readonly kind: RunnerKind;
  /** For reports: `NVIDIA H100 (nvcc)`. */
  readonly description: string;
  /** What a GPU's programs are built for, such as `sm_90`. */
  readonly architecture?: string;
  readonly tempFolder: TempFolder;
  /** Builds CUDA text, after the harness, into the file `output`. */
  readonly compile: (cuda: string, flags: readonly string[], output: string) => Promise<Finished>;
}

export interface RunnerOptions {
  /** More flags for the compiler. */
  readonly flags?: readonly string[];
  /** What the source is to be read for, where that is not the card's own architecture. */
  readonly architecture?: string | undefined;
  /** For HIP: the lanes of a wavefront. */
  readonly wavefront?: number | undefined;
  /** Lets nvcc give its warnings. */
  readonly warns?: boolean;
  /** Precompiles the CPU runtime, which pays from about the third program. */
  readonly manyPrograms?: boolean;
}

function writeHeaders(tempFolder: TempFolder, headers: Readonly<Record<string, string>>): string {
  const folder = tempFolder.freshPath('include');
  for (const [name, text] of Object.entries(headers)) tempFolder.write(join(folder, name), text);
  return folder;
}

export async function cpuRunner(tempFolder: TempFolder, options: RunnerOptions = {}): Promise<Runner> {
  const compiler = process.env['CXX'] || 'g++';
  if (!(await tempFolder.run(compiler, ['--version'])).ok) {
    usageError(`the CPU runner needs ${compiler}, which does not run`, 'install g++, or name a C++17 compiler in CXX');
  }
  const { wavefront } = options;
  const { headers, runtime, optimization, rewrite } = wavefront
    ? {
        headers: hipHeaders(),
        runtime: hipRuntime(wavefront),
        optimization: WAVEFRONT_FLAGS,
        rewrite: rewriteForWavefronts,
      }
    : { headers: CPU_HEADERS, runtime: CPU_RUNTIME, optimization: ['-O1'], rewrite: rewriteForCpu };
  const include = writeHeaders(tempFolder, { ...headers, 'kerngrad.h': runtime + harnessFor(CPU_PLATFORM) });
  const prelude = join(include, 'kerngrad.h');
  const common = [
    '-std=c++17',
    ...optimization,
    '-w',
    '-fno-strict-aliasing',
    '-ffunction-sections',
    ...(options.flags ?? []),
  ];
  if (options.manyPrograms) await tempFolder.run(compiler, [...common, '-x', 'c++-header', prelude]);
  // Host code that is never called may then name functions that are defined nowhere.
  const dropUnused = process.platform === 'darwin' ? '-Wl,-dead_strip' : '-Wl,--gc-sections';
  return {
    kind: 'cpu',
    description: `the CPU runner (${compiler})${wavefront ? `, with wavefronts of ${wavefront} lanes` : ''}`,
    tempFolder,
    compile: (cuda, flags, output) => {
      const file = tempFolder.write(`${output}.cpp`, rewrite(cuda));
      return tempFolder.run(compiler, [
        ...common,
        dropUnused,
        '-include',
        prelude,
        '-I',
        include,
        ...flags,
        file,
        '-o',
        output,
      ]);
    },
  };
}

export const hasNvcc = async (tempFolder: TempFolder): Promise<boolean> =>
  (await tempFolder.run('nvcc', ['--version'])).ok;

export interface Card {
  readonly name: string;
  /** Such as `sm_90`. */
  readonly architecture: string;
}

async function findCard(tempFolder: TempFolder): Promise<Card | undefined> {
  const device = process.env['CUDA_VISIBLE_DEVICES']?.split(',')[0] ?? '0';
  if (device === '') return undefined;
  const query = await tempFolder.run('nvidia-smi', [
    '--query-gpu=name,compute_cap',
    '--format=csv,noheader',
    `--id=${device}`,
  ]);
  const [, name, major, minor] = /^(.+), (\d+)\.(\d)\s*$/m.exec(query.output) ?? [];
  return query.ok && name ? { name, architecture: `sm_${major}${minor}` } : undefined;
}

/** nvcc's flag for code that is written for `architecture` and runs on `card`. */
function targetFlag(architecture: string, card: Card): string {
  const [wanted = '', own = ''] = [architecture, card.architecture].map((name) => name.replace(/^[a-z]+_/, ''));
  if (parseInt(wanted) > parseInt(own)) {
    usageError(`the ${card.name} is ${card.architecture}, and cannot run ${architecture}`, 'use --runner cpu');
  }
  return `-gencode=arch=compute_${wanted},code=sm_${wanted.endsWith('a') ? wanted : own}`;
}

export function gpuRunner(tempFolder: TempFolder, card: Card, options: RunnerOptions = {}): Runner {
  const { architecture = card.architecture } = options;
  const include = writeHeaders(tempFolder, PORTABLE_HEADERS);
  const common = [
    '-std=c++17',
    '-O3',
    ...(options.warns ? [] : ['-w']),
    '--expt-relaxed-constexpr',
    targetFlag(architecture, card),
  ];
  const hostFlags = ['-Xcompiler', `-O0,-ffunction-sections,-idirafter,${include}`, '-Xlinker', '--gc-sections'];
  return {
    kind: 'gpu',
    architecture,
    description: `${card.name} (nvcc)`,
    tempFolder,
    compile: (cuda, flags, output) => {
      const file = tempFolder.write(`${output}.cu`, harnessFor(GPU_PLATFORM) + cuda);
      return tempFolder.run('nvcc', [...common, ...hostFlags, ...(options.flags ?? []), ...flags, file, '-o', output]);
    },
  };
}

/** The GPU where there is one with nvcc, else the CPU, unless `kind` insists. */
export async function chooseRunner(
  tempFolder: TempFolder,
  kind: RunnerKind | undefined,
  options: RunnerOptions = {},
): Promise<Runner> {
  if (options.wavefront && kind === 'gpu') usageError('HIP is run only on the CPU runner', 'leave out --runner');
  const card = kind === 'cpu' || options.wavefront ? undefined : await findCard(tempFolder);
  if (card && (await hasNvcc(tempFolder))) return gpuRunner(tempFolder, card, options);
  if (kind === 'gpu') {
    usageError(
      card ? 'the GPU runner needs nvcc on the PATH' : 'nvidia-smi finds no GPU',
      'use --runner cpu to run without one',
    );
  }
  return cpuRunner(tempFolder, options);
}
