import { blockFits, inductionsOf, valueAtIteration } from '@kerngrad/analysis';
import {
  INT,
  TRUE,
  UNSIGNED,
  arrayOf,
  at,
  cloneOp,
  constant,
  int,
  lookup,
  newValue,
  operandOf,
  pointerTo,
  resultOf,
  substituted,
  threadRank,
  zeroOf,
} from '@kerngrad/ir';
import type { Axis, Builder, Operand, Substitution, Target, Value } from '@kerngrad/ir';
import { stagedFloats, type Gather, type Plan } from './plan';

export interface Staged {
  /** Whether the block has the shape and the flags to gather. */
  readonly applies: Operand;
  /** Reads a gather's floats as the partner of a turn has them. */
  readonly partnersAt: (turn: Value, gather: Gather) => Substitution;
}

/** The thread along the axis whose term is taken at a turn. Along x they start apart, or all would hit one bank. */
function partnerAt(b: Builder, axis: Axis, turn: Operand, iterations: number): Operand {
  const own = b.convert(turn, UNSIGNED);
  return axis === 'x'
    ? b.binary('rem', b.binary('add', own, b.builtin('threadIdx', axis)), constant(UNSIGNED, iterations), 'partner')
    : own;
}

function unrolled(b: Builder, iterations: number, sums: readonly Value[], body: (turn: Value) => readonly Operand[]) {
  const turn = newValue(INT, 'turn');
  const inits = [...sums.map(({ type }) => zeroOf(type)), int(0)];
  const next = () => [...body(turn), b.binary('add', turn, int(1), turn.name)];
  return b.loop([...sums, turn], inits, () => b.binary('lt', turn, int(iterations)), next, { unroll: true });
}

/** Tests whether the block can gather, and hands each thread's floats to its partners through shared memory. */
export function stage(b: Builder, plan: Plan, target: Target): Staged {
  const { iterations, gathers, flags } = plan;
  const fits = gathers.flatMap(({ axis, limits }) => [
    b.binary('eq', b.builtin('blockDim', axis), constant(UNSIGNED, iterations)),
    limits ? blockFits(b, limits) : TRUE,
  ]);
  const holds = [...flags, ...fits].reduce<Operand>((all, each) => b.and(all, each), TRUE);
  const rank = threadRank(b);
  const arrayFor = ({ type, name = 'term' }: Value) =>
    b.value({ kind: 'alloc', space: 'shared' }, pointerTo(arrayOf(type, target.maxBlockThreads)), `${name}_staged`);
  const staged = new Map(stagedFloats(plan).map((value) => [value, arrayFor(value)]));
  b.barrier();
  staged.forEach((array, value) => b.store(b.element(array, rank), value));
  const vote = b.value({ kind: 'barrier', scope: 'block', reduce: 'and', operands: [b.convert(holds, INT)] }, INT);
  const applies = b.binary('ne', vote, int(0), 'gathers');

  function fromShared(turn: Value, { axis, floats }: Gather): Substitution {
    const distance = b.binary('sub', partnerAt(b, axis, turn, iterations), b.builtin('threadIdx', axis));
    const ranks = axis === 'x' ? distance : b.binary('mul', distance, b.builtin('blockDim', 'x'));
    const partner = b.binary('add', rank, b.convert(ranks, INT));
    return new Map(floats.map((value) => [value, b.load(b.element(lookup(staged, value), partner))]));
  }
  if (!plan.inRegisters) return { applies, partnersAt: fromShared };

  const copiesFor = ({ floats, axis }: Gather) =>
    new Map(
      floats.map((each) => [each, b.alloc(arrayOf(each.type, iterations), `${each.name ?? 'term'}_along_${axis}`)]),
    );
  const copies = new Map(gathers.map((gather) => [gather, copiesFor(gather)]));
  function copyPartner(turn: Value): [] {
    for (const [gather, own] of copies)
      fromShared(turn, gather).forEach((theirs, value) => b.store(b.element(lookup(own, value), turn), theirs));
    return [];
  }
  b.when(applies, () => unrolled(b, iterations, [], copyPartner));
  const partnersAt = (turn: Value, gather: Gather): Substitution =>
    new Map([...lookup(copies, gather)].map(([value, copy]) => [value, b.load(b.element(copy, turn))]));
  return { applies, partnersAt };
}

/** Each thread takes the iteration that its own index names, and sums that iteration's terms for all its partners. */
export function gatherAll(b: Builder, { loop, iterations, gathers, flags }: Plan, { partnersAt }: Staged): void {
  /** The address and the term of a site, as the partner computes them on this thread's iteration. */
  function evaluate({ site, axis, slice }: Gather, partner: Operand, known: Substitution): Operand[] {
    const own = b.convert(b.builtin('threadIdx', axis), INT);
    for (const induction of inductionsOf(loop)) known.set(induction.param, valueAtIteration(b, induction, own));
    for (const flag of flags) known.set(flag, TRUE);
    for (const op of slice) {
      if (op.kind === 'builtin' && op.variable === 'threadIdx' && op.axis === axis) known.set(resultOf(op), partner);
      else b.keep(cloneOp(op, known));
    }
    return site.operands.map((operand) => substituted(known, operand));
  }
  const sums = gathers.map(({ site }) => newValue(operandOf(site, 1).type, 'gathered'));
  const totals = unrolled(b, iterations, sums, (turn) =>
    gathers.map((gather, i) => {
      const term = at(evaluate(gather, partnerAt(b, gather.axis, turn, iterations), partnersAt(turn, gather)), 1);
      return b.binary('add', at(sums, i), term, 'gathered');
    }),
  );
  gathers.forEach((gather, i) => {
    const address = at(evaluate(gather, b.builtin('threadIdx', gather.axis), new Map()), 0);
    b.add({ kind: 'accumulate', sharing: gather.limits ? 'plain' : 'atomic', operands: [address, at(totals, i)] });
  });
}
