// What a user's companions must look like, and how to call one on plain lists of numbers.
import { at, holdsFloat, leavesOf, newValue, pointee, sameType, typeName } from '@kerngrad/ir';
import type { Builder, Func, Mode, Operand, Parameter, Type } from '@kerngrad/ir';

/** What one parameter hands over, however C++ passes it. */
export interface Slot {
  readonly name: string;
  readonly type: Type;
  /** A reference that is not const. */
  readonly writable: boolean;
}

export interface Signature {
  readonly slots: readonly Slot[];
  readonly result: Type | undefined;
}

/** The leaves of each argument, or of each argument after the call and then of the result. */
export type Data = readonly (readonly Operand[])[];

export const declaredParameters = (func: Func): Parameter[] =>
  func.params.filter(({ passing }) => passing !== 'result');

export function signatureOf(func: Func): Signature {
  const struct = func.params.find(({ passing }) => passing === 'result');
  return {
    slots: declaredParameters(func).map(({ name, value, passing }) => ({
      name,
      type: passing === 'value' ? value.type : pointee(value),
      writable: passing === 'reference' && value.type.kind === 'pointer' && !value.type.readOnly,
    })),
    result: struct ? pointee(struct.value) : func.body.yields[0]?.type,
  };
}

/** The parameters of a companion, by the calling convention. Pointers get no shadows. */
export function companionSlots({ slots, result }: Signature, mode: Mode): Slot[] {
  const suffix = mode === 'forward' ? '_d' : '_b';
  const shadow = ({ name, type }: Omit<Slot, 'writable'>, writable: boolean) =>
    holdsFloat(type) ? [{ name: name + suffix, type, writable }] : [];
  return [
    ...slots.flatMap((slot) => [slot, ...shadow(slot, mode === 'reverse' || slot.writable)]),
    ...(result ? shadow({ name: 'result', type: result }, mode === 'forward') : []),
  ];
}

export function takes(func: Func, wanted: readonly Slot[]): boolean {
  const { slots } = signatureOf(func);
  const fits = ({ type, writable }: Slot, i: number) =>
    sameType(type, at(wanted, i).type) && writable === at(wanted, i).writable;
  return slots.length === wanted.length && slots.every(fits);
}

export const describeSlots = (slots: readonly Slot[]): string =>
  slots
    .map(({ name, type, writable }) => {
      const qualifier = type.kind === 'pointer' && type.readOnly ? 'const ' : '';
      return `${qualifier}${typeName(type)}${writable ? '&' : ''} ${name}`;
    })
    .join(', ');

export const loadLeaves = (b: Builder, address: Operand): Operand[] =>
  leavesOf(pointee(address)).map(({ path }) => b.load(b.leaf(address, path)));

export const storeLeaves = (b: Builder, address: Operand, values: readonly Operand[]): void =>
  leavesOf(pointee(address)).forEach(({ path }, i) => b.store(b.leaf(address, path), at(values, i)));

/** Calls the function on fresh copies of the arguments. */
export function callOnCopies(b: Builder, func: Func, args: Data): Data {
  const operands = func.params.map(({ name, value, passing }, i) => {
    if (passing === 'value') return at(at(args, i), 0);
    const copy = b.alloc(pointee(value), name);
    if (passing !== 'result') storeLeaves(b, copy, at(args, i));
    return copy;
  });
  const results = func.body.yields.map(({ type }) => newValue(type));
  b.add({ kind: 'call', callee: func.id, operands, results });
  const after = func.params.map(({ passing }, i) =>
    passing === 'value' || passing === 'copy' ? at(args, i) : loadLeaves(b, at(operands, i)),
  );
  return results.length > 0 ? [...after, results] : after;
}
