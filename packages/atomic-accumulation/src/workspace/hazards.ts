import { dependents, enclosing, isExternal, isPrivate, isPure, memoryOf } from '@kerngrad/analysis';
import { AXES, allOps, countUses, isFloat, operandOf, pointee, reachesFloat, refuse, regionOf } from '@kerngrad/ir';
import type { Axis, Func, Module, Op, Operand } from '@kerngrad/ir';
import { TAKE_UNLESS_OWNED } from '../support/seeds';
import { axesRead, isIndex } from './arrays';

export const refuseOrder = (op: Op, what: string, remedy: string): never =>
  refuse(op.location, `--deterministic cannot fix the order of ${what}`, `${remedy}, or leave out --deterministic.`);

const COMMUTING = /^atomic(Add|Sub|Min|Max|And|Or|Xor)/;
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
      (op.kind === 'take' || (op.kind === 'primitive' && op.support?.name === TAKE_UNLESS_OWNED.name)) &&
      op.results.some((result) => uses.has(result)) &&
      !memory.placesOf(operandOf(op)).some(isPrivate),
  );
  function mayDiffer(op: Op): boolean {
    if (op.kind === 'load') return !memory.isImmutable(operandOf(op));
    if (op.kind === 'alloc') return op.space === 'private';
    return !isPure(op) || (op.kind === 'primitive' && op.support !== undefined);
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

  function checkAtomic(op: Op, name: string): void {
    const rounds = isFloat(pointee(operandOf(op))) && /^atomic(Add|Sub)/.test(name);
    if (rounds || !COMMUTING.test(name) || op.results.some((result) => uses.has(result)))
      refuseOrder(op, `this ${name} on ${arrayAt(module, func, op)}`, 'Compute that in another kernel');
  }

  function checkWrites(op: Op, name: string): void {
    const written = memory
      .accessesOf(op)
      .find(({ place, writes }) => writes && !isPrivate(place) && reachesFloat(place.root.value.type));
    if (written)
      refuseOrder(
        op,
        `what '${name}' writes to '${written.place.root.name}'`,
        'Give that function a body that kerngrad can read',
      );
  }

  for (const op of allOps(func.body)) {
    if (op.kind === 'atomic') checkAtomic(op, op.name);
    // Of our own helpers, only those that add have an order.
    else if (op.kind === 'primitive' && (!op.support || op.name.startsWith('add_'))) checkWrites(op, op.name);
    else if (op.kind === 'vote' && op.name === '__activemask')
      refuseOrder(op, 'the lanes that __activemask() finds together', 'Take the mask from __ballot_sync');
  }
}
