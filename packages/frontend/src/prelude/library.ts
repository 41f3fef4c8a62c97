import type { Token } from '../preprocess';
import { textAt } from '../syntax/tokens';

/** A part of the prelude that is written in CUDA. It is read only for a file that mentions it. */
export interface Library {
  /** The words that call for it, as `wordsOf` gives them, or a pattern that matches them. */
  readonly trigger: readonly string[] | RegExp;
  /** What code that uses it must include. */
  readonly headers?: readonly string[];
  /** Whether sources often define the same names for themselves, and then do without it. */
  readonly isReplaceable?: boolean;
  /** It is preprocessed alone, and may include the parts that read-library.ts lists. */
  readonly source: string;
}

/**
 * Each token once. A namespace also counts with `::` after it, so that a variable called `thrust` calls for nothing.
 * PyTorch's and `cuda`'s names also count with their namespace, as `std` has some of them too.
 */
export function wordsOf(tokens: readonly Token[]): Set<string> {
  const words = new Set<string>();
  tokens.forEach(({ text }, i) => {
    words.add(text);
    if (text === '::') {
      const namespace = textAt(tokens, i - 1);
      words.add(`${namespace}::`);
      if (/^(at|c10|cuda)$/.test(namespace)) words.add(`${namespace}::${textAt(tokens, i + 1)}`);
    } else if (text === 'namespace') {
      words.add(`${textAt(tokens, i + 1)}::`);
      if (textAt(tokens, i + 2) === '=') words.add(`${textAt(tokens, i + 3)}::`);
    }
  });
  return words;
}

/** The text that `write` gives for each word of `list`. */
export const each = (list: string, write: (word: string) => string): string =>
  list.trim().split(/\s+/).map(write).join('\n');
