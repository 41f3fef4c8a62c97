// An undo log as plain arrays. An entry says which array was written, where, and what was there.
import { placesIn } from '@kerngrad/analysis';
import {
  INT,
  TRUE,
  allOps,
  arrayOf,
  at,
  fromBits,
  int,
  lookup,
  operandOf,
  pointee,
  pointerTo,
  refuse,
  resultOf,
  sameType,
  sizeOf,
  toBits,
  wordOf,
} from '@kerngrad/ir';
import type { Builder, Func, Op, Operand, Target, Type, Value } from '@kerngrad/ir';
import { lowerOps } from './rewrite';

/** The kinds of the entries that are no writes. A write's is the index of its array. */
const BLOCK_BARRIER = -1;
const WARP_BARRIER = -2;

interface LoggedArray {
  readonly root: Value;
  readonly element: Type;
}

const isCall = (op: Op, name: string, log: Operand) =>
  op.kind === 'intrinsic' && op.name === name && operandOf(op) === log;

/** Allocates a log, and gives what stands for each of its intrinsics. */
function openLog(start: Builder, func: Func, log: Value, capacity: number, target: Target) {
  const ops = allOps(func.body);
  const arrays: LoggedArray[] = [];
  const kindOf = new Map(ops.filter((op) => isCall(op, 'log_store', log)).map((op) => [op, numberOf(op)]));
  const barriers = ops.filter((op) => isCall(op, 'log_barrier', log));

  function numberOf(store: Op): number {
    const [root, other] = new Set(placesIn(func)(operandOf(store, 1)).map((place) => place.root.value));
    const element = operandOf(store, 2).type;
    if (!root || other || element.kind !== 'scalar')
      refuse(
        store.location,
        'the adjoint must undo this store, and on this target it needs to know the array',
        'Store to each array in a branch of its own, or use --mode forward.',
      );
    const known = arrays.findIndex((each) => each.root === root && sameType(each.element, element));
    return known < 0 ? arrays.push({ root, element }) - 1 : known;
  }

  const word = wordOf(Math.max(sizeOf(target.maskType), ...arrays.map(({ element }) => sizeOf(element))));
  const kinds = start.alloc(arrayOf(INT, capacity), 'undo_array');
  const indices = start.alloc(arrayOf(INT, capacity), 'undo_index');
  const words = start.alloc(arrayOf(word, capacity), 'undo_bits');
  const size = start.alloc(INT, 'undo_count');
  start.store(size, int(0));
  const first = (b: Builder, { root, element }: LoggedArray) => b.convert(root, pointerTo(element));

  function append(b: Builder, kind: number, index: Operand, bits: Operand): Operand {
    const count = b.load(size);
    const hasRoom = b.binary('lt', count, int(capacity));
    b.when(hasRoom, () => {
      b.store(b.element(kinds, count), int(kind));
      b.store(b.element(indices, count), index);
      b.store(b.element(words, count), b.convert(bits, word));
      b.store(size, b.binary('add', count, int(1)));
    });
    return hasRoom;
  }

  /** A store that changes nothing is left out, so that of several threads storing one value only the first undoes it. */
  function store(b: Builder, op: Op): Operand {
    const kind = lookup(kindOf, op);
    const array = at(arrays, kind);
    const address = b.convert(operandOf(op, 1), pointerTo(array.element));
    const old = toBits(b, b.load(address), word);
    const changes = b.binary('ne', old, toBits(b, operandOf(op, 2), word));
    const logged = b.region(() => [append(b, kind, b.convert(b.binary('sub', address, first(b, array)), INT), old)]);
    return at(b.branch(changes, logged, { ops: [], yields: [TRUE] }), 0);
  }

  /** The outer loop passes one barrier on each iteration, so that threads meet there whatever they undo between. */
  function undo(b: Builder, until: Operand): void {
    const hasEntries = () => b.binary('gt', b.load(size), until);
    const last = (array: Operand) => b.load(b.element(array, b.binary('sub', b.load(size), int(1))));
    const pop = () => b.store(size, b.binary('sub', b.load(size), int(1)));
    const ifKind = (kind: number, fill: () => unknown) =>
      arrays.length === 1 && kind >= 0 ? fill() : b.when(b.binary('eq', last(kinds), int(kind)), fill);
    const repeat = (test: () => Operand, body: () => unknown) => b.loop([], [], test, () => (body(), []));
    function restore(): void {
      arrays.forEach((array, kind) =>
        ifKind(kind, () => b.store(b.offset(first(b, array), last(indices)), fromBits(b, last(words), array.element))),
      );
      pop();
    }
    if (barriers.length === 0) return void repeat(hasEntries, restore);
    const isWrite = () => b.region(() => [b.binary('ge', last(kinds), int(0))]);
    const hasWrite = () => at(b.branch(hasEntries(), isWrite(), { ops: [], yields: [b.not(TRUE)] }), 0);
    repeat(hasEntries, () => {
      repeat(hasWrite, restore);
      b.when(hasEntries(), () => {
        if (barriers.some(({ operands }) => operands.length === 1)) ifKind(BLOCK_BARRIER, () => b.barrier());
        if (barriers.some(({ operands }) => operands.length > 1))
          ifKind(WARP_BARRIER, () =>
            b.add({ kind: 'barrier', scope: 'warp', operands: [b.convert(last(words), target.maskType)] }),
          );
        pop();
      });
    });
  }

  return (b: Builder, op: Op): Operand[] => {
    if (isCall(op, 'log_store', log)) return [store(b, op)];
    if (isCall(op, 'log_size', log)) return [b.load(size)];
    if (isCall(op, 'log_undo', log)) return (undo(b, operandOf(op, 1)), []);
    const [, mask] = op.operands;
    return [append(b, mask ? WARP_BARRIER : BLOCK_BARRIER, int(0), mask ?? int(0))];
  };
}

export function lowerUndoLogs(func: Func, target: Target): Func {
  const logs = new Map<Operand | undefined, ReturnType<typeof openLog>>();
  return lowerOps(func, (b, op) => {
    if (op.kind === 'intrinsic') return logs.get(op.operands[0])?.(b, op);
    const type = op.kind === 'alloc' ? pointee(resultOf(op)) : undefined;
    const capacity = type?.kind === 'opaque' ? /^UndoLog<(\d+)>$/.exec(type.name)?.[1] : undefined;
    if (capacity === undefined) return undefined;
    logs.set(resultOf(op), openLog(b, func, resultOf(op), Number(capacity), target));
    return [];
  });
}
