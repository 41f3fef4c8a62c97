// The difference of an element and itself has no derivative, but its adjoint would add one term to that element's gradient
// with both signs. Near a pole, as for the pair of a body with itself, that term is large enough to wipe out the rest.
import { definerIn, isExternal, isPure, memoryOf, operationOf } from '@kerngrad/analysis';
import {
  FALSE,
  STOP_GRADIENT,
  TRUE,
  allOps,
  constant,
  contains,
  copyValue,
  createBuilder,
  derivativeType,
  functionById,
  inlineCalls,
  isConstant,
  isFloat,
  linearOperands,
  mapAdjoints,
  mapOps,
  operandOf,
  resultOf,
  withBody,
} from '@kerngrad/ir';
import type { Func, Module, Op, Operand } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { compare, gapsBetween, hasNoRoot, isMultipleOf, isStride, nonzeroAt } from './addresses';
import { findElements, type Element } from './elements';
import { createScratch, type Scratch } from './scratch';
import { hasPole, steepValues } from './steep';

/** The most operations that a callee may have, with its own callees, to be looked into. */
const MAX_INLINED = 500;

const isDifference = (op: Op) => operationOf(op) === 'sub' && isFloat(resultOf(op).type);

/** The function with the small callees inlined that take differences and write nothing. */
function withDifferencesInlined(module: Module, func: Func): Func {
  function isWorthIt(callee: string): boolean {
    const ops = allOps(functionById(module, callee).body);
    for (const op of ops) {
      if (ops.length > MAX_INLINED || op.kind === 'alloc' || op.kind === 'store') return false;
      if (op.kind === 'call') ops.push(...allOps(functionById(module, op.callee).body));
    }
    return ops.some(isDifference);
  }
  return withBody(
    func,
    inlineCalls(module, func, ({ callee }) => isWorthIt(callee)),
  );
}

type Pair = readonly [Element, Element];

/** Gives the ways in which the operands of a difference may be one element. */
function samePairsIn(module: Module, scratch: Scratch): (site: Op) => Pair[] {
  const { func } = scratch;
  const { pairsAt, isUnchanged } = findElements(module, scratch);

  function isSize(operand: Operand): boolean {
    const op = definerIn(func, operand);
    if (!op) return func.kind === 'kernel';
    if (op.kind === 'builtin') return op.variable === 'blockDim' || op.variable === 'gridDim';
    return op.regions.length === 0 && isPure(op) && op.operands.every(isSize);
  }

  const areApart = (a: Element, b: Element, site: Op) =>
    gapsBetween(scratch, a.address, b.address).some(
      (gap) =>
        hasNoRoot(gap) ||
        isStride(gap, isSize) ||
        (!gap.isZero && nonzeroAt(scratch, site).some((other) => isMultipleOf(gap, other))),
    );

  return (site) => pairsAt(site).filter(([a, b]) => !areApart(a, b, site) && isUnchanged(a.access, b.access));
}

const mayBeActive = (module: Module, func: Func, { access }: Element): boolean =>
  memoryOf(module, func)
    .placesOf(operandOf(access))
    .some((place) => !isExternal(place) || func.params.some(({ shadow }) => shadow?.of === place.root.name));

const testOf = (scratch: Scratch, pairs: readonly Pair[]): Operand =>
  pairs.reduce<Operand>((some, [first, second]) => {
    const same = compare(scratch, first.address, second.address);
    const conditions = [...new Set([...first.conditions, ...second.conditions])];
    return scratch.write((b) => b.or(some, conditions.reduce(b.and, same)));
  }, FALSE);

/** An unrolled loop leaves this. */
const isOfOneValue = (difference: Op) => operandOf(difference) === operandOf(difference, 1);

function stopIn(module: Module, start: Func): Func {
  if (!hasPole(module, start)) return start;
  const func = withDifferencesInlined(module, start);
  const steep = steepValues(module, func);
  const scratch = createScratch(func);
  const pairsAt = samePairsIn(module, scratch);
  const meetsPole = (op: Op) =>
    isDifference(op) && steep.has(resultOf(op)) && (isOfOneValue(op) || pairsAt(op).length > 0);
  if (!contains(func.body, meetsPole)) return start;

  // The large factor may multiply any other difference of the pair, such as that of two velocities.
  function sameAt(op: Op): Operand {
    if (isOfOneValue(op)) return TRUE;
    return testOf(
      scratch,
      pairsAt(op).filter(([element]) => mayBeActive(module, func, element)),
    );
  }
  const b = createBuilder(func.location);
  const body = mapOps(func.body, (op) => {
    const same = isDifference(op) ? sameAt(op) : FALSE;
    if (isConstant(same, false)) return op;
    b.location = op.location;
    const own = copyValue(resultOf(op));
    return b.block(() => {
      for (const each of scratch.opsFor(same)) b.keep({ ...each, location: op.location });
      b.keep({ ...op, results: [own] });
      // A factor fuses into the sums that follow, where a guard would put a branch round them.
      const type = derivativeType(own.type);
      const partial = b.select(same, constant(type, 0), constant(type, 1), 'distinct');
      const terms = [{ input: own, partial, guard: TRUE, operator: 'times' } as const];
      const value = b.math(STOP_GRADIENT, [own], own.type);
      b.add({ kind: 'linear', operands: linearOperands(value, terms), results: op.results });
    }).ops;
  });
  return body === func.body ? start : { ...func, body };
}

export const stopSelfDifferences: Pass = {
  name: 'stop-self-differences',
  description:
    'Gives no derivative to the difference of an element and itself, as for a body that is paired with itself',
  stage: 'primal',
  needs: ['companions'],
  required: true,
  run: (module) => mapAdjoints(module, (func) => stopIn(module, func)),
};
