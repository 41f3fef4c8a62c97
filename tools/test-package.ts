// Installs kerngrad outside the checkout, from a packed tarball and from a git URL, and uses it as its users do, with
// the examples as packages of their own. The git URL gives the last commit, not the working tree.
import { match } from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { ENTRY_POINTS, specifierOf } from '../tsup.config';

const root = fileURLToPath(new URL('..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'kerngrad-package-'));

const EXAMPLES = ['lambert-w', 'trap-nan', 'census'];
const REEXPORTS = Object.keys(ENTRY_POINTS).map((name, i) => `export * as entry${i} from '${specifierOf(name)}';`);
const CONSUMER = `import { CompileError, differentiate, removePass, type Manifest } from 'kerngrad';
import { printModule } from 'kerngrad/ir';
import { tangent } from 'kerngrad/tangent';
${REEXPORTS.join('\n')}
import trapNan from './trap-nan/index.js';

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
const DIODE = 'diode.cu -I node_modules/kerngrad-lambert-w --plugin kerngrad-trap-nan';
const LAUNCH = '--grid 1 --block 8 -a n=8 -a voltage=[n] -a current=[n]';

/** The npm that runs this script would pass its own project's settings on. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(config_local_prefix|package_|lifecycle_)/.test(name)),
);

function run(cwd: string, command: string, args: readonly string[], expected = 0): string {
  const { status, stdout, stderr } = spawnSync(command, args, { cwd, env, encoding: 'utf8' });
  if (status !== expected) throw new Error(`${command} ${args.join(' ')} exited with ${status}:\n${stdout}${stderr}`);
  return stdout + stderr;
}

const pack = (folder: string) =>
  join(scratch, run(folder, 'npm', ['pack', '--silent', '--pack-destination', scratch]).trim());

function useFrom(label: string, specifiers: readonly string[]): void {
  const cwd = join(scratch, label);
  cpSync(join(root, 'docs/examples'), cwd, { recursive: true });
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ name: 'consumer', private: true, type: 'module' }));
  writeFileSync(join(cwd, 'consumer.ts'), CONSUMER);
  run(cwd, 'npm', ['install', '--no-audit', '--no-fund', '--prefer-offline', ...specifiers]);

  const kerngrad = (words: string, status = 0) =>
    run(cwd, join(cwd, 'node_modules/.bin/kerngrad'), words.split(' '), status);
  match(kerngrad(`diff ${DIODE} --config node_modules/kerngrad-census/kerngrad.config.ts`), /diode_b: \d+ operations/);
  match(kerngrad(`check ${DIODE} ${LAUNCH} -a resistance=2 --plugin kerngrad-lambert-w`), /diode: passed/);
  writeFileSync(join(cwd, 'nan.ts'), readFileSync(join(cwd, 'lambert-w/index.ts'), 'utf8').replace('exp(', 'sqrt('));
  match(kerngrad(`check ${DIODE} ${LAUNCH} -a resistance=2 --plugin nan.ts`, 4), /NaN adjoint at diode\.cu:6/);
  match(readFileSync(join(cwd, 'node_modules/kerngrad/packages/cli/cmake/kerngrad-config.cmake'), 'utf8'), /function/);

  const sources = ['consumer.ts', 'lambert-w/check.ts', 'census/kerngrad.config.ts'];
  const flags = ['--strict', '--module', 'nodenext', '--target', 'es2022', '--outDir', 'out'];
  run(cwd, join(root, 'node_modules/.bin/tsc'), [...flags, ...sources]);
  match(run(cwd, process.execPath, ['out/consumer.js']), /^f_d,f_b true\nusage\n$/);
  match(run(join(cwd, 'lambert-w'), process.execPath, ['../out/lambert-w/check.js']), /the rule agrees/);
  console.log(`kerngrad works when installed from ${label}`);
}

try {
  const examples = EXAMPLES.map((name) => pack(join(root, 'docs/examples', name)));
  useFrom('a-tarball', [pack(root), ...examples]);
  useFrom('git', [`git+${pathToFileURL(root).href.replace(/\/$/, '')}`, ...examples]);
} finally {
  rmSync(scratch, { recursive: true });
}
