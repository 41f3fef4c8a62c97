// Pieces that take each element to another one, as streaming does in a lattice Boltzmann step. They need no gather, since
// the thread that computes a value is the only one to store it.
import { at } from '@kerngrad/ir';
import { all, atMost, either, equal, require } from '../expressions/conditions';
import type { Expr } from '../expressions/graph';
import { extentOf, minus, polynomialOf, truth } from '../expressions/nodes';
import { groupBy, sameItems, type Piece } from '../nests/piece';
import type { Box } from '../schedule/boxes';
import { requireDistinct } from '../schedule/footprints';
import { casesOf } from './edges';
import { boxOf, type Placed } from './layout';
import { hullOf, rangeOf, rangeOfAxis } from './ranges';

/** The range of a coordinate, and the condition under which no two points of its one axis give the same value. */
function imageOf(coordinate: Expr, conditions: readonly Expr[]) {
  const { graph } = coordinate;
  const along = at([...coordinate.axes], 0);
  const cases = casesOf({ coordinates: [coordinate], conditions }).map((each) => {
    const value = at(each.coordinates, 0);
    const points = rangeOfAxis(along, each.conditions);
    const moves = polynomialOf(value).coefficientOf(along).constantTerm !== 0n;
    return { ...rangeOf(value, each.conditions), isOneToOne: moves ? [] : [atMost(minus(points.to, points.from), 1)] };
  });
  const tests = cases.flatMap((a, i) => [
    ...a.isOneToOne,
    ...cases.slice(0, i).map((b) => either(atMost(a.to, b.from), atMost(b.to, a.from))),
  ]);
  return { range: hullOf(cases), isOneToOne: all(graph, tests) };
}

/** Whether each axis moves one coordinate, and no two of the pieces start from the same place. */
export const mayPermute = (pieces: readonly Placed<Piece>[]): boolean =>
  pieces.every(
    ({ piece, dimensions }) =>
      dimensions.every(({ coordinate }) => coordinate.axes.size === 1) &&
      dimensions.length === piece.axes.length &&
      sameItems([...piece.index.axes], piece.axes),
  ) &&
  groupBy(pieces, ({ piece }) => piece.target).every((own) => new Set(own.map(({ base }) => base)).size === own.length);

/** Requires that no two points of one array's pieces reach one element. They fill their boxes if `areFull` holds. */
export function requirePermutation(pieces: readonly Placed<Piece>[], what: string): { boxes: Box[]; areFull: Expr } {
  const { index, location } = at(pieces, 0).piece;
  const { graph } = index;
  const full: Expr[] = [];
  const boxes = pieces.map(({ piece, base, dimensions }) => {
    const images = dimensions.map(({ coordinate }) => imageOf(coordinate, piece.conditions));
    require(all(
      graph,
      images.map(({ isOneToOne }) => isOneToOne),
    ), what, location);
    full.push(truth(graph, piece.conditions.length === 0));
    images.forEach(({ range }, i) =>
      full.push(equal(minus(range.to, range.from), extentOf(at([...at(dimensions, i).coordinate.axes], 0)))),
    );
    return boxOf(
      base,
      dimensions,
      images.map(({ range }) => range),
    );
  });
  requireDistinct(graph, boxes, what, location);
  return { boxes, areFull: all(graph, full) };
}
