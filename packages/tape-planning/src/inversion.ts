import { recompute, type Inverse } from '@kerngrad/analysis';
import { constant, isFloat, lookup, sizeOf, supportCall, typeName } from '@kerngrad/ir';
import type { BinaryOperator, Builder, Location, Operand, Substitution, Support, Type, Value } from '@kerngrad/ir';
import { trapUnless } from './slots';

const PRODUCT: Support = {
  name: 'product_of',
  code: `// A running product with its exponent and its zero factors kept apart, so that every factor can be taken out again.
template <typename T>
struct Product {
  T mantissa;
  int exponent, zeros;
};

template <typename T>
__device__ inline Product<T> product_mul(Product<T> product, T factor) {
  if (factor == T(0)) return {product.mantissa, product.exponent, product.zeros + 1};
  int exponent;
  const T mantissa = frexp(factor, &exponent) * product.mantissa;
  product.exponent += exponent;
  product.mantissa = frexp(mantissa, &exponent);
  product.exponent += exponent;
  return product;
}

template <typename T>
__device__ inline Product<T> product_div(Product<T> product, T factor) {
  if (factor == T(0)) return {product.mantissa, product.exponent, product.zeros - 1};
  int exponent;
  const T mantissa = product.mantissa / frexp(factor, &exponent);
  product.exponent -= exponent;
  product.mantissa = frexp(mantissa, &exponent);
  product.exponent += exponent;
  return product;
}

template <typename T>
__device__ inline Product<T> product_of(T value) {
  return product_mul(Product<T>{T(1), 0, 0}, value);
}

template <typename T>
__device__ inline T product_value(Product<T> product) {
  return product.zeros > 0 ? T(0) : T(ldexp(product.mantissa, product.exponent));
}`,
};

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
    const form: Type = isScaled
      ? { kind: 'opaque', name: `kerngrad::Product<${typeName(type)}>`, bytes: sizeOf(type) + 8 }
      : type;
    const product = (call: string, result: Type, ...operands: Operand[]) =>
      b.value(supportCall(PRODUCT, 'none', operands, `product_${call}`), result);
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
            ? product(operator, form, b.load(current), by)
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
  const math = (name: string, { type }: Value, ...operands: Operand[]) =>
    b.math(name, sizeOf(type) === 8 ? name : `${name}f`, operands, type);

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
