import { at, mapShared } from '@kerngrad/ir';
import { choose, first, isOperator, logical, not, second, truth, truthOf, withOperands } from '../expressions';
import { holdsValues, writesOf, type Expr, type Statement, type Variable } from '../syntax';

/** The bool variables whose values are known at a point. */
export type Facts = ReadonlyMap<Variable, boolean>;

/** Exit flags are set shortly before they are tested. Forgetting old facts keeps the work linear. */
const MAX_FACTS = 16;

export const forget = (facts: Facts, isStale: (variable: Variable) => boolean): Facts =>
  facts.size ? new Map([...facts].filter(([variable]) => !isStale(variable))) : facts;

export const learn = (facts: Facts, variable: Variable, value: boolean): Facts =>
  holdsValues(variable) ? new Map([...[...facts].slice(1 - MAX_FACTS), [variable, value]]) : facts;

/** What holds on both of two paths. A path that is never taken has no facts. */
export function common(a: Facts | undefined, b: Facts | undefined): Facts | undefined {
  return a && b ? forget(a, (variable) => a.get(variable) !== b.get(variable)) : (a ?? b);
}

/** Adds what follows from `condition` having this outcome. */
export function assume(facts: Facts, condition: Expr, outcome: boolean): Facts {
  if (condition.kind === 'variable') return learn(facts, condition.variable, outcome);
  if (isOperator(condition, 'prefix', '!')) return assume(facts, first(condition), !outcome);
  if (!isOperator(condition, 'infix', outcome ? '&&' : '||')) return facts;
  return assume(assume(facts, first(condition), outcome), second(condition), outcome);
}

/** The facts after a statement that holds no others. */
export function after(facts: Facts, statement: Statement): Facts {
  const written = facts.size ? writesOf(statement) : [];
  const kept = written.some((variable) => facts.has(variable))
    ? forget(facts, (each) => written.includes(each))
    : facts;
  const value = statement.kind === 'assign' ? truthOf(statement.value) : undefined;
  return statement.kind === 'assign' && value !== undefined ? learn(kept, statement.target, value) : kept;
}

/** Simplifies an expression by what is known. */
export function fold(expr: Expr, facts: Facts): Expr {
  const known = expr.kind === 'variable' ? facts.get(expr.variable) : undefined;
  if (known !== undefined) return truth(known);
  // An argument that is passed by address must stay a variable.
  if (!facts.size || expr.kind === 'address') return expr;
  const operands = mapShared(expr.operands, (operand) => fold(operand, facts));
  if (operands === expr.operands) return expr;
  if (expr.kind === 'conditional') return choose(at(operands, 0), at(operands, 1), at(operands, 2));
  if (isOperator(expr, 'prefix', '!')) return not(at(operands, 0));
  if (expr.kind === 'infix' && (expr.operator === '&&' || expr.operator === '||')) {
    return logical(expr.operator, at(operands, 0), at(operands, 1));
  }
  return withOperands(expr, operands);
}
