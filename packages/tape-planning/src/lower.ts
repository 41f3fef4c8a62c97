import { isShared, memoryOf } from '@kerngrad/analysis';
import {
  allOps,
  at,
  createBuilder,
  int,
  isBool,
  isFloat,
  isInteger,
  makeOp,
  mapOps,
  operandOf,
  partsOf,
  pointee,
  sizeOf,
} from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Region, Sweep } from '@kerngrad/ir';
import { shapeTape } from './budget';
import type { Storage } from './keeper';
import { countingDown, fromTape, inAnyOrder } from './schedules';
import { isTaped, type UndoPlan } from './undo-plan';

/** Replaces every `sweep` and `restore` by loops, tapes and stores. */
export function lowerSweeps(module: Module, func: Func, plan: UndoPlan, share: number): Func {
  const memory = memoryOf(module, func);
  const b = createBuilder(func.location);
  /** What undoes each forward operation, and what runs before it, by its mark. */
  const undoers = new Map<
    Op | number | undefined,
    { readonly before: () => void; readonly undo: () => void; readonly storages: readonly Storage[] }
  >();

  /** Its variables are declared first, because the write and its `restore` may be in different branches. */
  function declareWriteUndo(op: Op): void {
    const [address, value] = [operandOf(op), operandOf(op, 1)];
    const type = pointee(address);
    const [pointer, old, stored] = [b.alloc(address.type), b.alloc(type, 'overwritten'), b.alloc(type)];
    // Of several threads that store one value to shared memory, only the first has seen the old one.
    const isComparable = isBool(type) || isInteger(type) || (isFloat(type) && sizeOf(type) >= 4);
    const onlyIfChanged = op.kind === 'store' && isComparable && memory.placesOf(address).some(isShared);
    const putBack = () => b.store(b.load(pointer), b.load(old));
    undoers.set(op.mark, {
      storages: [],
      before: () => (b.store(pointer, address), b.store(old, b.load(address)), b.store(stored, value)),
      undo: () => (onlyIfChanged ? b.when(b.binary('ne', b.load(old), b.load(stored)), putBack) : putBack()),
    });
  }

  function declareLoopUndo(op: Op): void {
    const storages = (plan.loops.get(op) ?? []).map(({ keeper }) => keeper.declare(b, 1, share));
    const fence = () => allOps(op).some((inner) => inner.kind === 'barrier' && inner.scope === 'block') && b.barrier();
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
    }
  }

  const unmarked = (op: Op): Op => ({ ...op, mark: undefined, ...(op.kind === 'store' && { rewritten: false }) });
  const recorded = (region: Region, storages: readonly Storage[]) =>
    mapOps(
      region,
      (op, original) =>
        b.block(() => (storages.forEach(({ record }) => record?.(op, original)), b.keep(unmarked(op)))).ops,
    );

  function lowerSweep(analysed: Sweep): readonly Operand[] {
    const { trips, test, advance, retreat, adjointInits } = partsOf(analysed);
    const around = undoers.get(analysed);
    const reversal = (storages: readonly Storage[]) => {
      const regions = [test, recorded(advance, [...storages, ...(around?.storages ?? [])]), lowerScope(retreat)];
      b.location = analysed.location;
      return { b, analysed, sweep: { ...analysed, regions } };
    };
    if (!isTaped(analysed)) return (analysed.strategy === 'any-order' ? inAnyOrder : countingDown)(reversal([]));
    const kept = plan.states.get(analysed) ?? [];
    const shape = shapeTape(analysed, kept, share);
    // The branch also ends the tape's lifetime, so that later loops can reuse its bytes.
    const taped = b.region(() => {
      const storages = kept.map(({ keeper }) => keeper.declare(b, shape.slots, share));
      return fromTape(reversal(storages), shape, storages);
    });
    return b.branch(b.binary('gt', trips, int(0)), taped, { ops: [], yields: adjointInits }, analysed.results);
  }

  function lowerOp(op: Op): void {
    b.location = op.location;
    if (op.kind === 'restore') return undoers.get(op.mark)?.undo();
    if (op.kind === 'if') return b.keep({ ...op, regions: op.regions.map(lowerRegion) });
    const undoer = undoers.get(op.kind === 'sweep' ? op : (op.mark ?? op));
    undoer?.before();
    if (op.kind !== 'sweep')
      return b.keep(unmarked({ ...op, regions: op.regions.map((region) => recorded(region, undoer?.storages ?? [])) }));
    lowerSweep(op).forEach((value, i) =>
      b.keep(makeOp({ kind: 'convert', operands: [value], results: [at(op.results, i)] }, op.location)),
    );
    undoer?.undo();
  }

  const lowerRegion = ({ ops, yields }: Region) => b.region(() => (ops.forEach(lowerOp), yields));
  const lowerScope = (region: Region) =>
    b.region(() => (declareUndoers(region), region.ops.forEach(lowerOp), region.yields));
  return { ...func, body: lowerScope(func.body) };
}
