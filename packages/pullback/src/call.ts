// One call of a pullback's host function: what its arguments say about each array.
import {
  FALSE,
  SIZE,
  TRUE,
  VOID,
  at,
  intrinsic,
  lookup,
  pointerTo,
  size,
  sizeOf,
  valuesWithRole,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Operand, Span, Target } from '@kerngrad/ir';
import type { Datum } from './data';
import type { Arguments, Raised } from './raised';
import type { Signature } from './signature';

/** All that is known of a pullback before its host functions are written. */
export interface Pullback {
  readonly module: Module;
  readonly target: Target;
  readonly kernel: Func;
  /** The fallback. */
  readonly adjoint: Func;
  readonly data: readonly Datum[];
  readonly signature: Signature;
  readonly raised: Raised | undefined;
}

export interface Call extends Pullback {
  readonly b: Builder;
  readonly given: Arguments;
  /** Null for a value, and for a `__constant__` variable, which nothing can overlap. */
  readonly addressOf: (datum: Datum) => Operand;
  readonly lengthOf: (datum: Datum) => Operand;
  readonly bytesOf: (datum: Datum) => Operand;
  readonly spanOf: (datum: Datum) => Span;
  readonly hasThreads: Operand;
}

/** Builds something that is in terms of the kernel's parameters, with the arrays as the kernel saw them. */
export type InKernel = (build: () => Operand) => Operand;

export const isNull = (b: Builder, pointer: Operand): Operand => b.binary('eq', pointer, zeroOf(pointer.type));
export const isGiven = (b: Builder, pointer: Operand): Operand => b.binary('ne', pointer, zeroOf(pointer.type));

const ADDRESS = { ...pointerTo(VOID), readOnly: true };

export function isSameAddress(b: Builder, one: Operand, other: Operand): Operand {
  const isAlike = one.type.kind === 'pointer' && other.type.kind === 'pointer' && one.type.to === other.type.to;
  return isAlike ? b.binary('eq', one, other) : b.binary('eq', b.convert(one, ADDRESS), b.convert(other, ADDRESS));
}

/** An operand under a name, which the output then keeps. */
export const named = (b: Builder, operand: Operand, name: string): Operand =>
  operand.kind === 'value' ? b.value({ kind: 'convert', operands: [operand] }, operand.type, name) : operand;

export const allOf = (b: Builder, conditions: readonly Operand[]): Operand => conditions.reduce(b.and, TRUE);
export const anyOf = (b: Builder, conditions: readonly Operand[]): Operand => conditions.reduce(b.or, FALSE);

/** Starts a host function. What it does not use is removed later. */
export function beginCall(b: Builder, pullback: Pullback): Call {
  const { data, signature } = pullback;

  function address(datum: Datum): Operand {
    if (datum.kind === 'array')
      return datum.path.length ? b.load(b.leaf(datum.param.value, datum.path), datum.name) : datum.param.value;
    const type = pointerTo(datum.element);
    if (datum.kind === 'value' || datum.global.space === 'constant') return zeroOf(type);
    const variable = b.value({ kind: 'global', name: datum.global.name }, pointerTo(datum.global.type));
    return b.convert(b.value(intrinsic('device_address', [variable]), pointerTo(VOID)), type, `${datum.name}_address`);
  }
  function lengthOf(datum: Datum): Operand {
    if (datum.kind === 'array') return lookup(signature.lengths, datum).value;
    return size(datum.kind === 'global' ? sizeOf(datum.global.type) / sizeOf(datum.element) : 1);
  }
  const addresses = new Map(data.map((datum) => [datum, address(datum)]));
  const bytes = new Map(
    data.map((datum) => [datum, b.binary('mul', lengthOf(datum), size(sizeOf(datum.element)), `${datum.name}_bytes`)]),
  );
  const grid = valuesWithRole(signature.extents, 'grid');
  const block = valuesWithRole(signature.extents, 'block');
  const length = (id: string) =>
    b.convert(
      lengthOf(
        at(
          data.filter((each) => each.id === id),
          0,
        ),
      ),
      SIZE,
    );
  const hasThreads = allOf(
    b,
    grid.map((extent) => b.binary('gt', extent, zeroOf(extent.type))),
  );
  return {
    ...pullback,
    b,
    given: { grid, block, sharedBytes: signature.sharedBytes, stream: signature.stream, length },
    addressOf: (datum) => lookup(addresses, datum),
    lengthOf,
    bytesOf: (datum) => lookup(bytes, datum),
    spanOf: (datum) => [lookup(addresses, datum), lookup(bytes, datum)],
    hasThreads: named(b, hasThreads, 'has_threads'),
  };
}
