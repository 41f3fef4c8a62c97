import { definerIn, operationOf } from '@kerngrad/analysis';
import {
  FALSE,
  TRUE,
  at,
  createBuilder,
  derivativeType,
  isActive,
  isConstant,
  isFloat,
  operandOf,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Operand } from '@kerngrad/ir';

const DEEPEST = 6;

/**
 * Builds a condition that fails where a zero factor is sure to have no derivative either: one that is masked, padded
 * or cut off by `fmax`. Its term can then stay skipped. `use` finds the copy of a value that is in scope.
 */
export function mayMove(b: Builder, func: Func, factor: Operand, use: (operand: Operand) => Operand): Operand {
  function visit(value: Operand, depth: number): Operand {
    if (value.kind === 'constant') return isConstant(value, 0) ? FALSE : TRUE;
    const op = definerIn(func, value);
    if (!op || depth > DEEPEST) return TRUE;
    const inner = (operand: Operand) => visit(operand, depth + 1);
    const isNonzero = (operand: Operand) => {
      const type = derivativeType(operand.type);
      return b.binary('ne', b.convert(use(operand), type), zeroOf(type));
    };
    switch (operationOf(op)) {
      case 'mul':
        return op.operands
          .map((each) => (each.kind === 'value' && isActive(value) && !each.active ? isNonzero(each) : inner(each)))
          .reduce(b.and);
      case 'convert':
        return isFloat(operandOf(op).type) ? inner(operandOf(op)) : isNonzero(value);
      case 'fmax':
        return op.operands.some((each) => isConstant(each, 0))
          ? op.operands
              .map((each): Operand => (isConstant(each, 0) ? TRUE : b.binary('eq', use(each), use(value))))
              .reduce(b.and)
          : TRUE;
      case 'select':
        return b.select(use(operandOf(op)), inner(operandOf(op, 1)), inner(operandOf(op, 2)));
      case 'if': {
        const index = op.results.findIndex((result) => result === value);
        const branches = op.regions.map(({ yields }) => (isConstant(at(yields, index), 0) ? FALSE : TRUE));
        return b.select(use(operandOf(op)), at(branches, 0), at(branches, 1));
      }
      default:
        return TRUE;
    }
  }
  return visit(factor, 0);
}

/** Whether that condition can fail. */
export function mayBeMasked(func: Func, factor: Operand): boolean {
  const b = createBuilder(func.location);
  const { yields } = b.region(() => [mayMove(b, func, factor, (operand) => operand)]);
  return !isConstant(at(yields, 0), true);
}
