import type { Location } from '@kerngrad/ir';

export interface SourceFile {
  readonly path: string;
  readonly text: string;
}

/** Keywords are identifiers. A pragma's text is what follows `#pragma`. */
export interface Token {
  readonly kind: 'identifier' | 'number' | 'string' | 'char' | 'punctuator' | 'pragma' | 'other';
  readonly text: string;
  readonly location: Location;
  readonly spaceBefore: boolean;
  /** A macro's name that was met inside its own expansion, and so is never expanded. */
  readonly frozen?: boolean;
  /** The `#pragma pack` in force, in bytes. */
  readonly packing?: number | undefined;
  /** On the `struct`, `class` or `union` of a definition that has the attribute `packed`. */
  readonly isPacked?: boolean;
}

/** Drops a byte order mark and ends every line with a line feed alone. */
export const normalizeText = (text: string): string => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');

/** Gives the next token, or nothing at the end. */
export type TokenSource = () => Token | undefined;

export function sourceOf(tokens: readonly Token[]): TokenSource {
  let index = 0;
  return () => tokens[index++];
}

export function drain(source: TokenSource): Token[] {
  const tokens: Token[] = [];
  for (let token = source(); token; token = source()) tokens.push(token);
  return tokens;
}

/** The tokens as one line of text, with one space wherever the source had any. */
export const joinTokens = (tokens: readonly Token[], textOf = (token: Token) => token.text): string =>
  tokens.map((token, i) => (i > 0 && token.spaceBefore ? ' ' : '') + textOf(token)).join('');

export const escapeText = (text: string): string => text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n');

/** The inside of a string literal, with quotes and backslashes unescaped. */
export const unquote = ({ text }: Token): string => text.slice(text.indexOf('"') + 1, -1).replace(/\\(["\\])/g, '$1');

const OPERATOR_WORDS = new Map(
  Object.entries({
    and: '&&',
    or: '||',
    not: '!',
    bitand: '&',
    bitor: '|',
    xor: '^',
    compl: '~',
    and_eq: '&=',
    or_eq: '|=',
    xor_eq: '^=',
    not_eq: '!=',
  }),
);

/** Turns `and`, `not` and the like into the punctuators that they stand for. */
export function withOperatorSymbol(token: Token): Token {
  const symbol = token.kind === 'identifier' ? OPERATOR_WORDS.get(token.text) : undefined;
  return symbol === undefined ? token : { ...token, kind: 'punctuator', text: symbol };
}
