// Users' text stays text, wherever a name of theirs is copied.
import { chmodSync, existsSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { differentiate } from '../src';
import { withProgress } from '../src/progress';
import { has, useCommand } from './project';

const { project, bin } = useCommand();

/** It ends comments and strings in C and Python, and is a format for printf and a command for a shell. */
const FOLDER = `a, "b" 'c' $(touch ran) \`touch ran\` *`;
const NAME = `""" %s%n ??) \n#error escaped\r\x1b[31m.cu`;
const PATH = `${FOLDER}/${NAME}`;
const FILES = {
  // A root-finding loop names its file in the message of a trap.
  [PATH]: `#include "gain.h"
    __global__ void root(const double* a, double* y) {
      double x = 1;
      #pragma kerngrad root
      for (int i = 0; i < TRIPS; i++) x -= (x * x - GAIN * *a) / (2 * x);
      *y = x;
    }`,
  [`${FOLDER}/gain.h`]: '#define GAIN 3',
};

test("a file's name survives comments, strings and the compiler's command line", () => {
  // As nvcc does, this compiler hands its arguments to a shell in double quotes.
  const p = project({ ...FILES, compiler: `#!/bin/sh\neval g++ "$(printf '"%s" ' "$@")"` });
  chmodSync(join(p.cwd, 'compiler'), 0o755);
  const check = 'check -D TRIPS=1 --runner cpu --grid 1 --block 1 -a a=[1]5 -a y=[1]'.split(' ');
  const { status, stdout } = p.exec('env', ['CXX=./compiler', process.execPath, bin, ...check, PATH]);
  expect(status).toBe(4);
  expect(stdout).toContain('""" %s%n ??)');
  expect(stdout).not.toMatch(/build fails|only what the function needs/);
  expect(existsSync(join(p.cwd, 'ran'))).toBe(false);
});

test('and line directives', () => {
  const p = project(FILES);
  expect(p.kerngrad('diff -D TRIPS=9 --line-directives', PATH, '-o', `${PATH}\\`).status).toBe(0);
  p.write('out.h', p.read(`${PATH}\\`));
  expect(p.exec('g++', ['-std=c++17', '-E', '-w', 'out.h'])).toMatchObject({ status: 0, stderr: '' });
});

test.skipIf(!has('python3'))('and Python, which gets the very CUDA that diff writes', () => {
  const p = project(FILES);
  expect(p.kerngrad('bind torch -D TRIPS=9 -o op.py --shape a=1 --returns y=1 --grid 1 --block 1', PATH).status).toBe(
    0,
  );
  const extract = `import ast
for each in ast.parse(open("op.py").read()).body:
    if isinstance(each, ast.Assign) and each.targets[0].id == "_MANIFESTS":
        print(ast.literal_eval(each.value)["parts"]["tangent"]["source"])`;
  const { code: cuda } = differentiate(
    { path: PATH, text: FILES[PATH] },
    { defines: { TRIPS: '9' }, standalone: true, modes: ['forward'], wrt: ['a'], readFile: p.read },
  );
  expect(cuda).toContain('"""');
  // A binding has the launchers on the CPU too.
  const withoutGuards = (code: string) => code.replace(/^#if(def KERNGRAD_LAUNCHES| defined\(__CUDACC__\) .*)$/gm, '');
  expect(withoutGuards(p.exec('python3', ['-W', 'error', '-c', extract]).stdout)).toContain(withoutGuards(cuda));
});

test('and diagnostics, as one line that cannot drive the terminal', () => {
  const p = project(FILES);
  const [first] = p.kerngrad('diff', PATH).stderr.split('\n');
  expect(first).toContain(String.raw`\n#error escaped\r\u001b[31m.cu:5:`);
  expect(JSON.parse(p.kerngrad('diff --json', PATH).stderr).location.file).toBe(PATH);
});

test("a kernel's name is only ever a name", () => {
  const p = project({ 'k.cu': '__global__ void f(const double* x, double* y$) { *y$ = *x; }' });
  for (const name of ['f */ int x; /*', 'f\n#error', 'f"'])
    expect(p.kerngrad('diff k.cu -k', name), name).toMatchObject({ stdout: '', status: 1 });
  expect(p.kerngrad('bind torch k.cu --updates y$ --grid 1 --block 1').stderr).toContain("no name like 'y$'");
});

test.skipIf(!has('make'))('Make reads a depfile as it was meant, or none is written', () => {
  const header = `a "b" #c $d e:f/gain.h`;
  const p = project({
    ...FILES,
    'k.cu': '#include "gain.h"\n__device__ double f(double x) { return GAIN * x; }',
    [header]: '#define GAIN 3',
    Makefile: 'include k.d\nk\\ $$.cuh: ; true',
  });
  expect(p.kerngrad('diff k.cu --depfile k.d -o', 'k $.cuh', '-I', join(header, '..')).status).toBe(0);
  expect(p.exec('make', ['--question']).status).toBe(0);
  utimesSync(join(p.cwd, header), 4e9, 4e9);
  expect(p.exec('make', ['--question']).status).toBe(1);

  expect(p.kerngrad('diff -D TRIPS=9 -o no.cuh --depfile no.d', PATH).stderr).toContain('a depfile cannot name');
  expect(existsSync(join(p.cwd, 'no.cuh'))).toBe(false);
});

test('no output is replaced unless all can be, and none replaces standard input', () => {
  const source = '__device__ double f(double x) { return x * x; }';
  const p = project({ 'k.cu': source, 'out.cuh': 'old' });
  expect(p.kerngrad('diff k.cu -o out.cuh --manifest no/such.json').status).toBe(1);
  expect(p.exec('sh', ['-c', 'node "$0" diff - -o k.cu < k.cu', bin]).stderr).toContain("'k.cu' is an input");
  expect([p.read('k.cu'), p.read('out.cuh'), readdirSync(p.cwd).sort()]).toEqual([source, 'old', ['k.cu', 'out.cuh']]);
});

test.each([
  [true, '\r\x1b[Kbuilding (1 s)\r\x1b[Kbuilding (2 s)\r\x1b[K'],
  [false, ''],
])('progress is shown only on a terminal, and is erased: %s', async (isTTY, expected) => {
  vi.useFakeTimers().stubEnv('TERM', 'xterm');
  let shown = '';
  const work = new Promise((resolve) => setTimeout(resolve, 2500));
  const done = withProgress('building', work, { isTTY, write: (text) => (shown += text) });
  await vi.advanceTimersByTimeAsync(5000).then(() => done);
  vi.useRealTimers().unstubAllEnvs();
  expect(shown).toBe(expected);
});
