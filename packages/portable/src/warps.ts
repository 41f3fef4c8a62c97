// Warps for a target that has none: each lane leaves its value in shared memory, and reads the others' after a barrier.
// The pass `converge` has narrowed every mask to the lanes that are there, apart from those beyond the end of the block.
import {
  INT,
  allOps,
  at,
  constant,
  fromBits,
  fullMask,
  int,
  isConstant,
  isFloat,
  isFullMask,
  newValue,
  operandOf,
  pointee,
  sameType,
  sizeOf,
  toBits,
  wordOf,
  zeroOf,
} from '@kerngrad/ir';
import type { Barrier, Builder, Func, Intrinsic, Op, Operand, Shuffle, Target, Type, Vote } from '@kerngrad/ir';
import { sharedBarrier, type ThreadBlock } from './block';
import { lowerOps } from './rewrite';

const EXCHANGING = ['shuffle_b', 'shuffle_xor_b', 'shuffle_shift_b', 'add_over_block'];

/** The types that an operation passes through shared memory. */
function exchangedBy(op: Op): Type[] {
  const isExchange =
    op.kind === 'shuffle' || op.kind === 'vote' || (op.kind === 'intrinsic' && EXCHANGING.includes(op.name));
  const value = isExchange ? op.operands[1] : undefined;
  if (!value) return [];
  return op.kind === 'intrinsic' && op.name === 'shuffle_b' ? [value.type, INT] : [value.type];
}

export const needsSlots = (op: Op): boolean => exchangedBy(op).length > 0 || op.kind === 'vote';

/** One array serves every exchange. Where they differ in type, it holds bits. */
function slotTypeIn({ body }: Func): Type {
  const types = allOps(body).flatMap(exchangedBy);
  const [first = INT] = types;
  return types.every((type) => sameType(type, first)) ? first : wordOf(Math.max(...types.map(sizeOf)));
}

export function lowerWarps(func: Func, block: ThreadBlock, target: Target, keeps: (op: Intrinsic) => boolean): Func {
  const { warpSize, maskType } = target;
  const { rank, threads } = block;
  const slotType = slotTypeIn(func);
  const slots = block.slots(slotType, 'exchange');
  const marks = block.slots(INT, 'is_here');
  let areMarksCleared = false;

  const laneOf = (b: Builder, thread: Operand) => b.binary('and', thread, int(warpSize - 1));
  const firstOfWarp = (b: Builder) => b.binary('and', rank(), int(-warpSize));

  function offer(b: Builder, value: Operand): void {
    b.store(b.element(slots(), rank()), sameType(value.type, slotType) ? value : toBits(b, value, slotType));
  }

  /** Runs `use` while every thread's value can be read. */
  function exchange<T>(b: Builder, value: Operand, use: (read: (thread: Operand) => Operand) => T): T {
    offer(b, value);
    sharedBarrier(b);
    const result = use((thread) => {
      const held = b.load(b.element(slots(), thread));
      return sameType(value.type, slotType) ? held : fromBits(b, held, value.type);
    });
    sharedBarrier(b);
    return result;
  }

  function isPresent(b: Builder, mask: Operand, thread: Operand): Operand {
    const exists = b.binary('lt', thread, threads());
    if (isFullMask(mask)) return exists;
    const bit = b.binary('and', b.binary('shr', mask, laneOf(b, thread)), constant(mask.type, 1));
    return b.and(exists, b.binary('ne', bit, zeroOf(mask.type)));
  }

  /** Combines something of each lane in the mask, lowest first. */
  function overLanes(
    b: Builder,
    mask: Operand,
    start: Operand,
    step: (sofar: Operand, thread: Operand) => Operand,
  ): Operand {
    const lane = newValue(INT, 'lane');
    const sofar = newValue(start.type, 'over_lanes');
    const first = firstOfWarp(b);
    function iterate(): Operand[] {
      const thread = b.binary('add', first, lane, 'other');
      const next = b.branch(
        isPresent(b, mask, thread),
        b.region(() => [step(sofar, thread)]),
        { ops: [], yields: [sofar] },
        [sofar],
      );
      return [b.binary('add', lane, int(1)), ...next];
    }
    return at(
      b.loop([lane, sofar], [int(0), start], () => b.binary('lt', lane, int(warpSize)), iterate),
      1,
    );
  }

  const lanesWhere = (b: Builder, mask: Operand, holds: (thread: Operand) => Operand) =>
    overLanes(b, mask, zeroOf(maskType), (lanes, thread) =>
      b.binary('or', lanes, b.binary('shl', b.convert(holds(thread), maskType), laneOf(b, thread))),
    );

  const lanesOffering = (b: Builder, mask: Operand, value: Operand, test: (offered: Operand) => Operand) =>
    exchange(b, value, (read) => lanesWhere(b, mask, (thread) => test(read(thread))));

  /** A lane whose source is outside its group of `width` reads itself. */
  function sourceOf(b: Builder, op: Shuffle): Operand {
    const given = operandOf(op, 2);
    const width = operandOf(op, 3);
    const amount =
      given.kind === 'constant' ? int(Number(given.value) & (warpSize - 1)) : laneOf(b, b.convert(given, INT));
    const first = b.binary(
      'and',
      rank(),
      width.kind === 'constant' ? int(-Number(width.value)) : b.unary('neg', width),
    );
    const unlessBeyond = (source: Operand) =>
      b.select(b.binary('lt', source, b.binary('add', first, width)), source, rank());
    switch (op.mode) {
      case 'index':
        return b.binary('add', first, b.binary('and', amount, b.binary('sub', width, int(1))));
      case 'up': {
        const source = b.binary('sub', rank(), amount);
        return b.select(b.binary('ge', source, first), source, rank());
      }
      case 'down':
        return unlessBeyond(b.binary('add', rank(), amount));
      case 'xor': {
        const source = b.binary('xor', rank(), amount);
        return isConstant(width, warpSize) ? source : unlessBeyond(source);
      }
    }
  }

  /** A mark is zero except during this vote, so that a lane which is switched off need not write one. */
  function activeLanes(b: Builder): Operand {
    const own = () => b.element(marks(), rank());
    if (!areMarksCleared) {
      const { ops } = b.block(() => b.store(own(), int(0)));
      block.setUp.push(...ops);
      areMarksCleared = true;
    }
    b.store(own(), int(1));
    sharedBarrier(b);
    const lanes = lanesWhere(b, fullMask(target), (thread) =>
      b.binary('ne', b.load(b.element(marks(), thread)), int(0)),
    );
    sharedBarrier(b);
    b.store(own(), int(0));
    return lanes;
  }

  function vote(b: Builder, op: Vote): Operand {
    const { mode } = op;
    if (mode === 'active') return activeLanes(b);
    const mask = operandOf(op);
    const value = operandOf(op, 1);
    const isSet = (each: Operand) => b.binary('ne', each, zeroOf(each.type));
    const isClear = (each: Operand) => b.binary('eq', each, zeroOf(each.type));
    const lanes = (test: (offered: Operand) => Operand) => lanesOffering(b, mask, value, test);
    const reduce = (start: Operand, combine: (one: Operand, other: Operand) => Operand) =>
      exchange(b, value, (read) => overLanes(b, mask, start, (sofar, thread) => combine(sofar, read(thread))));
    const bitsOf = (each: Operand) => (isFloat(each.type) ? toBits(b, each) : each);
    switch (mode) {
      case 'ballot':
        return lanes(isSet);
      case 'any':
        return isSet(lanes(isSet));
      case 'all':
        return isClear(lanes(isClear));
      case 'uniform':
        return isClear(lanes((each) => b.binary('xor', isSet(each), isSet(value))));
      case 'match':
        return lanes((each) => b.binary('eq', bitsOf(each), bitsOf(value)));
      case 'min':
      case 'max':
        return reduce(value, (one, other) => b.math(mode, [one, other], value.type));
      case 'and':
      case 'or':
        return reduce(value, (one, other) => b.binary(mode, one, other));
      case 'add':
      case 'xor':
        return reduce(zeroOf(value.type), (one, other) => b.binary(mode, one, other));
    }
  }

  /** The first warp sums columns of the block, and its first lane sums those. */
  function addOverBlock(b: Builder, address: Operand, value: Operand): void {
    function sum(read: (thread: Operand) => Operand, end: Operand, step: number): Operand {
      const thread = newValue(INT, 'other');
      const total = newValue(value.type, 'total');
      const iterate = () => [b.binary('add', thread, int(step)), b.binary('add', total, read(thread))];
      return at(
        b.loop([thread, total], [rank(), zeroOf(value.type)], () => b.binary('lt', thread, end), iterate),
        1,
      );
    }
    exchange(b, value, (read) => {
      b.when(b.binary('lt', rank(), int(warpSize)), () => offer(b, sum(read, threads(), warpSize)));
      sharedBarrier(b);
      b.when(b.binary('eq', rank(), int(0)), () => {
        const total = sum(read, b.math('min', [threads(), int(warpSize)], INT), 1);
        b.add({ kind: 'accumulate', sharing: 'atomic', operands: [address, b.convert(total, pointee(address))] });
      });
    });
  }

  function intrinsic(b: Builder, op: Intrinsic): Operand[] | undefined {
    const operand = (i: number) => operandOf(op, i);
    const orZero = (condition: Operand, value: () => Operand) =>
      at(
        b.branch(
          condition,
          b.region(() => [value()]),
          { ops: [], yields: [zeroOf(operand(1).type)] },
        ),
        0,
      );
    switch (op.name) {
      case 'lane_id':
        return [laneOf(b, rank())];
      case 'add_over_block':
        addOverBlock(b, operand(0), operand(1));
        return [];
      case 'shuffle_xor_b': {
        const reader = b.binary('xor', rank(), operand(2));
        return [exchange(b, operand(1), (read) => orZero(isPresent(b, operand(0), reader), () => read(reader)))];
      }
      case 'shuffle_shift_b': {
        const place = b.binary('and', rank(), b.binary('sub', operand(3), int(1)));
        const isInside = (index: Operand) => b.and(b.binary('ge', index, int(0)), b.binary('lt', index, operand(3)));
        const reader = b.binary('sub', rank(), operand(2));
        const wasRead = b.and(isInside(b.binary('sub', place, operand(2))), isPresent(b, operand(0), reader));
        const theirs = exchange(b, operand(1), (read) => orZero(wasRead, () => read(reader)));
        const own = orZero(b.not(isInside(b.binary('add', place, operand(2)))), () => operand(1));
        return [b.binary('add', theirs, own)];
      }
      case 'shuffle_b': {
        const readers = lanesOffering(b, operand(0), operand(2), (source) => b.binary('eq', source, laneOf(b, rank())));
        const zero = zeroOf(operand(1).type);
        return [
          exchange(b, operand(1), (read) =>
            overLanes(b, readers, zero, (sum, reader) => b.binary('add', sum, read(reader))),
          ),
        ];
      }
      default:
        return undefined;
    }
  }

  /** Every barrier becomes a plain one of the whole block. */
  function barrier(b: Builder, op: Barrier): Operand[] {
    if (!op.reduce) return (b.barrier(), []);
    const holds = b.binary('ne', operandOf(op), zeroOf(operandOf(op).type));
    if (op.reduce === 'count') return [block.count(b, holds)];
    const any = (condition: Operand) => block.any(b, condition, () => b.barrier());
    return [op.reduce === 'or' ? any(holds) : b.not(any(b.not(holds)))];
  }

  return lowerOps(func, (b, op) => {
    if (op.kind === 'barrier') return barrier(b, op);
    if (op.kind === 'vote') return [vote(b, op)];
    if (op.kind === 'shuffle') return [exchange(b, operandOf(op, 1), (read) => read(sourceOf(b, op)))];
    return op.kind === 'intrinsic' && !keeps(op) ? intrinsic(b, op) : undefined;
  });
}
