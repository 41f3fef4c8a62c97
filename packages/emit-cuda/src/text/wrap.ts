export const WIDTH = 110;

/** How unwelcome a break is after each token: loosely binding operators come first. */
const BREAK_COSTS: readonly (readonly [RegExp, number])[] = [
  [/[,;]$/, 0],
  [/ [?:]$/, 0],
  [/ (\|\||&&)$/, 1],
  [/ ([-+|^&]|[<>]=?|[=!]=|<<|>>)$/, 3],
  [/ [*/%]$/, 5],
  [/ [-+*/]?=$/, 6],
];
const NESTING_COST = 3;

interface Break {
  readonly at: number;
  readonly cost: number;
  /** The position of the innermost bracket that is open here. */
  readonly opener: number | undefined;
}

function breaksIn(text: string): Break[] {
  const breaks: Break[] = [];
  const open: number[] = [];
  // Strings, and the end of a type such as `Pack<float, 4>`, are passed over whole.
  for (const { 0: token, index } of text.matchAll(/"(?:\\.|[^"\\])*"|, \d+>|[()[\] ]/g)) {
    if (token === '(' || token === '[') open.push(index);
    else if (token === ')' || token === ']') open.pop();
    else if (token === ' ') {
      const before = text.slice(Math.max(0, index - 3), index);
      const cost = BREAK_COSTS.find(([pattern]) => pattern.test(before))?.[1];
      if (cost !== undefined) breaks.push({ at: index, cost: cost + NESTING_COST * open.length, opener: open.at(-1) });
    }
  }
  return breaks;
}

/** Breaks one line of code after commas and operators. Continuations line up with their open bracket. */
export function wrapCode(text: string, indent: number): string[] {
  if (indent + text.length <= WIDTH) return [' '.repeat(indent) + text];
  const breaks = breaksIn(text);
  const lines: { start: number; column: number }[] = [];
  const output: string[] = [];
  let start = 0;
  let column = indent;
  while (column + text.length - start > WIDTH) {
    const ahead = breaks.filter(({ at }) => at > start);
    const end = start + WIDTH - column;
    const score = ({ at, cost }: Break) => cost + (end - at) / 15;
    const chosen = ahead.filter(({ at }) => at <= end).sort((a, b) => score(a) - score(b))[0] ?? ahead[0];
    if (!chosen) break;
    lines.push({ start, column });
    output.push(' '.repeat(column) + text.slice(start, chosen.at));
    const { opener } = chosen;
    const line = opener === undefined ? undefined : lines.findLast((each) => each.start <= opener);
    const aligned = line && opener !== undefined ? line.column + opener - line.start + 1 : Infinity;
    [start, column] = [chosen.at + 1, aligned <= indent + WIDTH / 2 ? aligned : indent + 4];
  }
  return [...output, ' '.repeat(column) + text.slice(start)];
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
