import { invariantIn, isRepeatable, memoryOf, recompute } from '@kerngrad/analysis';
import { allOps, at, binding, copyValue, createBuilder, lookup, mapOps, operandOf, regionOf } from '@kerngrad/ir';
import type { Func, Module, Op, Operand } from '@kerngrad/ir';
import { addToRegisters, deferrable, emptyRegisters, flush, partsOfRegisters, registersFor } from './sites';

/** Each register costs occupancy, so a loop gets no more than this. */
const MOST_REGISTERS = 48;

/** Sums in a register what a loop adds to one address, and adds that once after the loop. Repeats outwards. */
export function hoistSums(module: Module, func: Func): Func {
  const memory = memoryOf(module, func);
  const b = createBuilder(func.location);
  const changed = new Set<Op>();

  function hoist(loop: Op): readonly Op[] {
    const [test, body] = [regionOf(loop), regionOf(loop, 1)];
    const outside = (address: Operand) => invariantIn(loop, address, (op) => isRepeatable(op, memory));
    const sites = deferrable(module, func, loop, body)
      .filter((op) => outside(operandOf(op)))
      .slice(0, MOST_REGISTERS);
    if (sites.length === 0) return [loop];
    changed.add(loop);
    const registers = registersFor(sites, body, memory);
    const addresses = new Map(
      registers.flatMap(({ address }) => [outside(address) ?? []].flat().map((found) => [address, found] as const)),
    );
    const parts = partsOfRegisters(registers);
    const totals = parts.map(copyValue);
    b.location = loop.location;
    return b.block(() => {
      const entered = at(b.splice(test, binding(loop.params, loop.operands)), 0);
      const trip = b.region(() => [...body.yields, ...addToRegisters(b, body, sites, registers, parts)]);
      b.keep({
        ...loop,
        operands: [...loop.operands, ...emptyRegisters(registers)],
        params: [...loop.params, ...parts],
        regions: [test, trip],
        results: [...loop.results, ...totals],
      });
      b.when(entered, () => flush(b, registers, totals, (address) => recompute(b, lookup(addresses, address)), 'open'));
    }).ops;
  }

  const body = mapOps(func.body, (op, original) =>
    op.kind !== 'loop' || allOps(original).some((inner) => changed.has(inner)) ? op : hoist(original),
  );
  return changed.size ? hoistSums(module, { ...func, body }) : func;
}
