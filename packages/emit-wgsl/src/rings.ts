// Lanes that pass values round a ring must meet again after every branch, on every turn. A driver's compiler makes that dear.
import { definerIn, isPure } from '@kerngrad/analysis';
import {
  BOOL,
  FALSE,
  FLOAT,
  at,
  carriedBy,
  contains,
  intrinsic,
  isFloat,
  operandOf,
  regionOf,
  resultOf,
  sameType,
  withBody,
} from '@kerngrad/ir';
import type { Builder, Func, IntrinsicName, Op, Operand, Region } from '@kerngrad/ir';
import { lowerOps } from '@kerngrad/portable';

const is = (name: IntrinsicName, op: Op | undefined) => op?.kind === 'intrinsic' && op.name === name;

/** The first pass in a loop's own body, if it is a round of a ring. */
export const firstPassOf = (op: Op): Op | undefined =>
  op.kind === 'loop' ? regionOf(op, 1).ops.find((each) => is('ring_pass', each)) : undefined;

/** The floats that a round passes on one after another, in fours. */
export function foursIn(round: Op): Op[][] {
  const runs: Op[][] = [[]];
  for (const op of regionOf(round, 1).ops) {
    const isPass = is('ring_pass', op) && sameType(resultOf(op).type, FLOAT);
    if (!isPass || at(runs, -1).length === 4) runs.push([]);
    if (isPass) at(runs, -1).push(op);
  }
  return runs.filter(({ length }) => length > 1);
}

const canRepeat = (op: Op) => isPure(op) || is('ring_pass', op) || ['if', 'loop', 'load', 'call'].includes(op.kind);

function operandsOf(func: Func, operator: string, result: Operand): readonly Operand[] {
  const op = definerIn(func, result);
  return op && 'operator' in op && op.operator === operator ? op.operands : [];
}

/** The branch `if (base + place < end)`, which only a round that reaches beyond the end needs. The place starts as the rank. */
function guardIn(func: Func, round: Op) {
  const [, size] = operandsOf(func, 'lt', at(regionOf(round).yields, 0));
  const place = carriedBy(round).find(({ init }) => is('ring_rank', definerIn(func, init)))?.param;
  const isSteady = (operand: Operand) => !contains(round, (op) => op === definerIn(func, operand));
  for (const branch of regionOf(round, 1).ops.filter(({ kind }) => kind === 'if')) {
    const [index, end] = operandsOf(func, 'lt', operandOf(branch));
    const [base, offset] = index ? operandsOf(func, 'add', index) : [];
    if (!size || !end || !base || offset !== place || ![base, end, size].every(isSteady)) continue;
    return { branch, isIdle: (b: Builder) => b.binary('le', size, b.binary('sub', end, base)) };
  }
  return undefined;
}

/** Of a test whether some products need care, the arm for when they do not. */
function plainArmOf(func: Func, branch: Op): Region | undefined {
  if (branch.kind !== 'if') return undefined;
  const [negated] = operandsOf(func, 'not', operandOf(branch));
  return is('all_finite', definerIn(func, negated ?? operandOf(branch)))
    ? regionOf(branch, negated ? 1 : 0)
    : undefined;
}

function tryStraight(b: Builder, func: Func, round: Op, ring: Operand): readonly Operand[] | undefined {
  const guard = guardIn(func, round);
  if (!contains(round, (op) => plainArmOf(func, op) !== undefined)) return undefined;
  const whole = { ops: [round], yields: round.results };
  const { body: straight } = lowerOps(withBody(func, whole), (inner, op) => {
    const arm = guard && op.results[0] === resultOf(guard.branch) ? regionOf(op) : plainArmOf(func, op);
    arm?.ops.forEach(inner.keep);
    return arm?.yields;
  });
  const isSum = carriedBy(round).map(
    ({ param, next }) => isFloat(param.type) && definerIn(func, next)?.operands[1] !== param,
  );
  function attempt(): Operand[] {
    const ends = b.splice(straight);
    const sums = ends.filter((_, i) => isSum[i]);
    return [b.value(intrinsic('all_finite', sums), BOOL, 'is_done'), ...ends];
  }
  const [isDone = FALSE, ...ends] = guard
    ? b.branch(guard.isIdle(b), b.region(attempt), { ops: [], yields: [FALSE, ...round.operands] })
    : attempt();
  const mustRepeat = b.value(intrinsic('any_lane', [ring, b.not(isDone)]), BOOL);
  const again = b.region(() => b.splice(whole));
  return b.branch(mustRepeat, again, { ops: [], yields: ends }, round.results);
}

/**
 * Tries each whole round without the tests of its products, and repeats it with them if a sum is then not finite.
 * Derivatives are linear in what those tests look at, so an infinity or a NaN that matters reaches a sum.
 */
export const withStraightRounds = (func: Func): Func =>
  lowerOps(func, (b, op) => {
    const pass = firstPassOf(op);
    return pass && !contains(op, (each) => !canRepeat(each)) ? tryStraight(b, func, op, operandOf(pass)) : undefined;
  });
