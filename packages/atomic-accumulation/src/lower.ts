import { isPrivate, memoryOf, usesIn } from '@kerngrad/analysis';
import { createBuilder, mapOps, operandOf, pointee, resultOf, sameType, supportCall, zeroOf } from '@kerngrad/ir';
import type { Accumulate, Func, Module, Operand, Support, Take } from '@kerngrad/ir';
import { ADD_ANYWHERE, TAKE_ANYWHERE } from './support/anywhere';
import { TAKE } from './support/seeds';
import { ADD_OVER_BLOCK, ADD_OVER_WARP } from './support/sums';

/** Spells out the chosen way for each addition and each taking of a seed. */
export function lowerSharing(module: Module, func: Func): Func {
  const b = createBuilder(func.location);
  const mayBeLocal = (address: Operand) =>
    memoryOf(module, func)
      .placesOf(address)
      .some((place) => isPrivate(place) || (func.kind === 'device' && place.root.space === 'parameter'));

  function lowerTake(op: Take): void {
    const address = operandOf(op);
    const seed = resultOf(op);
    const helper = mayBeLocal(address) ? TAKE_ANYWHERE : TAKE;
    if (op.sharing === 'atomic' && usesIn(func).has(seed))
      return void b.add({ ...supportCall(helper, 'unknown', [address]), results: [seed] });
    b.add({ kind: 'load', operands: [address], results: [seed] });
    b.store(address, zeroOf(seed.type));
  }

  function helperFor(op: Accumulate): Support | undefined {
    if (op.sharing === 'warp') return ADD_OVER_WARP;
    if (op.sharing === 'block') return ADD_OVER_BLOCK;
    return op.sharing === 'atomic' && mayBeLocal(operandOf(op)) ? ADD_ANYWHERE : undefined;
  }

  function lowerAccumulate(op: Accumulate): void {
    const address = operandOf(op);
    const value = operandOf(op, 1);
    const helper = helperFor(op);
    if (helper) b.add(supportCall(helper, 'unknown', [address, value]));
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
