import { isPure } from '@kerngrad/analysis';
import {
  applyPartial,
  type Term,
  applyPartialStrictly,
  at,
  contains,
  copyValue,
  derivativeType,
  freeValues,
  invariant,
  isActive,
  isConstant,
  isFloat,
  lookup,
  makeOp,
  operandOf,
  pointee,
  regionOf,
  resultOf,
  shadowOf,
  substitute,
  substituted,
  suffixed,
  termsOf,
  unreachable,
} from '@kerngrad/ir';
import type { Builder, Linear, Module, Op, Operand, Region } from '@kerngrad/ir';
import {
  always,
  branchesOfIf,
  buildBranch,
  collect,
  contribute,
  maskedValue,
  never,
  type Adjoints,
  type Branch,
} from './contributions';
import { primalOf } from './forward-sweep';
import { reverseCall, type AdjointOf } from './reverse-call';
import { reverseLoop } from './reverse-loop';
import { reverseShuffle } from './shuffles';

const hasReverse = (op: Op) => op.results.some(isActive) || shadowOf(op) !== undefined || op.kind === 'barrier';

/** Makes a reversed branch ask for the values of its forward branch, which are out of scope there. */
function withSavedValues(branch: Branch, forward: Region): Branch {
  const own = new Map(forward.ops.flatMap((op) => op.results.map((result) => [result, op.location] as const)));
  const region = { ops: branch.ops, yields: [...branch.totals.values()].flatMap(({ value, when }) => [value, when]) };
  const saved = new Map(
    [...freeValues(region)].filter((value) => own.has(value)).map((value) => [value, copyValue(value)]),
  );
  const savedOps = [...saved].map(([value, copy]) =>
    makeOp({ kind: 'saved', operands: [value], results: [copy] }, lookup(own, value)),
  );
  const totals = [...branch.totals].map(
    ([primal, total]) =>
      [primal, { ...total, value: substituted(saved, total.value), when: substituted(saved, total.when) }] as const,
  );
  return { ops: [...savedOps, ...substitute(region, saved).ops], totals: new Map(totals) };
}

/**
 * Returns the function that adds a marked region's primal part and then its reverse, given the seeds. A loop's
 * iterations are reversed on a copy, so each `committed` write is made only on the first way through.
 */
export function createReverser(
  b: Builder,
  module: Module,
  adjointOf: AdjointOf,
  committed: ReadonlySet<Op>,
  isSecondOrder: boolean,
) {
  // The tangents that a second derivative reverses can be infinite where every result is finite.
  const apply = (term: Term, adjoint: Operand) =>
    (isSecondOrder && !term.isStrict ? applyPartial : applyPartialStrictly)(b, term, adjoint);

  /** The result of each shuffle, with the value that was shuffled. */
  const shuffled = new Map<Operand, Operand>();

  function reverseLinear(op: Linear, adjoints: Adjoints): void {
    const total = collect(b, adjoints, resultOf(op));
    if (!total) return;
    // Every lane takes part in the reverse of a shuffle, so there is nothing to skip in a step of a reduction.
    const isReduction = op.operands.some(
      (operand) => shuffled.has(operand) && op.operands.includes(lookup(shuffled, operand)),
    );
    const seed = isReduction ? always(maskedValue(b, total)) : total;
    for (const term of termsOf(op)) {
      const { input, partial, guard } = term;
      const when = b.and(seed.when, guard);
      const keepsZero = seed.masked && isConstant(guard, true) && partial.kind === 'constant';
      const value = b.convert(apply(term, seed.value), derivativeType(input.type));
      contribute(adjoints, input, { value, when, masked: keepsZero || isConstant(when, true) });
    }
  }

  function addToMemory(op: Op, shadow: Operand, adjoints: Adjoints): void {
    const seed = collect(b, adjoints, resultOf(op));
    if (!seed) return;
    const add = (value: Operand) => b.add({ kind: 'accumulate', sharing: 'open', operands: [shadow, value] });
    // All threads add to a by-value parameter's adjoint, which is cheapest when whole warps do.
    if (op.kind === 'input') add(maskedValue(b, seed));
    else b.when(seed.when, () => add(seed.value));
  }

  function reverseWrite(op: Op, adjoints: Adjoints): void {
    const shadow = shadowOf(op);
    const value = op.operands[1];
    if (shadow && value) {
      const name = suffixed(value, '_b');
      const seed =
        op.kind === 'store' && !op.keepsSeed
          ? b.value({ kind: 'take', sharing: 'open', operands: [shadow] }, pointee(shadow), name)
          : b.load(shadow, name);
      if (isFloat(seed.type)) contribute(adjoints, value, always(b.convert(seed, derivativeType(seed.type))));
    }
    if (op.mark !== undefined) b.add({ kind: 'restore', mark: op.mark });
  }

  /** With `joint`, the forward `if` has been left out, and each branch runs just before its own reverse. */
  function reverseIf(op: Op, adjoints: Adjoints, joint: boolean): void {
    const seeds = op.results.map((result) => collect(b, adjoints, result));
    const reverseBranch = (forward: Region) => {
      const branch = buildBranch(b, (inner) => {
        forward.yields.forEach((value, i) => contribute(inner, value, seeds[i]));
        if (joint) differentiate(forward, inner);
        else reverseOps(forward.ops, inner);
      });
      return joint ? branch : withSavedValues(branch, forward);
    };
    branchesOfIf(b, adjoints, operandOf(op), reverseBranch(regionOf(op)), reverseBranch(regionOf(op, 1)));
  }

  function reverseOp(op: Op, adjoints: Adjoints): void {
    b.location = op.location;
    switch (op.kind) {
      case 'linear':
        return reverseLinear(op, adjoints);
      case 'load':
      case 'input':
        return op.operands[1] && addToMemory(op, op.operands[1], adjoints);
      case 'output':
        return contribute(
          adjoints,
          operandOf(op),
          always(b.convert(operandOf(op, 1), derivativeType(operandOf(op).type))),
        );
      case 'store':
      case 'accumulate':
      case 'atomic':
        return reverseWrite(op, adjoints);
      case 'barrier':
        return void b.add({ kind: 'barrier', scope: op.scope, operands: op.scope === 'warp' ? op.operands : [] });
      case 'shuffle': {
        if (!resultOf(op).active) return;
        const seed = collect(b, adjoints, resultOf(op)) ?? never(resultOf(op));
        return contribute(adjoints, operandOf(op, 1), always(reverseShuffle(b, op, maskedValue(b, seed))));
      }
      case 'call':
        return reverseCall(b, module, adjoints, op, adjointOf);
      case 'if':
        return reverseIf(op, adjoints, false);
      case 'loop':
        b.add({ kind: 'restore', mark: op.mark });
        return contains(op, hasReverse) ? reverseLoop(b, module, adjoints, op, differentiate) : undefined;
      case 'unary':
      case 'binary':
      case 'select':
      case 'convert':
      case 'primitive':
      case 'intrinsic':
        // The `linear` operation that follows an active calculation carries its derivative.
        return;
      case 'text':
      case 'builtin':
      case 'alloc':
      case 'global':
      case 'offset':
      case 'element':
      case 'member':
      case 'vote':
      case 'trap':
        return;
      case 'scope':
      case 'leave':
      case 'take':
      case 'implicit':
      case 'sweep':
      case 'saved':
      case 'restore':
      case 'launch':
        return invariant(false, `a '${op.kind}' operation cannot be differentiated`);
      default:
        return unreachable(op);
    }
  }

  function reverseOps(ops: readonly Op[], adjoints: Adjoints): void {
    for (const op of ops) if (op.kind === 'shuffle') shuffled.set(resultOf(op), operandOf(op, 1));
    ops.toReversed().forEach((op) => reverseOp(op, adjoints));
  }

  function differentiate({ ops }: Region, adjoints: Adjoints): void {
    const last = ops.findLastIndex((op) => !isPure(op) && op.kind !== 'output');
    const joint = ops[last]?.kind === 'if';
    const before = joint ? ops.slice(0, last) : ops;
    primalOf(module, { ops: before, yields: [] }, undefined, committed).ops.forEach(b.keep);
    if (joint) {
      reverseOps(ops.slice(last + 1), adjoints);
      b.location = at(ops, last).location;
      reverseIf(at(ops, last), adjoints, true);
    }
    reverseOps(before, adjoints);
  }

  return differentiate;
}
