import {
  INT,
  UNSIGNED,
  int,
  invariant,
  leavesOf,
  pointee,
  pointerTo,
  scalar,
  suffixed,
  supportCall,
  threadCount,
  threadRank,
  zeroOf,
} from '@kerngrad/ir';
import type { Alloc, Builder, Mode, Operand, Support, Value } from '@kerngrad/ir';
import { SUFFIXES } from './signature';

const SHADOW_OFFSET: Support = {
  name: 'shadow_offset',
  code: `// Where the shadow starts in dynamic shared memory, of which the launch must have twice the primal's.
__device__ inline unsigned shadow_offset(unsigned shared_bytes) {
  unsigned offset = (shared_bytes + 15u) / 16u * 16u;
#ifdef __CUDA_ARCH__
  unsigned available;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(available));
  if (available < 2u * offset) {
    printf("kerngrad: launched with %u bytes of dynamic shared memory, but needs %u\\n", available, 2u * offset);
    __trap();
  }
#endif
  return offset;
}`,
};

/** Zeroes `count` objects, shared out over the block, and waits for it. */
function clearTogether(b: Builder, first: Operand, count: Operand): void {
  b.range('i', threadRank(b), count, threadCount(b), (i) => {
    const object = b.offset(first, i);
    for (const { path, type } of leavesOf(pointee(first))) {
      if (type.kind === 'scalar') b.store(b.leaf(object, path), zeroOf(type));
    }
  });
  b.barrier();
}

function staticShadow(b: Builder, primal: Operand, mode: Mode): Value {
  const shadow = b.value(
    { kind: 'alloc', space: 'shared' },
    pointerTo(pointee(primal)),
    suffixed(primal, SUFFIXES[mode]),
  );
  if (mode === 'forward') return shadow;
  let [first, count] = [shadow, 1];
  for (let type = pointee(first); type.kind === 'array'; type = type.element) {
    [first, count] = [b.element(first, int(0)), count * type.length];
  }
  clearTogether(b, first, int(count));
  return shadow;
}

function dynamicShadow(b: Builder, primal: Operand, mode: Mode, sharedBytes: Operand): Value {
  const offset = b.value(supportCall(SHADOW_OFFSET, 'none', [sharedBytes]), UNSIGNED, 'shadow_bytes');
  const start = b.offset(b.convert(primal, pointerTo(scalar('char'))), offset);
  if (mode === 'reverse') clearTogether(b, start, b.convert(offset, INT));
  return b.value({ kind: 'convert', operands: [start] }, primal.type, suffixed(primal, SUFFIXES[mode]));
}

/** The shadow of a local object. An adjoint starts as zero; a tangent is written before it is read, like its primal. */
export function allocateShadow(
  b: Builder,
  op: Alloc,
  primal: Operand,
  mode: Mode,
  sharedBytes: Operand | undefined,
): Value {
  if (op.space === 'shared') return staticShadow(b, primal, mode);
  if (op.space === 'private') {
    const zeroed = mode === 'reverse' || op.zeroed === true;
    return b.value(
      { kind: 'alloc', space: 'private', zeroed },
      pointerTo(pointee(primal)),
      suffixed(primal, SUFFIXES[mode]),
    );
  }
  invariant(sharedBytes, 'dynamic shared memory without its size');
  return dynamicShadow(b, primal, mode, sharedBytes);
}
