// A row may also add to one of its elements that data picks, as a cross entropy does to the target's logit. That joins
// the pass over the row, so that each element is still assigned once.
import { at } from '@kerngrad/ir';
import { all, atLeast, equal, less, not, require, without } from '../expressions/conditions';
import { isUniform, type Expr } from '../expressions/graph';
import { extentOf, minus, polynomialOf } from '../expressions/nodes';
import type { Piece } from '../nests/piece';
import { isAffine } from '../nests/strides';
import type { AdjointPiece } from '../transpose/transpose';

/** A condition on a row under which the backward must trap. */
export interface Check {
  readonly fails: Expr;
  readonly array: string;
  readonly location: Piece['location'];
}

function fold(
  point: AdjointPiece,
  pieces: readonly AdjointPiece[],
): { piece: AdjointPiece; check?: Check } | undefined {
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
  const fails = all(index.graph, [...point.conditions, not(isInRow)]);
  return { piece, check: { fails, array: target.parameter.name, location } };
}

export function withPointsFolded(pieces: readonly AdjointPiece[]): { pieces: AdjointPiece[]; checks: Check[] } {
  const folds = new Map(pieces.map((piece) => [piece, piece.axes.length === 0 ? fold(piece, pieces) : undefined]));
  const points = pieces.filter((piece) => folds.get(piece));
  return {
    pieces: [...without(pieces, points), ...points.flatMap((point) => folds.get(point)?.piece ?? [])],
    checks: points.flatMap((point) => folds.get(point)?.check ?? []),
  };
}
