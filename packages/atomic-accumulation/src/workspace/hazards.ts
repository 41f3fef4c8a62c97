import { dependents, enclosing, isExternal, isPrivate, isPure, memoryOf } from '@kerngrad/analysis';
import { allOps, countUses, reachesFloat, isFloat, operandOf, pointee, refuse, regionOf } from '@kerngrad/ir';
import type { Func, Module, Op, Operand } from '@kerngrad/ir';
import { TAKE_UNLESS_OWNED } from '../support/seeds';
import { axesRead, isIndex } from './arrays';

export const refuseOrder = (op: Op, what: string, remedy: string): never =>
  refuse(op.location, `--deterministic cannot fix the order of ${what}`, `${remedy}, or leave out --deterministic.`);

export const isTake = (op: Op): boolean =>
  op.kind === 'take' || (op.kind === 'primitive' && op.support === TAKE_UNLESS_OWNED);

const COMMUTING = /^atomic(Add|Sub|Min|Max|And|Or|Xor)/;

/** Refuses what gives a result that depends on the order of threads, and that no exact sum can replace. */
export function refuseHazards(module: Module, func: Func): void {
  const [memory, uses] = [memoryOf(module, func), countUses(func.body)];
  const isUsed = (op: Op) => op.results.some((result) => uses.has(result));
  const arrayAt = (op: Op) => `'${memory.accessesOf(op)[0]?.place.root.name}'`;

  /** For each index that the source reads: the values that may differ between threads that differ in it alone. */
  const indices = (['threadIdx', 'blockIdx'] as const).flatMap((variable) =>
    axesRead(module, func, variable).map((axis) => {
      const isConstantData = (op: Op) => op.kind === 'load' && memory.isImmutable(operandOf(op));
      const isSource = (op: Op) =>
        isIndex(op, variable, axis) ||
        (op.kind === 'primitive' && op.support !== undefined) ||
        !(isPure(op) || isConstantData(op) || (op.kind === 'alloc' && op.space !== 'private'));
      return { variable, axis, varying: dependents(func.body, [], isSource) };
    }),
  );

  function checkTake(op: Op): void {
    const places = memory.placesOf(operandOf(op));
    if (!isUsed(op) || places.some(isPrivate)) return;
    const guards = enclosing(func, op).flatMap(({ op: outer }): readonly Operand[] =>
      outer.kind === 'if' ? outer.operands : regionOf(outer).yields,
    );
    const ignored = indices.find(
      ({ variable, varying }) =>
        (variable === 'threadIdx' || places.every(isExternal)) &&
        ![operandOf(op), ...guards].some((operand) => varying.has(operand)),
    );
    if (!ignored) return;
    refuseOrder(
      op,
      `the threads that take one seed from ${arrayAt(op)}: this store is the same for every ${ignored.variable}.${ignored.axis}`,
      'Let one thread store the value',
    );
  }

  function checkAtomic(op: Op, name: string): void {
    const rounds = isFloat(pointee(operandOf(op))) && /^atomic(Add|Sub)/.test(name);
    if (isUsed(op) || rounds || !COMMUTING.test(name))
      refuseOrder(
        op,
        `this ${name} on ${arrayAt(op)}, on whose outcome the adjoint relies`,
        'Compute that in an earlier kernel',
      );
  }

  function checkForeign(op: Op, name: string): void {
    const isTape = (pointer: Operand) => func.params.some(({ value, tape }) => tape && value === pointer);
    const written = memory
      .accessesOf(op)
      .find(
        ({ place, writes }) =>
          writes && !isPrivate(place) && !isTape(place.root.value) && reachesFloat(pointee(place.root.value)),
      );
    if (written)
      refuseOrder(
        op,
        `what '${name}' writes to '${written.place.root.name}'`,
        'Give that function a body that kerngrad can read',
      );
  }

  for (const op of allOps(func.body)) {
    if (isTake(op)) checkTake(op);
    else if (op.kind === 'atomic') checkAtomic(op, op.name);
    else if (op.kind === 'primitive') checkForeign(op, op.name);
    else if (op.kind === 'vote' && op.name === '__activemask')
      refuseOrder(op, 'the lanes that __activemask() finds together', 'Take the mask from __ballot_sync');
  }
}
