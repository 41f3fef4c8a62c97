import { cached, definitionsIn, enclosing, isSpeculatable, lazy, positionsIn } from '@kerngrad/analysis';
import {
  BOOL,
  FALSE,
  TRUE,
  at,
  contains,
  createBuilder,
  forEachUse,
  freeValues,
  isConstant,
  isValue,
  lookup,
  mapRegions,
  operandOf,
  regionOf,
  resultOf,
} from '@kerngrad/ir';
import type { Func, Loop, Op, Operand, Region, Value } from '@kerngrad/ir';

/** The labels of the scopes outside `op` that it may leave. */
const exitsOf: (op: Op) => ReadonlySet<number> = cached((op: Op) => {
  const labels = new Set(op.regions.flatMap(({ ops }) => ops.filter(mayLeave).flatMap((inner) => [...exitsOf(inner)])));
  if (op.kind === 'leave') labels.add(op.label);
  if (op.kind === 'scope') labels.delete(op.label);
  return labels;
});

const mayLeave = (op: Op): boolean => (op.kind === 'leave' || op.regions.length > 0) && exitsOf(op).size > 0;
const alwaysLeaves = ({ ops }: Region): boolean =>
  ops.some((op) => op.kind === 'leave' || (op.kind === 'if' && op.regions.every(alwaysLeaves)));

const onlyReads = (region: Region) =>
  !contains(region, (op) => !(['load', 'if', 'binary', 'alloc'].includes(op.kind) || isSpeculatable(op)));

/** Returns the test for a scalar variable that nothing reads after a loop, and whose address is never taken. */
function findCounters(func: Func): (variable: Operand, loop: Loop) => boolean {
  const positions = positionsIn(func);
  const defined = definitionsIn(func);
  const lastUse = new Map<Operand, number>();
  forEachUse(func.body, (operand, user) => {
    const isDirect = (user?.kind === 'load' || user?.kind === 'store') && user.operands.lastIndexOf(operand) === 0;
    lastUse.set(operand, Math.max(lastUse.get(operand) ?? 0, isDirect ? lookup(positions, user).start : Infinity));
  });
  const loopAround = (op: Op) => enclosing(func, op).find((outer) => outer.op.kind === 'loop')?.op;
  return (variable, loop) => {
    const op = isValue(variable) ? defined.get(variable) : undefined;
    const isFresh = op?.kind === 'alloc' && op.space === 'private' && loopAround(op) === loopAround(loop);
    return isFresh && lookup(lastUse, variable) <= lookup(positions, loop).end;
  };
}

/** Where the body's closing `i++` begins. It may run even after a `break`, which keeps `i` an induction variable. */
function stepStart(
  loop: Loop,
  isCounter: (variable: Operand, loop: Loop) => boolean,
  variables: ReadonlySet<Operand>,
): number {
  const { ops } = regionOf(loop, 1);
  const harmless = (op: Op) =>
    op.kind === 'store'
      ? isCounter(operandOf(op), loop)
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
export function normalizeExits(func: Func): Func {
  const b = createBuilder(func.location);
  const variables = new Set<Operand>();
  const counters = lazy(() => findCounters(func));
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
        const branches = op.regions.map((branch) =>
          b.block(() => lowerOps(alwaysLeaves(branch) ? branch.ops : [...branch.ops, ...rest])),
        );
        return b.keep({ ...op, regions: branches });
      }
      lowerOp(op);
      if (mayLeave(op) && i + 1 < ops.length) return b.when(isRunning(), () => lowerOps(ops.slice(i + 1)));
    }
  }

  const lowerRegion = (region: Region) => (lowerOps(region.ops), region.yields);

  function lowerOp(op: Op): void {
    if (op.kind === 'alloc') variables.add(resultOf(op));
    if (op.kind === 'scope') {
      scopes.push({ label: op.label, running: newFlag() });
      lowerRegion(regionOf(op));
      scopes.pop();
    } else if (op.kind === 'loop' && op.params.length === 0) {
      lowerLoop(op);
    } else {
      b.keep(mapRegions(op, (region) => b.region(() => lowerRegion(region))));
    }
  }

  function lowerLoop(loop: Loop): void {
    const test = regionOf(loop);
    const body = regionOf(loop, 1);
    const step = mayLeave(loop) ? stepStart(loop, counters(), variables) : body.ops.length;
    const condition = () => at(lowerRegion(test), 0);
    const iteration = () => (lowerOps(body.ops.slice(0, step)), lowerOps(body.ops.slice(step)));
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
      if (!going) return iteration();
      const holds = condition();
      b.store(going, holds);
      b.when(holds, iteration);
    };
    b.keep({ ...loop, regions: [b.region(newTest), b.block(newBody)] });
  }

  return { ...func, body: b.region(() => lowerRegion(func.body)) };
}
