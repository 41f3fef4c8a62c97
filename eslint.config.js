import nx from '@nx/eslint-plugin';
import { defineConfig } from 'eslint/config';
import { createProjectGraphAsync } from 'nx/src/devkit-exports.js';
import typescript from 'typescript-eslint';

// Without a project graph on disk, the boundary rule would pass without looking.
await createProjectGraphAsync();

/** What each layer may import. Passes never import one another: what one decides for the next is data in the IR. */
const LAYERS = {
  ir: [],
  core: ['ir'],
  pass: ['ir', 'core'],
  host: ['ir', 'core'],
  app: ['ir', 'core', 'pass', 'host'],
  e2e: ['ir', 'core', 'pass', 'host', 'app'],
};

const depConstraints = Object.entries(LAYERS).map(([layer, allowed]) => ({
  sourceTag: `layer:${layer}`,
  onlyDependOnLibsWithTags: allowed.map((each) => `layer:${each}`),
}));

export default defineConfig(
  { ignores: ['**/dist', '**/generated', '.nx'] },
  typescript.configs.strict,
  {
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/consistent-type-imports': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['packages/*/src/**/*.ts', 'e2e/**/*.ts'],
    plugins: { '@nx': nx },
    rules: {
      '@nx/enforce-module-boundaries': [
        'error',
        { depConstraints, allow: ['../../../package.json'], checkDynamicDependenciesExceptions: ['@kerngrad/check'] },
      ],
    },
  },
  {
    files: ['packages/*/src/**/*.ts'],
    ignores: ['packages/check/**', 'packages/cli/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: '^(node:)?(fs|child_process|process|os)(/|$)',
              message: 'Only check and cli touch files or processes.',
            },
          ],
        },
      ],
      'no-restricted-globals': ['error', 'process', 'console'],
    },
  },
);
