import {
  allOps,
  at,
  contains,
  isValue,
  lookup,
  newValue,
  operandOf,
  regionOf,
  resultOf,
  substituted,
  undefinedOf,
  zeroOf,
} from '@kerngrad/ir';
import type { Func, Op, Operand, Region, Substitution, Value } from '@kerngrad/ir';
import { findCells, type Cell } from './cells';
import { nameValues } from './name-values';

/** Turns private scalars, structs and arrays with constant indices into SSA values, named after their variables. */
export function promote(func: Func): Func {
  if (!contains(func.body, (op) => op.kind === 'alloc' && op.space === 'private')) return func;
  const cells = findCells(func);
  if (!cells.any) return func;
  const current = new Map<Cell, Operand>();
  const replaced: Substitution = new Map();
  const use = (operand: Operand) => substituted(replaced, operand);
  const accessed = (op: Op) => (op.kind === 'load' || op.kind === 'store' ? cells.cellAt(operandOf(op)) : undefined);

  const names = new Map<Value, string>();

  /** The cells of enclosing objects that `op` assigns, at any depth. */
  const assignedIn = (op: Op) =>
    [...new Set(allOps(op).flatMap((inner) => (inner.kind === 'store' ? (accessed(inner) ?? []) : [])))].filter(
      (cell) => current.has(cell),
    );
  const read = (list: readonly Cell[]) => list.map((cell) => lookup(current, cell));
  const write = (list: readonly Cell[], values: readonly Operand[]) =>
    list.forEach((cell, i) => current.set(cell, at(values, i)));
  const fresh = (list: readonly Cell[]) => list.map(({ type, name }) => newValue(type, name));

  function visit(region: Region, assigned: readonly Cell[] = [], entry: readonly Operand[] = []): Region {
    write(assigned, entry);
    const ops = region.ops.flatMap(visitOp);
    return { ops, yields: [...region.yields.map(use), ...read(assigned)] };
  }

  function visitCompound(op: Op): Op {
    const assigned = assignedIn(op);
    const [before, operands, results] = [read(assigned), op.operands.map(use), fresh(assigned)];
    let changed: Op;
    if (op.kind === 'if') {
      changed = { ...op, operands, regions: op.regions.map((arm) => visit(arm, assigned, before)) };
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
    return { ...changed, results: [...op.results, ...results] };
  }

  function visitOp(op: Op): Op[] {
    if (op.regions.length) return [visitCompound(op)];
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
      return [{ ...op, operands: op.operands.map(use) }];
    }
    return [];
  }

  return { ...func, body: nameValues(visit(func.body), names) };
}
