/** Which memory a call can take and return as scalars, and how its arguments point into that. */
import {
  anyOverlap,
  definitionsIn,
  isExternal,
  isPointer,
  isVolatile,
  memoryOf,
  type Affine,
} from '@kerngrad/analysis';
import {
  LONG_LONG,
  at,
  cloneOp,
  constant,
  functionById,
  int,
  isConstant,
  isValue,
  leavesOf,
  lookup,
  operandOf,
  pointee,
  sameType,
  sizeOf,
  substituted,
  typeName,
} from '@kerngrad/ir';
import type { Builder, Call, Func, Leaf, Module, Op, Operand, Substitution, Type, Value } from '@kerngrad/ir';
import { constantOffset } from './cells';
import { footprintsOf, originOf, type Footprint, type Touch } from './footprint';

const MAX_OBJECT_BYTES = 512;
/** From the first element that is touched to the last. */
const MAX_FOOTPRINT_BYTES = 4096;

/** Memory of the caller's, of which the callee gets a copy. */
export interface Copied {
  readonly type: Type;
  /** The scalars that the callee may use, and those among them that it may change. */
  readonly leaves: readonly Leaf[];
  readonly isWritable: (leaf: Leaf) => boolean;
  readonly addressInCaller: (b: Builder, leaf: Leaf) => Operand;
  /** The arguments that point into it, by index, each with how it follows from the copy and the parameters. */
  readonly arguments: ReadonlyMap<number, (b: Builder, copy: Value, params: readonly Operand[]) => Operand>;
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

/** An argument, by index, and what the callee touches through it. */
interface Reach extends Footprint {
  readonly index: number;
  readonly pointer: Operand;
  readonly origin: Affine;
}

/** How many elements past its pointer the origin lies, given the arguments. */
function shiftOf(b: Builder, { shift, pointer }: Reach, args: readonly Operand[]): Operand | undefined {
  const perElement = (bytes: bigint) => constant(LONG_LONG, bytes / BigInt(sizeOf(pointee(pointer))));
  return b.sum([...shift].map(([i, bytes]) => b.binary('mul', b.convert(at(args, i), LONG_LONG), perElement(bytes))));
}

/** The elements that the callee touches through some arguments which have one origin. */
function touchedPart(call: Call, group: readonly Reach[]): Copied | undefined {
  const element = pointee(at(group, 0).pointer);
  const size = sizeOf(element);
  const touches = group.flatMap((reach) => reach.touches);
  const offsets = new Set(touches.map(({ offset }) => offset));
  const written = new Set(touches.flatMap(({ offset, writes }) => (writes ? offset : [])));
  const indices = offsets.size > 0 ? [...offsets].map((offset) => Math.floor(offset / size)) : [0];
  const first = Math.min(...indices);
  const type: Type = { kind: 'array', element, length: Math.max(...indices) - first + 1 };
  if (size === 0 || sizeOf(type) > MAX_FOOTPRINT_BYTES) return undefined;
  if (group.some(({ shift }) => [...shift.values()].some((bytes) => bytes % BigInt(size) !== 0n))) return undefined;

  const leafAt = new Map(leavesOf(type).map((leaf) => [leaf.offset + first * size, leaf]));
  const isLeaf = ({ offset, type }: Touch) => leafAt.has(offset) && sameType(lookup(leafAt, offset).type, type);
  const isConst = ({ type }: Operand) => type.kind === 'pointer' && type.readOnly === true;
  const through = group.find(({ pointer }) => written.size === 0 || !isConst(pointer));
  if (!through || !touches.every(isLeaf)) return undefined;

  const moved = (b: Builder, pointer: Operand, count: Operand | undefined) =>
    count && !isConstant(count, 0) ? b.offset(pointer, count) : pointer;
  // The callee adds the shift again, which leaves it with constant addresses in the copy.
  const follow = (reach: Reach) => (b: Builder, copy: Value, params: readonly Operand[]) => {
    const shift = shiftOf(b, reach, params);
    return moved(b, moved(b, b.element(copy, int(0)), int(-first)), shift && b.unary('neg', shift));
  };
  return {
    type,
    leaves: [...leafAt].flatMap(([offset, leaf]) => (offsets.has(offset) ? leaf : [])),
    isWritable: ({ offset }) => written.has(offset + first * size),
    addressInCaller(b, { path: [index, ...path] }) {
      const origin = moved(b, through.pointer, shiftOf(b, through, call.operands));
      return b.leaf(moved(b, origin, int(first + Number(index))), path);
    },
    arguments: new Map(group.map((reach) => [reach.index, follow(reach)])),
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

  const groups: Reach[][] = [];
  for (const index of indicesOf(call, (operand) => isPointer(operand) && !asIs(operand))) {
    if (whole.some((object) => object.arguments.has(index))) continue;
    const pointer = operandOf(call, index);
    const footprint = footprints[index];
    if (!footprint || isVolatile(pointer) || !(owners.has(pointer) || placesOf(pointer).every(isExternal)))
      return undefined;
    const reach = { ...footprint, index, pointer, origin: originOf(caller, call, index, footprint) };
    const isSame = (other: Reach) => other.origin.equals(reach.origin) && sameType(other.pointer.type, pointer.type);
    const group = groups.find((each) => each.some(isSame));
    if (group) group.push(reach);
    else groups.push([reach]);
  }

  function mayClash(a: Reach, b: Reach): boolean {
    if (!anyOverlap(placesOf(a.pointer), placesOf(b.pointer))) return false;
    const distance = a.origin.distanceFrom(b.origin);
    return a.touches.some((one) =>
      b.touches.some((other) => {
        const gap = Number(distance ?? 0n) + one.offset - other.offset;
        const mayMeet = distance === undefined || (gap < sizeOf(other.type) && -gap < sizeOf(one.type));
        return mayMeet && (one.writes || other.writes);
      }),
    );
  }
  const before = (i: number) => groups.slice(0, i).flat();
  if (groups.some((group, i) => group.some((a) => before(i).some((b) => mayClash(a, b))))) return undefined;

  const parts = groups.map((group) => touchedPart(call, group));
  return parts.every((part) => part !== undefined) ? patternWith(call, [...whole, ...parts]) : undefined;
}
