import { memoryOf } from '@kerngrad/analysis';
import {
  SerialMap,
  at,
  carriedBy,
  copyOp,
  createBuilder,
  isValue,
  lookup,
  newValue,
  operandOf,
  outlineOf,
  regionOf,
  resultOf,
  sharedBytesParameter,
  substituted,
  suffixed,
  withActivity,
} from '@kerngrad/ir';
import type { Builder, Call, Func, Mode, Module, Op, Operand, Region, Substitution, Value } from '@kerngrad/ir';
import { demandShadows } from './shadow-demand';
import { allocateShadow, requireWholeBlock } from './shadow-memory';
import { SUFFIXES, shadowType } from './signature';
import type { Activity } from './solve';

/** A callee for one pattern of activity. Shadows of the pointers at `shadowed` follow its own parameters. */
export interface Specialisation {
  readonly id: string;
  readonly shadowed: readonly number[];
}

export interface Setting {
  readonly module: Module;
  readonly mode: Mode;
  readonly activity: Activity;
  /** The caller's shadows, by the pointer that defines the root. */
  readonly shadows: ReadonlyMap<Value, Value>;
  readonly specialise: (call: Call) => Specialisation;
  /** Adds what comes before the body, and returns the values that replace the parameters. */
  readonly enter: (b: Builder) => Substitution;
}

/** The body with its active values marked, and a shadow address computed beside every address of active memory. */
export function annotate(
  func: Func,
  { module, mode, activity, shadows: given, specialise, enter }: Setting,
): { body: Region; usedShadows: Value[] } {
  const memory = memoryOf(module, func);
  const ops = outlineOf(func.body);
  const hasActiveResult = (op: Op) => op.results.some(activity.isActive);
  function isActiveAccess(op: Op): boolean {
    if (op.kind === 'load') return hasActiveResult(op);
    if (op.kind === 'accumulate' && !activity.isActive(operandOf(op, 1))) return false;
    return (op.kind === 'store' || op.kind === 'accumulate') && memory.accessesOf(op).some(activity.hasShadow);
  }
  const calls = new Map(
    ops.flatMap((op) => (op.kind === 'call' && hasActiveResult(op) ? [[op, specialise(op)] as const] : [])),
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
  let replaced: Substitution = new SerialMap();
  const use = (operand: Operand) => substituted(replaced, operand);
  const shadowOf = (pointer: Operand) =>
    isValue(pointer) ? lookup(shadows, pointer) : { ...pointer, type: shadowType(pointer.type, mode) };
  const isDemanded = (value: Value) => demand.pointers.has(value);

  function define(value: Value): Value {
    if (!activity.isActive(value)) return value;
    const marked = withActivity(value, true);
    replaced.set(value, marked);
    return marked;
  }
  function defineShadow(pointer: Value): Value {
    const shadow = newValue(shadowType(pointer.type, mode), suffixed(pointer, SUFFIXES[mode]));
    shadows.set(pointer, shadow);
    return shadow;
  }

  function visit(region: Region, pointers: () => readonly Operand[] = () => []): Region {
    return b.region(() => {
      region.ops.forEach(visitOp);
      return [...region.yields.map(use), ...pointers().map(shadowOf)];
    });
  }

  function visitCompound(op: Op): void {
    const carried = carriedBy(op).filter(({ param }) => isDemanded(param));
    const chosen = op.kind === 'if' ? op.results.filter(isDemanded) : carried.flatMap(({ result }) => result ?? []);
    const operands = [...op.operands.map(use), ...carried.map(({ init }) => shadowOf(init))];
    const params = [...op.params.map(define), ...carried.map(({ param }) => defineShadow(param))];
    const regions =
      op.kind === 'if'
        ? op.regions.map((arm) => visit(arm, () => chosen.map((result) => at(arm.yields, op.results.indexOf(result)))))
        : [visit(regionOf(op)), visit(regionOf(op, 1), () => carried.map(({ next }) => next))];
    b.keep(copyOp(op, operands, [...op.results.map(define), ...chosen.map(defineShadow)], regions, params));
  }

  function addShadowPointer(op: Op): void {
    const pointer = resultOf(op);
    const operands = op.operands.map((operand) => (operand.type.kind === 'pointer' ? shadowOf(operand) : use(operand)));
    if (given.has(pointer)) {
      shadows.set(pointer, b.convert(lookup(given, pointer), shadowType(pointer.type, mode)));
    } else if (op.kind === 'alloc') {
      if (op.space === 'shared' && mode === 'reverse' && func.kind === 'device') requireWholeBlock(b, func);
      shadows.set(pointer, allocateShadow(b, op, pointer, mode, sharedBytesParameter(func)?.value));
    } else if (op.kind === 'load') {
      // A shadow struct has its primal's type, whose pointers may be to const.
      b.add({
        kind: 'convert',
        operands: [b.value({ kind: 'load', operands }, pointer.type)],
        results: [defineShadow(pointer)],
      });
    } else {
      b.keep({ ...op, operands, results: [defineShadow(pointer)] });
    }
  }

  function visitOp(op: Op): void {
    b.location = op.location;
    if (op.regions.length) return visitCompound(op);
    const special = op.kind === 'call' ? calls.get(op) : undefined;
    const extra = special?.shadowed ?? (isActiveAccess(op) ? [0] : []);
    const operands = op.operands.map(use).concat(extra.map((index) => shadowOf(operandOf(op, index))));
    b.keep(
      copyOp(special && op.kind === 'call' ? { ...op, callee: special.id } : op, operands, op.results.map(define)),
    );
    if (op.results.some(isDemanded)) addShadowPointer(op);
    if (demand.stores.has(op)) b.store(shadowOf(operandOf(op)), shadowOf(operandOf(op, 1)));
  }

  const start = b.block(() => (replaced = enter(b)));
  const { ops: rest, yields } = visit(func.body);
  return { body: { ops: [...start.ops, ...rest], yields }, usedShadows: [...given.keys()].filter(isDemanded) };
}
