import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  plugins: [
    {
      name: 'headers-as-text',
      transform: (text, path) =>
        /\.(cuh|h|cl|wgsl)$/.test(path) ? `export default ${JSON.stringify(text)};` : undefined,
    },
  ],
  test: {
    include: ['**/*.test.ts'],
    exclude: ['**/node_modules/**', '**/dist/**', '.*/**'],
    // The default leaves a core idle, and loads the compiler again for each file.
    maxWorkers: availableParallelism(),
    isolate: false,
    // Many tests run a C++ compiler. The limit only stops a hang.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
