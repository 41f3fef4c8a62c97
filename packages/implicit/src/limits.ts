import { isFloat, operandOf } from '@kerngrad/ir';
import type { Operand } from '@kerngrad/ir';
import { isBinary, isPrimitive, type Iteration } from './iteration';

export interface Limits {
  /** The limits that are given. */
  readonly known: (value: Operand) => number | undefined;
  /** Whether a value that has no such limit at least stays bounded. */
  readonly isBounded: (value: Operand) => boolean;
  /** What to make of a value that is the same on every iteration. */
  readonly invariant?: number;
}

export const isNear = (limit: number | undefined, target: number): boolean =>
  limit !== undefined && Math.abs(limit - target) < 1e-6;

/**
 * What each value tends to as a search converges, as a multiple of the root: 1 for `(lo + hi) / 2`, 0 for `hi - lo`,
 * and undefined where that cannot be told.
 */
export function limitsIn(
  iteration: Iteration,
  { known, isBounded, invariant }: Limits,
): (value: Operand) => number | undefined {
  const found = new Map<Operand, number | undefined>();
  const numberOf = (value: Operand) => (value.kind === 'constant' ? Number(value.value) : undefined);

  function product(a: Operand, b: Operand): number | undefined {
    const limit = iteration.varies(a) ? limitOf(a) : undefined;
    const factor = numberOf(b);
    if (limit !== undefined && factor !== undefined) return limit * factor;
    return limit === 0 && (!iteration.varies(b) || isBounded(b) || limitOf(b) !== undefined) ? 0 : undefined;
  }

  function quotient(a: Operand, b: Operand): number | undefined {
    const limit = limitOf(a);
    const divisor = numberOf(b);
    const op = iteration.definerOf(a);
    if (limit !== undefined && divisor) return limit / divisor;
    const vanishesTwice = isBinary(op, 'mul') && op.operands.every((each) => limitOf(each) === 0);
    const isRegular = !iteration.varies(b) || (isBounded(b) && limitOf(b) !== 0);
    return limit === 0 && iteration.varies(a) && (vanishesTwice || isRegular) ? 0 : undefined;
  }

  function compute(value: Operand): number | undefined {
    if (!isFloat(value.type)) return undefined;
    if (!iteration.varies(value)) return invariant;
    const op = iteration.definerOf(value);
    if (!op || !iteration.isComputed(value)) {
      const origins = [...iteration.historyOf([value])].filter(
        (each) => iteration.isComputed(each) || known(each) !== undefined,
      );
      const [first, ...rest] = origins.map(limitOf);
      return first !== undefined && rest.every((each) => isNear(each, first)) ? first : undefined;
    }
    if (isBinary(op, 'mul'))
      return product(operandOf(op), operandOf(op, 1)) ?? product(operandOf(op, 1), operandOf(op));
    if (isBinary(op, 'div')) return quotient(operandOf(op), operandOf(op, 1));
    const [a, b] = op.operands.map(limitOf);
    if (isPrimitive(op, 'fabs', 'sqrt', 'copysign')) return a === 0 ? 0 : undefined;
    if (op.kind === 'unary') return a && -a;
    if (a === undefined || b === undefined) return undefined;
    return isBinary(op, 'add') ? a + b : isBinary(op, 'sub') ? a - b : undefined;
  }

  function limitOf(value: Operand): number | undefined {
    if (!found.has(value)) {
      // A value that feeds on itself, such as a running sum, has no limit that we know.
      found.set(value, undefined);
      found.set(value, known(value) ?? compute(value));
    }
    return found.get(value);
  }
  return limitOf;
}
