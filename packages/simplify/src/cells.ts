import { affineIn, cached, isPointer, pointerOpsIn } from '@kerngrad/analysis';
import {
  freeValues,
  isValue,
  leavesOf,
  operandOf,
  pointee,
  resultOf,
  sameType,
  shadowOf,
  sizeOf,
  walk,
} from '@kerngrad/ir';
import type { Func, Op, Operand, Type, Value } from '@kerngrad/ir';

/** One scalar of a private object. */
export interface Cell {
  readonly type: Type;
  readonly name: string | undefined;
  readonly followsMemory: boolean | undefined;
}

export interface Cells {
  readonly cellAt: (address: Operand) => Cell | undefined;
  readonly cellsOf: (object: Value) => Cell[];
  readonly isSplit: (address: Value) => boolean;
}

/** A larger object is split only if the code that uses it is as long as it, so that the cost stays in proportion. */
const ALWAYS_SPLIT_BYTES = 4096;
const BYTES_PER_ADDRESS = 16;

export const isAddressStep = (op: Op): boolean =>
  op.kind === 'offset' ||
  op.kind === 'element' ||
  op.kind === 'member' ||
  (op.kind === 'convert' && [...op.operands, ...op.results].every(({ type }) => type.kind === 'pointer'));

/** The private object that each address is computed from. */
export function objectsOf(func: Func): ReadonlyMap<Operand, Value> {
  const objects = new Map<Operand, Value>();
  for (const op of pointerOpsIn(func)) {
    const isObject = op.kind === 'alloc' && op.space === 'private';
    const object = isObject ? resultOf(op) : isAddressStep(op) ? objects.get(operandOf(op)) : undefined;
    if (object) objects.set(resultOf(op), object);
  }
  return objects;
}

const allocationsIn = cached(
  (func: Func) => new Set(pointerOpsIn(func).flatMap((op) => (op.kind === 'alloc' ? op.results : []))),
);

/** How far into its object an address is, in bytes, if that is a constant. */
export function constantOffset(func: Func, address: Operand): number | undefined {
  if (isValue(address) && allocationsIn(func).has(address)) return 0;
  const { constantTerm, variables } = affineIn(func)(address);
  const [base, other] = variables;
  return base && !other && allocationsIn(func).has(base.value) ? Number(constantTerm) : undefined;
}

export const leafName = (name: string | undefined, path: readonly (string | number)[]): string | undefined =>
  name &&
  path.reduce<string>(
    (text, step) => (typeof step === 'number' && !/\d$/.test(text) ? text + step : `${text}_${step}`),
    name,
  );

/** The private objects that are only loaded and stored at constant offsets, if there are any, split into cells. */
export function findCells(func: Func): Cells | undefined {
  const objects = objectsOf(func);
  const addressCounts = new Map<Value, number>();
  for (const object of objects.values()) addressCounts.set(object, (addressCounts.get(object) ?? 0) + 1);
  for (const op of pointerOpsIn(func)) {
    const address = op.kind === 'load' || op.kind === 'store' ? operandOf(op) : undefined;
    const object = address && objects.get(address);
    if (object && constantOffset(func, address) === undefined) addressCounts.delete(object);
  }
  const layouts = new Map<Value, ReadonlyMap<number, Cell>>();
  for (const [object, count] of addressCounts) {
    if (sizeOf(pointee(object)) > Math.max(ALWAYS_SPLIT_BYTES, count * BYTES_PER_ADDRESS)) continue;
    const leaves = leavesOf(pointee(object));
    layouts.set(
      object,
      new Map(
        leaves.map(({ offset, type, path }) => [
          offset,
          { type, name: leafName(object.name, path), followsMemory: object.followsMemory },
        ]),
      ),
    );
  }
  function cellAt(address: Operand): Cell | undefined {
    const object = objects.get(address);
    return object && layouts.get(object)?.get(constantOffset(func, address) ?? -1);
  }

  if (layouts.size === 0) return undefined;
  // A sweep runs its regions out of order, so what it touches of the objects around it stays in memory.
  walk(func.body, (op) => {
    if (op.kind === 'sweep') for (const value of freeValues(op)) layouts.delete(objects.get(value) ?? value);
  });
  function check(operand: Operand, user?: Op): void {
    const object = isPointer(operand) ? objects.get(operand) : undefined;
    if (!object || (user && isAddressStep(user))) return;
    const accesses =
      (user?.kind === 'load' || user?.kind === 'store') && user.operands.lastIndexOf(operand) === 0 && !shadowOf(user);
    const cell = accesses ? cellAt(operand) : undefined;
    if (!cell || !sameType(cell.type, pointee(operand))) layouts.delete(object);
  }
  for (const op of pointerOpsIn(func)) {
    for (const operand of op.operands) check(operand, op);
    for (const { yields } of op.regions) for (const operand of yields) check(operand, op);
  }
  for (const operand of func.body.yields) check(operand);

  if (layouts.size === 0) return undefined;
  return {
    cellAt,
    cellsOf: (object) => [...(layouts.get(object)?.values() ?? [])],
    isSplit: (address) => isPointer(address) && layouts.has(objects.get(address) ?? address),
  };
}
