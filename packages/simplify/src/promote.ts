import {
  allOps,
  asFollower,
  at,
  isValue,
  lookup,
  mapShared,
  newValue,
  operandOf,
  regionOf,
  resultOf,
  substituted,
  undefinedOf,
  withOps,
  withParts,
  zeroOf,
} from '@kerngrad/ir';
import type { Func, Op, Operand, Region, Substitution, Value } from '@kerngrad/ir';
import { findCells, type Cell, type Cells } from './cells';
import { nameValues } from './name-values';

/** Turns private scalars, structs and arrays with constant indices into SSA values, named after their variables. */
export function promote(func: Func): Func {
  const cells = findCells(func);
  return cells ? promoteCells(func, cells) : func;
}

function promoteCells(func: Func, cells: Cells): Func {
  const current = new Map<Cell, Operand>();
  const replaced: Substitution = new Map();
  const use = (operand: Operand) => substituted(replaced, operand);
  const accessed = (op: Op) => (op.kind === 'load' || op.kind === 'store' ? cells.cellAt(operandOf(op)) : undefined);

  const names = new Map<Value, string>();

  /** The cells of enclosing objects that `op` assigns, at any depth. */
  function assignedIn(op: Op): Cell[] {
    const assigned = new Set<Cell>();
    for (const inner of allOps(op)) {
      const cell = inner.kind === 'store' ? accessed(inner) : undefined;
      if (cell && current.has(cell)) assigned.add(cell);
    }
    return [...assigned];
  }
  const read = (list: readonly Cell[]) => list.map((cell) => lookup(current, cell));
  const write = (list: readonly Cell[], values: readonly Operand[]) =>
    list.forEach((cell, i) => current.set(cell, at(values, i)));
  const fresh = (list: readonly Cell[]) =>
    list.map(({ type, name, followsMemory }) =>
      followsMemory ? asFollower(newValue(type, name)) : newValue(type, name),
    );

  function visit(region: Region, assigned: readonly Cell[] = [], entry: readonly Operand[] = []): Region {
    write(assigned, entry);
    const ops = region.ops.map(visitOp).filter((op) => op !== undefined);
    return withOps(region, ops, [...region.yields.map(use), ...read(assigned)]);
  }

  function visitCompound(op: Op): Op {
    const assigned = assignedIn(op);
    const before = read(assigned);
    const operands = op.operands.map(use);
    const results = fresh(assigned);
    let changed: Op;
    if (op.kind === 'if') {
      const branches = op.regions.map((branch) => visit(branch, assigned, before));
      changed = withParts(op, operands, op.results, branches);
    } else {
      const params = fresh(assigned);
      write(assigned, params);
      const regions = [
        ...op.regions.slice(0, -1).map((region) => visit(region)),
        visit(regionOf(op, -1), assigned, params),
      ];
      changed = { ...op, operands: [...operands, ...before], params: [...op.params, ...params], regions };
    }
    write(assigned, results);
    return withParts(changed, changed.operands, [...op.results, ...results]);
  }

  function visitOp(op: Op): Op | undefined {
    if (op.regions.length) return visitCompound(op);
    const cell = accessed(op);
    if (op.kind === 'alloc' && cells.isSplit(resultOf(op))) {
      for (const each of cells.cellsOf(resultOf(op)))
        current.set(each, op.zeroed ? zeroOf(each.type) : undefinedOf(each.type));
    } else if (cell && op.kind === 'load') {
      replaced.set(resultOf(op), lookup(current, cell));
    } else if (cell) {
      const value = use(operandOf(op, 1));
      current.set(cell, value);
      if (cell.name && isValue(value) && !value.name && !names.has(value)) names.set(value, cell.name);
    } else if (!op.results.some(cells.isSplit)) {
      return withParts(op, mapShared(op.operands, use));
    }
    return undefined;
  }

  return { ...func, body: nameValues(visit(func.body), names) };
}
