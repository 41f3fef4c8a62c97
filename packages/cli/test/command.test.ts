import { spawn } from 'node:child_process';
import { existsSync, linkSync, lstatSync, readFileSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { CONFIG_EXTENSIONS } from '../src/settings';
import { ROOT, useCommand } from './project';

const { project, bin, installed } = useCommand();

const SQUARE = `__global__ void square(const double* x, double* y) {
  y[threadIdx.x] = x[threadIdx.x] * x[threadIdx.x];
}
`;
const OPAQUE = `__device__ double secret(double);
__global__ void hidden(const double* x, double* y) {
\ty[0] = /* é😀 */ secret(x[0]);
}
`;
const WITH_HEADER = {
  'k.cu': '#include "scale.h"\n__device__ double f(double x) { return SCALE * x; }',
  'in c/scale.h': '#define SCALE 3.5',
};
const companionsIn = (code: string) => [...code.matchAll(/^__\w+__ .*?(\w+_[db])\(/gm)].map(([, name]) => name);

describe('diff', () => {
  test('gives the same bytes on standard output and in a file, and reads standard input', () => {
    const p = project({ 'k.cu': SQUARE });
    const { stdout, stderr, status } = p.kerngrad('diff k.cu --verify-ir');
    expect([status, stderr, companionsIn(stdout)]).toEqual([0, '', ['square_d', 'square_b']]);
    expect(p.kerngrad('diff ./k.cu -o out.cuh').stdout).toBe('');
    expect(p.read('out.cuh')).toBe(stdout);
    expect(p.exec(process.execPath, [bin, 'diff', '-'], SQUARE).stdout).toBe(stdout.replace('k.cu', '<stdin>'));
  });

  test('has a short form that defaults to forward mode', () => {
    const p = project({ 'k.cu': SQUARE + SQUARE.replace('square', 'other') });
    expect(companionsIn(p.kerngrad('k.cu').stdout)).toEqual(['square_d', 'other_d']);
    expect(companionsIn(p.kerngrad('-r k.cu other').stdout)).toEqual(['other_b']);
    expect(companionsIn(p.kerngrad('k.cu square --forward --reverse').stdout)).toEqual(['square_d', 'square_b']);
  });

  test('points at the source, without colour in a pipe, and keeps an existing output', () => {
    const p = project({ 'k.cu': OPAQUE, 'out.cuh': 'old' });
    const { status, stderr } = p.kerngrad('diff k.cu -o out.cuh');
    const [first, line, caret, help] = stderr.split('\n');
    expect(status).toBe(3);
    expect(first).toMatch(/^k\.cu:3:18: error: .*secret/);
    expect(caret?.indexOf('^')).toBe(line?.indexOf('secret'));
    expect(help).toMatch(/^ {2}help: \w/);
    expect([p.read('out.cuh'), readdirSync(p.cwd).sort()]).toEqual(['old', ['k.cu', 'out.cuh']]);
    expect(JSON.parse(p.kerngrad('diff k.cu --json').stderr)).toMatchObject({
      severity: 'error',
      location: { line: 3 },
    });
  });

  test('skips what it cannot differentiate only when allowed to', () => {
    const { status, stdout, stderr } = project({ 'k.cu': OPAQUE + SQUARE }).kerngrad('--allow-unsupported k.cu');
    expect([status, companionsIn(stdout)]).toEqual([0, ['square_d']]);
    expect(stderr).toMatch(/^k\.cu:3:18: warning: skipping 'hidden'/);
  });

  test('skips beside functions that lack an output, or some of the names', () => {
    const pick = '__device__ const double& pick(const double& a, const double& b) { return a > b ? a : b; }';
    const p = project({ 'k.cu': OPAQUE.replace('double* y', 'double* y, double k') + SQUARE + pick });
    const { status, stdout, stderr } = p.kerngrad('--allow-unsupported k.cu --wrt x,k,a');
    expect([status, companionsIn(stdout)]).toEqual([0, ['square_d']]);
    expect(stderr).toContain('a pointer or a reference gets no shadow');
  });

  test.each([
    ['diff missing.cu', 1, "cannot read 'missing.cu': no such file"],
    ['dif k.cu', 1, "'dif' is neither a command nor a file"],
    ['diff k.cu --mode sideways', 1, 'both, forward, reverse'],
    ['diff k.cu --wrt x,,y', 1, 'separated by commas'],
    ['diff k.cu --tape-bytes 8k', 1, 'whole number'],
    ['diff k.cu --print-after nothing', 1, "there is no pass 'nothing'"],
    ['diff k.cu --passes tangent', 1, "needs 'companions', which no earlier pass provides"],
    ['diff k.cu --passes normalise-exits,flatten,declare-companions', 1, "pass 'emit-cuda' needs 'tangent'"],
    ['diff k.cu -o no/such/out.cuh', 1, "cannot write 'no/such/out.cuh'"],
    ['diff k.cu --plugin absent', 1, "cannot find plugin 'absent'"],
    ['diff empty.cu', 1, 'empty.cu has no function to differentiate'],
    ['diff bad.cu', 2, 'bad.cu:1:'],
  ])('%s exits with %i', (words, expected, message) => {
    const { status, stdout, stderr } = project({
      'k.cu': SQUARE,
      'empty.cu': '',
      'bad.cu': '__device__ double f(double x) { return x +; }',
    }).kerngrad(words);
    expect([status, stdout]).toEqual([expected, '']);
    expect(stderr).toContain(message);
  });

  test('never writes over an input, by any name, and writes through a link', () => {
    const p = project({ ...WITH_HEADER, 'real.cuh': '' });
    linkSync(join(p.cwd, 'k.cu'), join(p.cwd, 'same.cu'));
    symlinkSync('real.cuh', join(p.cwd, 'link.cuh'));
    for (const output of ['same.cu', 'in c/../in c/scale.h']) {
      expect(p.kerngrad('diff k.cu -I', 'in c', '-o', output).stderr).toContain('is an input');
    }
    expect(p.kerngrad('diff k.cu -o link.cuh -I', 'in c').status).toBe(0);
    expect([lstatSync(join(p.cwd, 'link.cuh')).isSymbolicLink(), p.read('real.cuh').includes('3.5')]).toEqual([
      true,
      true,
    ]);
  });

  test('writes a manifest, shows the IR and times the passes', () => {
    const p = project({ 'k.cu': SQUARE });
    const { stderr } = p.kerngrad('diff k.cu --mode reverse --manifest m.json --print-after simplify:1 --time-passes');
    expect(stderr.match(/IR after \S+/g)).toEqual(['IR after simplify']);
    expect(stderr).toMatch(/ms {2}adjoint\n[^]*ms {2}total\n$/);
    expect(JSON.parse(p.read('m.json')).companions).toMatchObject([
      {
        name: 'square_b',
        launcher: 'square_b_launch',
        tapeBytes: 0,
        parameters: [
          { name: 'x', type: 'const double*', role: 'active' },
          { name: 'x_b', type: 'double*', role: 'adjoint', of: 'x', use: 'reads' },
          { name: 'y' },
          { name: 'y_b', use: 'writes' },
        ],
      },
    ]);
  });

  test('--watch follows a header, and survives an error', async () => {
    const p = project(WITH_HEADER);
    const child = spawn(process.execPath, [bin, 'diff', 'k.cu', '-I', 'in c', '-o', 'out.cuh', '--watch'], {
      cwd: p.cwd,
    });
    let log = '';
    child.stderr.on('data', (chunk) => (log += chunk));
    const until = (check: () => void) => vi.waitFor(check, { timeout: 120_000 });
    try {
      await until(() => expect(log).toContain('watching'));
      p.write('in c/scale.h', '#error broken');
      await until(() => expect(log).toContain('broken'));
      p.write('in c/scale.h', '#define SCALE 4.25');
      await until(() => expect(p.read('out.cuh')).toContain('4.25'));
    } finally {
      child.kill();
    }
  });
});

describe('configuration', () => {
  const settings = "{ mode: 'reverse', includeDirs: ['../in c'], defines: { UNUSED: 1 } }";
  test.each([
    ['c.json', '\uFEFF{ "mode": "reverse", "includeDirs": ["../in c"], } // A comment.'],
    ['c.js', `module.exports = ${settings};`],
    ['c.mjs', `export default await Promise.resolve(${settings});`],
    ['c.ts', `import type { Config } from 'kerngrad';\nconst config: Config = ${settings};\nexport default config;`],
  ])('is read from %s, with paths from its own folder', (name, text) => {
    const { stdout, stderr } = project({ ...WITH_HEADER, [`conf/${name}`]: text }).kerngrad(
      `diff k.cu --config conf/${name}`,
    );
    expect([stderr, companionsIn(stdout)]).toEqual(['', ['f_b']]);
  });

  test('is found in the current folder, and yields to flags', () => {
    const p = project({ 'k.cu': SQUARE, 'kerngrad.config.json': '{ "mode": "reverse" }' });
    expect(companionsIn(p.kerngrad('diff k.cu').stdout)).toEqual(['square_b']);
    expect(companionsIn(p.kerngrad('diff k.cu --mode forward').stdout)).toEqual(['square_d']);
    p.write('kerngrad.config.json', '{ "wtr": ["x"], "tapeBytes": -1 }');
    expect(p.kerngrad('diff k.cu').stderr).toMatch(/is not valid: tapeBytes: .*"wtr"/);
    expect(p.kerngrad('diff k.cu --no-config').status).toBe(0);
  });

  test.each(CONFIG_EXTENSIONS)('is found as kerngrad.config%s', (extension) => {
    const start = { '.json': '', '.cjs': 'module.exports =' }[extension] ?? 'export default';
    const p = project({ 'k.cu': SQUARE, [`kerngrad.config${extension}`]: `${start} { "mode": "reverse" }` });
    expect(companionsIn(p.kerngrad('diff k.cu').stdout)).toEqual(['square_b']);
  });

  test('that never finishes loading is no success', () => {
    const p = project({ 'k.cu': SQUARE, 'c.mjs': 'export default await new Promise(() => {});' });
    expect(p.kerngrad('diff k.cu --config c.mjs').status).toBe(70);
  });

  test('that exports nothing, or is saved as UTF-16, is an error that says so', () => {
    const p = project({ 'k.cu': SQUARE, 'c.ts': 'const config = {};', 'c.json': Buffer.from('\uFEFF{}', 'utf16le') });
    expect(p.kerngrad('diff k.cu --config c.ts').stderr).toContain('exports nothing');
    expect(p.kerngrad('diff k.cu --config c.json').stderr).toContain('save it as UTF-8');
  });

  test('and flags give the architecture, forced headers and undefined macros', () => {
    const p = project({
      'k.cu': '#ifdef __GNUC__\n#error\n#endif\n__device__ float f(float x) { return GAIN * __CUDA_ARCH__ * x; }',
      'conf/gain.h': '#define GAIN 3',
      'conf/c.json': '{ "arch": "sm_75", "includes": ["gain.h"], "undefines": ["__GNUC__"] }',
    });
    expect(p.kerngrad('diff k.cu --config conf/c.json').stdout).toContain('2250');
    expect(p.kerngrad('diff k.cu --arch sm_80 --include conf/gain.h -U __GNUC__').stdout).toContain('2400');
  });

  test('the passes are listed under their stages', () => {
    const { stdout } = project().kerngrad('passes');
    expect(stdout.match(/(?<=^Stage )\w+/gm)).toEqual(['source', 'primal', 'active', 'derivative', 'taped', 'lowered']);
    expect(stdout).toMatch(/^Stage primal:\n {2}mark-rounding .*required/m);
  });

  test('the listed passes are the default pipeline', () => {
    const p = project({ 'k.cu': SQUARE });
    expect(p.kerngrad(`diff k.cu --passes ${p.kerngrad('passes --names').stdout.trim()}`).stdout).toBe(
      p.kerngrad('diff k.cu').stdout,
    );
  });

  test.each([
    ['export default () => { throw new Error("no luck"); };', "plugin 'p.mjs' failed: no luck"],
    [
      'export default { name: "p", rules: [{ name: "f", partials: { x: 1 } }] };',
      'rules[0].partials.x: expected a CUDA expression',
    ],
    [
      'export default { name: "p", pipeline: (all) => [...all, { name: "q", run: () => null.x }] };',
      "pass 'q' of plugin 'p' failed",
    ],
  ])('a faulty plugin is named: %s', (text, message) => {
    const { status, stderr } = project({ 'k.cu': SQUARE, 'p.mjs': text }).kerngrad('diff k.cu --plugin p.mjs');
    expect(status).toBe(1);
    expect(stderr).toContain(message);
  });
});

test('help, version and doctor', () => {
  const p = project();
  expect(p.kerngrad('--help').stdout).toMatch(/diff[^]*check[^]*Examples:/);
  expect(p.kerngrad('').status).toBe(1);
  expect(p.kerngrad('--version').stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
  expect(p.kerngrad('doctor').stdout).toMatch(/^check +runs on /m);
});

test.each([
  ['diff', 'cli.md'],
  ['check', 'cli.md checking.md'],
  ['bench', 'cli.md checking.md'],
  ['opt', 'cli.md ir.md'],
  ['bind torch', 'cli.md pytorch-and-cmake.md'],
])('every flag of %s is in the manual', (command, pages) => {
  const manual = pages
    .split(' ')
    .map((page) => readFileSync(join(ROOT, 'docs', page), 'utf8'))
    .join();
  const flags =
    project()
      .kerngrad(`${command} --help`)
      .stdout.match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm) ?? [];
  expect(flags.length).toBeGreaterThan(20);
  expect(flags.filter((flag) => !new RegExp(`${flag}[ \`]`).test(manual))).toEqual([]);
});

describe('starting and ending', () => {
  test('the first run saves the bytecode, and later runs give the same output with it', () => {
    const folder = join(installed, 'dist/command');
    const caches = () => readdirSync(folder).filter((name) => name.includes('.cache'));
    for (const name of caches()) rmSync(join(folder, name));
    const p = project({ 'k.cu': SQUARE });
    const { stdout } = p.kerngrad('diff k.cu');
    expect(caches()).toEqual([expect.stringContaining(process.version)]);
    expect(companionsIn(stdout)).toEqual(['square_d', 'square_b']);
    expect(p.kerngrad('diff k.cu').stdout).toBe(stdout);
  });

  test('an output that overfills a pipe arrives whole', () => {
    const p = project({ 'k.cu': SQUARE.replace('square', 'long_name'.repeat(4000)) });
    p.kerngrad('diff k.cu -o out.cuh');
    const { stdout } = p.exec('sh', ['-c', '"$0" "$1" diff k.cu | (sleep 1; cat)', process.execPath, bin]);
    expect(stdout.length).toBeGreaterThan(1 << 16);
    expect(stdout).toBe(readFileSync(join(p.cwd, 'out.cuh'), 'utf8'));
  });

  test.skipIf(!existsSync('/dev/full'))('an output that cannot be written is an error', () => {
    const p = project({ 'k.cu': SQUARE });
    const { status, stderr } = p.exec('sh', ['-c', '"$0" "$1" diff k.cu > /dev/full', process.execPath, bin]);
    expect([status, stderr]).toEqual([1, expect.stringContaining('cannot write to standard output')]);
  });
});
