import { invalid } from '@kerngrad/ir';
import { FEATURE_QUERIES } from './compiler';
import type { Expander } from './expand';
import { enforce } from './limits';
import { joinTokens, withOperatorSymbol, type Token } from './token';

/** What a condition can ask about the run so far. */
export interface Questions {
  readonly isDefined: (name: Token) => boolean;
  readonly hasHeader: (operand: readonly Token[], query: Token) => boolean;
  /** Told of a call of a name that is no macro, and so counts as 0. */
  readonly onUnknownCall: (name: Token) => void;
}

export const HEADER_QUERIES = ['__has_include', '__has_include_next'];
export const QUERIES = [...FEATURE_QUERIES.keys(), ...HEADER_QUERIES];

/** Conditions compute in 64 bits, signed or not. */
interface Integer {
  readonly value: bigint;
  readonly unsigned: boolean;
}

const integer = (value: bigint, unsigned = false): Integer => ({
  value: unsigned ? BigInt.asUintN(64, value) : BigInt.asIntN(64, value),
  unsigned,
});
const truth = (holds: boolean) => integer(BigInt(holds));

const LEVELS = ['||', '&&', '|', '^', '&', '== !=', '< > <= >=', '<< >>', '+ -', '* / %'];
const PRECEDENCE = new Map(LEVELS.flatMap((level, i) => level.split(' ').map((operator) => [operator, i + 1])));

const OPERATIONS: Readonly<Record<string, (a: bigint, b: bigint) => bigint | boolean>> = {
  '||': (a, b) => a !== 0n || b !== 0n,
  '&&': (a, b) => a !== 0n && b !== 0n,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
  '&': (a, b) => a & b,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '<': (a, b) => a < b,
  '>': (a, b) => a > b,
  '<=': (a, b) => a <= b,
  '>=': (a, b) => a >= b,
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => (b ? a / b : 0n),
  '%': (a, b) => (b ? a % b : 0n),
};

function apply(operator: string, left: Integer, right: Integer): Integer {
  const operation = OPERATIONS[operator];
  if (!operation) {
    const count = Math.max(-64, Math.min(64, Number(right.value)));
    return integer(left.value << BigInt(operator === '<<' ? count : -count), left.unsigned);
  }
  const unsigned = left.unsigned || right.unsigned;
  const result = operation(integer(left.value, unsigned).value, integer(right.value, unsigned).value);
  return typeof result === 'boolean' ? truth(result) : integer(result, unsigned);
}

function numberValue({ text, location }: Token): Integer {
  const [, digits, suffix = ''] =
    /^(0x[\da-f]{1,64}|0b[01]{1,64}|0[0-7]{0,64}|[1-9]\d{0,64})(u?l{0,2}|l{1,2}u)$/i.exec(text.replaceAll("'", '')) ??
    [];
  if (digits === undefined) invalid(location, `'${text}' is not an integer, which a preprocessor condition needs`);
  const value = BigInt(digits.replace(/^0(?=\d)/, '0o'));
  return integer(value, /u/i.test(suffix) || value >= 1n << 63n);
}

const ESCAPES: Readonly<Record<string, number>> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };

function characterValue({ text, location }: Token): Integer {
  const match = /^(\w*)'(?:\\x([\da-fA-F]{1,8})|\\([0-7]{1,3})|\\(.)|(.))'$/u.exec(text);
  if (!match) invalid(location, `${text} is not a single character`);
  const [, prefix, hex, octal, escaped = '', plain = escaped] = match;
  const code = hex ? parseInt(hex, 16) : octal ? parseInt(octal, 8) : (ESCAPES[escaped] ?? plain.codePointAt(0) ?? 0);
  return integer(prefix ? BigInt(code) : BigInt.asIntN(8, BigInt(code)));
}

/** Evaluates the condition of `#if` or `#elif`. In the functions below, `live` is false on a side not evaluated. */
export function evaluateCondition(directive: Token, input: Expander, questions: Questions): boolean {
  let current: Token | undefined;
  const advance = (next = input.next) => {
    const token = next();
    current = token && withOperatorSymbol(token);
  };
  const is = (text: string) => current?.text === text;

  function expected(what: string): never {
    const found = current ? `, not '${current.text}'` : '';
    invalid((current ?? directive).location, `expected ${what} in this #${directive.text}${found}`);
  }
  function skip(text: string, next = input.next): void {
    if (!is(text)) expected(`'${text}'`);
    advance(next);
  }

  function parenthesized(): Token[] {
    const tokens: Token[] = [];
    skip('(', input.nextUnexpanded);
    for (let depth = 0; current && (depth > 0 || !is(')')); advance(input.nextUnexpanded)) {
      depth += Number(is('(')) - Number(is(')'));
      tokens.push(current);
    }
    skip(')');
    return tokens;
  }

  function definedOperand(): Token {
    advance(input.nextUnexpanded);
    const enclosed = is('(');
    if (enclosed) advance(input.nextUnexpanded);
    const name = current;
    if (name?.kind !== 'identifier') expected("a macro name after 'defined'");
    advance();
    if (enclosed) skip(')');
    return name;
  }

  function nameValue(name: Token, live: boolean): Integer {
    if (name.text === 'defined') return truth(questions.isDefined(definedOperand()));
    advance();
    if (name.text === 'true' || name.text === 'false') return truth(name.text === 'true');
    if (HEADER_QUERIES.includes(name.text)) return truth(questions.hasHeader(parenthesized(), name));
    if (!is('(')) return truth(false);
    const query = FEATURE_QUERIES.get(name.text);
    if (live && !query) questions.onUnknownCall(name);
    const operand = joinTokens(parenthesized());
    return integer(BigInt(query?.(operand) ?? 0));
  }

  function unary(live: boolean, depth: number): Integer {
    const token = current ?? expected('a value');
    enforce('nesting', depth, token.location);
    if (token.kind === 'identifier') return nameValue(token, live);
    if (token.kind !== 'number' && token.kind !== 'char' && !['(', '+', '-', '~', '!'].some(is)) expected('a value');
    advance();
    if (token.kind === 'number') return numberValue(token);
    if (token.kind === 'char') return characterValue(token);
    if (token.text === '(') {
      const inner = conditional(live, depth + 1);
      skip(')');
      return inner;
    }
    const { value, unsigned } = unary(live, depth + 1);
    if (token.text === '!') return truth(value === 0n);
    return integer(token.text === '-' ? -value : token.text === '~' ? ~value : value, unsigned);
  }

  function binary(above: number, live: boolean, depth: number): Integer {
    let left = unary(live, depth);
    for (let operator = current; operator; operator = current) {
      const precedence = PRECEDENCE.get(operator.text) ?? 0;
      if (precedence <= above) break;
      advance();
      const decided = operator.text === (left.value === 0n ? '&&' : '||');
      const right = binary(precedence, live && !decided, depth + 1);
      if (live && right.value === 0n && (operator.text === '/' || operator.text === '%')) {
        invalid(operator.location, `division by zero in this #${directive.text}`);
      }
      left = apply(operator.text, left, right);
    }
    return left;
  }

  function conditional(live: boolean, depth: number): Integer {
    const condition = binary(0, live, depth);
    if (!is('?')) return condition;
    advance();
    const holds = condition.value !== 0n;
    const then = conditional(live && holds, depth + 1);
    skip(':');
    const otherwise = conditional(live && !holds, depth + 1);
    return integer((holds ? then : otherwise).value, then.unsigned || otherwise.unsigned);
  }

  advance();
  const { value } = conditional(true, 0);
  if (current) expected('an operator');
  return value !== 0n;
}
