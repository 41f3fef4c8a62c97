import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { defineConfig } from 'tsup';
import { writeDeclarations } from './tools/write-declarations';

const PUBLIC = 'packages/compiler/src/public';

/** The source of each module that users can import: `index` is `kerngrad`, and each other is `kerngrad/NAME`. */
export const ENTRY_POINTS: Readonly<Record<string, string>> = {
  index: 'packages/cli/src/index.ts',
  testing: 'packages/cli/src/testing.ts',
  ...Object.fromEntries(readdirSync(PUBLIC).map((file) => [basename(file, '.ts'), `${PUBLIC}/${file}`])),
};

export const specifierOf = (entry: string): string => (entry === 'index' ? 'kerngrad' : `kerngrad/${entry}`);

/** package.json exports only `api/`. */
const exported = Object.fromEntries(Object.entries(ENTRY_POINTS).map(([name, source]) => [`api/${name}`, source]));

export default defineConfig({
  entry: { ...exported, 'bin/main': 'packages/cli/src/main.ts' },
  format: 'esm',
  target: 'node20',
  loader: { '.cuh': 'text', '.h': 'text' },
  // One copy of each package, whichever entries share it, so that `instanceof CompileError` holds across them.
  splitting: true,
  noExternal: [/^@kerngrad\//],
  onSuccess: async () => writeDeclarations(exported),
  clean: true,
});
