// Each file in raise/ has a kernel's IR, and then its raised form. `vitest --update` writes the second half.
import { parseModule } from '@kerngrad/ir';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { NotRaised } from '../src/expressions/graph';
import { extentOf, nameOfInput, nameOfSource, operatorOf } from '../src/expressions/nodes';
import { normalize } from '../src/nests/normalize';
import { attempt, raiseKernel } from '../src/raise/groupings';

const FOLDER = join(import.meta.dirname, 'raise');
const DIVIDER = '// ---- raised\n';
const TARGET = { warpSize: 32, maxBlockThreads: 1024 };

const showTerm = ({ coefficient, factors }) =>
  [...(coefficient === 1n && factors.length > 0 ? [] : [coefficient]), ...factors.map(show)].join(' * ');

const showAxis = (along) => `${show(along)} < ${show(extentOf(along))}`;

function show(expr) {
  const [first, second] = expr.operands;
  const forms = {
    literal: () => String(expr.value),
    input: () => nameOfInput(expr.source),
    axis: () => expr.label.replaceAll(' ', '_'),
    sum: () => expr.polynomial.terms.map(showTerm).join(' + '),
    apply: () => `${operatorOf(expr.spec)}(${expr.operands.map(show).join(', ')})`,
    load: () => `${nameOfSource(expr.source)}[${show(first)}]`,
    reduce: () => `${expr.reducer}{${showAxis(second)}: ${show(first)}}`,
  };
  return forms[expr.kind]();
}

const showWrite = ({ target, index, value, conditions, axes }) => [
  ...axes.map((along) => `for ${showAxis(along)}`),
  ...conditions.map((condition) => `if ${show(condition)}`),
  `  ${target.name}[${show(index)}] = ${show(value)}`,
];

function raisedForm(module) {
  const subject = { module, kernel: module.functions[0], target: TARGET, outputs: new Set(['y']) };
  const { statements, launch, blocksAgreeingOn } = raiseKernel(subject);
  const reduces = statements.some(({ value }) => value.hasReduction);
  const reindexed = reduces
    ? []
    : ['reindexed:', ...normalize({ rows: [], pieces: statements }).pieces.flatMap(showWrite)];
  const widths = blocksAgreeingOn?.([]).map(({ x }) => x);
  return [
    ...statements.flatMap(showWrite),
    ...reindexed,
    ...(widths ? [`blocks: ${widths.slice(0, 6).join(', ')} ... ${widths.at(-1)}`] : []),
    ...[...launch.graph.requirements].map((condition) => `requires ${show(condition)}`),
  ];
}

test.each(readdirSync(FOLDER))('%s', async (name) => {
  const path = join(FOLDER, name);
  const [text] = readFileSync(path, 'utf8').replaceAll('\r\n', '\n').split(DIVIDER);
  const result = attempt(() => raisedForm(parseModule({ path, text })));
  const lines = result instanceof NotRaised ? [`not raised: ${result.message}`] : result;
  await expect(text + DIVIDER + lines.map((line) => `// ${line}\n`).join('')).toMatchFileSnapshot(path);
});
