/** A part of the prelude that is written in CUDA. It is read only for a file that mentions it. */
export interface Library {
  /** Matches the identifiers that call for it. */
  readonly trigger: RegExp;
  /** What code that uses it must include. */
  readonly headers?: readonly string[];
  readonly source: string;
}

/** The text that `write` gives for each word of `list`. */
export const each = (list: string, write: (word: string) => string): string =>
  list.trim().split(/\s+/).map(write).join('\n');
