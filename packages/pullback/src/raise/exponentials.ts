// A running maximum with a rescaled sum is a plain sum of exponentials: exp(v - m) * exp(m - n) is exp(v - n).
import { at } from '@kerngrad/ir';
import { select } from '../expressions/conditions';
import type { Apply, Expr } from '../expressions/graph';
import { apply, axisOf, binary, isLiteral, operandsIf, operatorOf, reduce } from '../expressions/nodes';
import { operation } from '../expressions/operations';
import type { Calculation } from '../expressions/nodes';

export const EXPONENTIALS = ['exp', 'exp2'];

/** `exp(scale * difference)` as a function of the difference. */
export interface Base {
  readonly calculation: Calculation;
  readonly scale: Expr | undefined;
}

export const keyOfBase = ({ calculation, scale }: Base): string => `${operatorOf(calculation.spec)} ${scale?.id}`;

export const sameBase = (a: Base, b: Base): boolean =>
  a.scale === b.scale && operatorOf(a.calculation.spec) === operatorOf(b.calculation.spec);

/** The base, at `value - shift`. */
export interface Exponential {
  readonly base: Base;
  readonly value: Expr;
  readonly shift: Expr;
}

export function asExponential(expr: Expr): Exponential | undefined {
  const argument = operandsIf(expr, ...EXPONENTIALS)?.[0];
  if (!argument) return undefined;
  const [a, b] = operandsIf(argument, 'mul') ?? [argument];
  const scale = b && operandsIf(b, 'sub') ? a : b;
  const [value, shift] = operandsIf(scale === a && b ? b : a, 'sub') ?? [];
  return value && shift && { base: { calculation: expr as Apply, scale }, value, shift };
}

export function exponential({ calculation, scale }: Base, value: Expr, shift: Expr): Expr {
  const difference = binary('sub', value, shift, calculation.location);
  return apply(calculation, [scale ? binary('mul', scale, difference, calculation.location) : difference]);
}

/** A value that is known to be rescaled by replacing it, if it is scaled by `shift`. */
export interface Running {
  readonly value: Expr;
  readonly shift: Expr;
  readonly rescaled: Expr;
}

/** `expr * exp(from - to)`, if `from` cancels out of that. */
export function rescaled(expr: Expr, base: Base, from: Expr, to: Expr, running?: Running): Expr | undefined {
  const inner = (part: Expr, shift = from) => rescaled(part, base, shift, to, running);
  const shiftedBy = (part: Expr) => {
    const found = asExponential(part);
    return found && sameBase(found.base, base) && found.shift === from ? found.value : undefined;
  };
  if (isLiteral(expr, 0) || from === to) return expr;
  if (isLiteral(expr, 1)) return exponential(base, from, to);
  if (expr === running?.value) return from === running.shift ? running.rescaled : undefined;
  const value = shiftedBy(expr);
  if (value) return exponential(base, value, to);

  if (expr.kind === 'reduce') {
    const along = axisOf(expr);
    const isFixed = ![from, to, base.scale].some((each) => each?.axes.has(along));
    const term = expr.reducer === 'add' && isFixed ? inner(at(expr.operands, 0)) : undefined;
    return term && reduce('add', expr.type, term, along, expr.location);
  }
  const [x, y, z] = operandsIf(expr, 'fma') ?? [];
  if (x && y && z) return inner(binary('add', binary('mul', x, y), z));

  const terms = operandsIf(expr, 'add')?.map((term) => inner(term));
  if (terms) return terms[0] && terms[1] && binary('add', terms[0], terms[1]);

  const choice = operandsIf(expr, 'select');
  if (choice) {
    const shifts = operandsIf(from, 'select');
    const [a, b] = [1, 2].map((side) => inner(at(choice, side), shifts?.[0] === choice[0] ? at(shifts, side) : from));
    return a && b && select(choice[0], a, b);
  }
  const factors = operandsIf(expr, 'mul');
  for (const [a, b] of factors ? [factors, [factors[1], factors[0]] as const] : []) {
    const earlier = shiftedBy(b);
    const result = earlier && inner(a, earlier);
    if (result) return result;
  }
  const [left, right] = factors?.map((factor) => inner(factor)) ?? [];
  return factors && (left ? binary('mul', left, factors[1]) : right && binary('mul', factors[0], right));
}

/** As `operation`, but a finished sum takes in the factor that rescales it. */
export function rescaling(calculation: Calculation, operands: readonly Expr[]): Expr {
  const result = operation(calculation, operands);
  const factors = operandsIf(result, 'mul');
  for (const [total, factor] of factors ? [factors, [factors[1], factors[0]] as const] : []) {
    const found = asExponential(factor);
    const simpler = found?.shift.hasReduction && rescaled(total, found.base, found.value, found.shift);
    if (simpler) return simpler;
  }
  return result;
}
