import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CPU_HEADERS, WAVEFRONT_FLAGS } from '@kerngrad/check';
import { at } from '@kerngrad/ir';
import { INPUT_LENGTH } from './generate/scope';
import { ORACLE } from './oracle';
import { CPU_SUPPORT, GPU_SUPPORT, emulated, inWavefronts, wavefrontSupport } from './platforms';

export type Device = 'cpu' | 'gpu';

export interface Launch {
  /** A statement that launches a kernel on `double* memory`, the integer arrays `table` and `marks`, `tape` and `spare`. */
  readonly statement: string;
  readonly memory: Float64Array;
  /** In which the CPU runs the threads. */
  readonly order: 'ascending' | 'descending';
}

/** The integer array `table`. */
export const TABLE = Int32Array.from({ length: INPUT_LENGTH }, (_, i) => (i * i + Math.floor(i / 3) + 5) % 16);

/** Code that is compiled with others, and what to run of it. */
export interface Unit {
  readonly code: string;
  readonly launches: readonly Launch[];
}

/** The memory that a launch left, or why there is none. */
export type Result = Float64Array | { readonly failure: 'does not compile' | 'crashes'; readonly detail: string };

const MAX_BYTES = 1 << 21;

/**
 * Runs the launches in `inputs` from the byte that its argument names, and appends each one's memory to `results`.
 * A launch is its statement's number, its order and its length, and then its memory.
 */
const mainFunction = (statements: readonly string[]) => `
#include <unistd.h>
static double* memory;
static int *marks, *table;
static void* tape;
static char* spare;
const unsigned long long tape_bytes = 1 << 27, spare_bytes = 1 << 30, memory_bytes = ${MAX_BYTES};
int main(int, char** argv) {
  memory = (double*)allocate(${MAX_BYTES}), marks = (int*)memory, table = (int*)allocate(4 * ${INPUT_LENGTH});
  tape = allocate(tape_bytes), spare = (char*)allocate(spare_bytes);
  races::begin(memory, ${MAX_BYTES});
  static char record[${MAX_BYTES}];
  const int entries[] = {${TABLE.join(', ')}};
  copy(table, entries, sizeof entries);
  FILE *inputs = fopen("inputs", "rb"), *results = fopen("results", "wb");
  fseek(inputs, atol(argv[1]), SEEK_SET);
  for (int header[3]; fread(header, sizeof header, 1, inputs) && fread(record, header[2], 1, inputs);) {
    const int bytes = header[2];
    set_order(header[1]);
    alarm(60);
    copy(memory, record, bytes);
    switch (header[0]) {
${statements.map((statement, i) => `      case ${i}: { ${statement} } break;`).join('\n')}
    }
    bring_back();
    copy(record, memory, bytes);
    fwrite(record, bytes, 1, results);
    fflush(results);
  }
}
`;

const statementsOf = (launches: readonly Launch[]) => [...new Set(launches.map(({ statement }) => statement))];

const EIGEN = `-I${process.env['EIGEN3_INCLUDE_DIR'] ?? '/usr/include/eigen3'}`;

const GCC_FLAGS = `-std=c++17 -w -pipe -fno-exceptions -fno-asynchronous-unwind-tables -fno-threadsafe-statics
  -ffp-contract=off -fsanitize=thread,alignment -fsanitize-undefined-trap-on-error
  --param=tsan-instrument-func-entry-exit=0 -DEIGEN_DONT_VECTORIZE`.split(/\s+/);

const ORACLE_FLAGS = ['-std=c++17', '-O2', '-ffp-contract=off'];

/** Processor time, so that a busy machine does not reach it, and so that it also ends what a compiler has started. */
const COMPILE_SECONDS = 90;

/** Builds and runs batches in a temporary folder, which `close` removes. Its CPU has CUDA's warps, or else wavefronts. */
export function createExecutor(hasWavefronts = false) {
  const folder = mkdtempSync(join(tmpdir(), 'kerngrad-fuzz-'));
  const write = (name: string, data: string | Uint8Array) => writeFileSync(join(folder, name), data);
  function spawn(command: string, ...args: string[]) {
    const { status, signal, stdout, stderr, error } = spawnSync(command, args, {
      cwd: folder,
      encoding: 'utf8',
      maxBuffer: 1 << 28,
    });
    if (error) throw error;
    return { ok: status === 0, output: `${stdout}${stderr}${signal ?? ''}` };
  }
  const compile = (...command: string[]) =>
    spawn('sh', '-c', `ulimit -c 0; ulimit -S -t ${COMPILE_SECONDS}; exec "$@"`, 'sh', ...command);
  const gcc = (...args: string[]) => compile('g++', ...GCC_FLAGS, ...(hasWavefronts ? WAVEFRONT_FLAGS : []), ...args);
  const forCpu = hasWavefronts ? inWavefronts : emulated;
  const nvcc = (...args: string[]) =>
    compile('nvcc', '-std=c++17', '-w', '-arch=native', '--expt-relaxed-constexpr', EIGEN, ...args);

  write('gpu.h', GPU_SUPPORT);
  write('cpu.h', hasWavefronts ? wavefrontSupport() : CPU_SUPPORT);
  mkdirSync(join(folder, 'cpu/cuda'), { recursive: true });
  for (const header of ['kerngrad_ptx.h', 'mma.h', 'cuda_fp16.h', 'cuda/atomic'])
    write(`cpu/${header}`, hasWavefronts ? '' : (CPU_HEADERS[header] ?? ''));
  write('cpu/cooperative_groups.h', '');
  write('oracle.cpp', ORACLE);
  for (const { ok, output } of [gcc('-xc++-header', 'cpu.h'), spawn('g++', ...ORACLE_FLAGS, '-c', 'oracle.cpp')]) {
    if (!ok) throw new Error(`the campaign's own code does not build:\n${output}`);
  }

  function build(units: readonly Unit[], device: Device) {
    const codes = units.map(({ code }, i) => `#line 1 "unit${i}"\n${device === 'cpu' ? forCpu(code) : code}\n`);
    const statements = units.flatMap(({ launches }, i) =>
      statementsOf(launches).map((statement) => `\n#line 1 "unit${i}"\n${statement}`),
    );
    write('batch.cu', `#include "${device}.h"\n${codes.join('')}${mainFunction(statements)}`);
    if (device === 'gpu') return nvcc('batch.cu', '-o', 'batch');
    const compiled = gcc('-xc++', '-I.', '-Icpu', EIGEN, '-c', 'batch.cu');
    return compiled.ok ? spawn('g++', 'batch.o', 'oracle.o', '-o', 'batch') : compiled;
  }

  /** A launch that fails ends the process, so the rest run in a new one. */
  function runBuilt(launches: readonly Launch[]): Result[] {
    const statements = statementsOf(launches);
    const encoded = launches.map(({ statement, order, memory }) => {
      const header = Int32Array.of(statements.indexOf(statement), Number(order === 'descending'), memory.byteLength);
      return Buffer.concat([new Uint8Array(header.buffer), new Uint8Array(memory.buffer)]);
    });
    write('inputs', Buffer.concat(encoded));
    const results: Result[] = [];
    while (results.length < launches.length) {
      write('results', '');
      const start = encoded.slice(0, results.length).reduce((sum, { length }) => sum + length, 0);
      const { ok, output } = spawn('./batch', String(start));
      let rest = new Float64Array(new Uint8Array(readFileSync(join(folder, 'results'))).buffer);
      while (rest.length > 0) {
        const { length } = at(launches, results.length).memory;
        results.push(rest.subarray(0, length));
        rest = rest.subarray(length);
      }
      if (!ok) results.push({ failure: 'crashes', detail: output.slice(0, 400).trim() });
    }
    return results;
  }

  /** Gives the results of each unit's launches. A unit that does not compile is left out of a second build. */
  function run(units: readonly Unit[], device: Device): Map<Unit, Result[]> {
    if (units.length === 0) return new Map();
    const { ok, output } = build(units, device);
    if (ok) {
      const results = runBuilt(units.flatMap(({ launches }) => launches));
      return new Map(units.map((unit) => [unit, results.splice(0, unit.launches.length)]));
    }
    const broken = new Map<Unit, Result[]>();
    const blame = (unit: Unit, detail: string) =>
      broken.set(
        unit,
        unit.launches.map(() => ({ failure: 'does not compile', detail })),
      );
    for (const [, number, detail = ''] of [...output.matchAll(/^unit(\d+)\W.*?error: (.*)/gm)].reverse())
      blame(at(units, Number(number)), detail);
    // A compiler that crashes or runs out of time names no unit.
    if (broken.size === 0 && units.length > 1) return new Map(units.flatMap((unit) => [...run([unit], device)]));
    if (broken.size === 0) blame(at(units, 0), output.slice(0, 400).trim());
    return new Map([
      ...broken,
      ...run(
        units.filter((unit) => !broken.has(unit)),
        device,
      ),
    ]);
  }

  return { run, close: () => rmSync(folder, { recursive: true, force: true }) };
}

export type Executor = ReturnType<typeof createExecutor>;
