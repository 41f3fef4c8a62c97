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
  lowering: ['ir', 'core'],
  pass: ['ir', 'core'],
  backend: ['ir', 'core', 'lowering'],
  host: ['ir', 'core', 'lowering'],
  compiler: ['ir', 'core', 'lowering', 'pass', 'backend'],
  app: ['ir', 'core', 'lowering', 'pass', 'backend', 'host', 'compiler'],
  e2e: ['ir', 'core', 'lowering', 'pass', 'backend', 'host', 'compiler', 'app'],
};

const depConstraints = Object.entries(LAYERS).map(([layer, allowed]) => ({
  sourceTag: `layer:${layer}`,
  onlyDependOnLibsWithTags: allowed.map((each) => `layer:${each}`),
}));

/** Where an operation that is overlooked would get no derivative, or the wrong effects or cost. */
const EXHAUSTIVE = [
  'packages/ir/src/verify.ts',
  'packages/{activity,tangent,adjoint}/src/**/*.ts',
  'packages/*/src/**/{effects,costs}.ts',
];

/** Forbids `const [a, b] = [x, y]`. */
const PACKED_DECLARATION = {
  selector:
    'VariableDeclarator[id.type="ArrayPattern"] > :matches(ArrayExpression:not(:has(> SpreadElement)), TSAsExpression[expression.type="ArrayExpression"]).init',
  message: 'Declare each variable on a line of its own.',
};

export default defineConfig(
  { ignores: ['**/dist', '**/generated', '.nx'] },
  typescript.configs.strict,
  {
    rules: {
      eqeqeq: 'error',
      'no-duplicate-imports': ['error', { allowSeparateTypeImports: true }],
      'no-restricted-syntax': ['error', PACKED_DECLARATION],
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
  { files: ['packages/cli/bin/*.js'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    files: EXHAUSTIVE,
    rules: {
      'no-restricted-syntax': [
        'error',
        PACKED_DECLARATION,
        {
          selector:
            'SwitchStatement[discriminant.property.name="kind"] > SwitchCase:last-child:not([consequent.0.argument.callee.name="unreachable"])',
          message: 'List every kind, and end with `default: return unreachable(op)`, which tsc then checks.',
        },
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
