// RANDOM_NESTS says how many to try, and with that which.
import { INT } from '@kerngrad/ir';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { atLeast, conjunctsOf, less } from '../src/expressions/conditions';
import { Graph, NotRaised } from '../src/expressions/graph';
import { quotient, remainder } from '../src/expressions/integers';
import { NOWHERE, axis, extentOf, input, integer, plus, times } from '../src/expressions/nodes';
import { normalize } from '../src/nests/normalize';
import { isLive } from '../src/nests/piece';
import { attempt } from '../src/raise/groupings';
import { extent } from '../src/raise/threads';
import { areDistinct, boxOf } from '../src/schedule/boxes';
import { isAffine } from '../src/nests/strides';
import { evaluate } from './evaluate';

const size = fc.nat(6);
const shape = fc.record({
  arguments: fc.tuple(fc.bigInt(-2n, 6n), fc.bigInt(-2n, 12n)),
  launch: fc.tuple(fc.bigInt(1n, 4n), fc.bigInt(1n, 3n)),
  /** A stride of nothing goes on from where the last axis ends. */
  strides: fc.array(fc.option(size, { freq: 2 }), { minLength: 3, maxLength: 3 }),
  guards: fc.array(fc.tuple(fc.nat(4), size, fc.boolean()), { maxLength: 2 }),
  copies: fc.integer({ min: 1, max: 3 }),
  isPacked: fc.boolean(),
  guardsEachCopy: fc.boolean(),
  period: fc.option(fc.constantFrom(0, 1, 2, 3, 4, 6), { freq: 2 }),
});

function build(given) {
  const graph = new Graph();
  const [n, m] = ['n', 'm'].map((name) => input(graph, { kind: 'argument', parameter: { name }, path: [] }, INT));
  const [block, grid] = ['blockDim', 'gridDim'].map((variable) => extent(graph, variable, 'x'));
  const leaves = new Map([n, m, block, grid].map((each, i) => [each, [...given.arguments, ...given.launch][i]]));
  const sizes = [n, m, integer(graph, 2), integer(graph, 4), block, times(n, m), integer(graph, -1)];
  const axes = [axis('threadIdx.x', block), axis('blockIdx.x', grid), axis('loop 0', n)];
  let reach = integer(graph, 1);
  const terms = axes.map((along, i) => {
    const stride = given.strides[i] === null ? reach : sizes[given.strides[i]];
    reach = times(stride, extentOf(along));
    return times(stride, along);
  });
  const whole = terms.reduce(plus);
  const pieces = Array.from({ length: given.copies }, (_, k) => {
    const index = given.isPacked ? plus(times(whole, given.copies), k) : plus(whole, times(reach, k));
    const tested = [given.guardsEachCopy ? index : whole, plus(terms[0], terms[1]), ...axes];
    const conditions = given.guards.flatMap(([what, limit, isLower], i) =>
      conjunctsOf((isLower && i > 0 ? atLeast : less)(tested[what], sizes[limit])),
    );
    const period = given.period === null ? undefined : sizes[given.period];
    const place = period ? plus(times(quotient(index, period), 100), remainder(index, period)) : index;
    return { target: 'y', index: place, value: index, conditions, axes, location: NOWHERE };
  });
  return { graph, leaves, pieces: pieces.filter(isLive) };
}

/** Each index with its value, as often as the piece reaches it. */
function pointsOf(piece, leaves, [along, ...rest] = piece.axes) {
  const valueOf = (expr) => evaluate(expr, (leaf) => leaves.get(leaf));
  if (!along) return piece.conditions.every(valueOf) ? [[valueOf(piece.index), valueOf(piece.value)]] : [];
  return Array.from({ length: Number(valueOf(extentOf(along))) }).flatMap((_, i) =>
    pointsOf(piece, new Map([...leaves, [along, BigInt(i)]]), rest),
  );
}

test('a nest that gets new axes reaches the same points, and a box that passes for distinct has none twice', () => {
  let compared = 0;
  const property = fc.property(shape, (given) => {
    const before = attempt(() => build(given));
    const after = before instanceof NotRaised ? before : attempt(() => normalize({ rows: [], pieces: before.pieces }));
    if (after instanceof NotRaised) return;
    const { graph, leaves } = before;
    const holds = (condition) => evaluate(condition, (leaf) => leaves.get(leaf));
    if (![...graph.requirements].every(holds)) return;
    compared++;
    const [old, points] = [before, after].map(({ pieces }) => pieces.flatMap((piece) => pointsOf(piece, leaves)));
    expect(points.map(String).sort()).toEqual(old.map(String).sort());

    const isBox = ({ index, axes }) =>
      isAffine(index) && axes.every((along) => index.axes.has(along) && holds(atLeast(extentOf(along), 1)));
    const boxes =
      after.pieces.every(isBox) && after.pieces.map(({ index }) => boxOf(index, atLeast(integer(graph, 0), 0)));
    if (boxes && holds(areDistinct(graph, boxes)))
      expect(new Set(points.map(([index]) => index)).size).toBe(points.length);
  });
  const numRuns = Number(process.env.RANDOM_NESTS ?? 200);
  fc.assert(property, { numRuns, seed: numRuns });
  expect(compared).toBeGreaterThan(numRuns / 4);
});
