// What the backward stores in the workspace before it gathers: the sums that it needs again, and values that many taps share.
import { at, isFloat, sameType } from '@kerngrad/ir';
import { less, without } from '../expressions/conditions';
import { giveUp, reachable, variesAlong, type Axis, type Expr } from '../expressions/graph';
import { positionIn, quotientRoundedUp } from '../expressions/integers';
import { NOWHERE, extentOf, integer, load, operatorOf, product, times, truth } from '../expressions/nodes';
import { rewriter, substitution } from '../expressions/rewrite';
import { groupBy, rewritten, rootsOf, sameItems, type Piece } from '../nests/piece';
import type { Write } from '../raise/state';
import { byStride } from '../schedule/plan';
import type { Field } from './fields';
import type { Gather } from './gather';
import type { Workshop } from './kernel';
import type { Placed } from './layout';
import { areShort, summationOf, termOf, type Summation } from './sums';

export interface WithIntermediates<P> {
  readonly pieces: readonly P[];
  /** The gathers of a stage may read the outputs of the earlier stages. */
  readonly stages: readonly (readonly Gather[])[];
}

/** Rows start at multiples of this, so that runs of them can be moved at once. */
const ALIGNMENT = 4;

/** The gather that stores values over the same axes, and the loads that read them back. */
function stored(
  shop: Workshop,
  values: readonly (readonly [Expr, Summation])[],
  given: readonly Axis[],
  like: readonly Piece[],
) {
  const { graph } = at(values, 0)[0];
  const axes = byStride(given, like);
  const extents = axes
    .map(extentOf)
    .map((extent, i) => (i > 0 ? extent : times(quotientRoundedUp(extent, ALIGNMENT), ALIGNMENT)));
  const index = positionIn(
    integer(graph, 0),
    axes.map((value, i) => ({ value, extent: at(extents, i) })),
  );
  // Readers load before they test their guards, and so may come to the end of a row. Its contents are never used.
  const hasGaps = axes[0] && less(extentOf(axes[0]), at(extents, 0));
  const outputs = values.map(([{ name = 'value', type }, term]) => {
    const source = shop.allocate(`${name}_stored`, type, product(graph, extents), hasGaps);
    return { name, source, type, index, guard: truth(graph, true), terms: [term] };
  });
  const loads = outputs.map(({ source, type, name }) =>
    Object.assign(load(source, type, index, truth(graph, true), NOWHERE), { name }),
  );
  return { gather: { axes, fields: [], outputs, sums: [], sharesRows: false }, loads };
}

/** Reads from the kernel's output what took a sum to compute. */
export function readingOutput<P extends Piece>(
  pieces: readonly P[],
  { target, index, value, type, adds, location }: Write,
): P[] {
  if (adds || target.space !== 'device' || !value.hasReduction || !sameType(type, value.type)) return [...pieces];
  const rewrite = substitution([[value, load(target.source, type, index, truth(value.graph, true), location)]]);
  return pieces.map((piece) => rewritten(piece, rewrite));
}

/** Computes each sum once, if there are no more of them than of the outputs. Any other must be short. */
export function withSumsStored<P extends Piece>(
  shop: Workshop,
  pieces: readonly P[],
  statements: readonly Write[],
): WithIntermediates<P> {
  const stages: Gather[][] = [];
  const stageOf = new Map<Expr, number>();
  const rewrite = rewriter((expr) => {
    if (expr.kind !== 'reduce') return expr.hasReduction ? undefined : expr;
    const whole = summationOf(expr);
    const axes = [...expr.axes];
    const isFew = axes.length > 0 && statements.some((statement) => areShort(without(axes, statement.axes)));
    if (!isFew && !areShort(whole.summed)) giveUp('its gradient needs a long sum within another', expr.location);
    if (!isFew) return undefined;
    const summation = { ...whole, conditions: whole.conditions.map(rewrite), value: rewrite(whole.value) };
    const { gather, loads } = stored(shop, [[expr, summation]], axes, statements);
    const stage = Math.max(0, ...reachable([termOf(summation)]).map((each) => (stageOf.get(each) ?? -1) + 1));
    stageOf.set(at(loads, 0), stage);
    (stages[stage] ??= []).push(gather);
    return at(loads, 0);
  });
  return { pieces: pieces.map((piece) => rewritten(piece, rewrite)), stages };
}

// In loads from the cache. Storing a number and reading it back from memory costs about as much as this.
const STORED = 32;
/** A value that costs less is not worth an array. */
const CHEAP = 2;
/** The guess for a window whose length is not known. */
const WINDOW_TAPS = 8;
/** The neighbours that share their work in one thread. */
const RUN = 4;

export function costOfOne(expr: Expr): number {
  if (expr.kind === 'load') return expr.axes.size > 0 ? 0.5 : 0;
  if (expr.kind !== 'apply' || !isFloat(expr.type)) return 0;
  return expr.spec.kind === 'primitive' || /div|over/.test(operatorOf(expr.spec)) ? 4 : 0.25;
}

export const costOf = (value: Expr): number => reachable([value]).reduce((total, each) => total + costOfOne(each), 0);

/** How often a gather would compute each value that differs from output to output. */
function repeatsIn(taps: readonly Placed<Piece>[]): Map<Expr, number> {
  const shiftsOf = (tap: Placed<Piece>, from: number) =>
    String(tap.dimensions.slice(from).map(({ coordinate }) => coordinate.id));
  const counts = new Map<Expr, number>();
  for (const row of groupBy(taps, (tap) => shiftsOf(tap, 1))) {
    const seen = new Set<Expr>();
    for (const together of groupBy(row, (tap) => shiftsOf(tap, 0))) {
      const { dimensions } = at(together, 0);
      const pivots = dimensions.flatMap(({ pivot }) => [...pivot.axes]);
      const windows = without(
        dimensions.flatMap(({ coordinate }) => [...coordinate.axes]),
        pivots,
      );
      for (const expr of reachable(together.flatMap(({ piece }) => rootsOf(piece))).filter((each) =>
        variesAlong(each, pivots),
      )) {
        const count = windows.length > 0 && !variesAlong(expr, windows) ? WINDOW_TAPS : seen.has(expr) ? 1 / RUN : 1;
        counts.set(expr, (counts.get(expr) ?? 0) + count);
        seen.add(expr);
      }
    }
  }
  return counts;
}

/** The largest values that several taps share, where computing them again would cost more than storing them. */
export function worthStoring(taps: readonly Placed<Piece>[]): Expr[] {
  const repeats = repeatsIn(taps);
  const repeated = [...repeats].reduce((total, [expr, count]) => total + costOfOne(expr) * (count - 1), 0);
  const isShared = (expr: Expr) => (repeats.get(expr) ?? 0) > 1;
  const isDear = (expr: Expr) => isFloat(expr.type) && costOf(expr) > CHEAP;
  const values = [...new Set(taps.map(({ piece }) => piece.value))];
  const outermost = reachable(values, (expr) => !isShared(expr)).filter((expr) => isShared(expr) && isDear(expr));
  const hasWindow = taps.some(({ piece, dimensions }) => piece.index.axes.size > dimensions.length);
  const chosen = outermost.length > values.length && !hasWindow ? values.filter(isDear) : outermost;
  return repeated > STORED * Math.max(1, chosen.length / 4) ? chosen : [];
}

export function withSharedValuesStored<P extends Piece>(
  shop: Workshop,
  pieces: readonly P[],
  shared: readonly Expr[],
): WithIntermediates<P> {
  const groups = groupBy(shared, ({ axes }) => String([...axes].map(({ id }) => id).sort()));
  const made = groups.map((values) => {
    const terms = values.map((value) => [value, { reducer: 'add', summed: [], conditions: [], value }] as const);
    const { gather, loads } = stored(shop, terms, [...at(values, 0).axes], pieces);
    return { gather, readings: values.map((value, i) => [value, at(loads, i)] as const) };
  });
  const rewrite = substitution(made.flatMap(({ readings }) => readings));
  return { pieces: pieces.map((piece) => rewritten(piece, rewrite)), stages: made.map(({ gather }) => [gather]) };
}

/** Stores each adjoint that needs an earlier stage's values. In one kernel, their halos would add up with those of its readers. */
export function storeDeepFields(shop: Workshop): Gather[][] {
  const { fields } = shop;
  const isPrimal = (read: Expr) => !fields.readIn(read)?.field.mask;
  const isDeep = ({ value, mask }: Field) => mask && fields.readsIn([value]).some(isPrimal);
  const needs = new Map<Field | undefined, readonly Field[]>();
  const together: Field[][] = [];
  for (const field of fields.all) {
    const read = fields.readsIn([field.value]).flatMap((each) => needs.get(fields.readIn(each)?.field) ?? []);
    needs.set(field, [...new Set([field, ...read])]);
    if (!isDeep(field)) continue;
    // One kernel cannot read what it stores.
    const last = together.at(-1);
    if (last?.every((other) => sameItems(other.axes, field.axes) && !read.includes(other))) last.push(field);
    else together.push([field]);
  }
  return together.map((alike) => {
    const terms = alike.map(({ name, value }) => {
      value.name ??= name;
      return [value, { reducer: 'add', summed: [], conditions: [], value }] as const;
    });
    const { gather, loads } = stored(shop, terms, at(alike, 0).axes, []);
    alike.forEach((field, i) => fields.replace({ ...field, value: at(loads, i) }));
    return [gather];
  });
}
