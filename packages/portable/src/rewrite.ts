import { createBuilder, mapOps, resultOf, withBody } from '@kerngrad/ir';
import type { Builder, Func, Op, Operand } from '@kerngrad/ir';

/** Adds what stands for an operation, and gives what stands for its results. `undefined` keeps the operation. */
export type Lowering = (b: Builder, op: Op) => readonly Operand[] | undefined;

/** Rewrites each operation, innermost first. `cleanUp` removes the copies that this leaves. */
export function lowerOps(func: Func, lower: Lowering): Func {
  const b = createBuilder(func.location);
  const body = mapOps(func.body, (op) => {
    b.location = op.location;
    let isKept = false;
    const { ops } = b.block(() => {
      const results = lower(b, op);
      isKept = results === undefined;
      results?.forEach((each, i) => b.add({ kind: 'convert', operands: [each], results: [resultOf(op, i)] }));
    });
    return isKept ? op : ops;
  });
  return withBody(func, body);
}
