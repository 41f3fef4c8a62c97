// An `asm` statement is read as a call, so that the grammar needs no rule for it.
import { at } from '@kerngrad/ir';
import type { Token } from '../preprocess';
import { isOpener, skipBrackets, textAt, words } from './tokens';

/** The function that `asm("text" : "=f"(y) : "f"(x))` calls, with `("text", "=f", (y), "f", (x))`. */
export const ASSEMBLY = '__kerngrad_asm';

const KEYWORDS = words('asm __asm__ __asm');
const QUALIFIERS = words('volatile __volatile__ __volatile inline');

/** The tokens of the call that stands for the statement at `start`, if there is one, and where that ends. */
export function assemblyAt(tokens: readonly Token[], start: number): { call: Token[]; end: number } | undefined {
  if (!KEYWORDS.has(textAt(tokens, start))) return undefined;
  let open = start + 1;
  while (QUALIFIERS.has(textAt(tokens, open))) open++;
  if (textAt(tokens, open) !== '(') return undefined;
  const end = skipBrackets(tokens, open);
  const comma: Token = { ...at(tokens, open), text: ',' };
  const call: Token[] = [{ ...at(tokens, start), text: ASSEMBLY }, at(tokens, open)];
  let colons = 0;
  for (let i = open + 1; i < end - 1 && colons < 3;) {
    const token = at(tokens, i);
    const next = isOpener(token.text) ? skipBrackets(tokens, i) : i + 1;
    if (token.text === ':' || token.text === '::') colons += token.text.length;
    else if (token.text !== ',') call.push(...(colons > 0 ? [comma] : []), ...tokens.slice(i, next));
    i = next;
  }
  return { call: [...call, at(tokens, end - 1)], end };
}
