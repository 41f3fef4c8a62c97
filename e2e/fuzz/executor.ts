import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { at } from '@kerngrad/ir';
import { INPUT_LENGTH } from './generate/scope';
import { MARKS_OFFSET, RECORD_LENGTH } from './memory';
import { CPU_SUPPORT, GPU_SUPPORT, emulated } from './platforms';

export type Device = 'cpu' | 'gpu';

export interface Launch {
  /** A statement that launches a kernel on `double* memory`, the integer arrays `table` and `marks`, and `tape`. `record` is the host's copy. */
  readonly statement: string;
  readonly memory: Float64Array;
}

/** Code that is compiled with others, and what to run of it. */
export interface Unit {
  readonly code: string;
  readonly launches: readonly Launch[];
}

/** The memory that a launch left, or why there is none. */
export type Result = Float64Array | { readonly failure: 'does not compile' | 'crashes'; readonly detail: string };

/** Runs the launches from the one that its argument names, and appends each one's memory to `results`. */
const mainFunction = (statements: readonly string[]) => `
#include <unistd.h>
int main(int, char** argv) {
  double* memory = (double*)allocate(8 * ${RECORD_LENGTH});
  races::begin(memory, 8 * ${RECORD_LENGTH});
  int* marks = (int*)(memory + ${MARKS_OFFSET});
  int* table = (int*)allocate(4 * ${INPUT_LENGTH});
  const unsigned long long tape_bytes = 1 << 27;
  void* tape = allocate(tape_bytes);
  static double record[${RECORD_LENGTH}];
  int entries[${INPUT_LENGTH}];
  for (int i = 0; i < ${INPUT_LENGTH}; i++) entries[i] = (i * i + i / 3 + 5) % 16;
  copy(table, entries, sizeof entries);
  FILE *inputs = fopen("inputs", "rb"), *results = fopen("results", "wb");
  fseek(inputs, 8 * ${RECORD_LENGTH} * atol(argv[1]), SEEK_SET);
  for (int i = atoi(argv[1]); fread(record, sizeof record, 1, inputs); i++) {
    alarm(20);
    copy(memory, record, sizeof record);
    switch (i) {
${statements.map((statement, i) => `      case ${i}: { ${statement} } break;`).join('\n')}
    }
    copy(record, memory, sizeof record);
    fwrite(record, sizeof record, 1, results);
    fflush(results);
  }
}
`;

const GCC_FLAGS = `-std=c++17 -w -pipe -fno-exceptions -fno-asynchronous-unwind-tables -fno-threadsafe-statics
  -ffp-contract=off -fsanitize=thread --param=tsan-instrument-func-entry-exit=0`.split(/\s+/);

/** Builds and runs batches in a temporary folder, which `close` removes. */
export function createExecutor() {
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
  const gcc = (...args: string[]) => spawn('g++', ...GCC_FLAGS, ...args);
  const nvcc = (...args: string[]) => spawn('nvcc', '-std=c++17', '-w', '-arch=native', ...args);

  write('gpu.h', GPU_SUPPORT);
  write('cpu.h', CPU_SUPPORT);
  gcc('-xc++-header', 'cpu.h');

  function build(units: readonly Unit[], device: Device) {
    const codes = units.map(({ code }, i) => `#line 1 "unit${i}"\n${device === 'cpu' ? emulated(code) : code}\n`);
    const statements = units.flatMap(({ launches }, i) =>
      launches.map(({ statement }) => `\n#line 1 "unit${i}"\n${statement}`),
    );
    write('batch.cu', `#include "${device}.h"\n${codes.join('')}${mainFunction(statements)}`);
    if (device === 'gpu') return nvcc('batch.cu', '-o', 'batch');
    const compiled = gcc('-xc++', '-c', 'batch.cu');
    return compiled.ok ? spawn('g++', 'batch.o', '-o', 'batch') : compiled;
  }

  /** A launch that fails ends the process, so the rest run in a new one. */
  function runBuilt(launches: readonly Launch[]): Result[] {
    write('inputs', Buffer.concat(launches.map(({ memory }) => new Uint8Array(memory.buffer))));
    const results: Result[] = [];
    while (results.length < launches.length) {
      write('results', '');
      const { ok, output } = spawn('./batch', String(results.length));
      const doubles = new Float64Array(new Uint8Array(readFileSync(join(folder, 'results'))).buffer);
      for (let i = 0; i + RECORD_LENGTH <= doubles.length; i += RECORD_LENGTH)
        results.push(doubles.subarray(i, i + RECORD_LENGTH));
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
    for (const [, number, detail = ''] of [...output.matchAll(/^unit(\d+)\W.*?error: (.*)/gm)].reverse()) {
      const unit = at(units, Number(number));
      broken.set(
        unit,
        unit.launches.map(() => ({ failure: 'does not compile', detail })),
      );
    }
    if (broken.size === 0) throw new Error(`the batch does not build:\n${output}`);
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
