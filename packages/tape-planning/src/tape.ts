import { isBlockBarrier, widestScopeIn } from '@kerngrad/analysis';
import { INT, contains, int } from '@kerngrad/ir';
import type { Builder, Operand, Value } from '@kerngrad/ir';
import type { Contents } from './contents';
import type { GlobalTape } from './global-tape';
import { declareInverter, type Inverter, type Reader } from './inversion';
import type { Storage } from './save-strategy';
import { slotCount, type TapeShape } from './shape';
import { declareRows, lesser, localSlots } from './slots';

type Loaded = [Value, Operand][];

/** A stack of the states that runs began with. */
export interface Checkpoints {
  readonly count: Operand;
  /** How many iterations make a run. */
  readonly runLength: Operand;
  readonly save: (slot: Operand, run: Operand, read: Reader) => void;
  readonly runAt: (slot: Operand) => Operand;
  readonly load: (slot: Operand) => Loaded;
}

/** The declared storage of a sweep. Loading a slot also puts the memory back. */
export interface Tape {
  readonly contents: Contents;
  readonly memory: readonly Storage[];
  readonly inverter: Inverter;
  /** Absent where one run holds every iteration. */
  readonly checkpoints: Checkpoints | undefined;
  /** The most iterations that a global tape holds. */
  readonly limit: Operand | undefined;
  /** Write a record's two parts: before its iteration and after it. */
  readonly open: (slot: Operand, read: Reader) => void;
  readonly close: (slot: Operand, read: Reader) => void;
  readonly load: (slot: Operand) => Loaded;
}

/** The run length and the number of checkpoints, where memory may have room for fewer slots than the values. */
function splitSlots(b: Builder, shape: TapeShape, memory: readonly Storage[]): readonly [Operand, Operand] {
  const records = int(shape.records);
  const checkpoints = int(shape.checkpoints);
  const usable = memory.find((storage) => storage.usable)?.usable;
  if (!usable) return [records, checkpoints];
  const spare = b.math('max', [b.binary('sub', usable, checkpoints), b.binary('div', usable, int(2))], INT);
  const runLength = lesser(b, records, spare, 'run_length');
  return [runLength, lesser(b, checkpoints, b.binary('sub', usable, runLength), 'checkpoints')];
}

export function declareTape(
  b: Builder,
  contents: Contents,
  shape: TapeShape,
  share: number,
  global: GlobalTape | undefined,
): Tape {
  const { sweep, nameOf } = contents;
  const own = shape.isGlobal ? global : undefined;
  const slotsFor = (count: number) => own?.slots ?? localSlots(b, count);
  const recorded = declareRows(b, slotsFor(shape.records), contents.recorded, nameOf, 'tape');
  const computed = declareRows(b, slotsFor(shape.records), contents.computed, nameOf, 'tape');
  const count = slotCount(shape);
  const memory = contents.memory.map(({ saveStrategy }) =>
    saveStrategy.declare(b, { slots: slotsFor(count), count, share, global }),
  );
  const saveMemory = (slot: Operand) => memory.forEach((storage) => storage.save(slot));
  function loadMemory(slot: Operand): void {
    // Other threads may still be saving the cells that this one is about to put back.
    if (memory.length > 0 && contains(sweep, isBlockBarrier)) b.barrier(widestScopeIn(sweep));
    for (const storage of memory) storage.load(slot);
  }

  function declareCheckpoints(): Checkpoints {
    const [runLength, count] = splitSlots(b, shape, memory);
    const slots = localSlots(b, shape.checkpoints);
    const states = declareRows(b, slots, contents.states, nameOf, 'checkpoint');
    const runOf = slots(INT, 'checkpoint_run');
    // In memory's slots, the checkpoints come after the records.
    const inMemory = (slot: Operand) => b.binary('add', slot, runLength);
    return {
      count,
      runLength,
      save: (slot, run, read) => (b.store(runOf(slot), run), states.save(slot, read), saveMemory(inMemory(slot))),
      runAt: (slot) => b.load(runOf(slot), 'start'),
      load: (slot) => (loadMemory(inMemory(slot)), states.load(slot)),
    };
  }

  return {
    contents,
    memory,
    inverter: declareInverter(b, contents.inverses, sweep.location),
    checkpoints: shape.checkpoints > 0 ? declareCheckpoints() : undefined,
    limit: own?.entries,
    open: (slot, read) => (recorded.save(slot, read), saveMemory(slot)),
    close: computed.save,
    load: (slot) => (loadMemory(slot), [...recorded.load(slot), ...computed.load(slot)]),
  };
}
