// One thread's run of neighbouring elements. What they share is computed once. The thread multiplies plainly, and starts
// again with care only if a result is not finite.
import { BOOL, arrayOf, at, int, intrinsic, lookup, pointerTo, zeroOf, type Operand } from '@kerngrad/ir';
import { all, less, without } from '../expressions/conditions';
import type { Axis, Expr } from '../expressions/graph';
import { axis, extentOf, integer, isLiteral, nameOfSource, plus, times, truth } from '../expressions/nodes';
import { substitution, type Rewriter } from '../expressions/rewrite';
import type { Access, GatherLowering } from './lowering';
import { withinExtents } from './ranges';
import { pointsOf, writingOut } from './sums';

/** A number in its plain form and in its careful one. What only the edges add is computed under its condition. */
export interface Formula {
  readonly plain: Expr;
  readonly careful: Expr;
  readonly atEdges: readonly { readonly condition: Expr; readonly value: Expr }[];
}

export const mapFormula = ({ plain, careful, atEdges }: Formula, rewrite: Rewriter): Formula => ({
  plain: rewrite(plain),
  careful: rewrite(careful),
  atEdges: atEdges.map(({ condition, value }) => ({ condition: rewrite(condition), value: rewrite(value) })),
});

export interface Store extends Access {
  readonly guard: Expr;
  readonly formula: Formula;
  /** It adds to what the element holds. */
  readonly adds?: boolean;
}

export interface Run {
  /** The axis of the elements, and that of the runs along it. */
  readonly column: Axis;
  readonly along: Axis;
  readonly width: number;
  /** Whether it may use wide accesses. */
  readonly isWide: boolean;
  /** The most elements in one of them. By default a lone element's fields may fill a word. */
  readonly widest?: number;
  /** Short axes, all of whose points one thread takes. */
  readonly fields: readonly Axis[];
  readonly stores: readonly Store[];
  /** What is summed along the column, each into the thread's own total. */
  readonly sums: readonly { readonly formula: Formula; readonly total: Operand }[];
}

/** The most elements in one access. */
export const WORD = 4;

/** A store at one point of the run. */
type Place = Store & { readonly there: Rewriter };

function storeAlone(lowering: GatherLowering, place: Place, value: Operand): void {
  const { b } = lowering;
  const { source, type, index, guard, adds } = place;
  lowering.when(b.and(lowering.value(guard), lowering.isInArray(place)), () => {
    const address = lowering.address(source, type, index);
    b.store(address, adds ? b.binary('add', b.load(address), value) : b.convert(value, type));
  });
}

/** Gives what stores the places' values. Those that fill a word go at once, and what they add to is asked for early. */
function prepareStores(lowering: GatherLowering, places: readonly Place[], most: number) {
  const { b } = lowering;
  const full = lowering.wordsOf(places, most).filter(({ parts, count }) => parts.length === count);
  const words = full.map((word) => {
    const { source, type, index, count, parts } = word;
    const guards = parts.map(({ access }) => access.guard);
    const guard = withinExtents()(all(index.graph, guards));
    const isWhole = () => b.and(lowering.value(guard), lowering.isInArray(word));
    const { adds = false } = at(parts, 0).access;
    const spec = { kind: 'alloc', space: 'private', zeroed: adds } as const;
    const run = b.value(spec, pointerTo(arrayOf(type, count)), `${nameOfSource(source)}_run`);
    const address = () => lowering.address(source, type, index);
    if (adds)
      lowering.when(isWhole(), () => b.add(intrinsic('load_wide', [b.element(run, int(0)), address()], [count])));
    return { ...word, run, adds, address, isWhole, mayBePartial: guards.some((each) => each !== guard) };
  });
  return (valueOf: (place: Place) => Operand) => {
    for (const { type, count, parts, run, adds, address, isWhole, mayBePartial } of words) {
      function atOnce(): void {
        for (const { access, position } of parts) {
          const cell = b.element(run, int(position));
          b.store(cell, adds ? b.binary('add', b.load(cell), valueOf(access)) : b.convert(valueOf(access), type));
        }
        b.add(intrinsic('store_wide', [address(), b.element(run, int(0))], [count]));
      }
      function oneByOne(): void {
        if (mayBePartial) for (const { access } of parts) storeAlone(lowering, access, valueOf(access));
      }
      const regionOf = (fill: () => void) => b.block(() => lowering.scoped(fill));
      b.branch(isWhole(), regionOf(atOnce), regionOf(oneByOne));
    }
    const inWords = words.flatMap(({ parts }) => parts.map(({ access }) => access));
    for (const place of without(places, inWords)) storeAlone(lowering, place, valueOf(place));
  };
}

function plainValue(lowering: GatherLowering, { plain, atEdges }: Formula, there: Rewriter): Operand {
  let total = lowering.value(there(plain));
  for (const { condition, value } of atEdges.filter((each) => !isLiteral(there(each.condition), false))) {
    const extra = lowering.valueIf(lowering.value(there(condition)), plain.type, () => lowering.value(there(value)));
    total = lowering.b.binary('add', total, extra);
  }
  return total;
}

/** Does the work of the run that is bound. */
export function writeRun(lowering: GatherLowering, run: Run): void {
  const { column, along, width, isWide, fields, stores, sums } = run;
  const { b } = lowering;
  const { graph } = column;
  const step = axis('step', integer(graph, width));
  const position = plus(times(along, width), step);
  const inRun = substitution([[column, position]]);
  const isInside = width > 1 ? less(position, extentOf(column)) : truth(graph, true);
  const writtenOut = writingOut();
  const points = pointsOf([...fields, step]).map((point): Rewriter => {
    const there = substitution(point);
    return (expr) => writtenOut(there(inRun(expr)));
  });
  const formulas = [...stores, ...sums].map(({ formula }) => formula);
  const addTo = (total: Operand, value: Operand) => b.store(total, b.binary('add', b.load(total), value));
  const placeOf = (there: Rewriter, store: Store): Place => ({
    ...store,
    index: there(store.index),
    guard: there(all(graph, [store.guard, isInside])),
    there,
  });

  function plainly(): Operand {
    const most = run.widest ?? (width > 1 ? Math.min(width, WORD) : WORD);
    const plains = points.flatMap((there) => formulas.map(({ plain }) => there(plain)));
    if (isWide) lowering.widen(plains, most);
    const places = points.flatMap((there) => stores.map((store) => placeOf(there, store)));
    const storeAll = prepareStores(lowering, places, isWide ? most : 1);
    const results = new Map(places.map((place) => [place, plainValue(lowering, place.formula, place.there)]));
    const added = sums.map(({ formula }) => {
      const termAt = (there: Rewriter) =>
        b.select(lowering.value(there(isInside)), plainValue(lowering, formula, there), zeroOf(formula.plain.type));
      return b.sum(points.map(termAt), 'sum') as Operand;
    });
    const values = [...results.values(), ...added];
    const isFinite = b.value(intrinsic('all_finite', values), BOOL, 'is_finite');
    lowering.when(isFinite, () => {
      storeAll((place) => lookup(results, place));
      sums.forEach(({ total }, i) => addTo(total, at(added, i)));
    });
    lowering.narrow();
    return isFinite;
  }
  function carefully(point: Operand): void {
    lowering.bindPosition(point, [...fields, step]);
    lowering.when(lowering.value(isInside), () => {
      // All the values come first, so that one test finds whether any product needs care.
      const values = formulas.map(({ careful }) => lowering.value(inRun(careful)));
      stores.forEach((store, i) => storeAlone(lowering, placeOf(inRun, store), at(values, i)));
      sums.forEach(({ total }, i) => addTo(total, at(values, stores.length + i)));
    });
  }
  lowering.when(b.not(lowering.scoped(plainly)), () =>
    lowering.loop('point', int(0), int(points.length), int(1), carefully, { unroll: 1 }),
  );
}
