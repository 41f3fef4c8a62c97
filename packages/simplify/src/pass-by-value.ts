import { at, binding, countUses, createBuilder, newValue, valueParameter } from '@kerngrad/ir';
import type { Builder, Call, Func, Leaf, Operand } from '@kerngrad/ir';
import type { Pattern } from './call-pattern';
import { leafName } from './cells';

/** A scalar of one of a pattern's objects. */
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

/** Of a list with one item per argument, those for the arguments that point into none of the objects. */
const passedAsIs = <T>({ objects }: Pattern, list: readonly T[]): T[] =>
  list.filter((_, i) => !objects.some((object) => object.arguments.has(i)));

/** Rebuilds the caller's objects round the callee's body, so that arguments that aliased still do. */
export function passByValue(callee: Func, pattern: Pattern, flatten: (func: Func) => Func): ByValue {
  const { objects } = pattern;
  const b = createBuilder(callee.location);
  const slots = objects.flatMap(({ leaves }, object) => leaves.map((leaf) => ({ object, leaf })));
  const names = objects.map((object) => at(callee.params, Math.min(...object.arguments.keys())).name);
  const incoming = slots.map(({ object, leaf }) => newValue(leaf.type, leafName(names[object], leaf.path)));
  const direct = passedAsIs(pattern, callee.params);
  const body = b.region(() => {
    const copies = objects.map(({ type }, i) => b.alloc(type, names[i]));
    const addresses = slots.map(({ object, leaf }) => b.leaf(at(copies, object), leaf.path));
    addresses.forEach((address, i) => b.store(address, at(incoming, i)));
    const params = callee.params.map(({ value }) => value);
    const args: Operand[] = [...params];
    objects.forEach((object, i) =>
      object.arguments.forEach((follow, k) => (args[k] = follow(b, at(copies, i), params))),
    );
    const results = b.splice(callee.body, binding(params, args));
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
  const isChanged = slots.map(
    ({ object, leaf }, i) => at(objects, object).isWritable(leaf) && whole.body.yields[own + i] !== incoming[i],
  );
  const trimmed = { ...whole.body, yields: whole.body.yields.filter((_, i) => i < own || isChanged[i - own]) };
  const uses = countUses(trimmed);
  const isRead = (_: unknown, i: number) => uses.has(at(incoming, i));
  return {
    func: { ...whole, params: [...direct, ...incoming.filter(isRead).map(valueParameter)], body: trimmed },
    inputs: slots.filter(isRead),
    outputs: slots.filter((_, i) => isChanged[i]),
  };
}

/** Loads the scalars, calls the copy in place of `call`, and stores what it changed. */
export function callByValue(b: Builder, call: Call, pattern: Pattern, { func, inputs, outputs }: ByValue): void {
  const addressOf = ({ object, leaf }: Slot) => at(pattern.objects, object).addressInCaller(b, leaf);
  const operands = [...passedAsIs(pattern, call.operands), ...inputs.map((slot) => b.load(addressOf(slot)))];
  const changed = outputs.map(({ leaf }) => newValue(leaf.type));
  b.add({ kind: 'call', callee: func.id, operands, results: [...call.results, ...changed] });
  outputs.forEach((slot, i) => b.store(addressOf(slot), at(changed, i)));
}
