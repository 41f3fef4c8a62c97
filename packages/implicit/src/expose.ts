/** Brings a loop's workings into view: what its callees compute, and what it keeps in memory. */
import { cachedInModule, cooperates, type Memory } from '@kerngrad/analysis';
import {
  BOOL,
  FALSE,
  TRUE,
  allOps,
  appendTo,
  at,
  binding,
  contains,
  functionById,
  isFloat,
  mapOps,
  mapRegions,
  newValue,
  operandOf,
  pointee,
  regionOf,
  resultOf,
  sameType,
  substitute,
  substituted,
  undefinedOf,
} from '@kerngrad/ir';
import type { Builder, Func, Loop, Module, Op, Operand, Region, Substitution } from '@kerngrad/ir';
import { alsoCarrying } from './carry';
import { createNumbering, evaluate } from './slice';
import { bindsValues, iterationOf, type Iteration } from './iteration';

const MAX_INLINED_OPS = 4000;

const inlinedSize: (module: Module, func: Func) => number = cachedInModule((module, func) =>
  allOps(func.body).reduce(
    (size, op) => size + (op.kind === 'call' ? inlinedSize(module, functionById(module, op.callee)) : 1),
    0,
  ),
);

export function inlineCalls(b: Builder, module: Module, start: Region, isWanted: (callee: Func) => boolean): Region {
  function inline(region: Region): Region {
    const results: Substitution = new Map();
    const expanded = mapOps(region, (op) => {
      const callee = op.kind === 'call' ? functionById(module, op.callee) : undefined;
      if (!callee || !isWanted(callee) || inlinedSize(module, callee) > MAX_INLINED_OPS) return op;
      if (contains(callee.body, ({ kind }) => kind === 'alloc')) return op;
      const params = callee.params.map(({ value }) => value);
      const args = op.operands.map((operand) => substituted(results, operand));
      const copy = inline(b.region(() => b.splice(callee.body, binding(params, args))));
      op.results.forEach((result, i) => results.set(result, at(copy.yields, i)));
      return copy.ops;
    });
    return substitute(expanded, results);
  }
  return inline(start);
}

const placesOf = (memory: Memory, op: Op) => memory.accessesOf(op).map(({ place }) => place);

/** A store, or a sum in which no other thread takes part. */
const isPlainWrite = (op: Op) =>
  op.kind === 'store' ||
  (op.kind === 'accumulate' && op.sharing === 'plain' && sameType(pointee(operandOf(op)), operandOf(op, 1).type));

/** The values that a loop reads from memory that it also writes. */
export function unstableReads(memory: Memory, loop: Loop): Set<Operand> {
  const accesses = memory.accessesIn(loop);
  const written = accesses.filter(({ writes }) => writes).map(({ place }) => place);
  return new Set(accesses.flatMap(({ op, place }) => (memory.mayAlias([place], written) ? op.results : [])));
}

/** The accesses of each float that the loop writes at a fixed address, and reaches in no other way. */
function cellsOf(iteration: Iteration, memory: Memory): Op[][] {
  const { loop } = iteration;
  const numberOf = createNumbering(iteration);
  const accesses = allOps(loop).filter((op) => memory.accessesOf(op).length > 0);
  const inInnerLoops = new Set(allOps(loop).flatMap((op) => (op !== loop && bindsValues(op) ? allOps(op) : [])));
  const everyIteration = loop.regions.flatMap(({ ops }) => ops);
  const groups = new Map<number, Op[]>();
  for (const op of accesses) {
    if ((op.kind !== 'load' && !isPlainWrite(op)) || inInnerLoops.has(op)) continue;
    if (iteration.varies(operandOf(op)) || !isFloat(pointee(operandOf(op)))) continue;
    const address = numberOf(operandOf(op));
    appendTo(groups, address, op);
  }
  return [...groups.values()].filter((own) => {
    const places = placesOf(memory, at(own, 0));
    // A cell that is read is read before the loop, which must not be an access that the source guards.
    const mayBeRead = own.every(({ kind }) => kind === 'store') || own.some((op) => everyIteration.includes(op));
    const isAlone = accesses.every((op) => own.includes(op) || !memory.mayAlias(places, placesOf(memory, op)));
    return own.some(isPlainWrite) && mayBeRead && isAlone;
  });
}

/**
 * Carries in variables what the loop keeps at fixed addresses, as in `if (done) { root[i] = x; return; }`. Adds the
 * loads that go before the loop, and returns the stores that go after it.
 */
export function holdInVariables(b: Builder, memory: Memory, start: Loop): { loop: Loop; stores: readonly Op[] } {
  if (cooperates(start) || !contains(start, isPlainWrite)) return { loop: start, stores: [] };
  const iteration = iterationOf(start, unstableReads(memory, start));
  const cells = cellsOf(iteration, memory);
  const addressOf = (cell: readonly Op[]) => at(evaluate(b, iteration, [operandOf(at(cell, 0))]), 0);
  const values = cells.map((cell) => newValue(pointee(operandOf(at(cell, 0)))));
  const inits = cells.map((cell, i) =>
    cell.some(({ kind }) => kind !== 'store') ? b.load(addressOf(cell)) : undefinedOf(at(values, i).type),
  );
  const loaded: Substitution = new Map();
  function step(op: Op, current: readonly Operand[]): readonly Operand[] {
    const i = cells.findIndex((cell) => cell.includes(op));
    if (i >= 0 && op.kind === 'load') loaded.set(resultOf(op), at(current, i));
    if (i < 0 || op.kind === 'load') return current;
    const value = substituted(loaded, operandOf(op, 1));
    return current
      .with(i, op.kind === 'store' ? value : b.binary('add', at(current, i), value))
      .with(cells.length + i, TRUE);
  }
  const flags = cells.map(() => newValue(BOOL, 'written'));
  const carrying = alsoCarrying(b, start, [...values, ...flags], [...inits, ...flags.map(() => FALSE)], step);
  for (const op of allOps(regionOf(start))) step(op, values);
  const moved = new Set(cells.flat());
  const withoutAccesses = (region: Region) =>
    substitute(
      mapOps(region, (op) => (moved.has(op) ? [] : op)),
      loaded,
    );
  const loop = mapRegions(carrying, withoutAccesses);
  const added = loop.results.slice(start.results.length);
  const after = b.block(() =>
    cells.forEach((cell, i) => b.when(at(added, cells.length + i), () => b.store(addressOf(cell), at(added, i)))),
  );
  return { loop, stores: after.ops };
}
