// Finds the float that some bytes hold, by repeating on floats what the source did to integers: its loads, shuffles,
// choices and loops, and its changes of sign.
import { definerIn, distanceBetween, isPure, isVolatile, operationOf } from '@kerngrad/analysis';
import {
  allOps,
  appendTo,
  at,
  carriedBy,
  constant,
  createBuilder,
  fromBits,
  invariant,
  mapOps,
  newValue,
  operandOf,
  sameOperand,
  sameType,
  scalar,
  sizeOf,
  toBits,
  typeName,
  wordOf,
  zeroOf,
} from '@kerngrad/ir';
import type { Func, Op, Operand, Region, Type, Value } from '@kerngrad/ir';
import { ownersOf, possibleBits, redirected, wholeValue, type Byte } from './bytes';
import { addressOfPart } from './views';

type Bytes = readonly Byte[];

/** One step back: the bytes of the floats that this one is made from, and how to make it. */
interface Origin {
  readonly inputs: readonly (Bytes | undefined)[];
  /** `input` gives the floats. `define` names the result before they are asked for, as a loop must. */
  readonly build: (input: (index: number) => Operand, define: (float: Operand) => void) => Operand;
}

/** A float that an `if` or a loop gives, or carries, beside its own results. */
interface Extra {
  readonly result: Value;
  readonly param?: Value;
  init?: Operand;
  yields?: readonly (Operand | undefined)[];
}

export function createFollower(func: Func) {
  const b = createBuilder(func.location);
  const positions = new Map<Op, { region: Region; index: number }>();
  for (const region of [func.body, ...allOps(func.body).flatMap(({ regions }) => regions)])
    region.ops.forEach((op, index) => positions.set(op, { region, index }));
  const order = new Map(allOps(func.body).map((op, i) => [op, i]));
  const ids = new Map<Value, number>();
  const idOf = (value: Value) => ids.get(value) ?? (ids.set(value, ids.size), ids.size - 1);
  const keyOf = (bytes: Bytes, type: Type) =>
    typeName(type) + bytes.map((byte) => (typeof byte === 'number' ? byte : `${idOf(byte.of)}.${byte.index}`));

  /** What is added after an operation, or at the start of the function. */
  const after = new Map<Op | undefined, Op[]>();
  const extras = new Map<Op, Extra[]>();
  const floats = new Map<string, Operand>();

  function addAfter(op: Op | undefined, make: () => Operand): Operand {
    b.location = op?.location ?? func.location;
    const { ops, yields } = b.region(() => [make()]);
    for (const each of ops) appendTo(after, op, each);
    return at(yields, 0);
  }

  /** The operations between two of one region, if they are in one. */
  function between(ops: readonly Op[]): { last: Op; others: Op[] } | undefined {
    const places = ops.flatMap((op) => positions.get(op) ?? []);
    const { region } = at(places, 0);
    if (places.some((place) => place.region !== region)) return undefined;
    const indices = places.map(({ index }) => index);
    const span = region.ops.slice(Math.min(...indices), Math.max(...indices) + 1);
    return { last: at(span, -1), others: span.filter((op) => !ops.includes(op)) };
  }

  function ofConstant(bytes: readonly number[], type: Type): Origin {
    const view = new DataView(Uint8Array.of(...bytes, ...Array.from({ length: 8 }, () => 0)).buffer);
    const bits = view.getBigUint64(0, true);
    const number = bytes.length === 8 ? view.getFloat64(0, true) : view.getFloat32(0, true);
    const isPlain = bits === 0n || (bytes.length >= 4 && !Number.isNaN(number));
    const cast = () => addAfter(undefined, () => fromBits(b, constant(wordOf(bytes.length), bits), type));
    return { inputs: [], build: () => (isPlain ? constant(type, number) : cast()) };
  }

  function ofLoads(bytes: Bytes, loads: readonly Op[], type: Type): Origin | undefined {
    const first = at(bytes, 0);
    const address = operandOf(at(loads, 0));
    const span = between(loads);
    if (typeof first === 'number' || first.index % sizeOf(type) !== 0) return undefined;
    if (!span?.others.every((op) => isPure(op) || op.kind === 'load')) return undefined;
    const liesAt = (byte: Byte, offset: number) => {
      if (typeof byte === 'number') return false;
      const distance = distanceBetween(func, operandOf(at(loads, ownersOf(bytes).indexOf(byte.of))), address);
      return distance !== undefined && Number(distance) + byte.index === offset;
    };
    if (!bytes.every((byte, i) => liesAt(byte, first.index + i))) return undefined;
    // Two reads of what another thread writes meanwhile may differ.
    if (isVolatile(address) && !wholeValue(bytes)) return undefined;
    const place = () =>
      isVolatile(address) && address.type.kind === 'pointer'
        ? b.convert(address, { ...address.type, to: type })
        : addressOfPart(b, func, address, first.index, type);
    return { inputs: [], build: () => addAfter(span.last, () => b.load(place())) };
  }

  /** Shuffles or selects that differ only in the operands at `data`. */
  function ofAlike(bytes: Bytes, ops: readonly Op[], data: readonly number[], type: Type): Origin | undefined {
    const first = at(ops, 0);
    const agrees = (op: Op) =>
      (op.kind !== 'shuffle' || (first.kind === 'shuffle' && op.mode === first.mode)) &&
      op.operands.every((operand, i) => data.includes(i) || sameOperand(operand, operandOf(first, i)));
    const span = ops.every(agrees) ? between(ops) : undefined;
    if (!span) return undefined;
    const definer = (owner: Value) => at(ops, ownersOf(bytes).indexOf(owner));
    return {
      inputs: data.map((i) => redirected(func, bytes, (owner) => operandOf(definer(owner), i))),
      build(input) {
        const operands = first.operands.map((operand, i) => (data.includes(i) ? input(data.indexOf(i)) : operand));
        return addAfter(span.last, () => b.value({ ...first, operands }, type));
      },
    };
  }

  /** The larger or the smaller of two integers is one of the two. */
  function ofExtreme(bytes: Bytes, op: Op): Origin {
    const isFirst = () => b.binary(operationOf(op) === 'max' ? 'ge' : 'le', operandOf(op, 0), operandOf(op, 1));
    return {
      inputs: op.operands.map((operand) => redirected(func, bytes, () => operand)),
      build(input) {
        const first = input(0);
        const second = input(1);
        return addAfter(op, () => b.select(isFirst(), first, second));
      },
    };
  }

  function ofBranch(bytes: Bytes, op: Op, type: Type): Origin {
    return {
      inputs: op.regions.map(({ yields }) => redirected(func, bytes, (owner) => at(yields, op.results.indexOf(owner)))),
      build(input) {
        const result = newValue(type);
        appendTo(extras, op, { result, yields: [input(0), input(1)] });
        return result;
      },
    };
  }

  const loopResults = new Map<Operand, Value>();

  function ofLoop(bytes: Bytes, op: Op, type: Type): Origin | undefined {
    const carriedAs = (owner: Value) =>
      at(carriedBy(op), Math.max(op.params.indexOf(owner), op.results.indexOf(owner)));
    const owners = ownersOf(bytes);
    if (owners.every((owner) => op.results.includes(owner))) {
      const params = bytes.map((byte) => (typeof byte === 'number' ? byte : { ...byte, of: carriedAs(byte.of).param }));
      return { inputs: [params], build: (input) => loopResults.get(input(0)) ?? input(0) };
    }
    if (!owners.every((owner) => op.params.includes(owner))) return undefined;
    return {
      inputs: (['init', 'next'] as const).map((part) => redirected(func, bytes, (owner) => carriedAs(owner)[part])),
      build(input, define) {
        const param = newValue(type, at(owners, 0).name);
        const extra: Extra = { param, result: newValue(type, param.name) };
        loopResults.set(param, extra.result);
        define(param);
        appendTo(extras, op, extra);
        extra.init = input(0);
        extra.yields = [undefined, input(1)];
        return param;
      },
    };
  }

  /** An `and`, an `or` or an `xor` that can change nothing of the float but its sign. */
  function ofSign(bytes: Bytes, type: Type): Origin | undefined {
    const top = at(bytes, -1);
    const op = typeof top === 'number' ? undefined : definerIn(func, top.of);
    const operation = operationOf(op);
    if (typeof top === 'number' || !op || !/^(and|or|xor)$/.test(operation ?? '')) return undefined;
    const own = bytes.flatMap((byte) => (typeof byte !== 'number' && byte.of === top.of ? byte.index : []));
    const sign = 0x80n << BigInt(8 * top.index);
    const rest = own.reduce((mask, index) => mask | (0xffn << BigInt(8 * index)), 0n) & ~sign;
    const isMask = (operand: Operand) =>
      operation === 'and'
        ? operand.kind === 'constant' && (~possibleBits(func, operand) & rest) === 0n
        : (possibleBits(func, operand) & rest) === 0n;
    const side = op.operands.findLastIndex(isMask);
    if (side < 0) return undefined;
    const mask = operandOf(op, side);
    const change = (float: Operand) => {
      const wide = sizeOf(type) < 4 ? scalar('float') : type;
      const number = b.convert(float, wide);
      const size = operation === 'xor' ? number : b.math('fabs', [number], wide);
      const changed = b.convert(operation === 'and' ? size : b.unary('neg', size), type);
      const bits = toBits(b, mask);
      const isSet = b.binary('ne', b.binary('and', bits, constant(bits.type, sign)), zeroOf(bits.type));
      return operation === 'and' ? b.select(isSet, float, changed) : b.select(isSet, changed, float);
    };
    const others = ownersOf(bytes).flatMap((owner) => definerIn(func, owner) ?? []);
    const last = others.reduce((a, c) => ((order.get(c) ?? 0) > (order.get(a) ?? 0) ? c : a));
    if (last.params.length > 0 && allOps(last).includes(op)) return undefined;
    return {
      inputs: [redirected(func, bytes, (owner) => (owner === top.of ? operandOf(op, 1 - side) : owner))],
      build(input) {
        const float = input(0);
        return addAfter(last, () => change(float));
      },
    };
  }

  function originOf(bytes: Bytes, type: Type): Origin | undefined {
    const owners = ownersOf(bytes);
    if (bytes.every((byte) => typeof byte === 'number')) return ofConstant(bytes, type);
    const whole = wholeValue(bytes);
    if (whole && sameType(whole.type, type)) return { inputs: [], build: () => whole };
    const ops = owners.flatMap((owner) => definerIn(func, owner) ?? []);
    const first = ops[0];
    if (!first || ops.length < owners.length) return undefined;
    const isAll = (kind: Op['kind']) => ops.every((op) => op.kind === kind);
    const isOne = ops.every((op) => op === first);
    if (isAll('load')) return ofLoads(bytes, ops, type);
    if (isAll('shuffle')) return ofAlike(bytes, ops, [1], type);
    if (isAll('select')) return ofAlike(bytes, ops, [1, 2], type);
    if (isOne && first.kind === 'if') return ofBranch(bytes, first, type);
    if (isOne && first.kind === 'loop') return ofLoop(bytes, first, type);
    if (isOne && /^(min|max)$/.test(operationOf(first) ?? '')) return ofExtreme(bytes, first);
    return ofSign(bytes, type);
  }

  const followed = new Map<string, boolean>();

  /** Whether every way back from these bytes ends at a float of this type, at memory or at a constant. */
  function canFollow(start: Bytes, type: Type): boolean {
    const seen = new Set<string>();
    const pending: (Bytes | undefined)[] = [start];
    for (const bytes of pending) {
      const key = bytes && keyOf(bytes, type);
      if (key !== undefined && (seen.has(key) || followed.get(key))) continue;
      const origin = bytes && originOf(bytes, type);
      if (key === undefined || !origin) return false;
      seen.add(key);
      pending.push(...origin.inputs);
    }
    for (const key of seen) followed.set(key, true);
    return true;
  }

  function floatOf(bytes: Bytes, type: Type): Operand {
    const key = keyOf(bytes, type);
    const known = floats.get(key);
    if (known) return known;
    const origin = originOf(bytes, type);
    invariant(origin, 'these bytes can be followed');
    const float = origin.build(
      (index) => floatOf(origin.inputs[index] ?? [], type),
      (early) => floats.set(key, early),
    );
    floats.set(key, floats.get(key) ?? float);
    return floats.get(key) ?? float;
  }

  function withExtras(op: Op, added: readonly Extra[]): Op {
    return {
      ...op,
      operands: [...op.operands, ...added.flatMap(({ init }) => init ?? [])],
      params: [...op.params, ...added.flatMap(({ param }) => param ?? [])],
      results: [...op.results, ...added.map(({ result }) => result)],
      regions: op.regions.map(({ ops, yields }, i) => ({
        ops,
        yields: [...yields, ...added.flatMap((extra) => extra.yields?.[i] ?? [])],
      })),
    };
  }

  return {
    /** The float that these bytes hold, if they can be followed. It is defined wherever they are. */
    follow: (bytes: Bytes | undefined, type: Type): Operand | undefined =>
      bytes && canFollow(bytes, type) ? floatOf(bytes, type) : undefined,

    /** The body with all that `follow` has made, and with some operations replaced. */
    finish(replacements: ReadonlyMap<Op, readonly Op[]>): Region {
      const { ops, yields } = mapOps(func.body, (op, original) => {
        const added = extras.get(original);
        const own = replacements.get(original) ?? [added ? withExtras(op, added) : op];
        return [...own, ...(after.get(original) ?? [])];
      });
      return { ops: [...(after.get(undefined) ?? []), ...ops], yields };
    },
  };
}
