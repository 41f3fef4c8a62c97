// The intrinsics that touch memory, in plain operations. Those on scalars are each language's own.
import { definerIn, isPrivate, placesIn } from '@kerngrad/analysis';
import { operandOf, pointee, refuse, zeroOf } from '@kerngrad/ir';
import type { Builder, Func, Intrinsic, Operand, Target } from '@kerngrad/ir';
import { lowerOps } from './rewrite';
import { lowerUndoLogs } from './undo-log';

function add(b: Builder, address: Operand, value: Operand, isOwn = false): [] {
  const operands = [address, b.convert(value, pointee(address))];
  b.add({ kind: 'accumulate', sharing: isOwn ? 'plain' : 'atomic', operands });
  return [];
}

function take(b: Builder, address: Operand, isOwn = false): Operand {
  const zero = zeroOf(pointee(address));
  if (!isOwn) return b.value({ kind: 'atomic', operation: 'exchange', operands: [address, zero] }, zero.type);
  const seed = b.load(address);
  b.store(address, zero);
  return seed;
}

const areOneArray = (b: Builder, one: Operand, other: Operand): Operand =>
  b.and(b.binary('eq', one, b.convert(other, one.type)), b.binary('ne', one, zeroOf(one.type)));

function lower(b: Builder, func: Func, op: Intrinsic): readonly Operand[] | undefined {
  const operand = (i: number) => operandOf(op, i);
  const isOwn = () => placesIn(func)(operand(0)).every(isPrivate);
  const trapIf = (condition: Operand, text: Operand): [] => {
    const literal = definerIn(func, text);
    const message = literal?.kind === 'text' ? String(JSON.parse(literal.literal)) : '';
    b.when(condition, () => b.add({ kind: 'trap', message, isHarmless: true }));
    return [];
  };
  switch (op.name) {
    case 'take':
      return [take(b, operand(0))];
    case 'take_anywhere':
      return [take(b, operand(0), isOwn())];
    case 'take_unless_owned': {
      const read = b.region(() => [b.load(operand(0))]);
      const taken = b.region(() => [take(b, operand(0))]);
      return b.branch(operand(1), read, taken, op.results);
    }
    case 'add_anywhere':
      return add(b, operand(0), operand(1), isOwn());
    case 'add_over_warp':
      return add(b, operand(0), operand(1));
    case 'require_distinct':
      return trapIf(areOneArray(b, operand(0), operand(1)), operand(2));
    case 'require_members_distinct': {
      const others = op.operands.slice(1, (op.operands.length + 1) / 2);
      const written = op.operands.slice(1 + others.length);
      const clashes = others.flatMap((one, i) =>
        written.flatMap((each, k) => (i === k ? [] : areOneArray(b, one, each))),
      );
      return trapIf(clashes.reduce(b.or), operand(0));
    }
    case 'are_apart': {
      const endsBefore = (one: number, other: number) =>
        b.binary('le', b.binary('add', operand(one), operand(one + 1)), operand(other));
      return [b.or(endsBefore(0, 2), endsBefore(2, 0))];
    }
    case 'lock_address':
    case 'unlock_address':
      return refuse(
        op.location,
        'the derivative of this atomic takes a lock, and threads cannot wait for one another on this target',
        'Find the extremum within a block, in shared memory, or use --target cuda.',
      );
    default:
      return undefined;
  }
}

/** Rewrites the intrinsics on seeds, sums, arguments and undo logs, other than those that the back end `keeps`. */
export function lowerIntrinsics(func: Func, target: Target, keeps: (op: Intrinsic) => boolean): Func {
  const logged = lowerUndoLogs(func, target);
  return lowerOps(logged, (b, op) => (op.kind === 'intrinsic' && !keeps(op) ? lower(b, logged, op) : undefined));
}
