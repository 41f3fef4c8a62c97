// Installs kerngrad outside the checkout, from a packed tarball and from a git URL, and uses it as its users do.
// The git URL gives the last commit, not the working tree.
import { match } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'kerngrad-package-'));

const CONSUMER = `import { CompileError, differentiate, removePass, type Manifest } from 'kerngrad';
import { printModule } from 'kerngrad/ir';
import { tangent } from 'kerngrad/tangent';
import trapNan from './trap-nan.js';

const source = { path: 'f.cu', text: '__device__ double f(double x) { return x * x; }' };
const { manifest, module } = differentiate(source, { plugins: [trapNan] });
const names: Manifest['companions'][number]['name'][] = manifest.companions.map(({ name }) => name);
console.log(names.join(), printModule(module).length > 0);
try {
  differentiate(source, { passes: (all) => [tangent, ...removePass(all, tangent.name)] });
} catch (error) {
  console.log(error instanceof CompileError && error.failure);
}
// @ts-expect-error The types are real ones, and not any.
export const wrong = () => differentiate(source, { modes: ['sideways'] });
`;
const CHECK =
  'check diode.cu -I . --runner cpu --grid 1 --block 8 -a n=8 -a resistance=2 -a voltage=[n] -a current=[n]';

/** The npm that runs this script would pass its own project's settings on. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(config_local_prefix|package_|lifecycle_)/.test(name)),
);

function run(cwd: string, command: string, ...args: string[]): string {
  return execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
}

function useFrom(label: string, specifier: string): void {
  const cwd = join(scratch, label);
  cpSync(join(root, 'docs/examples'), cwd, { recursive: true });
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ name: 'consumer', private: true, type: 'module' }));
  writeFileSync(join(cwd, 'consumer.ts'), CONSUMER);
  run(cwd, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', specifier);

  const kerngrad = (words: string) => run(cwd, join(cwd, 'node_modules/.bin/kerngrad'), ...words.split(' '));
  match(kerngrad('diff diode.cu -I . --config census.config.ts --plugin trap-nan.ts'), /NaN adjoint at diode\.cu:6/);
  match(kerngrad(`${CHECK} --plugin lambert-w.ts`), /voltage/);
  match(readFileSync(join(cwd, 'node_modules/kerngrad/packages/cli/cmake/kerngrad-config.cmake'), 'utf8'), /function/);

  const sources = ['consumer.ts', 'lambert-w.ts', 'census.config.ts'];
  const flags = ['--strict', '--module', 'nodenext', '--target', 'es2022', '--outDir', 'out', '--pretty', 'false'];
  execFileSync(join(root, 'node_modules/.bin/tsc'), [...flags, ...sources], { cwd, stdio: 'inherit' });
  match(run(cwd, process.execPath, 'out/consumer.js'), /^f_d,f_b true\nusage\n$/);
  console.log(`kerngrad works when installed from ${label}`);
}

try {
  const tarball = run(root, 'npm', 'pack', '--silent', '--pack-destination', scratch).trim();
  useFrom('a-tarball', join(scratch, tarball));
  useFrom('git', `git+${pathToFileURL(root).href.replace(/\/$/, '')}`);
} finally {
  rmSync(scratch, { recursive: true });
}
