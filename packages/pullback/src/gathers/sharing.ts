// Makes fields of the values that the taps of a stencil share.
import { isFloat } from '@kerngrad/ir';
import { commonTo, masked, without } from '../expressions/conditions';
import { reachable, type Expr } from '../expressions/graph';
import { polynomialOf } from '../expressions/nodes';
import { substitution } from '../expressions/rewrite';
import { nestsOf, sameItems, type Piece } from '../nests/piece';
import { stepsIn } from '../nests/taps';
import { byStride } from '../schedule/plan';
import { readOf, zeroUnless, type Fields } from './fields';
import { costOf, costOfOne } from './intermediates';
import { uniformPartOf } from './ranges';

/** A value that costs no more than this is as soon computed as read from a tile. */
export const CHEAP_CELL = 1;

/** The pieces that use each expression, other than within one that is `opaque`, and at how many different indices. */
function usesIn<P extends Piece>(pieces: readonly P[], opaque: readonly Expr[] = []) {
  const users = new Map<Expr, P[]>();
  for (const piece of pieces)
    for (const expr of reachable([piece.value], (each) => !opaque.includes(each)))
      users.set(expr, [...(users.get(expr) ?? []), piece]);
  const usersOf = (expr: Expr) => users.get(expr) ?? [];
  return { usersOf, tapsOf: (expr: Expr) => new Set(usersOf(expr).map(({ index }) => index)).size };
}

/** The pieces, reading a field for each shared value that `isWorth` one. */
export function withSharedFields<P extends Piece>(
  fields: Fields,
  given: readonly P[],
  isWorth: (value: Expr, users: readonly P[]) => boolean,
): P[] {
  return nestsOf(given).flatMap(({ axes, pieces }) => {
    const { usersOf, tapsOf } = usesIn(pieces);
    // Two taps with one weight share their product, but the other factor serves them all.
    const isStep = (expr: Expr) =>
      expr.kind === 'apply' &&
      costOfOne(expr) < CHEAP_CELL &&
      expr.operands.every((each) => each.axes.size === 0 || tapsOf(each) > tapsOf(expr));
    const isShared = (expr: Expr) => isFloat(expr.type) && expr.axes.size > 0 && tapsOf(expr) > 1 && !isStep(expr);
    const isSeed = (expr: Expr) => expr.kind === 'load' && expr.source.kind === 'seed';
    const shared = reachable(
      pieces.map(({ value }) => value),
      (expr) => !isShared(expr),
    ).filter(
      (expr) =>
        isShared(expr) &&
        !expr.hasReduction &&
        (costOf(expr) > CHEAP_CELL || reachable([expr]).some(isSeed)) &&
        isWorth(expr, usersOf(expr)),
    );
    if (shared.length === 0) return pieces;

    const tests = new Map<Expr, readonly Expr[]>();
    const direct = usesIn(pieces, shared);
    const reads = shared.map((expr) => {
      const conditions = commonTo(direct.usersOf(expr).map((piece) => piece.conditions));
      const mask = conditions.filter(({ isArithmetic }) => isArithmetic);
      const ofData = without(conditions, mask);
      const read = readOf(fields.add({ name: expr.name ?? 'shared', axes, value: masked(ofData, expr), mask }));
      tests.set(read, ofData);
      return [expr, read] as const;
    });
    const reading = substitution(reads);
    const implied = zeroUnless((expr) => tests.get(expr));
    return pieces.map((piece) => {
      const value = reading(piece.value);
      return { ...piece, value, conditions: without(piece.conditions, implied(value)) };
    });
  });
}

/** A tile and its barrier pay where a value's taps cost more than this together. */
const WORTH_A_TILE = 16;

/** For a stencil of two dimensions or more. Along one, a thread's run already shares what it computes. */
export function withFieldsForTiles<P extends Piece>(
  fields: Fields,
  pieces: readonly P[],
  statements: readonly Piece[],
): readonly P[] {
  const axes = statements[0] ? byStride(statements[0].axes, statements) : [];
  const isOfGrid = (piece: Piece) => sameItems(piece.axes, axes) && sameItems([...piece.index.axes], axes);
  const [column, row] = axes;
  if (!column || !row || !pieces.every(isOfGrid)) return pieces;
  const rowsOf = (users: readonly Piece[]) =>
    new Set(
      users.map(({ index }) =>
        stepsIn(polynomialOf(uniformPartOf(index)), polynomialOf(index).coefficientOf(row), false),
      ),
    );
  const isDense = ({ index }: Piece) => polynomialOf(index).coefficientOf(column).asConstant === 1n;
  const isWorth = (value: Expr, users: readonly Piece[]) =>
    costOf(value) > CHEAP_CELL &&
    users.every(isDense) &&
    rowsOf(users).size > 2 &&
    costOf(value) * users.length > WORTH_A_TILE;
  const before = fields.all.length;
  const ordered = pieces.map((piece) => ({ ...piece, axes }));
  const shared = withSharedFields(fields, ordered, isWorth);
  return fields.all.length > before ? shared : pieces;
}
