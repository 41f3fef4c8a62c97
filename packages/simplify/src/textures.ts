// A fetch keeps the value that the hardware gives, and gets the derivative of the formula that CUDA documents for it.
import { definerIn, usersIn } from '@kerngrad/analysis';
import {
  ADDRESS_MODES,
  COMPONENTS,
  FLOAT,
  INT,
  LONG_LONG,
  STOP_GRADIENT,
  TEXTURE_LAYER,
  TRUE,
  allOps,
  at,
  constant,
  createBuilder,
  int,
  isFetch,
  isFloat,
  isInteger,
  isTexture,
  linearOperands,
  mapOps,
  newValue,
  operandOf,
  pointee,
  refuse,
  resultOf,
  shownName,
  withBody,
  withParts,
} from '@kerngrad/ir';
import type { Builder, Func, Op, Operand, Primitive } from '@kerngrad/ir';

const EXTENTS = ['width', 'height', 'depth'];
/** The hardware's weights have eight bits after the point. */
const WEIGHT_STEPS = 256;
/** Further out than this, a coordinate has no fraction left. */
const FARTHEST = 2 ** 24;

const real = (value: number) => constant(FLOAT, value);

/** `value`, with the derivative of `like`. */
const varyingAs = (b: Builder, value: Operand, like: Operand, results = [newValue(FLOAT)]): Operand =>
  resultOf(
    b.add({
      kind: 'linear',
      operands: linearOperands(value, [{ input: like, partial: real(1), guard: TRUE }]),
      results,
    }),
  );

/** One texel along an axis: its index in the array, whether it is the border instead, and the coordinate of its centre. */
interface Tap {
  readonly index: Operand;
  readonly isInside: Operand;
  readonly centre: Operand;
}

function createSampler(
  b: Builder,
  texture: Operand,
  fetch: Primitive,
  channel: (fetched: Operand) => Operand,
  index: number,
) {
  const field = (name: string) => b.load(b.member(texture, name), name);
  const given = fetch.operands.slice(1);
  const coordinates = fetch.name === TEXTURE_LAYER ? given.slice(0, -1) : given;
  const layers = given.slice(coordinates.length);
  const clamped = (i: Operand, low: Operand, high: Operand) => b.math('min', [b.math('max', [i, low], INT), high], INT);
  const lastOf = (size: Operand) => b.binary('sub', size, int(1));
  const isWithin = (i: Operand, size: Operand) => b.and(b.binary('ge', i, int(0)), b.binary('lt', i, size));
  const sizeAlong = (axis: number) => field(at(EXTENTS, axis));
  const scaleAlong = (axis: number) => b.select(field('normalized'), b.convert(sizeAlong(axis), FLOAT), real(1));

  function tapAt(axis: number, i: Operand): Tap {
    const size = sizeAlong(axis);
    const mode = b.load(b.element(b.member(texture, 'address'), int(axis)));
    const has = (name: keyof typeof ADDRESS_MODES) => b.binary('eq', mode, int(ADDRESS_MODES[name]));
    const period = b.select(has('mirror'), b.binary('add', size, size), size);
    const turned = b.binary('rem', b.binary('add', b.binary('rem', i, period), period), period);
    const repeated = b.math('min', [turned, b.binary('sub', b.binary('add', size, lastOf(size)), turned)], INT);
    // Without normalised coordinates, those two modes clamp.
    const repeats = b.and(field('normalized'), b.or(has('wrap'), has('mirror')));
    const inArray = b.select(repeats, repeated, clamped(i, int(0), lastOf(size)));
    const isInside = b.or(b.not(has('border')), isWithin(i, size));
    const place = b.convert(b.select(isInside, inArray, int(-1)), FLOAT);
    return { index: inArray, isInside, centre: b.binary('div', b.binary('add', place, real(0.5)), scaleAlong(axis)) };
  }

  /** The texel in the plain array, or zero for the border. */
  function stored(taps: readonly Omit<Tap, 'centre'>[]): Operand {
    const layer = layers.map((each) => clamped(each, int(0), lastOf(field('depth'))));
    const indices = [...taps.map((tap) => tap.index), ...layer];
    const wide = (operand: Operand) => b.convert(operand, LONG_LONG);
    const position = indices.reduceRight((outer, i, axis) =>
      b.binary('add', b.binary('mul', wide(outer), wide(sizeAlong(axis))), wide(i)),
    );
    const channels = field('channels');
    const offset = b.binary('add', b.binary('mul', wide(position), wide(channels)), wide(int(index)));
    const exists = taps
      .map((tap) => tap.isInside)
      .reduce(b.and, index === 0 ? TRUE : b.binary('lt', int(index), channels));
    const read = b.region(() => [b.load(b.offset(field('texels'), offset), 'texel')]);
    return at(b.branch(exists, read, { ops: [], yields: [real(0)] }), 0);
  }

  function positionAlong(axis: number, shift: number) {
    const exact = b.binary('sub', b.binary('mul', at(coordinates, axis), scaleAlong(axis)), real(shift));
    const still = b.math(STOP_GRADIENT, [exact], FLOAT);
    const near = b.math('fmin', [b.math('fmax', [still, real(-FARTHEST)], FLOAT), real(FARTHEST)], FLOAT);
    const floor = b.math('floor', [near], FLOAT);
    return { exact, fraction: b.binary('sub', near, floor), first: b.convert(floor, INT) };
  }

  const nearest = () => stored(coordinates.map((_, axis) => tapAt(axis, positionAlong(axis, 0).first)));

  function filtered(): Operand {
    const axes = coordinates.map((_, axis) => {
      const { exact, fraction, first } = positionAlong(axis, 0.5);
      const steps = b.math('rint', [b.binary('mul', fraction, real(WEIGHT_STEPS))], FLOAT);
      const weight = varyingAs(b, b.binary('mul', steps, real(1 / WEIGHT_STEPS)), exact);
      return { weight, taps: [tapAt(axis, first), tapAt(axis, b.binary('add', first, int(1)))] };
    });
    function blend(chosen: readonly Tap[]): Operand {
      const next = axes[chosen.length];
      if (!next) {
        const operands = [operandOf(fetch), ...chosen.map(({ centre }) => centre), ...layers];
        return varyingAs(b, channel(b.value({ ...fetch, operands }, resultOf(fetch).type)), stored(chosen));
      }
      const [low, high] = next.taps.map((tap) => blend([...chosen, tap])) as [Operand, Operand];
      const rest = b.binary('sub', real(1), next.weight);
      return b.binary('add', b.binary('mul', rest, low), b.binary('mul', next.weight, high));
    }
    return blend([]);
  }

  return (): Operand => {
    const first = at(coordinates, 0);
    if (!isFloat(first.type)) return stored([{ index: first, isInside: isWithin(first, sizeAlong(0)) }]);
    return at(
      b.branch(
        field('linear'),
        b.region(() => [filtered()]),
        b.region(() => [nearest()]),
      ),
      0,
    );
  };
}

/** `isNamed` says which parameters have shadows. */
export function expandFetches(func: Func, isNamed: (parameter: string) => boolean): Func {
  const fetches = allOps(func.body).filter(isFetch);
  if (fetches.length === 0) return func;

  /** The parameter that an object is read from. */
  function textureOf(object: Operand): Operand | undefined {
    const load = definerIn(func, object);
    const member = load?.kind === 'load' ? definerIn(func, operandOf(load)) : undefined;
    return member?.kind === 'member' && isTexture(pointee(operandOf(member))) ? operandOf(member) : undefined;
  }
  const isNamedObject = (object: Operand) =>
    func.params.some(({ value, name }) => value === textureOf(object) && isNamed(name));
  const goesElsewhere = (object: Operand) =>
    usersIn(func)(object).some((user) => !isFetch(user) && user.kind !== 'binary');
  const unknown = fetches.find((fetch) => !textureOf(operandOf(fetch)));
  const objects = allOps(func.body).flatMap(({ results }) => results);
  if (unknown && objects.some((object) => isNamedObject(object) && goesElsewhere(object))) {
    refuse(
      unknown.location,
      `cannot tell which texture this '${shownName(unknown)}' reads`,
      'Fetch from each texture in a branch of its own, instead of choosing between the objects.',
    );
  }

  const b = createBuilder(func.location);
  function expand(op: Op, original: Op): void {
    const index = op.kind === 'primitive' ? COMPONENTS.indexOf(op.name) : -1;
    const fetch = index < 0 ? original : definerIn(func, operandOf(original));
    const texture = fetch && isFetch(fetch) ? textureOf(operandOf(fetch)) : undefined;
    if (!texture || !fetch || !isFetch(fetch)) return;
    const isNumber = isFloat(resultOf(op).type);
    if (isInteger(resultOf(op).type) && isNamedObject(operandOf(fetch))) {
      refuse(
        op.location,
        `'${shownName(fetch)}' gives integers, so the texels have no derivative`,
        'Fetch floats, or read the numbers from a plain array. If no derivative is wanted, leave the texture out of --wrt.',
      );
    }
    const still = (each: Operand) => (isFloat(each.type) ? b.math(STOP_GRADIENT, [each], each.type) : each);
    const value = isNumber ? newValue(FLOAT) : resultOf(op);
    b.keep(withParts(op, op.operands.map(still), [value]));
    if (!isNumber) return;
    const channel = (fetched: Operand) => (index < 0 ? fetched : b.value({ ...op, operands: [fetched] }, FLOAT));
    varyingAs(b, value, createSampler(b, texture, fetch, channel, Math.max(index, 0))(), [...op.results]);
  }
  const body = mapOps(func.body, (op, original) => {
    b.location = op.location;
    const { ops } = b.block(() => expand(op, original));
    return ops.length > 0 ? ops : op;
  });
  return withBody(func, body);
}
