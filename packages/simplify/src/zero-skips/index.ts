// `if (a != 0) s += a * b` is `s += a * b` made faster, and must have that derivative at zero too. Where an arm comes to
// the same as the other one at the point that it is skipped at, and the tested value is active, the arm is run there.
import {
  definerIn,
  enclosing,
  isPrivate,
  isPure,
  memoryOf,
  operationOf,
  positionsIn,
  sliceOf,
} from '@kerngrad/analysis';
import { soleOwnership, usersIn } from '@kerngrad/analysis';
import {
  BOOL,
  TRUE,
  allOps,
  at,
  cloneOp,
  constant,
  contains,
  copyValue,
  createBuilder,
  freeValues,
  int,
  isActive,
  isSigned,
  lookup,
  mapOps,
  operandOf,
  outlineOf,
  resultOf,
  shadowOf,
  shortPlace,
  substituted,
  withBody,
  withParts,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Region, Substitution } from '@kerngrad/ir';
import { expandCalls } from '../inline';
import { doubtfulAccess, optionalArrays } from './addresses';
import { decidersOf, piecesOf, rebuildCondition, type Decider, type Equality, type Replacement } from './conditions';
import { mayMove } from './moving';
import { createEvaluator, type Outcome } from './outcome';

/** A test that skips a term. */
interface Skip {
  readonly test: Equality;
  readonly outcome: Outcome;
  /** The accesses that running the term adds, and one that may not be made. */
  readonly accesses: readonly Op[];
  readonly doubtful: Op | undefined;
  /** Whether a passive result, such as a count of the nonzeros, still needs the test as it is. */
  readonly isStillNeeded: boolean;
}

const armsOf = (branch: Op): readonly Region[] =>
  branch.kind === 'if' ? branch.regions : branch.operands.slice(1).map((value) => ({ ops: [], yields: [value] }));

function candidatesIn(func: Func): Op[] {
  const decides = (op: Op) => [true, false].some((holds) => decidersOf(func, operandOf(op), holds).length > 0);
  const isActiveOp = (op: Op) => op.results.some(isActive) || shadowOf(op) !== undefined;
  return outlineOf(func.body).filter(
    (op) => (op.kind === 'if' || op.kind === 'select') && decides(op) && contains(op, isActiveOp),
  );
}

/** The last write before the branch, if it is a store beside it, as in `y[i] = 0; if (a != 0) y[i] = a * b`. */
function storeBefore(module: Module, func: Func, branch: Op): Op | undefined {
  const [parent] = enclosing(func, branch);
  const { ops } = parent ? at(parent.op.regions, parent.region) : func.body;
  const last = ops.slice(0, ops.indexOf(branch)).findLast((op) => !isPure(op) && op.kind !== 'load');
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
  branch: Op,
  skipped: number,
  { test, equalities }: Decider,
): Skip | undefined {
  const memory = memoryOf(module, func);
  const [arm, other] = [at(armsOf(branch), skipped), at(armsOf(branch), 1 - skipped)];
  const outcomeOf = createEvaluator(module, func, branch);
  const stored = storeBefore(module, func, branch);
  const outcome = outcomeOf(arm, equalities, freeValues(other), stored);
  const usual = outcomeOf(other, [], new Set(), stored);
  if (!outcome || !usual || ![...outcome.assumed].some(isActive) || outcome.writes.join() !== usual.writes.join())
    return undefined;

  const differing = branch.results.filter((_, i) => outcome.yields[i] !== usual.yields[i]);
  const writes = (op: Op) => memory.accessesIn(op).some((access) => access.writes);
  if (differing.some(isActive) || (differing.length > 0 && writes(branch))) return undefined;
  if (!stored && outcome.idle.some((op) => op.kind === 'store' && !isOwn(module, func, op))) return undefined;
  // A product from before the branch is changed in place, so nothing else may see it.
  const inArm = new Set(allOps(arm));
  const isShared = (op: Op) =>
    !inArm.has(op) && usersIn(func)(resultOf(op)).some((user) => user !== branch && !inArm.has(user));
  if ([...outcome.vanishing.keys()].some(isShared)) return undefined;

  // The condition is computed again just before the branch, and what it reads must not have changed by then.
  const positions = positionsIn(func);
  const lazyParts = piecesOf(func, operandOf(branch)).filter((op) => op.kind === 'if');
  const from = Math.min(...lazyParts.map((op) => lookup(positions, op).start));
  const isBetween = (op: Op) =>
    from <= lookup(positions, op).start && lookup(positions, op).end < lookup(positions, branch).start;
  if (lazyParts.length > 0 && outlineOf(func.body).some((op) => isBetween(op) && writes(op))) return undefined;

  const later = lazyParts
    .flatMap(allOps)
    .filter((op) => lookup(positions, op).start > lookup(positions, test.op).start);
  const isMadeAnyway = (op: Op) =>
    usual.writes.length > 0 && (op.kind === 'store' || op.kind === 'accumulate') && !outcome.idle.includes(op);
  const accesses = [...later, ...inArm].filter((op) => memory.accessesOf(op).length > 0 && !isMadeAnyway(op));
  const doubtful = doubtfulAccess(module, func, branch, test, accesses);
  return { test, outcome, accesses, doubtful, isStillNeeded: differing.length > 0 };
}

/** Builds the condition that an access has no negative index, which marks padding. True, if that cannot be told here. */
function hasIndex(b: Builder, func: Func, branch: Op, access: Op): Operand {
  const step = definerIn(func, operandOf(access));
  const index =
    step?.kind === 'offset' && definerIn(func, operandOf(step)) === undefined ? operandOf(step, 1) : undefined;
  const isUnguarded = (op: Op) => enclosing(func, op)[0]?.op === branch && op !== access;
  const isSimple = piecesOf(func, operandOf(branch)).every(
    (op) => op.kind !== 'if' && !/^(and|or)$/.test(operationOf(op) ?? ''),
  );
  const slice = index && isSimple && isSigned(index.type) ? sliceOf(branch, [index], isUnguarded) : undefined;
  if (!index || !slice) return TRUE;
  const copies: Substitution = new Map();
  for (const op of slice) b.keep(cloneOp(op, copies));
  return b.binary('ge', substituted(copies, index), b.convert(int(0), index.type));
}

function replacementFor(
  b: Builder,
  module: Module,
  func: Func,
  branch: Op,
  { test, accesses, doubtful }: Skip,
): Replacement {
  return (use) => {
    const result = use(resultOf(test.op));
    const { type } = operandOf(test.op);
    const isEqual = b.binary('eq', b.convert(use(test.left), type), b.convert(use(test.right), type));
    const isZeroTest = test.right.kind === 'constant' && test.right.value === 0;
    const exists = optionalArrays(module, func, accesses).map((array): Operand =>
      b.binary('ne', array, zeroOf(array.type)),
    );
    const conditions = [...exists, isZeroTest ? mayMove(b, func, test.left, use) : TRUE];
    const isWanted = conditions.reduce(b.and, test.isExact && !doubtful ? TRUE : isEqual);
    if (!doubtful) return test.outcome ? b.and(result, b.not(isWanted)) : b.or(result, isWanted);
    const message =
      `kerngrad: the term that ${shortPlace(test.op.location)} skips has a derivative, which needs an element that may not exist: ` +
      'test its index instead, or compare kerngrad::stop_gradient of the factor with zero and use that';
    b.when(isWanted, () => b.when(hasIndex(b, func, branch, doubtful), () => b.add({ kind: 'trap', message })));
    return result;
  };
}

/** Keeps a product zero where its other factor is not finite, as in `p * log(p)`, and a quotient where it is 0 / 0. */
function keepZero(b: Builder, op: Op, zero: number): void {
  const [factor, other] = [operandOf(op, zero), operandOf(op, 1 - zero)];
  if (other.kind !== 'value') return b.keep(op);
  const isQuotient = operationOf(op) === 'div';
  const isHarmless = isQuotient
    ? b.or(b.binary('lt', other, zeroOf(other.type)), b.binary('gt', other, zeroOf(other.type)))
    : b.math('isfinite', 'isfinite', [other], BOOL);
  const isKept = b.or(b.binary('ne', factor, zeroOf(factor.type)), isHarmless);
  const safe = copyValue(other);
  b.add({
    kind: 'select',
    operands: [isKept, other, constant(other.type, isQuotient ? Infinity : 0)],
    results: [safe],
  });
  b.keep(withParts(op, op.operands.with(1 - zero, safe)));
}

export function restoreSkippedTerms(module: Module, start: Func): Func {
  const branches = candidatesIn(start);
  if (branches.length === 0) return start;
  const guarded = new Set(branches.flatMap(outlineOf));
  const inlineAll = (func: Func, isWanted: (call: Op) => boolean): Func => {
    const inlined = expandCalls(module, func, (call) => (isWanted(call) ? 'inline' : 'keep'));
    if (inlined === func) return func;
    const inner = new Set(candidatesIn(inlined).flatMap(outlineOf));
    return inlineAll(inlined, (call) => inner.has(call));
  };
  const func = inlineAll(start, (call) => guarded.has(call));

  const skipsOf = (branch: Op) =>
    [0, 1].flatMap((skipped) =>
      decidersOf(func, operandOf(branch), skipped === 1).flatMap(
        (decider) => skipOf(module, func, branch, skipped, decider) ?? [],
      ),
    );
  const skips = new Map(candidatesIn(func).map((branch) => [branch, skipsOf(branch)]));
  if ([...skips.values()].every(({ length }) => length === 0)) return start;
  const restored = [...skips.values()].flat().filter(({ doubtful }) => !doubtful);
  const vanishing = new Map(restored.flatMap(({ outcome }) => [...outcome.vanishing]));
  const idle = new Set(restored.flatMap(({ outcome }) => outcome.idle));

  const b = createBuilder(func.location);
  function rewriteBranch(branch: Op, original: Op, own: readonly Skip[]): void {
    const replacements = new Map(own.map((skip) => [skip.test.op, replacementFor(b, module, func, original, skip)]));
    const condition = rebuildCondition(b, func, operandOf(original), replacements);
    const isSplit = own.some(({ isStillNeeded }) => isStillNeeded);
    const results = (active: boolean) =>
      branch.results.map((each) => (isSplit && isActive(each) !== active ? copyValue(each) : each));
    if (isSplit) b.keep({ ...cloneOp(branch, new Map()), results: results(false) });
    b.keep(withParts(branch, branch.operands.with(0, condition), results(true)));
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
