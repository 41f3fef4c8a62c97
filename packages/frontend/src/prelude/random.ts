// cuRAND's device generators. A state is an opaque value that each draw replaces, so it is replayed like any variable.
import { at, intrinsic, newValue, undefinedOf, type IntrinsicName, type Operand, type Type } from '@kerngrad/ir';
import type { Context } from '../lower/context';
import { NOTHING, value } from '../lower/values';
import { irType } from '../semantics/layout';
import { globalType } from '../semantics/resolve-type';
import { BOOL, DOUBLE, FLOAT, UNSIGNED, VOID, pointerType, scalarType, type CType } from '../semantics/types';
import { fixed, operation, type Intrinsics } from './define';
import source from './include/curand.cuh';
import type { Library } from './library';
import { callForVector } from './vectors';

export const RANDOM_STATES: readonly (CType & { kind: 'opaque' })[] = [
  { kind: 'opaque', name: 'curandStateXORWOW', bytes: 48, role: 'random-state' },
  { kind: 'opaque', name: 'curandStateMRG32k3a', bytes: 48, role: 'random-state' },
  { kind: 'opaque', name: 'curandStatePhilox4_32_10', bytes: 64, alignment: 16, role: 'random-state' },
];

/** Calls `name` with the state that the operand at `position` points at, and stores the new state there. */
function draw(
  cx: Context,
  name: string,
  operands: readonly Operand[],
  position: number,
  state: Type,
  result?: Type,
): Operand {
  const address = at(operands, position);
  const before = name === 'curand_init' ? undefinedOf(state) : cx.b.load(address);
  const results = [...(result ? [newValue(result)] : []), newValue(state)];
  cx.b.add({
    kind: 'primitive',
    name,
    spelling: name,
    effect: 'none',
    updates: [position],
    operands: operands.with(position, before),
    results,
  });
  cx.b.store(address, at(results, -1));
  return at(results, 0);
}

/** `result` is a scalar type or the name of a vector type; `undefined` among the parameters stands for the state. */
function generator(
  name: string,
  result: CType | string,
  parameters: readonly (CType | undefined)[] = [undefined],
): Intrinsics[number] {
  const position = parameters.indexOf(undefined);
  const overloads = RANDOM_STATES.map((state) => ({
    parameters: parameters.map((type) => type ?? pointerType(state)),
    lower(cx: Context, operands: readonly Operand[]) {
      const call = (type?: Type) => draw(cx, name, operands, position, irType(state), type);
      if (typeof result !== 'string') return result === VOID ? (call(), NOTHING) : value(result, call(irType(result)));
      return callForVector(cx, globalType(result, cx.scope, cx.b.location), call);
    },
  }));
  return [name, () => overloads];
}

const COUNT = scalarType('unsigned long long');

/** They take a state by value. Those for double end in `_double`, as cuRAND's own do. */
const spares: Intrinsics = Object.entries({ '': FLOAT, _double: DOUBLE }).flatMap(([suffix, real]) => {
  const define = (name: IntrinsicName, more: readonly CType[], result?: CType) =>
    fixed(
      `__kerngrad_${name}${suffix}`,
      ...RANDOM_STATES.map((state) =>
        operation(intrinsic(name, [], [irType(real)]), [state, ...more], result ?? state),
      ),
    );
  return [
    define('curand_has_spare', [], BOOL),
    define('curand_spare', [], real),
    define('curand_with_spare', [real, BOOL]),
  ];
});

export const randomFunctions: Intrinsics = [
  ...spares,
  generator('curand_init', VOID, [COUNT, COUNT, COUNT, undefined]),
  generator('skipahead', VOID, [COUNT, undefined]),
  generator('skipahead_sequence', VOID, [COUNT, undefined]),
  generator('skipahead_subsequence', VOID, [COUNT, undefined]),
  generator('curand', UNSIGNED),
  generator('curand4', 'uint4'),
  generator('curand_poisson', UNSIGNED, [undefined, DOUBLE]),
  generator('curand_poisson4', 'uint4', [undefined, DOUBLE]),
  ...['uniform', 'normal'].flatMap((word) => [
    generator(`curand_${word}`, FLOAT),
    generator(`curand_${word}_double`, DOUBLE),
    generator(`curand_${word}2_double`, 'double2'),
    generator(`curand_${word}4`, 'float4'),
  ]),
  generator('curand_normal2', 'float2'),
];

export const random: Library = { trigger: /^curand/, headers: ['curand_kernel.h'], source };
