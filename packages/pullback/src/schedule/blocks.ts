import type { Target } from '@kerngrad/ir';
import { all, either, equal } from '../expressions/conditions';
import type { Expr, Graph } from '../expressions/graph';
import { remainder } from '../expressions/integers';
import { truth } from '../expressions/nodes';
import { groupBy } from '../nests/piece';
import { extent, type BlockShape } from '../raise/threads';

/** The condition that the primal's block is one of these. */
export function isBlockAmong(graph: Graph, shapes: readonly BlockShape[], { warpSize, maxBlockThreads }: Target): Expr {
  const width = extent(graph, 'blockDim', 'x');
  const height = extent(graph, 'blockDim', 'y');
  const anyOf = (conditions: readonly Expr[]) => conditions.reduce(either, truth(graph, false));
  const rows = groupBy(shapes, ({ y }) => y).map((row) => {
    const hasAllWarps = row.filter(({ x }) => x % warpSize === 0).length === maxBlockThreads / warpSize;
    const listed = row.filter(({ x }) => !hasAllWarps || x % warpSize !== 0).map(({ x }) => equal(width, x));
    const isWide = anyOf([...(hasAllWarps ? [equal(remainder(width, warpSize), 0)] : []), ...listed]);
    return { isWide, isHigh: equal(height, row[0]?.y ?? 1) };
  });
  const alike = groupBy(rows, ({ isWide }) => isWide);
  const tests = alike.map((group) =>
    all(graph, [...group.slice(0, 1).map(({ isWide }) => isWide), anyOf(group.map(({ isHigh }) => isHigh))]),
  );
  return all(graph, [anyOf(tests), equal(extent(graph, 'blockDim', 'z'), 1)]);
}
