import { execFileSync } from 'node:child_process';
import { CompileError } from '@kerngrad/ir';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { preprocess, tokenize, type Token } from '../../src/preprocess';
import { HEADER_MACROS, PREDEFINED } from '../../src/preprocess/predefined';

const texts = (tokens: readonly Token[]) => tokens.map(({ text }) => text);
const ours = (text: string) => texts(preprocess({ path: '<stdin>', text }).tokens);
const gcc = (input: string, ...flags: string[]) =>
  execFileSync('g++', ['-std=gnu++17', '-w', '-xc++', ...flags, '-'], { input, encoding: 'utf8' });
const theirs = (text: string) => texts(tokenize({ path: 'g++', text: gcc(text, '-E', '-P') }));

const CASES: Record<string, string> = {
  'self-reference': '#define a a b\n#define b a c\na b\n#define f(x) x f\nf(f)(1)(2)',
  'a call that ends outside the macro': '#define f(x) x * g\n#define g(x) f(x)\nf(2)(9)\n#define h g(~\nh 5)',
  'a name without arguments': '#define f(x) [x]\nf + f\n(1) f',
  'an object-like macro that starts with a parenthesis': '#define f (x) x\nf(1)',
  'arguments over lines, with directives': '#define f(x, y) y x\nf((1,\n2),\n#if 1\n3\n#else\n4\n#endif\n)',
  stringifying: '#define s(x) #x\n#define t(x) s(x)\n#define N 4\ns(N) t(N) s( a  +/**/b\n"q\\n" \'"\' ) s() t(-N-)',
  pasting:
    '#define p(a, b, c) a ## b ## c\n#define xy 1\np(x, y,) p(,,) p(1, e, +) p(<, <, =) p(, a b, c d) p(L,, "s")',
  'a pasted hash': '#define hh # ## #\n#define s(a) #a\n#define t(a) s(a)\n#define j(c, d) t(c hh d)\nj(x, y)',
  variadics: '#define v(a, ...) a(__VA_ARGS__) #__VA_ARGS__\n#define n(r...) <r>\nv(f) v(f, 1, (2, 3)) n() n(1, 2)',
  'comma elision': '#define e(f, ...) g(f, ## __VA_ARGS__)\n#define N 2\ne(1) e(1, N, 3)',
  __VA_OPT__:
    '#define E\n#define o(a, ...) a __VA_OPT__((,) a) | a ## __VA_OPT__(x y) ## a #__VA_OPT__(a  b)\no(p) o(p, E) o(p, 1)',
  'counting arguments':
    '#define nth(a, b, c, n, ...) n\n#define count(...) nth(__VA_ARGS__, 3, 2, 1)\ncount(x) count(x, y)',
  'deferred expansion':
    '#define E()\n#define D(m) m E()\n#define X(...) __VA_ARGS__\n#define A() 1 D(B)()()\n#define B() A\nA() X(X(A()))',
  'push and pop': '#define A 1\n#pragma push_macro("A")\n#undef A\nA\n#pragma pop_macro("A")\nA',
  'line markers': '__LINE__\n#line 40\n__LINE__ __FILE__\n# 7 "a\\\\b.cu"\n\n__LINE__ __FILE__ __COUNTER__ __COUNTER__',
  'splices and comments': '#def\\\nine A 1 /* a\nb */ 2 // c \\\nhidden\nA fo\\  \r\no /\\\n* x */ __LINE__',
  literals: '#define x 1\n#define R 2\nR"x(x ") //\n)x" u8"x" \'x\' "\\"x" 1\'000x 1.e+x 0x1p-2f ..5 R x',
  'skipped text': "#if 0\ndon't\n#bogus\n#if 1/0\n#else\na\n#endif\n#elif 1\nb\n#elif 1/0\n#else\nc\n#endif\n#\n",
  conditions: [
    '-1 < 0u',
    '-1 < 0',
    '(1 ? -1 : 0u) > 0',
    '0 && 1 / 0',
    '1 || 1 % 0',
    '1 ? 2 : 1 / 0',
    '-7 / 2 == -3 && -7 % 2 == -1',
    '1 << 62 >> 61 == 2',
    '-8 >> 1 == -4',
    '0xFFFFFFFFFFFFFFFF > 0',
    "010 + 0b11 + 1'0ull == 21",
    "'a' == 97 && '\\n' == 10 && '\\377' < 0 && '\\x41' == 65",
    '1 | 2 ^ 3 & 4 == 4',
    'not defined X and true',
    'defined(__LINE__) + UNKNOWN == 1',
    '~0 == -1 && !!5 == 1',
    '0 ? 1 : 0 ? 1 : 0',
    '__has_include(<cmath>) && !__has_include("no such.h") && defined __has_include',
    '__cplusplus == 201703L',
  ]
    .map((condition) => `#if ${condition}\nyes\n#else\nno\n#endif\n`)
    .join(''),
};

describe('the preprocessor agrees with g++', { timeout: 60_000 }, () => {
  it.each(Object.entries(CASES))('on %s', (_, text) => {
    expect(ours(text)).toEqual(theirs(text));
  });

  it('on random macros', () => {
    const words = (...extra: string[]) =>
      fc
        .array(
          fc.constantFrom('A', 'B', 'F', 'G', 'V', 'F(A)', 'G(B, F)', 'V(,1)', '(B)', '(A, 2)', '+', 'z', ...extra),
        )
        .map((list) => list.slice(0, 6).join(' '));
    const body = words('x', 'x', 'F(x)', 'x ## z', 'S(x)', '(x)');
    const program = fc
      .tuple(words(), words(), body, body, words('__VA_ARGS__', '__VA_OPT__(x)', 'G(x, (__VA_ARGS__))'), words())
      .map(([a, b, f, g, v, use]) => {
        const macros = [`A ${a}`, `B ${b}`, `F(x) ${f}`, `G(x, y) ${g} y`, `V(x, ...) ${v}`, 'S(x) #x'];
        return `${macros.map((macro) => `#undef ${macro[0]}\n#define ${macro}\n`).join('')}${use} ;\n`;
      });
    const isValid = (text: string) => {
      try {
        return ours(text).length < 2000;
      } catch (error) {
        if (error instanceof CompileError) return false;
        throw error;
      }
    };
    const valid = fc.sample(program, { numRuns: 600, seed: 1 }).filter(isValid);
    // The standard leaves the spaces in a string of expanded tokens open.
    const statements = (tokens: string[]) =>
      tokens
        .map((text) => text.replace(/ /g, ''))
        .join(' ')
        .split(';');
    expect(valid.length).toBeGreaterThan(100);
    expect(statements(ours(valid.join('')))).toEqual(statements(theirs(valid.join(''))));
  });

  it('on the values and types of the standard macros', () => {
    const names = [PREDEFINED, ...HEADER_MACROS.map(({ definitions, isExpected }) => (isExpected ? definitions : {}))]
      .flatMap((definitions) => Object.keys(definitions))
      .filter((name) => !/^(_|CUDA|NAN|NULL)|\(/.test(name));
    const checks = names.map((name) => {
      const value = ours(name).join(' ');
      return `static_assert(${name} == ${value} && std::is_same_v<decltype(${name}), decltype(${value})>, "${name}");`;
    });
    const headers = ['cfloat', 'climits', 'cmath', 'cstdint', 'cstdlib', 'type_traits'];
    expect(gcc([...headers.map((name) => `#include <${name}>`), ...checks].join('\n'), '-fsyntax-only')).toBe('');
  });
});
