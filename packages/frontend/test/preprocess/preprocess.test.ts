import { CompileError } from '@kerngrad/ir';
import { describe, expect, it } from 'vitest';
import { preprocess, type PreprocessOptions } from '../../src/preprocess';

const run = (text: string, files: Record<string, string> = {}, options: PreprocessOptions = {}) =>
  preprocess({ path: 'my src/k.cu', text }, { readFile: (path) => files[path], ...options });
const expand = (...args: Parameters<typeof run>) =>
  run(...args)
    .tokens.map(({ text }) => text)
    .join(' ');
const places = (text: string) =>
  run(text).tokens.map(({ text, location }) => `${text}@${location.line}:${location.column}`);

function failure(...args: Parameters<typeof run>): string {
  try {
    return `accepted: ${expand(...args)}`;
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    return `${error.failure} at ${error.diagnostics[0]?.location?.line}: ${error.message}`;
  }
}

describe('locations', () => {
  it('put a macro’s tokens at its use and leave its arguments in place', () => {
    expect(places('#define N -\n#define F(x) N x\n  F(\n a)')).toEqual(['-@3:3', 'a@4:2']);
  });

  it('count physical lines and code points', () => {
    expect(places('/* 한글 😀 */ a \\\r\n\tb\rc')).toEqual(['a@1:12', 'b@2:2', 'c@3:1']);
  });
});

describe('includes', () => {
  it('search beside the including file, then the include directories', () => {
    const files = { 'my src/a.h': 'near\n#include "../inc/b.h"', 'inc/a.h': 'far', 'inc/b.h': '#include "a.h"' };
    expect(expand('#define H <a.h>\n#include "a.h"\n#include H', files, { includeDirs: ['inc'] })).toBe('near far far');
  });

  it('continue the search for #include_next', () => {
    const files = { 'one/a.h': '1\n#include_next <a.h>', 'two/a.h': '2' };
    expect(expand('#include <a.h>', files, { includeDirs: ['one', 'two'] })).toBe('1 2');
  });

  it.each([
    ['#pragma once\nx', 'x'],
    ['#ifndef G\n#define G\nx\n#endif', 'x'],
    ['#ifndef G\n#define G\nx\n#else\ny\n#endif', 'x y'],
    ['#ifndef G\n#define G\nx\n#endif\ny', 'x y y'],
  ])('read %j twice as %j', (header, expected) => {
    expect(expand('#include "a.h"\n#include "./a.h"', { 'my src/a.h': header })).toBe(expected);
  });

  it('record what is missing, and never open the toolkit’s headers', () => {
    const files = { 'inc/cuda_runtime.h': '#error' };
    const { missingHeaders } = run('#include <cuda_runtime.h>\n#include "no.h"', files, { includeDirs: ['inc'] });
    expect(missingHeaders).toMatchObject([
      { name: 'cuda_runtime.h', system: true },
      { name: 'no.h', system: false, location: { line: 2 } },
    ]);
  });
});

describe('predefined macros', () => {
  it('yield to flags and to the file', () => {
    const defines = { __CUDA_ARCH__: '750', 'SQ(x)': 'x * x' };
    expect(expand('#define M_PI 3\nM_PI __CUDA_ARCH__ SQ(2)', {}, { defines })).toBe('3 750 2 * 2');
  });

  it('let a fallback take effect unless the header was included', () => {
    const fallback = '#ifndef FLT_MAX\n#define FLT_MAX 1e30f\n#endif\nFLT_MAX';
    expect(expand(fallback)).toBe('1e30f');
    expect(expand(`#include <cfloat>\n${fallback}`)).toBe('3.40282347e+38f');
  });
});

it('gives pragmas as tokens, with macros expanded for unroll only', () => {
  const { tokens } = run('#define N 4\n#define U _Pragma("unroll N")\n#pragma unroll (N)\nU\n#pragma kerngrad N');
  expect(tokens.map(({ kind, text }) => `${kind} ${text}`)).toEqual([
    'pragma unroll (4)',
    'pragma unroll 4',
    'pragma kerngrad N',
  ]);
});

it('takes a macro that expands to a pragma, as nvcc does', () => {
  const { tokens } = run('#define U #pragma unroll\nU 2\nfor');
  expect(tokens.map(({ kind, text }) => `${kind} ${text}`)).toEqual(['pragma unroll 2', 'identifier for']);
});

it('gives digraphs and operator words as the usual punctuators', () => {
  expect(expand('a<:0:> and not b<::c> <<<')).toBe('a [ 0 ] && ! b < :: c > << <');
});

it.each([
  ['\n#if 1', 'invalid at 2: this #if has no #endif'],
  ['#endif', '#endif without #if'],
  ['#if 0\n#else\n#else\n#endif', 'at 3: #else after #else'],
  ['#if 1 +\n#endif', 'expected a value'],
  ['#if 1.5\n#endif', 'not an integer'],
  ['#if 1 / 0\n#endif', 'division by zero'],
  ['#if F(1)\n#endif', 'not a function-like macro'],
  ['#error no  way', '#error no way'],
  ['#inclde <a>', 'not a preprocessor directive'],
  ['#include a.h', 'expected a header name'],
  ['#define F(x, x)', 'malformed'],
  ['#define F(x) #y', 'must be followed by a macro parameter'],
  ['#define F(x) x\nF(1, 2)', "at 2: macro 'F' takes 1 argument(s) but is given 2"],
  ['#define F(x) x\nF(1\n', 'at 2: the arguments'],
  ['#define P(a, b) a ## b\nP(/, /)', 'do not form a token'],
  ['a\n/* b', 'at 2: this comment never ends'],
])('rejects %j', (text, message) => {
  expect(failure(text)).toContain(message);
});

describe('limits', { timeout: 60_000 }, () => {
  const levels = (count: number, line: (i: number) => string) =>
    Array.from({ length: count }, (_, i) => line(i)).join('');

  it.each([
    ['a header that includes itself', '#include "k.cu"', 'levels of #include'],
    ['doubling macros', `${levels(40, (i) => `#define M${i} M${i + 1} M${i + 1}\n`)}M0`, 'tokens of macro expansion'],
    ['a doubling token', `#define P(x) x ## x\n#define Q(x) P(x)\n${'Q('.repeat(60)}a${')'.repeat(60)}`, 'expansion'],
    ['nested calls', `#define F(x) x\n${'F('.repeat(1000)}${')'.repeat(1000)}`, 'levels of nesting'],
    ['a nested condition', `#if ${'(!'.repeat(20_000)}`, 'levels of nesting'],
    ['a huge file', ' '.repeat(16_000_001), 'characters of source'],
  ])('refuse %s', (_, text, message) => {
    expect(failure(text, { 'my src/k.cu': text })).toMatch(new RegExp(`^unsupported at \\d+: .*${message}`));
  });

  it('leave long chains and lines alone', () => {
    expect(expand(`${levels(20_000, (i) => `#define M${i} M${i + 1}\n`)}M0`)).toBe('M20000');
    expect(run(`#define F(...) __VA_ARGS__\nF(${'1,'.repeat(100_000)})`).tokens).toHaveLength(200_000);
  });
});
