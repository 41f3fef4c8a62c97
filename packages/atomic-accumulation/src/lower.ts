import { isPrivate, memoryOf, usesIn } from '@kerngrad/analysis';
import { createBuilder, intrinsic, mapOps, operandOf, pointee, resultOf, sameType, zeroOf } from '@kerngrad/ir';
import type { Accumulate, Func, IntrinsicName, Module, Operand, Take } from '@kerngrad/ir';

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
    const helper = mayBeLocal(address) ? 'take_anywhere' : 'take';
    if (op.sharing === 'atomic' && usesIn(func).has(seed))
      return void b.add({ ...intrinsic(helper, [address]), results: [seed] });
    b.add({ kind: 'load', operands: [address], results: [seed] });
    b.store(address, zeroOf(seed.type));
  }

  function helperFor(op: Accumulate): IntrinsicName | undefined {
    if (op.sharing === 'warp') return 'add_over_warp';
    if (op.sharing === 'block') return 'add_over_block';
    return op.sharing === 'atomic' && mayBeLocal(operandOf(op)) ? 'add_anywhere' : undefined;
  }

  function lowerAccumulate(op: Accumulate): void {
    const address = operandOf(op);
    const value = operandOf(op, 1);
    const helper = helperFor(op);
    if (helper) b.add(intrinsic(helper, [address, value]));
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
