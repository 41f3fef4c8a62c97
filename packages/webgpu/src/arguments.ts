// Checks what a caller passes, and packs the scalars.
import type { DataArgument } from '@kerngrad/codegen';
import type { Merges } from './in-place';
import { nameOf, type WgslArgument, type WgslKernel } from './manifest';

/** A typed array is copied to the device, and back if the kernel writes it. A `GPUBuffer` stays there. */
export type ArrayArgument = ArrayBufferView | GPUBuffer | null;

export type Arguments = Readonly<Record<string, number | bigint | boolean | ArrayArgument | undefined>>;

type Data = WgslArgument & DataArgument;

export interface PassedArray {
  readonly entry: Data;
  readonly array: ArrayArgument;
}

const INTEGER_BITS: Readonly<Record<string, number>> = { bool: 1, char: 8, short: 16, int: 32, long: 64 };

const isFloat = (scalar: string) => /float|half/.test(scalar);
const bitsOf = (scalar: string) => INTEGER_BITS[scalar.replace(/.* /, '')] ?? 32;

function writeValue(view: DataView, entry: Data, offset: number, value: unknown): void {
  const { scalar = 'float' } = entry;
  const mismatch = (wanted: string) => new TypeError(`${nameOf(entry)} must be ${wanted}, and is ${String(value)}`);
  if (isFloat(scalar)) {
    if (typeof value !== 'number') throw mismatch('a number');
    return view.setFloat32(offset, value, true);
  }
  const isWhole =
    typeof value === 'bigint' || typeof value === 'boolean' || (typeof value === 'number' && Number.isInteger(value));
  if (!isWhole) throw mismatch('an integer');
  const whole = BigInt(value);
  const fit = /unsigned|bool/.test(scalar) ? BigInt.asUintN : BigInt.asIntN;
  if (fit(bitsOf(scalar), whole) !== whole) throw mismatch(`in the range of ${scalar}`);
  if (bitsOf(scalar) === 64) view.setBigInt64(offset, whole, true);
  else view.setInt32(offset, Number(whole), true);
}

/** A `Uint8Array` may hold the bytes of anything. */
function suits({ scalar }: Data, array: ArrayBufferView): boolean {
  const [, family, bits] = /(Float|Int|Uint)(\d+)/.exec(Object.prototype.toString.call(array)) ?? [];
  if (scalar === undefined || bits === undefined || (family === 'Uint' && bits === '8')) return true;
  if (isFloat(scalar)) return scalar === 'float' ? family === 'Float' && bits === '32' : bits === '16';
  return family !== 'Float' && Number(bits) === Math.max(8, bitsOf(scalar));
}

function checkArray(entry: Data, given: unknown): ArrayArgument {
  if (given === null || (typeof given === 'object' && 'mapAsync' in given)) return given as GPUBuffer | null;
  if (!ArrayBuffer.isView(given)) throw new TypeError(`${nameOf(entry)} must be a typed array, a GPUBuffer or null`);
  if (!suits(entry, given))
    throw new TypeError(`${nameOf(entry)} holds ${entry.scalar}, and cannot be a ${given.constructor.name}`);
  return given;
}

function overlap(a: ArrayArgument, b: ArrayArgument): boolean {
  if (!ArrayBuffer.isView(a) || !ArrayBuffer.isView(b)) return a !== null && a === b;
  return (
    a.buffer === b.buffer && a.byteOffset < b.byteOffset + b.byteLength && b.byteOffset < a.byteOffset + a.byteLength
  );
}

const startsLike = (a: ArrayArgument, b: ArrayArgument) =>
  a === b || (ArrayBuffer.isView(a) && ArrayBuffer.isView(b) && a.buffer === b.buffer && a.byteOffset === b.byteOffset);

const lengthOf = (array: ArrayArgument) => (ArrayBuffer.isView(array) ? array.byteLength : 0);

/** One declaration can stand for two that are alike. Whether the results are then right, the kernel itself tests. */
const canMerge = (a: PassedArray, b: PassedArray) =>
  startsLike(a.array, b.array) &&
  lengthOf(a.array) === lengthOf(b.array) &&
  a.entry.role === b.entry.role &&
  a.entry.type === b.entry.type;

/** Where an array that is written is passed again, the first parameter that writes it stands for the others. */
function mergesOf({ name }: WgslKernel, arrays: readonly PassedArray[]): Merges {
  const merges = new Map<string, string>();
  for (const written of arrays.filter(({ entry }) => entry.access === 'read_write')) {
    if (merges.has(written.entry.name)) continue;
    for (const other of arrays.filter((each) => each !== written && each.entry.access)) {
      if (!overlap(other.array, written.array)) continue;
      if (!canMerge(other, written))
        throw new Error(`${name} needs ${nameOf(other.entry)} and ${nameOf(written.entry)} to be distinct in WGSL`);
      merges.set(other.entry.name, written.entry.name);
    }
  }
  return Object.fromEntries(merges);
}

/** Gives the bytes of the kernel's uniform, the arrays that it uses, and which of those are one. */
export function readArguments(kernel: WgslKernel, given: Arguments, sharedBytes: number) {
  const data = kernel.arguments.filter((entry): entry is Data => 'variable' in entry);
  const names = data.filter(({ role }) => role !== 'shared-bytes').map(nameOf);
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown !== undefined) throw new TypeError(`${kernel.name} has no ${unknown}; it takes ${names.join(', ')}`);

  const scalars = new DataView(new ArrayBuffer(8 * data.length + 16));
  const arrays: PassedArray[] = [];
  for (const entry of data.filter(({ binding, offset }) => binding !== undefined || offset !== undefined)) {
    const value = entry.role === 'shared-bytes' ? sharedBytes : given[nameOf(entry)];
    if (value === undefined && entry.optional) continue;
    if (value === undefined) throw new TypeError(`${kernel.name} needs ${nameOf(entry)}`);
    if (entry.kind === 'buffer') arrays.push({ entry, array: checkArray(entry, value) });
    else writeValue(scalars, entry, entry.offset ?? 0, value);
  }
  for (const { entry, array } of arrays) {
    const identity = array === null ? 0 : 1 + arrays.findIndex((each) => startsLike(each.array, array));
    if (entry.offset !== undefined) scalars.setInt32(entry.offset, identity, true);
  }
  return { scalars: new Uint8Array(scalars.buffer), arrays, merges: mergesOf(kernel, arrays) };
}
