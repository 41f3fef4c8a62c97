// WGSL has no pointer that a program can compute with, so each one must be traced to the arrays that it may point into.
import { isPointer, isVolatile, pointerOpsIn } from '@kerngrad/analysis';
import { at, carriedBy, fieldOffsets, invariant, operandOf, pointee, refuse, resultOf, sizeOf } from '@kerngrad/ir';
import type { Alloc, Func, Member, Op, Operand, Value } from '@kerngrad/ir';
import { isUniformLoad } from '@kerngrad/portable';

/** A parameter's array, or an allocation. */
export interface Root {
  readonly value: Value;
  readonly alloc: Alloc | undefined;
  /** Tells it from the others while the kernel runs. The null pointer's is 0. */
  readonly tag: number;
  readonly accesses: Op[];
}

export interface Roots {
  readonly all: readonly Root[];
  readonly of: (pointer: Operand) => readonly Root[];
  /** The bytes that a pointer's index counts. Every step and access that it may meet is a whole number of them. */
  readonly unitOf: (pointer: Operand) => number;
}

export const isAccess = (op: Op): boolean =>
  ['load', 'store', 'accumulate', 'atomic'].includes(op.kind) || isUniformLoad(op);

export function offsetOf(op: Member): number {
  const struct = pointee(operandOf(op));
  invariant(struct.kind === 'struct', 'member of a non-struct');
  return at(
    fieldOffsets(struct),
    struct.fields.findIndex(({ name }) => name === op.field),
  );
}

/** The bytes that an operation moves an address by, or a divisor of them, or the bytes that it accesses. */
function stepOf(op: Op): number {
  if (op.kind === 'member') return offsetOf(op);
  if (op.kind === 'offset' || op.kind === 'element') return sizeOf(pointee(resultOf(op)));
  return isAccess(op) ? sizeOf(pointee(operandOf(op))) : 0;
}

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

function trace(func: Func, all: readonly Root[]): (pointer: Operand) => readonly Root[] {
  const sets = new Map<Operand | Root, Set<Root>>(all.map((root) => [root.value, new Set([root])]));
  const of = (holder: Operand | Root) => [...(sets.get(holder) ?? [])];
  let isSettled = false;

  /** A root holds the pointers that are stored in it. */
  function flow(from: Operand | Root, to: Operand | Root | undefined): void {
    if (!to) return;
    const set = sets.get(to) ?? new Set();
    const before = set.size;
    for (const root of of(from)) set.add(root);
    sets.set(to, set);
    isSettled &&= set.size === before;
  }

  function visit(op: Op): void {
    const [result] = op.results;
    if (op.kind === 'if') op.regions.forEach(({ yields }) => yields.forEach((each, i) => flow(each, op.results[i])));
    else if (op.kind === 'loop')
      for (const { param, init, next, result: last } of carriedBy(op)) {
        flow(init, param);
        flow(next, param);
        flow(param, last);
      }
    else if (op.kind === 'store') for (const root of of(operandOf(op))) flow(operandOf(op, 1), root);
    else if (!result || !isPointer(result)) return;
    else if (op.kind === 'load') for (const root of of(operandOf(op))) flow(root, result);
    else for (const operand of op.operands) flow(operand, result);
  }

  while (!isSettled) {
    isSettled = true;
    pointerOpsIn(func).forEach(visit);
  }
  return of;
}

function checkTraceable(op: Op, roots: readonly Root[]): void {
  const [first] = op.operands;
  const givesPointer = op.results.some(isPointer);
  if (op.kind === 'convert' && givesPointer && first?.kind === 'value' && !isPointer(first))
    refuse(op.location, 'WGSL cannot make a pointer from an integer', 'Add an index to the array.');
  const storesPointer = (each: Op) => each.kind === 'store' && isPointer(operandOf(each, 1));
  for (const { alloc, accesses, value } of isAccess(op) ? roots : []) {
    if ((givesPointer || storesPointer(op)) && !(alloc && accesses.some(storesPointer)))
      refuse(
        op.location,
        `'${value.name}' holds pointers, which a WGSL buffer cannot`,
        'Pass each array as a parameter, or in a struct by value.',
      );
    if (first && isVolatile(first) && alloc?.space !== 'private')
      refuse(
        op.location,
        `'${value.name}' is volatile, and WGSL orders the accesses of threads only at barriers`,
        'Remove volatile, and put __syncwarp() or __syncthreads() between a store and the loads of other threads.',
      );
  }
}

export function rootsIn(func: Func): Roots {
  const ops = pointerOpsIn(func);
  const objects = [
    ...func.params.flatMap(({ value }) => (isPointer(value) ? { value, alloc: undefined } : [])),
    ...ops.flatMap((op) => (op.kind === 'alloc' ? { value: resultOf(op), alloc: op } : [])),
  ];
  const all = objects.map((object, i): Root => ({ ...object, tag: i + 1, accesses: [] }));
  const of = trace(func, all);

  // Arrays that one pointer may point into count in one unit.
  const groups = new Map(all.map((root) => [root, { unit: 0, members: [root] }]));
  const groupOf = (pointer: Operand) => of(pointer).flatMap((root) => groups.get(root) ?? []);
  for (const pointer of ops.flatMap((op) => [...op.params, ...op.results])) {
    const joined = new Set(groupOf(pointer));
    const whole = { unit: 0, members: [...joined].flatMap(({ members }) => members) };
    if (joined.size > 1) for (const root of whole.members) groups.set(root, whole);
  }
  for (const op of ops) {
    const [pointer] = op.operands;
    const [group] = pointer ? groupOf(pointer) : [];
    if (group) group.unit = gcd(group.unit, stepOf(op));
    if (pointer && isAccess(op)) for (const root of of(pointer)) root.accesses.push(op);
  }
  for (const op of ops) checkTraceable(op, op.operands[0] ? of(op.operands[0]) : []);
  return { all, of, unitOf: (pointer) => groupOf(pointer)[0]?.unit || 1 };
}
