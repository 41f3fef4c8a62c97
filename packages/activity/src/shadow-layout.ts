// Where each number's adjoint lies in a shadow that holds floats for 16-bit numbers.
import { DEREFERENCE, cachedInModule, memoryOf, type Place } from '@kerngrad/analysis';
import {
  VOID,
  functionById,
  holdsFloat,
  holdsNarrow,
  isAllNarrow,
  isNarrowFloat,
  operandOf,
  pointee,
  reachesFloat,
  reachesNarrow,
  refuse,
  resultOf,
  sameType,
  sizeOf,
  typeName,
} from '@kerngrad/ir';
import type { Func, Location, Mode, Module, Op, Operand, Type, Value } from '@kerngrad/ir';

/**
 * `primal`: the shadow has its primal's type. `widened`: it has the widened type. `doubled`: so it has, and everything
 * lies at twice its offset, so that casts can be followed. `flat`: everything lies at twice its offset, whatever its type.
 */
export type Layout = 'primal' | 'widened' | 'doubled' | 'flat';

/** How the caller laid out a shadow. `declared` is widened throughout, as the types of its arrays imply. */
export type GivenLayout = Layout | 'declared';

const objectPath = ({ path }: Place) => path.slice(0, path.lastIndexOf(DEREFERENCE) + 1);
const isSameObject = (a: Place, b: Place) => a.root === b.root && objectPath(a).join() === objectPath(b).join();

/** The places that a function, or one that it calls, accesses as 16-bit floats. */
export const narrowPlacesIn: (module: Module, func: Func) => readonly Place[] = cachedInModule((module, func) => {
  const accesses = memoryOf(module, func).accessesIn(func.body);
  const isNarrow = ({ op, pointer }: (typeof accesses)[number]) => {
    if (op.kind !== 'call') return isNarrowFloat(pointee(pointer));
    const callee = functionById(module, op.callee);
    const params = callee.params.filter((_, i) => op.operands[i] === pointer);
    return narrowPlacesIn(module, callee).some(({ root }) => params.some(({ value }) => value === root.value));
  };
  return accesses.filter(isNarrow).map(({ place }) => place);
});

const elementOf = (type: Type): Type => (type.kind === 'array' ? elementOf(type.element) : type);

/** What the array that a place lies in was declared to hold, or `void` where a cast hides that. */
function declaredType(place: Place): Type {
  const follow = (outer: Type, step: string): Type => {
    const type = elementOf(outer);
    if (type.kind === 'pointer' && step === DEREFERENCE) return type.to;
    return (type.kind === 'struct' && type.fields.find(({ name }) => name === step)?.type) || VOID;
  };
  return elementOf(objectPath(place).reduce(follow, pointee(place.root.value)));
}

/** Whether the memory's declaration says nothing of the numbers in it, as for a `void*`. */
export function isUntyped(place: Place): boolean {
  switch (place.root.space) {
    case 'dynamic-shared':
      return true;
    case 'shared':
    case 'private':
      return !holdsFloat(declaredType(place));
    case 'parameter':
    case 'global':
      return sizeOf(declaredType(place)) === 1 || (declaredType(place) !== VOID && !reachesFloat(declaredType(place)));
  }
}

export interface Layouts {
  /** The layout behind a pointer. Refuses one that may point into shadows whose layouts differ. */
  readonly at: (pointer: Operand, location: Location) => Layout;
  /** Refuses a cast that relies on offsets which the shadow does not keep. */
  readonly checkCast: (cast: Op) => void;
}

export function layoutsIn(module: Module, func: Func, mode: Mode, given: ReadonlyMap<Value, GivenLayout>): Layouts {
  const { placesOf } = memoryOf(module, func);

  function layoutOfObject(place: Place): Layout {
    const { value, space } = place.root;
    const layout = space === 'parameter' || space === 'global' ? (given.get(value) ?? 'primal') : 'declared';
    if (mode === 'forward') return 'primal';
    if (layout !== 'declared') return layout;
    if (!isUntyped(place)) return isAllNarrow(declaredType(place)) ? 'doubled' : 'widened';
    if (narrowPlacesIn(module, func).some((narrow) => isSameObject(narrow, place))) return 'flat';
    return space === 'dynamic-shared' ? 'primal' : 'widened';
  }

  function layoutOfPlace(place: Place, type: Type): Layout {
    const layout = layoutOfObject(place);
    const isDoubled = layout === 'doubled' || (layout === 'widened' && isAllNarrow(type));
    return isDoubled && place.reach === 'punned' ? 'flat' : layout;
  }

  function at(pointer: Operand, location: Location): Layout {
    const type = pointee(pointer);
    const places = placesOf(pointer);
    const layouts = new Set(places.map((place) => layoutOfPlace(place, type)));
    if (layouts.size <= 1) return [...layouts][0] ?? 'primal';
    if (!layouts.has('flat') && !(layouts.has('primal') && reachesNarrow(type))) return 'widened';
    if (!layouts.has('primal') && isAllNarrow(type)) return 'flat';
    const names = [...new Set(places.map(({ root }) => `'${root.name}'`))].join(' or ');
    return refuse(
      location,
      `this pointer can point at ${names}, whose adjoints differ in how they hold 16-bit numbers`,
      'Name the 16-bit arrays among them in --wrt, or use a pointer of its own for each.',
    );
  }

  function checkCast(cast: Op): void {
    const from = pointee(operandOf(cast));
    const to = pointee(resultOf(cast));
    const keepsOffsets = sameType(from, to) || [from, to].every(isAllNarrow) || ![from, to].some(holdsNarrow);
    const place = placesOf(operandOf(cast)).find((each) => layoutOfObject(each) === 'widened');
    if (keepsOffsets || !place) return;
    refuse(
      cast.location,
      `cannot follow this cast from ${typeName(from)} to ${typeName(to)}: '${place.root.name}' holds 16-bit numbers among other data, and their adjoints are floats`,
      'Reach its fields by name, or keep the 16-bit numbers in an array of their own.',
    );
  }

  return { at, checkCast };
}
