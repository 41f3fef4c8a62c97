// Lets sources that run without a build import C++ headers as text: tsx --import ./tools/import-headers.js FILE
import { readFile } from 'node:fs/promises';
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';

// Node loads this file again on another thread, and calls `load` there.
if (isMainThread) register(import.meta.url);

export async function load(url, context, next) {
  if (!/\.(cuh|h|cl|wgsl)$/.test(url)) return next(url, context);
  const text = await readFile(new URL(url), 'utf8');
  return { format: 'module', source: `export default ${JSON.stringify(text)};`, shortCircuit: true };
}
