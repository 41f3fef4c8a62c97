import {
  FLOAT,
  INT,
  UNSIGNED,
  constant,
  int,
  invariant,
  leavesOf,
  pointee,
  pointerTo,
  sizeOf,
  suffixed,
  threadCount,
  threadRank,
  zeroOf,
} from '@kerngrad/ir';
import type { Alloc, Builder, Func, Mode, Operand, Value } from '@kerngrad/ir';
import { SUFFIXES, shadowType } from './signature';

/** Zeroes `count` objects, shared out over the block, and waits for it. */
function clearTogether(b: Builder, first: Operand, count: Operand): void {
  // It seldom makes more than a trip or two, so unrolling would only cost a division.
  b.range(
    'i',
    threadRank(b),
    count,
    threadCount(b),
    (i) => {
      const object = b.offset(first, i);
      for (const { path, type } of leavesOf(pointee(first))) {
        if (type.kind === 'scalar') b.store(b.leaf(object, path), zeroOf(type));
      }
    },
    { unroll: 1 },
  );
  b.barrier();
}

/** The block clears a shadow together, though the primal may have been called by a single warp. */
export function requireWholeBlock(b: Builder, { name }: Func): void {
  const arrived = b.value({ kind: 'barrier', scope: 'block', reduce: 'count', operands: [int(1)] }, INT, 'arrived');
  const message = `kerngrad: ${name} has shared memory, so the whole block must call it; differentiate its caller instead`;
  b.when(b.binary('ne', arrived, threadCount(b)), () => b.add({ kind: 'trap', message }));
}

function staticShadow(b: Builder, primal: Operand, mode: Mode): Value {
  const shadow = b.value(
    { kind: 'alloc', space: 'shared' },
    shadowType(primal.type, mode),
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

/** The emitter gives each copy of the dynamic shared memory its own part of the launch's, padded to whole words. */
function dynamicShadow(b: Builder, primal: Operand, mode: Mode, sharedBytes: Operand): Value {
  const shadow = b.value({ kind: 'alloc', space: 'dynamic-shared' }, primal.type, suffixed(primal, SUFFIXES[mode]));
  if (mode === 'forward') return shadow;
  const padded = b.binary('add', sharedBytes, constant(UNSIGNED, sizeOf(FLOAT) - 1));
  const words = b.binary('div', padded, constant(UNSIGNED, sizeOf(FLOAT)));
  clearTogether(b, b.convert(shadow, pointerTo(FLOAT)), b.convert(words, INT));
  return shadow;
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
