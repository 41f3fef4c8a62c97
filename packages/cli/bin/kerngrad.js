#!/usr/bin/env node
import { existsSync } from 'node:fs';
import module from 'node:module';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { runWithCodeCache } from './code-cache.js';

const built = (path) => new URL(`../../../dist/${path}`, import.meta.url);
const bundle = fileURLToPath(built('command/main.cjs'));
// npm links a command only if its file exists at install time, which in a clone is before the build.
if (!existsSync(bundle)) await import('../../../tools/setup.js');

function tuneEngine() {
  // Most runs end before optimising their code would pay. Later versions of Node have a cheaper tier instead of this flag.
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=1000000');
  // Most of what a pass builds outlives the small nursery that the heap starts with.
  setFlagsFromString('--semi-space-growth-factor=16');
}

const args = process.argv.slice(2);
const mayLoadUserCode =
  args.some((arg) => /^--(config|plugin|watch)/.test(arg)) ||
  (!args.includes('--no-config') &&
    ['ts', 'mts', 'js', 'mjs', 'cjs', 'json'].some((type) => existsSync(`kerngrad.config.${type}`)));

if (mayLoadUserCode) {
  // Plugins import kerngrad's modules, and the command must use the same ones. The bundle has its own copies.
  tuneEngine();
  module.enableCompileCache?.();
  const { finished } = await import(built('bin/main.js').href);
  await finished;
} else {
  // V8 refuses cached code, Node's own too, once a flag has changed. The command starts its work after this returns.
  const isSaving = runWithCodeCache(bundle, args[0] === 'diff' && !args.includes('--help'));
  if (!isSaving) tuneEngine();
}
