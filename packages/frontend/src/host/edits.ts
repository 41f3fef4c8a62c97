// Changes to tokens, by position.
import type { Token } from '../preprocess';
import type { Listing, Range } from './listing';

/** Where the support code of host companions is. */
export const SUPPORT = 'kerngrad::host';

export class Edits {
  readonly #texts = new Map<number, string>();
  readonly #before = new Map<number, Set<string>>();
  readonly #after = new Map<number, Set<string>>();

  constructor(readonly listing: Listing) {}

  /** Puts `text` in the place of all the tokens of a range. */
  replace([start, end]: Range, text: string): void {
    for (let i = start; i < end; i++) this.#texts.set(i, i === start ? text : '');
  }

  set(index: number, text: string): void {
    this.#texts.set(index, text);
  }

  /** A later one goes around earlier ones. A change that is made again, for another call of one function, has no further effect. */
  wrap([start, end]: Range, before: string, after: string): void {
    this.#before.set(start, (this.#before.get(start) ?? new Set<string>()).add(before));
    this.#after.set(end - 1, (this.#after.get(end - 1) ?? new Set<string>()).add(after));
  }

  touches([start, end]: Range): boolean {
    for (let i = start; i < end; i++) if (this.#texts.has(i) || this.#before.has(i)) return true;
    return false;
  }

  /** The tokens as changed. `respell` gives the text of those that were not replaced. */
  apply([start, end]: Range, respell: (index: number) => string): Token[] {
    return this.listing.tokens.slice(start, end).flatMap((token, offset) => {
      const i = start + offset;
      const parts = [
        ...[...(this.#before.get(i) ?? [])].reverse(),
        this.#texts.get(i) ?? respell(i),
        ...(this.#after.get(i) ?? []),
      ];
      const text = parts.join('');
      const isWord = /^\w/.test(text) && /\w$/.test(text);
      if (text === token.text) return token;
      return text === '' ? [] : { ...token, text, kind: isWord ? 'identifier' : 'punctuator' };
    });
  }
}
