import { at, isConstant, isFloat, isInteger, isValue, operandOf } from '@kerngrad/ir';
import type { Op, Operand, Region, Value } from '@kerngrad/ir';
import { typeKey } from '../../text/types';

/**
 * Addresses, indices and tests with no name. Value numbering shares them between iterations and folds some away, so
 * they do not repeat in step with the rest, and are matched through the operations that use them.
 */
export function isIncidental(op: Op): boolean {
  const result = op.results[0];
  if (!result || result.name !== undefined) return false;
  if (op.kind === 'convert') return !isFloat(operandOf(op).type);
  if (op.kind === 'binary' && (op.operator === 'div' || op.operator === 'rem')) {
    const divisor = operandOf(op, 1);
    return isInteger(result.type) && divisor.kind === 'constant' && !isConstant(divisor, 0);
  }
  if (op.kind === 'binary' || op.kind === 'unary') return !isFloat(result.type);
  return ['builtin', 'global', 'text', 'offset', 'element', 'member'].includes(op.kind);
}

/** The operations of a region that keep their order when a loop is unrolled. */
export const stepsOf = (region: Region): Op[] => region.ops.filter((op) => !isIncidental(op));

/** For each value that a region defines, the position of the last step that it needs. */
export function lastStepsIn(region: Region): ReadonlyMap<Operand, number> {
  const positions = new Map<Operand, number>();
  let steps = 0;
  for (const op of region.ops) {
    const needs = () => Math.max(-1, ...op.operands.filter(isValue).map((each) => positions.get(each) ?? -1));
    const position = isIncidental(op) ? needs() : steps++;
    for (const result of op.results) positions.set(result, position);
  }
  return positions;
}

const PARTS = new Set(['operands', 'results', 'params', 'regions', 'location', 'mark']);

const haveSameTypes = (a: readonly Operand[], b: readonly Operand[]) =>
  a.length === b.length && a.every(({ type }, i) => type === at(b, i).type || typeKey(type) === typeKey(at(b, i).type));

/** Each operation is compared many times. */
const knownAttributes = new WeakMap<Op, string>();

function attributesOf(op: Op): string {
  const known = knownAttributes.get(op);
  if (known !== undefined) return known;
  const attributes = Object.entries(op).filter(([key, value]) => !PARTS.has(key) && value !== undefined);
  const text = JSON.stringify(attributes.sort(([a], [b]) => (a < b ? -1 : 1)));
  knownAttributes.set(op, text);
  return text;
}

/** Whether two operations do the same thing to their operands. */
export const areAlike = (a: Op, b: Op): boolean =>
  a.kind === b.kind &&
  haveSameTypes(a.results, b.results) &&
  haveSameTypes(a.operands, b.operands) &&
  attributesOf(a) === attributesOf(b);

/** The name that the copies of a value share, and the numbers that tell them apart: `v` and 0, 1, 2 for `v0`, `v1`, `v2`. */
export function commonName(values: readonly Value[]): { name: string | undefined; numbers?: number[] } {
  const names = values.map(({ name }) => name);
  const parts = names.map((name) => /^(.*\D)(\d+)(\D*)$/.exec(name ?? ''));
  const stems = new Set(parts.map((part) => (part ? `${part[1]}${part[3]}` : undefined)));
  const [stem] = stems;
  if (new Set(names).size === 1 || stems.size > 1 || stem === undefined) {
    return { name: names.find((name) => name !== undefined) };
  }
  return { name: stem, numbers: parts.map((part) => Number(part?.[2])) };
}
