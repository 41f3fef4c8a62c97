#!/usr/bin/env node
// npm links a command only if its file exists at install time, which in a clone is before the build.
import { existsSync } from 'node:fs';
import module from 'node:module';
import { setFlagsFromString } from 'node:v8';

const main = new URL('../../../dist/bin/main.js', import.meta.url);
if (!existsSync(main)) await import('../../../tools/setup.js');
// Most runs end before optimising their code would pay. Later versions of Node have a cheaper tier instead of this flag.
if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=1000000');
// Most of what a pass builds outlives the small nursery that the heap starts with.
setFlagsFromString('--semi-space-growth-factor=16');
module.enableCompileCache?.();
await import(main.href);
