// The part of the source that generated code needs, for output that compiles by itself.
import { appendTo, type Warps } from '@kerngrad/ir';
import { headersFor, wordsOf } from './prelude';
import { hipHeaders, withWarps } from './prelude/hip';
import type { MissingHeader, Token } from './preprocess';
import type { Chunk, Piece } from './syntax/split';
import { needsSpace } from './syntax/tokens';

export const tokensOf = ({ tokens, body = [] }: Chunk): Token[] => [...tokens, ...body];

export const chunksIn = (pieces: readonly Piece[]): Chunk[] =>
  pieces.flatMap((piece) =>
    piece.kind === 'namespace' ? chunksIn(piece.pieces) : piece.kind === 'declaration' ? piece : [],
  );

/** Every name that is declared outside classes and functions. */
export const declaredNames = (pieces: readonly Piece[]): Set<string> =>
  new Set(chunksIn(pieces).flatMap(({ names }) => names.map(({ name }) => name)));

/** Types and constants can matter to any code. Host functions and variables matter only to the classes that mention them. */
export function isForDevice({ names, modifiers }: Chunk): boolean {
  const isObject = names.every(({ category }) => category === 'function' || category === 'variable');
  return (
    !isObject ||
    ['__device__', '__constant__', '__managed__', '__shared__', 'constexpr', 'const'].some((word) =>
      modifiers.has(word),
    )
  );
}

function isNeededBy(user: Chunk, other: Chunk): boolean {
  const isPrimary = user.template === 'specialization' && other.template === 'template';
  // A class builds without the host methods that are defined outside it.
  return isForDevice(other) || isPrimary || (user.members !== undefined && other.qualifier === undefined);
}

/** The declarations that `roots` mention by name, and so on, with every word in them. */
export function closure(
  pieces: readonly Piece[],
  roots: readonly Chunk[],
  named: ReadonlySet<string>,
): { chunks: Set<Chunk>; words: Set<string> } {
  const byName = new Map<string, Chunk[]>();
  for (const chunk of chunksIn(pieces)) {
    for (const { name } of chunk.template === 'instantiation' ? [] : chunk.names)
      appendTo(byName, chunk.qualifier ?? name, chunk);
  }
  const chunks = new Set([...roots, ...[...named].flatMap((word) => byName.get(word)?.filter(isForDevice) ?? [])]);
  const words = new Set(named);
  for (const chunk of chunks) {
    const mentions = wordsOf(tokensOf(chunk));
    for (const word of mentions) {
      words.add(word);
      for (const other of byName.get(word) ?? []) if (isNeededBy(chunk, other)) chunks.add(other);
    }
  }
  return { chunks, words };
}

function changePacking(from: Token | undefined, to: Token | undefined): string {
  if (from?.packing === to?.packing) return '';
  return (from?.packing ? '\n#pragma pack(pop)' : '') + (to?.packing ? `\n#pragma pack(push, ${to.packing})` : '');
}

/** Tokens on the lines and at the indentation that they had. */
export function layOut(tokens: readonly Token[]): string {
  let line = tokens[0]?.location.line ?? 0;
  const texts = tokens.map((token, i) => {
    const { kind, text, location } = token;
    const packing = changePacking(tokens[i - 1], token);
    if (kind === 'pragma') return `${packing}\n#pragma ${text}`;
    const startsLine = location.line > line || tokens[i - 1]?.kind === 'pragma' || packing !== '';
    line = Math.max(line, location.line);
    return (
      packing +
      (startsLine ? `\n${' '.repeat(location.column - 1)}` : needsSpace(tokens[i - 1], token) ? ' ' : '') +
      text
    );
  });
  return texts.join('') + changePacking(tokens.at(-1), undefined);
}

function printChunk(chunk: Chunk): string {
  const text = layOut(tokensOf(chunk));
  return chunk.enclosure.isExternC && chunk.nameIndex !== undefined ? `extern "C" {\n${text}\n}` : text;
}

/** The standard headers that are not named for what they declare. */
const HOST_NAMES = new Map([['iostream', ['istream', 'ostream', 'cout', 'cerr']]]);

/** `roots` are the definitions of the module's functions, and `named` the words in the entries' template arguments. */
export function standaloneSource(
  pieces: readonly Piece[],
  roots: readonly Chunk[],
  named: ReadonlySet<string>,
  unopened: readonly MissingHeader[],
  warps: Warps | undefined,
): string {
  const { chunks, words } = closure(pieces, roots, named);
  const opened = new Set<string>();

  function print(piece: Piece): string[] {
    if (piece.kind === 'declaration') return chunks.has(piece) ? [printChunk(piece)] : [];
    if (piece.kind === 'namespace') {
      const inner = piece.pieces.flatMap(print);
      if (inner.length === 0) return [];
      for (const name of piece.path) opened.add(name);
      const head = `${piece.inline && piece.path.length > 0 ? 'inline ' : ''}namespace ${piece.path.join('::')}`.trim();
      return [`${head} {`, ...inner, '}'];
    }
    if (piece.kind !== 'using') return [];
    const target = piece.tokens.at(-2)?.text ?? '';
    const isNeeded =
      piece.alias === undefined ? opened.has(target) || headersFor([`${target}::`]).length > 0 : words.has(piece.alias);
    for (const text of isNeeded ? wordsOf(piece.tokens) : []) words.add(text);
    return isNeeded ? [layOut(piece.tokens)] : [];
  }

  const declarations = pieces.flatMap(print);
  // A class that device code uses may have host members too, such as a `std::vector`.
  const forHost = unopened.flatMap(({ name, system }) =>
    system && words.has('std::') && (HOST_NAMES.get(name) ?? [name]).some((word) => words.has(word)) ? name : [],
  );
  const headers = [...headersFor([...words], declaredNames(pieces)), ...forHost];
  const includes = [...new Set(warps ? hipHeaders(headers) : headers)].map((header) => `#include <${header}>\n`);
  const copy = declarations.join('\n\n');
  return `${includes.join('')}\n${warps ? withWarps(copy, words, warps) : copy}\n`.trimStart();
}
