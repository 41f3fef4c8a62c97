// An operand of the tensor cores, computed once into the workspace as rows of 16-bit numbers. One that is a float becomes
// several pieces, each of which holds what the earlier ones have rounded away.
import { FLOAT, INT, arrayOf, at, constant, fractionBitsOf, int, intrinsic, sizeOf, zeroOf } from '@kerngrad/ir';
import type { Operand, Type } from '@kerngrad/ir';
import { all, atMost, either, less, lesser, select } from '../expressions/conditions';
import { reachable, type Axis, type Expr, type Source } from '../expressions/graph';
import { positionIn, quotientRoundedUp } from '../expressions/integers';
import { EXACT, axis, extentOf, integer, plus, times } from '../expressions/nodes';
import { substitution } from '../expressions/rewrite';
import { countOf } from '../schedule/geometry';
import { variant, wideOrNot, type Step, type Workshop } from './kernel';
import { MAX_INDEX, type GatherLowering } from './lowering';
import { upTo } from './sums';

/** A type of 16 bits. Only half lacks a float's range. */
export interface Format {
  readonly type: Type;
  readonly bits: number;
  readonly needsScale: boolean;
}

export function formatOf(type: Type): Format {
  const exponentBits = (of: Type) => 8 * sizeOf(of) - 1 - fractionBitsOf(of);
  return { type, bits: fractionBitsOf(type) + 1, needsScale: exponentBits(type) < exponentBits(FLOAT) };
}

export interface Packing {
  readonly name: string;
  readonly value: Expr;
  /** The axes along a row, across the rows, and of the batch. */
  readonly axes: readonly [inner: readonly Axis[], outer: readonly Axis[], batch: readonly Axis[]];
  readonly format: Format;
  readonly pieces: number;
  /** Whether its largest magnitude is wanted. Pieces are then scaled by it. */
  readonly isMeasured: boolean;
  /** When it is of use. */
  readonly condition: Expr;
}

export interface Packed {
  readonly source: Source;
  /** The numbers from one row to the next, and from one piece to the next. */
  readonly pitch: Expr;
  readonly apart: Expr;
  /** When it is made, which is not if it would be too large. */
  readonly exists: Expr;
  /** The largest magnitude, for all the threads of a block. */
  readonly largest: (lowering: GatherLowering) => Operand;
}

const THREADS = 256;
const WORD = 8;
const MAX_BLOCKS = 1024;
/** An operand with windows repeats its array, and may do so up to this many numbers. */
const MAX_REPEATED = 2 ** 27;

function written(shop: Workshop, packing: Packing): Packed & { readonly steps: readonly Step[] } {
  const { name, value, axes, format, pieces, isMeasured } = packing;
  const { graph } = value;
  const [inner, outer, batch] = axes;
  const run = axis('run', quotientRoundedUp(countOf(graph, inner), WORD));
  const places = [run, ...outer, ...batch];
  const words = countOf(graph, places);
  const apart = times(words, WORD);
  const lengths = reachable([value]).flatMap((expr) =>
    expr.kind === 'load' ? shop.lengthOf(expr.source, expr.type) : [],
  );
  const isModest = lengths.map((length) => atMost(apart, times(length, 2))).reduce(either, atMost(apart, MAX_REPEATED));
  const exists = all(graph, [packing.condition, isModest, atMost(times(apart, pieces), MAX_INDEX)]);
  const source = shop.allocate(
    `${name}_packed`,
    format.type,
    select(exists, times(apart, pieces), integer(graph, 0), EXACT),
  );
  const blocks = lesser(quotientRoundedUp(words, THREADS), integer(graph, MAX_BLOCKS));
  blocks.name ??= 'blocks';
  const maxima = isMeasured ? shop.allocate(`${name}_maxima`, FLOAT, integer(graph, MAX_BLOCKS)) : source;

  /** The largest of the magnitudes that the threads of a block give. */
  function largestAmong({ b }: GatherLowering, visit: (give: (number: Operand) => void) => void): Operand {
    const largest = b.alloc(FLOAT, 'largest');
    b.store(largest, zeroOf(FLOAT));
    visit((number) => b.store(largest, b.math('fmax', [b.load(largest), b.math('fabs', [number], FLOAT)], FLOAT)));
    return b.value(intrinsic('largest_in_block', [b.load(largest)]), FLOAT, 'largest');
  }
  const threadOf = ({ b }: GatherLowering) => b.convert(b.builtin('threadIdx', 'x'), INT);
  const maximumAt = (lowering: GatherLowering, block: Operand) =>
    lowering.b.offset(lowering.address(maxima, FLOAT, integer(graph, 0)), block);
  const largest = (lowering: GatherLowering) =>
    largestAmong(lowering, (give) => {
      const { b } = lowering;
      const step = b.convert(b.builtin('blockDim', 'x'), INT);
      lowering.loop('block', threadOf(lowering), lowering.value(blocks, INT), step, (block) =>
        give(b.load(maximumAt(lowering, block))),
      );
    });

  function eachWord(lowering: GatherLowering, isWide: boolean, use: (numbers: readonly Operand[]) => void): void {
    const { b } = lowering;
    const positions = upTo(WORD).map((i) => plus(times(run, WORD), i));
    const [only, other] = inner;
    const values = only && !other ? positions.map((each) => substitution([[only, each]])(value)) : [];
    if (isWide) lowering.widen(values, WORD);
    const numberAt = (position: Expr) =>
      lowering.scoped(() => {
        lowering.bindPosition(lowering.value(position, INT), inner);
        return lowering.value(value);
      });
    const first = b.binary('mul', b.convert(b.builtin('blockIdx', 'x'), INT), int(THREADS));
    const step = lowering.value(times(blocks, THREADS), INT);
    lowering.loop('word', b.binary('add', first, threadOf(lowering)), lowering.value(words, INT), step, (word) => {
      lowering.bindPosition(word, places);
      const numbers = positions.map((position, i) => {
        const number = values[i] ? lowering.value(values[i]) : numberAt(position);
        return b.select(lowering.value(less(position, countOf(graph, inner))), number, zeroOf(FLOAT), name);
      });
      use(numbers);
    });
  }

  function store(lowering: GatherLowering, numbers: readonly Operand[]): void {
    const { b } = lowering;
    const { type, bits } = format;
    const start = times(startOf(places), WORD);
    upTo(pieces).reduce((rests, piece) => {
      const word = b.alloc(arrayOf(type, WORD), 'piece');
      const rounded = rests.map((rest) => b.convert(rest, type));
      rounded.forEach((number, i) => b.store(b.element(word, int(i)), number));
      const address = lowering.address(source, type, plus(start, times(apart, piece)));
      b.add(intrinsic('store_wide', [address, b.element(word, int(0))], [WORD]));
      const errors = rests.map((rest, i) => b.binary('sub', rest, b.convert(at(rounded, i), FLOAT)));
      return errors.map((error) => b.binary('mul', error, constant(FLOAT, 2 ** bits), 'rest'));
    }, numbers);
  }

  function measure(lowering: GatherLowering, isWide: boolean): void {
    const { b } = lowering;
    const found = largestAmong(lowering, (give) =>
      eachWord(lowering, isWide, (numbers) => {
        numbers.forEach(give);
        if (pieces === 1) store(lowering, numbers);
      }),
    );
    lowering.when(b.binary('eq', threadOf(lowering), int(0)), () =>
      b.store(maximumAt(lowering, b.builtin('blockIdx', 'x')), found),
    );
  }

  function split(lowering: GatherLowering, isWide: boolean): void {
    const { b } = lowering;
    const scale = isMeasured && b.value(intrinsic('scale_for_half', [largest(lowering)]), FLOAT, 'scale');
    eachWord(lowering, isWide, (numbers) =>
      store(lowering, scale ? numbers.map((number) => b.binary('mul', number, scale)) : numbers),
    );
  }

  const launch = { blocks, block: [integer(graph, THREADS), integer(graph, 1)] } as const;
  const stepOf = (verb: string, fill: typeof split): Step =>
    wideOrNot((isWide) =>
      variant(shop, `${name}_${verb}${isWide ? '' : '_unaligned'}`, THREADS, launch, (each) => fill(each, isWide)),
    ).map((each) => ({ ...each, condition: all(graph, [exists, each.condition]) }));
  const steps =
    isMeasured && pieces > 1
      ? [stepOf('measure', measure), stepOf('pack', split)]
      : [stepOf('pack', isMeasured ? measure : split)];
  return { source, pitch: times(extentOf(run), WORD), apart, exists, largest, steps };
}

const startOf = (axes: readonly Axis[]): Expr =>
  positionIn(
    integer(at(axes, 0).graph, 0),
    axes.map((along) => ({ value: along, extent: extentOf(along) })),
  );

const known = new WeakMap<Workshop, Map<string, Packed>>();

/** Gives the operand, and the kernels that make it unless an earlier product has, as the two gradients do with their seed. */
export function pack(shop: Workshop, given: Packing): Packed & { readonly steps: readonly Step[] } {
  const rename = (group: readonly Axis[], i: number) => group.map((along, j) => axis(`row ${i} ${j}`, extentOf(along)));
  const axes = given.axes.map(rename) as [Axis[], Axis[], Axis[]];
  const value = substitution(given.axes.flat().map((along, i) => [along, at(axes.flat(), i)]))(given.value);
  const { format, pieces, isMeasured, condition } = given;
  const key = [...[value, condition, ...axes.flat()].map(({ id }) => id), format.bits, pieces, isMeasured].join();
  const made = known.get(shop) ?? new Map<string, Packed>();
  const earlier = made.get(key);
  if (earlier) return { ...earlier, steps: [] };
  const packed = written(shop, { ...given, value, axes });
  known.set(shop, made.set(key, packed));
  return packed;
}
