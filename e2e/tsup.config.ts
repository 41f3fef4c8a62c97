import { defineConfig } from 'tsup';

/** One file that runs where there is no `node_modules`. */
export default defineConfig({
  entry: { e2e: 'src/main.ts' },
  format: 'esm',
  outExtension: () => ({ js: '.mjs' }),
  target: 'node20',
  loader: { '.cuh': 'text', '.h': 'text', '.cl': 'text', '.wgsl': 'text' },
  splitting: false,
  noExternal: [/./],
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});
