import { InfixParser, usageError, type Precedence, type SourceOperator } from '@kerngrad/ir';

/** A parsed partial or guard. */
export type Formula =
  | { readonly kind: 'number'; readonly value: number }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'call'; readonly name: string; readonly args: readonly Formula[] }
  | { readonly kind: 'unary'; readonly operator: 'neg' | 'not'; readonly operand: Formula }
  | { readonly kind: 'binary'; readonly operator: Operator; readonly left: Formula; readonly right: Formula }
  | { readonly kind: 'conditional'; readonly test: Formula; readonly then: Formula; readonly otherwise: Formula };

export type Operator = Exclude<SourceOperator, 'rem' | 'shl' | 'shr' | 'xor'>;

const LEVELS: Precedence<Operator> = [
  { '||': 'or' },
  { '&&': 'and' },
  { '==': 'eq', '!=': 'ne' },
  { '<': 'lt', '<=': 'le', '>': 'gt', '>=': 'ge' },
  { '+': 'add', '-': 'sub' },
  { '*': 'mul', '/': 'div' },
];

const TOKEN = /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?f?|[a-z_]\w*(?:::[a-z_]\w*)*|[<>=!]=|&&|\|\||\S/gi;

/** Stops on a fault in a rule, which a plugin may have supplied. */
export function badRule(rule: string, problem: string): never {
  usageError(`the derivative rule for '${rule}' ${problem}`, 'correct the rule in the plugin that defines it');
}

export function parseFormula(text: string, rule: string): Formula {
  const parser = new InfixParser<Formula, Operator>(text.match(TOKEN) ?? [], {
    levels: LEVELS,
    operand,
    binary: (operator, left, right) => ({ kind: 'binary', operator, left, right }),
    conditional: (test, then, otherwise) => ({ kind: 'conditional', test, then, otherwise }),
    fail: (expected, found) =>
      badRule(rule, `has ${found ? `'${found}'` : 'the end'} in place of ${expected} in "${text}"`),
  });

  function operand(): Formula {
    if (parser.accept('-')) return { kind: 'unary', operator: 'neg', operand: operand() };
    if (parser.accept('!')) return { kind: 'unary', operator: 'not', operand: operand() };
    if (parser.accept('(')) return parser.expressionUntil(')');
    const token = parser.take(/^(\w|\.\d)/, 'a value');
    if (/^[\d.]/.test(token)) return { kind: 'number', value: parseFloat(token) };
    if (parser.accept('(')) return { kind: 'call', name: token, args: parser.callArguments() };
    return { kind: 'name', name: token };
  }

  const formula = parser.expression();
  if (!parser.atEnd) parser.fail('an operator');
  return formula;
}
