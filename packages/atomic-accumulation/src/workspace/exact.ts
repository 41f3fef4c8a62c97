import { isPrivate, isShared, memoryOf } from '@kerngrad/analysis';
import {
  BOOL,
  FALSE,
  TRUE,
  UNSIGNED,
  constant,
  createBuilder,
  mapOps,
  newValue,
  operandOf,
  pointee,
  resultOf,
  sameType,
  supportCall,
  withDecisions,
  zeroOf,
} from '@kerngrad/ir';
import type { Accumulate, Func, Module, Op, Operand, Value } from '@kerngrad/ir';
import type { Extent } from './arrays';
import { isContended, planExactParts, type ExactPart } from './exact-parts';
import { racingDimensions, refuseHazards, refuseOrder } from './hazards';
import { createPlanner, type Planned } from './plan';
import { EXACT } from './support/exact';
import { PLAN } from './support/plan';
import { SUMS } from './support/sums';

/** Sends each addition that threads contend for to an exact sum. An element's value is then its own plus that sum. */
export function sumExactly(module: Module, func: Func, extents: ReadonlyMap<Value, Extent>): Planned {
  refuseHazards(module, func);
  const memory = memoryOf(module, func);
  const planner = createPlanner(func, extents.values());
  const flat = racingDimensions(module, func);
  planner.addStep((host, call) => {
    const tests = flat.map(({ extent, axis }) => host.binary('eq', host.builtin(extent, axis), constant(UNSIGNED, 1)));
    if (tests.length > 0) call(PLAN, [tests.reduce<Operand>(host.and, TRUE)], 'plan_requires');
  });
  const first = createBuilder(func.location);
  let planned: ReturnType<typeof planExactParts> = { parts: [], decisions: [] };
  const prologue = first.block(() => (planned = planExactParts(module, func, extents, planner, first)));
  const b = createBuilder(func.location);

  const partsAt = (address: Operand) =>
    planned.parts.filter(
      ({ root, type }) =>
        sameType(type, pointee(address)) && memory.placesOf(address).some((place) => place.root === root),
    );

  /** The address says at run time which of the parts it is in. */
  function add(op: Accumulate, parts: readonly ExactPart[]): void {
    const address = operandOf(op);
    const asBefore = () => b.keep({ ...op, sharing: 'atomic' });
    const [only] = parts;
    if (!only) return asBefore();
    const lanesAgree = constant(BOOL, op.sharing !== 'atomic');
    const message = `kerngrad: ${func.name} adds outside the length that was given for ${only.root.name}`;
    const addTo = ([part, ...rest]: readonly ExactPart[]): void => {
      if (!part) return memory.placesOf(address).some(isPrivate) ? asBefore() : void b.add({ kind: 'trap', message });
      const operands = [part.sums, part.root.value, ...op.operands, lanesAgree];
      b.when(b.not(b.value(supportCall(EXACT, 'unknown', operands, 'add_exactly'), BOOL)), () => addTo(rest));
    };
    if (!only.isOptional) return addTo(parts);
    const isInUse = b.value(supportCall(SUMS, 'none', [only.sums], 'is_in_use'), BOOL);
    b.branch(
      isInUse,
      b.block(() => addTo(parts)),
      b.block(asBefore),
    );
  }

  /** A load or a take includes the exact sum, and a take or a store clears it. */
  function access(op: Op, parts: readonly ExactPart[]): void {
    const address = operandOf(op);
    const results = op.results.map(({ type }) => newValue(type));
    b.keep({ ...op, results });
    const total = parts.reduce<Operand>(
      (held, { sums, root }) => {
        const operands = [sums, root.value, address, held, op.kind === 'load' ? FALSE : TRUE];
        return b.value(supportCall(EXACT, 'unknown', operands, 'with_sum'), held.type);
      },
      results[0] ?? zeroOf(pointee(address)),
    );
    if (op.kind !== 'store') b.add({ kind: 'convert', operands: [total], results: [resultOf(op)] });
  }

  const { ops, yields } = mapOps(func.body, (op) => {
    b.location = op.location;
    if (op.kind === 'accumulate' && isContended(op)) {
      if (memory.placesOf(operandOf(op)).length === 0)
        refuseOrder(op, 'this sum, whose array is unknown', 'Add to an array that is a parameter');
      return b.block(() => add(op, partsAt(operandOf(op)))).ops;
    }
    const touches = ['load', 'store', 'take'].includes(op.kind) && memory.placesOf(operandOf(op)).some(isShared);
    const parts = touches ? partsAt(operandOf(op)) : [];
    return parts.length > 0 ? b.block(() => access(op, parts)).ops : op;
  });
  const { params, plan } = planner.finish();
  const kernel = { ...func, params, body: { ops: [...prologue.ops, ...ops], yields } };
  return { kernel: withDecisions(kernel, planned.decisions), plan };
}
