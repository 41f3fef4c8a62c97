// Loads, stores, atomic updates and asynchronous copies. Hints to the caches are dropped.
import { BOOL, FENCE, UNSIGNED, at, constant, isFloat, isSigned, sizeOf, zeroOf } from '@kerngrad/ir';
import type { AtomicOperation, Builder, Operand, Type } from '@kerngrad/ir';
import { itemsOf, numbersIn, typeNamed, type Instruction } from './parse';
import type { Lowering } from './registers';

const SPACES = 'global|shared(::cta)?|local';
const HINTS = 'nc|c[agsv]|lu|wb|wt|weak|L[12]::\\w+|v[24]';
/** An access with one of these is meant to meet those of other threads. */
const ORDERS = 'volatile|relaxed|acquire|release|cta|gpu|sys';
const hasOnly = ({ modifiers }: Instruction, ...patterns: string[]) =>
  modifiers.every((each) => new RegExp(`^(${patterns.join('|')})$`).test(each));

const VECTOR_NAMES: Readonly<Record<string, string>> = {
  'signed char': 'char',
  'unsigned char': 'uchar',
  'unsigned short': 'ushort',
  unsigned: 'uint',
  'long long': 'longlong',
  'unsigned long long': 'ulonglong',
};

/** CUDA's vector of some scalars, which tells the compiler that they are aligned. */
function vectorOf(type: Type, count: number): Type {
  if (count === 1 || type.kind !== 'scalar') return type;
  const fields = [...'xyzw'].slice(0, count).map((name) => ({ name, type }));
  return {
    kind: 'struct',
    name: (VECTOR_NAMES[type.name] ?? type.name) + count,
    fields,
    alignment: Math.min(16, count * sizeOf(type)),
  };
}

const partsAt = (b: Builder, vector: Operand, count: number): Operand[] =>
  count === 1 ? [vector] : [...'xyzw'].slice(0, count).map((field) => b.member(vector, field));

const access: Lowering = (instruction, { b, read, write, address }) => {
  const { opcode, modifiers, types, operands } = instruction;
  if (!/^(ld|ldu|st)$/.test(opcode) || types.length !== 1 || !hasOnly(instruction, SPACES, HINTS, ORDERS)) return false;
  const [place = '', data = ''] = opcode === 'st' ? operands : [operands[1], operands[0]];
  const items = itemsOf(data);
  const type = typeNamed(at(types, 0));
  const isVolatile = modifiers.some((each) => new RegExp(`^(${ORDERS}|cv)$`).test(each));
  const parts = partsAt(b, address(place, vectorOf(type, items.length), isVolatile), items.length);
  const fence = () => b.add({ kind: 'primitive', name: FENCE, spelling: '__threadfence', effect: 'report' });
  if (modifiers.includes('release')) fence();
  if (opcode === 'st') parts.forEach((part, i) => b.store(part, read(at(items, i), type)));
  else parts.map((part) => b.load(part)).forEach((loaded, i) => write(at(items, i), loaded));
  if (modifiers.includes('acquire')) fence();
  return true;
};

const UPDATES: Readonly<Record<string, AtomicOperation>> = {
  add: 'add',
  min: 'min',
  max: 'max',
  and: 'and',
  or: 'or',
  xor: 'xor',
  inc: 'increment',
  dec: 'decrement',
  exch: 'exchange',
  cas: 'compare-exchange',
};

const update: Lowering = (instruction, { b, read, readNumbers, write, address }) => {
  const { name, opcode, modifiers, types, operands } = instruction;
  const [operation] = modifiers.flatMap((each) => UPDATES[each] ?? []);
  const known = [SPACES, 'relaxed|cta|gpu|noftz|v[24]', ...Object.keys(UPDATES)];
  if (!/^(red|atom)$/.test(opcode) || !operation || types.length !== 1 || !hasOnly(instruction, ...known)) return false;
  const [place = '', ...inputs] = operands.slice(opcode === 'atom' ? 1 : 0);
  const { type, count } = numbersIn(at(types, 0));
  if (opcode === 'red' && operation === 'add' && isFloat(type)) {
    const start = address(place, type);
    itemsOf(at(inputs, 0))
      .flatMap((item) => readNumbers(item, at(types, 0)))
      .forEach((number, i) =>
        b.add({ kind: 'accumulate', sharing: 'atomic', operands: [b.offset(start, constant(UNSIGNED, i)), number] }),
      );
    return true;
  }
  const isOdd = sizeOf(type) < 4 || (isFloat(type) && operation !== 'add') || (isSigned(type) && sizeOf(type) === 8);
  if (count > 1 || isOdd || at(inputs, 0).startsWith('{')) return false;
  const given = [address(place, type), ...inputs.map((each) => read(each, type))];
  const old = b.value({ kind: 'atomic', operation, spelling: name, operands: given }, type);
  if (opcode === 'atom') write(at(operands, 0), old);
  return true;
};

/** The copy may land at any time before it is waited for, so it is made at once. */
const copy: Lowering = ({ name, modifiers, operands }, { b, read, address, integerOf, typeOf }) => {
  if (/^cp\.async\.(commit_group|wait_group|wait_all)$/.test(name)) return true;
  const [to = '', from = '', size = '', limit] = modifiers.includes('L2::cache_hint')
    ? operands.slice(0, -1)
    : operands;
  const bytes = Number(integerOf(size));
  if (!/^cp\.async\.c[ag]\.shared(::cta)?\.global/.test(name) || ![4, 8, 16].includes(bytes)) return false;
  const [targets, sources] = [to, from].map((each) =>
    partsAt(b, address(each, vectorOf(UNSIGNED, bytes / 4)), bytes / 4),
  ) as [Operand[], Operand[]];
  const fill = (words: () => Operand[]) => b.block(() => words().forEach((word, i) => b.store(at(targets, i), word)));
  const whole = fill(() => sources.map((source) => b.load(source)));
  if (limit === undefined) {
    whole.ops.forEach(b.keep);
    return true;
  }
  const count =
    typeOf(limit) === BOOL
      ? b.select(read(limit, BOOL), zeroOf(UNSIGNED), constant(UNSIGNED, bytes))
      : read(limit, UNSIGNED);
  const isWhole = b.binary('eq', count, constant(UNSIGNED, bytes));
  const message = 'kerngrad: cp.async copies only some of its bytes; copy all of them or none';
  b.when(b.and(b.not(isWhole), b.binary('ne', count, zeroOf(UNSIGNED))), () => b.add({ kind: 'trap', message }));
  b.branch(
    isWhole,
    whole,
    fill(() => targets.map(() => zeroOf(UNSIGNED))),
  );
  return true;
};

export const MEMORY: readonly Lowering[] = [access, update, copy];
