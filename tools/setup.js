// Installs the dependencies if any is missing, and builds dist/ if it is out of date. It needs only Node.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

/** The npm that runs `prepare` passes on settings, such as --global or --dry-run, that are not meant for this install. */
const isInherited = (name) =>
  /^npm_config_(global|prefix|local_prefix|location|omit|dry_run|install_links|workspaces?|json)$/i.test(name);
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !isInherited(name))),
  PATH: join(root, 'node_modules', '.bin') + delimiter + process.env.PATH,
};

/** Shows a command's output only if it fails, and never on standard output, which `npm pack` and `kerngrad` own. */
function run(command) {
  const { status, stdout, stderr } = spawnSync(command, { cwd: root, env, shell: true, encoding: 'utf8' });
  if (status === 0) return;
  process.stderr.write(`${stdout}${stderr}\n"${command}" failed.\n`);
  process.exit(1);
}

const { dependencies, devDependencies } = manifestIn(root);
const isInstalled = ([name, version]) => {
  const folder = join(root, 'node_modules', name);
  return existsSync(folder) && manifestIn(folder).version === version;
};

if (!Object.entries({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  process.stderr.write('Installing dependencies...\n');
  const verb =
    existsSync(join(root, 'node_modules')) || !existsSync(join(root, 'package-lock.json')) ? 'install' : 'ci';
  run(`npm ${verb} --include=dev --ignore-scripts --no-audit --no-fund`);
}
if (!existsSync(join(root, 'dist'))) process.stderr.write('Building...\n');
run('nx run kerngrad:build');
