/** The small language of sizes and values: C's arithmetic on real numbers, with names and a few functions. */
import { InfixParser, usageError, type Precedence } from '@kerngrad/ir';
import { exactly, type Numeric } from '../data/numbers';

/** `user` names the text that uses the name, for messages. */
export type Lookup = (name: string, user: string) => Numeric;
export type Expression = (lookup: Lookup) => Numeric;

/** One value, or a range to draw from. */
export interface Item {
  readonly low: Expression;
  readonly high?: Expression;
}

/** `[length] item, item, ...`, either part of which may be absent. */
export interface Fill {
  readonly length?: Expression | undefined;
  readonly items: readonly Item[];
  /** The names that the items use. */
  readonly names: ReadonlySet<string>;
}

type Operator = (a: number, b: number) => number;

const LEVELS: Precedence<Operator> = [
  { '||': (a, b) => Number(a !== 0 || b !== 0) },
  { '&&': (a, b) => Number(a !== 0 && b !== 0) },
  { '==': (a, b) => Number(a === b), '!=': (a, b) => Number(a !== b) },
  {
    '<': (a, b) => Number(a < b),
    '<=': (a, b) => Number(a <= b),
    '>': (a, b) => Number(a > b),
    '>=': (a, b) => Number(a >= b),
  },
  { '<<': (a, b) => a * 2 ** b },
  { '+': (a, b) => a + b, '-': (a, b) => a - b },
  { '*': (a, b) => a * b, '/': (a, b) => a / b, '%': (a, b) => a % b },
];

const ON_INTEGERS = new Map(
  Object.entries<(a: bigint, b: bigint) => bigint>({
    '<<': (a, b) => a << b,
    '+': (a, b) => a + b,
    '-': (a, b) => a - b,
    '*': (a, b) => a * b,
    '%': (a, b) => a % b,
  }),
);

/** Keeps every digit of a result that a 64-bit integer may be meant to hold. */
function compute(symbol: string, operator: Operator, a: Numeric, b: Numeric): Numeric {
  const rounded = operator(Number(a), Number(b));
  const exact = ON_INTEGERS.get(symbol);
  const values = [a, b, rounded].map(Number);
  if (!exact || values.every(Number.isSafeInteger) || !values.every(Number.isInteger)) return rounded;
  return exactly(exact(BigInt(a), BigInt(b)));
}

const literal = (token: string): Numeric =>
  /^(?:\d+|0x[\da-f]+)$/i.test(token) ? exactly(BigInt(token)) : Number(token);

const FUNCTIONS = new Map<string, (...values: number[]) => number>(
  (['abs', 'ceil', 'cos', 'exp', 'floor', 'log', 'max', 'min', 'pow', 'sin', 'sqrt'] as const).map((name) => [
    name,
    Math[name],
  ]),
);

const CONSTANTS = new Map(Object.entries({ true: 1, false: 0, pi: Math.PI }));

const NAME = /[\p{L}_][\p{L}\d_]*(?:(?:\.|::)[\p{L}_][\p{L}\d_]*)*/u;
const TOKEN = new RegExp(
  String.raw`\.\.|0x[\da-f]+|(?:\d+(?:\.(?!\.)\d*)?|\.\d+)(?:e[+-]?\d+)?|${NAME.source}|<<|[<>=!]=|&&|\|\||\S`,
  'giu',
);
const MAX_TOKENS_IN_AN_ITEM = 500;

export const namesIn = (text: string): string[] => text.match(new RegExp(NAME, 'gu')) ?? [];

/** `what` names the text in messages, as in `the value of x`. */
export function parseFill(text: string, what: string): Fill {
  const names = new Set<string>();
  let itemStart = 0;
  const parser = new InfixParser<Expression, Operator>(text.match(TOKEN) ?? [], {
    levels: LEVELS,
    operand,
    binary: (operator, left, right, symbol) => (lookup) => compute(symbol, operator, left(lookup), right(lookup)),
    conditional: (test, then, otherwise) => (lookup) => (test(lookup) ? then : otherwise)(lookup),
    fail: (expected, found) =>
      usageError(
        `${what}, '${text}', has ${found ? `'${found}'` : 'its end'} where ${expected} should be`,
        'write a number, an expression such as 3*n, or an array such as [3*n] -1..1',
      ),
  });

  function operand(): Expression {
    if (parser.position - itemStart > MAX_TOKENS_IN_AN_ITEM) parser.fail('the end of so long an expression');
    if (parser.accept('+')) return operand();
    if (parser.accept('-')) {
      const negated = operand();
      return (lookup) => -negated(lookup);
    }
    if (parser.accept('(')) return parser.expressionUntil(')');
    const token = parser.take(/^(?:\.?\d|[\p{L}_])/u, 'a number or a name');
    const apply = FUNCTIONS.get(token);
    if (apply && parser.accept('(')) {
      const values = parser.callArguments();
      return (lookup) => apply(...values.map((value) => Number(value(lookup))));
    }
    const value = CONSTANTS.get(token) ?? (/^[\d.]/.test(token) ? literal(token) : undefined);
    if (value !== undefined) return () => value;
    names.add(token);
    const user = `${what}, '${text}',`;
    return (lookup) => lookup(token, user);
  }

  function item(): Item {
    itemStart = parser.position;
    const low = parser.expression();
    return parser.accept('..') ? { low, high: parser.expression() } : { low };
  }

  const length = parser.accept('[') ? parser.expressionUntil(']') : undefined;
  const items = length && parser.atEnd ? [] : parser.list(item);
  if (!parser.atEnd) parser.fail('an operator or a comma');
  return { length, items, names };
}
