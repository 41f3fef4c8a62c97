import { isInteger, isSigned, isValue, operandOf } from '@kerngrad/ir';
import type { Operand, Value } from '@kerngrad/ir';
import type { Guard, Indices } from './indices';
import { atom, number, sum, type Polynomial } from './polynomial';

/** A quotient or a remainder, however it is spelled. */
export interface Division {
  readonly part: 'quotient' | 'remainder';
  readonly dividend: Operand;
  readonly divisor: Polynomial;
}

export function divisionOf({ definer, canonical, isUniform, expand }: Indices, value: Value): Division | undefined {
  const op = definer(value);
  if (op?.kind !== 'binary' || !isInteger(value.type) || !isUniform(operandOf(op, 1))) return undefined;
  const [dividend, by] = [canonical(operandOf(op)), operandOf(op, 1)];
  if (op.operator === 'div' || op.operator === 'rem')
    return { part: op.operator === 'div' ? 'quotient' : 'remainder', dividend, divisor: expand(by) };
  const bits = by.kind === 'constant' ? BigInt(by.value) : -1n;
  if (op.operator === 'shr' && bits >= 0n) return { part: 'quotient', dividend, divisor: number(1n << bits) };
  const isLowMask = op.operator === 'and' && bits >= 0n && (bits & (bits + 1n)) === 0n;
  return isLowMask ? { part: 'remainder', dividend, divisor: number(bits + 1n) } : undefined;
}

/** Gives each uniform `limit` for which `0 <= value < limit` is known where the guards hold. */
export function limitsUnder(indices: Indices, guards: readonly Guard[]): (value: Value) => Polynomial[] {
  const { definer, canonical, builtin, builtins, isUniform, inductionOf, expand } = indices;

  function isNatural(given: Operand): boolean {
    const operand = canonical(given);
    if (!isValue(operand)) return operand.kind === 'constant' && Number(operand.value) >= 0;
    if (isInteger(operand.type) && !isSigned(operand.type)) return true;
    const isAboveZero = ({ left, right }: Guard) => right === operand && left.kind === 'constant' && isNatural(left);
    if (guards.some(isAboveZero)) return true;
    const induction = inductionOf(operand);
    if (induction) return !induction.down && isNatural(induction.init) && isNatural(induction.step.value);
    const op = definer(operand);
    if (op?.kind !== 'binary') return false;
    if (op.operator === 'and') return op.operands.some(isNatural);
    if (['rem', 'shl', 'shr'].includes(op.operator)) return isNatural(operandOf(op));
    return ['add', 'mul', 'div'].includes(op.operator) && op.operands.every(isNatural);
  }

  return (value) => {
    if (isUniform(value) || !isNatural(value)) return [];
    const [own, division] = [builtins.get(value), divisionOf(indices, value)];
    return [
      ...(own ? [atom(builtin(own.variable === 'threadIdx' ? 'blockDim' : 'gridDim', own.axis))] : []),
      ...(division?.part === 'remainder' ? [division.divisor] : []),
      ...guards
        .filter(({ left, right }) => left === value && isUniform(right))
        .map(({ relation, right }) => sum(expand(right), number(relation === 'lt' ? 0n : 1n))),
    ];
  };
}
