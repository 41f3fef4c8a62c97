// Arithmetic, comparisons, conversions and moves.
import {
  BOOL,
  FLOAT,
  INT,
  PERMUTE_BYTES,
  TO_INTEGER,
  UNSIGNED,
  at,
  constant,
  isBool,
  isFloat,
  isInteger,
  isSigned,
  reinterpret,
  scalar,
  sizeOf,
  unsignedOf,
  zeroOf,
} from '@kerngrad/ir';
import type { BinaryOperator, Builder, Comparison, Operand, Type } from '@kerngrad/ir';
import { callHelper } from './helpers';
import { itemsOf, numbersIn, typeNamed, type Instruction } from './parse';
import type { Lowering } from './registers';

const hasOnly = ({ modifiers }: Instruction, pattern: RegExp) => modifiers.every((each) => pattern.test(each));

/** The rule of each instruction on floats, and the same in C++. */
const FLOAT_OPERATIONS: Readonly<Record<string, readonly [rule: string, portable: string]>> = {
  add: ['add', 'a + b'],
  sub: ['sub', 'a - b'],
  mul: ['mul', 'a * b'],
  div: ['div', 'a / b'],
  fma: ['fma', 'fma(a, b, c)'],
  mad: ['fma', 'fma(a, b, c)'],
  neg: ['neg', '-a'],
  abs: ['fabs', 'fabs(a)'],
  min: ['fmin', 'fmin(a, b)'],
  max: ['fmax', 'fmax(a, b)'],
  rcp: ['rcp', '1 / a'],
  sqrt: ['sqrt', 'sqrt(a)'],
  rsqrt: ['rsqrt', '1 / sqrt(a)'],
  ex2: ['exp2', 'exp2(a)'],
  lg2: ['log2', 'log2(a)'],
  sin: ['sin', 'sin(a)'],
  cos: ['cos', 'cos(a)'],
  tanh: ['tanh', 'tanh(a)'],
};

const slotsFor = (count: number) => Array.from({ length: count + 1 }, (_, i) => `%${i}`).join(', ');

function clamped(b: Builder, { modifiers }: Instruction, number: Operand): Operand {
  const { type } = number;
  if (modifiers.includes('relu')) return b.math('fmax', [number, zeroOf(type)], type);
  if (!modifiers.includes('sat')) return number;
  return b.math('fmin', [b.math('fmax', [number, zeroOf(type)], type), constant(type, 1)], type);
}

/** 16-bit numbers are computed with in float, and rounded once. */
const onFloats: Lowering = (instruction, { b, readNumbers, writeNumbers }) => {
  const { opcode, modifiers, types, operands } = instruction;
  const word = types[0] ?? '';
  const { type, count } = numbersIn(word);
  const [rule, portable] = FLOAT_OPERATIONS[opcode] ?? [];
  if (!rule || !portable || !isFloat(type) || types.length > 1) return false;
  if (!hasOnly(instruction, /^(r[nzmp]|ftz|approx|full|sat|relu)$/)) return false;
  if (new Set(portable.match(/\b[abc]\b/g)).size !== operands.length - 1) return false;
  const wide = sizeOf(type) < 4 ? FLOAT : type;
  const name = [
    opcode,
    ...modifiers.filter((each) => each !== 'sat' && each !== 'relu'),
    wide === type ? word : 'f32',
  ].join('.');
  const inputs = operands.slice(1).map((operand) => readNumbers(operand, word));
  const results = Array.from({ length: count }, (_, i) => {
    const given = inputs.map((numbers) => b.convert(at(numbers, i), wide));
    const result = callHelper(b, { text: `${name} ${slotsFor(given.length)}`, rule, portable }, given, wide);
    return b.convert(clamped(b, instruction, result), type);
  });
  writeNumbers(at(operands, 0), results);
  return true;
};

/** The sign comes first, unlike in C. */
const copySign: Lowering = ({ opcode, types, operands: [to = '', sign = '', size = ''] }, { b, read, write }) => {
  if (opcode !== 'copysign') return false;
  const type = typeNamed(at(types, 0));
  write(to, b.math('copysign', [read(size, type), read(sign, type)], type));
  return true;
};

const INTEGER_OPERATORS: Readonly<Record<string, BinaryOperator>> = {
  add: 'add',
  sub: 'sub',
  mul: 'mul',
  mad: 'mul',
  and: 'and',
  or: 'or',
  xor: 'xor',
  shl: 'shl',
  shr: 'shr',
};

const onIntegers: Lowering = (instruction, { b, read, write, integerOf }) => {
  const { opcode, modifiers, types, operands } = instruction;
  const [to = '', first = '', second = '', third] = operands;
  const type = typeNamed(types[0] ?? '');
  const operator = INTEGER_OPERATORS[opcode];
  if (types.length !== 1 || isFloat(type) || types[0]?.endsWith('x2') || !hasOnly(instruction, /^(lo|wide)$/))
    return false;
  if (opcode === 'not') {
    write(
      to,
      isBool(type) ? b.not(read(first, type)) : b.unary('bitnot', read(first, sizeOf(type) < 4 ? UNSIGNED : type)),
    );
    return true;
  }
  const isShift = operator === 'shl' || operator === 'shr';
  // PTX limits the count, where C++ does not.
  if (!operator || (isShift && (integerOf(second) ?? 64n) >= 8 * sizeOf(type))) return false;
  // Only a right shift needs a sign, and unsigned arithmetic may wrap round.
  const bytes = Math.max(4, sizeOf(type) * (modifiers.includes('wide') ? 2 : 1));
  const signed = scalar(bytes === 8 ? 'long long' : 'int');
  const word = isBool(type) ? type : operator === 'shr' && isSigned(type) ? signed : unsignedOf(bytes);
  const input = (text: string) => b.convert(read(text, type), word);
  const result = b.binary(operator, input(first), isShift ? read(second, INT) : input(second));
  write(to, third === undefined ? result : b.binary('add', result, read(third, word)));
  return true;
};

const permute: Lowering = ({ opcode, modifiers, operands: [to = '', ...inputs] }, { b, read, write, integerOf }) => {
  const selector = integerOf(inputs[2] ?? '');
  if (opcode !== 'prmt' || modifiers.length > 0 || selector === undefined || (selector & 0x8888n) !== 0n) return false;
  const operands = inputs.map((each) => read(each, UNSIGNED));
  write(to, b.math(PERMUTE_BYTES, operands, UNSIGNED, { spelling: '__byte_perm' }));
  return true;
};

const ORDERS: Readonly<Record<string, Comparison>> = {
  eq: 'eq',
  ne: 'ne',
  lt: 'lt',
  le: 'le',
  gt: 'gt',
  ge: 'ge',
  lo: 'lt',
  ls: 'le',
  hi: 'gt',
  hs: 'ge',
};

const compare: Lowering = ({ opcode, modifiers, types, operands }, { b, read, write }) => {
  const [order = '', ...others] = modifiers;
  const [to = '', ...inputs] = operands;
  const type = typeNamed(types[0] ?? '');
  const operator = ORDERS[order.replace(/(?<=..)u$/, '')];
  if (opcode !== 'setp' || !operator || others.length > 0 || to.includes('|') || types[0]?.endsWith('x2')) return false;
  const wide = sizeOf(type) >= 4 ? type : isFloat(type) ? FLOAT : INT;
  const [x, y] = inputs.map((each) => b.convert(read(each, type), wide)) as [Operand, Operand];
  const holds = b.binary(operator, x, y);
  const isOrdered = () => b.and(b.binary('eq', x, x), b.binary('eq', y, y));
  // A NaN makes each comparison false, `ne` too, and each whose name ends in `u` true.
  write(
    to,
    order.length === 3
      ? b.or(holds, b.not(isOrdered()))
      : isFloat(type) && order === 'ne'
        ? b.and(holds, isOrdered())
        : holds,
  );
  return true;
};

const move: Lowering = ({ opcode, types, operands }, { b, read, write, writeNumbers, isReadable }) => {
  const [to = '', from = '', other = '', condition = ''] = operands;
  const type = typeNamed(types[0] ?? '');
  if (opcode === 'selp') {
    write(to, b.select(read(condition, BOOL), read(from, type), read(other, type)));
    return true;
  }
  // An address in shared memory stands for the low bits of the generic one.
  if ((opcode !== 'mov' && opcode !== 'cvta') || types.length !== 1 || !isReadable(from)) return false;
  const size = sizeOf(type) / Math.max(itemsOf(to).length, itemsOf(from).length);
  const part = size === sizeOf(type) ? type : unsignedOf(size);
  if (to.startsWith('{')) {
    const operand = read(from, type);
    itemsOf(to).forEach((each, i) => write(each, reinterpret(b, [{ offset: -i * size, operand }], part)));
  } else {
    writeNumbers(
      to,
      itemsOf(from).map((each) => read(each, part)),
    );
  }
  return true;
};

const TO_WHOLE: Readonly<Record<string, readonly [name: string, mode: string]>> = {
  rni: ['rint', 'rn'],
  rzi: ['trunc', 'rz'],
  rmi: ['floor', 'rd'],
  rpi: ['ceil', 'ru'],
};

/** Keeps ten bits of the fraction. */
export const toTensorFloat = (b: Builder, number: Operand, isRounded: boolean): Operand =>
  callHelper(
    b,
    isRounded
      ? {
          text: '{ .reg .b32 bits; cvt.rna.tf32.f32 bits, %1; mov.b32 %0, bits; }',
          word: 'round_to_tf32',
          rule: 'narrow',
          portable: '__uint_as_float((__float_as_uint(a) + 0x1000) & 0xffffe000)',
        }
      : {
          text: 'and.b32 %0, %1, 0xffffe000',
          word: 'truncate_to_tf32',
          rule: 'narrow',
          portable: '__uint_as_float(__float_as_uint(a) & 0xffffe000)',
        },
    [number],
    FLOAT,
  );

function converted(b: Builder, instruction: Instruction, input: Operand, to: Type): Operand {
  const number = isFloat(input.type) && sizeOf(input.type) < 4 ? b.convert(input, FLOAT) : input;
  const [name, mode] = instruction.modifiers.flatMap((each) => TO_WHOLE[each] ?? []);
  if (!isFloat(number.type)) return b.convert(number, to);
  if (isFloat(to)) return b.convert(clamped(b, instruction, name ? b.math(name, [number], number.type) : number), to);
  const word = `${isSigned(to) ? '' : 'u'}${sizeOf(to) === 8 ? 'll' : 'int'}`;
  return b.math(TO_INTEGER, [number], to, {
    spelling: `__${sizeOf(number.type) === 8 ? 'double' : 'float'}2${word}_${mode}`,
  });
}

const convert: Lowering = (instruction, { b, read, write, writeNumbers }) => {
  const { name, opcode, types, operands } = instruction;
  const [to = '', ...inputs] = operands;
  if (opcode !== 'cvt' || types.length !== 2 || at(types, 1).endsWith('x2')) return false;
  const { type } = numbersIn(at(types, 0));
  const from = typeNamed(at(types, 1));
  if (name === 'cvt.rna.tf32.f32') {
    write(to, toTensorFloat(b, read(at(inputs, 0), FLOAT), true));
    return true;
  }
  const known = isFloat(from) ? /^(rn|r[nzmp]i|sat|relu)$/ : /^rn$/;
  if (types[0] === 'tf32' || !hasOnly(instruction, known) || (isFloat(from) && isInteger(type) && sizeOf(type) < 4))
    return false;
  // Of two numbers, the first goes to the upper half.
  writeNumbers(
    to,
    inputs.toReversed().map((each) => converted(b, instruction, read(each, from), type)),
  );
  return true;
};

export const ARITHMETIC: readonly Lowering[] = [copySign, onFloats, onIntegers, permute, compare, move, convert];
