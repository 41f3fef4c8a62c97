import { isPure, isRepeatable, memoryOf } from '@kerngrad/analysis';
import {
  BOOL,
  FALSE,
  TRUE,
  at,
  binding,
  carriedBy,
  copyOp,
  isComparison,
  isConstant,
  isValue,
  keepCarried,
  makeOp,
  mapRegions,
  mapShared,
  newValue,
  operandOf,
  regionOf,
  resultOf,
  sameOperand,
  shadowOf,
  substitute,
  substituted,
  withBody,
  withOps,
  withParts,
} from '@kerngrad/ir';
import type { Func, Module, Op, OpSpec, Operand, Region, Substitution, Type, Value } from '@kerngrad/ir';
import { isLookedThrough, simplifyPure, simplifySelect, type Algebra } from './identities';
import { forget, remember, type KnownMemory } from './known-memory';
import { nameValues } from './name-values';
import { createValueTable } from './value-table';

/** Two `if`s in a row on one condition, as one. */
function joinBranches(first: Op, second: Op): Op {
  const regions = first.regions.map((branch, i) => {
    const rest = substitute(regionOf(second, i), binding(first.results, branch.yields));
    return { ops: [...branch.ops, ...rest.ops], yields: [...branch.yields, ...rest.yields] };
  });
  return { ...first, regions, results: [...first.results, ...second.results] };
}

const FARTHEST_JOIN = 32;

/** The index of the last `if`, if it is on this condition and can move past the arithmetic that follows it. */
function joinableBranch(ops: readonly Op[], condition: Operand): number {
  const earliest = Math.max(0, ops.length - FARTHEST_JOIN);
  let index = ops.length - 1;
  while (index > earliest && isPure(at(ops, index))) index--;
  const ifOp = ops[index];
  if (ifOp?.kind !== 'if' || operandOf(ifOp) !== condition) return -1;
  const isNeeded = ops
    .slice(index + 1)
    .some(({ operands }) => ifOp.results.some((result) => operands.includes(result)));
  return isNeeded ? -1 : index;
}

/** Constant folding, value numbering, forwarding of stored values, and removal of trivial control flow. */
export function fold(module: Module, func: Func): Func {
  const memory = memoryOf(module, func);
  const table = createValueTable();
  const replaced: Substitution = new Map();
  const conditions: Substitution = new Map();
  const definers = new Map<Operand, Op>();
  const names = new Map<Value, string>();
  let known: KnownMemory = new Map();
  let ops: Op[] = [];
  let { location } = func;

  function use(operand: Operand): Operand {
    const replacement = substituted(replaced, operand);
    return conditions.size > 0 ? substituted(conditions, replacement) : replacement;
  }
  function replace(values: readonly Value[], by: readonly Operand[]): void {
    if (values === by) return;
    for (let i = 0; i < values.length; i++) {
      const value = at(values, i);
      const other = at(by, i);
      replaced.set(value, other);
      if (value.name && isValue(other) && !other.name && !names.has(other)) names.set(other, value.name);
    }
  }

  function append(op: Op): readonly Operand[] {
    ops.push(op);
    if (isLookedThrough(op)) definers.set(resultOf(op), op);
    return op.results;
  }

  const build = (spec: OpSpec, type: Type) =>
    at(emitRepeatable(makeOp({ ...spec, results: [newValue(type)] }, location)), 0);
  const algebra: Algebra = {
    definerOf: (operand) => definers.get(operand),
    unary: (operator, a) => build({ kind: 'unary', operator, operands: [a] }, a.type),
    binary: (operator, a, b) =>
      build({ kind: 'binary', operator, operands: [a, b] }, isComparison(operator) ? BOOL : a.type),
  };

  function emitRepeatable(op: Op): readonly Operand[] {
    location = op.location;
    const mayChange = isPure(op) && op.results.length === 1 && !resultOf(op).active;
    const simpler = mayChange ? simplifyPure(op, algebra) : undefined;
    return simpler ? [simpler] : (table.findOrAdd(op) ?? append(op));
  }

  function visit(region: Region, condition?: Operand, holds?: boolean): Region {
    const outer = { ops, known };
    ops = [];
    known = new Map(known);
    const assumes = condition && isValue(condition) ? condition : undefined;
    if (assumes) conditions.set(assumes, holds ? TRUE : FALSE);
    const yields = table.scoped(() => inline(region));
    if (assumes) conditions.delete(assumes);
    const folded = withOps(region, ops, yields);
    ({ ops, known } = outer);
    return folded;
  }

  function inline(region: Region): readonly Operand[] {
    region.ops.forEach(visitOp);
    return mapShared(region.yields, use);
  }

  function visitBranch(op: Op): void {
    let condition = use(operandOf(op));
    if (!isValue(condition)) return replace(op.results, inline(regionOf(op, isConstant(condition, true) ? 0 : 1)));
    let branches = op.regions.map((branch, i) => visit(branch, condition, i === 0));
    forget(known, func, memory, op);
    location = op.location;
    if (at(branches, 0).ops.length === 0 && at(branches, 1).ops.length > 0)
      [condition, branches] = [algebra.unary('not', condition), branches.toReversed()];
    const local = new Set<Operand>();
    for (const branch of branches)
      for (const { results } of branch.ops) for (const result of results) local.add(result);
    const isEmpty = branches.every((branch) => branch.ops.length === 0);
    const stays = op.results.map((result, i) => {
      const a = at(at(branches, 0).yields, i);
      const b = at(at(branches, 1).yields, i);
      if (local.has(a) || local.has(b)) return true;
      const simpler = isEmpty
        ? at(emitRepeatable(makeOp({ kind: 'select', operands: [condition, a, b], results: [result] }, op.location)), 0)
        : a.kind === b.kind || a.kind === 'undefined' || b.kind === 'undefined'
          ? simplifySelect(condition, a, b, algebra)
          : undefined;
      if (simpler) replaced.set(result, simpler);
      return !simpler;
    });
    if (isEmpty) return;
    const staying = <T>(list: readonly T[]) => list.filter((_, i) => stays[i]);
    const regions = branches.map((branch) => withOps(branch, branch.ops, staying(branch.yields)));
    const ifOp = withParts(op, [condition], staying(op.results), regions);
    const index = joinableBranch(ops, condition);
    append(index < 0 ? ifOp : joinBranches(at(ops.splice(index, 1), 0), ifOp));
  }

  function visitLoop(op: Op): void {
    const changing = keepCarried(op, ({ param, init, next, result }) => {
      if (next !== param && !sameOperand(next, init)) return true;
      for (const value of result ? [param, result] : [param]) replaced.set(value, use(init));
      return false;
    });
    forget(known, func, memory, op);
    const loop = mapRegions(withParts(changing, changing.operands.map(use)), (region) => visit(region));
    if (!isConstant(at(regionOf(loop).yields, 0), false)) append(loop);
    else for (const { init, result } of carriedBy(loop)) if (result) replaced.set(result, init);
  }

  function visitOp(original: Op): void {
    const { kind, operands, regions } = original;
    if (regions.length) return kind === 'if' ? visitBranch(original) : visitLoop(original);
    const used = mapShared(operands, use);
    const op = used === operands ? original : copyOp(original, used);
    if (isRepeatable(original, memory) && !(op.kind === 'call' && op.results.length === 0))
      return replace(op.results, emitRepeatable(op));
    const plain = (op.kind === 'load' || op.kind === 'store') && !shadowOf(op);
    const fact = plain && op.kind === 'load' ? known.get(operandOf(op)) : undefined;
    if (fact) return replace(op.results, [fact.value]);
    forget(known, func, memory, original);
    append(op);
    if (plain) remember(known, func, memory, operandOf(original), operandOf(op), op.results[0] ?? operandOf(op, 1));
  }

  return withBody(func, nameValues(visit(func.body), names));
}
