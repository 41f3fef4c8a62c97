/** Bounds the bytes that accesses reach in a whole launch. Two arrays can then be told apart without their lengths. */
import {
  BOOL,
  LONG_LONG,
  TRUE,
  constant,
  intrinsic,
  isInteger,
  isSigned,
  operandOf,
  pointee,
  sizeOf,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand } from '@kerngrad/ir';
import { indicesIn, type Indices } from '../indices/indices';
import { Polynomial } from '../indices/polynomial';
import { type Index, type Unknown } from '../indices/unknowns';
import { noWrapConditions } from '../indices/wrapping';
import { digitsOf, splitDigits, type Digit, type Split } from './digits';

/** The addresses from `start` up to `end`, which is not among them. It holds if no size in `assumed` is negative. */
export interface Span {
  readonly start: Index;
  readonly end: Index;
  readonly assumed: readonly Index[];
  readonly pointers: readonly Operand[];
}

const rises = ({ terms }: Index) => terms.every(({ coefficient }) => coefficient > 0n);

/** By how much a test, such as `column < width`, must be multiplied to bound its digits' part of an address. */
function scaleOf({ strides }: Split, digits: readonly Digit[]): Index | undefined {
  const strideOf = (wanted: Unknown) => digits.find(({ unknown }) => unknown === wanted)?.stride;
  const [first] = strides;
  const scale = first && strideOf(first[0])?.dividedBy(first[1]);
  const fits = scale && [...strides].every(([unknown, stride]) => strideOf(unknown)?.equals(stride.times(scale)));
  return fits && rises(scale) ? scale : undefined;
}

function spanOf(indices: Indices, site: Op, origin: Index): Span | undefined {
  const pointer = operandOf(site);
  const address = splitDigits(indices, indices.indexOf(pointer).minus(origin));
  let digits = address ? digitsOf(indices, address) : [];
  if (!address || digits.some(({ stride, mayBeNegative }) => mayBeNegative || !rises(stride))) return undefined;
  const assumed = digits.map(({ stride }) => stride);
  const reach: Index[] = [Polynomial.constant(sizeOf(pointee(pointer)))];
  for (const bound of indices.boundsAt(site).flatMap((each) => splitDigits(indices, each) ?? [])) {
    const scale = scaleOf(bound, digits);
    if (!scale) continue;
    reach.push(scale.times(bound.offset).times(-1n));
    digits = digits.filter(({ unknown }) => !unknown || !bound.strides.has(unknown));
  }
  for (const { stride, last } of digits) {
    if (!last) return undefined;
    reach.push(stride.times(last));
  }
  const bytes = Polynomial.sum(reach);
  return { start: address.offset, end: address.offset.plus(bytes), assumed: [...assumed, bytes], pointers: [pointer] };
}

function joined(a: Span, b: Span): Span | undefined {
  const fromStart = b.start.distanceFrom(a.start);
  const fromEnd = b.end.distanceFrom(a.end);
  if (fromStart === undefined || fromEnd === undefined) return undefined;
  return {
    start: fromStart < 0n ? b.start : a.start,
    end: fromEnd > 0n ? b.end : a.end,
    assumed: [...a.assumed, ...b.assumed],
    pointers: [...a.pointers, ...b.pointers],
  };
}

/** Spans that hold all that the sites reach through their first operands, from `origin`, if the launch alone bounds that. */
export function spansOf(
  module: Module,
  func: Func,
  sites: readonly Op[],
  origin: Index = Polynomial.constant(0),
): Span[] | undefined {
  const spans: Span[] = [];
  for (const site of sites) {
    const own = spanOf(indicesIn(module, func), site, origin);
    if (!own) return undefined;
    const unions = spans.map((span) => joined(span, own));
    const index = unions.findIndex((union) => union !== undefined);
    spans[index < 0 ? spans.length : index] = unions[index] ?? own;
  }
  return spans;
}

/** An unsigned 64-bit size is evaluated as a signed one. */
function mayBeNegative(unknown: Unknown): boolean {
  const type = unknown.kind === 'value' ? unknown.value.type : undefined;
  return type !== undefined && isInteger(type) && (isSigned(type) || sizeOf(type) === 8);
}

/** Computes, from the parameters alone, whether no span of one list meets one of the other. */
export function areApart(
  b: Builder,
  module: Module,
  func: Func,
  ones: readonly Span[],
  others: readonly Span[],
): Operand {
  if (others.length === 0) return TRUE;
  const { evaluate } = indicesIn(module, func);
  const all = [...ones, ...others];
  const sizes = all.flatMap(({ assumed }) => assumed.flatMap(({ variables }) => variables)).filter(mayBeNegative);
  const natural = [...new Set(sizes)].map((size) =>
    b.binary('ge', evaluate(b, Polynomial.variable(size)), constant(LONG_LONG, 0)),
  );
  const pointers = all.flatMap((span) => span.pointers);
  const unwrapped = noWrapConditions(module, func, pointers).map(({ condition }) => condition(b));
  const operandsOf = ({ start, end }: Span) => [evaluate(b, start), evaluate(b, end.minus(start))];
  // In a fixed order, the tests that two arrays make of each other are one.
  const pairs = ones.flatMap((one) =>
    others.map((other) => (one.start.key < other.start.key ? [one, other] : [other, one])),
  );
  const apart = pairs.map((pair) => b.value(intrinsic('are_apart', pair.flatMap(operandsOf)), BOOL, 'apart'));
  return [...natural, ...unwrapped, ...apart].reduce(b.and, TRUE);
}
