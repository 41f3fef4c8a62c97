import { allOps, at, carriedBy, isValue, operandOf, pointee, sameType, shadowOf } from '@kerngrad/ir';
import type { Func, Op, Operand, Value } from '@kerngrad/ir';
import { cachedByCode } from './cache';

/** A step in a place's path that follows a pointer held in memory. */
export const DEREFERENCE = '*';
const MAX_DEREFERENCES = 4;

/** An object that overlaps no other: a parameter's array, a global variable or an allocation. */
export interface Root {
  readonly value: Value;
  readonly space: 'parameter' | 'global' | 'private' | 'shared' | 'dynamic-shared';
  readonly name: string;
}

/** Part of a root, by its fields. Array indices are not told apart. */
export interface Place {
  readonly root: Root;
  readonly path: readonly string[];
  /** `field` points at the field itself. `blurred` and `punned` may be anywhere inside it, `punned` as another type. */
  readonly reach: 'exact' | 'field' | 'blurred' | 'punned';
}

export const isPrefix = (short: readonly string[], long: readonly string[]): boolean =>
  short.length <= long.length && short.every((step, i) => step === long[i]);

const dereferences = (place: Place) => place.path.filter((step) => step === DEREFERENCE).length;

export const overlaps = (a: Place, b: Place): boolean =>
  a.root === b.root && dereferences(a) === dereferences(b) && (isPrefix(a.path, b.path) || isPrefix(b.path, a.path));

export const anyOverlap = (a: readonly Place[], b: readonly Place[]): boolean =>
  a.some((one) => b.some((other) => overlaps(one, other)));

/** Memory that outlives the function. */
export const isExternal = ({ root }: Place): boolean => root.space === 'parameter' || root.space === 'global';
export const isPrivate = ({ root }: Place): boolean => root.space === 'private';
export const isShared = ({ root }: Place): boolean => root.space === 'shared' || root.space === 'dynamic-shared';

/** Whether a place is among the fields of a struct that was passed by value, which belong to the callee. */
export const isOwnCopy = (func: Func, { root, path }: Place): boolean =>
  !path.includes(DEREFERENCE) &&
  func.params.some(({ value, passing }) => value === root.value && (passing === 'copy' || passing === 'result'));

export const isPointer = ({ type }: Operand): boolean => type.kind === 'pointer';

const isSharp = (place: Place) => place.reach === 'exact' || place.reach === 'field';
const wholeObject = (place: Place) => place.path.slice(0, place.path.lastIndexOf(DEREFERENCE) + 1);

/** The place that a pointer loaded from external memory leads to. Linked structures stop at a fixed depth. */
function behind(place: Place): Place {
  if (dereferences(place) >= MAX_DEREFERENCES) return { ...place, path: wholeObject(place), reach: 'blurred' };
  return { root: place.root, path: [...place.path, DEREFERENCE], reach: 'exact' };
}

/** Where an address computation leads from `place`. */
function moved(op: Op, place: Place): Place {
  if (op.kind === 'convert') {
    const same = sameType(pointee(operandOf(op)), pointee(at(op.results, 0)));
    return same ? place : { ...place, path: wholeObject(place), reach: 'punned' };
  }
  if (!isSharp(place)) return place;
  if (op.kind === 'member') return { ...place, path: [...place.path, op.field], reach: 'field' };
  if (op.kind === 'element') return { ...place, reach: 'exact' };
  // Stepping from a field, as in `(&v.x)[i]`, reaches its neighbours.
  return place.reach === 'field' ? { ...place, path: wholeObject(place), reach: 'blurred' } : place;
}

/** The operations that take or give a pointer, in program order. */
export const pointerOpsIn = cachedByCode((func: Func): readonly Op[] =>
  allOps(func.body).filter(
    (op) => op.operands.some(isPointer) || op.results.some(isPointer) || op.params.some(isPointer),
  ),
);

/** Where each pointer of a function may point, without regard to the order of operations. */
export const placesIn = cachedByCode((func: Func): ((pointer: Operand) => readonly Place[]) => {
  const known = new Map<Value, Map<string, Place>>();
  const rootIds = new Map<Root, number>();
  const globals = new Map<string, Root>();
  const stored: { readonly address: Operand; readonly pointer: Operand }[] = [];
  let changed = false;

  const placesOf = (pointer: Operand) => [...((isValue(pointer) ? known.get(pointer) : undefined)?.values() ?? [])];

  function add(value: Value | undefined, places: readonly Place[]): void {
    if (value?.type.kind !== 'pointer') return;
    const own = known.get(value) ?? new Map<string, Place>();
    known.set(value, own);
    for (const place of places) {
      if (!rootIds.has(place.root)) rootIds.set(place.root, rootIds.size);
      const key = `${rootIds.get(place.root)} ${place.reach} ${place.path.length > 0 ? place.path.join(' ') : ''}`;
      if (!own.has(key)) changed = Boolean(own.set(key, place));
    }
  }
  const addRoot = (value: Value, root: Root) => add(value, [{ root, path: [], reach: 'exact' }]);

  let elsewhere: Root | undefined;
  /** A pointer that is made from an integer may lead to whatever had its address taken as one, or anywhere outside. */
  function behindIntegers(value: Value): Place[] {
    const casts = pointerOpsIn(func).filter((op) => op.kind === 'convert' && !op.results.some(isPointer));
    elsewhere ??= { value, space: 'global', name: 'an address' };
    const places = [
      ...casts.flatMap((op) => placesOf(operandOf(op))),
      { root: elsewhere, path: [], reach: 'exact' } as const,
    ];
    return places.map((place) => ({ ...place, path: wholeObject(place), reach: 'punned' }));
  }

  function flow(op: Op): void {
    const [result] = op.results;
    switch (op.kind) {
      case 'offset':
      case 'element':
      case 'member':
      case 'convert':
        if (result?.type.kind === 'pointer' && isValue(operandOf(op)) && !isPointer(operandOf(op)))
          add(result, behindIntegers(result));
        else if (result?.type.kind === 'pointer')
          add(
            result,
            placesOf(operandOf(op)).map((place) => moved(op, place)),
          );
        return;
      case 'select':
      case 'saved':
        return add(result, op.operands.flatMap(placesOf));
      case 'load': {
        if (result?.type.kind !== 'pointer') return;
        const from = placesOf(operandOf(op));
        add(result, from.filter(isExternal).map(behind));
        for (const each of stored) if (anyOverlap(from, placesOf(each.address))) add(result, placesOf(each.pointer));
        return;
      }
      case 'if':
        return op.results.forEach((value, i) =>
          add(
            value,
            op.regions.flatMap(({ yields }) => placesOf(at(yields, i))),
          ),
        );
      case 'loop':
      case 'sweep':
        for (const { param, init, next, result: final } of carriedBy(op)) {
          add(param, [...placesOf(init), ...placesOf(next)]);
          add(final, placesOf(param));
        }
        return;
      default:
    }
  }

  for (const { value, name } of func.params) addRoot(value, { value, space: 'parameter', name });
  const ops = pointerOpsIn(func);
  for (const op of ops) {
    const value = op.results[0];
    if (op.kind === 'alloc' && value) addRoot(value, { value, space: op.space, name: value.name ?? 'a temporary' });
    if (op.kind === 'global' && value) {
      const root = globals.get(op.name) ?? { value, space: 'global', name: op.name };
      globals.set(op.name, root);
      addRoot(value, root);
    }
    if (op.kind === 'store' && operandOf(op, 1).type.kind === 'pointer' && !shadowOf(op)) {
      stored.push({ address: operandOf(op), pointer: operandOf(op, 1) });
    }
  }
  const moving = ops.filter((op) => op.results.some(isPointer) || op.params.some(isPointer));
  // Arithmetic on pointers looks only at what comes before it, so one round settles that.
  const needsRounds = moving.some(
    (op) =>
      !/^(alloc|global|offset|element|member|convert|select)$/.test(op.kind) ||
      (op.kind === 'convert' && !isPointer(operandOf(op))),
  );
  do {
    changed = false;
    moving.forEach(flow);
  } while (changed && needsRounds);
  const settled = new Map([...known].map(([pointer, places]): [Operand, Place[]] => [pointer, [...places.values()]]));
  return (pointer) => settled.get(pointer) ?? [];
});
