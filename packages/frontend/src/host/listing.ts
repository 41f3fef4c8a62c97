// The tokens of a file by position, so that a piece of syntax leads back to the text that it came from.
import { at, lookup, type Location } from '@kerngrad/ir';
import type { Token } from '../preprocess';
import type { Expression, Name } from '../syntax/ast';
import { isCloser, isIdentifierAt, isOpener, skipAngles, skipBrackets, textAt } from '../syntax/tokens';

/** From the first token up to, but not including, the second. */
export type Range = readonly [start: number, end: number];

function leftmost(expression: Expression): Expression {
  if ('left' in expression) return leftmost(expression.left);
  if ('base' in expression) return leftmost(expression.base);
  if (expression.kind === 'call') return leftmost(expression.callee);
  if (expression.kind === 'conditional') return leftmost(expression.condition);
  return expression.kind === 'unary' && expression.postfix ? leftmost(expression.operand) : expression;
}

export class Listing {
  readonly tokens: readonly Token[];
  readonly #positions: ReadonlyMap<Location, number>;

  constructor(source: readonly Token[]) {
    // The tokens of a macro's expansion share their locations.
    this.tokens = source.map((token) => ({ ...token, location: { ...token.location } }));
    this.#positions = new Map(this.tokens.map(({ location }, i) => [location, i]));
  }

  indexOf(location: Location): number {
    return lookup(this.#positions, location);
  }

  locationAt(index: number): Location {
    return at(this.tokens, index).location;
  }

  text(index: number): string {
    return textAt(this.tokens, index);
  }

  rangeOf(tokens: readonly Token[]): Range {
    return [this.indexOf(at(tokens, 0).location), this.indexOf(at(tokens, -1).location) + 1];
  }

  /** The index after the part of a name that starts here, with its template arguments. */
  #afterPart(index: number): number {
    return (this.text(index + 1) === '<' ? skipAngles(this.tokens, index + 1) : undefined) ?? index + 1;
  }

  /** Where the last identifier of a name is. */
  lastOf(name: Name): number {
    let index = this.indexOf(name.location) + (name.rooted ? 1 : 0);
    for (let passed = 0; passed < name.qualifiers.length; passed++) index = this.#afterPart(index) + 1;
    return this.text(index) === 'template' ? index + 1 : index;
  }

  /** The name of a type that starts at `location`, with any `typename` before it. */
  typeAt(location: Location): Range {
    const first = this.indexOf(location);
    let end = this.#afterPart(this.text(first) === '::' ? first + 1 : first);
    while (this.text(end) === '::' && isIdentifierAt(this.tokens, end + 1)) end = this.#afterPart(end + 1);
    return [this.text(first - 1) === 'typename' ? first - 1 : first, end];
  }

  startOf(expression: Expression): number {
    return this.indexOf(leftmost(expression).location);
  }

  /** The index after the arguments of a call of `name`. */
  endOfCall(name: Name): number {
    return skipBrackets(this.tokens, this.#afterPart(this.lastOf(name)));
  }

  rangeOfCall(name: Name): Range {
    return [this.indexOf(name.location), this.endOfCall(name)];
  }

  /** The index after the operand of a prefix operator or a cast that starts at `start`. */
  endOfPostfix(start: number): number {
    let index = start;
    while (/^([&*]|::)$/.test(this.text(index))) index++;
    do
      index = isOpener(this.text(index))
        ? skipBrackets(this.tokens, index)
        : this.#afterPart(index + Number(/^(\.|->|::)$/.test(this.text(index))));
    while (/^([[(.]|->|::)$/.test(this.text(index)));
    return index;
  }

  /** An expression that a comma, a semicolon, a bracket or the colon of a conditional ends. */
  rangeOfArgument(argument: Expression): Range {
    const start = this.startOf(argument);
    return [start, this.endOfExpression(start)];
  }

  /** The index of the comma, the semicolon, the colon or the bracket that ends the expression which starts at `start`. */
  endOfExpression(start: number): number {
    let index = start;
    let conditions = 0;
    while (index < this.tokens.length && !/^[,;]$/.test(this.text(index)) && !isCloser(this.text(index))) {
      if (this.text(index) === '?') conditions++;
      if (this.text(index) === ':' && conditions-- === 0) break;
      const afterName = isIdentifierAt(this.tokens, index) ? this.#afterPart(index) : index + 1;
      if (isOpener(this.text(index))) index = skipBrackets(this.tokens, index);
      else index = /^(\(|\{|::)$/.test(this.text(afterName)) ? afterName : index + 1;
    }
    return index;
  }
}
