/** `if (fabs(r(guess)) < tolerance) return guess;` skips a solver, but what it returns is the root all the same. */
import { closure, definerIn, definitionsInside, isPure, operationOf, sliceOf } from '@kerngrad/analysis';
import {
  FALSE,
  allOps,
  at,
  cloneOp,
  contains,
  createBuilder,
  freeValues,
  isFloat,
  mapOps,
  newValue,
  operandOf,
  regionOf,
  sameType,
  withBody,
  withParts,
  type Implicit,
} from '@kerngrad/ir';
import type { Builder, Func, Op, Operand, Region, Substitution } from '@kerngrad/ir';
import { LARGEST_TOLERANCE } from './exits';
import { bindsValues } from './iteration';
import { addImplicit, withDerivativeOf } from './rewrite';

const isScalarEquation = (op: Op): op is Implicit => op.kind === 'implicit' && op.params.length === 1;

/** Whether a condition can have the value `holds` because a float is small, or equals another. */
function testsSmallness(func: Func, condition: Operand, holds: boolean): boolean {
  const op = definerIn(func, condition);
  if (op?.kind === 'unary') return testsSmallness(func, operandOf(op), !holds);
  if (op?.kind !== 'binary' || !isFloat(operandOf(op).type)) return false;
  if (op.operator === 'eq' || op.operator === 'ne') return holds === (op.operator === 'eq');
  const smaller = Number((op.operator === 'lt' || op.operator === 'le') !== holds);
  const bound = operandOf(op, 1 - smaller);
  const isLarge = bound.kind === 'constant' && Number(bound.value) > LARGEST_TOLERANCE;
  return operationOf(definerIn(func, operandOf(op, smaller))) === 'fabs' && !isLarge;
}

/** The values inside `ifOp` that have some of their derivative from the root. */
function estimatesOf(ifOp: Op, equation: Implicit): Set<Operand> {
  const ops = allOps(ifOp).filter((op) => !bindsValues(op));
  return closure<Operand>(equation.results, (value) =>
    ops.flatMap((op) =>
      op.results.filter(
        (result, i) =>
          isFloat(result.type) && (op.operands.includes(value) || op.regions.some(({ yields }) => yields[i] === value)),
      ),
    ),
  );
}

/** `value`, with the derivative of the equation's root if it is one. `slice` computes the equation's parameters. */
function asRoot(b: Builder, equation: Implicit, slice: readonly Op[], value: Operand): Operand {
  const copies: Substitution = new Map();
  for (const op of slice) b.keep(cloneOp(op, copies));
  const unknown = newValue(value.type);
  copies.set(at(equation.params, 0), unknown);
  const [root, isSolved = FALSE] = addImplicit(b, {
    unknowns: [unknown],
    guesses: [value],
    scale: value,
    tolerance: LARGEST_TOLERANCE,
    residuals: () => b.splice(regionOf(equation), copies),
    mayFail: true,
  });
  return root ? withDerivativeOf(b, value, root, isSolved) : value;
}

/** The branch at `side` of `ifOp`. What it leaves in place of the other's solution gets the root's derivative. */
function shortcutBranch(b: Builder, func: Func, ifOp: Op, side: number): Region {
  const branch = regionOf(ifOp, side);
  const other = regionOf(ifOp, 1 - side);
  const equation = allOps(other).findLast(isScalarEquation);
  if (!equation || contains(branch, bindsValues) || !testsSmallness(func, operandOf(ifOp), side === 0)) return branch;
  const body = regionOf(equation);
  const parameters = [...freeValues(body)].filter((value) => !definitionsInside(equation).has(value));
  const slice = sliceOf(ifOp, parameters, (op) => isPure(op) || op.kind === 'load');
  if (!slice) return branch;

  const estimates = estimatesOf(ifOp, equation);
  const storesEstimate = contains(other, (op) => op.kind === 'store' && estimates.has(operandOf(op, 1)));
  const treat = (value: Operand) =>
    value.kind !== 'undefined' && sameType(value.type, at(equation.params, 0).type)
      ? asRoot(b, equation, slice, value)
      : value;
  b.location = equation.location;
  return b.region(() => {
    for (const op of branch.ops)
      b.keep(op.kind === 'store' && storesEstimate ? withParts(op, op.operands.with(1, treat(operandOf(op, 1)))) : op);
    return branch.yields.map((value, i) => (estimates.has(at(other.yields, i)) ? treat(value) : value));
  });
}

export function solveShortcuts(func: Func): Func {
  if (!contains(func.body, isScalarEquation)) return func;
  const b = createBuilder(func.location);
  const body = mapOps(func.body, (op) =>
    op.kind === 'if'
      ? withParts(
          op,
          op.operands,
          op.results,
          op.regions.map((_, side) => shortcutBranch(b, func, op, side)),
        )
      : op,
  );
  return withBody(func, body);
}
