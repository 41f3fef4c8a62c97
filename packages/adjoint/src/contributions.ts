import {
  BOOL,
  FALSE,
  TRUE,
  appendTo,
  at,
  derivativeType,
  isConstant,
  isValue,
  newValue,
  sameOperand,
  suffixed,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Operand, Region, Value } from '@kerngrad/ir';

/** One term of an adjoint, which stands for `when ? value : 0`. */
export interface Contribution {
  readonly value: Operand;
  /** Follows from the primal's branches and the rules' guards. Where it is false, the term need not be passed on. */
  readonly when: Operand;
  /** Whether `value` is already zero where `when` is false. If not, it may be anything there, even NaN. */
  readonly masked: boolean;
}

/** What has been contributed so far to each active value. */
export type Adjoints = Map<Value, Contribution[]>;

export const adjointValue = (value: Operand): Value => newValue(derivativeType(value.type), suffixed(value, '_b'));

export const always = (value: Operand): Contribution => ({ value, when: TRUE, masked: true });
export const never = ({ type }: Operand): Contribution => ({
  value: zeroOf(derivativeType(type)),
  when: FALSE,
  masked: true,
});

export function contribute(adjoints: Adjoints, to: Operand, contribution: Contribution | undefined): void {
  if (!contribution || !isValue(to) || !to.active) return;
  appendTo(adjoints, to, contribution);
}

export const maskedValue = (b: Builder, { value, when, masked }: Contribution): Operand =>
  masked ? value : b.select(when, value, zeroOf(value.type));

const mask = (b: Builder, contribution: Contribution): Contribution => ({
  ...contribution,
  value: maskedValue(b, contribution),
  masked: true,
});

/** Removes the contributions to `value` and sums them. Those under one condition stay unmasked, for one test later. */
export function collect(b: Builder, adjoints: Adjoints, value: Value): Contribution | undefined {
  const parts = adjoints.get(value) ?? [];
  adjoints.delete(value);
  const first = parts[0];
  const alike = first && parts.every(({ when }) => sameOperand(when, first.when));
  const total = b.sum(
    parts.map((part) => (alike ? part.value : maskedValue(b, part))),
    suffixed(value, '_b'),
  );
  const when = parts.reduce<Operand>((any, part) => b.or(any, part.when), FALSE);
  return (
    total && { value: total, when: alike ? first.when : when, masked: !alike || parts.every(({ masked }) => masked) }
  );
}

/** A region of the reverse sweep, with what it contributes to the values outside it. */
export interface Branch {
  readonly ops: Region['ops'];
  readonly totals: ReadonlyMap<Value, Contribution>;
}

export function buildBranch(b: Builder, fill: (adjoints: Adjoints) => void): Branch {
  const totals = new Map<Value, Contribution>();
  const { ops } = b.block(() => {
    const adjoints: Adjoints = new Map();
    fill(adjoints);
    for (const value of [...adjoints.keys()]) totals.set(value, mask(b, collect(b, adjoints, value) ?? never(value)));
  });
  return { ops, totals };
}

/** Adds an `if` with two branches, and passes on what each contributes. */
export function branchesOfIf(
  b: Builder,
  adjoints: Adjoints,
  condition: Operand,
  then: Branch,
  otherwise: Branch,
): void {
  const values = [...new Set([...then.totals.keys(), ...otherwise.totals.keys()])];
  if (values.length === 0 && then.ops.length === 0 && otherwise.ops.length === 0) return;
  const totalsOf = (branch: Branch) => values.map((value) => branch.totals.get(value) ?? never(value));
  const regionOf = (branch: Branch) => ({
    ops: branch.ops,
    yields: totalsOf(branch).flatMap(({ value, when }) => [value, when]),
  });
  const like = values.flatMap((value) => [adjointValue(value), newValue(BOOL)]);
  const results = b.branch(condition, regionOf(then), regionOf(otherwise), like);
  values.forEach((value, i) => {
    const inBoth = [then, otherwise].every((branch) => isConstant(branch.totals.get(value)?.when ?? FALSE, true));
    contribute(adjoints, value, {
      value: at(results, 2 * i),
      when: inBoth ? TRUE : at(results, 2 * i + 1),
      masked: true,
    });
  });
}
