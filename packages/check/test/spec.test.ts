import { CompileError } from '@kerngrad/ir';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseSpec, setUp, unusedArguments, type Spec } from '../src';
import { fillMemory } from '../src/data/fill';
import { numericAt } from '../src/data/numbers';
import { rounder } from '../src/data/scalars';
import { promoteText } from '../src/run/promote';
import { parseNpy } from '../src/spec/npy';
import { subjectNamed } from './hand-written';

const subject = subjectNamed('f');

/** The values of `x`, and the launch. */
function apply(spec: Spec) {
  const { memory, args, shape } = setUp(subject, {
    grid: '1',
    block: '1',
    ...spec,
    args: { n: '4', '*': '[n]', ...spec.args },
  });
  const [, values = []] =
    [...fillMemory(memory, { args, seed: '', periodic: false })].find(([column]) => column.name === 'x') ?? [];
  return { x: [...values], shape };
}

/** The first diagnostic's message and remedy. Any other exception goes on. */
function complaint(work: () => unknown): string | undefined {
  try {
    work();
    return undefined;
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    const { location, message, remedy } = error.diagnostics[0] ?? {};
    return `${location?.line ?? ''}: ${message}; ${remedy ?? ''}`;
  }
}

describe('arguments', () => {
  it.each([
    ['1, 2.5, -3e1', [1, 2.5, -30]],
    ['[n] 7, 8', [7, 8, 7, 8]],
    ['[n - 1] i < 2 ? 1 << i : -n % 3', [1, 2, -1]],
    ['[(n + 3) / 4] 2 - 3 - 4 * floor(1.5) + 0x10', [11]],
    ['[2] 1..1', [1, 1]],
    ['[0]', []],
  ])('%s', (x, expected) => expect(apply({ args: { x } }).x).toEqual(expected));

  it('draws each component from its own range', () => {
    const { x } = apply({ args: { x: '[400] 1..2, -.5..0' } });
    expect(x.every((value, i) => (i % 2 ? value >= -0.5 && value < 0 : value >= 1 && value < 2))).toBe(true);
    expect(new Set(x).size).toBe(400);
  });

  it('computes the launch from them', () => {
    expect(apply({ grid: 'ceil(n / 3), 5', block: '2,3,n', sharedBytes: '8*n' }).shape).toEqual({
      grid: [2, 5, 1],
      block: [2, 3, 4],
      sharedBytes: 32,
    });
  });

  it('shows all that is missing, as flags to type', () => {
    expect(complaint(() => setUp(subject, {}))).toMatch(
      /--grid 1 --block 128 --arg 'x=\[100\] -1..1' --arg 'y=\[100\] -1..1' --arg n=100/,
    );
  });

  it.each<[Spec, RegExp]>([
    [{ args: { x: '[n] 2..1' } }, /range of x, 2..1, is empty/],
    [{ args: { x: '[m]' } }, /value of x, '\[m\]', uses m.*--arg m=/],
    [{ args: { n: 'n + 1' } }, /in terms of itself/],
    [{ args: { x: '[n] 1 2' } }, /has '2' where an operator/],
    [{ args: { x: '[2] 1, 2, 3' } }, /room for 2 numbers, but is given 3/],
    [{ args: { x: '[-1]' } }, /length of x is -1/],
    [{ args: { n: '3e9', '*': '[1]' } }, /cannot hold 3000000000/],
    [{ args: { n: '(1 << 60) + 1', '*': '[1]' } }, /cannot hold 1152921504606846977/],
    [{ args: { n: '2.5' } }, /cannot hold 2.5/],
    [{ args: { n: '[3] 1', '*': '[1]' } }, /n is not an array/],
    [{ args: { n: 'null', '*': '[1]' } }, /n is not an array/],
    [{ args: { x: 'absent.npy' } }, /cannot read absent.npy/],
    [{ args: { x: '&z' } }, /no array of double/],
    [{ block: '64, 32' }, /more than 1024 threads/],
    [{ grid: '0' }, /grid size is 0/],
  ])('rejects %j', (spec, message) => expect(complaint(() => apply(spec))).toMatch(message));

  it('finds names that nothing uses', () => {
    expect(unusedArguments({ grid: 'rows', args: { rows: '2', n: '3', nn: '4' } }, new Set(['n']))).toEqual(['nn']);
  });

  it('gives a result or a message for any text', () => {
    const pieces = fc.constantFrom(...'[ ] ( ) , .. ? : - * / % < n i 1 0.5 1e999 min & . é'.split(' '), ' ');
    const texts = fc.string({ unit: pieces, maxLength: 8 });
    fc.assert(
      fc.property(texts, (x) => !/undefined/.test(complaint(() => apply({ args: { x } })) ?? '')),
      { numRuns: 2000, seed: 1 },
    );
    expect(complaint(() => apply({ args: { x: '('.repeat(1e5) } }))).toMatch(/so long an expression/);
  });
});

describe('spec files', () => {
  it('reads JSON with comments, lists and numbers', () => {
    const text =
      '{ version: 1, // the only one\n "wrt": "a, b", block: [16, 16], args: { n: 3, x: [[1, 2], [3, 4]], y: [5] }, }';
    expect(parseSpec(text, 's.json')).toEqual({
      wrt: ['a', 'b'],
      block: '16, 16',
      args: { n: '3', x: '1, 2, 3, 4', y: '[1] 5' },
    });
  });

  it.each([
    ['{}', /add "version": 1/],
    ['{"version": 2}', /version 1, not 2/],
    ['{"version": 1,\n"blocks": 2}', /^2: unknown field 'blocks'/],
    ['{"version": 1,\n\n"trials": 0}', /^3: trials must be/],
    ['{"version": 1,\n"grid" 2}', /^2: this is not JSON/],
    ['[]', /one object/],
    ['{"version": 1,\n"kernel": " "}', /^2: kernel must be a function's name/],
  ])('rejects %s', (text, message) => expect(complaint(() => parseSpec(text, 's.json'))).toMatch(message));
});

describe('.npy files', () => {
  function npy(descr: string, fortran: string, shape: string, data: ArrayBufferView): Buffer {
    const header = `{'descr': '${descr}', 'fortran_order': ${fortran}, 'shape': ${shape}, }\n`;
    return Buffer.concat([
      Buffer.from('\x93NUMPY\x01\x00', 'latin1'),
      Buffer.of(header.length, 0),
      Buffer.from(header),
      Buffer.from(data.buffer),
    ]);
  }
  const matrix = npy('<f8', 'True', '(2, 3)', Float64Array.of(1, 4, 2, 5, 3, 6));

  it('reads either order of bytes and of axes', () => {
    expect([...parseNpy(matrix, 'a.npy')]).toEqual([1, 2, 3, 4, 5, 6]);
    expect([...parseNpy(npy('>i2', 'False', '(2,)', Uint8Array.of(1, 0, 255, 254)), 'a.npy')]).toEqual([256, -2]);
    expect([...parseNpy(npy('<f2', 'False', '()', Uint16Array.of(0xbe00)), 'a.npy')]).toEqual([-1.5]);
  });

  it('keeps every digit of a 64-bit integer', () => {
    const integers = BigInt64Array.of(2n ** 53n + 1n, -3n, -(2n ** 63n) + 1n);
    const read = parseNpy(npy('<i8', 'False', '(3,)', integers), 'a.npy');
    expect([0, 1, 2].map((i) => BigInt(numericAt(read, i)))).toEqual([...integers]);
  });

  it('rejects other types and every truncation', () => {
    expect(complaint(() => parseNpy(npy('<c8', 'False', '(1,)', new Float32Array(2)), 'a.npy'))).toMatch(/type <c8/);
    for (let end = 0; end < matrix.length; end++)
      expect(complaint(() => parseNpy(matrix.subarray(0, end), 'a.npy'))).toMatch(/a\.npy/);
  });
});

it('rounds to 16-bit types', () => {
  expect([0.1, -65504, 1e5, 6e-8, 0].map(rounder('__half'))).toEqual([0.0999755859375, -65504, Infinity, 2 ** -24, 0]);
  expect(rounder('__nv_bfloat16')(Math.PI)).toBe(3.140625);
});

it('promotes types, functions and literals, and nothing else', () => {
  expect(promoteText('float3 f(float a) { return __expf(a) * erff(1e-3f) + erf(.5F) + 0x1f + floaty("float"); }')).toBe(
    'kerngrad_float3 f(double a) { return exp(a) * erf(((double)1e-3f)) + erf(((double).5F)) + 0x1f + floaty("float"); }',
  );
});

it('keeps the float form of a function that also has one for double', () => {
  const twins = '__device__ double f(double v) { return 1; } __device__ float f(float v) { return 2; }';
  const apart = 'namespace a { __device__ double f(double v) { return 3; } }';
  expect(promoteText(twins + apart).trim()).toBe(`__device__ double f(double v) { return 2; }${apart}`);
});
