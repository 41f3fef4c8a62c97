// Wide loads often move floats as another type: eight halves as an int4, say. Derivatives follow the floats, so
//   int4 v = *(int4*)in; *(int4*)out = v;    becomes    half a = in[0], ...; out[0] = a; ...
// and the same for values that are taken out of such a packed value, or put into one, by bit casts, shifts and masks.
import { definitionsIn, isBitCast } from '@kerngrad/analysis';
import {
  LONG_LONG,
  allOps,
  arrayOf,
  at,
  constant,
  contains,
  createBuilder,
  fieldOffsets,
  int,
  isFloat,
  isInteger,
  isSigned,
  isValue,
  leavesOf,
  mapOps,
  newValue,
  operandOf,
  pointee,
  resultOf,
  sameType,
  sizeOf,
  substitute,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Op, Operand, Substitution, Type, Value } from '@kerngrad/ir';
import { isAddressStep, objectsOf } from './cells';

/** Floats that travel as bits can be followed only within one function. */
export const carriesBits = (func: Func): boolean => contains(func.body, isBitCast);

/** Where one byte of a value comes from. */
type Byte = { readonly of: Value; readonly index: number } | 'zero' | undefined;

/** The floating-point type of every scalar in `type`, if they all have one. */
function elementOf(type: Type): Type | undefined {
  const parts =
    type.kind === 'array'
      ? [type.element]
      : type.kind === 'struct'
        ? type.fields.map((field) => field.type)
        : undefined;
  if (!parts) return isFloat(type) ? type : undefined;
  const [first, ...others] = parts.map(elementOf);
  return first && others.every((other) => other && sameType(other, first)) ? first : undefined;
}

function bytesIn(definitions: ReadonlyMap<Value, Op>) {
  const bytesOf = (operand: Operand, depth = 0): Byte[] => {
    const each = (byte: (index: number) => Byte) =>
      Array.from({ length: sizeOf(operand.type) }, (_, index) => byte(index));
    if (!isValue(operand))
      return each(() =>
        operand.kind === 'constant' && [0, 0n].some((zero) => Object.is(zero, operand.value)) ? 'zero' : undefined,
      );
    const op = depth < 32 ? definitions.get(operand) : undefined;
    const input = (index = 0) => (op ? bytesOf(operandOf(op, index), depth + 1) : []);
    if (op && isBitCast(op)) return input();
    if (op?.kind === 'convert' && isInteger(operand.type) && isInteger(operandOf(op).type)) {
      const bytes = input();
      return each((i) => (i < bytes.length ? bytes[i] : isSigned(operandOf(op).type) ? undefined : 'zero'));
    }
    if (op?.kind === 'binary' && op.operator === 'or') {
      const a = input();
      const b = input(1);
      return each((i) => (a[i] === 'zero' ? b[i] : b[i] === 'zero' ? a[i] : undefined));
    }
    const right = op?.kind === 'binary' && isInteger(operand.type) ? operandOf(op, 1) : undefined;
    if (op?.kind === 'binary' && right?.kind === 'constant') {
      const bytes = input();
      const count = Number(right.value) / 8;
      const mask = (i: number) => (BigInt(right.value) >> BigInt(8 * i)) & 0xffn;
      if (op.operator === 'and')
        return each((i) => (mask(i) === 0n ? 'zero' : mask(i) === 0xffn ? bytes[i] : undefined));
      if (op.operator === 'shl') return each((i) => (i + 1 <= count ? 'zero' : bytes[i - count]));
      if (op.operator === 'shr')
        return each((i) => (i + count >= bytes.length && !isSigned(operand.type) ? 'zero' : bytes[i + count]));
    }
    return each((index) => ({ of: operand, index }));
  };
  return bytesOf;
}

/** An address that was cast from a pointer to floats of another type: that pointer, and the steps taken after the cast. */
interface View {
  readonly base: Operand;
  readonly element: Type;
  readonly steps: readonly Op[];
}

function viewOf(definitions: ReadonlyMap<Value, Op>, address: Operand): View | undefined {
  const steps: Op[] = [];
  let view: View | undefined;
  for (let op = isValue(address) && definitions.get(address); op && isAddressStep(op);) {
    const base = operandOf(op);
    const element = op.kind === 'convert' ? elementOf(pointee(base)) : undefined;
    if (op.kind !== 'convert') steps.push(op);
    if (element) view = { base, element, steps: [...steps] };
    op = isValue(base) && definitions.get(base);
  }
  if (!view || sameType(view.element, pointee(address))) return undefined;
  const size = sizeOf(view.element);
  const keepsAlignment = (op: Op) =>
    (op.kind === 'member' ? memberOffset(op) : sizeOf(pointee(resultOf(op)))) % size === 0;
  return view.steps.every(keepsAlignment) && sizeOf(pointee(address)) % size === 0 ? view : undefined;
}

function memberOffset(op: Op & { kind: 'member' }): number {
  const struct = pointee(operandOf(op));
  return struct.kind === 'struct'
    ? at(
        fieldOffsets(struct),
        struct.fields.findIndex(({ name }) => name === op.field),
      )
    : 0;
}

/** The address of the float that lies `bytes` into the viewed place. */
function elementAddress(b: Builder, { base, element, steps }: View, bytes: number): Operand {
  const start = base.type.kind === 'pointer' ? b.convert(base, { ...base.type, to: element }) : base;
  const fixed = steps.reduce((sum, op) => sum + (op.kind === 'member' ? memberOffset(op) : 0), bytes);
  const moved = steps.reduce((pointer, op) => {
    if (op.kind === 'member') return pointer;
    const stride = constant(LONG_LONG, sizeOf(pointee(resultOf(op))) / sizeOf(element));
    return b.offset(pointer, b.binary('mul', b.convert(operandOf(op, 1), LONG_LONG), stride));
  }, start);
  return b.offset(moved, int(fixed / sizeOf(element)));
}

function rewrite(func: Func): Func {
  const definitions = definitionsIn(func);
  const bytesOf = bytesIn(definitions);
  const b = createBuilder(func.location);
  const narrowLoads = new Map<Op, Map<number, Value>>();
  const replacements = new Map<Op, readonly Op[]>();
  const uses: Substitution = new Map();
  const viewAt = (op: Op | undefined) =>
    op?.kind === 'load' || op?.kind === 'store' ? viewOf(definitions, operandOf(op)) : undefined;

  /** The float that has these bytes: a value that exists, or a load to be made beside that of the packed value. */
  function floatOf(bytes: readonly Byte[], type: Type): Operand | undefined {
    const [first] = bytes;
    if (first === 'zero') return bytes.every((byte) => byte === 'zero') ? zeroOf(type) : undefined;
    if (
      !first ||
      !bytes.every((byte, i) => typeof byte === 'object' && byte.of === first.of && byte.index === first.index + i)
    )
      return undefined;
    const load = definitions.get(first.of);
    const view = viewAt(load);
    if (!load || !view) return sameType(first.of.type, type) ? first.of : undefined;
    if (!sameType(view.element, type) || first.index % sizeOf(type) !== 0) return undefined;
    const loads = narrowLoads.get(load) ?? new Map<number, Value>();
    narrowLoads.set(load, loads.set(first.index, loads.get(first.index) ?? newValue(type)));
    return loads.get(first.index);
  }

  for (const op of allOps(func.body)) {
    b.location = op.location;
    const unpacked = isBitCast(op) && isFloat(resultOf(op).type) && floatOf(bytesOf(operandOf(op)), resultOf(op).type);
    if (unpacked) uses.set(resultOf(op), unpacked);
    const view = op.kind === 'store' && viewAt(op);
    if (!view) continue;
    const bytes = bytesOf(operandOf(op, 1));
    const size = sizeOf(view.element);
    const parts = Array.from({ length: bytes.length / size }, (_, i) =>
      floatOf(bytes.slice(i * size, (i + 1) * size), view.element),
    );
    if (!parts.every((part) => part !== undefined)) continue;
    replacements.set(
      op,
      b.block(() => parts.forEach((part, i) => b.store(elementAddress(b, view, i * size), part))).ops,
    );
  }
  for (const [load, values] of narrowLoads) {
    const view = viewAt(load);
    b.location = load.location;
    const loadAll = () =>
      values.forEach(
        (value, bytes) => view && b.add({ kind: 'load', operands: [elementAddress(b, view, bytes)], results: [value] }),
      );
    replacements.set(load, [load, ...b.block(loadAll).ops]);
  }
  if (replacements.size + uses.size === 0) return func;
  return {
    ...func,
    body: substitute(
      mapOps(func.body, (op, original) => replacements.get(original) ?? op),
      uses,
    ),
  };
}

/**
 * A private packed value that is read through a cast, as in `float4 v; half* h = (half*)&v;`, becomes an array of what
 * it carries.
 */
function retypeObjects(func: Func): Func {
  const objects = objectsOf(func);
  const carried = new Map<Operand, Type>();
  for (const op of allOps(func.body)) {
    const object = op.kind === 'convert' && isAddressStep(op) ? objects.get(operandOf(op)) : undefined;
    const element = object && elementOf(pointee(resultOf(op)));
    const isPacked =
      element &&
      leavesOf(pointee(object)).every(({ type }) => !sameType(type, element) && sizeOf(type) % sizeOf(element) === 0);
    // Of two floating-point types, the narrower is the one that is meant.
    if (isPacked && (!elementOf(pointee(object)) || sizeOf(element) < 4)) carried.set(object, element);
  }
  const b = createBuilder(func.location);
  const retype = (op: Op) => {
    const element = op.kind === 'alloc' ? carried.get(resultOf(op)) : undefined;
    if (!element) return op;
    const object = resultOf(op);
    b.location = op.location;
    const storage = () => b.alloc(arrayOf(element, sizeOf(pointee(object)) / sizeOf(element)), object.name);
    return b.block(() => b.add({ kind: 'convert', operands: [storage()], results: op.results })).ops;
  };
  return carried.size === 0 ? func : { ...func, body: mapOps(func.body, retype) };
}

/** `clean` removes what is dead. An object is retyped only if no access of its old type, and old alignment, is left. */
export function unpackValues(func: Func, clean: (func: Func) => Func): Func {
  const retyped = retypeObjects(func);
  if (retyped !== func) {
    const rewritten = clean(rewrite(retyped));
    const definitions = definitionsIn(rewritten);
    const objects = objectsOf(rewritten);
    const isPunned = (op: Op) =>
      !isAddressStep(op) && op.operands.some((each) => objects.has(each) && viewOf(definitions, each));
    if (!allOps(rewritten.body).some(isPunned)) return rewritten;
  }
  const rewritten = rewrite(func);
  return rewritten === func ? func : clean(rewritten);
}
