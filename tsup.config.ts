import { readdirSync } from 'node:fs';
import { defineConfig } from 'tsup';
import { writeDeclarations } from './tools/write-declarations';

const libraries = readdirSync('packages').filter((name) => !['cli', 'check', 'compiler'].includes(name));

/** The library is `kerngrad`, and each package of the compiler is `kerngrad/NAME`. Only `api/` is exported. */
const exported = {
  'api/index': 'packages/cli/src/index.ts',
  'api/testing': 'packages/cli/src/testing.ts',
  ...Object.fromEntries(libraries.map((name) => [`api/${name}`, `packages/${name}/src/index.ts`])),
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
