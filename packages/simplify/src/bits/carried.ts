// Which floats a store moves, where its own type does not say: eight halves in a uint4, or in a float4.
import { DEREFERENCE, closure, definerIn, isBitCast, isExternal, memoryOf, operationOf } from '@kerngrad/analysis';
import type { Access, Place, Root } from '@kerngrad/analysis';
import {
  VOID,
  allOps,
  at,
  carriedBy,
  forEachUse,
  isFloat,
  isInteger,
  isValue,
  operandOf,
  pointee,
  resultOf,
  sameType,
  sizeOf,
  typeName,
  unsignedOf,
} from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Type } from '@kerngrad/ir';
import { bytesIn, ownersOf } from './bytes';
import { elementOf, isCast, viewsOf } from './views';

const INTEGER = 'integer';
type Label = Type | typeof INTEGER;

const nameOfLabel = (label: Label) => (label === INTEGER ? label : typeName(label));
const distinct = <Each extends Label>(labels: readonly Each[]): Each[] => [
  ...new Map(labels.map((label) => [nameOfLabel(label), label])).values(),
];
const sole = <Each extends Label>(labels: readonly Each[]): Each | undefined =>
  distinct(labels).length === 1 ? labels[0] : undefined;

const objectPath = ({ path }: Place) => path.slice(0, path.lastIndexOf(DEREFERENCE) + 1);

/** The floats that an array of the caller's is declared to hold. */
export function declaredFloat(place: Place): Type | undefined {
  const inner = (type: Type): Type => (type.kind === 'array' ? inner(type.element) : type);
  const follow = (outer: Type, step: string): Type => {
    const type = inner(outer);
    if (type.kind === 'pointer' && step === DEREFERENCE) return type.to;
    return (type.kind === 'struct' && type.fields.find(({ name }) => name === step)?.type) || VOID;
  };
  return isExternal(place) ? elementOf(objectPath(place).reduce(follow, pointee(place.root.value))) : undefined;
}

/** The operands that a value is a copy of, or has its bytes from. */
function movedFrom(func: Func, value: Operand): readonly Operand[] {
  const op = definerIn(func, value);
  if (!op || !isValue(value)) return [];
  if (op.kind === 'select') return op.operands.slice(1);
  if (op.kind === 'shuffle') return [operandOf(op, 1)];
  if (op.kind === 'if') return op.regions.map(({ yields }) => at(yields, op.results.indexOf(value)));
  if (op.kind === 'loop') {
    const { init, next } = at(carriedBy(op), Math.max(op.params.indexOf(value), op.results.indexOf(value)));
    return [init, next];
  }
  if (isInteger(value.type) && /^(and|or|xor)$/.test(operationOf(op) ?? '')) return op.operands;
  return isBitCast(op) ? op.operands : ownersOf(bytesIn(func)(value) ?? []).filter((owner) => owner !== value);
}

/** The values that something is computed with, and those that they are copies of. */
function computedWith(func: Func): Set<Operand> {
  const moves = (user: Op, operand: Operand) =>
    user.kind === 'store' ||
    user.regions.length > 0 ||
    isBitCast(user) ||
    user.results.some((result) => movedFrom(func, result).includes(operand));
  const used: Operand[] = [];
  forEachUse(func.body, (operand, user) => {
    if (operand.type.kind === 'scalar' && isValue(operand) && !(user && moves(user, operand))) used.push(operand);
  });
  const sameKind = (value: Operand) => (from: Operand) =>
    isFloat(value.type) ? typeName(from.type) === typeName(value.type) : !isFloat(from.type);
  return closure(used, (value) => movedFrom(func, value).filter(sameKind(value)));
}

/**
 * For each store that moves floats as another type, the type of those floats. A copy of floats that may be carrying
 * others gets an integer type, so that it is refused if it is active.
 */
export function carriedTypes(module: Module, func: Func): Map<Op, Type> {
  const memory = memoryOf(module, func);
  const objects = new Map<Root, Map<string, Label[]>>();
  function labelsOf({ place }: Access): Label[] {
    const own = objects.get(place.root) ?? new Map<string, Label[]>();
    const key = objectPath(place).join();
    objects.set(place.root, own.set(key, own.get(key) ?? []));
    return own.get(key) ?? [];
  }
  function label(op: Op, found: Label): void {
    for (const labels of memory.accessesOf(op).map(labelsOf))
      if (!labels.some((each) => nameOfLabel(each) === nameOfLabel(found))) labels.push(found);
  }
  const labelFor = ({ type }: Operand): Label => (isFloat(type) ? type : INTEGER);

  const carried = new Map<Op, Type>();
  const computed = computedWith(func);
  /** The stores that only copy, each with its loads. */
  const copies = new Map<Op, Op[]>();
  for (const op of allOps(func.body)) {
    if (!['load', 'store', 'accumulate'].includes(op.kind) || pointee(operandOf(op)).kind !== 'scalar') continue;
    const data = op.kind === 'load' ? resultOf(op) : operandOf(op, 1);
    // No float is narrower than a 16-bit one, so that carries only itself.
    const isPlain = isFloat(data.type) && sizeOf(data.type) === 2;
    if (op.kind === 'accumulate' || isPlain || (op.kind === 'load' && computed.has(data))) label(op, labelFor(data));
    if (op.kind !== 'store' || isPlain) continue;
    const sources = [...closure([data], (value) => movedFrom(func, value))].filter(
      (value) => isValue(value) && movedFrom(func, value).length === 0,
    );
    const isCopied = (value: Operand) =>
      definerIn(func, value)?.kind === 'load' &&
      !(isFloat(value.type) && (computed.has(value) || sizeOf(value.type) === 2));
    const floats = sources.filter((value) => !isCopied(value) && isFloat(value.type)).map(({ type }) => type);
    const float = floats.toSorted((a, b) => sizeOf(a) - sizeOf(b))[0];
    if (float) carried.set(op, float);
    if (float || !sources.every(isCopied)) label(op, float ?? INTEGER);
    else copies.set(op, [op, ...sources.flatMap((value) => definerIn(func, value) ?? [])]);
  }

  const isVector = ({ pointer }: Access) => definerIn(func, pointer)?.kind === 'member';
  const floatsAmong = (access: Access) => labelsOf(access).filter((each) => each !== INTEGER);
  const asIntegers = (store: Op) => {
    const { type } = operandOf(store, 1);
    if (isFloat(type)) carried.set(store, unsignedOf(sizeOf(type)));
  };
  // A parameter may be declared as float4 only for its width. Shared memory that is computed with as others shows that.
  for (const [store, ops] of copies) {
    const accesses = ops.flatMap(memory.accessesOf);
    const vectors = accesses.filter((each) => isVector(each) && each.place.reach !== 'punned');
    const declared = sole(vectors.flatMap(({ place }) => declaredFloat(place) ?? []));
    const isOther = (access: Access) =>
      floatsAmong(access).length > 0 && !floatsAmong(access).some((each) => declared && sameType(each, declared));
    if (!declared || sizeOf(declared) < 4) continue;
    if (!accesses.some((each) => !isExternal(each.place) && isOther(each))) continue;
    copies.delete(store);
    asIntegers(store);
  }

  /** An array of the caller's holds one type: the declared one, the one that it is used as, or the one it was cast from. */
  function toldOutside(access: Access): Label | undefined {
    if (!isExternal(access.place)) return undefined;
    const labels = labelsOf(access);
    const view = viewsOf(func, access.pointer).at(-1)?.element;
    return declaredFloat(access.place) ?? (labels.length > 0 ? sole(labels) : view);
  }
  /** Shared memory may hold several. It tells the type only if it has been used for no other. */
  function toldInside(accesses: readonly Access[]): Label | undefined {
    const lists = accesses.map(labelsOf).filter((labels) => labels.length > 0);
    const isInAll = (each: Label) => lists.every((labels) => labels.map(nameOfLabel).includes(nameOfLabel(each)));
    const common = lists.flat().filter(isInAll);
    const isWide = accesses.every(isVector);
    // A vector is how floats are moved, and seldom how indices are.
    return sole(common) ?? (isWide ? sole(common.filter((each) => each !== INTEGER)) : undefined);
  }

  /** Failing that, the kernel may have cast that part of it to the floats, before it cast those to a vector. */
  function toldByCast({ pointer }: Access): Type[] {
    const view = viewsOf(func, pointer).find(({ base }) => pointee(base).kind === 'scalar');
    return view && isCast(func, view.base) ? [view.element] : [];
  }

  const tells: ((accesses: readonly Access[]) => Label | undefined)[] = [
    (all) => sole(all.flatMap((each) => toldOutside(each) ?? [])),
    toldInside,
    (all) => (all.every(isVector) ? sole(all.flatMap(toldByCast)) : undefined),
  ];
  for (const tell of tells) {
    for (let left = Infinity; copies.size < left;) {
      left = copies.size;
      for (const [store, ops] of copies) {
        const found = tell(ops.flatMap(memory.accessesOf));
        if (!found) continue;
        copies.delete(store);
        for (const op of ops.length > 1 ? ops : []) label(op, found);
        if (found !== INTEGER) carried.set(store, found);
      }
    }
  }
  for (const [store, ops] of copies) {
    const accesses = ops.flatMap(memory.accessesOf);
    if (ops.length > 1 && accesses.every((each) => isVector(each) && floatsAmong(each).length > 1)) asIntegers(store);
  }
  return new Map([...carried].filter(([op, type]) => typeName(type) !== typeName(operandOf(op, 1).type)));
}
