// A gather computes an output's adjoint again for each of its taps. Where that is dear, a first kernel stores it.
import { at, isFloat } from '@kerngrad/ir';
import { equal, without } from '../expressions/conditions';
import { giveUp, reachable, variesAlong, type Axis, type Expr } from '../expressions/graph';
import { extentOf, integer, load, operatorOf, product, truth } from '../expressions/nodes';
import { substitution } from '../expressions/rewrite';
import { positionIn } from '../expressions/integers';
import { groupBy, nestsOf, rewritten, rootsOf, sameItems, type Piece } from '../nests/piece';
import { strideWeight } from '../nests/strides';
import { stencilsIn, type Stencil, type Tap } from '../nests/taps';
import type { Gradient } from '../transpose/transpose';
import { gathered } from './gather';

type GradientPiece = Piece<Gradient>;

/** An array in the workspace, which one kernel assigns and a later one reads. */
export interface Intermediate {
  readonly array: Gradient;
  readonly length: Expr;
}

export interface Gathers {
  /** Pieces to run in this order. */
  readonly steps: readonly (readonly GradientPiece[])[];
  readonly intermediates: readonly Intermediate[];
}

// In loads from the cache. Storing a number and reading it back from memory costs about as much as STORED of them.
const STORED = 24;
const MAX_INTERMEDIATES = 2;
/** Past this much repeated work, atomics are cheaper than a gather. */
const MAX_REPEATED = 96;
/** The guess for a window whose length is not known. */
const WINDOW_TAPS = 8;

function costOfOne(expr: Expr): number {
  if (expr.kind === 'load') return 1;
  if (expr.kind !== 'apply' || !isFloat(expr.type)) return 0;
  return expr.spec.kind === 'primitive' || /div|over/.test(operatorOf(expr.spec)) ? 4 : 0.25;
}

const costOf = (exprs: readonly Expr[]) => exprs.reduce((total, expr) => total + costOfOne(expr), 0);

/** How often the gather would compute each value that differs from output to output. */
function repeatsIn(taps: readonly Tap<GradientPiece>[]): Map<Expr, number> {
  const counts = new Map<Expr, number>();
  for (const together of groupBy(taps, ({ shifts }) => String([...shifts.values()].map(({ id }) => id)))) {
    const { shifts } = at(together, 0);
    const windows = [...shifts.values()].flatMap(({ axes }) => [...axes]);
    for (const expr of reachable(together.flatMap(({ piece }) => rootsOf(piece)))) {
      const count = windows.length > 0 && !variesAlong(expr, windows) ? WINDOW_TAPS : 1;
      if (variesAlong(expr, shifts.keys())) counts.set(expr, (counts.get(expr) ?? 0) + count);
    }
  }
  return counts;
}

/** The largest values that several taps share, where computing them again would cost more than storing them. */
function worthStoring({ taps, outputs }: Stencil<GradientPiece>): Expr[] {
  const repeats = repeatsIn(taps);
  const isShared = (expr: Expr) => (repeats.get(expr) ?? 0) > 1;
  const outermost = reachable(
    taps.map(({ piece }) => piece.value),
    (expr) => !isShared(expr),
  ).filter(isShared);
  const savingOf = (expr: Expr) => costOf(reachable([expr])) * ((repeats.get(expr) ?? 1) - 1);
  const stored = outermost.filter(
    (expr) =>
      expr.kind === 'apply' && isFloat(expr.type) && sameItems([...expr.axes], outputs) && savingOf(expr) > STORED,
  );
  return stored.length <= MAX_INTERMEDIATES ? stored : [];
}

function intermediateFor(value: Expr, { taps, outputs }: Stencil<GradientPiece>, number: number) {
  const { graph, type } = value;
  const { target, index: layout, location } = at(taps, 0).piece;
  const weightOf = (along: Axis) => strideWeight(layout, along) ?? Number.MAX_VALUE;
  const axes = outputs.toSorted((a, b) => weightOf(a) - weightOf(b));
  const index = positionIn(
    integer(graph, 0),
    axes.map((along) => ({ value: along, extent: extentOf(along) })),
  );
  const home = { kind: 'scratch', name: `${value.name ?? 'adjoint'}_stored${number || ''}` } as const;
  const array = { ...target, type, home };
  return {
    array,
    length: product(graph, axes.map(extentOf)),
    store: { target: array, index, value, conditions: [], axes, location },
    reading: [value, load(home, type, index, truth(graph, true), location)] as const,
  };
}

/** Gives up if the taps would repeat too much of one another's work. */
function requireCheap(taps: readonly Tap<GradientPiece>[]): void {
  const repeated = [...repeatsIn(taps)].reduce((total, [expr, count]) => total + costOfOne(expr) * (count - 1), 0);
  if (repeated > MAX_REPEATED)
    giveUp("a gather would repeat too much of its stencil's work", at(taps, 0).piece.location);
}

/** What adds to a gradient outside the loop over its window joins that loop, at its first step. */
function withTapsInWindows(pieces: readonly GradientPiece[]): GradientPiece[] {
  const taps = nestsOf(pieces)
    .flatMap(stencilsIn)
    .flatMap((stencil) => stencil.taps.map(({ piece }) => piece));
  return pieces.map((piece) => {
    const encloses = ({ target, axes }: GradientPiece) =>
      target === piece.target && axes.length > piece.axes.length && without(piece.axes, axes).length === 0;
    const { axes } = taps.find(encloses) ?? piece;
    const atStart = without(axes, piece.axes).map((window) => equal(window, 0));
    return { ...piece, axes, conditions: [...piece.conditions, ...atStart] };
  });
}

/** Gives nothing if the pieces have no stencil. */
export function gathersOf(given: readonly GradientPiece[]): Gathers | undefined {
  const pieces = withTapsInWindows(given);
  const stencils = nestsOf(pieces).flatMap(stencilsIn);
  if (stencils.length === 0) return undefined;
  const first = [...pieces];
  const second: GradientPiece[] = [];
  const intermediates: Intermediate[] = [];
  for (const stencil of stencils) {
    const stored = worthStoring(stencil).map((value, i) => intermediateFor(value, stencil, intermediates.length + i));
    const rewrite = substitution(stored.map(({ reading }) => reading));
    // Gradients with the stencil's layout join whichever kernel has the values that they need.
    const moving = stored.length > 0 ? stencil.taps : [...stencil.taps, ...stencil.alike];
    const taps = moving.map((tap) => ({ ...tap, piece: rewritten(tap.piece, rewrite) }));
    requireCheap(taps);
    const staying = without(
      first,
      moving.map(({ piece }) => piece),
    );
    first.splice(0, first.length, ...staying, ...stored.map(({ store }) => store));
    (stored.length > 0 ? second : first).push(...gathered(taps));
    intermediates.push(...stored);
  }
  return { steps: second.length > 0 ? [first, second] : [first], intermediates };
}
