import {
  BOOL,
  DOUBLE,
  FLOAT,
  INT,
  LONG_LONG,
  UNSIGNED,
  arrayOf,
  at,
  constant,
  int,
  isSigned,
  newValue,
  pointerTo,
  scalar,
  sizeOf,
} from '@kerngrad/ir';
import type { BinaryOperator, Builder, Func, Operand, ScalarName, StructType, Type, Value } from '@kerngrad/ir';
import { expect, test } from 'vitest';
import { emit, func, runOnHost } from './harness';

const BITS = `template <typename T> void bits(T value) {
  unsigned long long word = 0;
  memcpy(&word, &value, sizeof value);
  printf("%d %llx\\n", (int)sizeof value, word);
}`;

const show = (b: Builder, value: Operand) =>
  b.add({ kind: 'primitive', name: 'bits', spelling: 'bits', effect: 'report', operands: [value] });
const run = (published: readonly Func[], main: string, before = '', helpers: readonly Func[] = []) =>
  runOnHost(`${BITS}\n${before}\n${emit(published, helpers)}`, main, ['-Wno-tautological-compare']);

function bitsOf(type: Type, value: number | bigint): string {
  const view = new DataView(new ArrayBuffer(8));
  if (typeof value === 'bigint') view.setBigUint64(0, BigInt.asUintN(8 * sizeOf(type), value), true);
  else if (sizeOf(type) === 4) view.setFloat32(0, value, true);
  else view.setFloat64(0, value, true);
  return `${sizeOf(type)} ${view.getBigUint64(0, true).toString(16)}`;
}

test('a literal has exactly the type and the bits of its constant', () => {
  const reals = [
    0,
    -0,
    1,
    0.1,
    -1 / 3,
    1e21,
    1e-7,
    16777217,
    7.038531e-26,
    1e-45,
    5e-324,
    3.4028235e38,
    Infinity,
    -Infinity,
    NaN,
  ];
  const scattered = Array.from({ length: 200 }, (_, i) => Math.sin(i + 1) * 10 ** ((i % 70) - 35));
  const integers: ScalarName[] = [
    'signed char',
    'unsigned short',
    'int',
    'unsigned',
    'long',
    'long long',
    'unsigned long long',
  ];
  const cases: [Type, number | bigint][] = [
    ...[FLOAT, DOUBLE].flatMap((type) => [...reals, ...scattered].map((value): [Type, number] => [type, value])),
    ...integers.map(scalar).flatMap((type) => {
      const sign = 1n << BigInt(8 * sizeOf(type) - 1);
      return [0n, 1n, -1n, sign, sign - 1n].map((value): [Type, bigint] => [type, value]);
    }),
  ];
  const literals = func('f', [], (b) => void cases.forEach(([type, value]) => show(b, constant(type, value))));
  expect(run([literals], 'f();')).toEqual(cases.map(([type, value]) => bitsOf(type, value)));
});

test('leaving out a cast or a pair of parentheses never changes a result', () => {
  const types = [scalar('unsigned char'), INT, UNSIGNED, LONG_LONG, scalar('unsigned long'), FLOAT, DOUBLE];
  const spelled = (type: Type) => (type.kind === 'scalar' ? type.name : '');
  const operators: [BinaryOperator, string][] = [
    ['sub', '-'],
    ['div', '/'],
    ['lt', '<'],
  ];
  const functions: Func[] = [];
  const reference: string[] = [];
  for (const [i, from] of types.entries()) {
    for (const [j, to] of types.entries()) {
      if (j === 0) continue;
      const a = newValue(from, 'a');
      const c = newValue(to, 'c');
      const cast = `(${spelled(to)})a`;
      const lines: string[] = [];
      functions.push(
        func(`f${i}_${j}`, [a, c], (b) => {
          for (const [operator, symbol] of operators) {
            const both = b.binary(operator, b.convert(a, to), b.convert(a, to));
            const right = b.binary(operator, c, b.binary('sub', b.convert(a, to), constant(to, 2)));
            const left = b.binary(operator, b.convert(a, to), constant(to, 3));
            for (const value of [both, right, left]) show(b, value);
            lines.push(`bits(${cast} ${symbol} ${cast}); bits(c ${symbol} (${cast} - (${spelled(to)})2));`);
            lines.push(`bits(${cast} ${symbol} (${spelled(to)})3);`);
          }
          return [];
        }),
      );
      reference.push(`void g${i}_${j}(${spelled(from)} a, ${spelled(to)} c) { ${lines.join(' ')} }`);
    }
  }
  const calls = (prefix: string) =>
    functions
      .map(
        ({ name, params }) => `${prefix}${name.slice(1)}(${isSigned(at(params, 0).value.type) ? -16777217 : 201}, 7);`,
      )
      .join(' ');
  const lines = run(functions, `${calls('f')} ${calls('g')}`, reference.join('\n'));
  expect(lines).toHaveLength(2 * 9 * functions.length);
  expect(lines.slice(0, lines.length / 2)).toEqual(lines.slice(lines.length / 2));
});

test('calls keep their order, their laziness and their several results', () => {
  const next = (b: Builder) => b.value({ kind: 'primitive', name: 'next', spelling: 'next', effect: 'unknown' }, INT);
  const x = newValue(INT, 'x');
  const y = newValue(INT, 'y');
  const swap = func('swap', [x, y], () => [y, x]);
  const f = func('f', [], (b) => {
    const first = next(b);
    const second = next(b);
    show(b, b.binary('sub', second, first));
    const skipped = next(b);
    show(b, b.select(b.binary('lt', first, int(0)), skipped, int(7)));
    const p = newValue(INT, 'x');
    const q = newValue(INT, 'y');
    b.add({ kind: 'call', callee: 'swap', operands: [next(b), second], results: [p, q] });
    const state = newValue(INT, 'x');
    const drawn = newValue(INT);
    b.add({
      kind: 'primitive',
      name: 'draw',
      spelling: 'draw',
      effect: 'none',
      updates: [0],
      operands: [p, p],
      results: [drawn, state],
    });
    for (const value of [q, drawn, state]) show(b, value);
    b.add({ kind: 'trap', message: '100% "done"??!\\' });
    return [];
  });
  const before =
    'int next() { static int n; return ++n; }\nint draw(int* state, const int& k) { *state *= 3; return *state + k; }';
  expect(run([f], 'f();', before, [swap])).toEqual(['4 1', '4 7', '4 4', '4 8', '4 6', '100% "done"??!\\']);
});

test('objects that C++ would not let appended code declare or open are still reached', () => {
  const fields = [
    { name: 'tag', type: BOOL, hidden: true },
    { name: 'v', type: arrayOf(DOUBLE, 2), hidden: true },
  ];
  const guardedType: StructType = { kind: 'struct', name: 'Guarded', fields, declarable: false };
  const closure: StructType = { kind: 'struct', name: '(lambda at 3:4)', fields, declarable: false };
  const given: Value = newValue(pointerTo(guardedType), 'given');
  const f = func('f', [given], (b) => {
    const objects = [b.alloc(guardedType, 'copy'), b.alloc(closure, 'closure'), given];
    const path = ['v', 1];
    objects.reduce(
      (from, to) => (b.store(b.leaf(to, path), b.binary('mul', b.load(b.leaf(from, path)), constant(DOUBLE, 2))), to),
      given,
    );
    return [];
  });
  const before =
    'class Guarded { bool tag; double v[2]; public: Guarded(double x) : tag(), v{0, x} {} double get() { return v[1]; } };';
  expect(run([f], 'Guarded g(1.5); f(&g); bits(g.get());', before)).toEqual([bitsOf(DOUBLE, 12)]);
});

test('names avoid keywords, macros, callees and one another', () => {
  const names = ['new', 'bits', 'LIMIT', 't1', 'float3', 'x', 'x', 'x_2', '2nd'];
  const input = newValue(INT, 'x');
  const f = func('f', [input], (b) => {
    const values = [...names, undefined].map((name, i) => b.binary('div', input, int((i + 1) ** 2), name));
    for (const value of [...values, ...values]) show(b, value);
    return [];
  });
  const expected = Array.from({ length: 10 }, (_, i) => bitsOf(INT, BigInt(Math.trunc(1000 / (i + 1) ** 2))));
  expect(runOnHost(`${BITS}\n#define LIMIT 3\n${emit([f], [], ['LIMIT'])}`, 'f(1000);')).toEqual([
    ...expected,
    ...expected,
  ]);
});

test('a very long function, and a very long expression, are printed whole', () => {
  const x = newValue(UNSIGNED, 'x');
  const chain = (name?: string) =>
    func('f', [x], (b) => {
      let value: Operand = x;
      for (let i = 0; i < 30_000; i++) {
        b.location = { ...b.location, line: i + 1 };
        value = b.binary(i % 2 ? 'xor' : 'add', value, constant(UNSIGNED, i), name);
      }
      return [value];
    });
  expect(emit([chain('x')]).match(/^ {2}(x [+^]=|return x \^) \d+;$/gm)).toHaveLength(30_000);
  const unnamed = emit([chain()]);
  expect(unnamed.match(/ [+^]\s/g)).toHaveLength(30_000);
  expect(Math.max(...unnamed.split('\n').map((line) => line.length))).toBeLessThanOrEqual(110);
});
