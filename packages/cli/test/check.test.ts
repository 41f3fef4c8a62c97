import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { ROOT, useCommand } from './project';

const { project, bin } = useCommand();

const SOURCE = `a "wave" $(x).cu`;
const header = "{'descr': '<f8', 'fortran_order': False, 'shape': (3,), }\n";
const FILES = {
  [SOURCE]: `
    __device__ double bump(double v) { return sin(v) * v; }
    __global__ void wave(int n, double k, const double* x, double* y) {
      if (threadIdx.x < n) y[threadIdx.x] = bump(k * x[threadIdx.x]);
    }`,
  'spin.cu': '__global__ void spin(volatile int* go, const double* x, double* y) { while (!*go) {} *y = *x; }',
  'wrong.mjs': "export default { name: 'wrong', rules: [{ name: 'sin', partials: { x: 'cos(x) * 1.00001' } }] };",
  'specs/wave.json': '{"version": 1, "grid": 1, "block": 8, "args": {"n": 3, "k": 2, "x": "x.npy", "y": "[n]"}}',
  'specs/x.npy': Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\x00${String.fromCharCode(header.length)}\x00${header}`, 'latin1'),
    Buffer.from(Float64Array.of(0.5, -1, 2).buffer),
  ]),
};

const kerngrad = (command: string, ...args: string[]) => project(FILES).kerngrad(command, ...args, '--runner', 'cpu');

describe('kerngrad check', () => {
  it("checks a file's kernels from a spec and a .npy file", () => {
    const { status, stdout } = kerngrad('check', SOURCE, '--spec', 'specs/wave.json', '--wrt', 'k,x');
    expect(stdout).toMatch(
      /^wave, in double, on the CPU runner.*\n.*\n +k .* ok\n +x .* ok\n +y .*\nwave: passed.*\n$/,
    );
    expect(status).toBe(0);
  });

  it('catches a wrong rule, in a __device__ function with no flags to say how to call it', () => {
    const { status, stdout } = kerngrad('check', SOURCE, '--kernel', 'bump', '--plugin', './wrong.mjs');
    expect(stdout).toMatch(/\n +v +\d\.\de-[56] +\d\.\de-[56] .* FAILED\n/);
    expect(status).toBe(4);
  });

  it('calls a __device__ function from one thread, whatever the shape that the kernels need', () => {
    expect(kerngrad('check', SOURCE, '--kernel', 'bump', '--grid', '2', '--block', '8').status).toBe(0);
  });

  it('suggests flags that work as they are', () => {
    const missing = kerngrad('check', SOURCE);
    expect(missing.status).toBe(1);
    const words = /--grid.*/.exec(missing.stderr)?.[0].match(/'[^']*'|\S+/g) ?? [];
    expect(kerngrad('check', SOURCE, ...words.map((word) => word.replaceAll("'", ''))).status).toBe(0);
  });

  it('rejects a misspelled argument', () => {
    const { status, stderr } = kerngrad('check', SOURCE, '--spec', 'specs/wave.json', '-a', 'kk=3');
    expect(stderr).toContain('nothing takes or uses the argument kk');
    expect(status).toBe(1);
  });

  it.for([
    ['running', 'SIGINT', 'g++'],
    ['compiling', 'SIGTERM', './slow-compiler'],
  ] as const)('leaves no process or file when it is interrupted while %s', async ([, signal, CXX], { skip }) => {
    skip(process.platform !== 'linux', 'it reads /proc');
    // Like a real compiler, this one has a temporary file and a process of its own.
    const compiler = '#!/bin/bash\n[ "$1" = --version ] && exit\n(exec -a "$(mktemp)" sleep 600) &\nwait\n';
    const { cwd } = project({ ...FILES, 'slow-compiler': compiler });
    chmodSync(join(cwd, 'slow-compiler'), 0o755);
    const temporary = mkdtempSync(join(cwd, 'tmp-'));
    const args = [bin, ...'check spin.cu --runner cpu --grid 1 --block 1 -a *=[1]'.split(' ')];
    const child = spawn(process.execPath, args, { cwd, env: { ...process.env, CXX, TMPDIR: temporary } });
    const commandOf = (id: string) => {
      try {
        return readFileSync(`/proc/${id}/cmdline`, 'utf8');
      } catch {
        return '';
      }
    };
    const programs = () => readdirSync('/proc').filter((id) => /^\d+$/.test(id) && commandOf(id).startsWith(temporary));
    await vi.waitFor(() => expect(programs()).toHaveLength(1), { timeout: 120_000 });
    child.kill(signal);
    await once(child, 'close');
    expect(child.signalCode).toBe(signal);
    expect(readdirSync(temporary).filter((name) => name !== 'node-compile-cache')).toEqual([]);
    await vi.waitFor(() => expect(programs()).toEqual([]), { timeout: 60_000 });
  });
});

it('kerngrad bench prints a table and writes JSON', () => {
  const folder = project(FILES);
  const { status, stdout } = folder.kerngrad('bench --spec specs/wave.json -o times.json', SOURCE);
  expect(stdout).toMatch(/wave +primal.*\n +tangent.*\n +adjoint/);
  expect(JSON.parse(folder.read('times.json'))).toMatchObject({
    results: [{ name: 'wave', problems: [], timings: { adjoint: { kernel: 'wave_b' } } }],
  });
  expect(status).toBe(0);
});

describe('a host function', () => {
  const read = (name: string) => readFileSync(join(ROOT, 'e2e/programs', name));
  const run = (words: string, ...more: string[]) =>
    project({ 'interface.cu': read('interface.cu'), 'kernels.cu': read('kernels.cu') }).kerngrad(
      words,
      ...more,
      '--runner',
      'cpu',
    );

  it('is checked by every kind of argument', () => {
    const inputs = 'model.field,model.rate,scale,on_host,table,counter,on_device,answers,g_drag,g_forcing,gains';
    const { status, stdout } = run(
      `check interface.cu --kernel everything<double> --wrt ${inputs} --of return,counter,on_device,answers -a n=6`,
      ...['-a', '*=[n] 0.2..1'],
      ...['--setup', 'Model model(n); g_forcing = device_array<double>(n); ramp<<<1, 4>>>(n, 1, g_forcing);'],
    );
    expect([...stdout.matchAll(/^ +(\S+) .* ok$/gm)].map(([, name]) => name).join()).toBe(inputs);
    expect(status).toBe(0);
  });

  it('fails with a rule that is slightly wrong, in forward mode alone', () => {
    const p = project({
      ...FILES,
      'f.cu': `${FILES[SOURCE]}\nvoid f(const double* x, double* y) { wave<<<1, 3>>>(3, 2, x, y); }`,
    });
    const { status, stdout } = p.kerngrad(
      'check f.cu --kernel f --wrt x -a *=[3] --plugin ./wrong.mjs --runner cpu --mode forward',
    );
    expect(stdout).toMatch(/\n +x +\d\.\de-[56] +- .* FAILED\n/);
    expect(status).toBe(4);
  });

  it('says what it needs in order to run', () => {
    const { status, stderr } = run('check interface.cu --kernel everything<double> --wrt scale -a n=6');
    expect(stderr).toContain("--setup 'Model model = ...;' --arg 'scale=0.5' --arg 'on_host=[100] -1..1'");
    expect(status).toBe(1);
  });
});
