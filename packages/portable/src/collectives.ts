import { contains, createBuilder, int, threadCount, withBody } from '@kerngrad/ir';
import type { Func, Op, Target } from '@kerngrad/ir';
import { createBlock } from './block';
import { cleanUp } from './clean-up';
import type { Language } from './language';
import { lenderIn } from './lender';
import { lowerTraps, withAssertsAsTraps, type Trapping } from './traps';
import { makeFlowUniform } from './uniform-flow';
import { lowerWarps, needsSlots } from './warps';

const isShared = (op: Op) => op.kind === 'alloc' && op.space !== 'private';

/** Puts `ops` after the allocations of shared memory that a kernel starts with. */
function startWith(func: Func, ops: readonly Op[]): Func {
  const own = func.body.ops;
  return withBody(func, { ...func.body, ops: [...own.filter(isShared), ...ops, ...own.filter((op) => !isShared(op))] });
}

/** A device may allow larger blocks than the arrays that stand for its warps have room for. */
function limitBlock(func: Func, { maxBlockThreads }: Target): Func {
  const b = createBuilder(func.location);
  const message = `kerngrad: ${func.name} allows at most ${maxBlockThreads} threads in a block`;
  const test = () =>
    b.when(b.binary('gt', threadCount(b), int(maxBlockThreads)), () =>
      b.add({ kind: 'trap', message, isHarmless: true }),
    );
  return startWith(func, b.block(test).ops);
}

/** Leaves a kernel with no traps, and no collectives but block barriers and uniform loads, which all its threads reach. */
export function lowerCollectives(kernel: Func, language: Language): Trapping {
  const { target, isNative, skipsNoBarrier = false } = language;
  const block = createBlock(createBuilder(kernel.location), target, lenderIn(kernel, language));
  const limited = contains(kernel.body, needsSlots) ? limitBlock(kernel, target) : kernel;
  const trapping = lowerTraps(withAssertsAsTraps(lowerWarps(limited, block, target, isNative)));
  const uniform = makeFlowUniform(cleanUp(startWith(trapping.func, block.setUp)), block, skipsNoBarrier);
  return { ...trapping, func: cleanUp(startWith(uniform, block.allocations)) };
}
