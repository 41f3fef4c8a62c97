/** The small language of sizes and values: C's arithmetic on real numbers, with names and a few functions. */
import { at, misuse } from '@kerngrad/ir';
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

/** From the loosest binding. */
const LEVELS: readonly ReadonlyMap<string, Operator>[] = (
  [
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
  ] satisfies Record<string, Operator>[]
).map((level) => new Map(Object.entries<Operator | undefined>(level) as [string, Operator][]));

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
  const tokens = text.match(TOKEN) ?? [];
  const names = new Set<string>();
  let position = 0;
  let itemStart = 0;

  function fail(expected: string): never {
    const found = tokens[position] === undefined ? 'its end' : `'${tokens[position]}'`;
    return misuse(
      `${what}, '${text}', has ${found} where ${expected} should be`,
      'write a number, an expression such as 3*n, or an array such as [3*n] -1..1',
    );
  }
  const accept = (token: string) => tokens[position] === token && ++position > 0;
  const expect = (token: string) => accept(token) || fail(`'${token}'`);

  function list<T>(parse: () => T): T[] {
    const parsed = [parse()];
    while (accept(',')) parsed.push(parse());
    return parsed;
  }

  function operand(): Expression {
    if (position - itemStart > MAX_TOKENS_IN_AN_ITEM) fail('the end of so long an expression');
    if (accept('+')) return operand();
    if (accept('-')) {
      const negated = operand();
      return (lookup) => -negated(lookup);
    }
    if (accept('(')) {
      const inner = conditional();
      expect(')');
      return inner;
    }
    const token = tokens[position] ?? '';
    if (!/^(?:\.?\d|[\p{L}_])/u.test(token)) fail('a number or a name');
    position++;
    const apply = FUNCTIONS.get(token);
    if (apply && accept('(')) {
      const values = list(conditional);
      expect(')');
      return (lookup) => apply(...values.map((value) => Number(value(lookup))));
    }
    const value = CONSTANTS.get(token) ?? (/^[\d.]/.test(token) ? literal(token) : undefined);
    if (value !== undefined) return () => value;
    names.add(token);
    const user = `${what}, '${text}',`;
    return (lookup) => lookup(token, user);
  }

  function binary(level: number): Expression {
    const operators = LEVELS[level];
    if (!operators) return operand();
    let result = binary(level + 1);
    for (let apply; (apply = operators.get(tokens[position] ?? ''));) {
      const symbol = at(tokens, position++);
      const [left, right, operator] = [result, binary(level + 1), apply];
      result = (lookup) => compute(symbol, operator, left(lookup), right(lookup));
    }
    return result;
  }

  function conditional(): Expression {
    const condition = binary(0);
    if (!accept('?')) return condition;
    const yes = conditional();
    expect(':');
    const no = conditional();
    return (lookup) => (condition(lookup) ? yes : no)(lookup);
  }

  function item(): Item {
    itemStart = position;
    const low = conditional();
    return accept('..') ? { low, high: conditional() } : { low };
  }

  const length = accept('[') ? conditional() : undefined;
  if (length) expect(']');
  const items = length && position === tokens.length ? [] : list(item);
  if (position < tokens.length) fail('an operator or a comma');
  return { length, items, names };
}
