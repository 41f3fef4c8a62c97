import type { Builder } from './builder';
import { at } from './diagnostics';
import type { Binary, DerivativeOperator, Linear, Op } from './ops';
import { operandOf } from './traverse';
import { FALSE, TRUE, isConstant, newValue, withActivity, zeroOf, type Operand } from './values';

/** What a derivative is multiplied by, or with `divides` divided by. */
export interface Factor {
  readonly slope: Operand;
  readonly divides?: boolean;
}

/** How the result of a `linear` varies with one input. */
export interface Term extends Factor {
  readonly input: Operand;
  readonly guard: Operand;
}

export function termsOf(op: Linear): Term[] {
  const terms: Term[] = [];
  for (let i = 1; i < op.operands.length; i += 4) {
    const divides = isConstant(operandOf(op, i + 3), true);
    terms.push({ input: operandOf(op, i), slope: operandOf(op, i + 1), guard: operandOf(op, i + 2), divides });
  }
  return terms;
}

export function linearOperands(primal: Operand, terms: readonly Term[]): Operand[] {
  const operands = [primal];
  for (const { input, slope, guard, divides } of terms) operands.push(input, slope, guard, divides ? TRUE : FALSE);
  return operands;
}

/** The term whose slope is a product. Each factor but the first gets a `linear` of its own, whose value nothing reads. */
export function factoredTerm(b: Builder, input: Operand, factors: readonly Factor[], guard: Operand = TRUE): Term {
  const scaled = factors.slice(1).reduceRight((inner, factor) => {
    const { type } = factor.slope;
    const result = withActivity(newValue(type), true);
    const operands = linearOperands(zeroOf(type), [{ ...factor, input: inner, guard: TRUE }]);
    b.add({ kind: 'linear', operands, results: [result] });
    return result;
  }, input);
  return { ...at(factors, 0), input: scaled, guard };
}

/** A tangent or an adjoint, passed through one factor. */
export function applySlope(b: Builder, { slope, divides }: Factor, derivative: Operand): Operand {
  if (isConstant(slope, 1)) return derivative;
  return divides ? b.binary('over', derivative, slope) : b.binary('times', slope, derivative);
}

/** Whether the operation applies a slope. */
export const isProduct = (op: Op): op is Binary & { operator: DerivativeOperator } =>
  op.kind === 'binary' && (op.operator === 'times' || op.operator === 'over');
