// Which elements the forward writes. A seed counts once only if its element is stored once.
import { at } from '@kerngrad/ir';
import { all, atLeast, require, without } from '../expressions/conditions';
import { giveUp, isUniform, type Expr, type Graph } from '../expressions/graph';
import { integer, truth } from '../expressions/nodes';
import { normalize } from '../nests/normalize';
import { nestsOf } from '../nests/piece';
import { isAffine } from '../nests/strides';
import type { Write } from '../raise/state';
import { areDistinct, familiesOf, fill, lengthOf, liesWithin, type Box } from './boxes';

export interface Footprint {
  /** They hold all that is written, and perhaps more. */
  readonly boxes: readonly Box[];
  readonly areFull: boolean;
}

/** The footprint of stores to one array. */
export function footprintOf(graph: Graph, writes: readonly Write[]): Footprint {
  const { target, location } = at(writes, 0);
  const places = writes.map((write) => {
    // Each block has its own shared memory.
    const axes = target.space === 'shared' ? write.axes.filter((along) => write.index.axes.has(along)) : write.axes;
    const conditions = write.conditions.filter(
      (each) => each.isArithmetic && without([...each.axes], axes).length === 0,
    );
    return {
      ...write,
      axes,
      conditions,
      value: integer(graph, 0),
      isExact: conditions.length === write.conditions.length,
    };
  });
  const { pieces } = places.every(({ index }) => index.isArithmetic)
    ? normalize({ rows: [], pieces: places })
    : { pieces: places };
  if (!pieces.every(({ index, axes }) => isAffine(index) && axes.every((along) => index.axes.has(along))))
    giveUp(`several of its threads may store to one element of '${target.name}'`, location);

  const families = nestsOf(pieces).flatMap((nest) => familiesOf(nest.pieces, nest.axes));
  if (families.some(({ members }) => members.some(({ length }) => length > 1)))
    giveUp(`it may store to one element of '${target.name}' twice`, location);
  const isFull = ({ box, members }: (typeof families)[number]) =>
    members.flat().every(({ conditions }) => conditions.every(isUniform) && all(graph, conditions) === box.when);
  return {
    boxes: families.map(({ box }) => box),
    areFull: places.every(({ isExact }) => isExact) && families.every(isFull),
  };
}

const areNotEmpty = (graph: Graph, boxes: readonly Box[]) =>
  all(
    graph,
    boxes.flatMap(({ dimensions }) => dimensions.map(({ extent }) => atLeast(extent, 1))),
  );

export function requireDistinct(graph: Graph, boxes: readonly Box[], what: string, location: Write['location']): void {
  require(areDistinct(graph, boxes), what, location);
  require(areNotEmpty(graph, boxes), 'a loop in it never runs', location);
}

/** The condition under which the stores assign every element of their array. */
export function fillsArray(graph: Graph, { boxes, areFull }: Footprint, { target, type }: Write): Expr {
  if (!areFull || target.space !== 'device' || target.source.kind !== 'argument') return truth(graph, false);
  const length = lengthOf(graph, target.source.parameter, type);
  return all(graph, [
    areNotEmpty(graph, boxes),
    areDistinct(graph, boxes),
    ...boxes.map((box) => liesWithin(box, length)),
    fill(boxes, length),
  ]);
}
