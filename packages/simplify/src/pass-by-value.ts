import { definitionsIn } from '@kerngrad/analysis';
import {
  at,
  binding,
  cloneOp,
  countUses,
  createBuilder,
  isValue,
  leavesOf,
  newValue,
  operandOf,
  pointee,
  sizeOf,
  substituted,
  typeName,
  valueParameter,
} from '@kerngrad/ir';
import type { Builder, Call, Func, Leaf, Op, Operand, Substitution, Value } from '@kerngrad/ir';
import { constantOffset, leafName } from './cells';

const LARGEST_OBJECT_BYTES = 512;

/** A scalar of one of the caller's objects. */
interface Slot {
  readonly object: number;
  readonly leaf: Leaf;
}

/** A copy of a callee that takes and returns the scalars of the objects that its pointers pointed into. */
export interface ByValue {
  readonly func: Func;
  readonly inputs: readonly Slot[];
  readonly outputs: readonly Slot[];
}

/** How a call's arguments point into the caller's private objects. */
export interface Pattern {
  /** Equal for calls that can share a copy. */
  readonly key: string;
  readonly objects: readonly Value[];
  /** Per argument: the steps from its object to it, or undefined if it is passed as it is. */
  readonly steps: readonly (readonly Op[] | undefined)[];
}

export function patternOf(caller: Func, call: Call, owners: ReadonlyMap<Operand, Value>): Pattern | undefined {
  const objects = [...new Set(call.operands.flatMap((operand) => owners.get(operand) ?? []))];
  const isPlainData = (object: Value) =>
    sizeOf(pointee(object)) <= LARGEST_OBJECT_BYTES &&
    leavesOf(pointee(object)).every(({ type }) => type.kind !== 'pointer');
  function stepsTo(address: Operand): Op[] {
    const op = isValue(address) ? definitionsIn(caller).get(address) : undefined;
    return op && op.kind !== 'alloc' ? [...stepsTo(operandOf(op)), op] : [];
  }
  const steps = call.operands.map((operand) => (owners.has(operand) ? stepsTo(operand) : undefined));
  const isFixed = steps.every((list) => list?.every(({ operands }) => !operands.slice(1).some(isValue)) ?? true);
  if (!isFixed || !objects.every(isPlainData)) return undefined;
  const places = call.operands.map((operand) => {
    const object = owners.get(operand);
    return object ? `${objects.indexOf(object)}:${typeName(object.type)}+${constantOffset(caller, operand)}` : '';
  });
  return { key: `${call.callee}(${places.join()})`, objects, steps };
}

/** Rebuilds the caller's objects round the callee's body, so that arguments that aliased still do. */
export function passByValue(
  callee: Func,
  call: Call,
  pattern: Pattern,
  owners: ReadonlyMap<Operand, Value>,
  flatten: (func: Func) => Func,
): ByValue {
  const b = createBuilder(callee.location);
  const slots = pattern.objects.flatMap((object, i) => leavesOf(pointee(object)).map((leaf) => ({ object: i, leaf })));
  const names = pattern.objects.map(
    (object) =>
      at(
        callee.params,
        call.operands.findIndex((operand) => owners.get(operand) === object),
      ).name,
  );
  const incoming = slots.map(({ object, leaf }) => newValue(leaf.type, leafName(names[object], leaf.path)));
  const direct = callee.params.filter((_, i) => !pattern.steps[i]);
  const body = b.region(() => {
    const copies = pattern.objects.map((object, i) => b.alloc(pointee(object), names[i]));
    const addresses = slots.map(({ object, leaf }) => b.leaf(at(copies, object), leaf.path));
    addresses.forEach((address, i) => b.store(address, at(incoming, i)));
    const moved: Substitution = binding(pattern.objects, copies);
    for (const step of pattern.steps.flatMap((list) => list ?? [])) b.keep(cloneOp(step, moved));
    const args = callee.params.map(({ value }, i) =>
      pattern.steps[i] ? substituted(moved, at(call.operands, i)) : value,
    );
    const results = b.splice(
      callee.body,
      binding(
        callee.params.map(({ value }) => value),
        args,
      ),
    );
    return [...results, ...addresses.map((address) => b.load(address))];
  });
  const whole = flatten({
    ...callee,
    id: pattern.key,
    spelling: undefined,
    template: undefined,
    params: [...direct, ...incoming.map(valueParameter)],
    body,
  });

  const own = callee.body.yields.length;
  const isChanged = (i: number) => whole.body.yields[own + i] !== incoming[i];
  const trimmed = { ...whole.body, yields: whole.body.yields.filter((_, i) => i < own || isChanged(i - own)) };
  const uses = countUses(trimmed);
  const isRead = (_: unknown, i: number) => uses.has(at(incoming, i));
  return {
    func: { ...whole, params: [...direct, ...incoming.filter(isRead).map(valueParameter)], body: trimmed },
    inputs: slots.filter(isRead),
    outputs: slots.filter((_, i) => isChanged(i)),
  };
}

/** Loads the scalars, calls the copy in place of `call`, and stores what it changed. */
export function callByValue(
  b: Builder,
  call: Call,
  { objects, steps }: Pattern,
  { func, inputs, outputs }: ByValue,
): void {
  const addressOf = ({ object, leaf }: Slot) => b.leaf(at(objects, object), leaf.path);
  const operands = [...call.operands.filter((_, i) => !steps[i]), ...inputs.map((slot) => b.load(addressOf(slot)))];
  const changed = outputs.map(({ leaf }) => newValue(leaf.type));
  b.add({ kind: 'call', callee: func.id, operands, results: [...call.results, ...changed] });
  outputs.forEach((slot, i) => b.store(addressOf(slot), at(changed, i)));
}
