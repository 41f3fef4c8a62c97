/** Proves that a function which reads one array and writes another would do the same if the two were one. */
import { LONG_LONG, TRUE, at, constant, lookup, operandOf, pointee, sizeOf } from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand } from '@kerngrad/ir';
import { cached } from '../cache';
import { areExclusive, loopsAround, mayCollideAcrossIterations, positionsIn } from '../dependence';
import { cooperates, type Access } from '../effects';
import { dividesAlike, indicesIn, type Indices } from '../indices/indices';
import { Polynomial } from '../indices/polynomial';
import { builtinUnknown, isAddress, isNatural, type Index, type Unknown } from '../indices/unknowns';
import { DEREFERENCE } from '../places';
import { definitionsIn } from '../values';
import { readElement, type ElementAccesses, type ReadElement } from './read-elements';
import { ownershipOf } from './sole-owner';

/** Every read is compared with every write, so this bounds the cost. */
const MAX_COMPARISONS = 16384;
/** The widths in bytes by which a counter may be scaled. */
const SCALES = [1n, 2n, 4n, 8n, 16n, 32n, 64n];

interface Site {
  readonly op: Op;
  readonly access: Access;
  /** In bytes, from the start of the array. */
  readonly offset: Index;
  readonly bytes: number;
  /** The key of the part of the offset that differs between threads and iterations. */
  readonly moving: string;
}

export interface Elementwise {
  /** Builds the proof's condition on the launch. It needs only the parameters. */
  readonly condition: (b: Builder) => Operand;
  /** The exceptions, which must be dealt with: these elements are read after they are written. */
  readonly reread: readonly ReadElement[];
}

function siteOf(func: Func, { indexOf, movingPart }: Indices, access: Access): Site[] {
  const { op, pointer, place } = access;
  if (op.kind !== 'load' && op.kind !== 'store' && op.kind !== 'accumulate') return [];
  const address = indexOf(pointer);
  const base = address.variables.find(isAddress);
  if (!base) return [];
  const loaded = definitionsIn(func).get(base.value);
  const isStart = place.path.includes(DEREFERENCE)
    ? loaded?.kind === 'load' && indexOf(operandOf(loaded)).distanceFrom(indexOf(place.root.value)) !== undefined
    : base.value === place.root.value;
  const offset = address.minus(Polynomial.variable(base));
  return isStart ? [{ op, access, offset, bytes: sizeOf(pointee(pointer)), moving: movingPart(offset).key }] : [];
}

/** What must be zero for two offsets to agree, if they differ only in run-time strides, as `i * incx` and `i * incy` do. */
function strideGaps({ isFixed }: Indices, a: Site, b: Site): Index[] | undefined {
  const gaps = new Map<string, Index>();
  for (const { coefficient, factors } of a.offset.minus(b.offset).terms) {
    const digit = Polynomial.of([{ coefficient: 1n, factors: factors.filter((each) => !isFixed(each)) }]).key;
    const stride = Polynomial.of([{ coefficient, factors: factors.filter(isFixed) }]);
    gaps.set(digit, gaps.get(digit)?.plus(stride) ?? stride);
  }
  return [...gaps.values()].every(({ terms }) => terms.length > 1) ? [...gaps.values()] : undefined;
}

/** The same index on any other iteration of the same thread, where what moves has unknowns of its own. */
function onAnotherIteration({ isFixed }: Indices, index: Index): Index {
  return index.mapVariables((unknown) =>
    Polynomial.variable(isFixed(unknown) || unknown.kind === 'builtin' ? unknown : { ...unknown, id: -unknown.id }),
  );
}

const isOfAnotherIteration = ({ id }: Unknown) => id < 0;

/** Writes each remainder by way of its quotient, where both occur: `n % 4` is `n - 4 * (n / 4)`. */
function withoutRemainders({ divisionOf }: Indices, index: Index): Index {
  const divisions = index.variables.flatMap((unknown) => {
    const coefficient = index.coefficientAt([unknown]);
    const division = coefficient === 0n || isOfAnotherIteration(unknown) ? undefined : divisionOf(unknown);
    return division ? [{ ...division, coefficient, result: Polynomial.variable(unknown) }] : [];
  });
  return divisions.reduce((sum, each) => {
    const quotient = divisions.find((other) => other.part === 'quotient' && dividesAlike(each, other));
    if (each.part === 'quotient' || !quotient) return sum;
    const zero = each.dividend.minus(each.divisor.times(quotient.result)).minus(each.result);
    return sum.plus(zero.times(each.coefficient));
  }, index);
}

/** Whether, in one thread, `high` lies past the end that a test sets to `low`, as a scalar tail lies past the vectors. */
function liesBeyond(indices: Indices, low: Site, high: Site): boolean {
  const gap = onAnotherIteration(indices, high.offset).minus(low.offset.plus(BigInt(low.bytes)));
  const lowSlacks = indices.boundsAt(low.op).flatMap((bound) => SCALES.map((scale) => bound.times(scale)));
  const highBounds = indices.boundsAt(high.op).map((bound) => onAnotherIteration(indices, bound));
  const highSlacks = [0n, ...highBounds.map((bound) => bound.times(BigInt(high.bytes)))];
  return lowSlacks.some((a) => highSlacks.some((b) => isNatural(withoutRemainders(indices, gap.plus(a).plus(b)))));
}

/** Whether each element is left to one thread and one iteration, which reads it before it writes it. */
export function elementwiseUse(
  module: Module,
  func: Func,
  input: readonly Access[],
  output: readonly Access[],
): Elementwise | undefined {
  if (input.length * output.length > MAX_COMPARISONS) return undefined;
  const indices = indicesIn(module, func);
  const given = input.flatMap((access) => siteOf(func, indices, access));
  const writes = output.flatMap((access) => siteOf(func, indices, access));
  if (given.length < input.length || writes.length < output.length) return undefined;
  const isTogether = cooperates(func.body);
  const startOf = ({ op }: Site) => lookup(positionsIn(func), op).start;
  const commonLoops = (a: Site, b: Site) =>
    loopsAround(func, a.op).filter((loop) => loopsAround(func, b.op).includes(loop));
  const keyOf = cached(({ offset, bytes }: Site) => `${bytes} at ${offset.key}`);
  const isSameElement = (a: Site, b: Site) => keyOf(a) === keyOf(b);

  const gaps = new Map<string, Index>();
  const reads: Site[] = [];
  // Where the arrays are distinct the strides need not agree, so only equal offsets make two loads the same.
  const addresses = new Map(given.map((read) => [read.op, keyOf(read)]));
  for (const read of given) {
    const isPlaced = writes.some(({ moving }) => moving === read.moving);
    const counterpart = isPlaced ? read : writes.find((write) => !isTogether && strideGaps(indices, read, write));
    if (!counterpart) return undefined;
    for (const gap of strideGaps(indices, read, counterpart) ?? []) gaps.set(gap.key, gap);
    reads.push({ ...counterpart, op: read.op, bytes: read.bytes });
  }

  const conditions: Elementwise['condition'][] = [];
  function isOwned(ownReads: readonly Site[], ownWrites: readonly Site[]): boolean {
    const sites = [...ownReads, ...ownWrites];
    const loops = new Set(ownReads.flatMap((read) => ownWrites.flatMap((write) => commonLoops(read, write))));
    const movesOn = (loop: Op) =>
      ownWrites.every((a) =>
        ownWrites.every((b) => !mayCollideAcrossIterations(module, func, loop, a.access, b.access)),
      );
    // With nothing to order them, two threads that reach one element race in the primal. A device function's adjoint
    // keeps all its barriers, so there a thread that reads still comes before one that writes.
    const isPlain =
      (!isTogether || (func.kind === 'device' && loops.size === 0)) &&
      [...loops].every(movesOn) &&
      sites.every(({ offset }) => offset.distanceFrom(at(sites, 0).offset) !== undefined) &&
      ownReads.every((read) => ownWrites.some((write) => isSameElement(read, write)));
    if (isPlain) return true;
    const offsets = new Map(sites.map(({ op, offset }) => [op, offset]));
    const proof = ownershipOf(module, func, [...offsets.keys()], (op) => lookup(offsets, op));
    if (!proof || ![...loops].map(indices.iterationOf).every(proof.agreeOn)) return false;
    conditions.push(proof.condition);
    return !isTogether || proof.agreeOn(builtinUnknown('threadIdx', 'x'));
  }
  for (const part of new Set(reads.map(({ moving }) => moving))) {
    const isInPart = ({ moving }: Site) => moving === part;
    if (!isOwned(reads.filter(isInPart), writes.filter(isInPart))) return undefined;
  }

  const elements = new Map<string, ElementAccesses>();
  function isHarmless(read: Site, write: Site): boolean {
    if (read.moving !== write.moving) {
      const isAlternative = areExclusive(func, read.op, write.op) && commonLoops(read, write).length === 0;
      return !isTogether && (isAlternative || liesBeyond(indices, read, write) || liesBeyond(indices, write, read));
    }
    if (startOf(read) < startOf(write) || areExclusive(func, read.op, write.op)) return true;
    const distance = read.offset.distanceFrom(write.offset);
    if (distance === undefined || distance >= write.bytes || -distance >= read.bytes) return true;
    if (!isSameElement(read, write) || (isTogether && func.kind === 'device')) return false;
    const [loop] = loopsAround(func, write.op);
    const address = lookup(addresses, read.op);
    const key = `${address} in ${loop && lookup(positionsIn(func), loop).start}`;
    const element = elements.get(key) ?? {
      loads: reads.map(({ op }) => op).filter((op) => addresses.get(op) === address),
      writes: new Set(),
      rereads: new Set(),
    };
    element.writes.add(write.op);
    element.rereads.add(read.op);
    elements.set(key, element);
    return true;
  }
  if (!reads.every((read) => writes.every((write) => isHarmless(read, write)))) return undefined;
  const reread = [...elements].flatMap(([key, each]) => readElement(module, func, key, each) ?? []);
  if (reread.length < elements.size) return undefined;

  function condition(b: Builder): Operand {
    const agree = [...gaps.values()].map((gap) => b.binary('eq', indices.evaluate(b, gap), constant(LONG_LONG, 0)));
    return [...agree, ...conditions.map((each) => each(b))].reduce<Operand>((all, each) => b.and(all, each), TRUE);
  }
  return { condition, reread };
}
