// OpenCL and WGSL need every thread of a block at every barrier, and WGSL's compiler must be able to prove that.
import { dependents, isPure, keepInLockstep, keepPredicated } from '@kerngrad/analysis';
import {
  TRUE,
  at,
  contains,
  countUses,
  createBuilder,
  isConstant,
  operandOf,
  regionOf,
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

/**
 * Takes the barriers out of the branches and the loops that threads may take differently. A thread that would have gone
 * elsewhere comes along, switched off.
 */
export function makeFlowUniform(func: Func, block: ThreadBlock): Func {
  if (!contains(func.body, synchronizes)) return func;
  const varying = dependents(func.body, [], varies);
  const uses = countUses(func.body);
  const b = createBuilder(func.location);
  const replaced: Substitution = new Map();
  const use = (operand: Operand) => substituted(replaced, operand);
  const staysWhole = (on: Operand, condition: Operand) => isConstant(on, true) && !varying.has(condition);

  function visit({ ops, yields }: Region, on: Operand): Operand[] {
    let pending: Op[] = [];
    ops.forEach((op, i) => {
      if (op.kind === 'alloc') return b.keep(op);
      if (!contains(op, synchronizes)) return void pending.push(op);
      keepPredicated(b, on, pending, uses, replaced);
      pending = [];
      b.location = op.location;
      if (op.kind === 'loop') visitLoop(op, on);
      else if (op.kind === 'if') visitBranch(op, on);
      else if (op.kind !== 'barrier' || ops[i - 1]?.kind !== 'barrier') b.keep(op);
    });
    keepPredicated(b, on, pending, uses, replaced);
    return yields.map(use);
  }

  function visitBranch(op: Op, on: Operand): void {
    const condition = use(operandOf(op));
    if (staysWhole(on, operandOf(op))) {
      const regions = op.regions.map((branch) => b.region(() => visit(branch, on)));
      return b.keep({ ...op, operands: [condition], regions });
    }
    const taken = b.and(on, condition);
    const skipped = b.and(on, b.not(condition));
    const then = visit(regionOf(op), taken);
    const otherwise = visit(regionOf(op, 1), skipped);
    op.results.forEach((result, i) =>
      replaced.set(result, b.select(condition, at(then, i), at(otherwise, i), result.name)),
    );
  }

  function visitLoop(op: Loop, on: Operand): void {
    const body = (alive: Operand) => visit(regionOf(op, 1), alive);
    if (staysWhole(on, at(regionOf(op).yields, 0))) {
      const regions = [substitute(regionOf(op), replaced), b.region(() => body(on))];
      return b.keep({ ...op, operands: op.operands.map(use), regions });
    }
    const any = (condition: Operand) => block.any(b, condition);
    keepInLockstep(b, op, { on, any, body, isUsed: (value) => uses.has(value) }, replaced);
  }

  return withBody(
    func,
    b.region(() => visit(func.body, TRUE)),
  );
}
