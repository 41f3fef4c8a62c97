// `if (a != 0) s += a * b` is `s += a * b` made faster, and must have that derivative at zero too. Where an branch
// comes to the same as the other one at the point that it is skipped at, and the tested value is active, the branch is
// run there.
import {
  blockUniformity,
  enclosing,
  isCollective,
  isPrivate,
  isPure,
  isWarpCollective,
  memoryOf,
  operationOf,
  positionsIn,
  soleOwnership,
  usersIn,
} from '@kerngrad/analysis';
import {
  BOOL,
  FALSE,
  TRUE,
  allOps,
  at,
  cloneOp,
  constant,
  contains,
  copyValue,
  createBuilder,
  freeValues,
  derivativeType,
  isActive,
  isConstant,
  sizeOf,
  lookup,
  mapOps,
  operandOf,
  resultOf,
  askIfActive,
  isFloat,
  shortPlace,
  withBody,
  withParts,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Region } from '@kerngrad/ir';
import { isActiveOp } from '../answers';
import { expandCalls } from '../inline';
import { doubtsAbout, isAtKnot, optionalArrays, type Doubt } from './addresses';
import {
  decidersOf,
  piecesOf,
  rebuildCondition,
  unanimousOutcome,
  type Decider,
  type Equality,
  type Replacement,
} from './conditions';
import { masksAsSelects } from './masks';
import { mayBeMasked, mayMove } from './moving';
import { createEvaluator, type Outcome } from './outcome';
import { indicesBefore, judgeIndices } from './ranges';

/** A test that skips a term. */
interface Skip {
  readonly test: Equality;
  readonly outcome: Outcome;
  readonly stage: Stage;
  /** The accesses that running the term adds, and those that perhaps may not be made. */
  readonly accesses: readonly Op[];
  readonly doubts: readonly Doubt[];
  /** Whether a passive result, such as a count of the nonzeros, still needs the test as it is. */
  readonly isStillNeeded: boolean;
}

const branchesOf = (ifOp: Op): readonly Region[] =>
  ifOp.kind === 'if' ? ifOp.regions : ifOp.operands.slice(1).map((value) => ({ ops: [], yields: [value] }));

/** Most branches wait until activity is known. Those where a warp meets cannot, and ask for it later. */
type Stage = 'before-activity' | 'after-activity';

const mayBeActive = (stage: Stage) => (value: Operand) =>
  stage === 'after-activity' ? isActive(value) : value.kind === 'value' && isFloat(value.type);

function candidatesIn(module: Module, func: Func, stage: Stage): Op[] {
  const decides = (op: Op) => [true, false].some((holds) => decidersOf(func, operandOf(op), holds).length > 0);
  const splitsWarp = (op: Op) => contains(op, isWarpCollective) && !blockUniformity(module, func)(operandOf(op));
  const isDue = (op: Op) =>
    stage === 'before-activity' ? splitsWarp(op) : contains(op, isActiveOp) && !splitsWarp(op);
  return allOps(func.body).filter((op) => (op.kind === 'if' || op.kind === 'select') && decides(op) && isDue(op));
}

/** The last write before the branch, if it is a store beside it, as in `y[i] = 0; if (a != 0) y[i] = a * b`. */
function storeBefore(module: Module, func: Func, ifOp: Op): Op | undefined {
  const [parent] = enclosing(func, ifOp);
  const { ops } = parent ? at(parent.op.regions, parent.region) : func.body;
  const last = ops.slice(0, ops.indexOf(ifOp)).findLast((op) => !isPure(op) && op.kind !== 'load');
  return last?.kind === 'store' && memoryOf(module, func).accessesOf(last).length === 1 ? last : undefined;
}

/** Whether no other thread can be writing there. */
const isOwn = (module: Module, func: Func, write: Op) =>
  func.kind === 'device' ||
  memoryOf(module, func).placesOf(operandOf(write)).every(isPrivate) ||
  soleOwnership(module, func, [write]) !== undefined;

function skipOf(
  module: Module,
  func: Func,
  ifOp: Op,
  skipped: number,
  { test, equalities }: Decider,
  stage: Stage,
): Skip | undefined {
  const memory = memoryOf(module, func);
  const branch = at(branchesOf(ifOp), skipped);
  const other = at(branchesOf(ifOp), 1 - skipped);
  const outcomeOf = createEvaluator(module, func, ifOp);
  const stored = storeBefore(module, func, ifOp);
  const outcome = outcomeOf(branch, equalities, freeValues(other), stored);
  const usual = outcomeOf(other, [], new Set(), stored);
  if (
    !outcome ||
    !usual ||
    ![...outcome.assumed].some(mayBeActive(stage)) ||
    outcome.writes.join() !== usual.writes.join()
  )
    return undefined;

  // Branches that leave memory the same agree on what its followers stand for.
  const differing = ifOp.results.filter((each, i) => outcome.yields[i] !== usual.yields[i] && !each.followsMemory);
  const writes = (op: Op) => memory.accessesIn(op).some((access) => access.writes);
  if (differing.some(isActive) || (differing.length > 0 && (writes(ifOp) || stage === 'before-activity')))
    return undefined;
  if (!stored && outcome.idle.some((op) => op.kind === 'store' && !isOwn(module, func, op))) return undefined;
  // A product from before the branch is changed in place, so nothing else may see it.
  const inBranch = new Set(allOps(branch));
  const isShared = (op: Op) =>
    !inBranch.has(op) && usersIn(func)(resultOf(op)).some((user) => user !== ifOp && !inBranch.has(user));
  if ([...outcome.vanishing.keys()].some(isShared)) return undefined;

  // The condition is computed again just before the branch, and what it reads must not have changed by then.
  const positions = positionsIn(func);
  const lazyParts = piecesOf(func, operandOf(ifOp)).filter((op) => op.kind === 'if');
  const from = Math.min(...lazyParts.map((op) => lookup(positions, op).start));
  const isBetween = (op: Op) =>
    from <= lookup(positions, op).start && lookup(positions, op).end < lookup(positions, ifOp).start;
  if (lazyParts.length > 0 && contains(func.body, (op) => isBetween(op) && writes(op))) return undefined;

  // So is a vote, by the same threads.
  const votes = piecesOf(func, operandOf(ifOp)).filter((op) => unanimousOutcome(op) !== undefined);
  if (votes.some((vote) => enclosing(func, vote).length !== enclosing(func, ifOp).length)) return undefined;

  // Threads that meet under the test must still agree on it, whatever their masks.
  const isAgreed = votes.length > 0 || blockUniformity(module, func)(operandOf(ifOp));
  if (!isAgreed && contains(ifOp, isCollective) && mayBeMasked(func, test.left)) return undefined;

  const later = lazyParts
    .flatMap(allOps)
    .filter((op) => lookup(positions, op).start > lookup(positions, test.op).start);
  const isMadeAnyway = (op: Op) =>
    usual.writes.length > 0 && (op.kind === 'store' || op.kind === 'accumulate') && !outcome.idle.includes(op);
  const accesses = [...later, ...inBranch].filter((op) => memory.accessesOf(op).length > 0 && !isMadeAnyway(op));
  const doubts = doubtsAbout(module, func, ifOp, test, accesses);
  return { test, outcome, accesses, doubts, stage, isStillNeeded: differing.length > 0 };
}

const missingElement = ({ op }: Equality) =>
  `kerngrad: the term that ${shortPlace(op.location)} skips has a derivative, which needs an element that may not exist: ` +
  'test its index instead, or compare kerngrad::stop_gradient of the factor with zero and use that';

/** Whether the rest of the condition reads an element that may not exist. */
const isConditionDoubtful = (ifOp: Op, { doubts }: Skip) => doubts.some(({ access }) => !allOps(ifOp).includes(access));

/** Builds the test of a skip, changed so that the term is run at its point. */
function replacementFor(b: Builder, module: Module, func: Func, ifOp: Op, skip: Skip): Replacement {
  const { test, accesses, doubts } = skip;
  return (use) => {
    const result = use(resultOf(test.op));
    const type = derivativeType(sizeOf(test.left.type) < sizeOf(test.right.type) ? test.right.type : test.left.type);
    const isEqual = b.binary('eq', b.convert(use(test.left), type), b.convert(use(test.right), type));
    const exists = optionalArrays(module, func, accesses).map((array): Operand =>
      b.binary('ne', array, zeroOf(array.type)),
    );
    const conditions = [...exists, isConstant(test.right, 0) ? mayMove(b, func, test.left, use) : TRUE];
    if (skip.stage === 'before-activity') conditions.push(askIfActive(b, use(test.left)));
    const isWanted = conditions.reduce(b.and, test.isExact && doubts.length === 0 ? TRUE : isEqual);
    if (isConditionDoubtful(ifOp, skip)) {
      b.when(isWanted, () => b.add({ kind: 'trap', message: missingElement(test) }));
      return result;
    }
    return test.outcome ? b.and(result, b.not(isWanted)) : b.or(result, isWanted);
  };
}

/** Builds a branch's condition. A term whose elements may not exist is run, left out or trapped on, by its indices. */
function conditionFor(b: Builder, module: Module, func: Func, ifOp: Op, skips: readonly Skip[]): Operand {
  const restoring = (some: readonly Skip[]) =>
    rebuildCondition(
      b,
      func,
      operandOf(ifOp),
      new Map(some.map((skip) => [skip.test.op, replacementFor(b, module, func, ifOp, skip)])),
    );
  const doubtful = skips.filter((skip) => skip.doubts.length > 0 && !isConditionDoubtful(ifOp, skip));
  const certain = restoring(skips.filter((skip) => !doubtful.includes(skip)));
  if (doubtful.length === 0) return certain;

  const doubts = doubtful.flatMap((skip) => skip.doubts);
  const indices = contains(ifOp, isCollective) ? undefined : indicesBefore(func, ifOp, doubts);
  const [needed] = doubtful.filter(({ test }) => !isAtKnot(func, test));
  const judged = b.region(() => {
    const { isPadding, isWithin } = indices
      ? judgeIndices(b, func, ifOp, indices)
      : { isPadding: FALSE, isWithin: FALSE };
    if (needed)
      b.when(b.not(b.or(isPadding, isWithin)), () => b.add({ kind: 'trap', message: missingElement(needed.test) }));
    return [b.binary('ne', certain, b.and(isWithin, b.not(isPadding)))];
  });
  const isAtPoint = b.binary('ne', certain, restoring(skips));
  return at(b.branch(isAtPoint, judged, { ops: [], yields: [certain] }), 0);
}

/** Keeps a product zero where its other factor is not finite, as in `p * log(p)`, and a quotient where it is 0 / 0. */
function keepZero(b: Builder, op: Op, zero: number): void {
  const factor = operandOf(op, zero);
  const other = operandOf(op, 1 - zero);
  if (other.kind !== 'value') return b.keep(op);
  const isQuotient = operationOf(op) === 'div';
  const isHarmless = isQuotient
    ? b.or(b.binary('lt', other, zeroOf(other.type)), b.binary('gt', other, zeroOf(other.type)))
    : b.math('isfinite', [other], BOOL);
  const isKept = b.or(b.binary('ne', factor, zeroOf(factor.type)), isHarmless);
  const safe = copyValue(other);
  b.add({
    kind: 'select',
    operands: [isKept, other, constant(other.type, isQuotient ? Infinity : 0)],
    results: [safe],
  });
  b.keep(withParts(op, op.operands.with(1 - zero, safe)));
}

function restore(module: Module, start: Func, stage: Stage): Func {
  const selecting = masksAsSelects(start);
  const branches = candidatesIn(module, selecting, stage);
  if (branches.length === 0) return start;
  const guarded = new Set(branches.flatMap(allOps));
  const inlineAll = (func: Func, isWanted: (call: Op) => boolean): Func => {
    const inlined = expandCalls(module, func, (call) => (isWanted(call) ? 'inline' : 'keep'));
    if (inlined === func) return func;
    const inner = new Set(candidatesIn(module, inlined, stage).flatMap(allOps));
    return inlineAll(inlined, (call) => inner.has(call));
  };
  const func = inlineAll(selecting, (call) => guarded.has(call));

  const skipsOf = (ifOp: Op) =>
    [0, 1].flatMap((skipped) =>
      decidersOf(func, operandOf(ifOp), skipped === 1).flatMap(
        (decider) => skipOf(module, func, ifOp, skipped, decider, stage) ?? [],
      ),
    );
  const skips = new Map(candidatesIn(module, func, stage).map((ifOp) => [ifOp, skipsOf(ifOp)]));
  if ([...skips.values()].every(({ length }) => length === 0)) return start;
  const restored = [...skips.values()].flat();
  const vanishing = new Map(restored.flatMap(({ outcome }) => [...outcome.vanishing]));
  const idle = new Set(restored.flatMap(({ outcome }) => outcome.idle));

  const b = createBuilder(func.location);
  function rewriteBranch(ifOp: Op, original: Op, own: readonly Skip[]): void {
    const condition = conditionFor(b, module, func, original, own);
    const isSplit = own.some(({ isStillNeeded }) => isStillNeeded);
    const results = (active: boolean) =>
      ifOp.results.map((each) => (isSplit && isActive(each) !== active ? copyValue(each) : each));
    if (isSplit) b.keep({ ...cloneOp(ifOp, new Map()), results: results(false) });
    b.keep(withParts(ifOp, ifOp.operands.with(0, condition), results(true)));
  }

  const body = mapOps(func.body, (op, original) => {
    b.location = op.location;
    const own = skips.get(original) ?? [];
    if (own.length > 0) return b.block(() => rewriteBranch(op, original, own)).ops;
    const zero = vanishing.get(original);
    if (zero !== undefined) return b.block(() => keepZero(b, op, zero)).ops;
    // Threads that used to skip a sum now add zero to it, perhaps while another adds more.
    return op.kind === 'accumulate' && idle.has(original) && !isOwn(module, func, original)
      ? { ...op, sharing: 'atomic' }
      : op;
  });
  return withBody(func, body);
}

export const restoreSkippedTerms = (module: Module, func: Func): Func => restore(module, func, 'after-activity');

export const restoreWarpTerms = (module: Module, func: Func): Func => restore(module, func, 'before-activity');
