import { at, int, type Builder, type Operand, type Value } from '@kerngrad/ir';

/** An integer that differs from one iteration to the next. */
export interface Sequence {
  readonly value: Value;
  readonly terms: readonly number[];
}

/** Terms are computed as `int`, with room to spare. */
const LARGEST_TERM = 2 ** 24;

const strideOf = (terms: readonly number[]) => at(terms, 1) - at(terms, 0);

export const isArithmetic = (terms: readonly number[]): boolean =>
  terms.every((term, i) => Math.abs(term) < LARGEST_TERM && term === at(terms, 0) + i * strideOf(terms));

export const isGeometric = (terms: readonly number[]): boolean =>
  [2, 0.5].some((ratio) =>
    terms.every((term, i) => term > 0 && term < LARGEST_TERM && term === at(terms, 0) * ratio ** i),
  );

export const countsByOne = (terms: readonly number[]): boolean =>
  isArithmetic(terms) && Math.abs(strideOf(terms)) === 1;

/** Whether the terms are the indices of an array, in either order. */
export const areIndices = (terms: readonly number[]): boolean => countsByOne(terms) && Math.min(...terms) === 0;

/** The loop's test and its next counter, for a counter that takes these values. */
export function countingThrough(b: Builder, counter: Value, terms: readonly number[]) {
  const last = at(terms, -1);
  const rises = strideOf(terms) > 0;
  if (isArithmetic(terms)) {
    return {
      test: () => (rises ? b.binary('lt', counter, int(last + 1)) : b.binary('ge', counter, int(last))),
      next: () => b.binary(rises ? 'add' : 'sub', counter, int(1)),
    };
  }
  return {
    test: () => (rises ? b.binary('lt', counter, int(2 * last)) : b.binary('gt', counter, int(last >> 1))),
    next: () => b.binary(rises ? 'mul' : 'div', counter, int(2)),
  };
}

function termAt(b: Builder, terms: readonly number[], counter: Value, counts: readonly number[]): Operand {
  if (terms.every((term, i) => term === counts[i])) return counter;
  const plus = (value: Operand, amount: number) =>
    amount === 0 ? value : b.binary(amount > 0 ? 'add' : 'sub', value, int(Math.abs(amount)));
  const slope = strideOf(terms) * strideOf(counts);
  if (!isArithmetic(terms)) {
    const lowest = Math.min(...counts);
    return b.binary(slope > 0 ? 'shl' : 'shr', int(at(terms, counts.indexOf(lowest))), plus(counter, -lowest));
  }
  const intercept = at(terms, 0) - slope * at(counts, 0);
  const scaled = Math.abs(slope) === 1 ? counter : b.binary('mul', int(Math.abs(slope)), counter);
  return slope >= 0 ? plus(scaled, intercept) : b.binary('sub', int(intercept), scaled);
}

/** What stands for a sequence in a loop whose counter takes the values `counts`. */
export function buildSequence(
  b: Builder,
  { value, terms }: Sequence,
  counter: Value,
  counts: readonly number[],
): Operand {
  return b.convert(termAt(b, terms, counter, counts), value.type);
}
