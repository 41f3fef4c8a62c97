#!/usr/bin/env node
const { existsSync } = require('node:fs');
const { enableCompileCache } = require('node:module');
const { join } = require('node:path');
const { setFlagsFromString } = require('node:v8');
const { runWithCodeCache } = require('./code-cache.js');

const BUNDLE = join(__dirname, '../../../dist/command/main.cjs');
const CONFIG_FILES = ['ts', 'mts', 'js', 'mjs', 'cjs', 'json'].map((extension) => `kerngrad.config.${extension}`);

const args = process.argv.slice(2);

const mayLoadPlugins = () =>
  args.some((arg) => /^--(config|plugin|watch)/.test(arg)) ||
  (!args.includes('--no-config') && CONFIG_FILES.some(existsSync));

function tuneEngine() {
  // Most runs end before optimising their code would pay. Later versions of Node have a cheaper tier instead of this flag.
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=1000000');
  // Most of what a pass builds outlives the small nursery that the heap starts with.
  setFlagsFromString('--semi-space-growth-factor=16');
}

/** Plugins import kerngrad's modules, and the command must use the same ones. The bundle has its own copies. */
async function runModules() {
  tuneEngine();
  enableCompileCache?.();
  const { finished } = await import('../../../dist/bin/main.js');
  await finished;
}

async function runBundle() {
  const isDiff = args[0] === 'diff' && !args.includes('--help');
  const { exports, isSaving } = runWithCodeCache(BUNDLE, isDiff);
  // V8 refuses cached code, Node's own too, once a flag has changed. The command has loaded, but not begun its work.
  if (!isSaving) tuneEngine();
  await exports.finished;
  // Left to itself, Node would first finish collecting the garbage.
  const isWritten = (stream) => stream.writableLength === 0 && !stream.errored;
  if (isDiff && isWritten(process.stdout) && isWritten(process.stderr)) process.exit();
}

async function run() {
  // npm links a command only if its file exists at install time, which in a clone is before the build.
  if (!existsSync(BUNDLE)) await import('../../../tools/setup.js');
  await (mayLoadPlugins() ? runModules() : runBundle());
}

// A plugin that waits for ever must not pass for a success.
const reportUnfinished = () => (process.exitCode = 70);
process.once('beforeExit', reportUnfinished);
run().then(() => process.off('beforeExit', reportUnfinished));
