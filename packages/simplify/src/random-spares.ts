// cuRAND makes log-normal numbers in pairs, and keeps the second in the generator's state for the next call. That spare
// depends on the parameters of the call that made it, so it is carried beside the state, as a value of its own.
import {
  DOUBLE,
  FLOAT,
  allOps,
  contains,
  isBodilessCall,
  isRandomState,
  isValue,
  mapOps,
  newValue,
  operandOf,
  resultOf,
  sameType,
  substitute,
  zeroOf,
} from '@kerngrad/ir';
import type { Func, IntrinsicName, Op, Operand, Substitution, Type, Value } from '@kerngrad/ir';

/** The intrinsics that read a state's spare, and that give the state with another. */
const SPARE: IntrinsicName = 'curand_spare';
const WITH_SPARE: IntrinsicName = 'curand_with_spare';

const isState = ({ type }: Operand) => isRandomState(type);
const readsSpare = (op: Op, type: Type) =>
  op.kind === 'intrinsic' && op.name === SPARE && sameType(resultOf(op).type, type);

export const usesSpares = ({ body }: Func): boolean =>
  contains(body, (op) => op.kind === 'intrinsic' && op.name === SPARE);

export const usesStates = ({ body }: Func): boolean =>
  contains(body, (op) => op.operands.some(isState) || op.results.some(isState));

/** A state has one spare of each `type`. One that comes from memory is read from the state. */
function carrySparesOf(func: Func, type: Type): Func {
  const reading = allOps(func.body).find((op) => readsSpare(op, type));
  if (!reading) return func;
  const spares = new Map<Value, Operand>();
  const reads: Substitution = new Map();

  const defined = new Map<Value, Value>();
  function ownSpare(state: Value): Value {
    const spare = defined.get(state) ?? newValue(type, 'spare');
    defined.set(state, spare);
    return spare;
  }
  const spareOf = (state: Operand) => (isValue(state) ? (spares.get(state) ?? ownSpare(state)) : zeroOf(type));
  const withSpares = (operands: readonly Operand[]) => [...operands, ...operands.filter(isState).map(spareOf)];
  const withOwnSpares = (values: readonly Value[]) => [...values, ...values.filter(isState).map(ownSpare)];
  const read = (state: Value): Op => ({ ...reading, operands: [state], results: [ownSpare(state)] });

  function carry(op: Op): Op | Op[] {
    const before = op.operands.find(isState);
    const after = op.results.find(isState);
    if (before && readsSpare(op, type)) {
      reads.set(resultOf(op), spareOf(before));
      return [];
    }
    if (!after) return op;
    if (op.kind === 'if' || op.kind === 'loop') {
      return {
        ...op,
        operands: withSpares(op.operands),
        params: withOwnSpares(op.params),
        results: withOwnSpares(op.results),
        regions: op.regions.map(({ ops, yields }) => ({ ops, yields: withSpares(yields) })),
      };
    }
    if (op.kind === 'select') {
      const operands = [operandOf(op), ...op.operands.slice(1).map(spareOf)];
      return [op, { ...op, operands, results: [ownSpare(after)] }];
    }
    if (!isBodilessCall(op) || !before) return [op, ...op.results.filter(isState).map(read)];
    const replaces = op.kind === 'intrinsic' && op.name === WITH_SPARE && sameType(operandOf(op, 1).type, type);
    spares.set(after, replaces ? operandOf(op, 1) : spareOf(before));
    return op;
  }

  const entry = func.params.flatMap(({ value }) => (isState(value) ? read(value) : []));
  const { ops, yields } = substitute(mapOps(func.body, carry), reads);
  return { ...func, body: { ops: [...entry, ...ops], yields } };
}

export const carrySpares = (func: Func): Func =>
  usesSpares(func) ? [FLOAT, DOUBLE].reduce(carrySparesOf, func) : func;
