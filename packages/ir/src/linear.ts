import type { Builder } from './builder';
import { at } from './diagnostics';
import { DERIVATIVE_OPERATORS, type Binary, type DerivativeOperator, type Linear, type Op } from './ops';
import { operandOf } from './traverse';
import { TRUE, int, isConstant, newValue, withActivity, zeroOf, type Operand } from './values';

/**
 * The primitive that stands for a custom derivative until a mode is chosen: (value, then input, forward partial and
 * reverse partial for each input). No C++ function can have this name.
 */
export const WITH_PARTIALS = 'with partials';

/** What a derivative is multiplied by, unless `operator` divides. */
export interface Factor {
  readonly partial: Operand;
  readonly operator?: DerivativeOperator;
}

/** How the result of a `linear` varies with one input. */
export interface Term extends Factor {
  readonly input: Operand;
  readonly guard: Operand;
  /** In a second derivative: its adjoint is part of the gradient, and so is applied strictly. */
  readonly isStrict?: boolean;
}

const FORMS = [false, true].flatMap((isStrict) =>
  DERIVATIVE_OPERATORS.map((operator) => ({ operator, ...(isStrict && { isStrict }) })),
);
const CODES = FORMS.map((_, code) => int(code));

export function termsOf(op: Linear): Term[] {
  const terms: Term[] = [];
  for (let i = 1; i < op.operands.length; i += 4) {
    const form = FORMS.find((_, code) => isConstant(operandOf(op, i + 3), code)) ?? at(FORMS, 0);
    terms.push({ input: operandOf(op, i), partial: operandOf(op, i + 1), guard: operandOf(op, i + 2), ...form });
  }
  return terms;
}

export function linearOperands(primal: Operand, terms: readonly Term[]): Operand[] {
  const operands = [primal];
  for (const { input, partial, guard, operator = 'scale', isStrict } of terms) {
    const code = DERIVATIVE_OPERATORS.indexOf(operator) + (isStrict ? DERIVATIVE_OPERATORS.length : 0);
    operands.push(input, partial, guard, at(CODES, code));
  }
  return operands;
}

/**
 * The term whose partial is a product. Each factor but the first gets a `linear` of its own, whose value nothing reads.
 */
export function factoredTerm(b: Builder, input: Operand, factors: readonly Factor[], guard: Operand = TRUE): Term {
  const scaled = factors.slice(1).reduceRight((inner, factor) => {
    const { type } = factor.partial;
    const result = withActivity(newValue(type), true);
    const operands = linearOperands(zeroOf(type), [{ ...factor, input: inner, guard: TRUE }]);
    b.add({ kind: 'linear', operands, results: [result] });
    return result;
  }, input);
  return { ...at(factors, 0), input: scaled, guard };
}

function apply(b: Builder, operator: DerivativeOperator, partial: Operand, derivative: Operand): Operand {
  if (isConstant(partial, 1)) return derivative;
  const divides = operator === 'over' || operator === 'strictly_over';
  return divides ? b.binary(operator, derivative, partial) : b.binary(operator, partial, derivative);
}

/**
 * A derivative, passed through one factor. A partial of zero ends the infinite tangent of a value that then saturates.
 */
export const applyPartial = (b: Builder, { partial, operator = 'scale' }: Factor, derivative: Operand): Operand =>
  apply(b, operator === 'scale' ? 'times' : operator, partial, derivative);

/**
 * The same for a gradient. An infinite adjoint comes from a seed or a result that is not finite, which must show. So a
 * partial that may only have underflowed to zero does not end it.
 */
export const applyPartialStrictly = (b: Builder, { partial, operator = 'scale' }: Factor, adjoint: Operand): Operand =>
  apply(b, operator === 'over' ? 'strictly_over' : operator, partial, adjoint);

/** Whether the operation divides a derivative by a factor of a partial. */
export const isQuotient = (op: Op): boolean =>
  op.kind === 'binary' && (op.operator === 'over' || op.operator === 'strictly_over');

/** Whether the operation applies a factor of a partial. */
export const isProduct = (op: Op): op is Binary & { operator: DerivativeOperator } =>
  op.kind === 'binary' && (op.operator === 'times' || op.operator === 'scale' || isQuotient(op));
