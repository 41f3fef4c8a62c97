// An integer that overwrites some bytes of a float leaves a number whose derivative we cannot follow. But one block of
// memory often holds floats and narrower integers side by side, or one after the other, and that must keep working.
import {
  accessesByRoot,
  areApart,
  definerIn,
  indicesIn,
  isExternal,
  loopsAround,
  overlaps,
  positionsIn,
  spansOf,
  widthOf,
  type Access,
  type Span,
} from '@kerngrad/analysis';
import { isFloat, isInteger, lookup, operandOf, pointee, refuse, sizeOf } from '@kerngrad/ir';
import type { Builder, Func, Module, Operand, Type } from '@kerngrad/ir';
import { floatTypesIn } from './legality';
import type { Activity } from './solve';

const REMEDY = 'Change the bits in a variable, and store the whole float. Give other data an array of its own.';

/** A store that the launch must keep from the floats. It is enough that it misses one of the lists. */
interface Doubt {
  readonly store: Access;
  readonly bytes: readonly Span[];
  readonly floats: readonly (readonly Span[])[];
}

/** The type that an address was cast from, or the struct whose field it is. */
function originOf(func: Func, pointer: Operand): { readonly type: Type; readonly isField: boolean } | undefined {
  const op = definerIn(func, pointer);
  if (op?.kind === 'offset' || op?.kind === 'element') return originOf(func, operandOf(op));
  if ((op?.kind !== 'member' && op?.kind !== 'convert') || operandOf(op).type.kind !== 'pointer') return undefined;
  return { type: pointee(operandOf(op)), isField: op.kind === 'member' };
}

function mayPrecede(func: Func, first: Access, second: Access): boolean {
  const startOf = ({ op }: Access) => lookup(positionsIn(func), op).start;
  const loops = loopsAround(func, first.op);
  return startOf(first) < startOf(second) || loopsAround(func, second.op).some((loop) => loops.includes(loop));
}

function refusePartial({ op }: Access): never {
  refuse(op.location, 'this overwrites only a part of an active float', REMEDY);
}

function doubtAbout(module: Module, func: Func, activity: Activity, store: Access): Doubt | undefined {
  const { place, pointer } = store;
  const origin = originOf(func, pointer);
  if (origin?.isField && floatTypesIn(origin.type).length > 0) return undefined;

  const { indexOf, fixedPart, movingPart } = indicesIn(module, func);
  const base = indexOf(place.root.value);
  const offsetOf = (access: Access) => indexOf(access.pointer).minus(base);
  const picksOnePart = (width: number) =>
    movingPart(offsetOf(store)).terms.every(({ coefficient }) => coefficient % BigInt(width) === 0n);
  // C++ lets only bytes alias a float, so an array of wider integers is an array of its own.
  const mayCut = (width: number) => width > widthOf(store) && (widthOf(store) === 1 || picksOnePart(width));
  // The caller sees floats there, whether or not this function does.
  if (isExternal(place) && origin && floatTypesIn(origin.type).some((type) => mayCut(sizeOf(type))))
    refusePartial(store);

  const floats = (accessesByRoot(module, func).get(place.root) ?? []).filter(
    (each) => overlaps(each.place, place) && isFloat(pointee(each.pointer)) && mayCut(widthOf(each)),
  );
  const writes = floats.filter((each) => each.writes && activity.varied.has(each) && mayPrecede(func, each, store));
  const reads = floats.filter((each) => each.op.results.some(activity.isActive) && mayPrecede(func, store, each));
  // Outside, a derivative needs no write to enter and no read to leave.
  const lists = isExternal(place) ? [[...writes, ...reads]] : [writes, reads];
  if (lists.some((list) => list.length === 0)) return undefined;

  function isInside(float: Access): boolean {
    const distance = fixedPart(offsetOf(store)).distanceFrom(fixedPart(offsetOf(float)));
    return distance !== undefined && distance >= 0n && distance < widthOf(float) && picksOnePart(widthOf(float));
  }
  if (lists.every((list) => list.some(isInside))) refusePartial(store);

  const spansIn = (list: readonly Access[]) =>
    spansOf(
      module,
      func,
      list.map(({ op }) => op),
      base,
    );
  const bytes = spansIn([store]);
  const bounded = lists.map(spansIn).filter((spans) => spans !== undefined);
  if (bytes && bounded.length > 0) return { store, bytes, floats: bounded };
  if (widthOf(store) > 1) return undefined;
  return refuse(
    store.op.location,
    `cannot tell that this byte of '${place.root.name}' is no part of an active float`,
    REMEDY,
  );
}

/** Refuses the stores that overwrite part of an active float, and adds a trap for those that do so in some launches. */
export function guardPartialStores(b: Builder, module: Module, func: Func, activity: Activity): void {
  const stores = [...accessesByRoot(module, func).values()]
    .flat()
    .filter((access) => access.op.kind === 'store' && isInteger(pointee(access.pointer)) && activity.hasShadow(access));
  for (const { store, bytes, floats } of stores.flatMap((each) => doubtAbout(module, func, activity, each) ?? [])) {
    const isApart = floats.map((spans) => areApart(b, module, func, bytes, spans)).reduce(b.or);
    const message = `kerngrad: line ${store.op.location.line} of ${func.name} may overwrite part of an active float in ${store.place.root.name}`;
    b.when(b.not(isApart), () => b.add({ kind: 'trap', message }));
  }
}
