// The forward saves what a row's reductions gave, since that is a few numbers and took a pass over the row.
import { sameType, type Value } from '@kerngrad/ir';
import { without } from '../expressions/conditions';
import { giveUp, type Axis, type Expr } from '../expressions/graph';
import { placeholder } from '../expressions/nodes';
import { rewriter } from '../expressions/rewrite';
import { rewritten, sameItems } from '../nests/piece';
import type { RaisedKernel } from '../raise/groupings';
import type { AdjointPiece } from './transpose';

export interface SavedValue {
  /** The kernel's value that holds it. */
  readonly witness: Value;
  /** What stands for it in the pieces. */
  readonly total: Expr;
}

/** Replaces each reduction, or the last value made from it that the kernel has, by what the forward saves. */
export function withSavedValues(pieces: readonly AdjointPiece[], kernel: RaisedKernel, rows: readonly Axis[]) {
  const saved = new Map<Expr, SavedValue>();
  const loops = without(rows, kernel.launch.axes);
  const witnesses = [...kernel.witnesses].filter(([, { axes }]) => sameItems(axes, loops));

  const replaced = pieces.map((piece) => {
    const rewrite = rewriter((expr) => {
      if (!expr.hasReduction) return expr;
      const candidates = witnesses.filter(
        ([value, witness]) =>
          witness.expr === expr &&
          sameType(value.type, expr.type) &&
          expr.kind !== 'sum' &&
          without(witness.conditions, piece.conditions).length === 0,
      );
      const known = saved.get(expr);
      const witness = known
        ? candidates.find(([value]) => value === known.witness)?.[0]
        : (candidates.findLast(([{ name }]) => name) ?? candidates.at(-1))?.[0];
      if (!witness)
        return expr.kind === 'reduce'
          ? giveUp('its gradient needs a sum that no thread keeps for the whole row', expr.location)
          : undefined;
      if (without(rows, piece.axes).length > 0) giveUp('only some of its rows use a reduction', piece.location);
      const total = known?.total ?? placeholder(expr.graph, expr.type, 'a saved value', piece.location);
      total.name = witness.name ?? expr.name;
      saved.set(expr, { witness, total });
      return total;
    });
    return rewritten(piece, rewrite);
  });
  return { pieces: replaced, saved: [...saved.values()] };
}
