// Takes out of a sum over taps the partials that they share: `a * d1 + a * d2` becomes `a * (d1 + d2)`.
import { at } from '@kerngrad/ir';
import type { Expr } from '../expressions/graph';
import { binary, operandsIf } from '../expressions/nodes';
import { withOperands } from '../expressions/rewrite';
import { groupBy } from '../nests/piece';

const termsOf = (expr: Expr): Expr[] => operandsIf(expr, 'add')?.flatMap(termsOf) ?? [expr];

const total = (terms: readonly Expr[]) => terms.reduce((a, b) => binary('add', a, b));

/** A weight gains nothing, since its product and the addition are one instruction. */
function partialOf(term: Expr): Expr | undefined {
  const partial = operandsIf(term, 'scale', 'times')?.[0];
  return partial && partial.axes.size > 0 ? partial : undefined;
}

/** It is only for plain products. An infinite partial would vanish where the derivatives cancel. */
export function factored(sum: Expr): Expr {
  const groups = groupBy(termsOf(sum), (term) => partialOf(term) ?? {});
  if (groups.every(({ length }) => length === 1)) return sum;
  return total(
    groups.map((terms) => {
      const first = at(terms, 0);
      if (terms.length === 1) return first;
      return withOperands(first, [at(first.operands, 0), total(terms.map(({ operands }) => at(operands, 1)))]);
    }),
  );
}
