// What the lanes of a warp do together. The matrix instructions become the shuffles and products that they stand for.
import { DOUBLE, FLOAT, INT, UNSIGNED, at, constant, int, pointerTo, reinterpret, unsignedOf } from '@kerngrad/ir';
import type { Builder, Operand, Shuffle } from '@kerngrad/ir';
import { toTensorFloat } from './arithmetic';
import { itemsOf, numbersIn } from './parse';
import type { Lowering, Registers } from './registers';

const fromLane = (b: Builder, operand: Operand, lane: Operand) =>
  b.value(
    { kind: 'shuffle', mode: 'index', operands: [constant(UNSIGNED, 0xffffffff), operand, lane, int(32)] },
    operand.type,
  );

const MODES: Readonly<Record<string, Shuffle['mode']>> = { idx: 'index', up: 'up', down: 'down', bfly: 'xor' };

const shuffle: Lowering = ({ name, modifiers, operands }, { b, read, write, integerOf, lane, typeOf }) => {
  const [targets = '', from = '', steps = '', bounds = '', mask = ''] = operands;
  const [to = '', flag] = targets.split('|');
  const mode = MODES[modifiers[1] ?? ''];
  // The bounds hold the lanes that stay fixed, and the last lane, which is the first for `up`.
  const packed = Number(integerOf(bounds));
  const width = 32 - (packed >> 8);
  const last = packed & 31 & (width - 1);
  if (!name.startsWith('shfl.sync.') || !mode || ![1, 2, 4, 8, 16, 32].includes(width)) return false;
  if (Number.isNaN(packed) || last !== (mode === 'up' ? 0 : width - 1) || (flag && mode !== 'up' && mode !== 'down'))
    return false;
  const type = typeOf(from) ?? UNSIGNED;
  const count = read(steps, mode === 'up' || mode === 'down' ? UNSIGNED : INT);
  write(
    to,
    b.value({ kind: 'shuffle', mode, operands: [read(mask, UNSIGNED), read(from, type), count, int(width)] }, type),
  );
  if (flag) {
    const distance = b.binary('and', b.convert(count, INT), int(31));
    const source = b.binary(mode === 'up' ? 'sub' : 'add', b.binary('and', lane(), int(width - 1)), distance);
    write(flag, mode === 'up' ? b.binary('ge', source, int(0)) : b.binary('lt', source, int(width)));
  }
  return true;
};

const barrier: Lowering = ({ name, operands }, { b, read, integerOf }) => {
  const [first = ''] = operands;
  if (name === 'bar.warp.sync') b.add({ kind: 'barrier', scope: 'warp', operands: [read(first, UNSIGNED)] });
  else if (/^bar(rier)?(\.cta)?\.sync(\.aligned)?$/.test(name) && operands.length === 1 && integerOf(first) === 0n)
    b.barrier();
  else return false;
  return true;
};

/** In a fragment, each group of four lanes holds a row, and each lane two neighbouring columns of it. */
function placeInFragment({ b, lane }: Registers): { group: Operand; member: Operand } {
  const own = lane();
  return { group: b.binary('shr', own, int(2), 'group'), member: b.binary('and', own, int(3), 'member') };
}

const loadMatrices: Lowering = ({ name, modifiers, operands: [to = '', from = ''] }, registers) => {
  if (!/^ldmatrix(\.(sync|aligned|m8n8|x[124]|trans|shared(::cta)?))+\.b16$/.test(name)) return false;
  const { b, write, address } = registers;
  const { group, member } = placeInFragment(registers);
  const isTransposed = modifiers.includes('trans');
  const element = isTransposed ? unsignedOf(2) : UNSIGNED;
  const own = b.convert(b.convert(address(from, element), unsignedOf(8)), UNSIGNED);
  // Lane 8 * m + r has the address of row r of matrix m.
  const readAt = (matrix: number, row: Operand, column: Operand) =>
    b.load(b.offset(b.convert(fromLane(b, own, b.binary('add', row, int(8 * matrix))), pointerTo(element)), column));
  const loaded = itemsOf(to).map((_, matrix) => {
    if (!isTransposed) return readAt(matrix, group, member);
    const row = (half: number) => b.binary('add', b.binary('mul', member, int(2)), int(half));
    return reinterpret(
      b,
      [0, 1].map((half) => ({ offset: 2 * half, operand: readAt(matrix, row(half), group) })),
      UNSIGNED,
    );
  });
  itemsOf(to).forEach((each, i) => write(each, at(loaded, i)));
  return true;
};

const PRODUCTS =
  /^mma\.sync\.aligned\.(m16n8k(8|16)\.row\.col\.(f16|f32)\.(b?f16)\.\4\.(f16|f32)|m16n8k[48]\.row\.col\.f32\.tf32\.tf32\.f32|m8n8k4\.row\.col\.f64\.f64\.f64\.f64)$/;

/** Each register of B holds a slice of the inner dimension, spread over a group. A has one for each eight rows of that. */
const multiplyMatrices: Lowering = ({ name, types, operands }, registers) => {
  if (!PRODUCTS.test(name)) return false;
  const { b, read, readNumbers, writeNumbers } = registers;
  const [to = [], left = [], right = [], addend = []] = operands.map(itemsOf);
  const wordOf = (index: number) => at(types, index).replace(/f16$/, 'f16x2');
  const real = types[0] === 'f64' ? DOUBLE : FLOAT;
  const numbers = (index: number) => (text: string) =>
    types[index] === 'tf32'
      ? [toTensorFloat(b, read(text, FLOAT), false)]
      : readNumbers(text, wordOf(index)).map((number) => b.convert(number, real));
  const rows = left.map(numbers(1));
  const columns = right.map(numbers(2));
  const sums = addend.flatMap(numbers(3));
  const { group, member } = placeInFragment(registers);
  const laneAt = (start: Operand, step: number, more: number) =>
    b.binary('add', b.binary('mul', start, int(step)), int(more));
  const bands = rows.length / columns.length;
  columns.forEach((slice, s) => {
    for (let source = 0; source < 4; source++) {
      slice.forEach((number, k) => {
        const pair = [0, 4].map((next) => fromLane(b, number, laneAt(member, 8, next + source)));
        for (let band = 0; band < bands; band++) {
          const factor = fromLane(b, at(at(rows, s * bands + band), k), laneAt(group, 4, source));
          pair.forEach(
            (other, j) => (sums[2 * band + j] = b.math('fma', [factor, other, at(sums, 2 * band + j)], real)),
          );
        }
      });
    }
  });
  const { type, count } = numbersIn(wordOf(0));
  to.forEach((each, i) =>
    writeNumbers(
      each,
      sums.slice(i * count, (i + 1) * count).map((sum) => b.convert(sum, type)),
    ),
  );
  return true;
};

export const WARPS: readonly Lowering[] = [shuffle, barrier, loadMatrices, multiplyMatrices];
