import type { Token } from '../preprocess';
import { textAt } from '../syntax/tokens';

/** A part of the prelude that is written in CUDA. It is read only for a file that mentions it. */
export interface Library {
  /** Matches the words that call for it, as `wordsOf` gives them. */
  readonly trigger: RegExp;
  /** What code that uses it must include. */
  readonly headers?: readonly string[];
  /** Whether sources often define the same names for themselves, and then do without it. */
  readonly isReplaceable?: boolean;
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
    if (/^(at|c10|cuda)$/.test(text) && textAt(tokens, i + 1) === '::') words.add(`${text}::${textAt(tokens, i + 2)}`);
    const isAliased = textAt(tokens, i - 1) === '=' && textAt(tokens, i - 3) === 'namespace';
    if (textAt(tokens, i + 1) === '::' || textAt(tokens, i - 1) === 'namespace' || isAliased) words.add(`${text}::`);
  });
  return words;
}

/** The text that `write` gives for each word of `list`. */
export const each = (list: string, write: (word: string) => string): string =>
  list.trim().split(/\s+/).map(write).join('\n');
