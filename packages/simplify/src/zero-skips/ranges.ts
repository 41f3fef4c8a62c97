// An array's length is not known, so a doubtful index is judged at run time by the sizes that the function is given.
import { counterOf, enclosing, sliceOf } from '@kerngrad/analysis';
import {
  FALSE,
  LONG_LONG,
  TRUE,
  cloneOp,
  constant,
  isBool,
  isInteger,
  isSigned,
  sizeOf,
  substituted,
} from '@kerngrad/ir';
import type { Builder, Func, Op, Operand, Substitution } from '@kerngrad/ir';
import type { Doubt } from './addresses';

/** The indices of a branch's doubtful accesses, and the operations of the branch that compute them. */
export interface Indices {
  readonly values: readonly Operand[];
  readonly slice: readonly Op[];
}

/** Nothing, if some index cannot be had before the branch. */
export function indicesBefore(func: Func, branch: Op, doubts: readonly Doubt[]): Indices | undefined {
  const values = [...new Set(doubts.flatMap(({ indices }) => indices))];
  const isTold = doubts.every(
    ({ access, indices }) => indices.length > 0 && enclosing(func, access).some(({ op }) => op === branch),
  );
  if (!isTold || !values.every(({ type }) => isInteger(type))) return undefined;
  const isSafe = (op: Op) => enclosing(func, op)[0]?.op === branch && doubts.every(({ access }) => access !== op);
  const slice = sliceOf(branch, values, isSafe);
  return slice && { values, slice };
}

/** The integer parameters, and the constant bounds of the loops round a branch. */
function sizesAt(func: Func, branch: Op): Operand[] {
  const bounds = enclosing(func, branch).flatMap(({ op }) =>
    op.kind === 'loop' ? (counterOf(op, () => true)?.bound.value ?? []) : [],
  );
  return [
    ...func.params.map(({ value }) => value).filter(({ type }) => isInteger(type) && !isBool(type)),
    ...bounds.filter(({ kind }) => kind === 'constant'),
  ];
}

/** Builds two conditions: that an index marks padding, as a negative one does, and that all are below some size. */
export function judgeIndices(b: Builder, func: Func, branch: Op, { values, slice }: Indices) {
  const copies: Substitution = new Map();
  for (const op of slice) b.keep(cloneOp(op, copies));
  const sizes = [constant(LONG_LONG, 1), ...sizesAt(func, branch).map((size) => b.convert(size, LONG_LONG))];
  const verdicts = values.map((value) => {
    const index = b.convert(substituted(copies, value), LONG_LONG);
    const largest = constant(
      LONG_LONG,
      2n ** BigInt(8 * Math.min(sizeOf(value.type), 4) - Number(isSigned(value.type))) - 1n,
    );
    return {
      isPadding: b.or(
        b.binary('lt', index, constant(LONG_LONG, 0)),
        sizeOf(value.type) < 4 ? FALSE : b.binary('eq', index, largest),
      ),
      isWithin: sizes.map((size): Operand => b.binary('lt', index, size)).reduce(b.or),
    };
  });
  return {
    isPadding: verdicts.map(({ isPadding }) => isPadding).reduce(b.or, FALSE),
    isWithin: verdicts.map(({ isWithin }) => isWithin).reduce(b.and, TRUE),
  };
}
