// Only the front end and the emitter know CUDA's names. Messages are sentences, and may mention them.
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { expect, test } from 'vitest';

const PACKAGES = fileURLToPath(new URL('../../packages', import.meta.url));
const KNOW_CUDA = [
  'frontend',
  'codegen',
  'portable',
  'emit-wgsl',
  'emit-cuda',
  'emit-opencl',
  'check',
  'compiler',
  'cli',
  'python',
];

/** The IR's types have their C++ names. */
const TYPE_NAMES = /^(__half2?|__nv_bfloat162?|cuda\w+_t|kerngrad::Wide<)$/;
const CUDA_NAME = /^(__\w+|atomic[A-Z]\w*|cuda[A-Z]\w*|kerngrad::\S*|\S+\.cuh)$/;
const CUDA_CODE = /^\s*#\s*(if|define|pragma unroll)|\b(__device__|__host__) inline\b|\btemplate </m;
const CUDA_PATTERN = /__|atomic[A-Z(]|curand/;
const NAME_TEST = /^(\S+\.test\(\w+\.spelling\)|(op|use)\.(name|spelling)\.(startsWith|endsWith|includes|match)\(.*)$/s;

function isFault(node) {
  if (ts.isStringLiteral(node) || ts.isTemplateLiteralToken(node))
    return (CUDA_NAME.test(node.text) && !TYPE_NAMES.test(node.text)) || CUDA_CODE.test(node.text);
  if (ts.isRegularExpressionLiteral(node)) return CUDA_PATTERN.test(node.text);
  if (ts.isObjectLiteralElement(node) && node.name?.getText() === 'support') return true;
  return ts.isCallExpression(node) && NAME_TEST.test(node.getText());
}

function faultsIn(text) {
  const faults = [];
  (function visit(node) {
    if (isFault(node)) faults.push(node.getText().split('\n')[0]);
    ts.forEachChild(node, visit);
  })(ts.createSourceFile('file.ts', text, ts.ScriptTarget.Latest, true));
  return faults;
}

test.each([
  "b.math('__float_as_int', [x], INT)",
  "op.name === 'atomicAdd'",
  'const name = `kerngrad::Log<${size}>`',
  'const code = `\n__device__ inline int lane() {}`',
  "import text from './lane.cuh'",
  '/^atomic(Max|Min)/.test(name)',
  "op.name.startsWith('add_')",
  "b.add({ kind: 'primitive', support })",
])('%j is a fault', (text) => expect(faultsIn(text)).toHaveLength(1));

test('no pass holds CUDA text, or matches part of a name', () => {
  const files = readdirSync(PACKAGES)
    .filter((name) => !KNOW_CUDA.includes(name))
    .flatMap((name) =>
      readdirSync(join(PACKAGES, name, 'src'), { recursive: true }).map((path) => join(name, 'src', path)),
    );
  expect(files.filter((file) => /\.(cuh|h)$/.test(file))).toEqual([]);
  const sources = files.filter((file) => file.endsWith('.ts'));
  expect(sources).toContain(join('adjoint', 'src', 'shuffles.ts'));
  const faults = sources.flatMap((file) =>
    faultsIn(readFileSync(join(PACKAGES, file), 'utf8')).map((fault) => `${file}: ${fault}`),
  );
  expect(faults).toEqual([]);
});
