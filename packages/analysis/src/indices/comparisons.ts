import { at, isConstant, isInteger, isValue, operandOf, regionOf, zeroOf } from '@kerngrad/ir';
import type { Func, Op, Operand } from '@kerngrad/ir';
import { enclosing } from '../dependence';
import { definitionsIn } from '../values';

/** `low < high` or `low <= high`, of integers. An equality is two of them. */
export interface Ordering {
  readonly low: Operand;
  readonly high: Operand;
  readonly isStrict: boolean;
}

const equal = (a: Operand, b: Operand): Ordering[] => [
  { low: a, high: b, isStrict: false },
  { low: b, high: a, isStrict: false },
];

function orderingsFrom(func: Func, condition: Operand, holds: boolean): Ordering[] {
  const op = isValue(condition) ? definitionsIn(func).get(condition) : undefined;
  if (op?.kind === 'unary') return orderingsFrom(func, operandOf(op), !holds);
  if (op?.kind === 'convert')
    return !holds && isInteger(operandOf(op).type) ? equal(operandOf(op), zeroOf(operandOf(op).type)) : [];
  if (op?.kind === 'if') {
    // `a && b` or `a || b`: where one branch gives the opposite outcome, the other branch ran.
    const index = op.results.findIndex((result) => result === condition);
    const outcomes = op.regions.map(({ yields }) => at(yields, index));
    const other = outcomes.findIndex((outcome) => isConstant(outcome, !holds));
    if (other < 0) return [];
    return [...orderingsFrom(func, operandOf(op), other === 1), ...orderingsFrom(func, at(outcomes, 1 - other), holds)];
  }
  if (op?.kind !== 'binary') return [];
  if (op.operator === (holds ? 'and' : 'or')) return op.operands.flatMap((each) => orderingsFrom(func, each, holds));
  if (!isInteger(operandOf(op).type)) return [];
  if (op.operator === (holds ? 'eq' : 'ne')) return equal(operandOf(op), operandOf(op, 1));
  if (!['lt', 'le', 'gt', 'ge'].includes(op.operator)) return [];
  const isLess = (op.operator === 'lt' || op.operator === 'le') === holds;
  const isStrict = (op.operator === 'lt' || op.operator === 'gt') === holds;
  return [{ low: operandOf(op, isLess ? 0 : 1), high: operandOf(op, isLess ? 1 : 0), isStrict }];
}

/** What the branches and the loops around `site` have tested. */
export const comparisonsAt = (func: Func, site: Op): Ordering[] =>
  enclosing(func, site).flatMap(({ op, region }) => {
    if (op.kind === 'if') return orderingsFrom(func, operandOf(op), region === 0);
    return region === 1 ? orderingsFrom(func, at(regionOf(op).yields, 0), true) : [];
  });
