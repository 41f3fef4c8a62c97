// Finds the accesses that neighbouring columns make to neighbouring elements, so that one wide access can serve them.
import { at, sizeOf, typeName, type Type } from '@kerngrad/ir';
import { all, equal, without } from '../expressions/conditions';
import { isUniform, type Axis, type Expr, type Source } from '../expressions/graph';
import { powerOfTwoIn, remainder } from '../expressions/integers';
import {
  input,
  integer,
  isLiteral,
  minus,
  nameOfSource,
  polynomialOf,
  product,
  times,
  truth,
} from '../expressions/nodes';
import { groupBy } from '../nests/piece';
import { isAffine } from '../nests/strides';
import { boxOf, lengthOf, liesWithin } from './boxes';

export interface Access {
  readonly source: Source;
  readonly type: Type;
  readonly index: Expr;
  readonly conditions: readonly Expr[];
}

/** Accesses at `start + stride * column + offset`, with each offset below the stride. */
export interface Run<A extends Access> {
  readonly source: Source;
  readonly type: Type;
  readonly start: Expr;
  readonly stride: number;
  readonly accesses: readonly { readonly access: A; readonly offset: number }[];
  /** Holds for all the columns, or for none. */
  readonly guard: Expr;
  /** What the host must test, beside the alignment. */
  readonly requirement: Expr;
}

const MAX_STRIDE = 16;

export function runsOf<A extends Access>(accesses: readonly A[], column: Axis): Run<A>[] {
  const { graph } = column;
  const candidates = accesses.flatMap((access) => {
    const index = polynomialOf(access.index);
    const stride = Number(index.coefficientOf(column).asConstant);
    if (!(stride >= 1 && stride <= MAX_STRIDE)) return [];
    const offset = ((Number(index.constantTerm) % stride) + stride) % stride;
    const start = minus(minus(access.index, times(column, stride)), offset);
    const guards = access.conditions.filter((condition) => !condition.axes.has(column));
    return start.axes.has(column) ? [] : [{ access, offset, stride, start, guards }];
  });
  const keyOf = ({ access, start, stride, guards }: (typeof candidates)[number]) =>
    [
      access.source.kind,
      nameOfSource(access.source),
      typeName(access.type),
      start.id,
      stride,
      all(graph, guards).id,
    ].join();

  return groupBy(candidates, keyOf).flatMap((group) => {
    const { access, start, stride, guards } = at(group, 0);
    const { source, type } = access;
    if (new Set(group.map(({ offset }) => offset)).size < stride) return [];
    // What only some columns read may be read by all, if it is in the array.
    const tests = group.map(({ access: { index, conditions } }) => {
      if (without(conditions, guards).length === 0) return truth(graph, true);
      if (!isAffine(index) || !('parameter' in source)) return truth(graph, false);
      return liesWithin(boxOf(index, all(graph, guards.filter(isUniform))), lengthOf(graph, source.parameter, type));
    });
    const requirement = all(graph, tests);
    return isLiteral(requirement, false)
      ? []
      : [{ source, type, start, stride, accesses: group, guard: all(graph, guards), requirement }];
  });
}

/** The condition under which the element at `index` is aligned to `count` elements, wherever the axes are. */
export function isAligned(source: Source, type: Type, index: Expr, count: number): Expr {
  const { graph } = index;
  if (source.kind === 'global') return truth(graph, false);
  const terms = polynomialOf(index).terms.map(({ coefficient, factors }) => {
    const known = factors.filter((factor) => !isUniform(factor)).map((factor) => integer(graph, powerOfTwoIn(factor)));
    const multiple = product(graph, [
      integer(graph, coefficient < 0n ? -coefficient : coefficient),
      ...known,
      ...factors.filter(isUniform),
    ]);
    return equal(remainder(multiple, count), 0);
  });
  const address =
    'parameter' in source
      ? [equal(remainder(input(graph, { kind: 'address', of: source }), count * sizeOf(type)), 0)]
      : [];
  return all(graph, [...terms, ...address]);
}

/** How many elements one access takes, out of `count` that lie together. */
export const elementsPerAccess = (type: Type, count: number, widestBytes: number): number =>
  Math.min(count & -count, widestBytes / sizeOf(type));
