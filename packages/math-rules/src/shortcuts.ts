import { TRUE, allOps, constant, factoredTerm, isActive, operandOf, resultOf } from '@kerngrad/ir';
import type { Builder, Op, Operand, Region, Term } from '@kerngrad/ir';

/** The radicand of each square root. */
export const squareRootsIn = (body: Region): ReadonlyMap<Operand, Operand> =>
  new Map(
    allOps(body)
      .filter((op) => op.kind === 'primitive' && op.name === 'sqrt' && op.operands.length > 0 && op.results.length > 0)
      .map((op) => [resultOf(op), operandOf(op)]),
  );

/** Where the chain rule would spend a division or a second term on what is really one simple function, its partial. */
export function shortcutTerms(b: Builder, op: Op, roots: ReadonlyMap<Operand, Operand>): Term[] | undefined {
  if (op.kind !== 'binary') return undefined;
  const x = operandOf(op);
  const y = operandOf(op, 1);
  const r = resultOf(op);
  const times = (factor: number, value: Operand) => b.binary('mul', constant(r.type, factor), value);
  const only = (input: Operand, partial: Operand) => [{ input, partial, guard: TRUE }];
  const isRootOf = (root: Operand, radicand: Operand) => roots.get(root) === radicand && isActive(radicand);

  if (op.operator === 'mul' && x === y) return only(x, times(2, x));
  if (op.operator === 'mul' && isRootOf(y, x)) return only(x, times(1.5, y));
  if (op.operator === 'mul' && isRootOf(x, y)) return only(y, times(1.5, x));
  // With a constant numerator of ordinary size, the quotient gives 1 / y by a multiplication.
  const inverse = op.operator === 'div' && x.kind === 'constant' ? 1 / Number(x.value) : 0;
  if (!(Math.abs(Math.log10(Math.abs(inverse))) < 12)) return undefined;
  return [factoredTerm(b, y, [{ partial: r }, { partial: constant(r.type, -inverse) }, { partial: r }])];
}
