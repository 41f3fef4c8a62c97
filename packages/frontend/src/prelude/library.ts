import type { Token } from '../preprocess';
import { textAt } from '../syntax/tokens';

/** A part of the prelude that is written in CUDA. It is read only for a file that mentions it. */
export interface Library {
  /** Matches the words that call for it, as `wordsOf` gives them. */
  readonly trigger: RegExp;
  /** What code that uses it must include. */
  readonly headers?: readonly string[];
  readonly source: string;
}

/** Each token once. A namespace also counts with `::` after it, so that a variable called `thrust` calls for nothing. */
export function wordsOf(tokens: readonly Token[]): Set<string> {
  const words = new Set<string>();
  tokens.forEach(({ text }, i) => {
    words.add(text);
    if (text === '::' && i > 0) words.add(`${textAt(tokens, i - 1)}::`);
    if (text !== 'namespace') return;
    words.add(`${textAt(tokens, i + 1)}::`);
    if (textAt(tokens, i + 2) === '=') words.add(`${textAt(tokens, i + 3)}::`);
  });
  return words;
}

/** The text that `write` gives for each word of `list`. */
export const each = (list: string, write: (word: string) => string): string =>
  list.trim().split(/\s+/).map(write).join('\n');
