import { KEYWORDS, WORD, type Sigil } from './syntax';

const WHOLE_WORD = new RegExp(`^${WORD.source}$`);

export const quoted = (text: string): string =>
  WHOLE_WORD.test(text) && !KEYWORDS.has(text) ? text : JSON.stringify(text);

/** Gives each thing a symbol of its own: `%x` and then `%x.1` for two named `x`, and `%0` for one with no name. */
export class Symbols<Key> {
  /** In order of first use. */
  readonly assigned = new Map<Key, string>();
  private readonly counts = new Map<string | undefined, number>();

  constructor(private readonly sigil: Sigil) {}

  of(key: Key, name: string | undefined): string {
    const known = this.assigned.get(key);
    if (known !== undefined) return known;
    const count = this.counts.get(name) ?? 0;
    this.counts.set(name, count + 1);
    const stem = name === undefined ? String(count) : WHOLE_WORD.test(name) ? name : JSON.stringify(name);
    const symbol = `${this.sigil}${stem}${name !== undefined && count > 0 ? `.${count}` : ''}`;
    this.assigned.set(key, symbol);
    return symbol;
  }
}
