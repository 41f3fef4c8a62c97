// Sorts the backward's pieces into kernels over rows and columns, and decides how each gradient is written.
import { at, isFloat } from '@kerngrad/ir';
import { commonTo, masked, without } from '../expressions/conditions';
import { giveUp, reachable, type Axis, type Expr, type Graph } from '../expressions/graph';
import { axis, binary, extentOf, integer } from '../expressions/nodes';
import { substitution } from '../expressions/rewrite';
import type { Program } from '../nests/normalize';
import { expressionsOf, groupBy, nestsOf, rewritten, type Piece } from '../nests/piece';
import { isAffine, strideWeight } from '../nests/strides';
import type { AdjointPiece, Gradient } from '../transpose/transpose';
import { familiesOf, type Box } from './boxes';
import { takeName } from './names';

/** Elements of a gradient that are assigned, after a sum along the axes that their index lacks. */
export interface Assignment {
  readonly name: string;
  readonly gradient: Gradient;
  readonly box: Box;
  readonly members: readonly { readonly index: Expr; readonly value: Expr }[];
  readonly lacks: readonly Axis[];
}

/** One pass over the columns of a row, or without a column one step for the whole row. */
export interface Sweep {
  readonly column: Axis | undefined;
  /** Further axes within the row, which are run one after another. */
  readonly middle: readonly Axis[];
  readonly sums: readonly { readonly total: Expr; readonly value: Expr }[];
  readonly assignments: readonly Assignment[];
  /** Atomic sums at indices that depend on data. */
  readonly scatters: readonly Piece<Gradient>[];
}

export interface KernelPlan {
  readonly graph: Graph;
  /** The rows that the grid runs over, with the one whose elements are closest first. */
  readonly rows: readonly Axis[];
  /** The rows of which a group of threads takes many, since a gradient is summed over them. */
  readonly summed: readonly Axis[];
  /** The sweeps of a phase need the row sums of the earlier ones. The last writes the gradients. */
  readonly phases: readonly (readonly Sweep[])[];
  /** Neighbouring elements are in different rows, so each thread takes a whole row. */
  readonly isTransposed: boolean;
}

/** Orders axes by their strides in the index that has the most of them, with the contiguous one first. */
export function byStride(axes: readonly Axis[], pieces: readonly Piece[]): Axis[] {
  const loaded = expressionsOf(pieces).flatMap((expr) => (expr.kind === 'load' ? at(expr.operands, 0) : []));
  const indices = [...pieces.map(({ index }) => index), ...loaded]
    .filter(isAffine)
    .sort((a, b) => b.axes.size - a.axes.size);
  const weightOf = (along: Axis) =>
    indices.map((index) => strideWeight(index, along)).find(Boolean) ?? Number.MAX_VALUE;
  return axes.toSorted((a, b) => weightOf(a) - weightOf(b));
}

/** Gives loops of equal extents the same axes, so that they become one. */
const withCommonAxes = (pieces: readonly AdjointPiece[]): AdjointPiece[] =>
  nestsOf(pieces).flatMap((nest) => {
    const renamed = byStride(nest.axes, nest.pieces).map(
      (each, i) => [each, axis(`inner ${i}`, extentOf(each))] as const,
    );
    const rewrite = substitution(renamed);
    return nest.pieces.map((piece) =>
      rewritten(
        piece,
        rewrite,
        renamed.map(([, each]) => each),
      ),
    );
  });

const totalOf = (pieces: readonly Piece[], known: Expr): Expr =>
  pieces
    .map(({ conditions, value }) => masked(without(conditions, [known]), value))
    .reduce((a, b) => binary('add', a, b));

export const isOfGradient = (piece: AdjointPiece): piece is Piece<Gradient> => piece.target.kind === 'gradient';

const isData = ({ kind, type }: Expr) => kind === 'load' || isFloat(type);

function createSorter(all: readonly AdjointPiece[]) {
  const irregular = all.filter(({ index }) => !isAffine(index));
  const computed = irregular.find(({ index }) => !reachable([index]).some(isData));
  if (computed) giveUp('an index of a gradient is not a sum of strides', computed.location);
  const scattered = new Set(irregular.map(({ target }) => target));
  const names = new Set<string>();

  function assignmentsOf(pieces: readonly Piece<Gradient>[], axes: readonly Axis[]): Assignment[] {
    const { target: gradient } = at(pieces, 0);
    return familiesOf(pieces, axes).map(({ box, members }) => {
      const values = members.map((member) => ({ index: at(member, 0).index, value: totalOf(member, box.when) }));
      const lacks = axes.filter((along) => !at(values, 0).index.axes.has(along));
      return { name: takeName(names, gradient.parameter.name), gradient, box, members: values, lacks };
    });
  }

  /** `axes` are all of the pieces', the column first. */
  return (pieces: readonly AdjointPiece[], axes: readonly Axis[]): Omit<Sweep, 'column' | 'middle'> => {
    const ofGradients = pieces.filter(isOfGradient);
    const scatters = ofGradients.filter(({ target }) => scattered.has(target));
    const assigned = groupBy(without(ofGradients, scatters), ({ target }) => target);
    const sums = groupBy(pieces, ({ target }) => target).flatMap((group) => {
      const { target, index } = at(group, 0);
      return target.kind === 'sum' ? { total: target.total, value: totalOf(group, index) } : [];
    });
    return { sums, assignments: assigned.flatMap((group) => assignmentsOf(group, axes)), scatters };
  };
}

/** The rows that every gradient which is summed in columns is summed over. */
function summedRows(rows: readonly Axis[], sweeps: readonly Sweep[]): Axis[] {
  const lacking = sweeps
    .flatMap(({ column, assignments }) => assignments.filter(({ lacks }) => column && !lacks.includes(column)))
    .map(({ lacks }) => lacks.filter((along) => rows.includes(along)))
    .filter(({ length }) => length > 0);
  const summed = commonTo(lacking);
  if (lacking.length > 0 && summed.length === 0)
    giveUp('its gradients are sums along different axes, as in a product of matrices');
  return summed;
}

function phasesOf(pieces: readonly AdjointPiece[]): AdjointPiece[][] {
  const depths = new Map<Expr, number>();
  const totalIn = ({ target }: AdjointPiece) => (target.kind === 'sum' ? target.total : undefined);
  const sums = pieces.filter(totalIn).sort((a, b) => (totalIn(a)?.id ?? 0) - (totalIn(b)?.id ?? 0));
  for (const piece of sums) {
    const total = totalIn(piece) as Expr;
    const needed = reachable([piece.value]).map((expr) => (depths.get(expr) ?? -1) + 1);
    depths.set(total, Math.max(depths.get(total) ?? 0, ...needed));
  }
  const depthOf = (piece: AdjointPiece) => depths.get(totalIn(piece) as Expr) ?? 0;
  return [
    ...groupBy(
      sums.toSorted((a, b) => depthOf(a) - depthOf(b)),
      depthOf,
    ),
    without(pieces, sums),
  ];
}

export function planKernels(graph: Graph, program: Program<AdjointPiece>): KernelPlan[] {
  const sort = createSorter(program.pieces);
  const pieces = withCommonAxes(program.pieces);
  const planOf = (rows: readonly Axis[], phases: KernelPlan['phases'], isTransposed = false): KernelPlan => {
    const summed = summedRows(rows, phases.flat());
    return { graph, rows: without(rows, summed), summed, phases, isTransposed };
  };

  // Without row sums, nothing ties the nests together, and any axis can be the column.
  if (pieces.every(isOfGradient))
    return nestsOf(pieces).map((nest) => {
      const [column = axis('inner', integer(graph, 1)), ...rows] = byStride(
        [...nest.axes, ...program.rows],
        nest.pieces,
      );
      return planOf(rows, [[{ column, middle: [], ...sort(nest.pieces, [column, ...rows]) }]]);
    });

  const rows = byStride(program.rows, pieces);
  const phases = phasesOf(pieces).map((phase) =>
    nestsOf(phase).map(({ axes, pieces: own }) => ({
      column: axes[0],
      middle: axes.slice(1),
      ...sort(own, [...axes, ...rows]),
    })),
  );
  const columns = phases.flat().flatMap(({ column }) => column ?? []);
  return [planOf(rows, phases, rows.includes(at(byStride([...columns, ...rows], pieces), 0)))];
}

export const sweepsOf = (plan: KernelPlan): Sweep[] => plan.phases.flat();

/** All that a sweep computes. */
export const rootsOfSweep = ({ sums, assignments, scatters }: Sweep): Expr[] => [
  ...sums.map(({ value }) => value),
  ...assignments.flatMap(({ members }) => members.flatMap(({ index, value }) => [index, value])),
  ...scatters.flatMap(({ index, value, conditions }) => [index, value, ...conditions]),
];
