import { at } from './diagnostics';
import type { Implicit, Op, Region, Sweep } from './ops';
import { copyOp, mapRegions, mapShared, withOps, withParts } from './rebuild';
import { copyValue, isValue, type Operand, type Value } from './values';

export const operandOf = (op: Op, index = 0): Operand => at(op.operands, index);
export const resultOf = (op: Op, index = 0): Value => at(op.results, index);
export const regionOf = (op: Op, index = 0): Region => at(op.regions, index);

/** The id of the function that an operation calls or launches. */
export const calleeOf = (op: Op): string | undefined =>
  op.kind === 'call' || op.kind === 'launch' ? op.callee : undefined;

/** Visits every operation in program order, each before what it contains. */
export function walk({ ops }: Region, visit: (op: Op) => void): void {
  for (let i = 0; i < ops.length; i++) {
    const op = ops[i] as Op;
    visit(op);
    if (op.regions.length > 0) for (const inner of op.regions) walk(inner, visit);
  }
}

/** All operations in a region, or an operation and all that it contains, in program order. */
export function allOps(root: Region | Op): Op[] {
  const ops: Op[] = [];
  walk('kind' in root ? { ops: [root], yields: [] } : root, (op) => ops.push(op));
  return ops;
}

export function contains(root: Region | Op, test: (op: Op) => boolean): boolean {
  const holds = (op: Op) => test(op) || (op.regions.length > 0 && op.regions.some(holdsInside));
  const holdsInside = ({ ops }: Region): boolean => ops.some(holds);
  return 'kind' in root ? holds(root) : holdsInside(root);
}

/** Visits every use of an operand, with the operation that has it as an operand or yields it from a region. */
export function forEachUse(region: Region, visit: (operand: Operand, user: Op | undefined) => void): void {
  walk(region, (op) => {
    for (const operand of op.operands) visit(operand, op);
    if (op.regions.length > 0) for (const inner of op.regions) for (const operand of inner.yields) visit(operand, op);
  });
  for (const operand of region.yields) visit(operand, undefined);
}

export function countUses(region: Region): Map<Value, number> {
  const counts = new Map<Value, number>();
  forEachUse(region, (operand) => {
    if (isValue(operand)) counts.set(operand, (counts.get(operand) ?? 0) + 1);
  });
  return counts;
}

/** The operation that defines each value, as a result or as a param. */
export function definitions(region: Region): Map<Value, Op> {
  const found = new Map<Value, Op>();
  walk(region, (op) => {
    for (const value of op.results) found.set(value, op);
    if (op.params.length > 0) for (const value of op.params) found.set(value, op);
  });
  return found;
}

/** The values that a region or an operation uses but does not define, in order of first use. */
export function freeValues(root: Region | Op): Set<Value> {
  const free = new Set<Value>();
  const region = 'kind' in root ? { ops: [root], yields: [] } : root;
  const isLeaf = 'kind' in root && root.regions.length === 0;
  const defined = isLeaf ? undefined : definitions(region);
  forEachUse(region, (operand) => {
    if (isValue(operand) && !defined?.has(operand)) free.add(operand);
  });
  return free;
}

/** Replaces each operation, innermost first, by what `change` returns: one operation, several or none. */
export function mapOps(region: Region, change: (op: Op, original: Op) => Op | readonly Op[]): Region {
  function visit(each: Region): Region {
    let ops: Op[] | undefined;
    for (let i = 0; i < each.ops.length; i++) {
      const op = each.ops[i] as Op;
      const changed = change(mapRegions(op, visit), op);
      if (changed === op && !ops) continue;
      ops ??= each.ops.slice(0, i);
      if ('kind' in changed) ops.push(changed);
      else for (const part of changed) ops.push(part);
    }
    return ops ? { ops, yields: each.yields } : each;
  }
  return visit(region);
}

export type Substitution = Map<Value, Operand>;

export const substituted = (substitution: ReadonlyMap<Value, Operand>, operand: Operand): Operand =>
  (isValue(operand) ? substitution.get(operand) : undefined) ?? operand;

/** Replaces uses and keeps definitions. */
export function substitute(region: Region, substitution: ReadonlyMap<Value, Operand>): Region {
  const replace = (operand: Operand) => substituted(substitution, operand);
  const inOp = (op: Op) => withParts(op, mapShared(op.operands, replace), op.results, mapShared(op.regions, inRegion));
  const inRegion = (each: Region): Region => withOps(each, mapShared(each.ops, inOp), mapShared(each.yields, replace));
  return substitution.size === 0 ? region : inRegion(region);
}

function createCloner(substitution: Substitution, copy: (value: Value) => Value) {
  const use = (operand: Operand) => substituted(substitution, operand);
  function define(value: Value): Value {
    const fresh = copy(value);
    substitution.set(value, fresh);
    return fresh;
  }
  function op(original: Op): Op {
    const operands = mapShared(original.operands, use);
    const params = mapShared(original.params, define);
    const regions = mapShared(original.regions, region);
    return copyOp(original, operands, mapShared(original.results, define), regions, params);
  }
  const region = ({ ops, yields }: Region): Region => ({ ops: ops.map(op), yields: mapShared(yields, use) });
  return { op, region };
}

/** Copies an operation with new definitions, and records them in `substitution`. */
export const cloneOp = (op: Op, substitution: Substitution, copy: (value: Value) => Value = copyValue): Op =>
  createCloner(substitution, copy).op(op);

export const cloneRegion = (region: Region, substitution: Substitution, copy = copyValue): Region =>
  createCloner(substitution, copy).region(region);

/** The substitution that replaces each of `values` by the operand at the same position. */
export const binding = (values: readonly Value[], operands: readonly Operand[]): Substitution =>
  new Map(values.map((value, i) => [value, at(operands, i)]));

/** The shadow address that the activity pass gave to an access of active memory. */
export function shadowOf(op: Op): Operand | undefined {
  if (op.kind === 'load') return op.operands[1];
  return op.kind === 'store' || op.kind === 'accumulate' ? op.operands[2] : undefined;
}

export const EMPTY_REGION: Region = { ops: [], yields: [] };

export function partsOf(sweep: Sweep) {
  const inits = sweep.operands.slice(1);
  return {
    iterations: operandOf(sweep),
    states: sweep.params.slice(0, sweep.states),
    stateInits: inits.slice(0, sweep.states),
    adjoints: sweep.params.slice(sweep.states),
    adjointInits: inits.slice(sweep.states),
    test: regionOf(sweep, 0),
    forwardBody: regionOf(sweep, 1),
    reverseBody: regionOf(sweep, 2),
  };
}

export function equationOf(op: Implicit) {
  return {
    scale: operandOf(op),
    guesses: op.operands.slice(1),
    residuals: regionOf(op),
    roots: op.results.slice(0, op.params.length),
    /** Set where a failure does not trap. */
    isSolved: op.results[op.params.length],
  };
}

/**
 * A value that a loop or a sweep carries. A sweep's states have no result. An unknown of an `implicit` depends on its guess
 * and its residual in the same way.
 */
export interface Carried {
  readonly param: Value;
  readonly init: Operand;
  readonly next: Operand;
  readonly result: Value | undefined;
}

export function carriedBy(op: Op): Carried[] {
  if (op.params.length === 0) return [];
  const inits = op.operands.slice(op.operands.length - op.params.length);
  const nexts = op.regions.slice(op.kind === 'implicit' ? 0 : 1).flatMap((region) => region.yields);
  const states = op.kind === 'sweep' ? op.states : 0;
  return op.params.map((param, i) => ({
    param,
    init: at(inits, i),
    next: at(nexts, i),
    result: i < states ? undefined : op.results[i - states],
  }));
}

/** A loop or a sweep with only some of what it carries. */
export function keepCarried(op: Op, keep: (carried: Carried) => boolean): Op {
  const kept = carriedBy(op).filter(keep);
  if (kept.length === op.params.length && op.params.length > 0) return op;
  const states = kept.filter(({ result }) => !result);
  const others = kept.filter(({ result }) => result);
  const groups = op.kind === 'sweep' ? [states, others] : [others];
  return {
    ...op,
    ...(op.kind === 'sweep' ? { states: states.length } : {}),
    operands: [...op.operands.slice(0, op.operands.length - op.params.length), ...kept.map(({ init }) => init)],
    params: kept.map(({ param }) => param),
    results: kept.flatMap(({ result }) => result ?? []),
    regions: [
      regionOf(op),
      ...groups.map((group, i) => ({ ...regionOf(op, i + 1), yields: group.map(({ next }) => next) })),
    ],
  };
}
