// What a launch works on is one record: an integer for each thread, the oracle's notes, and then planes of reals. A
// companion has the values and then its shadows, a plane each. Every element has room for a double, and an array of a
// smaller type is packed at the start of its room.
import { codecOf } from '@kerngrad/check';
import { at, scalar, sizeOf, type ScalarName } from '@kerngrad/ir';
import type { Kernel } from './generate/kernel';
import { MAX_THREADS, isNarrow, type RealParameter } from './generate/parameters';
import { ORACLE_NOTES } from './oracle';

export const NOTES_OFFSET = MAX_THREADS / 2;
export const PLANES_OFFSET = NOTES_OFFSET + 2 * Math.ceil(ORACLE_NOTES.length / 2);

export const MARKS = Int32Array.from({ length: MAX_THREADS }, (_, i) => (5 * i + 3) % 8);

export const marksIn = ({ buffer, byteOffset }: Float64Array): Int32Array =>
  new Int32Array(buffer, byteOffset, MAX_THREADS);

/** It is even, so that every plane is aligned for vectors. */
export const planeLength = ({ reals }: Kernel): number =>
  Math.max(...reals.map(({ offset, length }) => offset + length + (length % 2)));

export function newRecord(kernel: Kernel, planes: number): Float64Array {
  const record = new Float64Array(PLANES_OFFSET + planes * planeLength(kernel));
  marksIn(record).set(MARKS);
  return record;
}

/** A plane as doubles, which is how the oracle has it. */
export function planeIn(kernel: Kernel, record: Float64Array, plane: number): Float64Array {
  const length = planeLength(kernel);
  return record.subarray(PLANES_OFFSET + plane * length, PLANES_OFFSET + (plane + 1) * length);
}

export type PlaneKind = 'value' | 'tangent' | 'adjoint' | 'seed' | 'gradient';

/** The adjoint of a 16-bit input receives sums, and so is in float. */
export const isWidened = (kernel: Kernel, parameter: RealParameter, kind: PlaneKind): boolean =>
  kind === 'adjoint' && isNarrow(parameter) && kernel.wrt.includes(parameter.name);

function accessTo(kernel: Kernel, parameter: RealParameter, kind: PlaneKind, plane: Float64Array) {
  const type: ScalarName = isNarrow(parameter) && !isWidened(kernel, parameter, kind) ? kernel.narrow : kernel.real;
  const view = new DataView(plane.buffer, plane.byteOffset + 8 * parameter.offset);
  return { view, bytes: sizeOf(scalar(type)), ...codecOf(type) };
}

/** A companion's record, with each array in its own type. */
export function pack(kernel: Kernel, kinds: readonly PlaneKind[], planes: readonly Float64Array[]): Float64Array {
  const record = newRecord(kernel, kinds.length);
  for (const [number, kind] of kinds.entries()) {
    const numbers = at(planes, number);
    for (const parameter of kernel.reals) {
      const { view, bytes, write } = accessTo(kernel, parameter, kind, planeIn(kernel, record, number));
      for (let i = 0; i < parameter.length; i++) write(view, i * bytes, numbers[parameter.offset + i] ?? NaN);
    }
  }
  return record;
}

export function unpack(kernel: Kernel, kinds: readonly PlaneKind[], record: Float64Array): Float64Array[] {
  return kinds.map((kind, number) => {
    const numbers = new Float64Array(planeLength(kernel));
    for (const parameter of kernel.reals) {
      const { view, bytes, read } = accessTo(kernel, parameter, kind, planeIn(kernel, record, number));
      for (let i = 0; i < parameter.length; i++) numbers[parameter.offset + i] = read(view, i * bytes);
    }
    return numbers;
  });
}
