import { isRepeatable, memoryOf, recompute, sliceOf } from '@kerngrad/analysis';
import { at, binding, copyValue, operandOf, regionOf } from '@kerngrad/ir';
import type { Builder, Func, Module, Operand } from '@kerngrad/ir';
import { deferrable, rewriteLoops } from './loops';
import { registersFor } from './registers';

/** Each register costs occupancy, so a loop with more addresses than this gets none. */
const MAX_REGISTERS = 48;
const CHOICE = { choice: 'register sum', reason: 'the address is the same on every iteration' };

/** Sums in a register what a loop adds to one address, and adds that once after the loop. Repeats outwards. */
export function hoistSums(module: Module, func: Func): Func {
  const memory = memoryOf(module, func);
  const hoisted = rewriteLoops(module, func, CHOICE, (loop) => {
    const sliceFor = (address: Operand) => sliceOf(loop, [address], (op) => isRepeatable(op, memory));
    const sites = deferrable(module, func, loop).filter((op) => sliceFor(operandOf(op)));
    function build(b: Builder): void {
      const test = regionOf(loop);
      const body = regionOf(loop, 1);
      const registers = registersFor(module, func, loop, sites);
      const totals = registers.params.map(copyValue);
      const entered = at(b.splice(test, binding(loop.params, loop.operands)), 0);
      b.keep({
        ...loop,
        operands: [...loop.operands, ...registers.empty],
        params: [...loop.params, ...registers.params],
        regions: [test, b.region(() => [...body.yields, ...registers.addTo(b, body, registers.params)])],
        results: [...loop.results, ...totals],
      });
      const locate = (value: Operand) => recompute(b, { value, slice: sliceFor(value) ?? [] });
      b.when(entered, () => registers.flush(b, totals, locate, 'open'));
    }
    return sites.length <= MAX_REGISTERS ? { sites, build } : undefined;
  });
  return hoisted === func ? func : hoistSums(module, hoisted);
}
