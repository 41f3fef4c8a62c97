import type { Location } from '@kerngrad/ir';
import { all, conjunctsOf } from '../expressions/conditions';
import { reachable, type Axis, type Expr } from '../expressions/graph';
import { isLiteral } from '../expressions/nodes';
import type { Rewriter } from '../expressions/rewrite';

/** At each point of its axes where its conditions hold, `value` goes to element `index` of `target`. */
export interface Piece<Target = unknown> {
  readonly target: Target;
  readonly index: Expr;
  readonly value: Expr;
  readonly conditions: readonly Expr[];
  readonly axes: readonly Axis[];
  readonly location: Location;
}

export const rootsOf = ({ index, value, conditions }: Piece): Expr[] => [index, value, ...conditions];

/** All that the pieces compute, apart from the extents of axes. */
export const expressionsOf = (pieces: readonly Piece[]): Expr[] =>
  reachable(pieces.flatMap(rootsOf), ({ kind }) => kind !== 'axis');

/** The piece with its expressions rewritten. Its axes are rewritten too, unless others are given. */
export function rewritten<P extends Piece>(piece: P, rewrite: Rewriter, axes?: readonly Axis[]): P {
  const conditions = conjunctsOf(all(piece.index.graph, piece.conditions.map(rewrite)));
  return {
    ...piece,
    index: rewrite(piece.index),
    value: rewrite(piece.value),
    conditions,
    axes: axes ?? piece.axes.map((each) => rewrite(each) as Axis),
  };
}

export const isLive = ({ conditions }: Piece): boolean => !conditions.some((each) => isLiteral(each, false));

export const sameItems = <T>(a: readonly T[], b: readonly T[]): boolean =>
  a.length === b.length && a.every((item) => b.includes(item));

/** Whether they do the same at each point, whatever their axes. */
export const samePiece = (a: Piece, b: Piece): boolean =>
  a.target === b.target && a.index === b.index && a.value === b.value && sameItems(a.conditions, b.conditions);

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => unknown): T[][] {
  const groups = new Map<unknown, T[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups.values()];
}

/** The pieces that run over the same axes. */
export interface Nest<P extends Piece = Piece> {
  readonly axes: readonly Axis[];
  readonly pieces: readonly P[];
}

export const nestsOf = <P extends Piece>(pieces: readonly P[]): Nest<P>[] =>
  groupBy(pieces, ({ axes }) => String(axes.map(({ id }) => id).sort())).map((group) => ({
    axes: group[0]?.axes ?? [],
    pieces: group,
  }));
