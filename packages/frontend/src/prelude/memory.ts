// Loads and stores with cache hints, memcpy and memset.
import {
  INT as IR_INT,
  READ_LATE,
  at,
  constant,
  int,
  leavesOf,
  refuse,
  reinterpret,
  sizeOf,
  zeroOf,
  type Leaf,
  type Operand,
} from '@kerngrad/ir';
import type { Context } from '../lower/context';
import { construct, UNROLLED_BYTES, copyObject, repeat } from '../lower/initialize';
import { NOTHING, lvalue, value } from '../lower/values';
import { irType } from '../semantics/layout';
import {
  INT,
  SIZE,
  VOID,
  alike,
  constType,
  isIntegral,
  pointerType,
  qualified,
  unqualified,
  type CType,
} from '../semantics/types';
import { primitive, names, type Intrinsics } from './define';

/** These loads bypass the first cache, and so can poll a flag. Most uses of `__ldcg` only stream data. */
const mayPoll = (name: string, type: CType) =>
  type.kind !== 'class' && (name === '__ldcv' || (name === '__ldcg' && !type.isConst && isIntegral(type)));

function hintedLoad(cx: Context, name: string, type: CType, address: Operand) {
  const read = qualified(type, { isVolatile: mayPoll(name, type) });
  const source = read.isVolatile
    ? cx.b.value({ kind: 'convert', operands: [address] }, irType(pointerType(constType(read))))
    : address;
  return construct(cx, type, [lvalue(read, source)], 'copy');
}

const hinted: Intrinsics = [
  ...names('__ldg __ldca __ldcg __ldcs __ldlu __ldcv').map((name): Intrinsics[number] => [
    name,
    ([pointer]) =>
      pointer?.kind === 'pointer'
        ? [
            {
              parameters: [pointerType(constType(pointer.to))],
              lower: (cx, operands) => hintedLoad(cx, name, pointer.to, at(operands, 0)),
            },
          ]
        : [],
  ]),
  ...names('__stwb __stcg __stcs __stwt').map((name): Intrinsics[number] => [
    name,
    ([pointer]) => {
      if (pointer?.kind !== 'pointer') return [];
      const type = unqualified(pointer.to);
      const lower = (cx: Context, operands: readonly Operand[]) => {
        if (type.kind === 'class') copyObject(cx, type, at(operands, 0), lvalue(type, at(operands, 1)));
        else cx.b.store(at(operands, 0), at(operands, 1));
        return NOTHING;
      };
      return [{ parameters: [pointerType(type), type], lower }];
    },
  ]),
];

/** The scalars in the first `bytes` of the array that `pointer` points into. */
function leavesAt({ b }: Context, pointer: Operand, element: CType, bytes: number): (Leaf & { address(): Operand })[] {
  const size = sizeOf(irType(element));
  const leaves = leavesOf({ kind: 'array', element: irType(element), length: Math.ceil(bytes / size) }).filter(
    ({ offset }) => offset < bytes,
  );
  if (element.kind === 'void' || leaves.some(({ offset, type }) => offset + sizeOf(type) > bytes)) {
    refuse(b.location, 'memcpy and memset need typed pointers and whole values', 'Assign the elements in a loop.');
  }
  const start = (index: number) => (index === 0 ? pointer : b.offset(pointer, int(index)));
  return leaves.map((leaf) => ({
    ...leaf,
    address: () => b.leaf(start(Number(at(leaf.path, 0))), leaf.path.slice(1)),
  }));
}

function copyBytes(
  cx: Context,
  [target, source]: readonly [Operand, Operand],
  [to, from]: readonly [CType, CType],
  bytes: number,
): void {
  const { b } = cx;
  const loaded = leavesAt(cx, source, from, bytes).map((leaf) => ({
    offset: leaf.offset,
    operand: b.load(leaf.address()),
  }));
  for (const leaf of leavesAt(cx, target, to, bytes)) {
    const parts = loaded.map(({ offset, operand }) => ({ offset: offset - leaf.offset, operand }));
    b.store(leaf.address(), reinterpret(b, parts, leaf.type));
  }
}

/** Works on a few bytes at once, else in a loop over whole elements. `whole` gets the offset of one, in elements. */
function overBytes(
  cx: Context,
  count: Operand,
  element: CType | undefined,
  few: (bytes: number) => void,
  whole: (index: Operand) => void,
): void {
  const { b } = cx;
  if (count.kind === 'constant' && Number(count.value) <= UNROLLED_BYTES) return few(Number(count.value));
  if (!element || element.kind === 'void')
    refuse(b.location, 'a long memcpy between different types is not supported', 'Assign the elements in a loop.');
  const size = constant(count.type, sizeOf(irType(element)));
  const isPartial = b.binary('ne', b.binary('rem', count, size), zeroOf(count.type));
  b.when(isPartial, () => b.add({ kind: 'trap', message: 'memcpy or memset of part of an element' }));
  repeat(cx, int(0), b.convert(b.binary('div', count, size), IR_INT), whole);
}

const memcpy: Intrinsics[number][1] = ([target, source]) => {
  if (target?.kind !== 'pointer' || source?.kind !== 'pointer') return [];
  const lower = (cx: Context, operands: readonly Operand[]) => {
    const to = at(operands, 0);
    const from = at(operands, 1);
    const few = (bytes: number) => copyBytes(cx, [to, from], [target.to, source.to], bytes);
    const whole = (index: Operand) =>
      copyObject(cx, target.to, cx.b.offset(to, index), lvalue(source.to, cx.b.offset(from, index)));
    overBytes(cx, at(operands, 2), alike(target.to, source.to) ? target.to : undefined, few, whole);
    return value(target, to);
  };
  return [{ parameters: [target, source, SIZE], lower }];
};

const memset: Intrinsics[number][1] = ([target]) => {
  if (target?.kind !== 'pointer') return [];
  const lower = (cx: Context, operands: readonly Operand[]) => {
    const to = at(operands, 0);
    const byte = at(operands, 1);
    if (byte.kind !== 'constant' || byte.value !== 0n)
      refuse(cx.b.location, 'memset to anything but 0 is not supported', 'Assign the elements in a loop.');
    const clear = (start: Operand, bytes: number) => {
      for (const leaf of leavesAt(cx, start, target.to, bytes)) cx.b.store(leaf.address(), zeroOf(leaf.type));
    };
    overBytes(
      cx,
      at(operands, 2),
      target.to,
      (bytes) => clear(to, bytes),
      (index) => clear(cx.b.offset(to, index), sizeOf(irType(target.to))),
    );
    return value(target, to);
  };
  return [{ parameters: [target, INT, SIZE], lower }];
};

export const memoryFunctions: Intrinsics = [
  ...hinted,
  ['memcpy', memcpy],
  ['__builtin_memcpy', memcpy],
  ['memset', memset],
  ['__kerngrad_read_late', (types) => [primitive(READ_LATE, undefined, types, VOID, 'report')]],
];
