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
  scalar,
  sizeOf,
  suffixed,
  threadCount,
  threadRank,
  zeroOf,
} from '@kerngrad/ir';
import type { Alloc, Builder, Mode, Operand, Value } from '@kerngrad/ir';
import { SUFFIXES } from './signature';

const DYNAMIC_ALIGNMENT = 16;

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

/** The shadow is the second half of the launch's dynamic shared memory. */
function dynamicShadow(b: Builder, primal: Operand, mode: Mode, sharedBytes: Operand): Value {
  const unit = constant(UNSIGNED, DYNAMIC_ALIGNMENT);
  const units = b.binary('div', b.binary('add', sharedBytes, constant(UNSIGNED, DYNAMIC_ALIGNMENT - 1)), unit);
  const offset = b.binary('mul', units, unit, 'shadow_bytes');
  const start = b.offset(b.convert(primal, pointerTo(scalar('char'))), offset);
  if (mode === 'reverse')
    clearTogether(
      b,
      b.convert(start, pointerTo(FLOAT)),
      b.convert(b.binary('div', offset, constant(UNSIGNED, sizeOf(FLOAT))), INT),
    );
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
