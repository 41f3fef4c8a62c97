import { constant, int, refuse, invalid, type Location, type ScalarName } from '@kerngrad/ir';
import { irType } from '../semantics/layout';
import { BOOL, DOUBLE, FLOAT, constType, pointerType, scalarType, type CType } from '../semantics/types';
import type { ExpressionOf } from '../syntax/ast';
import type { Context } from './context';
import { value, type Scalar } from './values';

export const constantOf = (type: CType, number: number | bigint | boolean): Scalar =>
  value(type, constant(irType(type), number));

const INTEGER = /^(0x[\da-f]+|0b[01]+|\d+)(u?)(l{0,2})(u?)$/;
const DECIMAL = /^((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)([fl]?)$/;
const HEXADECIMAL = /^0x([\da-f]*)\.?([\da-f]*)p([+-]?\d+)([fl]?)$/;
const WIDTHS: readonly (readonly ScalarName[])[] = [
  ['int', 'unsigned'],
  ['long', 'unsigned long'],
  ['long long', 'unsigned long long'],
];

function integerLiteral(digits: string, isUnsigned: boolean, longs: number, location: Location): Scalar {
  const isOctal = /^0\d/.test(digits);
  if (isOctal && /[89]/.test(digits)) invalid(location, `'${digits}' is not an octal number`);
  const number = BigInt(isOctal ? `0o${digits}` : digits);
  // Only a decimal literal skips the unsigned types.
  const allows = (name: ScalarName) =>
    name.startsWith('unsigned') ? isUnsigned || digits.startsWith('0') || name.endsWith('long long') : !isUnsigned;
  const name = WIDTHS.slice(longs)
    .flat()
    .find((each) => allows(each) && constant(irType(scalarType(each)), number).value === number);
  return constantOf(scalarType(name ?? invalid(location, `'${digits}' is too large for any integer type`)), number);
}

function numberLiteral(source: string, location: Location): Scalar {
  const text = source.replaceAll("'", '').toLowerCase();
  const [, digits, before = '', longs = '', after = ''] = INTEGER.exec(text) ?? [];
  if (digits) return integerLiteral(digits, before + after !== '', longs.length, location);
  const [, decimal] = DECIMAL.exec(text) ?? [];
  const [, whole, fraction = '', exponent] = HEXADECIMAL.exec(text) ?? [];
  if (decimal === undefined && exponent === undefined) {
    if (text.includes('_')) refuse(location, 'user-defined literals are not supported', 'Use a cast or a function.');
    invalid(location, `'${source}' is not a number`);
  }
  // Device code treats long double as double.
  const number = decimal ?? Number(BigInt(`0x0${whole}${fraction}`)) * 2 ** (Number(exponent) - 4 * fraction.length);
  return constantOf(text.endsWith('f') ? FLOAT : DOUBLE, Number(number));
}

const ESCAPES: Readonly<Record<string, number>> = { n: 10, t: 9, r: 13, a: 7, b: 8, f: 12, v: 11 };

function characterLiteral(text: string, location: Location): Scalar {
  const [, hex, octal, escaped, plain] = /^'(?:\\x([\da-fA-F]+)|\\([0-7]{1,3})|\\(.)|([ -~]))'$/.exec(text) ?? [];
  const code = hex
    ? parseInt(hex, 16)
    : octal
      ? parseInt(octal, 8)
      : (ESCAPES[escaped ?? ''] ?? (escaped ?? plain)?.charCodeAt(0));
  return constantOf(
    scalarType('char'),
    code ?? refuse(location, `the literal ${text} is not supported`, 'Write its number.'),
  );
}

export function lowerLiteral(cx: Context, { form, text, location }: ExpressionOf<'literal'>): Scalar {
  switch (form) {
    case 'number':
      return /^(0|[1-9]\d{0,8})$/.test(text)
        ? value(scalarType('int'), int(Number(text)))
        : numberLiteral(text, location);
    case 'char':
      return characterLiteral(text, location);
    case 'string': {
      const type = pointerType(constType(scalarType('char')));
      return value(type, cx.b.value({ kind: 'text', literal: text }, irType(type)));
    }
    case 'keyword':
      return text === 'nullptr' ? constantOf({ kind: 'nullptr' }, 0) : constantOf(BOOL, text === 'true');
  }
}
