import {
  DOUBLE,
  FLOAT,
  INT,
  UNSIGNED,
  arrayOf,
  constant,
  int,
  invariant,
  leavesOf,
  pointee,
  pointerTo,
  resultOf,
  sizeOf,
  suffixed,
  threadCount,
  threadRank,
  zeroOf,
} from '@kerngrad/ir';
import type { Alloc, Builder, Func, Mode, Operand, Type, Value } from '@kerngrad/ir';
import { shadowPointerType } from './shadow-address';
import type { Layout } from './shadow-layout';
import { SUFFIXES } from './signature';

/** Zeroes `count` objects, shared out over the block, and waits for it. */
function clearTogether(b: Builder, first: Operand, count: Operand): void {
  // It seldom makes more than an iteration or two, so unrolling would only cost a division.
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

/** A flat shadow is declared as doubles, so that it is aligned for whatever is put in it. */
function storageType(primal: Operand, mode: Mode, layout: Layout): Type {
  if (layout === 'flat') return arrayOf(DOUBLE, Math.ceil((2 * sizeOf(pointee(primal))) / sizeOf(DOUBLE)));
  return pointee({ kind: 'undefined', type: shadowPointerType(primal, mode, layout) });
}

function staticShadow(b: Builder, op: Alloc, mode: Mode, layout: Layout): Value {
  const primal = resultOf(op);
  const shadow = b.value(
    { kind: 'alloc', space: 'shared', alignment: op.alignment },
    pointerTo(storageType(primal, mode, layout)),
    suffixed(primal, SUFFIXES[mode]),
  );
  if (mode === 'forward') return shadow;
  let first = shadow;
  let count = 1;
  for (let type = pointee(first); type.kind === 'array'; type = type.element) {
    [first, count] = [b.element(first, int(0)), count * type.length];
  }
  clearTogether(b, first, int(count));
  return shadow;
}

/** The emitter gives each copy of the dynamic shared memory its own part of the launch's, padded to whole words. */
function dynamicShadow(b: Builder, primal: Operand, mode: Mode, layout: Layout, sharedBytes: Operand): Value {
  const doubled = layout === 'flat';
  const type = doubled ? pointerTo(FLOAT) : primal.type;
  const shadow = b.value({ kind: 'alloc', space: 'dynamic-shared', doubled }, type, suffixed(primal, SUFFIXES[mode]));
  if (mode === 'forward') return shadow;
  const bytesPerWord = doubled ? sizeOf(FLOAT) / 2 : sizeOf(FLOAT);
  const padded = b.binary('add', sharedBytes, constant(UNSIGNED, bytesPerWord - 1));
  const words = b.binary('div', padded, constant(UNSIGNED, bytesPerWord));
  clearTogether(b, b.convert(shadow, pointerTo(FLOAT)), b.convert(words, INT));
  return shadow;
}

/** The shadow of a local object. An adjoint starts as zero; a tangent is written before it is read, like its primal. */
export function allocateShadow(
  b: Builder,
  op: Alloc,
  mode: Mode,
  layout: Layout,
  sharedBytes: Operand | undefined,
): Value {
  const primal = resultOf(op);
  if (op.space === 'shared') return staticShadow(b, op, mode, layout);
  if (op.space === 'private') {
    const zeroed = mode === 'reverse' || op.zeroed === true;
    return b.value(
      { kind: 'alloc', space: 'private', zeroed, alignment: op.alignment },
      pointerTo(storageType(primal, mode, layout)),
      suffixed(primal, SUFFIXES[mode]),
    );
  }
  invariant(sharedBytes, 'dynamic shared memory without its size');
  return dynamicShadow(b, primal, mode, layout, sharedBytes);
}
