import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['**/*.test.ts'],
    exclude: ['**/node_modules/**', '**/dist/**', '.*/**'],
    // Many tests run a C++ compiler. The limit only stops a hang.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
