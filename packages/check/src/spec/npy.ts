import { usageError, type ScalarName } from '@kerngrad/ir';
import { numbersFrom, type Numbers } from '../data/numbers';
import { codecOf } from '../data/scalars';

const DTYPES = new Map<string, ScalarName>(
  Object.entries({
    b1: 'bool',
    i1: 'signed char',
    u1: 'unsigned char',
    i2: 'short',
    u2: 'unsigned short',
    i4: 'int',
    u4: 'unsigned',
    i8: 'long long',
    u8: 'unsigned long long',
    f2: '__half',
    f4: 'float',
    f8: 'double',
  } as const),
);

/** Where the element at `index` in C order lies in an array of Fortran order. */
function fortranIndex(index: number, shape: readonly number[]): number {
  let rest = index;
  return shape.reduceRight((offset, extent) => {
    const coordinate = rest % extent;
    rest = (rest - coordinate) / extent;
    return offset * extent + coordinate;
  }, 0);
}

/** The numbers of a NumPy file, in C order. */
export function parseNpy(file: Buffer, path: string): Numbers {
  const fail = (why: string): never =>
    usageError(`${path} ${why}`, 'write it with numpy.save, from an array of plain numbers');
  if (file.length < 12 || file.toString('latin1', 0, 6) !== '\x93NUMPY') fail('is not a .npy file');
  const start = file[6] === 1 ? 10 + file.readUInt16LE(8) : 12 + file.readUInt32LE(8);
  const header = file.toString('latin1', 8, start);
  const field = (name: string, pattern: string) =>
    new RegExp(`['"]${name}['"]\\s*:\\s*${pattern}`).exec(header)?.[1] ?? fail(`has no plain '${name}' in its header`);

  const dtype = field('descr', `['"]([^'"]*)['"]`);
  const { read } = codecOf(DTYPES.get(dtype.replace(/^[<>|=]/, '')) ?? fail(`holds values of type ${dtype}`));
  const bytes = Number(dtype.slice(-1));
  const shape = (field('shape', String.raw`\(([\d\s,L]*)\)`).match(/\d+/g) ?? []).map(Number);
  const count = shape.reduce((product, extent) => product * extent, 1);
  if (file.length - start !== count * bytes)
    fail(`should hold ${count * bytes} bytes of data, but has ${file.length - start}`);

  const data = Buffer.from(file.subarray(start));
  const isBigEndian = dtype.startsWith('>');
  // Reversing all of it puts each number's bytes in order, and the numbers last to first.
  if (isBigEndian) data.reverse();
  const view = new DataView(data.buffer, data.byteOffset, data.length);
  const isFortran = field('fortran_order', '(True|False)') === 'True';
  return numbersFrom(count, (i) => {
    const index = isFortran ? fortranIndex(i, shape) : i;
    return read(view, bytes * (isBigEndian ? count - 1 - index : index));
  });
}
