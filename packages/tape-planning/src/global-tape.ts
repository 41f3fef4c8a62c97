import {
  INT,
  LONG_LONG,
  VOID,
  constant,
  createBuilder,
  intrinsic,
  mapOps,
  newValue,
  pointerTo,
  scalar,
  sizeOf,
  valueParameter,
} from '@kerngrad/ir';
import type { Builder, Func, IntrinsicName, Operand, Parameter, Type, Value } from '@kerngrad/ir';
import { GLOBAL_OVERFLOW, type Slots } from './slots';

const BYTES = pointerTo(scalar('char'));

/** A function's part of the caller's buffer, as columns that all have the same number of entries. */
export interface GlobalTape {
  readonly entries: Value;
  /** The distance between a thread's entries, in elements. */
  readonly stride: () => Operand;
  /** Takes a new column, and returns the address of this thread's first entry. */
  readonly column: (type: Type, name: string) => Operand;
  readonly slots: Slots;
  /** What to say of a loop that needs more. */
  readonly overflow: string;
  /** Gives the lowered function its parameters, and passes the rest of the buffer to the callees that take one. */
  readonly finish: (func: Func, entryBytesOf: (callee: string) => number) => Func;
}

export function createGlobalTape(b: Builder, owner: Func): GlobalTape {
  const buffer = newValue(pointerTo(VOID), 'tape');
  const entries = newValue(INT, 'tape_entries');
  const isPullback = owner.companion?.purpose === 'pullback';
  let ownBytes = 0;
  const layout = (at: Builder, name: IntrinsicName) => at.value(intrinsic(name, []), LONG_LONG, name);
  const stride = () => layout(b, 'tape_stride');

  /** Where the columns that have been taken so far end. */
  function end(at: Builder): Operand {
    const perByte = at.binary('mul', layout(at, 'tape_stride'), at.convert(entries, LONG_LONG));
    return at.offset(at.convert(buffer, BYTES), at.binary('mul', perByte, constant(LONG_LONG, ownBytes)));
  }

  function column(type: Type, name: string): Operand {
    const operands = [b.convert(end(b), pointerTo(type)), layout(b, 'tape_lane')];
    ownBytes += sizeOf(type);
    return b.value({ kind: 'offset', operands }, pointerTo(type), name);
  }

  function finish(func: Func, entryBytesOf: (callee: string) => number): Func {
    const at = createBuilder(func.location);
    let tapeEntryBytes = ownBytes;
    const body = mapOps(func.body, (op) => {
      if (op.kind !== 'call' || entryBytesOf(op.callee) === 0) return op;
      tapeEntryBytes = Math.max(tapeEntryBytes, ownBytes + entryBytesOf(op.callee));
      at.location = op.location;
      return at.block(() => at.keep({ ...op, operands: [...op.operands, at.convert(end(at), buffer.type), entries] }))
        .ops;
    });
    const companion = func.companion && { ...func.companion, tapeEntryBytes };
    if (isPullback && tapeEntryBytes === 0) return func;
    if (!companion?.public) {
      const added = tapeEntryBytes > 0 ? [buffer, entries].map(valueParameter) : [];
      return { ...func, params: [...func.params, ...added], body, companion };
    }
    const bytes = newValue(scalar('unsigned long long'), 'tape_bytes');
    const added: Parameter[] = [
      { ...valueParameter(buffer), tape: 'buffer' },
      { ...valueParameter(bytes), tape: 'bytes' },
    ];
    const count = intrinsic('tape_entries', [bytes, constant(INT, tapeEntryBytes)]);
    const prologue = at.block(() => at.add({ ...count, results: [entries] }));
    const isResult = ({ passing }: Parameter) => passing === 'result';
    return {
      ...func,
      params: [...func.params.filter((each) => !isResult(each)), ...added, ...func.params.filter(isResult)],
      body: { ops: [...prologue.ops, ...body.ops], yields: body.yields },
      companion,
    };
  }

  const slots: Slots = (type, name) => {
    const first = column(type, name);
    return (slot) => b.offset(first, b.binary('mul', b.convert(slot, LONG_LONG), stride()));
  };
  const overflow = isPullback ? 'overflowed its tape; give the backward a larger workspace' : GLOBAL_OVERFLOW;
  return { entries, stride, column, slots, overflow, finish };
}
