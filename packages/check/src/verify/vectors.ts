import { lookup } from '@kerngrad/ir';
import type { Column, State, Values } from '../data/memory';

export const largest = (values: Values): number =>
  (values as Float64Array).reduce(
    (most, value) => (Number.isFinite(value) ? Math.max(most, Math.abs(value)) : most),
    0,
  );

export function rootMeanSquare(values: Values): number {
  let squares = 0;
  for (const value of values) if (Number.isFinite(value)) squares += value * value;
  return Math.sqrt(squares / Math.max(1, values.length));
}

/** The middle size among the values that are finite and not zero. */
export function median(values: Values): number {
  const sizes = (values as Float64Array).filter((value) => value !== 0 && Number.isFinite(value)).map(Math.abs);
  return sizes.sort()[sizes.length >> 1] ?? 0;
}

/** The columns' values end to end. */
export function concatenate(state: State, columns: readonly Column[]): Float64Array {
  const all = new Float64Array(columns.reduce((count, column) => count + column.block.count, 0));
  let end = 0;
  for (const column of columns) {
    all.set(lookup(state, column), end);
    end += column.block.count;
  }
  return all;
}

/** The inverse of `concatenate`. */
export function split(all: Float64Array, columns: readonly Column[]): State {
  let end = 0;
  return new Map(columns.map((column) => [column, all.subarray(end, (end += column.block.count))]));
}

export const mapState = (state: State, change: (value: number, index: number, column: Column) => number): State =>
  new Map(
    [...state].map(([column, values]) => [column, Float64Array.from(values, (value, i) => change(value, i, column))]),
  );

export const merge = (...states: readonly State[]): State => new Map(states.flatMap((state) => [...state]));

export const valueAt = (state: State, column: Column, index: number): number => lookup(state, column)[index] ?? NaN;

/** An inner product, and the size that its rounding error is relative to: the norm of its terms. */
export interface Product {
  readonly sum: number;
  readonly norm: number;
}

/**
 * Summed with compensation, so that its own rounding stays out of a comparison. Zero times anything is zero. The values
 * of `b` may repeat.
 */
export function dot(a: State, b: State, columns: readonly Column[]): Product {
  let sum = 0;
  let lost = 0;
  let squares = 0;
  for (const column of columns) {
    const left = lookup(a, column);
    const right = lookup(b, column);
    for (let i = 0, j = 0; i < left.length; i++, j = j + 1 === right.length ? 0 : j + 1) {
      if (left[i] === 0 || right[j] === 0) continue;
      const term = (left[i] ?? NaN) * (right[j] ?? NaN);
      const next = sum + term;
      lost += Math.abs(sum) >= Math.abs(term) ? sum - next + term : term - next + sum;
      sum = next;
      squares += term * term;
    }
  }
  return { sum: sum + lost, norm: Math.sqrt(squares) };
}

export function groupByName(columns: readonly Column[]): Map<string, Column[]> {
  const groups = new Map<string, Column[]>();
  for (const column of columns) groups.set(column.name, [...(groups.get(column.name) ?? []), column]);
  return groups;
}
