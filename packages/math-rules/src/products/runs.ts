import { hasOwnEffects, isExternal, isPure, isVolatile, memoryOf, type Place } from '@kerngrad/analysis';
import { allOps, contains, freeValues, functionById, isProduct } from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Region } from '@kerngrad/ir';
import { propagates } from './flow';

/** Consecutive operations whose products can be tested once, at the end, before anything acts on them. */
export interface Run {
  readonly all: Op[];
  /** Those that may come before the test. The rest act on the products, or must keep their place behind one that does. */
  readonly ops: Op[];
  /** The results of `ops` that hold a product, or that one propagates to. */
  readonly untested: Set<Operand>;
  /** The operations that would read something else by the end of the run. */
  readonly stale: Set<Op>;
}

export const usedBy = (op: Op): readonly Operand[] => (op.regions.length > 0 ? [...freeValues(op)] : op.operands);

/** Returns the function that splits a region of `func` into runs, and the operations that fit in none. */
export function createSplitter(module: Module, func: Func, derived: ReadonlySet<Operand>) {
  const memory = memoryOf(module, func);
  const shadows = new Set(func.params.flatMap(({ value, shadow }) => (shadow ? [value] : [])));

  /** A caller may pass one array for two parameters, but never a shadow for a primal. */
  const mayOverlap = (a: Place, b: Place) =>
    memory.mayAlias([a], [b]) ||
    (isExternal(a) && isExternal(b) && shadows.has(a.root.value) === shadows.has(b.root.value));
  const readsAny = (op: Op, written: Iterable<Place>) =>
    memory.accessesIn(op).some(({ place, reads }) => reads && [...written].some((each) => mayOverlap(place, each)));
  const writtenBy = (op: Op) => memory.accessesIn(op).flatMap(({ place, writes }) => (writes ? [place] : []));

  function onlyReads(op: Op): boolean {
    if (op.operands.some(isVolatile)) return false;
    if (op.kind === 'call') return !hasOwnEffects(module, functionById(module, op.callee)) && !writtenBy(op).length;
    return isPure(op) || op.kind === 'load' || op.kind === 'if' || op.kind === 'loop';
  }
  const isPlainWrite = (op: Op) => (op.kind === 'store' || op.kind === 'accumulate') && !op.operands.some(isVolatile);
  const actsOn = (op: Op, values: ReadonlySet<Operand>) =>
    op.operands.some((operand, i) => values.has(operand) && !propagates(op, i));

  const canRepeat = (op: Op) =>
    op.regions.length === 0 ? onlyReads(op) : allOps(op).every((each) => onlyReads(each) && !actsOn(each, derived));
  const canDefer = (op: Op) =>
    !contains(op, (each) => isProduct(each) || each.kind === 'loop' || !(onlyReads(each) || isPlainWrite(each)));

  function startRun() {
    const run: Run = { all: [], ops: [], untested: new Set(), stale: new Set() };
    const deferredResults = new Set<Operand>();
    const deferredWrites = new Set<Place>();
    let readers: Op[] = [];

    const hasDeferred = () => run.all.length > run.ops.length;

    function keep(op: Op): true {
      run.ops.push(op);
      if (memory.accessesIn(op).length > 0) readers.push(op);
      if (contains(op, isProduct) || usedBy(op).some((operand) => run.untested.has(operand)))
        for (const result of op.results) if (derived.has(result)) run.untested.add(result);
      return true;
    }

    function defer(op: Op): true {
      for (const result of op.results) deferredResults.add(result);
      for (const place of writtenBy(op)) deferredWrites.add(place);
      return true;
    }

    /** A seed is taken in its place, unless a branch or a loop that has to be repeated has read what it clears. */
    function keepTake(op: Op): boolean {
      const cleared = writtenBy(op);
      const stale = new Set(readers.filter((reader) => reader.kind !== 'take' && readsAny(reader, cleared)));
      if ([...stale].some(({ regions }) => regions.length > 0)) return false;
      stale.forEach((reader) => run.stale.add(reader));
      readers = readers.filter((reader) => !stale.has(reader));
      run.ops.push(op);
      run.stale.add(op);
      return true;
    }

    function place(op: Op): boolean {
      if (op.kind === 'take') return !hasDeferred() && keepTake(op);
      const mustWait =
        actsOn(op, run.untested) ||
        (hasDeferred() && (usedBy(op).some((operand) => deferredResults.has(operand)) || readsAny(op, deferredWrites)));
      if (!mustWait && canRepeat(op)) return keep(op);
      return run.untested.size > 0 && canDefer(op) && defer(op);
    }
    return { run, accept: (op: Op) => place(op) && run.all.push(op) > 0 };
  }

  return function split({ ops }: Region): (Run | Op)[] {
    let current = startRun();
    const parts: (Run | Op)[] = [current.run];
    for (const op of ops) {
      if (current.accept(op)) continue;
      current = startRun();
      if (!current.accept(op)) parts.push(op);
      parts.push(current.run);
    }
    return parts;
  };
}
