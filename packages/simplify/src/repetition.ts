import { calleesFirst, isPointer } from '@kerngrad/analysis';
import { allOps, functionById } from '@kerngrad/ir';
import type { Func, Module } from '@kerngrad/ir';

/** Copies of a function this short add no more than a constant to each call. */
const SHORT_FUNCTION_OPS = 200;

const takesPointers = ({ params }: Func): boolean => params.some(({ value }) => isPointer(value));

/**
 * For each function, by id: how many operations would be written a second time if every call that passes a pointer were
 * inlined. Where each function calls the next twice, that doubles with every level.
 */
export function repetitionIn(module: Module): ReadonlyMap<string, number> {
  const order = calleesFirst(module);
  const inlinedBy = (func: Func): string[] =>
    allOps(func.body).flatMap((op) =>
      op.kind === 'call' && takesPointers(functionById(module, op.callee)) ? op.callee : [],
    );

  const sizes = new Map<string, number>();
  for (const func of order) {
    const size = inlinedBy(func).reduce((sum, id) => sum + (sizes.get(id) ?? 0), allOps(func.body).length);
    sizes.set(func.id, size);
  }

  const copies = new Map(module.entries.map((id) => [id, 1]));
  for (const func of order.toReversed()) {
    const own = copies.get(func.id) ?? 1;
    for (const id of inlinedBy(func)) copies.set(id, (copies.get(id) ?? 0) + own);
  }

  return new Map(
    [...sizes].map(([id, size]) => [id, size > SHORT_FUNCTION_OPS ? size * ((copies.get(id) ?? 1) - 1) : 0]),
  );
}
