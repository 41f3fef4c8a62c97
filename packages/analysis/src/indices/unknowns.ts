import { AXES, lookup } from '@kerngrad/ir';
import type { Axis, Builtin, Value } from '@kerngrad/ir';
import type { Polynomial } from './polynomial';

/** Such as `threadIdx.x`. It is the same object in every function. */
export interface BuiltinUnknown extends Pick<Builtin, 'variable' | 'axis'> {
  readonly kind: 'builtin';
  readonly id: number;
}

/** How many iterations a loop has finished. */
export interface IterationUnknown {
  readonly kind: 'iteration';
  readonly id: number;
}

/** A value that is not read as a sum or a product of others. */
export interface ValueUnknown {
  readonly kind: 'value';
  readonly id: number;
  readonly value: Value;
}

/** Unknowns of one reading of a function can be compared with `===`. */
export type Unknown = BuiltinUnknown | IterationUnknown | ValueUnknown;

/** An integer, or an address in bytes. */
export type Index = Polynomial<Unknown>;

const BUILTINS = new Map(
  (['blockDim', 'blockIdx', 'gridDim', 'threadIdx'] as const).map((variable, i) => {
    const along = (axis: Axis, k: number): BuiltinUnknown => ({ kind: 'builtin', id: 3 * i + k, variable, axis });
    return [variable, new Map(AXES.map((axis, k) => [axis, along(axis, k)]))];
  }),
);

/** The built-ins have the ids below this. */
export const FIRST_FREE_ID = BUILTINS.size * AXES.length;

export const builtinUnknown = (variable: Builtin['variable'], axis: Axis): BuiltinUnknown =>
  lookup(lookup(BUILTINS, variable), axis);

/** The index of a thread or a block, as opposed to a size of the launch. */
export const isPosition = (unknown: Unknown): unknown is BuiltinUnknown & { variable: 'threadIdx' | 'blockIdx' } =>
  unknown.kind === 'builtin' && (unknown.variable === 'threadIdx' || unknown.variable === 'blockIdx');

/** The size of the launch that a position stays below. A size stands for itself. */
export const extentOf = ({ variable, axis }: BuiltinUnknown): BuiltinUnknown =>
  builtinUnknown(variable === 'threadIdx' || variable === 'blockDim' ? 'blockDim' : 'gridDim', axis);

export const isAddress = (unknown: Unknown): unknown is ValueUnknown =>
  unknown.kind === 'value' && unknown.value.type.kind === 'pointer';

/** Whether its form alone shows that an index is never negative. */
export const isNatural = ({ terms }: Index): boolean =>
  terms.every(({ coefficient, factors }) => coefficient > 0n && factors.every(({ kind }) => kind !== 'value'));
