import assert from 'node:assert';
import { isAscii } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { defineConfig, type Options } from 'tsup';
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

const common = {
  target: 'node20',
  loader: { '.cuh': 'text', '.h': 'text', '.cl': 'text', '.wgsl': 'text' },
} satisfies Options;

/** The library, and the command for runs that load plugins. */
export const modules = {
  ...common,
  entry: { ...exported, 'bin/main': 'packages/cli/src/main.ts' },
  format: 'esm',
  // One copy of each package, whichever entries share it, so that `instanceof CompileError` holds across them.
  splitting: true,
  noExternal: [/^@kerngrad\//],
} satisfies Options;

/** The packages that every run needs, with those that they need. */
const BUNDLED = [
  '@babel/code-frame',
  '@babel/helper-validator-identifier',
  'antlr4ng',
  'commander',
  'fastest-levenshtein',
  'immer',
  'js-tokens',
  'picocolors',
];

function licenceOf(name: string): string {
  const folder = `node_modules/${name}`;
  const files = readdirSync(folder).filter((file) => file.startsWith('LICENSE'));
  return `/* ${name}\n\n${files.map((file) => readFileSync(`${folder}/${file}`, 'utf8')).join('')}*/`;
}

/** Replaces a piece of a dependency that costs time as it loads, and that we never use. */
const without = (file: RegExp, text: string, standIn: string): NonNullable<Options['esbuildPlugins']>[number] => ({
  name: `without ${text}`,
  setup: (build) =>
    build.onLoad({ filter: file }, ({ path }) => ({ contents: readFileSync(path, 'utf8').replace(text, standIn) })),
});

/** The command as one script, which starts quickly because Node can keep its bytecode: see packages/cli/bin. */
export const bundle = {
  ...common,
  entry: { main: 'packages/cli/src/main.ts' },
  format: 'cjs',
  outDir: 'dist/command',
  noExternal: [/^@kerngrad\//, ...BUNDLED],
  // It must never load a plugin.
  external: ['./config'],
  shims: true,
  esbuildPlugins: [
    without(/antlr4ng.dist.index\.mjs$/, '_XPathLexer._ATN.decisionToState', '[]'),
    without(/commander.lib.command\.js$/, "require('node:child_process')", 'undefined'),
  ],
  banner: { js: '(function (module, exports, require, __filename) {"use strict";' },
  footer: { js: `})\n${BUNDLED.map(licenceOf).join('\n')}` },
} satisfies Options;

function fillCodeCache(): void {
  // esbuild escapes strings, but not regular expressions or comments.
  assert(isAscii(readFileSync('dist/command/main.cjs')), 'the command must be in ASCII');
  execFileSync(process.execPath, ['packages/cli/bin/kerngrad.js', 'diff', 'tools/warm-up.cu', '--no-config']);
}

export default defineConfig([
  {
    ...modules,
    clean: ['!command/**'],
    onSuccess: async () => writeDeclarations(exported),
  },
  { ...bundle, clean: true, onSuccess: async () => fillCodeCache() },
]);
