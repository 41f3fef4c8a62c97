import { expect, test } from 'vitest';
import { InfixParser } from '../src';

/** The expression with all its parentheses written out. */
function bracketed(text) {
  const parser = new InfixParser(text.split(' '), {
    levels: [{ '+': 'add', '-': 'sub' }, { '*': 'mul' }],
    operand: () => (parser.accept('(') ? parser.expressionUntil(')') : parser.take(/^\w/, 'a name')),
    binary: (_, left, right, symbol) => `(${left} ${symbol} ${right})`,
    conditional: (condition, then, otherwise) => `(${condition} ? ${then} : ${otherwise})`,
    fail(expected, found) {
      throw new Error(`${found ?? 'the end'} in place of ${expected}`);
    },
  });
  return parser.expression();
}

test.each([
  ['a - b - c', '((a - b) - c)'],
  ['a + b * c', '(a + (b * c))'],
  ['( a + b ) * c', '((a + b) * c)'],
  ['a + b ? c : d ? e : f', '((a + b) ? c : (d ? e : f))'],
])('%s is %s', (text, expected) => expect(bracketed(text)).toBe(expected));

test.each([
  ['a +', 'the end in place of a name'],
  ['( a b', "b in place of ')'"],
  ['a ? b', "the end in place of ':'"],
])('%s has %s', (text, message) => expect(() => bracketed(text)).toThrow(message));
