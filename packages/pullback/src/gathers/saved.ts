// The forward saves the long sums that a thread finishes, such as a softmax's maximum and its total.
import { at, sameType } from '@kerngrad/ir';
import { less, without } from '../expressions/conditions';
import { reachable, type Axis, type Expr } from '../expressions/graph';
import { extentOf, integer, load, originOf, truth } from '../expressions/nodes';
import { rewriter } from '../expressions/rewrite';
import type { Program } from '../nests/normalize';
import { expressionsOf, rewritten, sameItems, type Piece } from '../nests/piece';
import type { RaisedKernel } from '../raise/groupings';
import type { Write } from '../raise/state';
import { byStride } from '../schedule/plan';
import { placeOfRow, sourceOfSaved } from '../schedule/saving-forward';
import type { SavedValue } from '../transpose/saved';
import { overData } from './primal';

export interface Saving {
  /** A thread of the kernel has one point of its rows, or none. */
  readonly program: Program<Piece>;
  readonly saved: readonly SavedValue[];
}

/** A kernel's one statement over the axes of its data, and in the same terms the results of its outermost loops. */
export function withLoopResults(
  { loops, witnesses }: RaisedKernel,
  write: Write,
): { statements: readonly Write[]; results: SavedValue[] } {
  const used = new Set(expressionsOf([write]));
  const found = [...loops.keys()].flatMap(({ results }) =>
    results.flatMap((witness) => {
      const { expr, axes = [], conditions = [] } = witnesses.get(witness) ?? {};
      const isKept = expr && used.has(expr) && sameType(witness.type, expr.type) && axes.length === 0;
      return isKept && without(conditions, write.conditions).length === 0 ? { witness, expr } : [];
    }),
  );
  // They are parts of the statement, so its axes change in the same way with them as without.
  const [statement, ...others] = overData([write, ...found.map(({ expr }) => ({ ...write, value: expr }))], false);
  return {
    statements: statement ? [statement] : [],
    results: others.map(({ value }, i) => ({ witness: at(found, i).witness, total: value })),
  };
}

/** Has the pieces read those of the results that they need. */
export function readingSaved<P extends Piece>(
  pieces: readonly P[],
  statement: Write,
  results: readonly SavedValue[],
  { launch }: RaisedKernel,
): Saving & { pieces: P[] } {
  const isOfThread = (along: Axis) => [...originOf(along).axes].every(({ label }) => launch.builtinOf(label));
  const rows = byStride(statement.axes.filter(isOfThread), [statement]);
  const candidates = results.filter(({ total }) => total.hasReduction && sameItems([...total.axes], rows));
  const isCandidate = (expr: Expr) => candidates.some(({ total }) => total === expr);
  const needed = reachable(
    pieces.flatMap(({ value, conditions }) => [value, ...conditions]),
    (expr) => !isCandidate(expr),
  );
  const saved = needed.flatMap((expr) => candidates.find(({ total }) => total === expr) ?? []);
  const rewrite = rewriter((expr) => {
    const position = saved.findIndex(({ total }) => total === expr);
    if (position < 0) return undefined;
    const { graph, type } = expr;
    return load(
      sourceOfSaved(saved, position),
      type,
      placeOfRow(rows, integer(graph, 0)),
      truth(graph, true),
      statement.location,
    );
  });
  const hasRow = rows.map((along) => less(originOf(along), extentOf(along)));
  return { pieces: pieces.map((piece) => rewritten(piece, rewrite)), program: { rows, hasRow, pieces: [] }, saved };
}
