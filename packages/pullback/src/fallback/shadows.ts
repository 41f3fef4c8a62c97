// The adjoint has one shadow for each active array, which enters as its seed and leaves as its gradient. That is the
// caller's seed or gradient itself where it can be, and otherwise a part of the workspace.
import {
  FALSE,
  SIZE,
  alignmentOf,
  clearMemory,
  either,
  inTurn,
  isFloat,
  leavesOf,
  onlyIf,
  pointerTo,
  roundedUp,
  sameType,
  size,
  sizeOf,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, HostStep, Operand, Parameter, Type } from '@kerngrad/ir';
import { shiftOf, type Arena } from '../arena';
import { allOf, anyOf, isGiven, isNull, named, type Call } from '../call';
import { covers, type Datum } from '../data';
import type { Gradients } from '../gradients';
import type { InPlace } from '../overlaps';
import { elementsOf } from './numbers';
import type { Transfers } from './transfer';
import { shadowParameter } from './uses';

/** The widest access that a kernel may make, and so the alignment that a shadow must have in common with its primal. */
const WIDEST_ACCESS = 32;
const WORD_BYTES = 4;

export interface PlacedShadow {
  readonly address: Operand;
  /** It is the caller's seed, which the adjoint must leave as it is. */
  readonly isSeed: Operand;
  /** It is in the workspace, and starts or ends inside a word. The adjoint takes a 16-bit seed by an atomic on its word. */
  readonly splitsWords: Operand;
  /** The caller wants its gradient, which it is not. */
  readonly isApart: Operand;
  /** In the elements of `address`, which are `element` in the caller's arrays. */
  readonly count: Operand;
  readonly element: Type;
}

export type PlacedShadows = ReadonlyMap<Datum, PlacedShadow>;

/** The address whose alignment a shadow takes. A packed struct may lie anywhere, but atomics need its numbers aligned. */
function modelOf(b: Builder, address: Operand, element: Type): Operand {
  const widest = Math.max(1, ...leavesOf(element).flatMap(({ type }) => (isFloat(type) ? sizeOf(type) : [])));
  if (address.kind === 'constant' || alignmentOf(element) >= widest) return address;
  return b.binary('sub', b.convert(address, SIZE), shiftOf(b, address, widest));
}

/** `canKeep` says whether the adjoint can leave an array's seeds untouched in this call. */
export function placeShadows(
  call: Call,
  inPlace: readonly InPlace[],
  gradients: Gradients,
  canKeep: (datum: Datum) => Operand,
  arena: Arena,
): PlacedShadows {
  const { b, data, adjoint, addressOf, bytesOf, lengthOf } = call;
  const placed = new Map<Datum, PlacedShadow>();

  function place(datum: Datum, { shadow }: Parameter): PlacedShadow {
    const { name, inputs, outputs } = datum;
    const [element, wide] = elementsOf(call, datum, shadow?.isWidened === true);
    const isAlike = sameType(element, wide);
    const type = pointerTo(wide);
    const count = element === datum.element ? lengthOf(datum) : b.binary('div', bytesOf(datum), size(sizeOf(element)));
    const primal = datum.kind === 'array' ? modelOf(b, addressOf(datum), element) : zeroOf(type);

    function canServe(given: Operand | undefined): Operand {
      if (!given || !isAlike) return FALSE;
      if (datum.kind === 'value') return isGiven(b, given);
      const distance = b.binary(
        'sub',
        b.convert(given, SIZE),
        primal.kind === 'constant' ? size(0) : b.convert(primal, SIZE),
      );
      return b.and(isGiven(b, given), b.binary('eq', b.binary('rem', distance, size(WIDEST_ACCESS)), size(0)));
    }

    const seed = gradients.seeds.get(datum);
    const gradient = gradients.own.get(datum);
    const isOneWithInput = anyOf(
      b,
      inPlace.flatMap(({ output, holds }) => (output === datum ? holds : [])),
    );
    const isKept = () =>
      allOf(b, [canKeep(datum), canServe(seed), b.not(isOneWithInput), ...(gradient ? [isNull(b, gradient)] : [])]);
    const isSeed = named(
      b,
      seed && covers(outputs, inputs) && canKeep(datum) !== FALSE ? isKept() : FALSE,
      `keeps_${name}_seed`,
    );
    const past = shiftOf(b, primal, WIDEST_ACCESS);
    const shift = isAlike || past.kind === 'constant' ? past : b.binary('mul', past, size(2));
    const whole = b.binary('mul', count, size(sizeOf(wide)));
    const isRagged =
      seed && alignmentOf(wide) < WORD_BYTES
        ? b.binary('ne', b.binary('rem', b.binary('or', shift, whole), size(WORD_BYTES)), size(0))
        : FALSE;
    const isDirect = () => b.and(canServe(gradient), b.not(isRagged));
    const isGradient = named(b, covers(inputs, outputs) ? isDirect() : FALSE, `${name}_is_direct`);

    const isApart =
      !gradient || (datum.kind === 'value' && isAlike) ? FALSE : b.and(isGiven(b, gradient), b.not(isGradient));

    const twins = gradients.repeats.filter((each) => each.datum === datum);
    const isElsewhere = anyOf(b, [isSeed, isGradient, ...twins.map(({ holds }) => holds)]);
    const bytes = b.select(isElsewhere, size(0), whole);
    const choices = [
      ...(seed ? [[isSeed, seed] as const] : []),
      ...(gradient ? [[isGradient, gradient] as const] : []),
      ...twins.flatMap(({ first, holds }) => {
        const address = placed.get(first)?.address;
        return address ? [[holds, address] as const] : [];
      }),
    ];
    const room = arena.take(bytes, wide, `${name}_room`, shift);
    const address = choices.reduce(
      (rest, [holds, given]) => b.value({ kind: 'select', operands: [holds, b.convert(given, type), rest] }, type),
      room,
    );
    const splitsWords = b.and(isRagged, b.binary('gt', bytes, size(0)));
    return { address: named(b, address, `${name}_b`), isSeed, isApart, splitsWords, count, element };
  }

  for (const datum of data) {
    const param = shadowParameter(adjoint, datum);
    if (param) placed.set(datum, place(datum, param));
  }
  return placed;
}

/** Gives each shadow its seed, or zeros. */
export function fillShadows(
  { b, given }: Call,
  gradients: Gradients,
  shadows: PlacedShadows,
  transfers: Transfers,
): HostStep[] {
  return [...shadows].map(([datum, { address, isSeed, splitsWords, count, element }]) => () => {
    const seed = gradients.seeds.get(datum);
    const wide = address.type.kind === 'pointer' ? address.type.to : element;
    const bytes = () => b.binary('mul', count, size(sizeOf(wide)));
    const clear = () => clearMemory(b, address, bytes(), given.stream);
    if (!seed) return clear();
    const from = b.convert(seed, { ...pointerTo(element), readOnly: true });
    const copy = () => transfers.assign({ to: address, from, count, fields: datum.outputs });
    function clearWords(): Operand {
      const before = shiftOf(b, address, WORD_BYTES);
      const start = b.convert(b.binary('sub', b.convert(address, SIZE), before), address.type);
      return clearMemory(b, start, roundedUp(b, b.binary('add', before, bytes()), WORD_BYTES), given.stream);
    }
    const fill = () => onlyIf(b, b.not(isSeed), () => either(b, isGiven(b, seed), copy, clear));
    return splitsWords === FALSE ? fill() : inTurn(b, [() => onlyIf(b, splitsWords, clearWords), fill]);
  });
}

/** Where an output is an input, the seeds of the elements that the kernel leaves alone belong to that input. */
export function passSeedsOn(
  { b }: Call,
  inPlace: readonly InPlace[],
  gradients: Gradients,
  shadows: PlacedShadows,
  transfers: Transfers,
): HostStep[] {
  const isWanted = (datum: Datum) => {
    const gradient = gradients.own.get(datum);
    return gradient ? isGiven(b, gradient) : FALSE;
  };
  const receives = ({ input, holds }: InPlace) => b.and(holds, isWanted(input));
  return inPlace.flatMap((pair, i): HostStep[] => {
    const to = shadows.get(pair.input);
    const from = shadows.get(pair.output);
    if (!to || !from) return [];
    const earlier = inPlace.slice(0, i).filter(({ output }) => output === pair.output);
    const isDue = () => b.and(receives(pair), b.not(anyOf(b, [isWanted(pair.output), ...earlier.map(receives)])));
    const transfer = { to: to.address, from: from.address, count: to.count, fields: pair.input.inputs };
    return [() => onlyIf(b, isDue(), () => transfers.add(transfer))];
  });
}

/** Assigns each gradient that was not its own shadow, which rounds it if it has 16 bits. */
export function writeGradients(
  { b }: Call,
  gradients: Gradients,
  shadows: PlacedShadows,
  transfers: Transfers,
): HostStep[] {
  return [...shadows].flatMap(([datum, { address, isApart, count, element }]): HostStep[] => {
    const gradient = gradients.own.get(datum);
    if (!gradient) return [];
    const write = () =>
      transfers.assign({ to: b.convert(gradient, pointerTo(element)), from: address, count, fields: datum.inputs });
    return [() => onlyIf(b, isApart, write)];
  });
}
