// A store that overwrites some bytes of a float leaves a number whose derivative we cannot follow. But one block of memory
// often holds several types side by side, or one after the other, and that must keep working.
//
// C++ lets only bytes alias a float. So a byte must be shown to miss the floats, and any other type is taken to miss them
// unless its address shows otherwise.
import {
  accessesByRoot,
  areApart,
  definerIn,
  indicesIn,
  isExternal,
  isNatural,
  loopsAround,
  overlaps,
  positionsIn,
  spansOf,
  widthOf,
  type Access,
  type Unknown,
} from '@kerngrad/analysis';
import { isFloat, isInteger, lookup, operandOf, pointee, refuse, sameType, sizeOf } from '@kerngrad/ir';
import type { Builder, Func, Module, Operand, Type } from '@kerngrad/ir';
import { floatTypesIn } from './legality';
import type { Activity } from './solve';

const REMEDY = 'Change the bits in a variable, and store the whole float. Give other data an array of its own.';

function refusePartial({ op }: Access): never {
  refuse(op.location, 'this overwrites only a part of an active float, or is read back as a part', REMEDY);
}

/** The type that an address was cast from, or the struct whose field it is. */
function originOf(func: Func, pointer: Operand, kind: 'convert' | 'member'): Type | undefined {
  const op = definerIn(func, pointer);
  if (op?.kind === 'offset' || op?.kind === 'element') return originOf(func, operandOf(op), kind);
  if (op?.kind === 'member' && kind === 'convert') return originOf(func, operandOf(op), kind);
  return op?.kind === kind && operandOf(op).type.kind === 'pointer' ? pointee(operandOf(op)) : undefined;
}

function areFieldsOfOneStruct(func: Func, a: Access, b: Access): boolean {
  const one = originOf(func, a.pointer, 'member');
  const other = originOf(func, b.pointer, 'member');
  return one !== undefined && other !== undefined && sameType(one, other);
}

const startOf = (func: Func, { op }: Access) => lookup(positionsIn(func), op).start;

function mayPrecede(func: Func, first: Access, second: Access): boolean {
  const loops = loopsAround(func, first.op);
  return (
    startOf(func, first) < startOf(func, second) || loopsAround(func, second.op).some((loop) => loops.includes(loop))
  );
}

/** Whether `middle` comes after `first` and before `last`, if need be on the way round a loop. */
function isBetween(func: Func, first: Access, middle: Access, last: Access): boolean {
  const isAfter = startOf(func, middle) > startOf(func, first);
  const isBefore = startOf(func, middle) < startOf(func, last);
  return startOf(func, first) < startOf(func, last) ? isAfter && isBefore : isAfter || isBefore;
}

function guardStore(b: Builder, module: Module, func: Func, activity: Activity, store: Access, all: readonly Access[]) {
  const { place, pointer } = store;
  const isByte = isInteger(pointee(pointer)) && widthOf(store) === 1;
  const isActiveFloat = isFloat(pointee(pointer)) && activity.varied.has(store);
  const { indexOf, fixedPart, movingPart } = indicesIn(module, func);
  const base = indexOf(place.root.value);
  const offsetOf = (access: Access) => indexOf(access.pointer).minus(base);
  const distance = (from: Access, to: Access) => fixedPart(offsetOf(to)).distanceFrom(fixedPart(offsetOf(from)));
  const startsAtFixedPart = (access: Access) => isNatural(movingPart(offsetOf(access)));

  // The caller sees floats there, whether or not this function does.
  const declared = isExternal(place) && isInteger(pointee(pointer)) && originOf(func, pointer, 'convert');
  const skipsParts = (width: number) =>
    movingPart(offsetOf(store)).terms.every(({ coefficient }) => coefficient % BigInt(width) === 0n);
  const cuts = (float: Type) => sizeOf(float) > widthOf(store) && (isByte || skipsParts(sizeOf(float)));
  if (declared && floatTypesIn(declared).some(cuts)) refusePartial(store);

  const floats = all.filter(
    (each) =>
      isFloat(pointee(each.pointer)) &&
      (isActiveFloat ? !sameType(pointee(each.pointer), pointee(pointer)) : widthOf(each) > widthOf(store)) &&
      overlaps(each.place, place) &&
      !areFieldsOfOneStruct(func, each, store),
  );
  const writes = floats.filter((each) => each.writes && activity.varied.has(each) && mayPrecede(func, each, store));
  const reads = floats.filter((each) => each.op.results.some(activity.isActive) && mayPrecede(func, store, each));
  // Harm needs an access from each list. Outside, a derivative needs no write to enter and no read to leave.
  const lists = isActiveFloat ? [reads] : isExternal(place) ? [[...writes, ...reads]] : [writes, reads];
  if (lists.some((list) => list.length === 0)) return;

  const isData = (unknown: Unknown) => unknown.kind === 'value';
  function surelyMeets(float: Access): boolean {
    const bytes = distance(float, store);
    const moveAlike = movingPart(offsetOf(store)).equals(movingPart(offsetOf(float)));
    // Data may pick any part, so it is enough that the two are indexed from one place.
    const isPicked = !isByte && isInteger(pointee(pointer)) && movingPart(offsetOf(store)).variables.some(isData);
    const canCompare = moveAlike || isPicked || [store, float].every(startsAtFixedPart);
    return canCompare && bytes !== undefined && bytes > -widthOf(store) && bytes < widthOf(float);
  }
  const liesBeyond = (write: Access, float: Access) => startsAtFixedPart(write) && (distance(float, write) ?? 0n) > 0n;
  const isRefilled = (read: Access) =>
    floats.some((each) => each.writes && isBetween(func, store, each, read) && !liesBeyond(each, read));
  const isHarmed = (float: Access) => surelyMeets(float) && !(float.reads && isRefilled(float));
  if (lists.every((list) => list.some(isHarmed))) refusePartial(store);
  if (!isByte) return;

  const spansIn = (list: readonly Access[]) =>
    spansOf(
      module,
      func,
      list.map(({ op }) => op),
      base,
    );
  const bytes = spansIn([store]);
  const bounded = lists.map(spansIn).filter((spans) => spans !== undefined);
  if (!bytes || bounded.length === 0)
    refuse(
      store.op.location,
      `cannot tell that this byte of '${place.root.name}' is no part of an active float`,
      REMEDY,
    );
  const isApart = bounded.map((spans) => areApart(b, module, func, bytes, spans)).reduce(b.or);
  const message = `kerngrad: line ${store.op.location.line} of ${func.name} may overwrite part of an active float in ${place.root.name}`;
  b.when(b.not(isApart), () => b.add({ kind: 'trap', message }));
}

/** Refuses the stores that overwrite part of an active float, and adds a trap for those that do so in some launches. */
export function guardPartialStores(b: Builder, module: Module, func: Func, activity: Activity): void {
  for (const all of accessesByRoot(module, func).values()) {
    if (!all.some(({ place }) => place.reach === 'punned')) continue;
    for (const store of all) {
      const matters = store.op.kind === 'store' && (!isExternal(store.place) || activity.hasShadow(store));
      if (matters) guardStore(b, module, func, activity, store, all);
    }
  }
}
