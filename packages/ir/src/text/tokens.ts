import { invalid, type Location } from '../diagnostics';
import { WORD, type Sigil } from './syntax';

export interface Token {
  readonly kind: (typeof KINDS)[number] | 'end';
  readonly text: string;
  readonly location: Location;
}

/** Text in the IR's text form, and the name that errors give it. */
export interface IrSource {
  readonly path: string;
  readonly text: string;
}

const STRING = String.raw`"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"`;
const NUMBER = String.raw`-?\d+(?:\.\d+)?(?:e[-+]?\d+)?[fun]?|-inf`;
const SYMBOL = String.raw`[%@!$^](?:\d+|(?:${WORD.source}|${STRING})(?:\.\d+)?)`;

/** In the order of the groups of `TOKEN`. `code` is one line of a helper's C++. */
const KINDS = ['word', 'string', 'number', 'symbol', 'code', 'punctuation'] as const;
const TOKEN = new RegExp(
  String.raw`\s+|//.*|(${WORD.source})|(${STRING})|(${NUMBER})|(${SYMBOL})|(\|[^]*)|([(){}[\]<>,:=*'#])|([^])`,
  'gu',
);

function tokenize({ path: file, text }: IrSource): Token[] {
  const tokens: Token[] = [];
  let location: Location = { file, line: 1, column: 1 };
  text.split(/\r?\n/).forEach((content, index) => {
    let column = 1;
    for (const [match, ...groups] of content.matchAll(TOKEN)) {
      const group = groups.findIndex((each) => each !== undefined);
      const start = { file, line: index + 1, column };
      column += [...match].length;
      if (group < 0) continue;
      const kind = KINDS[group];
      if (!kind) invalid(start, match === '"' ? 'this string is not valid JSON' : `unexpected '${match}'`);
      tokens.push({ kind, text: match, location: start });
      location = { ...start, column };
    }
  });
  tokens.push({ kind: 'end', text: '', location });
  return tokens;
}

export const unquoted = (text: string): string => (text.startsWith('"') ? String(JSON.parse(text)) : text);

/** The name in a symbol: `x` for `%x.1`, and none for `%3`. */
export const nameIn = ({ text }: Token): string | undefined =>
  /^.\d/.test(text) ? undefined : unquoted(text.slice(1).replace(/\.\d+$/, ''));

/** A cursor over the tokens of a text. Line breaks mean nothing. */
export class Tokens {
  private readonly tokens: readonly Token[];
  private position = 0;

  constructor(source: IrSource) {
    this.tokens = tokenize(source);
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.position + ahead, this.tokens.length - 1)] as Token;
  }

  next(): Token {
    const token = this.peek();
    this.position++;
    return token;
  }

  sees(text: string): boolean {
    return this.peek().text === text;
  }

  seesSymbol(sigil: Sigil): boolean {
    return this.peek().kind === 'symbol' && this.peek().text.startsWith(sigil);
  }

  accept(text: string): boolean {
    const isThere = this.sees(text);
    if (isThere) this.position++;
    return isThere;
  }

  fail(expected: string): never {
    const { kind, text, location } = this.peek();
    return invalid(location, `expected ${expected}, found ${kind === 'end' ? 'the end of the text' : `'${text}'`}`);
  }

  expect(text: string): void {
    if (!this.accept(text)) this.fail(`'${text}'`);
  }

  symbol(sigil: Sigil, expected: string): Token {
    return this.seesSymbol(sigil) ? this.next() : this.fail(expected);
  }

  /** A word, or a string in quotes. */
  name(expected: string): string {
    const { kind } = this.peek();
    return kind === 'word' || kind === 'string' ? unquoted(this.next().text) : this.fail(expected);
  }

  count(expected: string): number {
    return /^\d+$/.test(this.peek().text) ? Number(this.next().text) : this.fail(expected);
  }

  /** One or more items, with commas between them. */
  separated<Item>(item: () => Item): Item[] {
    const items = [item()];
    while (this.accept(',')) items.push(item());
    return items;
  }

  list<Item>(open: string, close: string, item: () => Item): Item[] {
    this.expect(open);
    const items = this.sees(close) ? [] : this.separated(item);
    if (!this.accept(close)) this.fail(`',' or '${close}'`);
    return items;
  }
}
