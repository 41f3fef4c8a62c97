// Lists that stand on one line if they fit, and otherwise have a line for each item.

const MAX_WIDTH = 110;

export interface List {
  readonly open: string;
  readonly items: readonly Text[];
  readonly close: string;
}

export type Text = string | List;

export const prefixed = (prefix: string, text: Text): Text =>
  typeof text === 'string' ? prefix + text : { ...text, open: prefix + text.open };

export const oneLine = (text: Text): string =>
  typeof text === 'string' ? text : `${text.open}${text.items.map(oneLine).join(', ')}${text.close}`;

/** Puts as many words on each line as fit. */
function fill(words: readonly string[], width: number): string[] {
  const lines: string[] = [];
  for (const word of words) {
    const joined = `${lines.at(-1)}, ${word}`;
    if (lines.length > 0 && joined.length < width) lines[lines.length - 1] = joined;
    else lines.push(word);
  }
  return lines;
}

export function wrapped(text: Text, indent = ''): string {
  const line = oneLine(text);
  if (typeof text === 'string' || text.items.length === 0 || indent.length + line.length <= MAX_WIDTH) return line;
  const inner = `${indent}  `;
  const items = text.items.map((item) => wrapped(item, inner));
  const lines = items.some((item) => item.includes('\n')) ? items : fill(items, MAX_WIDTH - inner.length);
  return `${text.open}\n${inner}${lines.join(`,\n${inner}`)}\n${indent}${text.close}`;
}
