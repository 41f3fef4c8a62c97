// What the threads of a block share in order to stand in for warps, and for barriers that vote.
import { INT, arrayOf, constant, int, pointee, pointerTo, threadCount, threadRank, zeroOf } from '@kerngrad/ir';
import type { Builder, Op, Operand, Target, Type, Value } from '@kerngrad/ir';

/** (pointer): a barrier, a load of a shared number, and another barrier. Every thread gets the same value. */
export const LOAD_UNIFORM = 'load-uniform';

export const isUniformLoad = (op: Op): boolean => op.kind === 'primitive' && op.name === LOAD_UNIFORM;

/** Whether every thread of the block must reach it. */
export const synchronizes = (op: Op): boolean => op.kind === 'barrier' || isUniformLoad(op);

export const sharedBarrier = (b: Builder): Op => b.add({ kind: 'barrier', scope: 'block', isForSharedOnly: true });

/** Gives the address of a number in one of the kernel's own shared arrays. */
export type Lender = (b: Builder) => Operand;

/** Whether the condition holds for any thread. It overwrites the flag. */
function anyThrough(b: Builder, flag: Operand, condition: Operand, barrier: (b: Builder) => Op): Operand {
  const type = pointee(flag);
  b.store(flag, zeroOf(type));
  barrier(b);
  b.when(condition, () => b.store(flag, constant(type, 1)));
  const found = b.value({ kind: 'primitive', name: LOAD_UNIFORM, effect: 'unknown', operands: [flag] }, type, 'found');
  return b.binary('ne', found, zeroOf(type));
}

/** The values and the memory that a kernel's collectives use. Each is made when it is first asked for. */
export function createBlock(start: Builder, target: Target, lender: Lender | undefined) {
  const allocations: Op[] = [];
  const setUp: Op[] = [];

  function once<T>(into: Op[], make: (b: Builder) => T): () => T {
    let made: T | undefined;
    return () => {
      if (made === undefined) into.push(...start.block(() => (made = make(start))).ops);
      return made as T;
    };
  }

  const shared = (type: Type, name: string) =>
    once(allocations, (b): Value => b.value({ kind: 'alloc', space: 'shared' }, pointerTo(type), name));
  // A block that is too large is reported, and must stay within the arrays meanwhile.
  const most = int(target.maxBlockThreads);
  const rank = once(setUp, (b) => b.binary('rem', threadRank(b), most, 'slot'));
  const flag = shared(INT, 'any_thread');
  const counter = shared(INT, 'thread_count');

  return {
    allocations,
    setUp,
    rank,
    threads: once(setUp, (b) =>
      b.value({ kind: 'primitive', name: 'min', effect: 'none', operands: [threadCount(b), most] }, INT, 'slots'),
    ),
    /** An array with an element for each thread. */
    slots: (type: Type, name: string) => shared(arrayOf(type, target.maxBlockThreads), name),

    any(b: Builder, condition: Operand, barrier = sharedBarrier): Operand {
      if (!lender) return anyThrough(b, flag(), condition, barrier);
      const borrowed = lender(b);
      sharedBarrier(b);
      const kept = b.load(borrowed, 'kept');
      sharedBarrier(b);
      const holds = anyThrough(b, borrowed, condition, barrier);
      b.store(borrowed, kept);
      sharedBarrier(b);
      return holds;
    },

    count(b: Builder, condition: Operand): Operand {
      b.store(counter(), int(0));
      b.barrier();
      b.when(condition, () => b.value({ kind: 'atomic', operation: 'add', operands: [counter(), int(1)] }, INT));
      sharedBarrier(b);
      const count = b.load(counter());
      sharedBarrier(b);
      return count;
    },
  };
}

export type ThreadBlock = ReturnType<typeof createBlock>;
