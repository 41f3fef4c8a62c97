// Sums that lanes add up among themselves before they reach memory. The library has each step with subgroups, and without.
import {
  BOOL,
  FLOAT,
  INT,
  UNSIGNED,
  VOID,
  allOps,
  at,
  fromBits,
  int,
  isValue,
  operandOf,
  pointee,
  regionOf,
  resultOf,
  sizeOf,
  suffixed,
  toBits,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Intrinsic, IntrinsicName, Op, Operand, Type } from '@kerngrad/ir';
import { lowerOps } from '@kerngrad/portable';
import { isOnLanes } from './library';
import { joinWords, splitWords } from './memory/accesses';
import { firstPassOf, foursIn } from './rings';

export const LANE_INTRINSICS: readonly IntrinsicName[] = [
  ...([
    'lanes_with',
    'any_lane',
    'highest',
    'lowest',
    'add_over_warp',
    'add_over_lanes',
    'add_row_over_lanes',
  ] as const),
  ...(['ring_of', 'ring_size', 'ring_rank', 'ring_next', 'ring_pass'] as const),
];

/** A call of one of the library's functions on lanes. */
export const isLaneCall = (op: Op): boolean =>
  op.kind === 'primitive' && op.effect === 'collective' && isOnLanes(op.name);

function callLanes(b: Builder, name: string, operands: readonly Operand[], type: Type, hint?: string): Operand {
  const spec = { kind: 'primitive', name, effect: 'collective', operands } as const;
  if (type !== VOID) return b.value(spec, type, hint);
  b.add(spec);
  return int(0);
}

/** Its keys may be of any type, until `splitKeys`. */
const lanesWith = (b: Builder, keys: readonly Operand[]) =>
  b.value({ kind: 'intrinsic', name: 'lanes_with', operands: keys }, UNSIGNED, 'lanes');

const sizeOfRing = (b: Builder, ring: Operand) => b.math('__popc', [ring], INT);

/** Each lane adds some of the sums, so that their atomics overlap. */
function addOverLanes(b: Builder, lanes: Operand, values: readonly Operand[], addressOf: (i: Operand) => Operand): [] {
  callLanes(b, 'require_together', [lanes], VOID);
  const terms = values.map((value) => b.convert(value, FLOAT));
  const rank = callLanes(b, 'ring_rank', [lanes], INT);
  function addEach(sumOf: (i: Operand) => Operand): void {
    function add(i: Operand): void {
      const address = addressOf(i);
      b.add({ kind: 'accumulate', sharing: 'atomic', operands: [address, b.convert(sumOf(i), pointee(address))] });
    }
    if (terms.length === 1) b.when(b.binary('eq', rank, int(0)), () => add(int(0)));
    else b.range('which', rank, int(terms.length), sizeOfRing(b, lanes), add);
  }
  function oneByOne(): void {
    const isEveryone = callLanes(b, 'are_all', [lanes], BOOL, 'is_everyone');
    const sums = terms.map((term) => callLanes(b, 'sum_over_lanes', [lanes, isEveryone, term], FLOAT, 'sum'));
    addEach((i) => pick(b, i, sums));
  }
  function fourAtOnce(): void {
    const sums = Array.from({ length: Math.ceil(terms.length / 4) }, (_, group) => {
      const four = [0, 1, 2, 3].map((i) => terms[4 * group + i] ?? zeroOf(FLOAT));
      return callLanes(b, 'sum_one_of_four', [lanes, ...four], FLOAT, 'sum');
    });
    addEach((i) => pick(b, b.binary('shr', i, int(2)), sums));
  }
  if (terms.length === 1) oneByOne();
  else b.branch(callLanes(b, 'are_first_fours', [lanes], BOOL), b.block(fourAtOnce), b.block(oneByOne));
  return [];
}

const pick = (b: Builder, index: Operand, [first = index, ...others]: readonly Operand[]): Operand =>
  others.reduce((rest, each, i) => b.select(b.binary('eq', index, int(i + 1)), each, rest), first);

function pass(b: Builder, value: Operand, next: Operand): Operand {
  const word = (bits: Operand) => callLanes(b, 'ring_pass', [bits, next], UNSIGNED);
  if (sizeOf(value.type) <= 4) return fromBits(b, word(toBits(b, value)), value.type);
  const [low, high] = splitWords(b, toBits(b, value), UNSIGNED);
  return fromBits(b, joinWords(b, word(low), word(high)), value.type);
}

/** (four floats, index) */
export const PART_OF = 'part-of';

const FOUR_FLOATS: Type = { kind: 'opaque', name: 'vec4f', bytes: 16, role: 'intrinsic' };

function passFour(b: Builder, passes: readonly Op[]): Operand {
  const first = at(passes, 0);
  const values = [0, 1, 2, 3].map((i) => passes[i]?.operands[1] ?? zeroOf(FLOAT));
  const operands = [b.math('vec4f', values, FOUR_FLOATS), b.convert(operandOf(first, 2), UNSIGNED)];
  return callLanes(b, 'ring_pass_four', operands, FOUR_FLOATS, suffixed(resultOf(first), '_and_rest'));
}

function lower(b: Builder, op: Intrinsic): readonly Operand[] | undefined {
  const [first = int(0), ...rest] = op.operands;
  switch (op.name) {
    case 'add_over_warp':
      return addOverLanes(b, lanesWith(b, [first]), rest, () => first);
    case 'add_row_over_lanes':
      return addOverLanes(b, first, rest.slice(1), (i) => b.offset(at(rest, 0), i));
    case 'add_over_lanes': {
      const [addresses = [], values = []] = [0, 1].map((parity) => rest.filter((_, i) => i % 2 === parity));
      return addOverLanes(b, first, values, (i) => pick(b, i, addresses));
    }
    case 'ring_of': {
      // A ring longer than the loop would idle.
      const lanes = lanesWith(b, op.operands);
      const longest =
        first.kind === 'constant' ? int(Math.max(Number(first.value), 1)) : b.math('max', [first, int(1)], INT);
      const part = b.binary('div', callLanes(b, 'ring_rank', [lanes], INT), longest);
      return [b.binary('and', lanes, lanesWith(b, [part]))];
    }
    case 'ring_size':
      return [sizeOfRing(b, first)];
    case 'ring_pass':
      return [pass(b, operandOf(op, 1), operandOf(op, 2))];
    case 'lowest':
      return [b.unary('bitnot', callLanes(b, 'highest', [first, b.unary('bitnot', operandOf(op, 1))], INT))];
    case 'any_lane':
    case 'highest':
    case 'ring_rank':
    case 'ring_next':
      return [callLanes(b, op.name, op.operands, resultOf(op).type, resultOf(op).name)];
    default:
      return undefined;
  }
}

export function lowerLanes(func: Func): Func {
  // One test serves the values that a ring passes on together, and its report waits for the end of the round.
  const rounds = allOps(func.body).filter(firstPassOf);
  const tested = new Set(rounds.map(firstPassOf));
  const tests = new Set(rounds.map((round) => at(regionOf(round).yields, 0)));
  const fours = new Map(rounds.flatMap(foursIn).flatMap((four) => four.map((op) => [op, four])));
  let passed: Operand = int(0);
  return lowerOps(func, (b, op) => {
    if (tested.has(op)) callLanes(b, 'note_strays', [operandOf(op)], VOID);
    const four = fours.get(op);
    if (four?.[0] === op) passed = passFour(b, four);
    if (four) return [b.math(PART_OF, [passed, int(four.indexOf(op))], FLOAT)];
    if (op.kind !== 'loop' || !tests.has(at(regionOf(op).yields, 0)))
      return op.kind === 'intrinsic' ? lower(b, op) : undefined;
    b.keep(op);
    callLanes(b, 'report_strays', [], VOID);
    return [];
  });
}

/** Compares keys a word at a time, once there are no pointers among them. */
export const splitKeys = (func: Func): Func =>
  lowerOps(func, (b, op) => {
    if (op.kind !== 'intrinsic' || op.name !== 'lanes_with') return undefined;
    const words = op.operands
      .filter(isValue)
      .flatMap((key) => (sizeOf(key.type) > 4 ? splitWords(b, toBits(b, key), UNSIGNED) : [toBits(b, key)]));
    const sets = (words.length > 0 ? words : [toBits(b, int(0))]).map((key) =>
      callLanes(b, 'lanes_with', [key], UNSIGNED),
    );
    return [sets.reduce((all, each) => b.binary('and', all, each))];
  });
