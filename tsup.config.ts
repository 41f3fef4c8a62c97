import { readdirSync } from 'node:fs';
import { defineConfig } from 'tsup';
import { writeDeclarations } from './tools/write-declarations';

const libraries = readdirSync('packages').filter((name) => name !== 'cli');

/** The library is `kerngrad`, and every other package is `kerngrad/NAME`. */
const exported = {
  index: 'packages/cli/src/index.ts',
  ...Object.fromEntries(libraries.map((name) => [name, `packages/${name}/src/index.ts`])),
};

export default defineConfig({
  entry: { ...exported, 'bin/main': 'packages/cli/src/main.ts' },
  format: 'esm',
  target: 'node20',
  // One copy of each package, whichever entries share it, so that `instanceof CompileError` holds across them.
  splitting: true,
  noExternal: [/^@kerngrad\//],
  onSuccess: async () => writeDeclarations(exported),
  clean: true,
});
