// A pointer that is made from an integer, which was itself made from a pointer, points into the same array.
import { closure, definerIn, operationOf } from '@kerngrad/analysis';
import {
  INT,
  LONG_LONG,
  at,
  carriedBy,
  createBuilder,
  isInteger,
  isValue,
  mapOps,
  operandOf,
  pointerTo,
  resultOf,
  scalar,
  sizeOf,
  unsignedOf,
  withBody,
} from '@kerngrad/ir';
import type { Builder, Func, Op, Operand } from '@kerngrad/ir';
import { isAddressStep } from '../cells';
import { integerIn } from './bytes';

const isCast = (op: Op | undefined, from: 'pointer' | 'scalar'): boolean =>
  op?.kind === 'convert' && operandOf(op).type.kind === from && resultOf(op).type.kind !== from;

const makesPointer = (op: Op): boolean => isCast(op, 'scalar') && resultOf(op).type.kind === 'pointer';

export const castsAddress = (op: Op): boolean => makesPointer(op) || isCast(op, 'pointer');

/** The integers that an address may have been computed from. */
function inputsOf(func: Func, value: Operand): readonly Operand[] {
  const op = definerIn(func, value);
  if (!op || !isValue(value)) return [];
  if (op.kind === 'if') return op.regions.map(({ yields }) => at(yields, op.results.indexOf(value)));
  if (op.kind === 'loop') {
    const { init, next } = at(carriedBy(op), Math.max(op.params.indexOf(value), op.results.indexOf(value)));
    return [init, next];
  }
  if (op.kind === 'shuffle') return [operandOf(op, 1)];
  const operation = operationOf(op) ?? '';
  if (operation === 'sub') return [operandOf(op)];
  return /^(add|and|or|xor|select|convert)$/.test(operation) ? op.operands.filter(({ type }) => isInteger(type)) : [];
}

/** A mask below this leaves only an address's misalignment. */
const LARGEST_ALIGNMENT = 4096n;

/** How many addresses an integer is the sum of: none for a difference of two. NaN if that depends on a choice. */
function addressesIn(func: Func, integer: Operand): number {
  const counts = new Map<Operand, number>();
  const disagreeing: Operand[] = [];

  function count(value: Operand, op: Op): number {
    if (isCast(op, 'pointer')) return 1;
    const operation = operationOf(op);
    const inputs = inputsOf(func, value);
    if (operation === 'sub') return countOf(operandOf(op)) - countOf(operandOf(op, 1));
    if (operation === 'and' && inputs.some((each) => (integerIn(each) ?? LARGEST_ALIGNMENT) < LARGEST_ALIGNMENT))
      return 0;
    if (op.regions.length === 0 && operation !== 'select') {
      const all = inputs.map(countOf);
      return operation === 'add' ? all.reduce((sum, each) => sum + each) : (all.find((each) => each !== 0) ?? 0);
    }
    // A constant may stand for null, but not at the start of a loop.
    const [first, ...others] = op.kind === 'loop' ? inputs : inputs.filter(isValue);
    const own = first ? countOf(first) : 0;
    counts.set(value, own);
    if (others.some((each) => countOf(each) !== own)) disagreeing.push(value);
    return own;
  }
  function countOf(value: Operand): number {
    const op = definerIn(func, value);
    const own = counts.get(value) ?? (op ? count(value, op) : 0);
    counts.set(value, own);
    return own;
  }
  const total = countOf(integer);
  return disagreeing.length === 0 ? total : NaN;
}

function startOf(func: Func, pointer: Operand): Operand {
  const op = definerIn(func, pointer);
  return op && isAddressStep(op) ? startOf(func, operandOf(op)) : pointer;
}

const BYTES = pointerTo(scalar('char'));

export function followAddresses(func: Func): Func {
  const castsBehind = (value: Operand) =>
    [...closure([value], (each) => inputsOf(func, each))].flatMap((each) => {
      const op = definerIn(func, each);
      return op && isCast(op, 'pointer') ? op : [];
    });
  const topLevel = new Set<Operand>([
    ...func.params.map(({ value }) => value),
    ...func.body.ops.flatMap(({ results }) => results),
  ]);

  /** `narrowest` is the least size that the integer has had. An address in shared memory has 32 bits. */
  function pointerFor(b: Builder, value: Operand, narrowest: number): Operand | undefined {
    const op = definerIn(func, value);
    const size = Math.min(narrowest, sizeOf(value.type));
    if (op && isCast(op, 'pointer')) return operandOf(op);
    const signed = size < 8 ? INT : LONG_LONG;
    const inputs = op ? inputsOf(func, value) : [];
    const [input, other] = inputs.filter((each) => castsBehind(each).length > 0);
    if (op && input && !other && /^(convert|add)$/.test(operationOf(op) ?? '')) {
      const base = pointerFor(b, input, size);
      const step = op.kind === 'convert' ? undefined : op.operands.find((each) => each !== input);
      return base && step ? b.offset(b.convert(base, BYTES), b.convert(step, signed)) : base;
    }
    const [start, ...others] = new Set(castsBehind(value).map((cast) => startOf(func, operandOf(cast))));
    if (!start || others.length > 0 || !topLevel.has(start)) return undefined;
    const word = unsignedOf(sizeOf(signed));
    const distance = b.binary('sub', b.convert(value, word), b.convert(b.convert(start, unsignedOf(8)), word));
    return b.offset(b.convert(start, BYTES), b.convert(distance, signed));
  }

  const b = createBuilder(func.location);
  const body = mapOps(func.body, (op) => {
    if (!makesPointer(op) || addressesIn(func, operandOf(op)) !== 1) return op;
    b.location = op.location;
    const { ops, yields } = b.region(() => [pointerFor(b, operandOf(op), 8) ?? operandOf(op)]);
    return yields[0] === operandOf(op) ? op : [...ops, { ...op, operands: yields }];
  });
  return withBody(func, body);
}
