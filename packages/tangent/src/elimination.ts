import { at, constant, magnitude } from '@kerngrad/ir';
import type { Builder, Operand } from '@kerngrad/ir';

export type Matrix = readonly (readonly Operand[])[];

/**
 * Gauss-Jordan elimination with partial pivoting, in straight-line code. Solves for each column of `right`, and gives
 * the determinant.
 */
export function eliminate(b: Builder, matrix: Matrix, right: Matrix): { solution: Matrix; determinant: Operand } {
  // Each row loses its first entry once that column is done.
  const rows = matrix.map((row, i) => [...row, ...at(right, i)]);
  const pivots = matrix.map((_, k) => {
    for (let i = k + 1; i < rows.length; i++) {
      const top = at(rows, k);
      const other = at(rows, i);
      const swaps = b.binary('gt', magnitude(b, at(other, 0)), magnitude(b, at(top, 0)));
      rows[k] = top.map((entry, j) => b.select(swaps, at(other, j), entry));
      // The change of sign keeps the determinant.
      rows[i] = top.map((entry, j) => b.select(swaps, b.unary('neg', entry), at(other, j)));
    }
    const pivot = at(at(rows, k), 0);
    const reciprocal = b.binary('div', constant(pivot.type, 1), pivot);
    const scaled = at(rows, k)
      .slice(1)
      .map((entry) => b.binary('mul', entry, reciprocal));
    rows.forEach((row, i) => {
      rows[i] =
        i === k
          ? scaled
          : scaled.map((entry, j) => b.binary('sub', at(row, j + 1), b.binary('mul', at(row, 0), entry)));
    });
    return pivot;
  });
  return { solution: rows, determinant: pivots.reduce((product, pivot) => b.binary('mul', product, pivot)) };
}
