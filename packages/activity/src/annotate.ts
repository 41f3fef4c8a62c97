import { memoryOf } from '@kerngrad/analysis';
import {
  allOps,
  at,
  carriedBy,
  copyOp,
  createBuilder,
  isValue,
  lookup,
  newValue,
  operandOf,
  pointee,
  pointerTo,
  regionOf,
  resultOf,
  sameType,
  sharedBytesParameter,
  substituted,
  suffixed,
  widened,
  withActivity,
} from '@kerngrad/ir';
import type { Builder, Call, Func, Mode, Module, Op, Operand, Region, Substitution, Value } from '@kerngrad/ir';
import { shadowPointerType, stepInFlat } from './shadow-address';
import { demandShadows } from './shadow-demand';
import type { Layouts } from './shadow-layout';
import { allocateShadow, requireWholeBlock } from './shadow-memory';
import { SUFFIXES } from './signature';
import type { Activity } from './solve';

/** A callee for one pattern of activity. Shadows of the pointers at `shadowed` follow its own parameters. */
export interface Specialization {
  readonly id: string;
  readonly shadowed: readonly number[];
}

export interface Setting {
  readonly module: Module;
  readonly mode: Mode;
  readonly activity: Activity;
  /** The caller's shadows, by the pointer that defines the root. */
  readonly shadows: ReadonlyMap<Value, Value>;
  readonly layouts: Layouts;
  readonly specialize: (call: Call) => Specialization;
  /** Adds what comes before the body, and returns the values that replace the parameters. */
  readonly enter: (b: Builder) => Substitution;
}

/** The body with its active values marked, and a shadow address computed beside every address of active memory. */
export function annotate(
  func: Func,
  { module, mode, activity, shadows: given, layouts, specialize, enter }: Setting,
): { body: Region; usedShadows: Value[] } {
  const memory = memoryOf(module, func);
  const ops = allOps(func.body);
  const hasActiveResult = (op: Op) => op.results.some(activity.isActive);
  function isActiveAccess(op: Op): boolean {
    if (op.kind === 'load') return hasActiveResult(op);
    if (op.kind === 'accumulate' && !activity.isActive(operandOf(op, 1))) return false;
    return (op.kind === 'store' || op.kind === 'accumulate') && memory.accessesOf(op).some(activity.hasShadow);
  }
  const calls = new Map(
    ops.flatMap((op) => (op.kind === 'call' && hasActiveResult(op) ? [[op, specialize(op)] as const] : [])),
  );
  const uses = [
    ...ops.filter(isActiveAccess).map((op) => [operandOf(op), op.location] as const),
    ...[...calls].flatMap(([op, { shadowed }]) =>
      shadowed.map((index) => [operandOf(op, index), op.location] as const),
    ),
  ];
  const demand = demandShadows(module, func, uses, (root) => given.has(root));

  const b = createBuilder(func.location);
  const shadows = new Map<Value, Operand>(given);
  let replaced: Substitution = new Map();
  const use = (operand: Operand) => substituted(replaced, operand);
  const layoutOf = (pointer: Operand) => layouts.at(pointer, b.location);
  const typeOf = (pointer: Operand) => shadowPointerType(pointer, mode, layoutOf(pointer));
  /** The shadow of `pointer`, in the type that the shadow of `like` has. */
  const shadowOf = (pointer: Operand, like = pointer) =>
    isValue(pointer) ? b.convert(lookup(shadows, pointer), typeOf(like)) : { ...pointer, type: typeOf(like) };
  /** Where the shadow of the one number or pointer at `pointer` is. */
  const cellOf = (pointer: Operand) =>
    layoutOf(pointer) === 'flat'
      ? b.convert(shadowOf(pointer), pointerTo(widened(pointee(pointer))))
      : shadowOf(pointer);
  const isDemanded = (value: Value) => demand.pointers.has(value);

  function define(value: Value): Value {
    if (!activity.isActive(value)) return value;
    const marked = withActivity(value, true);
    replaced.set(value, marked);
    return marked;
  }
  function defineShadow(pointer: Value): Value {
    const shadow = newValue(typeOf(pointer), suffixed(pointer, SUFFIXES[mode]));
    shadows.set(pointer, shadow);
    return shadow;
  }

  function visit(region: Region, pointers: () => readonly Operand[] = () => []): Region {
    return b.region(() => {
      region.ops.forEach(visitOp);
      return [...region.yields.map(use), ...pointers()];
    });
  }

  function visitCompound(op: Op): void {
    const carried = carriedBy(op).filter(({ param }) => isDemanded(param));
    const chosen = op.kind === 'if' ? op.results.filter(isDemanded) : carried.flatMap(({ result }) => result ?? []);
    const operands = [...op.operands.map(use), ...carried.map(({ init, param }) => shadowOf(init, param))];
    const params = [...op.params.map(define), ...carried.map(({ param }) => defineShadow(param))];
    const yieldedBy = (branch: Region) =>
      chosen.map((result) => shadowOf(at(branch.yields, op.results.indexOf(result)), result));
    const regions =
      op.kind === 'loop'
        ? [visit(regionOf(op)), visit(regionOf(op, 1), () => carried.map(({ next, param }) => shadowOf(next, param)))]
        : op.regions.map((branch) => visit(branch, () => yieldedBy(branch)));
    b.keep(copyOp(op, operands, [...op.results.map(define), ...chosen.map(defineShadow)], regions, params));
  }

  function addShadowPointer(op: Op): void {
    const pointer = resultOf(op);
    const copyFrom = (source: Operand) =>
      b.add({ kind: 'convert', operands: [source], results: [defineShadow(pointer)] });
    const isStep = op.kind === 'offset' || op.kind === 'element' || op.kind === 'member';
    if (op.kind === 'convert') layouts.checkCast(op);
    if (given.has(pointer)) {
      shadows.set(pointer, b.convert(lookup(given, pointer), typeOf(pointer)));
    } else if (op.kind === 'alloc') {
      if (op.space === 'shared' && mode === 'reverse' && func.kind === 'device') requireWholeBlock(b, func);
      shadows.set(pointer, allocateShadow(b, op, mode, layoutOf(pointer), sharedBytesParameter(func)?.value));
    } else if (op.kind === 'load') {
      // The pointers in a shadow struct may be to const, as its primal's are.
      const cell = cellOf(operandOf(op));
      const type = sameType(pointee(cell), pointer.type) ? pointer.type : widened(pointer.type);
      copyFrom(b.value({ kind: 'load', operands: [cell] }, type));
    } else if (isStep && layoutOf(operandOf(op)) === 'flat') {
      copyFrom(stepInFlat(b, op, shadowOf(operandOf(op)), op.operands.map(use)[1]));
    } else if (op.kind === 'member' && pointee(shadowOf(operandOf(op))).kind !== 'struct') {
      // The shadow of a wrapper such as at::Half is the number itself.
      copyFrom(shadowOf(operandOf(op)));
    } else {
      const shadowOperand = (operand: Operand) => shadowOf(operand, op.kind === 'select' ? pointer : operand);
      const operands = op.operands.map((each) => (each.type.kind === 'pointer' ? shadowOperand(each) : use(each)));
      b.keep({ ...op, operands, results: [defineShadow(pointer)] });
    }
  }

  function storeShadowPointer(op: Op): void {
    const cell = cellOf(operandOf(op));
    b.store(cell, b.convert(shadowOf(operandOf(op, 1)), pointee(cell)));
  }

  function visitOp(op: Op): void {
    b.location = op.location;
    if (op.regions.length) return visitCompound(op);
    const special = op.kind === 'call' ? calls.get(op) : undefined;
    const extra = special
      ? special.shadowed.map((index) => shadowOf(operandOf(op, index)))
      : isActiveAccess(op)
        ? [cellOf(operandOf(op))]
        : [];
    const operands = op.operands.map(use).concat(extra);
    b.keep(
      copyOp(special && op.kind === 'call' ? { ...op, callee: special.id } : op, operands, op.results.map(define)),
    );
    if (op.results.some(isDemanded)) addShadowPointer(op);
    if (demand.stores.has(op)) storeShadowPointer(op);
  }

  const start = b.block(() => (replaced = enter(b)));
  const { ops: rest, yields } = visit(func.body);
  return { body: { ops: [...start.ops, ...rest], yields }, usedShadows: [...given.keys()].filter(isDemanded) };
}
