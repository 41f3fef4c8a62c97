import type { Context, Expression } from '../context';
import type { Hazard } from '../tree';
import type { Statement } from '../statements';

/** The forms that put one hazard into a program. */
export interface HazardForms {
  readonly expressions: Readonly<Record<string, Expression>>;
  /** A program with the hazard has one of these at its top level. */
  readonly statements: Readonly<Record<string, Statement>>;
}

/** An operand, brought between 1 and 3. */
export const positive = ({ operand }: Context, index: number): string => `(2.0 + sin(${operand(index)}))`;

/** An expression that programs without the hazard replace by its first operand. */
export const expressionFor = (hazard: Hazard, weight: number, write: (context: Context) => string): Expression => ({
  weight,
  operands: 2,
  write: (context) => (context.scope.hazards.includes(hazard) ? write(context) : context.operand(0)),
});

/** A statement for the kernels that have the hazard. */
export const statementFor = (hazard: Hazard, weight: number, write: Statement['write']): Statement => ({
  weight,
  operands: 2,
  write: (context) =>
    context.scope.hazards.includes(hazard) && context.scope.within === 'kernel' ? write(context) : undefined,
});
