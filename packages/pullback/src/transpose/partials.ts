// The partial derivatives of an expression's operation, from the same rules as every other mode.
import {
  CompileError,
  STOP_GRADIENT,
  TRUE,
  WITH_PARTIALS,
  at,
  constant,
  isActive,
  isFloat,
  makeOp,
  newValue,
  resultOf,
  termsOf,
  withActivity,
  derivativeType,
} from '@kerngrad/ir';
import type { DerivativeOperator, Linear, Op, Operand, Term } from '@kerngrad/ir';
import { all } from '../expressions/conditions';
import { giveUp, type Apply, type Expr } from '../expressions/graph';
import { binary, calculate, isLiteral, literal, operatorOf } from '../expressions/nodes';
import { calculationOf, operation } from '../expressions/operations';

/** Gives the operations that replace an active one. The last is a `linear` with its result. */
export type Linearize = (op: Op) => readonly Op[];

export interface Dependence {
  readonly input: Expr;
  readonly guard: Expr;
  /** What the result's adjoint contributes to the input's. */
  readonly transpose: (adjoint: Expr) => Expr;
}

export const converted = (value: Expr, type: Expr['type']): Expr =>
  operation(
    { spec: { kind: 'convert' }, type, operandTypes: [value.type], location: { file: '', line: 0, column: 0 } },
    [value],
  );

/** An infinite adjoint must show, so a partial that may only have underflowed to zero does not end it. */
function applied(operator: DerivativeOperator, partial: Expr, adjoint: Expr, { location }: Apply): Expr {
  if (isLiteral(partial, 1)) return adjoint;
  if (isLiteral(partial, -1)) return calculate({ kind: 'unary', operator: 'neg' }, adjoint.type, [adjoint], location);
  const divides = operator === 'over' || operator === 'strictly_over';
  return divides ? binary('strictly_over', adjoint, partial, location) : binary(operator, partial, adjoint, location);
}

function linearized(node: Apply, op: Op, linearize: Linearize): readonly Op[] {
  try {
    return linearize(op);
  } catch (error) {
    if (error instanceof CompileError)
      giveUp(`the derivative of '${operatorOf(node.spec)}' is not known`, node.location);
    throw error;
  }
}

/** A custom derivative: the value, and then each input with its forward and its reverse partial. */
function customTerms({ operands }: Op): Term[] {
  const value = at(operands, 0);
  const terms = [{ input: value, partial: constant(derivativeType(value.type), 1) as Operand, guard: TRUE }];
  for (let i = 1; i < operands.length; i += 3)
    terms.push({ input: at(operands, i), partial: at(operands, i + 2), guard: TRUE });
  return terms;
}

/** How an operation depends on those of its operands that are varied. */
export function dependencesOf(node: Apply, isVaried: (expr: Expr) => boolean, linearize: Linearize): Dependence[] {
  const { graph, location } = node;
  if (operatorOf(node.spec) === STOP_GRADIENT || !isFloat(node.type)) return [];
  const exprs = new Map<Operand, Expr>();
  const values = new Map<Expr, Operand>();
  const operands = node.operands.map((expr, i) => {
    const type = at(node.operandTypes, i);
    if (expr.kind === 'literal') return constant(type, expr.value);
    const value = values.get(expr) ?? withActivity(newValue(type), isVaried(expr) || undefined);
    values.set(expr, value);
    exprs.set(value, expr);
    return value;
  });
  const op = makeOp({ ...node.spec, operands, results: [withActivity(newValue(node.type), true)] }, location);
  const exprOf = (operand: Operand): Expr =>
    exprs.get(operand) ??
    (operand.kind === 'constant'
      ? literal(graph, operand.type, operand.value)
      : giveUp('a rule is more than a formula', location));

  const linears = new Map<Operand, Linear>();
  const isCustom = operatorOf(node.spec) === WITH_PARTIALS;
  for (const each of isCustom ? [] : linearized(node, op, linearize)) {
    if (each.kind === 'linear') linears.set(resultOf(each), each);
    else if (each.regions.length > 0 || each.results.length !== 1 || each.operands.length === 0)
      giveUp('a rule is more than a formula', location);
    else exprs.set(resultOf(each), operation(calculationOf(each), each.operands.map(exprOf)));
  }

  /** A partial that is a product goes through a `linear` for each factor. */
  const follow = (terms: readonly Term[]): Dependence[] =>
    terms
      .filter(({ input }) => isActive(input))
      .flatMap(({ input, partial, guard, operator = 'scale' }) => {
        const step = (adjoint: Expr) =>
          converted(applied(operator, exprOf(partial), adjoint, node), derivativeType(input.type));
        const inner = linears.get(input);
        if (!inner) return { input: exprOf(input), guard: exprOf(guard), transpose: step };
        return follow(termsOf(inner)).map((rest) => ({
          input: rest.input,
          guard: all(graph, [exprOf(guard), rest.guard]),
          transpose: (adjoint: Expr) => rest.transpose(step(adjoint)),
        }));
      });
  const own = linears.get(resultOf(op));
  return follow(own ? termsOf(own) : customTerms(op)).filter(({ guard }) => !isLiteral(guard, false));
}
