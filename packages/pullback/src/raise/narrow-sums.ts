// A sum that a loop keeps in 16 bits has the derivative of the sum in float, but not its value.
import { FLOAT, isFloat, sizeOf, type Location } from '@kerngrad/ir';
import { select } from '../expressions/conditions';
import { dependsOn, giveUp, type Expr } from '../expressions/graph';
import { calculate, literal, operandsIf, placeholder } from '../expressions/nodes';
import { rewriter } from '../expressions/rewrite';

/** Rounds once what the kernel rounded at each step. */
const ROUNDED_ONCE = { kind: 'convert', isRoundedOnce: true } as const;

const isNarrow = ({ type }: Expr) => isFloat(type) && sizeOf(type) === 2;

interface Sum {
  readonly start: Expr;
  readonly current: Expr;
  readonly next: Expr;
}

/** The result of a loop that rounds its sum at each step. `resultOf` gives that of a loop that does not. */
export function narrowSum(sum: Sum, location: Location, resultOf: (wide: Sum) => Expr | undefined): Expr | undefined {
  const { start, current, next } = sum;
  if (!isNarrow(current)) return undefined;
  const total = placeholder(current.graph, FLOAT, 'a sum in 16 bits', location);
  const asFloat = (expr: Expr) =>
    expr.kind === 'literal' ? literal(expr.graph, FLOAT, expr.value) : calculate({ kind: 'convert' }, FLOAT, [expr]);
  const unrounded = rewriter((expr, rewrite) => {
    if (!dependsOn(expr, current)) return expr;
    if (expr === current) return total;
    const [condition, a, b] = operandsIf(expr, 'select') ?? [];
    // A condition that reads the sum keeps it, and then the loop is no reduction.
    if (condition && a && b) return select(condition, rewrite(a), rewrite(b));
    const [operand] = operandsIf(expr, 'convert') ?? [];
    return operand && [expr, operand].every(({ type }) => isFloat(type) && sizeOf(type) <= 4)
      ? rewrite(operand)
      : undefined;
  });
  const result = resultOf({ start: asFloat(start), current: total, next: unrounded(next) });
  return result && !dependsOn(result, current) ? calculate(ROUNDED_ONCE, current.type, [result], location) : undefined;
}

/** No kernel of a backward may compute such a sum. */
export function requireAsRun(expr: Expr): void {
  if (expr.kind === 'apply' && expr.spec === ROUNDED_ONCE)
    giveUp('its gradient needs a sum that it rounds to 16 bits at each step', expr.location);
}
