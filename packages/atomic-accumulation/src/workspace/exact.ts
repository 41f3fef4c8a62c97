import { isPrivate, isShared, memoryOf } from '@kerngrad/analysis';
import {
  BOOL,
  FALSE,
  TRUE,
  UNSIGNED,
  constant,
  createBuilder,
  intrinsic,
  mapOps,
  newValue,
  operandOf,
  pointee,
  resultOf,
  sameType,
  withDecisions,
  zeroOf,
} from '@kerngrad/ir';
import type { Accumulate, Func, Module, Op, Operand, Target, Value } from '@kerngrad/ir';
import type { Extent } from './arrays';
import { isContended, planExactParts, type ExactPart } from './exact-parts';
import { racingDimensions, refuseHazards, refuseOrder } from './hazards';
import type { LaunchFact } from './launch-facts';
import { takingParts, type Planned } from './parts';

/** Sends each addition that threads contend for to an exact sum. An element's value is then its own plus that sum. */
export function sumExactly(module: Module, func: Func, extents: ReadonlyMap<Value, Extent>, target: Target): Planned {
  refuseHazards(module, func);
  const memory = memoryOf(module, func);
  const racing = racingDimensions(module, func).map(
    ({ extent, axis }): LaunchFact =>
      (host) =>
        host.binary('eq', host.builtin(extent, axis), constant(UNSIGNED, 1)),
  );
  const planned = planExactParts(module, func, extents, target);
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
      b.when(b.not(b.value(intrinsic('add_exactly', operands), BOOL)), () => addTo(rest));
    };
    if (!only.isOptional) return addTo(parts);
    const isInUse = b.value(intrinsic('is_in_use', [only.sums]), BOOL);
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
        return b.value(intrinsic('with_sum', operands), held.type);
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
  const kernel = takingParts({ ...func, body: { ops: [...planned.prologue, ...ops], yields } }, planned.inWorkspace);
  return {
    kernel: withDecisions(kernel, planned.decisions),
    parts: planned.inWorkspace,
    requirements: [...racing, ...planned.requirements],
  };
}
