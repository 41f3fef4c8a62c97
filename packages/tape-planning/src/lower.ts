import { isBlockBarrier, isPrivate, memoryOf, widestScopeIn } from '@kerngrad/analysis';
import {
  BIT_CAST,
  FLOAT,
  INT,
  LONG_LONG,
  at,
  contains,
  createBuilder,
  int,
  isFloat,
  lookup,
  makeOp,
  mapOps,
  mapRegions,
  operandOf,
  partsOf,
  pointee,
  regionOf,
  sizeOf,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Region, Sweep } from '@kerngrad/ir';
import { fillTape } from './first-pass';
import { createGlobalTape } from './global-tape';
import type { Storage } from './save-strategy';
import { countingDown, inAnyOrder } from './reversal';
import { fromTape } from './schedules';
import { shapeTape } from './shape';
import { localSlots } from './slots';
import { declareTape, type Tape } from './tape';
import type { UndoPlan } from './undo-plan';

/** Something that differs exactly where the bits do, which a float's value does not for a NaN or a zero. */
function bitsOf(b: Builder, value: Operand): Operand {
  if (!isFloat(value.type)) return value;
  return sizeOf(value.type) === 8
    ? b.math(BIT_CAST, [value], LONG_LONG)
    : b.math(BIT_CAST, [b.convert(value, FLOAT)], INT);
}

/** Replaces every `sweep` and `restore` by loops, tapes and stores. `entryBytesOf` is a callee's need of a global tape. */
export function lowerSweeps(
  module: Module,
  func: Func,
  plan: UndoPlan,
  share: number,
  entryBytesOf: (callee: string) => number,
): Func {
  const memory = memoryOf(module, func);
  const b = createBuilder(func.location);
  const global = plan.logPlace === 'global' ? createGlobalTape(b, func) : undefined;
  const filledTapes = new Map<Op, Tape>();
  function tapeFor(sweep: Op): Tape {
    const contents = lookup(plan.tapes, sweep);
    return declareTape(b, contents, shapeTape(contents, share, plan.place), share, global);
  }
  /** What undoes each forward operation, and what runs before it, by its mark. */
  const undoers = new Map<
    Op | number | undefined,
    { readonly before: () => void; readonly undo: () => void; readonly storages: readonly Storage[] }
  >();

  /** Its variables are declared first, because the write and its `restore` may be in different branches. */
  function declareWriteUndo(op: Op): void {
    const address = operandOf(op);
    const value = operandOf(op, 1);
    const type = pointee(address);
    const pointer = b.alloc(address.type);
    const old = b.alloc(type, 'overwritten');
    const stored = b.alloc(type);
    // Of several threads that store one value to one place, only the first has seen the old one.
    const onlyIfChanged = op.kind === 'store' && type.kind !== 'opaque' && !memory.placesOf(address).every(isPrivate);
    const isChanged = () => b.binary('ne', bitsOf(b, b.load(old)), bitsOf(b, b.load(stored)));
    const putBack = () => b.store(b.load(pointer), b.load(old));
    undoers.set(op.mark, {
      storages: [],
      before: () => (b.store(pointer, address), b.store(old, b.load(address)), b.store(stored, value)),
      undo: () => (onlyIfChanged ? b.when(isChanged(), putBack) : putBack()),
    });
  }

  function declareLoopUndo(op: Op): void {
    const storages = (plan.loops.get(op) ?? []).map(({ saveStrategy }) =>
      saveStrategy.declare(b, { slots: localSlots(b, 1), count: 1, share, global }),
    );
    const fence = () => contains(op, isBlockBarrier) && b.barrier(widestScopeIn(op));
    undoers.set(op.kind === 'sweep' ? op : op.mark, {
      storages,
      before: () => storages.forEach((storage) => (storage.begin?.(), storage.save(int(0)))),
      undo: () => (storages.forEach((storage) => storage.load(int(0))), fence()),
    });
  }

  function declareUndoers({ ops }: Region): void {
    for (const op of ops) {
      if (op.kind === 'if') op.regions.forEach(declareUndoers);
      else if (plan.writes.has(op)) declareWriteUndo(op);
      else if (plan.loops.has(op)) declareLoopUndo(op);
      if (op.kind === 'sweep' && plan.firstPasses.has(op)) filledTapes.set(op, tapeFor(op));
    }
  }

  const unmarked = (op: Op): Op =>
    op.kind === 'store'
      ? { ...op, mark: undefined, rewritten: false }
      : op.mark === undefined
        ? op
        : { ...op, mark: undefined };
  const recorded = (region: Region, storages: readonly Storage[]) =>
    mapOps(
      region,
      (op, original) =>
        b.block(() => (storages.forEach(({ record }) => record?.(op, original)), b.keep(unmarked(op)))).ops,
    );

  function lowerSweep(analysed: Sweep): readonly Operand[] {
    const { iterations, test, forwardBody, reverseBody, adjointInits } = partsOf(analysed);
    const around = undoers.get(analysed);
    const reversal = (storages: readonly Storage[]) => {
      const regions = [
        test,
        recorded(forwardBody, [...storages, ...(around?.storages ?? [])]),
        lowerScope(reverseBody),
      ];
      b.location = analysed.location;
      return { b, analysed, sweep: { ...analysed, regions } };
    };
    if (!plan.tapes.has(analysed)) return (analysed.strategy === 'any-order' ? inAnyOrder : countingDown)(reversal([]));
    // The branch also ends the tape's lifetime, so that later loops can reuse its bytes.
    const taped = b.region(() => {
      const tape = filledTapes.get(analysed) ?? tapeFor(analysed);
      return fromTape(reversal(tape.memory), tape, filledTapes.has(analysed));
    });
    return b.branch(b.binary('gt', iterations, int(0)), taped, { ops: [], yields: adjointInits }, analysed.results);
  }

  function lowerOp(op: Op): void {
    b.location = op.location;
    if (op.kind === 'restore') return undoers.get(op.mark)?.undo();
    if (op.kind === 'if') return b.keep(mapRegions(op, lowerRegion));
    const undoer = undoers.get(op.kind === 'sweep' ? op : (op.mark ?? op));
    undoer?.before();
    const lowered = (region: Region) => recorded(region, undoer?.storages ?? []);
    const pass = plan.firstPasses.get(op);
    if (op.kind === 'sweep') {
      defineResults(op, lowerSweep(op));
      undoer?.undo();
    } else if (pass) {
      const body = lowered(regionOf(pass.runs === 'forward' ? op : pass.sweep, 1));
      defineResults(op, fillTape(b, pass, lookup(filledTapes, pass.sweep), body));
    } else {
      b.keep(unmarked(mapRegions(op, lowered)));
    }
  }

  function defineResults({ results, location }: Op, values: readonly Operand[]): void {
    values.forEach((value, i) =>
      b.keep(makeOp({ kind: 'convert', operands: [value], results: [at(results, i)] }, location)),
    );
  }

  const lowerRegion = ({ ops, yields }: Region) => b.region(() => (ops.forEach(lowerOp), yields));
  const lowerScope = (region: Region) =>
    b.region(() => (declareUndoers(region), region.ops.forEach(lowerOp), region.yields));
  const lowered = { ...func, body: lowerScope(func.body) };
  return global?.finish(lowered, entryBytesOf) ?? lowered;
}
