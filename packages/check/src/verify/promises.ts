/** What companions promise besides their derivatives. Each function returns what is wrong, if anything is. */
import { isFloat, lookup } from '@kerngrad/ir';
import type { Column, State } from '../data/memory';
import { largest } from './vectors';

export const elementName = ({ block, name }: Column, index: number): string =>
  block.count === 1 ? name : `${block.name}[${index}]${name.slice(block.name.length)}`;

export const sameNumber = (a: number, b: number): boolean => a === b || Object.is(a, b);

/** The first element where `actual` is further from `expected` than `tolerance` times the column's largest. */
export function firstDifference(
  actual: State,
  expected: State,
  columns: readonly Column[],
  tolerance: number,
): string | undefined {
  for (const column of columns) {
    const found = lookup(actual, column);
    const wanted = lookup(expected, column);
    const allowed = isFloat(column.type) ? tolerance * largest(wanted) : 0;
    const index = found.findIndex(
      (value, i) => !sameNumber(value, wanted[i] ?? NaN) && !(Math.abs(value - (wanted[i] ?? NaN)) <= allowed),
    );
    if (index >= 0) return `${elementName(column, index)} is ${found[index]}, not ${wanted[index]}`;
  }
  return undefined;
}

/** The first element that is not the very same number. The two zeros differ. */
export function firstOtherBits(actual: State, expected: State, columns: readonly Column[]): string | undefined {
  for (const column of columns) {
    const found = lookup(actual, column);
    const wanted = lookup(expected, column);
    const index = found.findIndex((value, i) => !Object.is(value, wanted[i]));
    if (index >= 0) return `${elementName(column, index)} is ${found[index]}, and was ${wanted[index]}`;
  }
  return undefined;
}

/** The first element that became a NaN or an infinity, and has no excuse. */
export function firstUndefined(
  after: State,
  before: State,
  columns: readonly Column[],
  isExcused?: (column: Column, index: number) => boolean,
): string | undefined {
  for (const column of columns) {
    const values = lookup(after, column);
    const initial = lookup(before, column);
    for (let i = 0; i < values.length; i++) {
      const value = values[i] ?? NaN;
      if (Number.isFinite(value) || sameNumber(value, initial[i % initial.length] ?? 0)) continue;
      if (!isExcused?.(column, i)) return `${elementName(column, i)} is ${value}`;
    }
  }
  return undefined;
}
