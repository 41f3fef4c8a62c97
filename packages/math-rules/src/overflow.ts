import {
  SerialSet,
  constant,
  derivativeType,
  isActive,
  isConstant,
  outlineOf,
  resultOf,
  walk,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Op, Operand, Region, Term } from '@kerngrad/ir';

const isExponential = (op: Op) => op.kind === 'primitive' && /^(exp(2|10|m1)?|cosh|sinh)$/.test(op.name);

const keepsInfinity = (op: Op) =>
  op.kind === 'unary' ||
  op.kind === 'convert' ||
  ((op.kind === 'binary' || op.kind === 'primitive') && /^(add|sub|mul|fma)$/.test(nameOf(op)));

const nameOf = (op: Op) => (op.kind === 'binary' ? op.operator : op.kind === 'primitive' ? op.name : '');

/** The values that are made of exponentials, such as `1 + exp(-x)`. They overflow at quite ordinary arguments. */
export function exponentialsIn(body: Region): ReadonlySet<Operand> {
  const found = new SerialSet<Operand>();
  if (!outlineOf(body).some(isExponential)) return found;
  const isFound = (operand: Operand) => found.has(operand);
  walk(body, (op) => {
    if (
      isExponential(op) ||
      (op.operands.some(isFound) && keepsInfinity(op) && op.operands.every((each) => isFound(each) || !isActive(each)))
    )
      for (const result of op.results) found.add(result);
  });
  return found;
}

/** A quotient is flat in a divisor that has overflowed. The guard keeps the divisor's infinite slope from making a NaN. */
export function guardOverflow(b: Builder, op: Op, terms: Term[], exponentials: ReadonlySet<Operand>): Term[] {
  const divisor = op.operands.at(-1);
  if (!divisor || !exponentials.has(divisor) || !/^(div|rcp)$/.test(nameOf(op))) return terms;
  const type = derivativeType(divisor.type);
  // Either is zero only then, and is at hand for the slope.
  const isReciprocal = op.operands.length === 1 || op.operands.some((each) => isConstant(each, 1));
  const inverse = isReciprocal ? resultOf(op) : b.binary('div', constant(type, 1), b.convert(divisor, type));
  const isFinite = b.binary('ne', inverse, zeroOf(inverse.type));
  return terms.map((term) => (term.input === divisor ? { ...term, guard: b.and(term.guard, isFinite) } : term));
}
