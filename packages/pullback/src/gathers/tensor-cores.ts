// A product with operands of 16 bits, on the tensor cores. Its sums are floats, and an operand that is a float keeps its bits.
import { BOOL, FLOAT, INT, UNSIGNED, at, constant, intrinsic, isFloat, lesserOf, sameType, sizeOf } from '@kerngrad/ir';
import type { Operand, Type } from '@kerngrad/ir';
import { all, atMost, masked, not, without } from '../expressions/conditions';
import { variesAlong, type Axis, type Expr } from '../expressions/graph';
import { positionIn, quotientRoundedUp } from '../expressions/integers';
import { NOWHERE, axis, extentOf, integer, load, minus, operandsIf, plus, times } from '../expressions/nodes';
import { countOf } from '../schedule/geometry';
import { variant, type Step, type Workshop } from './kernel';
import type { GatherLowering } from './lowering';
import { formatOf, pack, type Format } from './packing';
import { factorsOf, isAlongSum, productOf, type Operand as Matrix, type Product } from './products';

export interface NarrowProduct {
  readonly format: Format;
  readonly matrices: readonly [Matrix, Matrix];
  /** The position of the one that is a float, if either is. */
  readonly wide: number | undefined;
  /** They multiply the finished sum. */
  readonly factors: readonly Expr[];
}

/** The type of 16 bits that a lone factor is widened from. */
function narrowTypeOf([factor, other]: readonly Expr[]): Type | undefined {
  const type = factor && !other ? operandsIf(factor, 'convert')?.[0].type : undefined;
  return type && isFloat(type) && sizeOf(type) === 2 ? type : undefined;
}

/** The product with its factors so arranged that both operands have 16 bits, or one does and so does the `result`. */
export function asNarrow(
  matrices: readonly [Matrix, Matrix],
  summed: readonly Axis[],
  result: Type,
): NarrowProduct | undefined {
  if (!sameType(matrices[0].value.type, FLOAT)) return undefined;
  const sides = matrices.map(({ value }) => factorsOf(value, () => false).factors);
  const madeOf = (lists: readonly (readonly Expr[])[]) =>
    matrices.map((each, i) => ({ ...each, value: productOf(each.value, at(lists, i)) })) as [Matrix, Matrix];

  const varying = sides.map((factors) => factors.filter((each) => variesAlong(each, summed)));
  const [left, right] = varying.map(narrowTypeOf);
  if (left && right && sameType(left, right)) {
    const factors = without(sides.flat(), varying.flat());
    return { format: formatOf(left), matrices: madeOf(varying), wide: undefined, factors };
  }
  for (const [narrow, { axes }] of matrices.entries()) {
    const own = at(sides, narrow).filter((each) => variesAlong(each, axes));
    const type = narrowTypeOf(own);
    if (!type || !sameType(type, result)) continue;
    const rest = [...at(sides, 1 - narrow), ...without(at(sides, narrow), own)];
    return { format: formatOf(type), matrices: madeOf([rest, rest].with(narrow, own)), wide: 1 - narrow, factors: [] };
  }
  return undefined;
}

/** As `multiply_tile` has them. */
const THREADS = 128;
const TILE = 128;
const DEPTH = 32;
const SHARED_BYTES = 48 * 1024;

/** With no more than this along a side, packing the operands takes longer than multiplying floats. */
const THIN = 64;

/** The pieces of a float have at least this many bits, and their signs give one more. */
const KEPT_BITS = 22;

/**
 * The pieces of a small number may be off by 2^-36 of the scaled unit. That cannot show in a half, whose least step is
 * 2^-24, while the magnitudes that multiply them add up to no more than this many units.
 */
const MAX_WEIGHT = 2 ** 11;

/** The kernels that fill the product's parts. `isDone` is zero on the device where they have left that to another. */
export function onTensorCores(
  shop: Workshop,
  name: string,
  { matrices, summed, batch, chunk, parts, placeOf }: Product,
  { format, wide }: NarrowProduct,
): { steps: Step[]; isDone: Expr } {
  const { graph } = chunk;
  const length = countOf(graph, summed);
  const [rows, columns] = matrices.map(({ axes }) => countOf(graph, axes)) as [Expr, Expr];
  const condition = all(
    graph,
    [rows, columns, length].map((extent) => not(atMost(extent, THIN))),
  );
  const pieces = wide === undefined ? 1 : Math.ceil(KEPT_BITS / format.bits);
  const isScaled = wide !== undefined && format.needsScale;
  const operands = matrices.map((matrix, i) => {
    const value = masked(matrix.conditions, matrix.value);
    const alongSum = isAlongSum(matrix, summed);
    const own = batch.filter((along) => value.axes.has(along));
    const packed = pack(shop, {
      name: `${name}_${i === 0 ? 'left' : 'right'}`,
      value,
      axes: alongSum ? [summed, matrix.axes, own] : [matrix.axes, summed, own],
      format,
      pieces: i === wide ? pieces : 1,
      isMeasured: isScaled,
      condition,
    });
    const lines = countOf(graph, matrix.axes);
    const tile = axis(`tile ${i}`, quotientRoundedUp(lines, TILE));
    const member = positionIn(
      integer(graph, 0),
      own.map((along) => ({ value: along, extent: extentOf(along) })),
    );
    return { ...packed, alongSum, lines, tile, member, first: times(tile, TILE) };
  });
  const left = at(operands, 0);
  const right = at(operands, 1);
  const exists = all(graph, [left.exists, right.exists]);
  const done = shop.allocate(`${name}_done`, INT, integer(graph, 1));
  const grid = [right.tile, left.tile, chunk, ...batch];

  /** What undoes the scale, and whether the pieces are then exact enough. */
  function unscaled(lowering: GatherLowering): { factor: Operand; suits: Operand } {
    const { b } = lowering;
    const hasCores = b.value(intrinsic('has_tensor_cores', []), BOOL);
    if (!isScaled) return { factor: constant(FLOAT, 1), suits: hasCores };
    const scale = b.value(intrinsic('scale_for_half', [at(operands, wide).largest(lowering)]), FLOAT, 'scale');
    const weight = b.binary(
      'mul',
      at(operands, 1 - wide).largest(lowering),
      b.convert(lowering.value(length, INT), FLOAT),
    );
    const isExact = b.binary('le', weight, b.binary('mul', scale, constant(FLOAT, MAX_WEIGHT)));
    return { factor: b.binary('div', constant(FLOAT, 1), scale, 'factor'), suits: b.and(hasCores, isExact) };
  }

  function write(lowering: GatherLowering): void {
    const { b } = lowering;
    const { factor, suits } = unscaled(lowering);
    const isFirst = b.binary(
      'eq',
      b.binary('or', b.builtin('blockIdx', 'x'), b.builtin('threadIdx', 'x')),
      constant(UNSIGNED, 0),
    );
    lowering.when(isFirst, () => b.store(lowering.address(done, INT, integer(graph, 0)), b.convert(suits, INT)));
    lowering.bindPosition(b.builtin('blockIdx', 'x'), grid);
    const inChunk = times(quotientRoundedUp(length, times(extentOf(chunk), DEPTH)), DEPTH);
    const begin = times(chunk, inChunk);
    const terms = lesserOf(b, lowering.value(inChunk, INT), lowering.value(minus(length, begin), INT), 'terms');
    const described = operands.flatMap(({ source, pitch, apart, alongSum, lines, member, first }, i) => {
      const row = alongSum ? plus(first, times(member, lines)) : plus(begin, times(member, length));
      return [
        lowering.address(source, format.type, plus(times(row, pitch), alongSum ? begin : first)),
        lowering.value(pitch, UNSIGNED),
        i === wide ? lowering.value(apart, UNSIGNED) : constant(UNSIGNED, 0),
      ];
    });
    const origin = placeOf(left.first, right.first);
    const result = [
      lowering.address(parts, FLOAT, origin),
      lowering.value(minus(placeOf(plus(left.first, 1), right.first), origin), UNSIGNED),
      ...operands.map(({ lines, first }) => lowering.value(minus(lines, first), INT)),
    ];
    const parameters = [format.bits, pieces, ...operands.map(({ alongSum }) => Number(alongSum))];
    lowering.when(suits, () => b.add(intrinsic('multiply_tile', [...result, terms, factor, ...described], parameters)));
  }

  const launch = {
    blocks: countOf(graph, grid),
    block: [integer(graph, THREADS), integer(graph, 1)],
    sharedBytes: SHARED_BYTES,
  } as const;
  const product = variant(shop, `${name}_tensor_product`, THREADS, launch, write);
  return {
    steps: [...left.steps, ...right.steps, [{ ...product, condition: exists }]],
    isDone: load(done, INT, integer(graph, 0), exists, NOWHERE),
  };
}
