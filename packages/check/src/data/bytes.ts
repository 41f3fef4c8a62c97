import { at, leavesOf, sizeOf, type Type } from '@kerngrad/ir';
import type { Block, Column, Values } from './memory';
import { numbersFrom, numericAt } from './numbers';
import { codecOf } from './scalars';

function placement(column: Column, element: Type) {
  const { type, offset } = at(leavesOf(element), column.leaf);
  return { ...codecOf(type.kind === 'scalar' ? type.name : column.type.name), offset, stride: sizeOf(element) };
}

/** Encodings by their first column's values, as most of a launch's blocks are as in the launch before. */
const encodings = new WeakMap<
  Values,
  { readonly stride: number; readonly of: readonly Values[]; readonly bytes: Uint8Array }
>();

/** The block's bytes with `element` as its type, as far as its columns' values go before they repeat. */
export function encode(block: Block, element: Type, valuesOf: (column: Column) => Values): Uint8Array {
  const all = block.columns.map(valuesOf);
  const stride = sizeOf(element);
  const [first] = all;
  if (!first) return new Uint8Array(block.count * stride);
  const known = encodings.get(first);
  if (known?.stride === stride && known.of.every((values, i) => values === all[i])) return known.bytes;

  const count = all.reduce((most, values) => Math.max(most, values.length), 0);
  const view = new DataView(new ArrayBuffer(count * stride));
  for (const column of block.columns) {
    const { write, offset } = placement(column, element);
    const values = valuesOf(column);
    for (let i = 0; i < count; i++) {
      const value = numericAt(values, i % values.length);
      if (typeof value === 'bigint') view.setBigUint64(offset + i * stride, value, true);
      else write(view, offset + i * stride, value);
    }
  }
  const bytes = new Uint8Array(view.buffer);
  encodings.set(first, { stride, of: all, bytes });
  return bytes;
}

export function decode(column: Column, element: Type, bytes: Uint8Array): Values {
  const { count } = column.block;
  if (element.kind === 'scalar' && element.name === 'double')
    return new Float64Array(bytes.buffer, bytes.byteOffset, count);
  if (element.kind === 'scalar' && element.name === 'float')
    return new Float32Array(bytes.buffer, bytes.byteOffset, count);
  const { read, offset, stride } = placement(column, element);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return numbersFrom(count, (i) => read(view, offset + i * stride));
}

/**
 * A signalling NaN of the type's first float: a stray read of it spoils a result, and even adding zero changes it.
 * As an index it is far out of range.
 */
export function guardFor(element: Type): bigint {
  const names = leavesOf(element).map(({ type }) => (type.kind === 'scalar' ? type.name : ''));
  if (names.includes('double')) return 0x7ff4_0001_7fa0_0001n;
  if (names.includes('__half')) return 0x7d01_7d01_7d01_7d01n;
  return 0x7fa0_7fa1_7fa0_7fa1n;
}
