// OpenCL and WGSL need every thread of a block at every barrier, and WGSL's compiler must be able to prove that.
import { dependents, isPure, keepInLockstep, keepPredicated } from '@kerngrad/analysis';
import {
  TRUE,
  at,
  carriedBy,
  contains,
  countUses,
  createBuilder,
  isConstant,
  operandOf,
  regionOf,
  resultOf,
  substitute,
  substituted,
  withBody,
} from '@kerngrad/ir';
import type { Func, Loop, Op, Operand, Region, Substitution } from '@kerngrad/ir';
import { isUniformLoad, synchronizes, type ThreadBlock } from './block';

/** Whatever is read from memory counts as varying, even where all threads read one address. */
function varies(op: Op): boolean {
  if (op.kind === 'builtin') return op.variable === 'threadIdx';
  return op.kind !== 'call' && !isUniformLoad(op) && !isPure(op);
}

/** Whether it is a loop that counts up from one constant to a greater one. */
function isSureToIterate(op: Op): boolean {
  const [test, other] = op.kind === 'loop' ? regionOf(op).ops : [];
  if (test?.kind !== 'binary' || test.operator !== 'lt' || other || at(regionOf(op).yields, 0) !== resultOf(test))
    return false;
  const start = carriedBy(op).find(({ param }) => param === operandOf(test))?.init;
  const end = operandOf(test, 1);
  return start?.kind === 'constant' && end.kind === 'constant' && start.value < end.value;
}

/** The one barrier that serves for those in a row from `start`. */
function strongestFrom(ops: readonly Op[], start: number): Op {
  const op = at(ops, start);
  const isWeak = op.kind === 'barrier' && op.isForSharedOnly;
  return isWeak && ops[start + 1]?.kind === 'barrier' ? strongestFrom(ops, start + 1) : op;
}

/** Which threads run some code. */
interface Predicate {
  readonly on: Operand;
  /** Whether that is all of them or none. */
  readonly isUniform: boolean;
}

/**
 * Takes the barriers out of the branches and the loops that threads may take differently. A thread that would have gone
 * elsewhere comes along, switched off. With `skipsNoBarrier`, so does a block that would have gone elsewhere as a whole.
 */
export function makeFlowUniform(func: Func, block: ThreadBlock, skipsNoBarrier: boolean): Func {
  if (!contains(func.body, synchronizes)) return func;
  const varying = dependents(func.body, [], varies);
  const uses = countUses(func.body);
  const b = createBuilder(func.location);
  const replaced: Substitution = new Map();
  const use = (operand: Operand) => substituted(replaced, operand);
  const isTakenAlike = (op: Op) => !varying.has(op.kind === 'loop' ? at(regionOf(op).yields, 0) : operandOf(op));

  const staysWhole = (op: Op, { on }: Predicate) =>
    isConstant(on, true) && isTakenAlike(op) && (!skipsNoBarrier || isSureToIterate(op));

  function visit({ ops, yields }: Region, predicate: Predicate): Operand[] {
    let pending: Op[] = [];
    ops.forEach((op, i) => {
      if (op.kind === 'alloc') return b.keep(op);
      if (!contains(op, synchronizes)) return void pending.push(op);
      keepPredicated(b, predicate.on, pending, uses, replaced);
      pending = [];
      b.location = op.location;
      if (op.kind === 'loop') visitLoop(op, predicate);
      else if (op.kind === 'if') visitBranch(op, predicate);
      else if (op.kind !== 'barrier') b.keep(op);
      else if (ops[i - 1]?.kind !== 'barrier') b.keep(strongestFrom(ops, i));
    });
    keepPredicated(b, predicate.on, pending, uses, replaced);
    return yields.map(use);
  }

  function visitBranch(op: Op, predicate: Predicate): void {
    const condition = use(operandOf(op));
    if (staysWhole(op, predicate)) {
      const regions = op.regions.map((branch) => b.region(() => visit(branch, predicate)));
      return b.keep({ ...op, operands: [condition], regions });
    }
    const isUniform = predicate.isUniform && isTakenAlike(op);
    const taken = b.and(predicate.on, condition);
    const skipped = b.and(predicate.on, b.not(condition));
    const then = visit(regionOf(op), { on: taken, isUniform });
    const otherwise = visit(regionOf(op, 1), { on: skipped, isUniform });
    op.results.forEach((result, i) =>
      replaced.set(result, b.select(condition, at(then, i), at(otherwise, i), result.name)),
    );
  }

  function visitLoop(op: Loop, predicate: Predicate): void {
    const { on } = predicate;
    const isUniform = predicate.isUniform && isTakenAlike(op);
    const body = (alive: Operand) => visit(regionOf(op, 1), { on: alive, isUniform });
    if (staysWhole(op, predicate)) {
      const regions = [substitute(regionOf(op), replaced), b.region(() => body(on))];
      return b.keep({ ...op, operands: op.operands.map(use), regions });
    }
    const any = (condition: Operand) => (isUniform ? condition : block.any(b, condition));
    keepInLockstep(b, op, { on, any, body, isUsed: (value) => uses.has(value), startsAnyway: true }, replaced);
  }

  return withBody(
    func,
    b.region(() => visit(func.body, { on: TRUE, isUniform: true })),
  );
}
