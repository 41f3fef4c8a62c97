import { dependents, enclosing, isExternal, isPrivate, isPure, memoryOf } from '@kerngrad/analysis';
import {
  AXES,
  INTRINSICS,
  allOps,
  countUses,
  isBodilessCall,
  isFloat,
  operandOf,
  pointee,
  propertiesOf,
  reachesFloat,
  refuse,
  regionOf,
  shownName,
} from '@kerngrad/ir';
import type { Atomic, AtomicOperation, Axis, Func, Module, Op, Operand } from '@kerngrad/ir';
import { axesRead, isIndex } from './arrays';

export const refuseOrder = (op: Op, what: string, remedy: string): never =>
  refuse(op.location, `--deterministic cannot fix the order of ${what}`, `${remedy}, or leave out --deterministic.`);

const COMMUTING: readonly AtomicOperation[] = ['add', 'sub', 'min', 'max', 'and', 'or', 'xor'];
const EXTENTS = { threadIdx: 'blockDim', blockIdx: 'gridDim' } as const;

export interface Dimension {
  readonly extent: 'blockDim' | 'gridDim';
  readonly axis: Axis;
}

const arrayAt = (module: Module, func: Func, op: Op) =>
  `'${memoryOf(module, func).accessesOf(op)[0]?.place.root.name}'`;

/**
 * Threads that do the same store race for its seed. Returns the dimensions along which they provably would, and which a
 * launch must therefore keep at 1. Refuses where that is x, which the source tells apart.
 */
export function racingDimensions(module: Module, func: Func): Dimension[] {
  const memory = memoryOf(module, func);
  const uses = countUses(func.body);
  const takes = allOps(func.body).filter(
    (op) =>
      (op.kind === 'take' || propertiesOf(op)?.effect === 'takes') &&
      op.results.some((result) => uses.has(result)) &&
      !memory.placesOf(operandOf(op)).some(isPrivate),
  );
  function mayDiffer(op: Op): boolean {
    if (op.kind === 'load') return !memory.isImmutable(operandOf(op));
    if (op.kind === 'alloc') return op.space === 'private';
    return !isPure(op) || propertiesOf(op)?.perThread === true;
  }
  const decidersOf = (take: Op): Operand[] => [
    operandOf(take),
    ...enclosing(func, take).flatMap(({ op }) => (op.kind === 'if' ? op.operands : regionOf(op).yields)),
  ];

  function races(index: keyof typeof EXTENTS, axis: Axis): boolean {
    const common = takes.filter((op) => index === 'threadIdx' || memory.placesOf(operandOf(op)).every(isExternal));
    if (!axesRead(module, func, index).includes(axis)) return common.length > 0;
    const varying = dependents(func.body, [], (op) => isIndex(op, index, axis) || mayDiffer(op));
    const take = common.find((op) => !decidersOf(op).some((operand) => varying.has(operand)));
    if (!take || axis !== 'x') return take !== undefined;
    const what = `the threads that take one seed from ${arrayAt(module, func, take)}`;
    return refuseOrder(take, `${what}: this store is the same for every ${index}.x`, 'Let one thread store the value');
  }
  return (['threadIdx', 'blockIdx'] as const).flatMap((index) =>
    AXES.filter((axis) => races(index, axis)).map((axis) => ({ extent: EXTENTS[index], axis })),
  );
}

/** Refuses what gives a result that depends on the order of threads, and that no exact sum can replace. */
export function refuseHazards(module: Module, func: Func): void {
  const memory = memoryOf(module, func);
  const uses = countUses(func.body);

  function checkAtomic(op: Atomic): void {
    const rounds = isFloat(pointee(operandOf(op))) && (op.operation === 'add' || op.operation === 'sub');
    if (rounds || !COMMUTING.includes(op.operation) || op.results.some((result) => uses.has(result)))
      refuseOrder(op, `this ${shownName(op)} on ${arrayAt(module, func, op)}`, 'Compute that in another kernel');
  }

  function checkWrites(op: Op): void {
    const written = memory
      .accessesOf(op)
      .find(({ place, writes }) => writes && !isPrivate(place) && reachesFloat(place.root.value.type));
    if (written && isBodilessCall(op))
      refuseOrder(
        op,
        `what '${shownName(op)}' writes to '${written.place.root.name}'`,
        'Give that function a body that kerngrad can read',
      );
  }

  for (const op of allOps(func.body)) {
    if (op.kind === 'atomic') checkAtomic(op);
    // Of the intrinsics, only those that add have an order.
    else if (op.kind === 'intrinsic' ? INTRINSICS[op.name].effect === 'adds' : op.kind === 'primitive') checkWrites(op);
    else if (op.kind === 'vote' && op.mode === 'active')
      refuseOrder(op, 'the lanes that __activemask() finds together', 'Take the mask from __ballot_sync');
  }
}
