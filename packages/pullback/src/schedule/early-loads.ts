// A stencil reads its weights under the test for its edge. Without that test they are read once for all columns.
import { all, conjunctsOf, require, without } from '../expressions/conditions';
import { isUniform, type Expr } from '../expressions/graph';
import { isLiteral, load } from '../expressions/nodes';
import { rewriter } from '../expressions/rewrite';
import { rewritten, type Piece } from '../nests/piece';
import { isAffine } from '../nests/strides';
import { boxOf, lengthOf, liesWithin } from './boxes';

/** Drops a load's guards if they vary along axes that its index lacks. The host tests that it stays in its array. */
export function withEarlyLoads<P extends Piece>(piece: P): P {
  const rewrite = rewriter((expr) => {
    if (expr.kind !== 'load' || expr.source.kind !== 'argument') return undefined;
    const { graph, source, type, location } = expr;
    const [index, guard] = expr.operands as [Expr, Expr];
    const kept = conjunctsOf(guard).filter(isUniform);
    const dropped = without(conjunctsOf(guard), kept);
    const isElsewhere = ({ axes }: Expr) => axes.size > 0 && [...axes].every((along) => !index.axes.has(along));
    if (!isAffine(index) || dropped.length === 0 || !dropped.every(isElsewhere)) return undefined;
    const isWithin = liesWithin(boxOf(index, all(graph, kept)), lengthOf(graph, source.parameter, type));
    if (isLiteral(isWithin, false)) return undefined;
    require(isWithin, `it reads beyond '${source.parameter.name}'`, location);
    return load(source, type, index, all(graph, kept), location);
  });
  return rewritten(piece, rewrite, piece.axes);
}
