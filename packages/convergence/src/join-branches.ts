/** Threads in the two branches of an `if` can meet at a collective that each branch calls for itself. */
import {
  blockUniformity,
  definitionsInside,
  isBlockBarrier,
  isCollective,
  isPure,
  isWarpCollective,
  keepPredicated,
} from '@kerngrad/analysis';
import {
  at,
  contains,
  countUses,
  createBuilder,
  isValue,
  mapOps,
  operandOf,
  regionOf,
  sameOperand,
  substitute,
  substituted,
  typeName,
  withBody,
} from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Substitution } from '@kerngrad/ir';

/** What an operation does, whatever it does it to. */
export const instructionOf = (op: Op): string =>
  JSON.stringify({ ...op, operands: undefined, results: undefined, location: undefined });

const typesOf = ({ operands, results }: Op) => [...operands, ...results].map(({ type }) => typeName(type)).join();

const isAlike = (first: Op, second: Op) =>
  instructionOf(first) === instructionOf(second) && typesOf(first) === typesOf(second);

function computeTheSame(ifOp: Op, first: Operand, second: Operand): boolean {
  if (sameOperand(first, second)) return true;
  const [one, other] = [first, second].map((each) => (isValue(each) ? definitionsInside(ifOp).get(each) : undefined));
  if (!one || !other || !isPure(one) || !isAlike(one, other)) return false;
  return one.operands.every((operand, i) => computeTheSame(ifOp, operand, operandOf(other, i)));
}

/** The collectives of the two branches, first with first and so on, for as long as they match. */
function pairsIn({ warps }: Module, ifOp: Op): [Op, Op][] {
  const collectivesOf = (branch: number) => regionOf(ifOp, branch).ops.filter((op) => contains(op, isCollective));
  const others = collectivesOf(1);
  const pairs: [Op, Op][] = [];
  for (const one of collectivesOf(0)) {
    const other = others[pairs.length];
    if (!other || !isCollective(one) || !isCollective(other) || !isAlike(one, other)) break;
    if (isWarpCollective(one) && warps?.areWavefronts) break;
    const mask = one.operands[0];
    const otherMask = other.operands[0];
    if (isWarpCollective(one) && !(mask && otherMask && computeTheSame(ifOp, mask, otherMask))) break;
    pairs.push([one, other]);
  }
  return pairs;
}

function join(ifOp: Op, pairs: readonly [Op, Op][]): readonly Op[] {
  const b = createBuilder(ifOp.location);
  const condition = operandOf(ifOp);
  const uses = countUses({ ops: [ifOp], yields: [] });
  const replaced: Substitution = new Map();
  const rests = ifOp.regions.map(({ ops }) => [...ops]);
  return b.block(() => {
    for (const pair of pairs) {
      rests.forEach((rest, branch) => {
        const before = rest.splice(0, rest.indexOf(at(pair, branch)) + 1).slice(0, -1);
        keepPredicated(b, branch === 0 ? condition : b.not(condition), before, uses, replaced);
      });
      const [one, other] = pair;
      const operands = one.operands.map((_, i) => {
        const mine = substituted(replaced, operandOf(one, i));
        const theirs = substituted(replaced, operandOf(other, i));
        return sameOperand(mine, theirs) ? mine : b.select(condition, mine, theirs);
      });
      b.keep({ ...one, operands });
      other.results.forEach((result, i) => replaced.set(result, at(one.results, i)));
    }
    const regions = ifOp.regions.map(({ yields }, branch) => substitute({ ops: at(rests, branch), yields }, replaced));
    b.keep({ ...ifOp, regions });
  }).ops;
}

/** Threads that take the branch without a barrier have finished it before the others pass theirs. */
function skippersFirst(ifOp: Op): readonly Op[] {
  const other = regionOf(ifOp, 1);
  const hasEffects = contains(other, (op) => op.regions.length === 0 && !isPure(op));
  if (!hasEffects || !contains(regionOf(ifOp), isBlockBarrier) || contains(other, isBlockBarrier)) return [ifOp];
  const b = createBuilder(ifOp.location);
  return b.block(() => b.keep({ ...ifOp, operands: [b.not(operandOf(ifOp))], regions: ifOp.regions.toReversed() })).ops;
}

/**
 * Makes one collective of each such pair. Every thread runs what it ran before, and what flows from one branch to the
 * other now does so in program order, where the analyses see it:
 *
 *     if (c) { A; shuffle(a); B; } else { C; shuffle(b); D; }
 *     =>   if (c) A; else C;   shuffle(c ? a : b);   if (c) B; else D;
 */
export function joinBranches(module: Module, func: Func): Func {
  if (!contains(func.body, isCollective)) return func;
  const isUniform = blockUniformity(module, func);
  const body = mapOps(func.body, (op) => {
    if (op.kind !== 'if' || isUniform(operandOf(op))) return op;
    const pairs = pairsIn(module, op);
    return (pairs.length > 0 ? join(op, pairs) : [op]).flatMap((each) =>
      each.kind === 'if' ? skippersFirst(each) : each,
    );
  });
  return withBody(func, body);
}
