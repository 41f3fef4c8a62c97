#!/usr/bin/env node
// npm links a command only if its file exists at install time, which in a clone is before the build.
import { existsSync } from 'node:fs';
import module from 'node:module';

const main = new URL('../../../dist/bin/main.js', import.meta.url);
if (!existsSync(main)) await import('../../../tools/setup.js');
module.enableCompileCache?.();
await import(main.href);
