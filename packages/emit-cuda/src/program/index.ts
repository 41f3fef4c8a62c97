// The output for a host function: the support code, the kernels' companions, the recorded host code and its companions.
import { wrapComment } from '@kerngrad/codegen';
import type { Assumption, HostProgram, Mode, Support } from '@kerngrad/ir';
import { emitCuda, inNamespace } from '../emit';
import type { Manifest } from '../manifest';
import { printAssumptions } from '../unit/assumptions';
import { shortHash } from '../unit/hash';
import { guarded, hiddenFromMacros, printSupport } from '../unit/support';
import { NVIDIA, type Vendor } from '../vendor';
import { describeHostCompanion, printHostCompanion } from './companions';
import { printLauncher, type DifferentiatedKernel } from './launchers';
import { THRUST_SUPPORT } from './libraries';
import adjoint from './roots/adjoint.cuh';
import convergence from './roots/convergence.cuh';
import iterations from './roots/iterations.cuh';
import limit from './roots/limit.cuh';
import lineage from './roots/lineage.cuh';
import rootLoop from './roots/root-loop.cuh';
import state from './roots/state.cuh';
import tangent from './roots/tangent.cuh';
import window from './roots/window.cuh';
import solverWatch from './roots/solver-watch.cuh';
import track from './roots/track.cuh';
import buffer from './runtime/buffer.cuh';
import calls from './runtime/calls.cuh';
import cells from './runtime/cells.cuh';
import checkpoints from './runtime/checkpoints.cuh';
import comparisons from './runtime/comparisons.cuh';
import files from './runtime/files.cuh';
import launch from './runtime/launch.cuh';
import memory from './runtime/memory.cuh';
import numbers from './runtime/numbers.cuh';
import overlap from './runtime/overlap.cuh';
import pool from './runtime/pool.cuh';
import record from './runtime/record.cuh';
import reversal from './runtime/reversal.cuh';
import step from './runtime/step.cuh';
import sweep from './runtime/sweep.cuh';
import unseen from './runtime/unseen.cuh';

export type { DifferentiatedKernel } from './launchers';
export { libraryRules, thrustSource } from './libraries';

export interface ProgramEmitOptions {
  readonly sourceName: string;
  readonly modes: readonly Mode[];
  /** Each with what its build is taken to be. */
  readonly kernels: readonly (DifferentiatedKernel & { readonly assumptions: readonly Assumption[] })[];
  readonly assumptions: readonly Assumption[];
}

const HOST_COMPILER = '#if (defined(__CUDACC__) && !defined(__CUDACC_RTC__)) || defined(KERNGRAD_LAUNCHES)';

const STANDARD_HEADERS =
  'algorithm array atomic cmath cstdio cstdlib cstring deque functional ios map memory numeric optional set stdexcept string string_view tuple utility vector';

const FILE_HEADERS = ['chrono', 'fstream', 'iostream', 'sstream', 'thread', 'sys/stat.h'];

const RUNTIME = [
  memory,
  pool,
  buffer,
  step,
  cells,
  checkpoints,
  record,
  reversal,
  comparisons,
  numbers,
  calls,
  overlap,
  launch,
  unseen,
  sweep,
];

const ROOTS = [state, lineage, iterations, limit, convergence, window, tangent, adjoint, rootLoop, track, solverWatch];

const withoutPragma = (text: string) => text.replace('#pragma once\n', '').trim();

const maySolve = ({ roots, watched }: HostProgram) => roots.length + watched.length > 0;

function supportsFor(program: HostProgram, vendor: Vendor): Support[] {
  const { libraries, thrust, watchesFiles } = program;
  const all = new Map<string, Support>();
  const add = (support: Support | string) => {
    const own = typeof support === 'string' ? vendor.readHeader(support) : support;
    own.needs?.forEach(add);
    all.set(own.name, { ...own, code: withoutPragma(own.code) });
  };
  const addOwn = (name: string, parts: readonly string[]) => {
    const { code, needs = [] } = vendor.hostSupport(inNamespace(['host'], parts.map(withoutPragma)).join('\n\n'));
    add({ name, needs: ['launch', 'touch', ...needs], code });
  };
  addOwn('host_companions', RUNTIME);
  if (maySolve(program)) addOwn('host_roots', ROOTS);
  if (watchesFiles) addOwn('host_files', [files]);
  for (const { support } of libraries) if (support) add(support);
  for (const part of thrust) add(THRUST_SUPPORT[part]);
  return [...all.values()];
}

export function emitProgram(program: HostProgram, options: ProgramEmitOptions, vendor = NVIDIA): string {
  const { sourceName, modes, kernels } = options;
  const supports = [
    ...supportsFor(program, vendor),
    ...(options.assumptions.some(({ kind }) => kind === 'macro') ? [vendor.readHeader('assume_macro')] : []),
  ];
  const printed = new Set(supports.map(({ name }) => name));
  // The recorded code has the source's macros expanded already. A reserved name may configure the standard library.
  const macros = new Set(program.macroNames.filter((name) => !/^(_|NDEBUG$)/.test(name)));
  const hidden = (texts: readonly string[]) => hiddenFromMacros(texts, /\b[A-Za-z]\w*/g, macros);
  const headers = [...vendor.includes, ...STANDARD_HEADERS.split(' '), ...(program.watchesFiles ? FILE_HEADERS : [])];
  const includes = headers.map((name) => `#include <${name}>`);
  const launchers = kernels.flatMap((kernel) =>
    printLauncher(kernel, maySolve(program)).map((text) => inNamespace(kernel.func.namespace, [text]).join('\n')),
  );
  const code = [
    ...hidden([includes.join('\n'), ...inNamespace(['kerngrad'], supports.map(printSupport))]),
    ...printAssumptions(options.assumptions, vendor),
    ...kernels.flatMap(({ module, printing, assumptions }) =>
      [module, ...(printing ? [printing] : [])].map((each) =>
        emitCuda(each, { sourceName, assumptions, printed }, vendor),
      ),
    ),
    ...hidden([
      ...new Set(launchers),
      ...(program.recordedCode
        ? [
            `// The host code of ${program.name}, with its work on the device and its active numbers going through the record.`,
            program.recordedCode,
          ]
        : []),
      ...inNamespace(
        program.namespace,
        modes.map((mode) => printHostCompanion(program, mode)),
      ),
    ]),
  ]
    .filter(Boolean)
    .join('\n\n');
  const opening = wrapComment(`Generated by kerngrad from ${sourceName}. Compile it after that file.`).join('\n');
  return `${opening}\n${guarded(shortHash(code), `${vendor.respell(HOST_COMPILER, () => undefined)}\n\n${code}\n\n#endif`)}\n`;
}

export const manifestOfProgram = (program: HostProgram, modes: readonly Mode[]): Manifest => ({
  version: 1,
  companions: modes.map((mode) => describeHostCompanion(program, mode)),
  pullbacks: [],
});
