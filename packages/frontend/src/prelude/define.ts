// Helpers with which the tables of intrinsics are written.
import { newValue, refuse, type OpSpec, type Primitive } from '@kerngrad/ir';
import { NOTHING, value } from '../lower/values';
import { irType } from '../semantics/layout';
import type { Intrinsic, IntrinsicOverload } from '../semantics/scope';
import type { CType } from '../semantics/types';

export type Intrinsics = readonly (readonly [name: string, overloads: Intrinsic['overloads']])[];

export const names = (text: string): string[] => text.trim().split(/\s+/);

/** An overload that is one operation on its arguments. */
export const operation = (spec: OpSpec, parameters: readonly CType[], result: CType): IntrinsicOverload => ({
  parameters,
  lower(cx, operands) {
    const results = result.kind === 'void' ? [] : [newValue(irType(result))];
    cx.b.add({ ...spec, operands, results });
    return results[0] ? value(result, results[0]) : NOTHING;
  },
});

/** Without a spelling, it is the C library's function for these types. */
export const primitive = (
  name: string,
  spelling: string | undefined,
  parameters: readonly CType[],
  result: CType,
  effect: Primitive['effect'] = 'none',
): IntrinsicOverload => operation({ kind: 'primitive', name, spelling, effect }, parameters, result);

export const fixed = (name: string, ...overloads: IntrinsicOverload[]): Intrinsics[number] => [name, () => overloads];

export const refused = (list: string, what: string, remedy: string): Intrinsics =>
  names(list).map((name) => [
    name,
    (parameters) => [{ parameters, lower: (cx) => refuse(cx.b.location, `${what} is not supported`, remedy) }],
  ]);
