import type { Context } from '../context';
import { writable } from '../places';
import { nested, type Extent } from '../scope';
import type { Statement } from '../statements';

/** A statement that is most of a real kernel. */
export interface Shape extends Statement {
  /** The blocks that such a kernel is usually launched with. */
  readonly blocks: readonly Extent[];
}

export const ROWS: readonly Extent[] = [32, 64, 96, 128, 40].map((threads) => [threads, 1, 1]);
export const SQUARES: readonly Extent[] = [4, 6, 8, 8, 16].map((side) => [side, side, 1]);

/** Whether every thread of the block is here, so that each can fill its part of a shared array. */
export const isWholeBlock = ({ scope }: Context): boolean =>
  scope.within === 'kernel' && scope.uniform && scope.loopDepth === 0 && scope.attendance.isFull;

/** A shape sums into `acc`, and keeps its other names to itself. */
export function enclosed({ dice, scope }: Context, lines: readonly string[]): string[] {
  const target = dice.pick('v', 'v', 'v', writable(dice, scope));
  const last = dice.pick(`${target} += 0.25 * acc;`, `${target} = 0.25 * acc;`, `${target} *= cos(acc);`);
  const all = ['real acc = 0.0;', ...lines, last].flatMap((line) => line.split('\n')).filter((line) => line.trim());
  return ['{', ...all.map((line) => `  ${line}`), '}'];
}

export const sometimes = ({ dice }: Context, probability: number, text: string): string =>
  dice.chance(probability) ? text : '';

/** The usual term of a sum, or that with a random factor, which may read these elements too. */
export function term(context: Context, usual: string, ...elements: string[]): string {
  const { node, dice, scope, operand } = context;
  const inner = nested(scope, { loopDepth: 1 });
  inner.storage.push(
    ...elements.map((text, i) => ({ id: node.seed + i, kind: 'scalar' as const, text, writable: false })),
  );
  return dice.pick(usual, usual, usual, `sin(${usual})`, `${usual} * cos(${operand(0, inner)})`);
}

/** What goes into a tile: mostly a plain copy, but also what only looks like one. */
export function copyOf({ dice }: Context, array: string, index: string, inRange: string): string {
  const copy = `${array}[${index}]`;
  const guarded = `${inRange} ? ${copy} : ${dice.pick('0.0', '0.0', '0.5', 'v')}`;
  return dice.pick(copy, copy, copy, guarded, guarded, `${copy} * v`, `sin(${copy})`, `w[table[${index}]]`);
}

/** Lets the threads go for which a condition holds, where the rest of the program can do without them. */
export function leaving({ dice, scope }: Context, probability: number, condition: string): string {
  if (!dice.chance(probability) || scope.shuffles || scope.tiles.length > 0) return '';
  scope.attendance.isFull = false;
  return `if (${condition}) return;`;
}

/** A loop in which the block's threads visit `count` cells between them. */
export const together = ({ scope }: Context, count: number | string, statement: string): string =>
  `for (int cell = lane; cell < ${count}; cell += ${scope.threads}) ${statement}`;
