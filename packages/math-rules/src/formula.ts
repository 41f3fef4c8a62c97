import { misuse, type SourceOperator } from '@kerngrad/ir';

/** A parsed slope or guard. */
export type Formula =
  | { readonly kind: 'number'; readonly value: number }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'call'; readonly name: string; readonly args: readonly Formula[] }
  | { readonly kind: 'unary'; readonly operator: 'neg' | 'not'; readonly operand: Formula }
  | { readonly kind: 'binary'; readonly operator: Operator; readonly left: Formula; readonly right: Formula }
  | { readonly kind: 'conditional'; readonly test: Formula; readonly then: Formula; readonly otherwise: Formula };

export type Operator = Exclude<SourceOperator, 'rem' | 'shl' | 'shr' | 'xor'>;

/** From the loosest to the tightest. */
const LEVELS: readonly ReadonlyMap<string, Operator>[] = (
  [
    { '||': 'or' },
    { '&&': 'and' },
    { '==': 'eq', '!=': 'ne' },
    { '<': 'lt', '<=': 'le', '>': 'gt', '>=': 'ge' },
    { '+': 'add', '-': 'sub' },
    { '*': 'mul', '/': 'div' },
  ] as const
).map((level) => new Map(Object.entries<Operator>(level)));

const TOKEN = /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?f?|[a-z_]\w*(?:::[a-z_]\w*)*|[<>=!]=|&&|\|\||\S/gi;

/** Stops on a fault in a rule, which a plugin may have supplied. */
export function badRule(rule: string, problem: string): never {
  misuse(`the derivative rule for '${rule}' ${problem}`, 'correct the rule in the plugin that defines it');
}

export function parseFormula(text: string, rule: string): Formula {
  const tokens = text.match(TOKEN) ?? [];
  let position = 0;

  function fail(expected: string): never {
    const found = tokens[position] === undefined ? 'the end' : `'${tokens[position]}'`;
    badRule(rule, `has ${found} in place of ${expected} in "${text}"`);
  }
  const accept = (token: string) => tokens[position] === token && ++position > 0;
  const expect = (token: string) => accept(token) || fail(`'${token}'`);

  function operand(): Formula {
    if (accept('-')) return { kind: 'unary', operator: 'neg', operand: operand() };
    if (accept('!')) return { kind: 'unary', operator: 'not', operand: operand() };
    if (accept('(')) {
      const inner = conditional();
      expect(')');
      return inner;
    }
    const token = tokens[position] ?? '';
    if (!/^(\w|\.\d)/.test(token)) fail('a value');
    position++;
    if (/^[\d.]/.test(token)) return { kind: 'number', value: parseFloat(token) };
    if (!accept('(')) return { kind: 'name', name: token };
    const args = [conditional()];
    while (accept(',')) args.push(conditional());
    expect(')');
    return { kind: 'call', name: token, args };
  }

  function binary(level: number): Formula {
    const operators = LEVELS[level];
    if (!operators) return operand();
    let left = binary(level + 1);
    for (let operator; (operator = operators.get(tokens[position] ?? ''));) {
      position++;
      left = { kind: 'binary', operator, left, right: binary(level + 1) };
    }
    return left;
  }

  function conditional(): Formula {
    const test = binary(0);
    if (!accept('?')) return test;
    const then = conditional();
    expect(':');
    return { kind: 'conditional', test, then, otherwise: conditional() };
  }

  const formula = conditional();
  if (position < tokens.length) fail('an operator');
  return formula;
}
