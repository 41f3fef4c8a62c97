// CUDA's functions on memory and between threads, each of which is one operation of the IR.
import { FENCE, at, invariant, refuse, type Atomic, type AtomicOperation } from '@kerngrad/ir';
import { forEachLeaf } from '../lower/initialize';
import { NOTHING, value } from '../lower/values';
import type { IntrinsicOverload } from '../semantics/scope';
import {
  BOOL,
  DOUBLE,
  INT,
  LONG,
  UNSIGNED,
  VOID,
  isFloating,
  isIntegral,
  pointerType,
  promoted,
  scalarType,
  unqualified,
  type CType,
} from '../semantics/types';
import { fixed, names, operation, primitive, refused, type Intrinsics } from './define';

const pointeeOf = ([first]: readonly CType[]) =>
  first?.kind === 'pointer' && first.to.kind === 'scalar' ? unqualified(first.to) : undefined;

function atomic(spelling: string, update: AtomicOperation, scope?: Atomic['scope']): Intrinsics[number][1] {
  return (types) => {
    const type = pointeeOf(types);
    const adds = update === 'add';
    if (!type || (isFloating(type) && !adds && update !== 'exchange')) return [];
    const general = operation(
      { kind: 'atomic', operation: update, scope, spelling },
      [pointerType(type), ...Array.from({ length: update === 'compare-exchange' ? 2 : 1 }, () => type)],
      type,
    );
    const lower: IntrinsicOverload['lower'] = (cx, operands, discarded) => {
      if (!discarded || !adds || !isFloating(type) || scope === 'system') return general.lower(cx, operands, discarded);
      cx.b.add({ kind: 'accumulate', sharing: 'atomic', operands });
      return NOTHING;
    };
    return [{ ...general, lower }];
  };
}

const FLOAT_VECTORS = /^(float[24]|__half2|__nv_bfloat162)$/;

const atomicAddOfVectors: Intrinsics[number][1] = ([pointer]) => {
  const type = pointer?.kind === 'pointer' ? unqualified(pointer.to) : VOID;
  if (type.kind !== 'class' || !FLOAT_VECTORS.test(type.info.name)) return [];
  const lower: IntrinsicOverload['lower'] = (cx, operands, discarded) => {
    if (!discarded)
      refuse(
        cx.b.location,
        'using the result of an atomicAdd of vectors is not supported',
        'Add the components one by one.',
      );
    forEachLeaf(cx, type, operands, (_, to, from) =>
      cx.b.add({ kind: 'accumulate', sharing: 'atomic', operands: [to, cx.b.load(from)] }),
    );
    return NOTHING;
  };
  return [{ parameters: [pointerType(type), type], lower }];
};

const ATOMICS: Readonly<Record<string, AtomicOperation>> = {
  atomicAdd: 'add',
  atomicSub: 'sub',
  atomicExch: 'exchange',
  atomicMin: 'min',
  atomicMax: 'max',
  atomicInc: 'increment',
  atomicDec: 'decrement',
  atomicAnd: 'and',
  atomicOr: 'or',
  atomicXor: 'xor',
  atomicCAS: 'compare-exchange',
};

const atomics: Intrinsics = Object.entries(ATOMICS).flatMap(([stem, update]) =>
  ([undefined, 'block', 'system'] as const).map((scope) => {
    const name = scope ? `${stem}_${scope}` : stem;
    return [name, atomic(name, update, scope)] as const;
  }),
);

const barriers: Intrinsics = [
  fixed('__syncthreads', operation({ kind: 'barrier', scope: 'block' }, [], VOID)),
  fixed('__kerngrad_sync_tile', {
    parameters: [INT],
    lower(cx, [size]) {
      invariant(size?.kind === 'constant', 'a tile has a constant size');
      cx.frame.syncsTiles = true;
      cx.b.add({ kind: 'barrier', scope: 'block', tileSize: Number(size.value) });
      return NOTHING;
    },
  }),
  fixed('__kerngrad_grid_sync', {
    parameters: [],
    lower(cx) {
      cx.frame.syncsGrid = true;
      cx.b.barrier('grid');
      return NOTHING;
    },
  }),
  ...(['count', 'and', 'or'] as const).map((reduce) =>
    fixed(`__syncthreads_${reduce}`, operation({ kind: 'barrier', scope: 'block', reduce }, [INT], INT)),
  ),
];

/** A variadic argument is promoted, a float to double. */
const passed = (type: CType) => (isFloating(type) ? DOUBLE : isIntegral(type) ? promoted(type) : type);

const others: Intrinsics = [
  ['printf', (types) => [primitive('printf', 'printf', types.map(passed), INT, 'report')]],
  fixed('assert', primitive('assert', 'assert', [BOOL], VOID, 'report')),
  fixed('__trap', operation({ kind: 'trap' }, [], VOID)),
  ...names('__threadfence __threadfence_block __threadfence_system').map((name) =>
    fixed(name, primitive(FENCE, name, [], VOID, 'report')),
  ),
  fixed('clock', primitive('clock', 'clock', [], LONG, 'unknown')),
  fixed('clock64', primitive('clock64', 'clock64', [], scalarType('long long'), 'unknown')),
  fixed('cudaGridDependencySynchronize', {
    parameters: [],
    lower(cx) {
      cx.frame.awaitsEarlierGrids = true;
      return NOTHING;
    },
  }),
  // Without it, the next kernel starts when this one ends.
  fixed('cudaTriggerProgrammaticLaunchCompletion', { parameters: [], lower: () => NOTHING }),
  fixed('__nanosleep', { parameters: [UNSIGNED], lower: () => NOTHING }),
  fixed('__builtin_assume', { parameters: [BOOL], lower: () => NOTHING }),
  [
    '__builtin_assume_aligned',
    (parameters) => [{ parameters, lower: (_, operands) => value(at(parameters, 0), at(operands, 0)) }],
  ],
  fixed('__builtin_unreachable', { parameters: [], lower: () => NOTHING }),
  fixed('__builtin_expect', { parameters: [LONG, LONG], lower: (_, operands) => value(LONG, at(operands, 0)) }),
  ...refused(
    '__kerngrad_wide_tile',
    'this operation on a group wider than a warp, or not a power of two wide,',
    'Use warps and shared memory.',
  ),
  ...refused('__kerngrad_partial_scan', 'a scan over a partial warp', 'Use a multiple of 32 threads.'),
  ...refused('__kerngrad_narrow_neighbour', 'nextafter of 16-bit floats', 'Step the bits of passive data instead.'),
  ...refused(
    '__kerngrad_partitioned_pipeline',
    'a pipeline whose producers are not its consumers',
    'Let every thread both fill and use the stages, and give make_pipeline only the block and the state.',
  ),
  ...refused(
    '__kerngrad_other_fragment',
    'a fragment of integers, or one that is not square,',
    'Use floats in the shape 16x16x16, 16x16x8 or 8x8x4.',
  ),
  ...refused(
    '__kerngrad_large_inverse',
    'the determinant or inverse of a matrix larger than 4 by 4',
    'Write the elimination as loops.',
  ),
  ...refused('malloc free', 'malloc', 'Use a local array, or pass memory in.'),
];

export const deviceFunctions: Intrinsics = [
  ...atomics,
  ['atomicAdd', atomicAddOfVectors],
  ...names('gpuAtomicAdd gpuAtomicAddNoReturn').map((name) => [name, atomic('atomicAdd', 'add')] as const),
  ...barriers,
  ...others,
];
