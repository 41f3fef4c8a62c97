import type { Builder, Operand } from '@kerngrad/ir';

/** A CUDA expression of the rule's parameters and `r`, the primitive's result, or a function that builds its IR. */
export type RuleExpression = string | ((b: Builder, value: (name: string) => Operand) => Operand);

/**
 * A partial, or a list of its factors, of which those that start with `/` divide. A derivative meets the factors one by
 * one, so it stays in range where their product would not: an adjoint from the first, and a tangent from the last.
 */
export type Slope = RuleExpression | readonly string[];

/** Where `when` is false the partial is 0, whatever `slope` evaluates to. */
export type PartialDerivative = Slope | { readonly slope: Slope; readonly when: RuleExpression };

/** A partial derivative in its long form. */
export const slopeAndGuard = (partial: PartialDerivative): { slope: Slope; when?: RuleExpression } =>
  typeof partial === 'object' && 'slope' in partial ? partial : { slope: partial };

/** The derivative of one primitive, which serves both modes and every precision. */
export interface Rule {
  readonly name: string;
  /** One entry per parameter, in order. `'0'` says that the result does not vary with it. */
  readonly partials: Readonly<Record<string, PartialDerivative>>;
}

/** Whether the primitive's result varies with its operand at `index`. */
export const variesWith = (rule: Rule, index: number): boolean => Object.values(rule.partials)[index] !== '0';
