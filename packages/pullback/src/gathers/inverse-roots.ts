// One `rsqrt` for a square root and the divisions by it, which take most of the time of a pair. It is for plain sums, so a
// result that this makes infinite is computed again as the source has it.
import { BOOL, at, intrinsic, isBool, isFloat } from '@kerngrad/ir';
import { select } from '../expressions/conditions';
import { reachable, type Expr } from '../expressions/graph';
import { calculate, isLiteral, literal, operandsIf } from '../expressions/nodes';
import { rewriter, withOperands, type Rewriter } from '../expressions/rewrite';
import { factorsOf, productOf } from './products';

const HIGHEST_POWER = 7;

function radicandOf(expr: Expr): Expr | undefined {
  const isChecked = expr.kind === 'apply' && expr.spec.kind === 'intrinsic' && expr.spec.name === 'finite_or_nan';
  return operandsIf(isChecked ? at(expr.operands, 0) : expr, 'sqrt')?.[0];
}

/** A quotient's divisor as a power of one square root. */
function asPower(expr: Expr): { radicand: Expr; power: number } | undefined {
  const divisor = isFloat(expr.type) ? operandsIf(expr, 'div')?.[1] : undefined;
  const radicand =
    divisor &&
    factorsOf(divisor, () => false)
      .factors.map(radicandOf)
      .find(Boolean);
  if (!divisor || !radicand) return undefined;
  const { factors, conditions } = factorsOf(divisor, (each) => each === radicand);
  const power = factors.reduce(
    (sum, each) => sum + (each === radicand ? 2 : radicandOf(each) === radicand ? 1 : NaN),
    0,
  );
  return conditions.length === 0 && power <= HIGHEST_POWER ? { radicand, power } : undefined;
}

function inverseRootOf(radicand: Expr): Expr {
  const checked = calculate(intrinsic('finite_or_nan', []), radicand.type, [radicand]);
  const root = calculate({ kind: 'primitive', name: 'rsqrt', effect: 'none' }, radicand.type, [checked]);
  root.name ??= 'inverse_root';
  return root;
}

/** It changes only what is added and multiplied, so that a rounding cannot change a choice. */
export function withInverseRoots(values: readonly Expr[]): Rewriter {
  const radicands = new Set(reachable(values).flatMap((expr) => asPower(expr)?.radicand ?? []));
  return rewriter((expr, rewrite) => {
    const found = asPower(expr);
    if (found) {
      const root = inverseRootOf(found.radicand);
      return productOf(expr, [rewrite(at(expr.operands, 0)), ...Array.from({ length: found.power }, () => root)]);
    }
    const radicand = operandsIf(expr, 'sqrt')?.[0];
    if (radicand && radicands.has(radicand)) {
      const zero = literal(expr.graph, expr.type, 0);
      const isZero = calculate({ kind: 'binary', operator: 'eq' }, BOOL, [radicand, zero]);
      return select(isZero, zero, productOf(expr, [radicand, inverseRootOf(radicand)]));
    }
    const [compared, other] = operandsIf(expr, 'eq', 'ne') ?? [];
    const under = compared && operandsIf(compared, 'sqrt')?.[0];
    if (under && other && isLiteral(other, 0) && radicands.has(under)) return withOperands(expr, [under, other]);
    const isLogic = operandsIf(expr, 'and', 'not') && isBool(expr.type);
    return isLogic || (isFloat(expr.type) && operandsIf(expr, 'add', 'sub', 'mul', 'neg', 'select')) ? undefined : expr;
  });
}
