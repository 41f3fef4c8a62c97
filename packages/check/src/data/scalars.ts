import { isSigned, scalar, sizeOf, type ScalarName } from '@kerngrad/ir';
import { exactly, type Numeric } from './numbers';

/** How a scalar type is held in memory. */
export interface Codec {
  readonly read: (view: DataView, offset: number) => Numeric;
  readonly write: (view: DataView, offset: number, value: number) => void;
}

/** A 16-bit float with this many fraction bits. */
function narrowCodec(fractionBits: number): Codec {
  const one = 1 << fractionBits;
  const infinity = 0x8000 - one;
  const lowest = 2 - (1 << (14 - fractionBits));
  return {
    read: (view, offset) => {
      const bits = view.getUint16(offset, true);
      const field = (bits & 0x7fff) >> fractionBits;
      const fraction = bits & (one - 1);
      const finite = (field ? one + fraction : fraction) * 2 ** (Math.max(field - 1, 0) + lowest - fractionBits);
      const size = (bits & infinity) !== infinity ? finite : fraction ? NaN : Infinity;
      return bits & 0x8000 ? -size : size;
    },
    write: (view, offset, value) => {
      const exponent = Math.max(lowest, Math.min(200, Math.floor(Math.log2(Math.abs(value)))));
      const bits = (exponent - lowest) * one + Math.round(Math.abs(value) * 2 ** (fractionBits - exponent));
      const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
      view.setUint16(offset, Number.isNaN(value) ? 0x7fff : sign | Math.min(bits, infinity), true);
    },
  };
}

const FLOATS: Partial<Record<ScalarName, Codec>> = {
  double: {
    read: (view, at) => view.getFloat64(at, true),
    write: (view, at, value) => view.setFloat64(at, value, true),
  },
  float: {
    read: (view, at) => view.getFloat32(at, true),
    write: (view, at, value) => view.setFloat32(at, value, true),
  },
  __half: narrowCodec(10),
  __nv_bfloat16: narrowCodec(7),
};

export function codecOf(name: ScalarName): Codec {
  const float = FLOATS[name];
  if (float) return float;
  const bytes = sizeOf(scalar(name));
  const family = isSigned(scalar(name)) ? 'Int' : 'Uint';
  if (bytes === 8) {
    return {
      read: (view, at) => exactly(view[`getBig${family}64`](at, true)),
      write: (view, at, value) => view.setBigUint64(at, BigInt(value), true),
    };
  }
  const bits = bytes === 1 ? 8 : bytes === 2 ? 16 : 32;
  const get = `get${family}${bits}` as const;
  const set = `set${family}${bits}` as const;
  return { read: (view, at) => view[get](at, true), write: (view, at, value) => view[set](at, value, true) };
}

/** A function that gives the value that a number has once it is stored in the type. */
export function rounder(name: ScalarName): (value: number) => number {
  if (name === 'double') return (value) => value;
  if (name === 'float') return Math.fround;
  if (name === 'int') return (value) => value | 0;
  const { read, write } = codecOf(name);
  const cell = new DataView(new ArrayBuffer(8));
  return (value) => {
    write(cell, 0, value);
    return Number(read(cell, 0));
  };
}
