import type { Call, Constant, Op, Type, Value } from '@kerngrad/ir';
import type { Expr, Statement, Variable } from '../syntax';
import type { ExpressionOf } from './operators';

/** How a function's parameters are read, and where its yields go. */
export interface Boundary {
  readonly parameters: ReadonlyMap<Value, Expr>;
  /** The variables of the parameters. */
  readonly variables: readonly Variable[];
  /** Reference parameters that receive the yields, where there are several. */
  readonly outputs: readonly Variable[];
  /** The struct that the function builds and returns. */
  readonly returned: Variable | undefined;
}

/** The values of the function that is being lowered. */
export interface Values {
  readonly expressionOf: ExpressionOf;
  /** Gives a value a variable, which the caller must assign. */
  readonly define: (value: Value) => Variable;
}

/** How a language spells the IR's operations. Branches, loops, variables and plain stores need no spelling. */
export interface Dialect {
  readonly literal: (constant: Constant) => Expr;
  /** For a value that nothing relies on. */
  readonly anyValue: (type: Type) => Expr;
  /** For an operation with at most one result. `commonExpression` gives those of arithmetic and addresses. */
  readonly expression: (op: Op) => Expr;
  /** For an operation that is no expression, such as a trap. The others give nothing. */
  readonly statements: (op: Op) => Statement[] | undefined;
  /** A call that assigns its several results to these variables. */
  readonly callWithOutputs: (op: Call, outputs: readonly Expr[]) => Expr;
  /** What a function returns that has several yields and no `outputs`. */
  readonly results: (values: readonly Expr[]) => Expr;
}

export type DialectFor = (values: Values) => Dialect;

/** What a language's rules forbid, of the forms that read best. */
export interface Restrictions {
  /** No flag becomes a jump, since one that only some threads take must not come before a barrier. */
  readonly keepsFlags?: boolean | undefined;
  /** Its choice computes both values, so no effect, load or call of a function of the module may move into one. */
  readonly choosesEagerly?: boolean | undefined;
}
