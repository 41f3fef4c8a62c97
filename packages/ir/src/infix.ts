/** The binary operators of a language by their symbols, from the loosest level to the tightest. */
export type Precedence<Operator> = readonly Readonly<Record<string, Operator>>[];

export interface InfixGrammar<Node, Operator> {
  readonly levels: Precedence<Operator>;
  /** Parses what binds more tightly than any binary operator. */
  readonly operand: () => Node;
  readonly binary: (operator: Operator, left: Node, right: Node, symbol: string) => Node;
  readonly conditional: (test: Node, then: Node, otherwise: Node) => Node;
  /** Reports that `found`, or else the end of the text, stands where `expected` should. */
  readonly fail: (expected: string, found: string | undefined) => never;
}

/** Parses C's left-associative binary operators and `?:`, for the small languages of derivative rules and check specs. */
export class InfixParser<Node, Operator> {
  /** How many tokens have been consumed. */
  position = 0;

  constructor(
    private readonly tokens: readonly string[],
    private readonly grammar: InfixGrammar<Node, Operator>,
  ) {}

  get atEnd(): boolean {
    return this.position === this.tokens.length;
  }

  fail(expected: string): never {
    return this.grammar.fail(expected, this.tokens[this.position]);
  }

  accept(token: string): boolean {
    const matches = this.tokens[this.position] === token;
    if (matches) this.position++;
    return matches;
  }

  expect(token: string): void {
    if (!this.accept(token)) this.fail(`'${token}'`);
  }

  /** Consumes a token that matches `pattern`. `expected` describes such a token, for the error. */
  take(pattern: RegExp, expected: string): string {
    const token = this.tokens[this.position];
    if (token === undefined || !pattern.test(token)) this.fail(expected);
    this.position++;
    return token;
  }

  /** One item or more, with commas between them. */
  list<Item>(parseItem: () => Item): Item[] {
    const items = [parseItem()];
    while (this.accept(',')) items.push(parseItem());
    return items;
  }

  /** An expression, and the token that closes it. */
  expressionUntil(closing: string): Node {
    const inner = this.expression();
    this.expect(closing);
    return inner;
  }

  /** The arguments of a call whose opening parenthesis has been consumed. */
  callArguments(): Node[] {
    const values = this.list(() => this.expression());
    this.expect(')');
    return values;
  }

  expression(): Node {
    const test = this.binary(0);
    if (!this.accept('?')) return test;
    const then = this.expressionUntil(':');
    return this.grammar.conditional(test, then, this.expression());
  }

  private binary(level: number): Node {
    const operators = this.grammar.levels[level];
    if (!operators) return this.grammar.operand();
    let left = this.binary(level + 1);
    for (;;) {
      const next = Object.entries(operators).find(([symbol]) => symbol === this.tokens[this.position]);
      if (!next) return left;
      const [symbol, operator] = next;
      this.position++;
      left = this.grammar.binary(operator, left, this.binary(level + 1), symbol);
    }
  }
}
