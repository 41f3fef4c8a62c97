import { at } from '@kerngrad/ir';

export const WIDTH = 110;

/** The tokens that a line may end in, from the loosest binding to the tightest. An assignment is the last resort. */
const BREAK_AFTER: readonly RegExp[] = [
  /;$/,
  /,$/,
  / [?:]$/,
  / \|\|$/,
  / &&$/,
  / ([<>]=?|[=!]=)$/,
  / ([-+|^&]|<<|>>)$/,
  / [*/%]$/,
  / [-+*/]?=$/,
];
const HANGING_INDENT = 4;

interface Break {
  readonly at: number;
  /** Lower for a break that is nearer to the root of the expression. */
  readonly rank: number;
  /** The position of the innermost bracket that is open here. */
  readonly opener: number | undefined;
}

const isAfterAssignment = ({ rank }: Break) => rank % BREAK_AFTER.length === BREAK_AFTER.length - 1;

function breaksIn(text: string): Break[] {
  const breaks: Break[] = [];
  const open: number[] = [];
  // Strings, and the end of a type such as `Pack<float, 4>`, are passed over whole.
  for (const { 0: token, index } of text.matchAll(/"(?:\\.|[^"\\])*"|, \d+>|[()[\] ]/g)) {
    if (token === '(' || token === '[') open.push(index);
    else if (token === ')' || token === ']') open.pop();
    else if (token === ' ') {
      const before = text.slice(Math.max(0, index - 3), index);
      const level = BREAK_AFTER.findIndex((pattern) => pattern.test(before));
      if (level >= 0) breaks.push({ at: index, rank: level + BREAK_AFTER.length * open.length, opener: open.at(-1) });
    }
  }
  return breaks;
}

/**
 * Breaks one line of code at its loosest operators, and inside an operand only if that needs more than a line.
 * Continuations line up with their open bracket, unless that is far to the right.
 */
export function wrapCode(text: string, indent: number): string[] {
  if (indent + text.length <= WIDTH) return [' '.repeat(indent) + text];
  const breaks = breaksIn(text);
  const rightmost = indent + WIDTH / 2;
  const lines = [{ start: 0, column: indent }];

  function columnOf(position: number): number {
    const { start, column } = lines.findLast((line) => line.start <= position) ?? at(lines, 0);
    return column + position - start;
  }

  /** Lays out the text between two positions, of which the first is on the last line so far. */
  function fill(from: number, to: number, hanging: number): void {
    const inside = columnOf(to) > WIDTH ? breaks.filter((each) => each.at > from && each.at < to) : [];
    const loosest = inside.reduce((least, { rank }) => Math.min(least, rank), Infinity);
    const cuts = inside.filter(({ rank }) => rank === loosest);
    const [cut] = cuts;
    if (!cut) return;
    if (isAfterAssignment(cut) && hanging + to - cut.at > WIDTH && inside.length > 1)
      return fill(cut.at + 1, to, hanging);
    const aligned = cut.opener === undefined ? Infinity : columnOf(cut.opener) + 1;
    const column = aligned <= rightmost ? aligned : hanging;
    const deeper = Math.min(column + HANGING_INDENT, rightmost);
    let count = lines.length;
    fill(from, cut.at, deeper);
    cuts.forEach((each, i) => {
      const end = cuts[i + 1]?.at ?? to;
      if (lines.length > count || columnOf(end) > WIDTH) lines.push({ start: each.at + 1, column });
      count = lines.length;
      fill(each.at + 1, end, deeper);
    });
  }

  fill(0, text.length, indent + HANGING_INDENT);
  return lines.map(({ start, column }, i) => ' '.repeat(column) + text.slice(start, lines[i + 1]?.start).trimEnd());
}

/** A `//` comment, filled to the width. `label` starts the first line, and the others hang below its end. */
export function wrapComment(text: string, label = ''): string[] {
  const lines: string[] = [];
  let line = `// ${label}`;
  // A line that ended in a backslash would swallow the next one.
  for (const word of text.replace(/\\(?=\s|$)/g, '/').split(/\s+/)) {
    if (line.length + word.length > WIDTH && line.length > label.length + 3) {
      lines.push(line.trimEnd());
      line = `// ${' '.repeat(label.length)}`;
    }
    line += `${word} `;
  }
  return [...lines, line.trimEnd()];
}
