import type { Builder } from './builder';
import { INT } from './types';
import type { Operand } from './values';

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
