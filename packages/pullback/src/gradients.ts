// Two parameters that are one array may share one gradient, which then gets the sum.
import { TRUE, lookup, sameType, zeroOf } from '@kerngrad/ir';
import type { Operand, Span } from '@kerngrad/ir';
import { allOf, anyOf, isGiven, isSameAddress, named, type Call } from './call';
import { isApart, type Check } from './checks';
import { covers, type Datum } from './data';
import type { InPlace } from './overlaps';

/** An array that is only read, and that may be an earlier one again, with the same gradient. */
export interface Repeat {
  readonly datum: Datum;
  readonly first: Datum;
  readonly holds: Operand;
}

export interface Gradients {
  /** Each gradient, or null where another parameter answers for it. */
  readonly own: ReadonlyMap<Datum, Operand>;
  readonly repeats: readonly Repeat[];
  /** Each seed, or null for an input that is also an output, whose seed then stands for both. */
  readonly seeds: ReadonlyMap<Datum, Operand>;
  readonly inPlace: readonly InPlace[];
}

const onlyReceivesSums = ({ kind, isWritten, outputs }: Datum) =>
  kind === 'array' && !isWritten && outputs.length === 0;

const mayRepeat = (datum: Datum, first: Datum) =>
  [datum, first].every(onlyReceivesSums) &&
  sameType(datum.element, first.element) &&
  covers(datum.inputs, first.inputs) &&
  covers(first.inputs, datum.inputs);

export function findGradients({ b, signature, addressOf, lengthOf }: Call, inPlace: readonly InPlace[]): Gradients {
  const wanted = [...signature.gradients.keys()];
  const gradientOf = (datum: Datum) => lookup(signature.gradients, datum).value;
  const shareGradient = (one: Datum, other: Datum) => isSameAddress(b, gradientOf(one), gradientOf(other));

  function repeatOf(datum: Datum, first: Datum): Repeat {
    const isSame = allOf(b, [
      isGiven(b, gradientOf(datum)),
      shareGradient(datum, first),
      isSameAddress(b, addressOf(datum), addressOf(first)),
      b.binary('eq', lengthOf(datum), lengthOf(first)),
    ]);
    return { datum, first, holds: named(b, isSame, `${datum.name}_repeats_${first.name}`) };
  }
  const repeats = wanted.flatMap((datum, i) =>
    wanted.slice(0, i).flatMap((first) => (mayRepeat(datum, first) ? repeatOf(datum, first) : [])),
  );

  function ownGradient(datum: Datum): Operand {
    const inputs = inPlace.filter(({ input, output }) => output === datum && wanted.includes(input));
    const isShared = anyOf(b, [
      ...repeats.flatMap((each) => (each.datum === datum ? each.holds : [])),
      ...inputs.map(({ input, holds }) => b.and(holds, shareGradient(datum, input))),
    ]);
    const gradient = gradientOf(datum);
    return b.select(isShared, zeroOf(gradient.type), gradient, `own_${gradient.name}`);
  }

  const seeds = [...signature.seeds].map(([datum, { value }]) => {
    const isOutput = anyOf(
      b,
      inPlace.flatMap(({ input, holds }) => (input === datum ? holds : [])),
    );
    return [datum, b.select(isOutput, zeroOf(value.type), value, `own_${value.name}`)] as const;
  });
  return { own: new Map(wanted.map((datum) => [datum, ownGradient(datum)])), repeats, seeds: new Map(seeds), inPlace };
}

/** One array has one seed. */
function seedsAgree({ b, signature }: Call, { input, output, holds }: InPlace): Check[] {
  const own = signature.seeds.get(input)?.value;
  const other = signature.seeds.get(output)?.value;
  if (!own) return [];
  const fails = () => allOf(b, [holds, isGiven(b, own), other ? b.not(isSameAddress(b, own, other)) : TRUE]);
  return [{ fails, problem: `${input.id} and ${output.id} are one array, so ${input.id} can have no seed of its own` }];
}

/** No gradient may overlap another, nor any of `others`. */
export function gradientsAreApart(call: Call, { own, inPlace }: Gradients, others: readonly Span[]): Check[] {
  const spans = [...own].map(([datum, gradient]): Span => [gradient, call.bytesOf(datum)]);
  const apart = [...own].map(([datum, gradient], i) =>
    isApart(call, `the gradient of ${datum.id}`, [gradient, call.bytesOf(datum)], [...others, ...spans.slice(0, i)]),
  );
  return [...inPlace.flatMap((pair) => seedsAgree(call, pair)), ...apart];
}
