// The passes want short loops unrolled, and a reader does not. This rolls them up again, under `#pragma unroll`.
import {
  EMPTY_REGION,
  at,
  countUses,
  definitions,
  int,
  isValue,
  makeOp,
  mapOps,
  mapRegions,
  resultOf,
  walk,
  withOps,
} from '@kerngrad/ir';
import type { Location, Op, Operand, Region, Value } from '@kerngrad/ir';
import { arrayFor, buildLoop, finalValues, loadingElements } from './build';
import { matchIterations, type Element, type Keepable, type Match, type Surroundings } from './match';
import { areIndices } from './sequences';
import { isIncidental, lastStepsIn, stepsOf } from './steps';

const MIN_ITERATIONS = 3;
const MAX_ITERATIONS = 32;
const MAX_STEPS = 128;
/** How many later copies of a step are tried as the start of the second iteration. */
const MAX_GUESSES = 4;

/** For each step, the next of its kind from the same place in the source. */
function nextCopies(steps: readonly Op[]): (number | undefined)[] {
  const seen = new Map<Location, Partial<Record<Op['kind'], number>>>();
  const next = new Array<number | undefined>(steps.length);
  steps.forEach(({ location, kind }, i) => {
    const latest = seen.get(location) ?? {};
    if (latest[kind] !== undefined) next[latest[kind]] = i;
    latest[kind] = i;
    seen.set(location, latest);
  });
  return next;
}

/** The branches and loops that each value goes into or comes out of. */
function handovers(body: Region): ReadonlyMap<Operand, readonly Op[]> {
  const users = new Map<Operand, Op[]>();
  walk(body, (op) => {
    if (op.regions.length === 0) return;
    for (const operand of [
      ...op.operands.slice(op.kind === 'if' ? 1 : 0),
      ...op.regions.flatMap(({ yields }) => yields),
    ]) {
      if (!users.get(operand)?.push(op)) users.set(operand, [op]);
    }
  });
  return users;
}

/** Puts a provisional loop in the place of each run of iterations. Uses of their values are left as they are. */
function findLoops(body: Region) {
  const matches = new Map<readonly Value[], Match>();
  const columns = new Map<Operand, Keepable[]>();
  let defining: ReadonlyMap<Value, Op> | undefined;
  let handed: ReadonlyMap<Operand, readonly Op[]> | undefined;
  const definitionOf = (operand: Operand) =>
    isValue(operand) ? (defining ??= definitions(body)).get(operand) : undefined;

  function longestMatch(steps: readonly Op[], start: number, period: number, around: Surroundings) {
    function attempt(count: number): Match | undefined {
      const runs = Array.from({ length: count }, (_, i) => steps.slice(start + i * period, start + (i + 1) * period));
      return matchIterations(runs, around);
    }
    const hasCopy = (count: number) =>
      start + (count + 1) * period <= steps.length &&
      steps[start + count * period]?.location === at(steps, start).location;
    let count = 1;
    while (count < MIN_ITERATIONS && hasCopy(count)) count++;
    if (count < MIN_ITERATIONS || !attempt(count)) return undefined;
    while (count < MAX_ITERATIONS && hasCopy(count)) count++;
    let match = attempt(count);
    while (!match) match = attempt(--count);
    // An element that a later branch or loop takes would only be copied out of its array again.
    const own = steps.slice(start, start + count * period);
    const isHandedOn = (copy: Operand) => (handed ??= handovers(body)).get(copy)?.some((user) => !own.includes(user));
    const finals = finalValues(match);
    const isWorse = match.results.some(({ copies }) =>
      copies.some((copy) => isHandedOn(copy) && !finals.some((each) => each === copy)),
    );
    return isWorse || !areIndices(match.slots) ? undefined : match;
  }

  function provisional(match: Match, location: Location): Op {
    for (const column of [...match.carried.map(({ param }) => param), ...match.results]) {
      const keepable = { ...column, slots: match.slots };
      for (const copy of column.copies.filter(isValue)) columns.set(copy, [...(columns.get(copy) ?? []), keepable]);
    }
    const params = match.carried.map(({ param }) => param.value);
    matches.set(params, match);
    const operands = match.carried.map(({ param }) => at(param.copies, 0));
    const regions = [EMPTY_REGION, { ops: match.ops, yields: [] }];
    return { ...makeOp({ kind: 'loop', hints: {}, operands, regions, results: finalValues(match) }, location), params };
  }

  function visit(region: Region): Region {
    const steps = stepsOf(region);
    const next = nextCopies(steps);
    let lastSteps: ReadonlyMap<Operand, number> | undefined;
    const isBefore = (operand: Operand, start: number) =>
      !isValue(operand) || ((lastSteps ??= lastStepsIn(region)).get(operand) ?? -1) < start;

    function loopAt(start: number): { match: Match; end: number } | undefined {
      let second = next[start];
      for (let guess = 0; guess < MAX_GUESSES && second !== undefined && second - start <= MAX_STEPS; guess++) {
        const isEarlier = (operand: Operand) => isBefore(operand, start);
        const columnsWith = (operand: Operand) => columns.get(operand) ?? [];
        const match = longestMatch(steps, start, second - start, { definitionOf, isEarlier, columnsWith });
        if (match) return { match, end: start + match.slots.length * (second - start) };
        second = next[second];
      }
      return undefined;
    }

    const ops: Op[] = [];
    for (let i = 0, step = 0; i < region.ops.length;) {
      const op = at(region.ops, i);
      const isStep = op === steps[step];
      const found = isStep ? loopAt(step) : undefined;
      if (!found) {
        ops.push(mapRegions(op, visit));
        if (isStep) step++;
        i++;
        continue;
      }
      const end = region.ops.indexOf(at(steps, found.end - 1), i) + 1;
      const incidental = region.ops.slice(i, end).filter(isIncidental);
      const early = incidental.filter((each) => isBefore(resultOf(each), step));
      ops.push(...early, provisional(found.match, op.location), ...incidental.filter((each) => !early.includes(each)));
      i = end;
      step = found.end;
    }
    return withOps(region, ops);
  }

  return { body: visit(body), matches, columns };
}

/** Drops the incidental operations that only the iterations used, and counts the uses that remain. */
function withoutUnused(body: Region) {
  const uses = countUses(body);
  function sweep(region: Region): Region {
    const ops: Op[] = [];
    for (const op of region.ops.toReversed()) {
      if (!isIncidental(op) || uses.get(resultOf(op))) ops.push(mapRegions(op, sweep));
      else for (const operand of op.operands.filter(isValue)) uses.set(operand, (uses.get(operand) ?? 1) - 1);
    }
    return withOps(region, ops.reverse());
  }
  return { body: sweep(body), uses };
}

/**
 * Turns copies of the same source operations, one run after another, back into a loop. They may differ in integers
 * that count or halve, and in what each takes from the one before it. A value that is read after its iteration goes
 * into a small array, which stays in registers. The operations and their order do not change.
 *
 *     Before:  a = v + shuffle(v, 4);  b = a + shuffle(a, 2);  c = b + shuffle(b, 1)
 *     After:   c = v;  for (offset = 4; offset > 0; offset /= 2) c += shuffle(c, offset)
 */
export function reroll(source: Region): Region {
  const { matches, columns, ...found } = findLoops(source);
  if (matches.size === 0) return source;
  const { body, uses } = withoutUnused(found.body);
  const kept = new Set(
    [...matches.values()].flatMap(({ elements }) => [...elements.values()].map(({ column }) => column.value)),
  );
  const arrays = new Map<Value, Value>();
  const elements = new Map<Value, Element>();
  for (const match of matches.values()) {
    const finals = finalValues(match);
    for (const { value, copies } of match.results) {
      for (const copy of copies.filter(isValue).filter((each) => uses.get(each) && !finals.includes(each))) {
        const holders = columns.get(copy) ?? [];
        const own = holders.slice(0, holders.findIndex((each) => each.value === value) + 1);
        const column = own.find((each) => kept.has(each.value)) ?? at(own, -1);
        kept.add(column.value);
        elements.set(copy, { column, index: int(at(column.slots, column.copies.indexOf(copy))) });
      }
    }
    for (const column of [...match.carried.map(({ param }) => param), ...match.results]) {
      if (kept.has(column.value)) arrays.set(column.value, arrayFor({ ...column, slots: match.slots }, match));
    }
  }
  const built = mapOps(body, (op) => {
    const match = matches.get(op.params);
    return match ? buildLoop(match, arrays, op.location) : op;
  });
  return loadingElements(built, elements, arrays, at(source.ops, 0).location);
}
