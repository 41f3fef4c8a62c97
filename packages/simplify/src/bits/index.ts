// Floats often travel as another type: eight halves as an int4, say. Derivatives follow the floats, so
//   int4 v = *(int4*)in; *(int4*)out = v;    becomes    half a = in[0], ...; out[0] = a; ...
// What cannot be followed stays as it is, and is refused later if a derivative would have to pass through it.
import { definerIn, distanceBetween, isBitCast, isPure, isVolatile, memoryOf } from '@kerngrad/analysis';
import {
  allOps,
  arrayOf,
  at,
  contains,
  createBuilder,
  isFloat,
  isInteger,
  makeOp,
  mapOps,
  operandOf,
  pointee,
  pointerTo,
  reinterpret,
  resultOf,
  sameType,
  scalar,
  sizeOf,
  typeName,
  unsignedOf,
  withBody,
} from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Region, StructType, Type } from '@kerngrad/ir';
import { isAddressStep } from '../cells';
import { castsAddress, followAddresses } from './addresses';
import { bytesIn, ownersOf, wholeValue } from './bytes';
import { carriedTypes, declaredFloat } from './carried';
import { splitPunnedObjects } from './cells';
import { createFollower } from './follow';
import { createPatterns } from './patterns';
import { addressOfPart } from './views';

const isPun = (op: Op) =>
  op.kind === 'convert' && isAddressStep(op) && !sameType(pointee(operandOf(op)), pointee(resultOf(op)));

/** Floats that travel as bits, and pointers that travel as integers, can be followed only within one function. */
export const carriesBits = (func: Func): boolean => contains(func.body, (op) => isBitCast(op) || castsAddress(op));

const BFLOAT = scalar('__nv_bfloat16');

/** An integer that is read from an array of floats is the bits of one. */
function loadFloats(module: Module, func: Func): Func {
  const memory = memoryOf(module, func);
  const b = createBuilder(func.location);
  const body = mapOps(func.body, (op) => {
    if (op.kind !== 'load' || !isInteger(resultOf(op).type) || isVolatile(operandOf(op))) return op;
    const [type, ...others] = memory.accessesOf(op).map(({ place }) => declaredFloat(place));
    if (!type || others.length > 0 || sizeOf(type) !== sizeOf(resultOf(op).type)) return op;
    b.location = op.location;
    return b.block(() => {
      const operand = b.load(addressOfPart(b, func, operandOf(op), 0, type));
      b.add({
        kind: 'convert',
        operands: [reinterpret(b, [{ offset: 0, operand }], resultOf(op).type)],
        results: op.results,
      });
    }).ops;
  });
  return withBody(func, body);
}

/** Replaces each float that is made from bits by the float that those came from. */
function followCasts(module: Module, func: Func): Func {
  const casts = allOps(func.body).filter((op) => isBitCast(op) && isFloat(resultOf(op).type));
  if (casts.length === 0) return func;
  const { follow, finish } = createFollower(func);
  const replacements = new Map<Op, Op[]>();
  /** One that is read from an array of single floats holds no pair. */
  function isOneFloat(value: Operand): boolean {
    const load = definerIn(func, value);
    if (load?.kind !== 'load' || !isFloat(value.type) || sizeOf(value.type) < 4) return false;
    const accesses = memoryOf(module, func).accessesOf(load);
    return (
      definerIn(func, operandOf(load))?.kind !== 'member' && accesses.every(({ place }) => place.reach !== 'punned')
    );
  }
  for (const op of casts) {
    const { type } = resultOf(op);
    const bytes = bytesIn(func)(operandOf(op)) ?? [];
    if (bytes.every((byte) => typeof byte === 'number')) continue;
    // A bfloat16 is the upper half of the float that equals it.
    const isWidened = bytes.length === 4 && bytes[0] === 0 && bytes[1] === 0 && !ownersOf(bytes).some(isOneFloat);
    const float = follow(bytes, type) ?? (isWidened ? follow(bytes.slice(2), BFLOAT) : undefined);
    if (float) replacements.set(op, [makeOp({ kind: 'convert', operands: [float], results: op.results }, op.location)]);
  }
  return replacements.size === 0 ? func : { ...func, body: finish(replacements) };
}

/** Stores the floats that a store of another type moves. */
function storeFloats(module: Module, func: Func): Func {
  const types = carriedTypes(module, func);
  if (types.size === 0) return func;
  const { follow, finish } = createFollower(func);
  const b = createBuilder(func.location);
  const replacements = new Map<Op, readonly Op[]>();

  /** The stores that together write one float, where that is wider than they are. */
  function runFrom({ ops }: Region, start: number, type: Type): Op[] | undefined {
    const run = [at(ops, start)];
    const size = sizeOf(operandOf(at(run, 0), 1).type);
    for (let i = start + 1; run.length * size < sizeOf(type); i++) {
      const op = ops[i];
      if (op && isPure(op)) continue;
      const isNext =
        op?.kind === 'store' &&
        sizeOf(operandOf(op, 1).type) === size &&
        distanceBetween(func, operandOf(op), operandOf(at(run, 0))) === BigInt(run.length * size);
      if (!isNext) return undefined;
      run.push(op);
    }
    return run;
  }

  function rewrite(run: readonly Op[], type: Type): void {
    const address = operandOf(at(run, 0));
    const operand = operandOf(at(run, 0), 1);
    const size = sizeOf(type);
    const bytes = run.flatMap((op) => bytesIn(func)(operandOf(op, 1)) ?? []);
    const offsets = Array.from({ length: bytes.length / size }, (_, i) => i * size);
    if (isVolatile(address) && offsets.length + run.length > 2) return;
    const floats = isFloat(type) ? offsets.map((offset) => follow(bytes.slice(offset, offset + size), type)) : [];
    if (isFloat(type) && !floats.some((float) => float)) return;
    b.location = at(run, 0).location;
    const storePart = (offset: number, float: Operand | undefined) => {
      const whole = wholeValue(bytes.slice(offset, offset + size));
      const part =
        float ??
        reinterpret(b, [whole ? { offset: 0, operand: whole } : { offset: -offset, operand }], unsignedOf(size));
      const place =
        isVolatile(address) && address.type.kind === 'pointer'
          ? b.convert(address, { ...address.type, to: type })
          : addressOfPart(b, func, address, offset, part.type);
      b.store(place, part);
    };
    for (const op of run) replacements.set(op, []);
    replacements.set(at(run, -1), b.block(() => offsets.forEach((offset, i) => storePart(offset, floats[i]))).ops);
  }

  for (const region of [func.body, ...allOps(func.body).flatMap(({ regions }) => regions)]) {
    region.ops.forEach((op, i) => {
      const type = replacements.has(op) ? undefined : types.get(op);
      const run = type && runFrom(region, i, type);
      if (run) rewrite(run, type);
    });
  }
  return replacements.size === 0 ? func : { ...func, body: finish(replacements) };
}

const STEPS: readonly ((module: Module, func: Func) => Func)[] = [
  (_, func) => followAddresses(func),
  (_, func) => splitPunnedObjects(func),
  loadFloats,
  followCasts,
  storeFloats,
];

const MAX_ROUNDS = 4;

/** `clean` folds and removes what is dead. */
export function followBits(module: Module, start: Func, clean: (func: Func) => Func): Func {
  let func = start;
  for (let round = 0; round < MAX_ROUNDS && (carriesBits(func) || contains(func.body, isPun)); round++) {
    const before = func;
    for (const step of STEPS) {
      const changed = step(module, func);
      if (changed !== func) func = clean(changed);
    }
    if (func === before) break;
  }
  return func;
}

/** Gives the floats that are computed from the bits of others their slopes. */
export function withSlopesOfBits(func: Func): Func {
  if (!contains(func.body, isBitCast)) return func;
  const withSlope = createPatterns(func);
  const b = createBuilder(func.location);
  const body = mapOps(func.body, (op) => {
    b.location = op.location;
    const { ops } = b.block(() => withSlope(b, op));
    return ops.length > 0 ? ops : op;
  });
  return withBody(func, body);
}

const WORDS: StructType = {
  kind: 'struct',
  name: 'uint4',
  alignment: 16,
  fields: [...'xyzw'].map((name) => ({ name, type: scalar('unsigned') })),
};

/** A local array that is used for floats of another type than its own becomes plain words, which may hold any. */
export function untypeReusedObjects(module: Module, func: Func): Func {
  if (!contains(func.body, isPun)) return func;
  const reused = new Set<Operand>();
  for (const { op, place, pointer } of memoryOf(module, func).accessesIn(func.body)) {
    const { value, space } = place.root;
    const type = pointee(pointer);
    if (op.kind === 'call' || place.reach !== 'punned' || !isFloat(type) || (space !== 'private' && space !== 'shared'))
      continue;
    const declared = floatsIn(pointee(value));
    if (declared.length > 0 && !declared.includes(typeName(type))) reused.add(value);
  }
  const b = createBuilder(func.location);
  const body = mapOps(func.body, (op) => {
    if (op.kind !== 'alloc' || !reused.has(resultOf(op))) return op;
    const object = resultOf(op);
    const storage = pointerTo(arrayOf(WORDS, Math.ceil(sizeOf(pointee(object)) / sizeOf(WORDS))));
    b.location = op.location;
    return b.block(() => b.add({ kind: 'convert', operands: [b.value(op, storage, object.name)], results: op.results }))
      .ops;
  });
  return withBody(func, body);
}

function floatsIn(type: Type): string[] {
  if (type.kind === 'array') return floatsIn(type.element);
  if (type.kind === 'struct') return type.fields.flatMap((field) => floatsIn(field.type));
  return isFloat(type) ? [typeName(type)] : [];
}
