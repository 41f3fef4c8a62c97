import { cooperates, distanceBetween, memoryOf } from '@kerngrad/analysis';
import { contains, isFloat, isValue, mapRegions, newValue, operandOf, sameType } from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Region } from '@kerngrad/ir';
import { mayChangeAnything, mayReach } from './known-memory';

/** Keeps the cost linear in the length of the code. */
const FARTHEST = 128;

/**
 * Stores only the value that lasts: `y[i] = log(x); if (x <= 0) y[i] = 0;` becomes `y[i] = x <= 0 ? 0 : log(x);`.
 * The seed of an overwritten value is a zero in memory, which would otherwise meet its partial, and 0 * NaN is NaN.
 */
export function dropOverwrittenStores(module: Module, func: Func): Func {
  const memory = memoryOf(module, func);

  const mayNotice = (op: Op, store: Op) =>
    cooperates(op) ||
    contains(op, (inner) => mayChangeAnything(inner) || inner.kind === 'atomic') ||
    memory.accessesIn(op).some((access) => mayReach(func, memory, access, operandOf(store)));

  const replaces = (op: Op, store: Op) =>
    op.kind === 'store' &&
    sameType(operandOf(op, 1).type, operandOf(store, 1).type) &&
    distanceBetween(func, operandOf(op), operandOf(store)) === 0n;

  /** The operations without their stores to the address, and what would be there afterwards, if that is all they do to it. */
  function withhold(store: Op, ops: readonly Op[], start: Operand): { ops: Op[]; value: Operand } | undefined {
    const kept: Op[] = [];
    let value = start;
    for (const op of ops) {
      if (replaces(op, store)) value = operandOf(op, 1);
      else if (!mayNotice(op, store)) kept.push(op);
      else if (op.kind !== 'if') return undefined;
      else {
        const regions = op.regions.flatMap((branch) => {
          const rest = withhold(store, branch.ops, value);
          return rest ? { ops: rest.ops, yields: [...branch.yields, rest.value] } : [];
        });
        if (regions.length < op.regions.length) return undefined;
        const result = newValue(value.type);
        kept.push({ ...op, regions, results: [...op.results, result] });
        value = result;
      }
    }
    return { ops: kept, value };
  }

  const isCandidate = (op: Op) =>
    op.kind === 'store' && isValue(operandOf(op, 1)) && isFloat(operandOf(op, 1).type) && !cooperates(op);

  /** `later` is what certainly runs after the region. */
  function visit(region: Region, later: readonly Op[]): Region {
    const ops = [...region.ops];
    const kept = new Array<Op>();
    // The iterator sees what is spliced in ahead of it.
    for (const [i, op] of ops.entries()) {
      const following = () => [...ops.slice(i + 1, i + 1 + FARTHEST), ...later].slice(0, FARTHEST);
      const next = isCandidate(op) ? following().find((each) => mayNotice(each, op)) : undefined;
      if (next && replaces(next, op)) continue;
      const position = next ? ops.indexOf(next, i) : -1;
      const merged = next && position >= 0 ? withhold(op, [next], operandOf(op, 1)) : undefined;
      if (merged) ops.splice(position, 1, ...merged.ops, { ...op, operands: [operandOf(op), merged.value] });
      else kept.push(mapRegions(op, (inner) => visit(inner, op.kind === 'if' ? following() : [])));
    }
    return { ...region, ops: kept };
  }

  return { ...func, body: visit(func.body, []) };
}
