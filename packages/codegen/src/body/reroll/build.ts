import {
  INT,
  at,
  copyValue,
  createBuilder,
  int,
  isValue,
  lookup,
  mapRegions,
  mapShared,
  newValue,
  pointerTo,
  substitute,
  suffixed,
  withParts,
} from '@kerngrad/ir';
import type { Builder, Location, Op, Operand, Region, Substitution, Value } from '@kerngrad/ir';
import type { Column, Element, Keepable, Match } from './match';
import { buildSequence, countingThrough, isArithmetic } from './sequences';

/** The arrays that hold the columns which are read after their loops. */
export type Arrays = ReadonlyMap<Value, Value>;

export function arrayFor({ value, slots }: Keepable, match: Match): Value {
  const isParam = match.carried.some(({ param }) => param.value === value);
  const isNext = match.carried.some(({ next }) => next.value === value);
  const name = suffixed(value, isParam ? '_before' : isNext ? '_after' : '');
  return newValue(pointerTo({ kind: 'array', element: value.type, length: Math.max(...slots) + 1 }), name);
}

/** The last copy of each carried value, which becomes a result of the loop. */
export const finalValues = ({ carried }: Match): Value[] =>
  carried.map(({ next }) => at(next.copies, -1)).filter(isValue);

/** Loads each of the `elements` just before each of its uses, so that it prints there. */
export function loadingElements(
  region: Region,
  elements: ReadonlyMap<Value, Element>,
  arrays: Arrays,
  location: Location,
): Region {
  const b = createBuilder(location);
  function use(operand: Operand): Operand {
    const element = isValue(operand) ? elements.get(operand) : undefined;
    return element ? b.load(b.element(lookup(arrays, element.column.value), element.index)) : operand;
  }
  const visit = ({ ops, yields }: Region): Region =>
    b.region(() => {
      for (const op of ops) {
        b.location = op.location;
        b.keep(withParts(mapRegions(op, visit), mapShared(op.operands, use)));
      }
      return yields.map(use);
    });
  return visit(region);
}

/** The body, with a store after the definition of each column that is kept. Later uses in it read the array. */
function withStores(b: Builder, match: Match, arrays: Arrays, counter: Value): Region {
  const elements = new Map<Value, Element>(match.elements);
  const keep = (value: Value, held: Value) => b.store(b.element(lookup(arrays, value), counter), held);
  const isCarried = (column: Column) => match.carried.some(({ next }) => next === column);
  const inPlace = match.results.filter((column) => arrays.has(column.value) && !isCarried(column));
  for (const column of inPlace)
    elements.set(column.value, { column: { ...column, slots: match.slots }, index: counter });
  const body = b.region(() => {
    for (const { param } of match.carried) if (arrays.has(param.value)) keep(param.value, param.value);
    for (const op of match.ops) {
      const held = op.results.map((value) => (elements.has(value) ? newValue(value.type) : value));
      b.keep(withParts(op, op.operands, held));
      b.location = op.location;
      op.results.forEach((value, i) => arrays.has(value) && keep(value, at(held, i)));
    }
    return match.carried.map(({ next }) => next.value);
  });
  return loadingElements(body, elements, arrays, b.location);
}

/** The loop, after the arrays that it fills. */
export function buildLoop(match: Match, arrays: Arrays, location: Location): readonly Op[] {
  const b = createBuilder(location);
  const params = match.carried.map(({ param }) => param.value);
  const filled = [...params, ...match.results.map(({ value }) => value)].flatMap((value) => arrays.get(value) ?? []);
  const { terms } = at(match.sequences, 0);
  const halves =
    !filled.length && !isArithmetic(terms) && match.sequences.every((each) => each.terms.join() === terms.join());
  const counts = halves ? terms : match.slots;
  const counter = newValue(INT, halves ? 'offset' : 'k');
  const { test, next } = countingThrough(b, counter, counts);
  const body = b.region(() => {
    const sequences: Substitution = new Map();
    for (const each of match.sequences) sequences.set(each.value, buildSequence(b, each, counter, counts));
    const { ops, yields } = substitute(withStores(b, match, arrays, counter), sequences);
    ops.forEach(b.keep);
    return [...yields, next()];
  });
  const finals = finalValues(match);
  const results = finals.map((value, i) =>
    value.name === undefined || value.name === at(params, i).name ? value : copyValue(at(params, i)),
  );
  return b.block(() => {
    for (const array of filled) b.add({ kind: 'alloc', space: 'private', results: [array] });
    b.add({
      kind: 'loop',
      hints: { unroll: true },
      operands: [...match.carried.map(({ param }) => at(param.copies, 0)), int(at(counts, 0))],
      params: [...params, counter],
      regions: [b.region(() => [test()]), body],
      results: [...results, newValue(INT)],
    });
    // The last copy may have a name of its own, such as that of the variable which a function's result goes to.
    finals.forEach((value, i) => {
      if (results[i] !== value) b.add({ kind: 'convert', operands: [at(results, i)], results: [value] });
    });
  }).ops;
}
