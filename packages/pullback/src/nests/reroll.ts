// Finds the loops that a nest has had written out: the elements of a pack, unrolled strides, and a tail after a main loop.
import { at, isFloat, lookup } from '@kerngrad/ir';
import { all, atLeast, conjunctsOf, require, without } from '../expressions/conditions';
import { isUniform, variesAlong, type Axis, type Expr } from '../expressions/graph';
import {
  axis,
  extentOf,
  integer,
  isLiteral,
  minus,
  operandsIf,
  originOf,
  plus,
  polynomialOf,
  sum,
  times,
} from '../expressions/nodes';
import { rewriter, substitution, type Rewriter } from '../expressions/rewrite';
import { expressionsOf, groupBy, rewritten, samePiece, type Nest, type Piece } from './piece';
import { INDEX, polynomialsIn } from './reindex';

/** The index by which a piece is told from its copies. */
function anchorOf(piece: Piece): Expr | undefined {
  const loaded = expressionsOf([piece]).flatMap((expr) => (expr.kind === 'load' ? at(expr.operands, 0) : []));
  return [piece.index, ...loaded].find((index) => index.isArithmetic && variesAlong(index, piece.axes));
}

/** What is left of the pool without one equal of each wanted piece, if it has them all. */
function takeAll<P extends Piece>(pool: readonly P[], wanted: readonly Piece[]): P[] | undefined {
  const left = [...pool];
  for (const piece of wanted) {
    const position = left.findIndex((each) => samePiece(each, piece));
    if (position < 0) return undefined;
    left.splice(position, 1);
  }
  return left;
}

/** The rolled pieces whose copies are exactly the pieces of the nest. */
function rolled<P extends Piece>(nest: Nest<P>, axes: readonly Axis[], roll: Rewriter, copies: readonly Rewriter[]) {
  let left: readonly P[] = nest.pieces;
  const found: P[] = [];
  const indices = new Set(nest.pieces.map(({ index }) => index));
  for (const piece of nest.pieces) {
    if (!left.includes(piece)) continue;
    // Most guesses already fail at the index, which is much less to rewrite.
    if (!copies.every((copy) => indices.has(copy(roll(piece.index))))) continue;
    const general = rewritten(piece, roll, axes);
    const rest = takeAll(
      left,
      copies.map((copy) => rewritten(general, copy, axes)),
    );
    if (!rest) continue;
    found.push(general);
    left = rest;
  }
  return left.length === 0 ? found : undefined;
}

const upTo = (count: number) => Array.from({ length: count }, (_, i) => i);

/** `x[4 * i]` to `x[4 * i + 3]` become `x[j]`. */
function rollPack<P extends Piece>(nest: Nest<P>, along: Axis, count: number): P[] | undefined {
  const { graph } = along;
  if (!polynomialsIn(nest).every((each) => each.coefficientOf(along).dividedBy(BigInt(count)))) return undefined;
  const element = axis(`${INDEX} element`, times(extentOf(along), count), times(originOf(along), count));
  const roll = rewriter((expr, rewrite) => {
    const stride = expr.kind === 'sum' ? expr.polynomial.coefficientOf(along).dividedBy(BigInt(count)) : undefined;
    if (!stride || stride.isZero) return undefined;
    return plus(rewrite(sum(graph, polynomialOf(expr).without(along))), times(rewrite(sum(graph, stride)), element));
  });
  const copies = upTo(count).map((i) => substitution([[element, plus(times(along, count), i)]]));
  return rolled(nest, [...without(nest.axes, [along]), element], roll, copies);
}

/** `x[i]`, `x[i + s]` and `x[i + 2 * s]` become `x[i + j * s]`. */
function rollStride<P extends Piece>(nest: Nest<P>, along: Axis, step: Expr, count: number): P[] | undefined {
  const { graph } = along;
  const copy = axis(`${INDEX} copy ${along.id}`, integer(graph, count));
  const copies = upTo(count).map((i) => substitution([[copy, integer(graph, i)]]));
  return rolled(nest, [...nest.axes, copy], substitution([[along, plus(along, times(copy, step))]]), copies);
}

const MAX_COPIES = 64;

/** `anchors` are those of one target's pieces. */
function rerollBy<P extends Piece>(nest: Nest<P>, anchors: readonly Expr[], areIndices: boolean): P[] | undefined {
  const anchor = at(anchors, 0);
  const distances = anchors.map((other) => minus(other, anchor)).filter(isUniform);
  const positive = distances.map((distance) => (distance.range[1] < 0 ? times(distance, -1) : distance));
  const counts = upTo(MAX_COPIES + 1).filter((count) => count > 1 && count <= distances.length);
  const usable = counts.filter((count) => nest.pieces.length % count === 0).reverse();

  // Where an index is linear in an axis, all copies but the last have a next one. Counting those rules out most guesses.
  const known = new Set(distances);
  const followed = new Map(positive.map((by) => [by, distances.filter((each) => known.has(plus(each, by))).length]));
  const mayRoll = (by: Expr, count: number) => count * lookup(followed, by) >= (count - 1) * distances.length;

  for (const along of nest.axes) {
    const stride = polynomialOf(anchor).coefficientOf(along);
    if (stride.isZero) continue;
    const isLinear = polynomialOf(anchor).variables.every((each) => each === along || !each.axes.has(along));
    for (const count of usable) {
      const packed = rollPack(nest, along, count);
      if (packed) return packed;
      for (const distance of new Set(positive)) {
        if (areIndices && isLinear && !mayRoll(distance, count)) continue;
        const step = polynomialOf(distance).dividedBy(stride);
        const strided = step && !step.isZero && rollStride(nest, along, sum(along.graph, step), count);
        if (strided) return strided;
      }
    }
  }
  return undefined;
}

/** Any target can show the copies. One that is indexed by `i % width` cannot. */
function rerollByAny<P extends Piece>(nest: Nest<P>): P[] | undefined {
  for (const pieces of groupBy(nest.pieces.filter(anchorOf), ({ target }) => target)) {
    const found = rerollBy(
      nest,
      pieces.flatMap((piece) => anchorOf(piece) ?? []),
      pieces.every((piece) => anchorOf(piece) === piece.index),
    );
    if (found) return found;
  }
  return undefined;
}

/** The pieces that a sum or a masked value is made of. Only pieces that add have floating-point values. */
function partsOf<P extends Piece>(piece: P): P[] | undefined {
  const { value, conditions } = piece;
  if (!isFloat(value.type)) return undefined;
  const [mask, term, otherwise] = operandsIf(value, 'select') ?? [];
  if (mask && term && otherwise && isLiteral(otherwise, 0))
    return [{ ...piece, value: term, conditions: conjunctsOf(all(value.graph, [...conditions, mask])) }];
  return operandsIf(value, 'add')?.map((each) => ({ ...piece, value: each }));
}

/** Sums that share their terms can have exponentially many. */
const MAX_PARTS = 16 * MAX_COPIES;

function termsOf<P extends Piece>(piece: P): P[] {
  const found = [piece];
  const terms: P[] = [];
  for (const each of found) {
    const parts = partsOf(each);
    if (!parts) terms.push(each);
    else if (found.push(...parts) > MAX_PARTS) return [piece];
  }
  return terms;
}

/** What all the copies add to one element, as to the gradient of a scale, comes as one piece. */
export function reroll<P extends Piece>(nest: Nest<P>): P[] | undefined {
  const isShared = ({ index }: P) => without(nest.axes, [...index.axes]).length > 0;
  const pieces = nest.pieces.flatMap((piece) => (isShared(piece) ? termsOf(piece) : piece));
  return rerollByAny(nest) ?? (pieces.length > nest.pieces.length ? rerollByAny({ ...nest, pieces }) : undefined);
}

/** The pieces of one nest, if `tail` goes on along an axis from where `main` ends. */
export function concatenate<P extends Piece>(main: Nest<P>, tail: Nest<P>): P[] | undefined {
  const [along, ...others] = without(main.axes, tail.axes);
  const [further, ...more] = without(tail.axes, main.axes);
  if (!along || !further || others.length + more.length > 0) return undefined;
  const onward = substitution([[along, plus(further, extentOf(along))]]);
  const continued = main.pieces.map((piece) => rewritten(piece, onward, tail.axes));
  if (takeAll(tail.pieces, continued)?.length !== 0) return undefined;
  for (const part of [along, further]) require(atLeast(extentOf(part), 0), 'a loop in it ends before it starts');
  const whole = axis(`${INDEX} whole`, plus(extentOf(along), extentOf(further)), originOf(along));
  const rewrite = substitution([[along, whole]]);
  return main.pieces.map((piece) => rewritten(piece, rewrite, [...without(main.axes, [along]), whole]));
}
