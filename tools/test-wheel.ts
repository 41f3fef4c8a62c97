// Installs the Python package outside the checkout, from its wheel and from a git URL, and runs the manual's examples
// with no Node on the PATH. `python3` must have build, hatchling and PyTorch. The git URL gives the last commit.
import { match, notEqual } from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'kerngrad-wheel-'));

const EXAMPLES = ['README.md', 'docs/python.md'].flatMap(
  (page) => /^```python\n([^]*?)^```/m.exec(readFileSync(join(root, page), 'utf8'))?.[1] ?? [],
);

function run(command: string, args: readonly string[], env = process.env): string {
  const { status, stdout, stderr } = spawnSync(command, args, { cwd: scratch, env, encoding: 'utf8' });
  if (status !== 0) throw new Error(`${command} ${args.join(' ')} exited with ${status}:\n${stdout}${stderr}`);
  return stdout.trim();
}

function useFrom(label: string, specifier: string): void {
  const bin = join(scratch, label, 'bin');
  // The frameworks and the build's backend come from the Python outside, so that no registry is needed.
  run('python3', ['-m', 'venv', '--system-site-packages', label]);
  run(join(bin, 'python'), ['-m', 'pip', 'install', '--no-index', '--no-build-isolation', specifier]);
  for (const tool of ['g++', 'as', 'ld']) symlinkSync(run('which', [tool]), join(bin, tool));
  const env = { PATH: bin, KERNGRAD_CACHE: join(scratch, label, 'cache') };
  notEqual(spawnSync('node', ['--version'], { env }).status, 0);
  for (const example of EXAMPLES) console.log(run('python', ['-c', example], env));

  writeFileSync(join(scratch, 'f.cu'), '__global__ void f(const float* x, float* y) { *y = *x * *x; }');
  writeFileSync(join(scratch, 'config.ts'), "export default { mode: 'reverse' as const };");
  match(run('kerngrad', ['diff', 'f.cu', '--config', 'config.ts'], env), /void\b.* f_b\(/);
  match(run('kerngrad', 'bind torch f.cu --returns y=1 --grid 1 --block 1'.split(' '), env), /def f\(x\)/);
  console.log(`kerngrad works when installed from ${label}`);
}

try {
  run('python3', ['-m', 'build', '--wheel', '--no-isolation', '--outdir', 'built', join(root, 'packages/python')]);
  for (const wheel of readdirSync(join(scratch, 'built'))) useFrom('a-wheel', join(scratch, 'built', wheel));
  useFrom('git', `git+${pathToFileURL(root).href.replace(/\/$/, '')}#subdirectory=packages/python`);
} finally {
  rmSync(scratch, { recursive: true });
}
