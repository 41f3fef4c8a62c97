// Imports that remain at run time, within each package. ESLint holds the layers between packages.
import { readFileSync, readdirSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const PACKAGES = fileURLToPath(new URL('../../packages', import.meta.url));
const IMPORT = /^(?:import|export) (?!type )(?:[\w\s{},*]+ from )?'(\.[^']*)'/gm;

const files = readdirSync(PACKAGES).flatMap((name) =>
  readdirSync(join(PACKAGES, name, 'src'), { recursive: true })
    .filter((path) => path.endsWith('.ts'))
    .map((path) => posix.join(name, 'src', ...path.split(sep))),
);

function importsOf(file) {
  const text = readFileSync(join(PACKAGES, file), 'utf8');
  const targets = [...text.matchAll(IMPORT)].map(([, specifier]) => posix.join(posix.dirname(file), specifier));
  return targets.flatMap((target) => [`${target}.ts`, `${target}/index.ts`]).filter((path) => files.includes(path));
}

const imports = new Map(files.map((file) => [file, importsOf(file)]));

function reachedFrom(file) {
  const reached = new Set(imports.get(file));
  for (const each of reached) for (const next of imports.get(each)) reached.add(next);
  return reached;
}

test('only the readers of the parse tree, which recurse as the grammar does, import in a circle', () => {
  expect(files.filter((file) => reachedFrom(file).has(file)).sort()).toEqual([
    'frontend/src/syntax/read-declarations.ts',
    'frontend/src/syntax/read-expressions.ts',
    'frontend/src/syntax/read-statements.ts',
  ]);
});

test('semantics does not import lowering', () => {
  const reached = files.filter((file) => file.includes('/semantics/')).flatMap((file) => [...reachedFrom(file)]);
  expect(reached).toContain('frontend/src/semantics/scope.ts');
  expect(reached.filter((file) => file.includes('/lower/'))).toEqual([]);
});
