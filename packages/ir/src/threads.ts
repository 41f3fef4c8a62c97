import type { Builder } from './builder';
import { AXES } from './ops';
import { INT, pointerTo, scalar } from './types';
import { constant, type Operand } from './values';

/** The thread's number in its block, in the order in which warps are formed. */
export function threadRank(b: Builder): Operand {
  const row = b.binary(
    'add',
    b.binary('mul', b.builtin('threadIdx', 'z'), b.builtin('blockDim', 'y')),
    b.builtin('threadIdx', 'y'),
  );
  return b.convert(
    b.binary('add', b.binary('mul', row, b.builtin('blockDim', 'x')), b.builtin('threadIdx', 'x')),
    INT,
    'rank',
  );
}

/** The number of threads in the block. */
export function threadCount(b: Builder): Operand {
  const plane = b.binary('mul', b.builtin('blockDim', 'x'), b.builtin('blockDim', 'y'));
  return b.convert(b.binary('mul', plane, b.builtin('blockDim', 'z')), INT, 'threads');
}

/** What a pullback's forward saves of the order in which threads ran: a word for each thread, for each thing in turn. */
export const RECORD = pointerTo(scalar('unsigned long long'));

export function placeInRecord(b: Builder, record: Operand, index: number): Operand {
  const wide = (operand: Operand) => b.convert(operand, RECORD.to);
  const block = AXES.reduceRight<Operand>(
    (outer, axis) =>
      b.binary('add', b.binary('mul', outer, wide(b.builtin('gridDim', axis))), wide(b.builtin('blockIdx', axis))),
    constant(RECORD.to, index),
  );
  return b.offset(record, b.binary('add', b.binary('mul', block, wide(threadCount(b))), wide(threadRank(b))));
}
