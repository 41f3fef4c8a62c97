// Addresses as a base and subscripts, which every target can compare, and what rules out that two are equal.
import { Polynomial, constantStep, definerIn, enclosing, inductionsOf, operationOf } from '@kerngrad/analysis';
import { INT, TRUE, at, isConstant, isInteger, operandOf, regionOf, scalar, sizeOf, zeroOf } from '@kerngrad/ir';
import type { Func, Op, Operand } from '@kerngrad/ir';
import type { Index, Scratch } from './scratch';

export interface Address {
  readonly base: Operand;
  /** The fields and dimensions that lead from the base, as in `[].x`. */
  readonly shape: string;
  /** The terms of each subscript. */
  readonly subscripts: readonly (readonly Operand[])[];
}

export function addressOf(func: Func, pointer: Operand): Address {
  const op = definerIn(func, pointer);
  if (op?.kind !== 'offset' && op?.kind !== 'element' && op?.kind !== 'member')
    return { base: pointer, shape: '', subscripts: [[]] };
  const { base, shape, subscripts } = addressOf(func, operandOf(op));
  const terms = op.operands.slice(1);
  if (op.kind === 'offset')
    return { base, shape, subscripts: [...subscripts.slice(0, -1), [...(subscripts.at(-1) ?? []), ...terms]] };
  return { base, shape: shape + (op.kind === 'member' ? `.${op.field}` : '[]'), subscripts: [...subscripts, terms] };
}

export const areComparable = (a: Address, b: Address): boolean => a.base === b.base && a.shape === b.shape;

export const formsOf = ({ formOf }: Scratch, { subscripts }: Address): Index[] =>
  subscripts.map((terms) => Polynomial.sum(terms.map(formOf)));

/** The differences between the subscripts of two comparable addresses. */
export function gapsBetween(scratch: Scratch, a: Address, b: Address): Index[] {
  const others = formsOf(scratch, b);
  return formsOf(scratch, a).map((form, i) => form.minus(at(others, i)));
}

const gcd = (a: bigint, b: bigint): bigint => (b === 0n ? a : gcd(b, a % b));

/** Whether no integers make it zero, as for `3 * j - 3 * i + 1`. */
export function hasNoRoot(gap: Index): boolean {
  const divisor = gap.terms.reduce(
    (all, { coefficient, factors }) => (factors.length ? gcd(all, coefficient) : all),
    0n,
  );
  return divisor === 0n ? gap.constantTerm !== 0n : gap.constantTerm % divisor !== 0n;
}

/** Whether it is a sum of products of the values that `isSize` picks, all with one sign, as between rows of a grid. */
export const isStride = (gap: Index, isSize: (value: Operand) => boolean): boolean =>
  gap.variables.every(({ value }) => isSize(value)) &&
  new Set(gap.terms.flatMap(({ coefficient, factors }) => (factors.length ? [coefficient > 0n] : []))).size === 1;

export interface Guard {
  readonly condition: Operand;
  readonly holds: boolean;
  /** The branch or loop that tests it. */
  readonly op: Op;
}

export const guardsAround = (func: Func, inner: Op): Guard[] =>
  enclosing(func, inner).flatMap(({ op, region }) => {
    if (op.kind === 'if') return { op, condition: operandOf(op), holds: region === 0 };
    return op.kind === 'loop' && region === 1 ? { op, condition: at(regionOf(op).yields, 0), holds: true } : [];
  });

/** Integers that are not zero where `site` runs, by the tests around it and by where their loops start. */
export function nonzeroAt({ func, formOf }: Scratch, site: Op): Index[] {
  function from(condition: Operand, holds: boolean): Index[] {
    const op = definerIn(func, condition);
    const name = operationOf(op) ?? '';
    if (!op) return [];
    if (name === 'not') return from(operandOf(op), !holds);
    if (name === (holds ? 'and' : 'or')) return op.operands.flatMap((each) => from(each, holds));
    if (op.kind === 'if' && op.results.length === 1) {
      const yields = op.regions.map((region) => at(region.yields, 0));
      const skipped = yields.findIndex((each) => isConstant(each, !holds));
      return skipped < 0 ? [] : [...from(operandOf(op), skipped === 1), ...from(at(yields, 1 - skipped), holds)];
    }
    const differs = (holds ? ['ne', 'lt', 'gt'] : ['eq', 'le', 'ge']).includes(name) && isInteger(operandOf(op).type);
    return differs ? [formOf(operandOf(op)).minus(formOf(operandOf(op, 1)))] : [];
  }
  const startsOf = (loop: Op) =>
    inductionsOf(loop).flatMap((induction) => {
      const step = BigInt(Math.sign(constantStep(induction) ?? 0));
      return step === 0n ? [] : formOf(induction.param).minus(formOf(induction.init)).plus(step);
    });
  return guardsAround(func, site).flatMap(({ op, condition, holds }) => [
    ...from(condition, holds),
    ...(op.kind === 'loop' ? startsOf(op) : []),
  ]);
}

export function isMultipleOf(gap: Index, other: Index): boolean {
  const [first] = gap.terms;
  const scale = first ? other.coefficientAt(first.factors) : 0n;
  return first !== undefined && scale !== 0n && gap.times(scale).equals(other.times(first.coefficient));
}

/** Writes the test of whether two comparable addresses are equal. */
export function compare(scratch: Scratch, first: Address, second: Address): Operand {
  const gaps = gapsBetween(scratch, first, second);
  return scratch.write((b) =>
    gaps.reduce<Operand>((all, gap, i) => {
      if (gap.isZero) return all;
      const left = at(first.subscripts, i);
      const right = at(second.subscripts, i);
      const isNarrow = [left, right].every(
        (terms) => terms.length <= 1 && terms.every(({ type }) => sizeOf(type) <= 4),
      );
      const type = isNarrow ? INT : scalar('long');
      const total = (terms: readonly Operand[]) => b.sum(terms.map((term) => b.convert(term, type))) ?? zeroOf(type);
      return b.and(all, b.binary('eq', total(left), total(right)));
    }, TRUE),
  );
}
