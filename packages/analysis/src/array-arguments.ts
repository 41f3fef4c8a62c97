/** The arrays that a caller hands to a function, any two of which may turn out to be one. */
import { VOID, at, leavesOf, pointee, pointerTo, zeroOf } from '@kerngrad/ir';
import type {
  ArrayArgument,
  ArrayPair,
  Builder,
  Func,
  Module,
  Operand,
  Parameter,
  ShadowKind,
  Type,
} from '@kerngrad/ir';
import { memoryOf, type Access } from './effects';
import { DEREFERENCE, isExternal, isOwnCopy, isPrefix, type Place } from './places';

const ADDRESS: Type = { kind: 'pointer', to: VOID, readOnly: true };

const fieldsOf = (path: readonly (string | number)[]) => path.filter((step) => typeof step === 'string');

export interface UsedArray {
  /** Several, where the accesses go through an array of pointers. */
  readonly candidates: readonly ArrayArgument[];
  readonly accesses: readonly Access[];
}

function candidatesFor({ root, path }: Place): ArrayArgument[] {
  const variable = { variable: root.name, isGlobal: root.space === 'global' };
  if (!path.includes(DEREFERENCE)) return [variable];
  const fields = path.slice(0, path.indexOf(DEREFERENCE));
  return leavesOf(pointee(root.value))
    .filter((leaf) => leaf.type.kind === 'pointer' && isPrefix(fields, fieldsOf(leaf.path)))
    .map((leaf) => ({ ...variable, pointer: leaf.path }));
}

/** What each parameter or global leads to, directly or through a pointer that it holds, with the accesses of its numbers. */
export function arraysUsedBy(module: Module, func: Func): UsedArray[] {
  const arrays = new Map<string, { candidates: ArrayArgument[]; accesses: Access[] }>();
  for (const access of memoryOf(module, func).accessesIn(func.body)) {
    const { place, pointer } = access;
    if (!isExternal(place) || isOwnCopy(func, place) || pointee(pointer).kind === 'pointer') continue;
    const key = [place.root.space, place.root.name, ...place.path.slice(0, place.path.indexOf(DEREFERENCE) + 1)].join();
    const array = arrays.get(key) ?? { candidates: candidatesFor(place), accesses: [] };
    array.accesses.push(access);
    arrays.set(key, array);
  }
  return [...arrays.values()];
}

/** An array, or a shadow of it, as a companion receives it. A global has no parameter. */
export interface PassedArray {
  readonly array: ArrayArgument;
  readonly param: Parameter | undefined;
}

export interface PassedPair {
  readonly pair: ArrayPair;
  /** Undefined for the arrays themselves. */
  readonly kind: ShadowKind | undefined;
  readonly written: PassedArray;
  readonly other: PassedArray;
}

/** More than one in a pack. */
export function passedAs(func: Func, array: ArrayArgument, kind: ShadowKind | undefined): PassedArray[] {
  if (array.isGlobal && !kind) return [{ array, param: undefined }];
  const fields = fieldsOf(array.pointer ?? []);
  const carries = ({ name, shadow }: Parameter) =>
    shadow
      ? shadow.kind === kind &&
        shadow.of === array.variable &&
        shadow.fields.some((picked) => isPrefix(picked, fields) || isPrefix(fields, picked))
      : !kind && name === array.variable;
  return func.params.filter(carries).map((param) => ({ array, param }));
}

export const areOfOneMember = (a: Parameter | undefined, b: Parameter | undefined): boolean =>
  (a?.pack ?? []).every(({ axis, index }) => (b?.pack?.find((other) => other.axis === axis)?.index ?? index) === index);

/** The pairs among a companion's arrays, and among their shadows of each kind. */
export function passedPairsOf(func: Func): PassedPair[] {
  return (func.arrayPairs ?? []).flatMap((pair) =>
    ([undefined, 'tangent', 'adjoint', 'second'] as const).flatMap((kind) =>
      passedAs(func, pair.written, kind).flatMap((written) =>
        passedAs(func, pair.other, kind)
          .filter((other) => areOfOneMember(written.param, other.param))
          .map((other) => ({ pair, kind, written, other })),
      ),
    ),
  );
}

/** The pairs of adjoints that may be one array, which then holds seeds until it receives gradients. */
export const inPlaceAdjointsOf = (func: Func): PassedPair[] =>
  passedPairsOf(func).filter(({ pair, kind }) => pair.elementwise && (kind === 'adjoint' || kind === 'second'));

/** Computes where an array starts. */
export function startOf(b: Builder, module: Module, { array, param }: PassedArray): Operand {
  const { variable, pointer } = array;
  const global = module.globals.find(({ name }) => name === variable);
  const holder = param?.value ?? b.value({ kind: 'global', name: variable }, pointerTo(global?.type ?? VOID));
  if (!pointer) return holder;
  // The shadow of a global array points at its first element.
  const whole = param && global && array.isGlobal ? b.convert(holder, pointerTo(global.type)) : holder;
  const read = () => b.load(b.leaf(whole, pointer));
  if (param?.passing !== 'value') return read();
  const present = b.region(() => [read()]);
  const absent = { ops: [], yields: [zeroOf(at(present.yields, 0).type)] };
  return at(b.branch(b.binary('ne', holder, zeroOf(holder.type)), present, absent), 0);
}

/** Computes whether the two arrays start at one address. */
export function areOneArray(
  b: Builder,
  module: Module,
  { written, other }: Pick<PassedPair, 'written' | 'other'>,
): Operand {
  const address = (array: PassedArray) => b.convert(startOf(b, module, array), ADDRESS);
  return b.binary('eq', address(written), address(other));
}
