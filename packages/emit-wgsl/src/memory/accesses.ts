// One access to one array, in terms of its cells.
import {
  BOOL,
  FLOAT,
  INT,
  TRUE,
  UNSIGNED,
  at,
  constant,
  derivativeType,
  fromBits,
  int,
  isFloat,
  lowBits,
  newValue,
  refuse,
  sameType,
  sizeOf,
  toBits,
  unsignedOf,
  zeroOf,
} from '@kerngrad/ir';
import type { AtomicOperation, Builder, Op, Operand, Type } from '@kerngrad/ir';
import { WORD_BYTES, heldAs, isAtomicAccess, type MemoryArray } from './arrays';

const LONG_WORD = unsignedOf(8);

const recast = (b: Builder, value: Operand, type: Type): Operand =>
  sameType(value.type, type) ? value : fromBits(b, toBits(b, value), type);

/** Two words as a 64-bit integer, and the way back. */
export const joinWords = (b: Builder, low: Operand, high: Operand): Operand => {
  const [lower = low, upper = high] = [low, high].map((word) => b.convert(b.convert(word, UNSIGNED), LONG_WORD));
  return b.binary('or', lower, b.binary('shl', upper, int(32)));
};
export const splitWords = (b: Builder, whole: Operand, type: Type): [low: Operand, high: Operand] => [
  b.convert(whole, type),
  b.convert(b.binary('shr', whole, int(32)), type),
];

/** What an atomic update leaves in memory. */
function updated(b: Builder, operation: AtomicOperation, old: Operand, [x = old, y = x]: readonly Operand[]): Operand {
  const wide = (value: Operand) =>
    b.convert(value, isFloat(old.type) ? derivativeType(old.type) : sizeOf(old.type) < 4 ? INT : old.type);
  const one = constant(old.type, 1);
  const zero = zeroOf(old.type);
  switch (operation) {
    case 'add':
    case 'sub':
    case 'and':
    case 'or':
    case 'xor':
      return b.convert(b.binary(operation, wide(old), wide(x)), old.type);
    case 'min':
    case 'max':
      return b.convert(
        b.math((isFloat(old.type) ? 'f' : '') + operation, [wide(old), wide(x)], wide(old).type),
        old.type,
      );
    case 'increment':
      return b.select(b.binary('ge', old, x), zero, b.binary('add', old, one));
    case 'decrement':
      return b.select(b.or(b.binary('eq', old, zero), b.binary('gt', old, x)), x, b.binary('sub', old, one));
    case 'exchange':
      return x;
    case 'compare-exchange':
      return b.select(b.binary('eq', toBits(b, old), toBits(b, x)), y, old);
  }
}

/** The number of a `type` at an `index`, which counts in `unit` bytes. */
function placeIn(b: Builder, array: MemoryArray, type: Type, index: Operand, unit: number) {
  const { value, cell, isTyped, isScalar } = array;
  const perWord = WORD_BYTES / unit;
  const scaled = (operator: 'shr' | 'mul', by: number) => b.binary(operator, index, int(by));
  const first = isTyped || perWord === 1 ? index : scaled('shr', Math.log2(perWord));
  const indices = (next = false) => (isScalar ? [] : [next ? b.binary('add', first, int(1)) : first]);
  const loadCell = (next = false, name?: string) =>
    b.value({ kind: 'load', operands: [value, ...indices(next)] }, cell, name);
  const storeCell = (bits: Operand, next = false) =>
    b.add({ kind: 'store', operands: [value, bits, ...indices(next)] });

  const isPart = !isTyped && sizeOf(type) < WORD_BYTES;
  const isPair = !isTyped && sizeOf(type) > WORD_BYTES;
  const shift = () => b.binary('mul', b.binary('and', index, int(perWord - 1)), int(8 * unit));
  const extract = (word: Operand) =>
    isPart ? fromBits(b, b.binary('shr', word, shift()), type) : recast(b, word, type);
  function insert(word: Operand, part: Operand): Operand {
    if (!isPart) return recast(b, part, cell);
    const mask = b.binary('shl', constant(UNSIGNED, lowBits(8 * sizeOf(type))), shift());
    return b.binary('or', b.binary('and', word, b.unary('bitnot', mask)), b.binary('shl', toBits(b, part), shift()));
  }

  /** Tries until no other thread has changed the word in between. */
  function updateAtomically(change: (old: Operand) => Operand): Operand {
    const word = newValue(cell, 'seen');
    const hasChanged = newValue(BOOL, 'changed');
    const attempt = () => {
      const operands = [value, word, insert(word, change(extract(word))), ...indices()];
      const found = b.value({ kind: 'atomic', operation: 'compare-exchange', operands }, cell, 'found');
      return [found, b.binary('ne', toBits(b, found), toBits(b, word))];
    };
    return extract(
      at(
        b.loop([word, hasChanged], [loadCell(), TRUE], () => hasChanged, attempt),
        0,
      ),
    );
  }

  function store(stored: Operand): void {
    if (isPair) splitWords(b, toBits(b, stored), UNSIGNED).forEach((word, i) => storeCell(word, i === 1));
    else if (isPart && array.word) updateAtomically(() => stored);
    else storeCell(insert(isPart ? loadCell() : stored, stored));
  }

  function load(name?: string): Operand {
    if (isPair) return fromBits(b, joinWords(b, loadCell(), loadCell(true)), type);
    return extract(loadCell(false, sameType(cell, type) && !isPart ? name : undefined));
  }
  return { indices, load, store, updateAtomically, isPart, isPair };
}

/** WGSL has it, or a function for each array gives it. */
const isDirect = (operation: AtomicOperation, type: Type, cell: Type) =>
  sameType(type, FLOAT) && operation === 'add'
    ? true
    : sameType(type, cell) &&
      (isFloat(type) ? ['exchange', 'compare-exchange'].includes(operation) : !operation.endsWith('crement'));

/** Adds the access `op` to one array, and gives its results. `values` are its operands after the address. */
export function access(
  b: Builder,
  op: Op,
  values: readonly Operand[],
  place: { readonly array: MemoryArray; readonly index: Operand; readonly unit: number },
): readonly Operand[] {
  const { array, index, unit } = place;
  const type = heldAs(op);
  const { indices, load, store, updateAtomically, isPart, isPair } = placeIn(b, array, type, index, unit);
  const name = op.results[0]?.name;
  if (op.kind === 'load') return [load(name)];
  if (op.kind === 'store') return (store(at(values, 0)), []);
  const operands = [array.value, ...values, ...indices()];
  if (op.kind === 'primitive') return [b.value({ ...op, operands }, type, name)];

  const operation = op.kind === 'atomic' ? op.operation : 'add';
  const change = (old: Operand) => updated(b, operation, old, values);
  const giving = (old: Operand) => (op.results.length > 0 ? [old] : []);
  if (!isAtomicAccess(op) || array.root.alloc?.space === 'private') {
    if (op.kind === 'accumulate' && sameType(array.cell, type) && sizeOf(type) === WORD_BYTES && !array.word)
      return (b.add({ kind: 'accumulate', sharing: 'plain', operands }), []);
    const old = load();
    store(change(old));
    return giving(old);
  }
  if (isPair) refuse(op.location, 'WGSL has no atomics on 64 bits', 'Use a 32-bit integer.');
  if (isPart || !isDirect(operation, type, array.cell)) return giving(updateAtomically(change));
  if (op.kind === 'atomic') return [b.value({ kind: 'atomic', operation, operands }, type, name)];
  return (b.keep({ ...op, operands }), []);
}
