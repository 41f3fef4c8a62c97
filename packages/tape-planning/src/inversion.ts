import { recompute, type Inverse } from '@kerngrad/analysis';
import { constant, intrinsic, intrinsicType, isFloat, lookup, sizeOf } from '@kerngrad/ir';
import type { BinaryOperator, Builder, Location, Operand, Substitution, Type, Value } from '@kerngrad/ir';
import { trapUnless } from './slots';

const OPPOSITE: Partial<Record<BinaryOperator, BinaryOperator>> = { add: 'sub', sub: 'add', mul: 'div', div: 'mul' };

/** How far a state may come back from where it began, as a share of the largest that it has been. */
const mostDrift = (type: Type): number => (sizeOf(type) === 8 ? 1e-8 : 1e-4);
const DRIFTED = "drifted too far when run backwards; use another strategy than 'invert'";

export const isProduct = ({ updates }: Inverse): boolean =>
  updates.length > 0 && updates.every(({ operator }) => operator === 'mul' || operator === 'div');

/** Gives a value of the sweep as it is on the iteration that is being run. */
export type Reader = (value: Operand) => Operand;

/** Carries some states backwards through a run of iterations that has just been made forwards. */
export interface Inverter {
  /** Before the run, after each of its iterations, and after the run. */
  readonly start: (read: Reader) => void;
  readonly step: (read: Reader) => void;
  readonly finish: (read: Reader) => void;
  /** Goes back over one iteration, and adds the states that it began with to its counters. */
  readonly undo: (known: Substitution) => void;
  /** After the first iteration has been undone: traps if rounding has led the states astray. */
  readonly verify: () => void;
}

export function declareInverter(b: Builder, inverses: readonly Inverse[], loop: Location): Inverter {
  const variables = inverses.map((inverse) => {
    const { type, name } = inverse.state;
    const isScaled = isProduct(inverse);
    const form: Type = isScaled ? intrinsicType('Product', sizeOf(type) + 8, [type]) : type;
    const product = (call: 'of' | 'value' | 'mul' | 'div', result: Type, ...operands: Operand[]) =>
      b.value(intrinsic(`product_${call}`, operands), result);
    const current = b.alloc(form, name && (isScaled ? `${name}_product` : name));
    return {
      ...inverse,
      isScaled,
      set: (value: Operand) => b.store(current, isScaled ? product('of', form, value) : value),
      get: () => (isScaled ? product('value', type, b.load(current)) : b.load(current)),
      apply: (operator: BinaryOperator, by: Operand) =>
        b.store(
          current,
          isScaled
            ? product(operator === 'mul' ? 'mul' : 'div', form, b.load(current), by)
            : b.convert(b.binary(operator, b.convert(b.load(current), by.type), by), type),
        ),
    };
  });
  const rounding = variables
    .filter(({ state }) => isFloat(state.type))
    .map(({ state, get }) => ({
      state,
      get,
      exact: b.alloc(state.type, state.name && `${state.name}_start`),
      largest: b.alloc(state.type, state.name && `${state.name}_largest`),
    }));
  const math = (name: string, { type }: Value, ...operands: Operand[]) => b.math(name, operands, type);

  return {
    start(read) {
      for (const { isScaled, set, state } of variables) if (isScaled) set(read(state));
      for (const { exact, state } of rounding) b.store(exact, read(state));
    },
    step(read) {
      for (const { isScaled, updates, apply } of variables)
        if (isScaled) for (const { operator, by } of updates) apply(operator, read(by.value));
    },
    finish(read) {
      for (const { isScaled, set, state } of variables) if (!isScaled) set(read(state));
      for (const { largest, state } of rounding) b.store(largest, math('fabs', state, read(state)));
    },
    undo(known) {
      const scope: Substitution = new Map([...known, ...variables.map(({ next, get }) => [next, get()] as const)]);
      for (const { state, updates, apply, get } of variables) {
        for (const { operator, by } of updates.toReversed())
          apply(OPPOSITE[operator] ?? operator, recompute(b, by, new Map(scope)));
        scope.set(state, get());
        known.set(state, lookup(scope, state));
      }
      for (const { largest, state } of rounding)
        b.store(largest, math('fmax', state, b.load(largest), math('fabs', state, lookup(known, state))));
    },
    verify() {
      for (const { state, get, exact, largest } of rounding) {
        const drift = math('fabs', state, b.binary('sub', get(), b.load(exact)));
        // The difference is not a number if the state overflowed, and then this fails too.
        const margin = b.binary(
          'sub',
          b.binary('mul', constant(state.type, mostDrift(state.type)), b.load(largest)),
          drift,
        );
        trapUnless(b, b.binary('ge', margin, constant(state.type, 0)), loop, DRIFTED);
      }
    },
  };
}
