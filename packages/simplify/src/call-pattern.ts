/** Which memory a call can take and return as scalars, and how its arguments point into that. */
import {
  anyOverlap,
  definitionsIn,
  isExternal,
  isPointer,
  isVolatile,
  memoryOf,
  distanceBetween,
} from '@kerngrad/analysis';
import {
  at,
  cloneOp,
  functionById,
  int,
  isValue,
  leavesOf,
  operandOf,
  pointee,
  sameType,
  sizeOf,
  substituted,
  typeName,
} from '@kerngrad/ir';
import type { Builder, Call, Func, Leaf, Module, Op, Operand, Substitution, Type, Value } from '@kerngrad/ir';
import { constantOffset } from './cells';
import { footprintsOf, type Touch } from './footprint';

const MAX_OBJECT_BYTES = 512;
/** How far past its pointer a footprint may reach. */
const MAX_REACH_BYTES = 4096;

/** Memory of the caller's, of which the callee gets a copy. */
export interface Copied {
  readonly type: Type;
  /** The scalars that the callee may use, and those among them that it may change. */
  readonly leaves: readonly Leaf[];
  readonly isWritable: (leaf: Leaf) => boolean;
  readonly addressInCaller: (b: Builder, leaf: Leaf) => Operand;
  /** The arguments that point into it, by index, each with how it follows from the address of the copy. */
  readonly arguments: ReadonlyMap<number, (b: Builder, copy: Value) => Operand>;
  readonly key: string;
}

export interface Pattern {
  /** Equal for calls that can share a copy of the callee. */
  readonly key: string;
  readonly objects: readonly Copied[];
}

const patternWith = (call: Call, objects: readonly Copied[]): Pattern => ({
  key: `${call.callee}(${call.operands.map((_, i) => {
    const index = objects.findIndex((object) => object.arguments.has(i));
    return index < 0 ? '' : `${index}:${at(objects, index).key}`;
  })})`,
  objects,
});

const indicesOf = (call: Call, test: (operand: Operand) => boolean): number[] =>
  call.operands.flatMap((operand, i) => (test(operand) ? i : []));

/** A small private object, whole, if the arguments point at fixed places in it. */
function wholeObject(caller: Func, call: Call, object: Value, indices: readonly number[]): Copied | undefined {
  const type = pointee(object);
  if (sizeOf(type) > MAX_OBJECT_BYTES) return undefined;
  function stepsTo(address: Operand): Op[] {
    const op = isValue(address) ? definitionsIn(caller).get(address) : undefined;
    return op && op.kind !== 'alloc' ? [...stepsTo(operandOf(op)), op] : [];
  }
  const addresses = indices.map((i) => operandOf(call, i));
  const leaves = leavesOf(type);
  const moves = addresses.flatMap(stepsTo).some(({ operands }) => operands.slice(1).some(isValue));
  if (moves || leaves.some(({ type }) => type.kind === 'pointer')) return undefined;

  const follow = (address: Operand) => (b: Builder, copy: Value) => {
    const moved: Substitution = new Map([[object, copy]]);
    for (const step of stepsTo(address)) b.keep(cloneOp(step, moved));
    return substituted(moved, address);
  };
  return {
    type,
    leaves,
    isWritable: () => true,
    addressInCaller: (b, { path }) => b.leaf(object, path),
    arguments: new Map(indices.map((i) => [i, follow(operandOf(call, i))])),
    key: `${typeName(object.type)}+${addresses.map((address) => constantOffset(caller, address)).join('+')}`,
  };
}

/** Arguments that are all one address, by index, and what the callee touches through them. */
interface Group {
  readonly pointer: Operand;
  readonly indices: number[];
  readonly footprint: Touch[];
}

function touchedPart(call: Call, { pointer, indices, footprint }: Group): Copied | undefined {
  const element = pointee(pointer);
  const reach = footprint.reduce((most, { offset }) => Math.max(most, offset + 1), 1);
  if (sizeOf(element) === 0 || Math.max(reach, sizeOf(element)) > MAX_REACH_BYTES) return undefined;
  const type: Type = { kind: 'array', element, length: Math.ceil(reach / sizeOf(element)) };
  const leafAt = new Map(leavesOf(type).map((leaf) => [leaf.offset, leaf]));
  const isLeaf = ({ offset, type }: Touch) => {
    const leaf = leafAt.get(offset);
    return leaf !== undefined && sameType(leaf.type, type);
  };
  if (!footprint.every(isLeaf)) return undefined;
  const touched = new Set(footprint.map(({ offset }) => offset));
  const written = new Set(footprint.flatMap(({ offset, writes }) => (writes ? offset : [])));
  // Of arguments that are one address, only some may be allowed to write.
  const start = indices
    .map((i) => operandOf(call, i))
    .find(({ type }) => written.size === 0 || (type.kind === 'pointer' && !type.readOnly));
  if (!start) return undefined;
  return {
    type,
    leaves: [...leafAt.values()].filter(({ offset }) => touched.has(offset)),
    isWritable: ({ offset }) => written.has(offset),
    addressInCaller: (b, { path: [index, ...path] }) =>
      b.leaf(index === 0 ? start : b.offset(start, int(Number(index))), path),
    arguments: new Map(indices.map((i) => [i, (b, copy) => b.element(copy, int(0))])),
    key: 'touched',
  };
}

/** Each private object that the arguments point into, and its copy if it can have a whole one. */
function wholeObjects(caller: Func, call: Call, owners: ReadonlyMap<Operand, Value>): (Copied | undefined)[] {
  const objects = new Set(call.operands.flatMap((operand) => owners.get(operand) ?? []));
  const pointingInto = (object: Value) => indicesOf(call, (operand) => owners.get(operand) === object);
  return [...objects].map((object) => wholeObject(caller, call, object, pointingInto(object)));
}

/** Copies the private objects that the arguments point into. Other pointers are passed as they are. */
export function patternOfObjects(caller: Func, call: Call, owners: ReadonlyMap<Operand, Value>): Pattern | undefined {
  const objects = wholeObjects(caller, call, owners);
  return objects.every((object) => object !== undefined) ? patternWith(call, objects) : undefined;
}

/**
 * Also copies what the callee touches through the other pointers, apart from those that it can take `asIs`. The caller's
 * parameters are taken to be different arrays.
 */
export function patternOfFootprints(
  module: Module,
  caller: Func,
  call: Call,
  owners: ReadonlyMap<Operand, Value>,
  asIs: (pointer: Operand) => boolean,
): Pattern | undefined {
  const { placesOf } = memoryOf(module, caller);
  const footprints = footprintsOf(module, functionById(module, call.callee));
  const whole = wholeObjects(caller, call, owners).filter((object) => object !== undefined);

  const groups: Group[] = [];
  for (const i of indicesOf(call, (operand) => isPointer(operand) && !asIs(operand))) {
    if (whole.some((object) => object.arguments.has(i))) continue;
    const pointer = operandOf(call, i);
    const footprint = footprints[i];
    if (!footprint || isVolatile(pointer) || !(owners.has(pointer) || placesOf(pointer).every(isExternal)))
      return undefined;
    const same = groups.find(
      (group) =>
        distanceBetween(caller, group.pointer, pointer) === 0n && sameType(pointee(group.pointer), pointee(pointer)),
    );
    same?.indices.push(i);
    same?.footprint.push(...footprint);
    if (!same) groups.push({ pointer, indices: [i], footprint: [...footprint] });
  }

  function mayClash(a: Group, b: Group): boolean {
    if (!anyOverlap(placesOf(a.pointer), placesOf(b.pointer))) return false;
    const distance = distanceBetween(caller, a.pointer, b.pointer);
    return a.footprint.some((one) =>
      b.footprint.some((other) => {
        const gap = Number(distance ?? 0n) + one.offset - other.offset;
        const mayMeet = distance === undefined || (gap < sizeOf(other.type) && -gap < sizeOf(one.type));
        return mayMeet && (one.writes || other.writes);
      }),
    );
  }
  if (groups.some((a, i) => groups.slice(0, i).some((b) => mayClash(a, b)))) return undefined;

  const parts = groups.map((group) => touchedPart(call, group));
  return parts.every((part) => part !== undefined) ? patternWith(call, [...whole, ...parts]) : undefined;
}
