import { affineIn, definitionsIn } from '@kerngrad/analysis';
import {
  allOps,
  forEachUse,
  freeValues,
  isValue,
  leavesOf,
  operandOf,
  pointee,
  sameType,
  shadowOf,
  sizeOf,
} from '@kerngrad/ir';
import type { Func, Op, Operand, Type, Value } from '@kerngrad/ir';

/** One scalar of a private object. */
export interface Cell {
  readonly type: Type;
  readonly name: string | undefined;
}

const LARGEST_SPLIT_BYTES = 4096;

export const isAddressStep = (op: Op): boolean =>
  op.kind === 'offset' ||
  op.kind === 'element' ||
  op.kind === 'member' ||
  (op.kind === 'convert' && [...op.operands, ...op.results].every(({ type }) => type.kind === 'pointer'));

/** The private object that each address is computed from. */
export function objectsOf(func: Func): ReadonlyMap<Operand, Value> {
  const objects = new Map<Operand, Value>();
  for (const [value, op] of definitionsIn(func)) {
    const object =
      op.kind === 'alloc' && op.space === 'private'
        ? value
        : isAddressStep(op)
          ? objects.get(operandOf(op))
          : undefined;
    if (object) objects.set(value, object);
  }
  return objects;
}

/** How far into its object an address is, in bytes, if that is a constant. */
export function constantOffset(func: Func, address: Operand): number | undefined {
  const { constant, terms } = affineIn(func)(address);
  const [atom] = terms.keys();
  return terms.size === 1 && atom && definitionsIn(func).get(atom)?.kind === 'alloc' ? Number(constant) : undefined;
}

export const leafName = (name: string | undefined, path: readonly (string | number)[]): string | undefined =>
  name &&
  path.reduce<string>(
    (text, step) => (typeof step === 'number' && !/\d$/.test(text) ? text + step : `${text}_${step}`),
    name,
  );

/** The private objects that are only loaded and stored at constant offsets, split into cells. */
export function findCells(func: Func) {
  const objects = objectsOf(func);
  const layouts = new Map<Value, ReadonlyMap<number, Cell>>();
  for (const object of new Set(objects.values())) {
    if (sizeOf(pointee(object)) > LARGEST_SPLIT_BYTES) continue;
    const leaves = leavesOf(pointee(object));
    layouts.set(
      object,
      new Map(leaves.map(({ offset, type, path }) => [offset, { type, name: leafName(object.name, path) }])),
    );
  }
  function cellAt(address: Operand): Cell | undefined {
    const object = objects.get(address);
    return object && layouts.get(object)?.get(constantOffset(func, address) ?? -1);
  }

  // A sweep runs its regions out of order, so what it touches of the objects around it stays in memory.
  for (const op of allOps(func.body)) {
    if (op.kind === 'sweep') for (const value of freeValues(op)) layouts.delete(objects.get(value) ?? value);
  }
  forEachUse(func.body, (operand, user) => {
    const object = isValue(operand) ? objects.get(operand) : undefined;
    if (!object || (user && isAddressStep(user))) return;
    const accesses =
      (user?.kind === 'load' || user?.kind === 'store') && user.operands.lastIndexOf(operand) === 0 && !shadowOf(user);
    const cell = accesses ? cellAt(operand) : undefined;
    if (!cell || !sameType(cell.type, pointee(operand))) layouts.delete(object);
  });

  return {
    any: layouts.size > 0,
    cellAt,
    cellsOf: (object: Value): Cell[] => [...(layouts.get(object)?.values() ?? [])],
    isSplit: (address: Value): boolean => layouts.has(objects.get(address) ?? address),
  };
}
