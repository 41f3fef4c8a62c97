// Changes to tokens, by position.
import type { Token } from '../preprocess';
import type { Listing, Range } from './listing';

/** Where the support code of host companions is. */
export const SUPPORT = 'kerngrad::host';

interface Wrapper {
  readonly range: Range;
  readonly before: string;
  readonly after: string;
}

const widthOf = ({ range: [start, end], after }: Wrapper) => (after === '' ? Number.MAX_SAFE_INTEGER : end - start);

const innermostFirst = (wrappers: readonly Wrapper[] = []) => wrappers.toSorted((a, b) => widthOf(a) - widthOf(b));

export class Edits {
  readonly #texts = new Map<number, string>();
  readonly #before = new Map<number, Wrapper[]>();
  readonly #after = new Map<number, Wrapper[]>();

  constructor(readonly listing: Listing) {}

  /** Puts `text` in the place of all the tokens of a range. */
  replace([start, end]: Range, text: string): void {
    for (let i = start; i < end; i++) this.#texts.set(i, i === start ? text : '');
  }

  set(index: number, text: string): void {
    this.#texts.set(index, text);
  }

  /**
   * Of two with one range, the later goes around the earlier, unless it `isInnermost`. A change that is made again, for
   * another call of one function, has no further effect.
   */
  wrap(range: Range, before: string, after: string, isInnermost = false): void {
    const [start, end] = range;
    if (this.#before.get(start)?.some((each) => each.before === before && each.range[1] === end)) return;
    const wrapper = { range, before, after };
    const among = (others: readonly Wrapper[] = []) => (isInnermost ? [wrapper, ...others] : [...others, wrapper]);
    this.#before.set(start, among(this.#before.get(start)));
    this.#after.set(end - 1, among(this.#after.get(end - 1)));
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
        ...innermostFirst(this.#before.get(i))
          .map(({ before }) => before)
          .reverse(),
        this.#texts.get(i) ?? respell(i),
        ...innermostFirst(this.#after.get(i)).map(({ after }) => after),
      ];
      const text = parts.join('');
      const isWord = /^\w/.test(text) && /\w$/.test(text);
      if (text === token.text) return token;
      return text === '' ? [] : { ...token, text, kind: isWord ? 'identifier' : 'punctuator' };
    });
  }
}
