import { cached, isSpeculatable } from '@kerngrad/analysis';
import {
  BOOL,
  FALSE,
  TRUE,
  at,
  contains,
  createBuilder,
  forEachUse,
  freeValues,
  isAggregate,
  isConstant,
} from '@kerngrad/ir';
import { operandOf, pointee, regionOf, resultOf } from '@kerngrad/ir';
import type { Func, Loop, Op, Operand, Region, Value } from '@kerngrad/ir';

/** The labels of the scopes outside `op` that it may leave. */
const exitsOf: (op: Op) => ReadonlySet<number> = cached((op: Op) => {
  const labels = new Set(op.regions.flatMap(({ ops }) => ops.flatMap((inner) => [...exitsOf(inner)])));
  if (op.kind === 'leave') labels.add(op.label);
  if (op.kind === 'scope') labels.delete(op.label);
  return labels;
});

const mayLeave = (op: Op) => exitsOf(op).size > 0;
const alwaysLeaves = ({ ops }: Region): boolean =>
  ops.some((op) => op.kind === 'leave' || (op.kind === 'if' && op.regions.every(alwaysLeaves)));

const onlyReads = (region: Region) =>
  !contains(region, (op) => !(['load', 'if', 'binary', 'alloc'].includes(op.kind) || isSpeculatable(op)));

/** The scalar variables of `siblings` that nothing after `loop` reads, and whose address is never taken. */
function countersOf(loop: Loop, siblings: readonly Op[]): Set<Operand> {
  const index = siblings.indexOf(loop);
  const variables = siblings.slice(0, index).filter((op) => op.kind === 'alloc' && op.space === 'private');
  const counters = new Set<Operand>(
    variables.map((op) => resultOf(op)).filter((value) => !isAggregate(pointee(value))),
  );
  forEachUse({ ops: siblings.slice(index + 1), yields: [] }, (operand) => counters.delete(operand));
  forEachUse({ ops: siblings.slice(0, index + 1), yields: [] }, (operand, user) => {
    const direct = (user?.kind === 'load' || user?.kind === 'store') && user.operands.lastIndexOf(operand) === 0;
    if (!direct) counters.delete(operand);
  });
  return counters;
}

/** Where the body's closing `i++` begins. It may run even after a `break`, which keeps `i` an induction variable. */
function stepStart(loop: Loop, siblings: readonly Op[], variables: ReadonlySet<Operand>): number {
  const { ops } = regionOf(loop, 1);
  const counters = countersOf(loop, siblings);
  const harmless = (op: Op) =>
    op.kind === 'store'
      ? counters.has(operandOf(op))
      : op.kind === 'load'
        ? variables.has(operandOf(op))
        : isSpeculatable(op);
  const inBody = new Set(ops.flatMap((op) => op.results));
  let start = ops.findLastIndex((op) => !harmless(op)) + 1;
  while ([...freeValues({ ops: ops.slice(start), yields: [] })].some((value) => inBody.has(value))) start++;
  return start;
}

/**
 * Turns every `leave` into structured code. Each scope gets a flag that a leave clears:
 *
 *     for (...) { if (c) break; A; }     =>     for (...; running && ...; ) { if (c) running = false; else A; }
 */
export function normaliseExits(func: Func): Func {
  const b = createBuilder(func.location);
  const variables = new Set<Operand>();
  const scopes: { readonly label: number; readonly running: Value }[] = [];
  const isRunning = () => b.load(at(scopes, -1).running);

  function newFlag(): Value {
    const flag = b.alloc(BOOL, 'running');
    b.store(flag, TRUE);
    return flag;
  }

  function lowerOps(ops: readonly Op[]): void {
    for (const [i, op] of ops.entries()) {
      b.location = op.location;
      if (op.kind === 'leave') {
        for (const { running } of scopes.slice(scopes.findLastIndex(({ label }) => label === op.label)))
          b.store(running, FALSE);
        return;
      }
      if (op.kind === 'if' && op.regions.some(alwaysLeaves)) {
        const rest = ops.slice(i + 1);
        const arms = op.regions.map((arm) =>
          b.block(() => lowerOps(alwaysLeaves(arm) ? arm.ops : [...arm.ops, ...rest])),
        );
        return b.keep({ ...op, regions: arms });
      }
      lowerOp(op, ops);
      if (mayLeave(op) && i + 1 < ops.length) return b.when(isRunning(), () => lowerOps(ops.slice(i + 1)));
    }
  }

  const lowerRegion = (region: Region) => (lowerOps(region.ops), region.yields);

  function lowerOp(op: Op, siblings: readonly Op[]): void {
    if (op.kind === 'alloc') variables.add(resultOf(op));
    if (op.kind === 'scope') {
      scopes.push({ label: op.label, running: newFlag() });
      lowerRegion(regionOf(op));
      scopes.pop();
    } else if (op.kind === 'loop' && op.params.length === 0) {
      lowerLoop(op, siblings);
    } else {
      b.keep({ ...op, regions: op.regions.map((region) => b.region(() => lowerRegion(region))) });
    }
  }

  function lowerLoop(loop: Loop, siblings: readonly Op[]): void {
    const [test, body] = [regionOf(loop), regionOf(loop, 1)];
    const step = mayLeave(loop) ? stepStart(loop, siblings, variables) : body.ops.length;
    const condition = () => at(lowerRegion(test), 0);
    const trip = () => (lowerOps(body.ops.slice(0, step)), lowerOps(body.ops.slice(step)));
    // A test with side effects moves into the body.
    const going = onlyReads(test) ? undefined : newFlag();
    const newTest = () => {
      const own = going ? () => b.load(going) : condition;
      if (!mayLeave(loop)) return [own()];
      const running = isRunning();
      const goesOn = b.region(() => [own()]);
      return goesOn.yields.every((each) => isConstant(each, true))
        ? [running]
        : b.branch(running, goesOn, { ops: [], yields: [FALSE] });
    };
    const newBody = () => {
      if (!going) return trip();
      const holds = condition();
      b.store(going, holds);
      b.when(holds, trip);
    };
    b.keep({ ...loop, regions: [b.region(newTest), b.block(newBody)] });
  }

  return { ...func, body: b.region(() => lowerRegion(func.body)) };
}
