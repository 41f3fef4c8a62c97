// Gives each array of a pullback's adjoint a parameter of its own, so that the backward can put a copy in its place.
import { DEREFERENCE, isPrefix, memoryOf, type Access, type Place } from '@kerngrad/analysis';
import {
  LONG_LONG,
  at,
  calleeOf,
  constant,
  contains,
  createBuilder,
  functionById,
  inlineCalls,
  leavesOf,
  mapOps,
  newValue,
  operandOf,
  pointee,
  pointerTo,
  refuse,
  resultOf,
  valueParameter,
  widened,
} from '@kerngrad/ir';
import type { Builder, Call, Func, Leaf, Module, Op, Operand, Parameter, Shadow } from '@kerngrad/ir';
import { fieldsOf, isActive, isIndirect, type Datum } from '../data';

/** A pointer in a struct that has become a parameter. */
interface Moved {
  readonly holder: Parameter;
  readonly leaf: Leaf;
  readonly param: Parameter;
}

const REMEDY = 'Pass that array as a parameter, or in a struct that is passed by value; or use --mode reverse.';

function refuseUnknownLength({ op }: Access, name: string, need: string): never {
  const message = `a pullback must ${need} an array behind a pointer in '${name}', and cannot be told its length`;
  return refuse(op.location, message, REMEDY);
}

/** The backward would need a copy of what the kernel overwrites. */
function checkIndirectWrites(module: Module, kernel: Func, adjoint: Func): void {
  const indirectIn = (func: Func) =>
    memoryOf(module, func)
      .accessesIn(func.body)
      .filter(({ place }) => isIndirect(func, place));
  const keyOf = ({ root, path }: Place) => [root.name, ...path.slice(0, path.lastIndexOf(DEREFERENCE))].join();
  const needed = new Set(indirectIn(adjoint).map(({ place }) => keyOf(place)));
  const write = indirectIn(kernel).find(({ writes, place }) => writes && needed.has(keyOf(place)));
  if (write) refuseUnknownLength(write, write.place.root.name, 'save');
}

function checkIndirectShadows(module: Module, adjoint: Func): void {
  for (const access of memoryOf(module, adjoint).accessesIn(adjoint.body)) {
    const shadow = adjoint.params.find(({ value }) => value === access.place.root.value)?.shadow;
    if (shadow && access.place.path.includes(DEREFERENCE)) refuseUnknownLength(access, shadow.of, 'differentiate');
  }
}

const arrayFor = (datum: Datum, type = pointerTo(datum.element)): Parameter => ({
  ...valueParameter(newValue(type, datum.name)),
  role: 'array',
  of: datum.id,
});

function shadowFor(datum: Datum, whole: Shadow): Parameter {
  const { id, name, element, inputs, outputs, isWritten } = datum;
  const use = isWritten ? whole.use : 'reads';
  const shadow = { ...whole, of: id, fields: [...inputs, ...outputs], inputs, outputs, use };
  return { ...valueParameter(newValue(pointerTo(whole.isWidened ? widened(element) : element), `${name}_b`)), shadow };
}

function pointersToMove(adjoint: Func, datum: Datum): Moved[] {
  if (datum.kind !== 'array' || datum.path.length === 0) return [];
  const isAtPath = ({ path }: Leaf) => path.join() === datum.path.join();
  const moved = (holder: Parameter, param: Parameter): Moved => ({
    holder,
    leaf: at(leavesOf(pointee(holder.value)).filter(isAtPath), 0),
    param,
  });
  return adjoint.params.flatMap((holder) => {
    if (!holder.shadow) return holder.name === datum.param.name ? moved(holder, arrayFor(datum, datum.pointer)) : [];
    return holder.shadow.of === datum.param.name && isActive(datum)
      ? moved(holder, shadowFor(datum, holder.shadow))
      : [];
  });
}

/** The one of several moved pointers that is at `address`, as in `a.rows[i]`. */
function choose(b: Builder, address: Operand, candidates: readonly Moved[]): Operand {
  const { holder, param } = at(candidates, 0);
  const type = pointee(address);
  if (candidates.length === 1) return b.convert(param.value, type);
  const offset = b.binary('sub', b.convert(address, LONG_LONG), b.convert(holder.value, LONG_LONG));
  const isAt = ({ leaf }: Moved) => b.binary('eq', offset, constant(LONG_LONG, leaf.offset));
  return candidates
    .slice(1)
    .reduce(
      (chosen, each) => b.select(isAt(each), b.convert(each.param.value, type), chosen),
      b.convert(param.value, type),
    );
}

export function separateArrays(module: Module, kernel: Func, start: Func, data: readonly Datum[]): Func {
  checkIndirectWrites(module, kernel, start);
  const moved = data.flatMap((datum) => pointersToMove(start, datum));
  const globals = new Map(
    data.flatMap((each) => (each.kind === 'global' && each.isWritten ? [[each.id, arrayFor(each)]] : [])),
  );

  const reachesGlobal = (op: Op): boolean => {
    const callee = calleeOf(op);
    return callee
      ? contains(functionById(module, callee).body, reachesGlobal)
      : op.kind === 'global' && globals.has(op.name);
  };
  const loadsPointers = (op: Op): boolean => {
    const callee = calleeOf(op);
    return callee
      ? contains(functionById(module, callee).body, loadsPointers)
      : op.kind === 'load' && resultOf(op).type.kind === 'pointer';
  };
  const hidesArrays = (call: Call) => reachesGlobal(call) || (moved.length > 0 && loadsPointers(call));
  const func = { ...start, body: inlineCalls(module, start, hidesArrays) };
  const memory = memoryOf(module, func);

  const movedAt = (address: Operand) =>
    moved.filter(({ holder, leaf }) =>
      memory
        .placesOf(address)
        .some(({ root, path }) => root.value === holder.value && isPrefix(path, fieldsOf(leaf.path))),
    );
  /** Whether all that a load can find is a parameter now. Otherwise the struct is given the new pointers, and read as before. */
  const isSharp = ({ op }: Access) => op.kind === 'load' && memory.placesOf(operandOf(op)).length === 1;
  const unclear = new Set(
    memory
      .accessesIn(func.body)
      .filter((access) => pointee(access.pointer).kind === 'pointer' && !isSharp(access))
      .flatMap(({ pointer }) => movedAt(pointer).map(({ holder }) => holder)),
  );

  const b = createBuilder(func.location);
  const body = mapOps(func.body, (op) => {
    b.location = op.location;
    const define = (value: () => Operand) =>
      b.block(() => b.add({ kind: 'convert', operands: [value()], results: op.results })).ops;
    const global = op.kind === 'global' ? globals.get(op.name) : undefined;
    if (global) return define(() => global.value);
    const isOfPointer = op.kind === 'load' && resultOf(op).type.kind === 'pointer';
    const candidates = isOfPointer ? movedAt(operandOf(op)).filter(({ holder }) => !unclear.has(holder)) : [];
    return candidates.length > 0 ? define(() => choose(b, operandOf(op), candidates)) : op;
  });

  // A shadow struct that held only pointers is no longer passed.
  const dropped = func.params.filter(({ shadow, passing }) => shadow && passing === 'copy');
  b.location = func.location;
  const prologue = b.block(() => {
    for (const { value } of dropped) b.add({ kind: 'alloc', space: 'private', results: [value] });
    for (const { holder, leaf, param } of moved.filter(
      (each) => unclear.has(each.holder) && each.holder.passing === 'copy',
    ))
      b.store(b.leaf(holder.value, leaf.path), b.convert(param.value, leaf.type));
  });
  const params = [
    ...func.params.filter((param) => !dropped.includes(param)),
    ...moved.map(({ param }) => param),
    ...globals.values(),
  ];
  // The host tests the arrays for overlap, and no two shadows are one unless both are only added to.
  const separated = { ...func, params, body: { ...body, ops: [...prologue.ops, ...body.ops] }, arrayPairs: undefined };
  checkIndirectShadows(module, separated);
  return separated;
}
