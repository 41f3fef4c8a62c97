// A shared or local array of floats may hold integers too, beside them or after them. Those are no bits of the floats.
import {
  closure,
  dominates,
  indicesIn,
  isBitCast,
  loopsAround,
  memoryOf,
  positionsIn,
  usersIn,
  widthOf,
} from '@kerngrad/analysis';
import type { Access } from '@kerngrad/analysis';
import { isFloat, isInteger, lookup, pointee } from '@kerngrad/ir';
import type { Func, Module, Op, Operand } from '@kerngrad/ir';

export const isOfFloat = ({ pointer }: Access): boolean => isFloat(pointee(pointer));

/** Whether a load or an atomic finds integers that were stored as such, and they never become floats by their bits. `all` are its array's accesses. */
export function readsOwnIntegers(module: Module, func: Func, read: Access, all: readonly Access[]): boolean {
  const isOfInteger = ({ op, pointer }: Access) => op.kind !== 'call' && isInteger(pointee(pointer));
  if (
    (read.op.kind !== 'load' && read.op.kind !== 'atomic') ||
    !isOfInteger(read) ||
    !all.some(({ place }) => place.reach === 'punned')
  )
    return false;
  const { indexOf, fixedPart } = indicesIn(module, func);
  const startOf = ({ op }: Access) => lookup(positionsIn(func), op).start;
  const baseOf = ({ pointer }: Access) => fixedPart(indexOf(pointer));
  const stores = all.filter(
    (each) =>
      each.op.kind === 'store' && isOfInteger(each) && widthOf(each) === widthOf(read) && startOf(each) < startOf(read),
  );
  const floats = all.filter(isOfFloat);
  if (stores.length === 0 || floats.length === 0) return false;

  function gapTo(other: Access): number {
    const bytes = baseOf(other).distanceFrom(baseOf(read));
    return bytes === undefined ? Infinity : Math.abs(Number(bytes));
  }
  const isBeside = (store: Access) => floats.every((float) => gapTo(store) < gapTo(float));
  const loops = loopsAround(func, read.op);
  const isLaterFloat = (store: Access, float: Access) =>
    float.writes &&
    startOf(float) > startOf(store) &&
    (startOf(float) < startOf(read) || loopsAround(func, float.op).some((loop) => loops.includes(loop)));
  const isAfter = (store: Access) =>
    gapTo(store) === 0 && dominates(func, store.op, read.op) && !floats.some((float) => isLaterFloat(store, float));
  const isCarved = stores.some(isBeside);
  if (!isCarved && !stores.some(isAfter)) return false;

  const integersOf = (op: Op) => [...op.results, ...op.params].filter(({ type }) => isInteger(type));
  const usersOf = (value: Operand) => usersIn(func)(value);
  const users = [...closure<Operand>(read.op.results, (value) => usersOf(value).flatMap(integersOf))].flatMap(usersOf);
  const storesBits = (op: Op) =>
    memoryOf(module, func)
      .accessesOf(op)
      .some(
        (access) =>
          access.writes && isOfInteger(access) && access.place.reach === 'punned' && !(isCarved && isBeside(access)),
      );
  return !users.some((op) => isBitCast(op) || storesBits(op));
}
