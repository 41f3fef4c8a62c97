// Sums over pairs. A thread owns one particle or query, with all of its components, and meets each of the others.
// What depends only on the other is computed once for the block, into shared memory.
import {
  INT,
  arrayOf,
  at,
  int,
  intrinsic,
  lesserOf,
  lookup,
  pointerTo,
  sameType,
  sizeOf,
  type Operand,
} from '@kerngrad/ir';
import { all, commonTo, conjunctsOf, differenceIn, isNegative, without } from '../expressions/conditions';
import { giveUp, reachable, variesAlong, type Axis, type Expr, type Reducer } from '../expressions/graph';
import { positionIn, quotientRoundedUp } from '../expressions/integers';
import {
  NOWHERE,
  axis,
  extentOf,
  integer,
  isLiteral,
  load,
  plus,
  polynomialOf,
  times,
  truth,
} from '../expressions/nodes';
import { substitution } from '../expressions/rewrite';
import { isAffine } from '../nests/strides';
import { identityOf } from '../raise/reductions';
import { countOf } from '../schedule/geometry';
import { withInverseRoots } from './inverse-roots';
import { chunksOf, lengthOfSum, variant, wideOrNot, type Parts, type Step, type Workshop } from './kernel';
import type { GatherLowering } from './lowering';
import { factorsOf, productOf } from './products';
import { areShort, combinedAll, pointsIn, pointsOf, termOf, upTo, writingOut, type Summation } from './sums';

/** The plain terms that one array sums over the same axes. Its own axes come with the closest first. */
export interface PairSum {
  readonly name: string;
  readonly elements: readonly Axis[];
  readonly terms: readonly Summation[];
}

/** The axes along which threads own elements. Each holds those of the other axes in its registers. */
export function ownersAmong(elements: readonly Axis[]): Axis[] {
  const held = elements.reduce<Axis[]>((some, along) => (areShort([...some, along]) ? [...some, along] : some), []);
  const longest = elements.toSorted((a, b) => pointsIn([b]) - pointsIn([a])).slice(0, 1);
  return held.length < elements.length ? without(elements, held) : longest;
}

interface Member {
  readonly sum: PairSum;
  readonly reducer: Reducer;
  readonly point: readonly (readonly [Axis, Expr])[];
  readonly terms: readonly Summation[];
}

const FILLING_THREADS = 2 ** 17;
const SHORTEST_CHUNK = 256;
/** A thread with more to keep of each partner is in a smaller block. */
const FEW_BYTES = 128;

/** A lone product's factors that are the same in all its terms come after the sum. */
function withFactorsOutside(member: Member, summed: readonly Axis[]): Member & { readonly outside: readonly Expr[] } {
  const [term, other] = member.terms;
  if (!term || other || member.reducer !== 'add') return { ...member, outside: [] };
  const isSteady = (expr: Expr) => !variesAlong(expr, summed);
  const isWhole = (expr: Expr) => isSteady(expr) || expr.operands.length !== 2 || !expr.operands.some(isSteady);
  const { factors } = factorsOf(term.value, isWhole);
  const outside = factors.filter(isSteady);
  return {
    ...member,
    outside,
    terms: [
      {
        ...term,
        value: productOf(
          term.value,
          factors.filter((each) => !isSteady(each)),
        ),
      },
    ],
  };
}

/** Whether a comparison can hold anywhere in a square of pairs. */
function mayHold(condition: Expr, corners: readonly (readonly [Axis, Expr])[], size: number): Expr {
  const difference = differenceIn(condition, 'lt');
  const slopes = corners.map(([along]) =>
    Number(difference && polynomialOf(difference).coefficientOf(along).asConstant),
  );
  if (!difference || !isAffine(difference) || slopes.some(Number.isNaN)) return truth(condition.graph, true);
  const least = corners.map(([along, first], i) => [along, plus(first, at(slopes, i) < 0 ? size - 1 : 0)] as const);
  return isNegative(substitution(least)(difference));
}

export function sweep(shop: Workshop, sums: readonly PairSum[]): { step: Step; parts: Parts[] } {
  const first = at(at(sums, 0).terms, 0);
  const { summed } = first;
  const { graph, type } = first.value;
  const owners = ownersAmong(at(sums, 0).elements);
  const lane = at(owners, 0);
  const writtenOut = writingOut();
  const members = sums.flatMap((sum) =>
    pointsOf(without(sum.elements, owners)).map((point) => {
      const there = substitution(point);
      const terms = sum.terms
        .map((term) => ({
          ...term,
          conditions: conjunctsOf(writtenOut(there(all(graph, term.conditions)))),
          value: writtenOut(there(term.value)),
        }))
        .filter(({ conditions }) => !conditions.some((each) => isLiteral(each, false)));
      return withFactorsOutside({ sum, reducer: at(sum.terms, 0).reducer, point, terms }, summed);
    }),
  );
  const common = commonTo(members.flatMap(({ terms }) => terms.map(({ conditions }) => conditions))).filter(
    (each) => each.isArithmetic,
  );
  const asWritten = members.map(({ reducer, terms }) =>
    combinedAll(
      reducer,
      first.value,
      terms.map((term) => termOf({ ...term, conditions: without(term.conditions, common) })),
    ),
  );
  const values = asWritten.map(withInverseRoots(asWritten));
  const isOfPartner = (expr: Expr) =>
    sameType(expr.type, type) && variesAlong(expr, summed) && !expr.axes.has(lane) && !expr.hasReduction;
  const staged = reachable(values, (expr) => !isOfPartner(expr) && expr.kind !== 'reduce').filter(isOfPartner);
  const perAccess = shop.target.widestAccessBytes / sizeOf(type);
  const slots = Math.ceil(staged.length / perAccess) * perAccess;
  const size = slots * sizeOf(type) > FEW_BYTES ? 64 : 128;
  // An odd number of words spreads over the banks what one warp stores.
  const pitch = ((slots / perAccess) | 1) * perAccess;
  if (size * pitch * sizeOf(type) > shop.target.staticSharedBytes) giveUp('each of its pairs needs too many numbers');

  const length = lengthOfSum(graph, summed);
  const tile = axis('tile', quotientRoundedUp(extentOf(lane), size));
  const chunk = axis('chunk', chunksOf(length, SHORTEST_CHUNK, countOf(graph, owners), FILLING_THREADS));
  const grid = [tile, chunk, ...owners.slice(1)];
  const arrays = new Map(
    sums.map((sum) => {
      const axes = [...sum.elements, chunk];
      const index = positionIn(
        integer(graph, 0),
        axes.map((along) => ({ value: along, extent: extentOf(along) })),
      );
      return [sum, { source: shop.allocate(`${sum.name}_chunks`, type, countOf(graph, axes)), index }];
    }),
  );

  function write(lowering: GatherLowering, isWide: boolean): void {
    const { b } = lowering;
    const thread = b.convert(b.builtin('threadIdx', 'x'), INT, 'thread');
    if (isWide) lowering.widen(values, perAccess);
    lowering.bindPosition(b.builtin('blockIdx', 'x'), grid);
    const own = b.binary('add', lowering.value(times(tile, size), INT), thread, 'own');
    lowering.bind(lane, own);
    lowering.hoist(values);
    const spec = { kind: 'alloc', space: 'shared', alignment: 16 } as const;
    const partners = b.value(spec, pointerTo(arrayOf(arrayOf(type, pitch), size)), 'partners');
    const totals = b.alloc(arrayOf(type, members.length), 'totals');
    const totalOf = (i: number) => b.element(totals, int(i));
    members.forEach(({ reducer }, i) => b.store(totalOf(i), lowering.value(identityOf(reducer, first.value))));
    const inChunk = lowering.value(times(quotientRoundedUp(length, times(extentOf(chunk), size)), size), INT);
    const begin = b.binary('mul', lowering.value(chunk, INT), inChunk, 'begin');
    const end = lesserOf(b, b.binary('add', begin, inChunk), lowering.value(length, INT), 'end');

    function meet(j: Operand): void {
      const partner = b.alloc(arrayOf(type, Math.max(slots, 1)), 'partner');
      for (const i of upTo(slots / perAccess).map((word) => int(word * perAccess)))
        b.add(intrinsic('load_wide', [b.element(partner, i), b.element(b.element(partners, j), i)], [perAccess]));
      staged.forEach((expr, i) => lowering.bind(expr, b.load(b.element(partner, int(i)), expr.name)));
      members.forEach(({ reducer }, i) => {
        const operands = [lowering.value(at(values, i)), b.load(totalOf(i))] as const;
        b.store(
          totalOf(i),
          reducer === 'add' ? b.binary('add', operands[1], operands[0]) : b.math(`f${reducer}`, operands, type),
        );
      });
    }
    lowering.loop('start', begin, end, int(size), (start) => {
      const corner = axis('start', length);
      lowering.bind(corner, start);
      const corners = [
        [lane, times(tile, size)],
        [at(summed, 0), corner],
      ] as const;
      const matters = summed.length > 1 ? [] : common.map((each) => mayHold(each, corners, size));
      lowering.when(lowering.value(all(graph, matters)), () => {
        lowering.scoped(() => {
          lowering.bindPosition(b.binary('add', start, thread), summed);
          staged.forEach((expr, i) => b.store(b.element(b.element(partners, thread), int(i)), lowering.value(expr)));
        });
        b.barrier();
        const count = lesserOf(b, int(size), b.binary('sub', end, start), 'count');
        const each = (j: Operand) => {
          lowering.bindPosition(b.binary('add', start, j), summed);
          lowering.when(lowering.value(all(graph, common)), () => meet(j));
        };
        lowering.loop('j', int(0), count, int(1), each, { unroll: slots * sizeOf(type) > FEW_BYTES ? 1 : 4 });
        b.barrier();
      });
    });
    lowering.when(b.binary('lt', own, lowering.value(extentOf(lane), INT)), () =>
      members.forEach(({ sum, point, outside }, i) => {
        const { source, index } = lookup(arrays, sum);
        const total = outside.reduce<Operand>(
          (rest, factor) => b.binary('mul', rest, lowering.value(factor)),
          b.load(totalOf(i)),
        );
        b.store(lowering.address(source, type, substitution(point)(index)), total);
      }),
    );
  }
  const launch = { blocks: countOf(graph, grid), block: [integer(graph, size), integer(graph, 1)] } as const;
  const name = `${at(sums, 0).name}_pairs`;
  return {
    step: wideOrNot((isWide) =>
      variant(shop, isWide ? name : `${name}_unaligned`, size, launch, (lowering) => write(lowering, isWide)),
    ),
    parts: [...arrays.values()].map(({ source, index }) => ({
      chunk,
      part: load(source, type, index, truth(graph, true), NOWHERE),
    })),
  };
}
