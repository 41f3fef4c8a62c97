// A row may also add to one of its elements that data picks, as a cross entropy does to the target's logit. That joins
// the pass over the row, so that each element is still assigned once.
import { at } from '@kerngrad/ir';
import { all, atLeast, equal, less, not, require, without } from '../expressions/conditions';
import { isUniform } from '../expressions/graph';
import { extentOf, minus, polynomialOf } from '../expressions/nodes';
import type { Program } from '../nests/normalize';
import { expressionsOf, type Piece } from '../nests/piece';
import { isAffine } from '../nests/strides';
import type { AdjointPiece, Gradient } from '../transpose/transpose';

/** `stray` is what the point adds where its element is outside the row. */
function fold(
  point: AdjointPiece,
  pieces: readonly AdjointPiece[],
): { piece: AdjointPiece; stray?: Piece<Gradient> } | undefined {
  const { target, index, location } = point;
  const host = pieces.find((each) => each.target === target && each.axes.length === 1 && isAffine(each.index));
  const column = host && at(host.axes, 0);
  if (target.kind !== 'gradient' || !column || polynomialOf(host.index).coefficientOf(column).asConstant !== 1n)
    return undefined;
  const position = minus(index, minus(host.index, column));
  if (polynomialOf(position).variables.some(({ kind }) => kind === 'axis')) return undefined;

  const piece = {
    ...point,
    index: host.index,
    axes: host.axes,
    conditions: [...point.conditions, equal(column, position)],
  };
  const isInRow = all(index.graph, [atLeast(position, 0), less(position, extentOf(column))]);
  if (isUniform(isInRow))
    return (require(isInRow, `it picks an element of '${target.parameter.name}' outside its row`, location), { piece });
  // A row's sums are gone by the time that strays are added.
  if (expressionsOf([point]).some(({ kind }) => kind === 'placeholder')) return undefined;
  return { piece, stray: { ...point, target, conditions: [...point.conditions, not(isInRow)] } };
}

export function withPointsFolded({ rows, pieces }: Program<AdjointPiece>) {
  const folds = new Map(pieces.map((piece) => [piece, piece.axes.length === 0 ? fold(piece, pieces) : undefined]));
  const points = pieces.filter((piece) => folds.get(piece));
  return {
    rows,
    pieces: [...without(pieces, points), ...points.flatMap((point) => folds.get(point)?.piece ?? [])],
    strays: points.flatMap((point) => folds.get(point)?.stray ?? []).map((stray) => ({ ...stray, axes: rows })),
  };
}
