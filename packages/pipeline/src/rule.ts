import type { Builder, Operand } from '@kerngrad/ir';

/** A CUDA expression of the rule's parameters and `r`, the primitive's result, or a function that builds its IR. */
export type RuleExpression = string | ((b: Builder, value: (name: string) => Operand) => Operand);

/** Where `when` is false the slope is 0, whatever `slope` evaluates to. */
export type PartialDerivative = RuleExpression | { readonly slope: RuleExpression; readonly when: RuleExpression };

/** The derivative of one primitive, which serves both modes and every precision. */
export interface Rule {
  readonly name: string;
  /** One entry per parameter, in order. `'0'` says that the result does not vary with it. */
  readonly partials: Readonly<Record<string, PartialDerivative>>;
}

/** Whether the primitive's result varies with its operand at `index`. */
export const variesWith = (rule: Rule, index: number): boolean => Object.values(rule.partials)[index] !== '0';
