import {
  countUses,
  createBuilder,
  mapOps,
  operandOf,
  pointee,
  resultOf,
  sameType,
  supportCall,
  zeroOf,
} from '@kerngrad/ir';
import type { Accumulate, Func, Take } from '@kerngrad/ir';
import { ADD_OVER_WARP, TAKE } from './warp-support';

/** Spells out the chosen way for each addition and each taking of a seed. */
export function lowerSharing(func: Func): Func {
  const uses = countUses(func.body);
  const b = createBuilder(func.location);

  function lowerTake(op: Take): void {
    const [address, seed] = [operandOf(op), resultOf(op)];
    if (op.sharing === 'atomic' && uses.has(seed))
      return void b.add({ ...supportCall(TAKE, 'unknown', [address]), results: [seed] });
    b.add({ kind: 'load', operands: [address], results: [seed] });
    b.store(address, zeroOf(seed.type));
  }

  function lowerAccumulate(op: Accumulate): void {
    const [address, value] = [operandOf(op), operandOf(op, 1)];
    if (op.sharing === 'warp') b.add(supportCall(ADD_OVER_WARP, 'unknown', [address, value]));
    else if (op.sharing === 'atomic' || sameType(pointee(address), value.type))
      b.keep({ ...op, operands: [address, b.convert(value, pointee(address))] });
    else b.store(address, b.convert(b.binary('add', b.convert(b.load(address), value.type), value), pointee(address)));
  }

  const body = mapOps(func.body, (op) => {
    b.location = op.location;
    if (op.kind === 'take') return b.block(() => lowerTake(op)).ops;
    return op.kind === 'accumulate' ? b.block(() => lowerAccumulate(op)).ops : op;
  });
  return { ...func, body };
}
