// Which conditionals could change the code that the entries reach.
import { at } from '@kerngrad/ir';
import { wordsOf } from '../prelude';
import type { Conditional, Token } from '../preprocess';
import { splitMembers } from '../semantics/declare';
import { orNothing } from '../semantics/lazily';
import { isForDevice, tokensOf } from '../standalone';
import { split, type Chunk, type Piece } from '../syntax/split';
import { textAt } from '../syntax/tokens';
import { withoutHints } from './hints';

export interface Reach {
  /** The tokens of the reached declarations, without the host methods of classes. */
  readonly tokens: ReadonlySet<Token>;
  readonly words: ReadonlySet<string>;
  /** Whether the branch that was taken is a part of a reached declaration, and not whole ones. */
  isInsideDeclaration(conditional: Conditional): boolean;
  /** `isOfToolchain` says that only the kind of compiler decides it. */
  isChangedBy(conditional: Conditional, isOfToolchain: boolean): boolean;
}

const isHostFunction = (piece: Piece): piece is Chunk =>
  piece.kind === 'declaration' &&
  piece.names.some(({ category }) => category === 'function') &&
  !isForDevice(piece) &&
  !piece.modifiers.has('__global__');

const flatten = (pieces: readonly Piece[]): Piece[] =>
  pieces.flatMap((piece) => (piece.kind === 'namespace' ? flatten(piece.pieces) : piece));

/** The names of the namespaces that hold a reached declaration. */
const namespacesOf = (pieces: readonly Piece[], chunks: ReadonlySet<Piece>): string[] =>
  pieces.flatMap((piece) =>
    piece.kind === 'namespace' && flatten(piece.pieces).some((inner) => chunks.has(inner))
      ? [...piece.path, ...namespacesOf(piece.pieces, chunks)]
      : [],
  );

/** `all` are the file's tokens, and `expand` gives skipped text as it might have been read. */
export function reachOf(
  all: readonly Token[],
  pieces: readonly Piece[],
  chunks: ReadonlySet<Chunk>,
  expand: (tokens: readonly Token[]) => readonly Token[],
): Reach {
  const tokens = new Set([...chunks].flatMap(tokensOf));
  const starts = new Set([...chunks].map((chunk) => at(chunk.tokens, 0)));
  /** The tokens before which a class could have one more member. */
  const betweenMembers = new Set<Token | undefined>();
  for (const { members, names, tokens: own } of chunks) {
    if (!members) continue;
    const className = names.find(({ category }) => category === 'class')?.name;
    betweenMembers.add(own[own.lastIndexOf(members.at(-1) ?? at(own, 0)) + 1]);
    for (const member of splitMembers(members, className)) {
      if (member.kind === 'declaration') betweenMembers.add(member.tokens[0]);
      if (isHostFunction(member)) for (const token of tokensOf(member)) tokens.delete(token);
    }
  }
  const words = wordsOf([...tokens]);
  const declared = new Set([...chunks].flatMap(({ names }) => names.map(({ name }) => name)));
  const namespaces = new Set(namespacesOf(pieces, chunks));

  const isMentioned = (name: string) =>
    words.has(name) || (words.has('operator') && words.has(/^operator(\W+)$/.exec(name)?.[1] ?? ''));

  /** Whether this declaration, were it added or taken away, could change what a reached name means. */
  function competes(piece: Piece, isOfToolchain: boolean): boolean {
    if (piece.kind === 'using')
      return piece.alias ? words.has(piece.alias) : namespaces.has(textAt(piece.tokens, piece.tokens.length - 2));
    if (piece.kind !== 'declaration' || !(isForDevice(piece) || piece.modifiers.has('__global__'))) return false;
    // What only another compiler sees, and we took from the library, stands in for the library's.
    return piece.names.some(({ name }) => (isOfToolchain ? declared.has(name) : isMentioned(name)));
  }

  const usings = flatten(pieces).filter((piece) => piece.kind === 'using' && competes(piece, false));
  const usingTokens = new Set(usings.flatMap((piece) => (piece.kind === 'using' ? piece.tokens : [])));

  function isChangedBy({ start, end, taken, skipped }: Conditional, isOfToolchain: boolean): boolean {
    if (withoutHints(all.slice(start, end)).some((token) => tokens.has(token) || usingTokens.has(token))) return true;
    const otherText = expand(skipped.flat());
    const other = withoutHints(otherText);
    const next = all[end];
    if (betweenMembers.has(next) && other.length > 0) {
      return !orNothing(() => split(otherText, '').every(isHostFunction));
    }
    if (next && tokens.has(next)) {
      // Text that was taken and left no tokens here is part of a macro's arguments.
      const texts = start === end ? [other, withoutHints(expand(taken.flat()))] : [other];
      const joinsNext = (text: readonly Token[]) =>
        text.length > 0 && (!starts.has(next) || !/^[;{}]$/.test(at(text, -1).text));
      if (texts.some(joinsNext)) return true;
    }
    return flatten(orNothing(() => split(otherText)) ?? []).some((piece) => competes(piece, isOfToolchain));
  }

  function isInsideDeclaration({ start, end }: Conditional): boolean {
    const [first] = withoutHints(all.slice(start, end));
    return first !== undefined && tokens.has(first) && !starts.has(at(all, start)) && !starts.has(first);
  }

  return { tokens, words, isInsideDeclaration, isChangedBy };
}
