import { invalid, type Location } from '@kerngrad/ir';
import { normalizeText, type SourceFile, type Token } from './token';

const IDENTIFIER = /[\p{ID_Start}_$][\p{ID_Continue}$]*/uy;
const NUMBER_START = /\.?\d/y;
const NUMBER_END = /[^\w.'+-]|(?<![eEpP])[+-]|'(?!\w)|$/g;
const PUNCTUATOR =
  /<<=|>>=|\.\.\.|->\*|::|\.\*|->|\+\+|--|<<|>>|&&|\|\||##|[-+*/%&|^<>=!]=|[-+*/%&|^<>=!~?:;,.#()[\]{}]/y;
const DIGRAPH = /%:%:|%:|<%|%>|:>|<:(?!:[^:>])/y;
const DIGRAPHS: Readonly<Record<string, string>> = {
  '%:%:': '##',
  '%:': '#',
  '<%': '{',
  '%>': '}',
  '<:': '[',
  ':>': ']',
};
const RAW_OPENING = /"[^\s()\\]{0,16}\(/y;
const LITERAL_PREFIX = /^(?:u8|[uUL])?R?$/;
const BLANKS = ' \t\f\v\0\x1a\u00a0\ufeff';
/** Most tokens are a plain word or a separator. One match finds them, where `scan` needs several. */
const COMMON = /[A-Za-z_]\w*(?=[ (),;[\]{}.\n])|[(),;[\]{}]|[-+*=<](?= )/y;

function matchAt(pattern: RegExp, text: string, start: number): string | undefined {
  pattern.lastIndex = start;
  return pattern.test(text) ? text.slice(start, pattern.lastIndex) : undefined;
}

function endOfLine(text: string, start: number): number {
  const end = text.indexOf('\n', start);
  return end < 0 ? text.length : end;
}

type Lexeme = readonly [kind: Token['kind'], end: number, spelling?: string];

/** An unclosed quote takes the rest of its line, so that prose under `#if 0` does no harm. */
function scanQuoted(text: string, start: number): Lexeme {
  const quote = text[start];
  for (let i = start + 1; i < text.length && text[i] !== '\n'; i++) {
    if (text[i] === quote) return [quote === '"' ? 'string' : 'char', i + 1];
    if (text[i] === '\\') i++;
  }
  return ['other', endOfLine(text, start)];
}

function scanRawString(text: string, start: number): Lexeme {
  const opening = matchAt(RAW_OPENING, text, start);
  if (opening === undefined) return scanQuoted(text, start);
  const closing = `)${opening.slice(1, -1)}"`;
  const end = text.indexOf(closing, start + opening.length);
  return end < 0 ? ['other', text.length] : ['string', end + closing.length];
}

function scan(text: string, start: number): Lexeme {
  const first = text.charAt(start);
  if ('(),;[]{}'.includes(first)) return ['punctuator', start + 1];
  const word = matchAt(IDENTIFIER, text, start);
  if (word !== undefined) {
    const end = start + word.length;
    if ((text[end] !== '"' && text[end] !== "'") || !LITERAL_PREFIX.test(word)) return ['identifier', end];
    return word.endsWith('R') ? scanRawString(text, end) : scanQuoted(text, end);
  }
  if (matchAt(NUMBER_START, text, start)) {
    NUMBER_END.lastIndex = start;
    return ['number', NUMBER_END.exec(text)?.index ?? text.length];
  }
  if (first === '"' || first === "'") return scanQuoted(text, start);
  const digraph = matchAt(DIGRAPH, text, start);
  if (digraph !== undefined) return ['punctuator', start + digraph.length, DIGRAPHS[digraph]];
  const punctuator = matchAt(PUNCTUATOR, text, start);
  if (punctuator !== undefined) return ['punctuator', start + punctuator.length];
  return ['other', start + String.fromCodePoint(text.codePointAt(start) ?? 0).length];
}

/** The kind of token that `text` is, if it is exactly one. */
export function kindOfWhole(text: string): Token['kind'] | undefined {
  const [kind, end] = scan(text, 0);
  return end === text.length ? kind : undefined;
}

/** Joins lines that end in a backslash, and notes where each physical line starts in the result. */
function splice(original: string): { text: string; lineStarts: number[] } {
  const lineStarts: number[] = [];
  let length = 0;
  const lines = original.split('\n').map((line) => {
    const trimmed = line.trimEnd();
    const kept = trimmed.endsWith('\\') ? trimmed.slice(0, -1) : `${line}\n`;
    lineStarts.push(length);
    length += kept.length;
    return kept;
  });
  return { text: lines.join(''), lineStarts };
}

export interface Lexer {
  /** The tokens of the next logical line that has any. */
  nextLine(): Token[] | undefined;
  /** Makes the next line count as `line` of `file`. */
  renumber(line: number, file?: string): void;
}

export function createLexer(source: SourceFile): Lexer {
  const { text, lineStarts } = splice(normalizeText(source.text));
  const hasWideCharacters = /[\udc00-\udfff]/.test(text);
  let position = 0;
  let file = source.path;
  let lineIndex = 0;
  let firstLine = 1;
  let located = 0;
  let column = 1;

  function locate(offset: number): Location {
    for (let next; (next = lineStarts[lineIndex + 1]) !== undefined && next <= offset; lineIndex++) {
      [located, column] = [next, 1];
    }
    column += hasWideCharacters ? Array.from(text.slice(located, offset)).length : offset - located;
    located = offset;
    return { file, line: firstLine + lineIndex, column };
  }

  function skipBlank(): boolean {
    if (BLANKS.includes(text.charAt(position))) position++;
    else if (text.startsWith('//', position)) position = endOfLine(text, position);
    else if (text.startsWith('/*', position)) {
      const end = text.indexOf('*/', position + 2);
      if (end < 0) invalid(locate(position), 'this comment never ends', "close it with '*/'");
      position = end + 2;
    } else return false;
    return true;
  }

  /** Nothing, if it skips a blank or a comment instead. */
  function nextToken(first: string, spaceBefore: boolean): Token | undefined {
    const start = (COMMON.lastIndex = position);
    if (COMMON.test(text)) {
      position = COMMON.lastIndex;
      const kind = position - start > 1 || !'(),;[]{}-+*=<'.includes(first) ? 'identifier' : 'punctuator';
      return { kind, text: text.slice(start, position), location: locate(start), spaceBefore };
    }
    if (skipBlank()) return undefined;
    const [kind, end, spelling = text.slice(start, end)] = scan(text, start);
    position = end;
    return { kind, text: spelling, location: locate(start), spaceBefore };
  }

  return {
    nextLine() {
      const tokens: Token[] = [];
      let spaceBefore = true;
      while (position < text.length) {
        const first = text.charAt(position);
        if (first === '\n') {
          position++;
          if (tokens.length > 0) break;
        } else if (first === ' ') {
          position++;
          spaceBefore = true;
        } else {
          const token = nextToken(first, spaceBefore);
          if (token) tokens.push(token);
          spaceBefore = !token;
        }
      }
      return tokens.length > 0 ? tokens : undefined;
    },

    renumber(line, name = file) {
      locate(position);
      firstLine = line - lineIndex;
      file = name;
    },
  };
}

/** The tokens of a text, with no directive obeyed and no macro expanded. */
export function tokenize(source: SourceFile): Token[] {
  const lexer = createLexer(source);
  const lines: Token[][] = [];
  for (let line = lexer.nextLine(); line; line = lexer.nextLine()) lines.push(line);
  return lines.flat();
}
