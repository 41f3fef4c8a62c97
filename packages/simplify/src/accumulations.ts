import { cooperates, definitionsIn, isVolatile, memoryOf, usesIn } from '@kerngrad/analysis';
import { createBuilder, isFloat, isValue, mapRegions, operandOf } from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Region } from '@kerngrad/ir';

/** Recognises `*p = *p + v` as an accumulation, whose adjoint reads the seed and leaves it alone. */
export function recognizeAccumulations(module: Module, func: Func): Func {
  const memory = memoryOf(module, func);
  const b = createBuilder(func.location);
  const soleDefiner = (operand: Operand) =>
    isValue(operand) && usesIn(func).get(operand) === 1 ? definitionsIn(func).get(operand) : undefined;

  function asAccumulation(store: Op, index: number, siblings: readonly Op[]): readonly Op[] | undefined {
    const address = operandOf(store);
    const sum = soleDefiner(operandOf(store, 1));
    if (sum?.kind !== 'binary' || (sum.operator !== 'add' && sum.operator !== 'sub')) return undefined;
    const loads = sum.operands.slice(0, sum.operator === 'add' ? 2 : 1).map(soleDefiner);
    const own = loads.findIndex((op) => op?.kind === 'load' && operandOf(op) === address);
    const from = own < 0 ? -1 : siblings.lastIndexOf(loads[own] ?? store, index - 1);
    const interferes = (op: Op) =>
      cooperates(op) ||
      memory.accessesIn(op).some(({ writes, place }) => writes && memory.mayAlias([place], memory.placesOf(address)));
    if (from < 0 || isVolatile(address) || siblings.slice(from, index).some(interferes)) return undefined;
    b.location = store.location;
    const term = operandOf(sum, 1 - own);
    return b.block(() =>
      b.add({
        kind: 'accumulate',
        sharing: 'plain',
        operands: [address, sum.operator === 'add' ? term : b.unary('neg', term)],
      }),
    ).ops;
  }

  const visit = ({ ops, yields }: Region): Region => ({
    yields,
    ops: ops.flatMap((op, i) =>
      op.kind === 'store' && isFloat(operandOf(op, 1).type)
        ? (asAccumulation(op, i, ops) ?? op)
        : mapRegions(op, visit),
    ),
  });
  return { ...func, body: visit(func.body) };
}
