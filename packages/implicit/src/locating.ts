/** A search through a table or down a tree narrows a bracket too, but its result is a cell and no root. */
import { closure, definerIn, operationOf, usersIn } from '@kerngrad/analysis';
import { TRUE, at, constant, copyValue, isFloat, operandOf, sizeOf } from '@kerngrad/ir';
import type { Builder, Func, Operand } from '@kerngrad/ir';
import type { Bracket } from './brackets';
import type { ScalarEquation } from './residual';
import { addOptionalRoot, math } from './rewrite';
import type { Solution } from './solution';
import { bindsValues, isBinary, isPrimitive, type Iteration } from './iteration';

/** A cell this small, beside the numbers that the search began with, is a point. */
const NARROW = { double: 2 ** -26, narrower: 2 ** -18 };

/** What a search finds. `either` is a root if the bracket ends up narrow, and otherwise a cell. */
export type Finding = 'root' | 'cell' | 'either';

const isRounding = (iteration: Iteration, value: Operand) =>
  isPrimitive(iteration.definerOf(value), 'floor', 'ceil', 'trunc', 'round', 'rint', 'nearbyint');

/** The floats that are computed from these, outside loops. */
const productsIn = (func: Func, starts: readonly Operand[]) =>
  closure(starts, (value) =>
    usersIn(func)(value)
      .flatMap((op) =>
        op.kind === 'if'
          ? op.results.filter((_, i) => op.regions.some(({ yields }) => yields[i] === value))
          : bindsValues(op)
            ? []
            : op.results,
      )
      .filter(({ type }) => isFloat(type)),
  );

/** `func` is the function that holds the loop, with its calls inlined. */
export function findingOf(
  func: Func,
  iteration: Iteration,
  { ends, steps }: Bracket,
  equation: ScalarEquation | undefined,
): Finding {
  const resultsOf = (params: readonly Operand[]) =>
    params.flatMap((param) => iteration.carried.get(param)?.result ?? []);
  const fromEach = iteration.floats.map(({ param }) => productsIn(func, resultsOf([param])));
  const fromEnds = productsIn(func, resultsOf(ends));
  const differences = [...new Set(fromEach.flatMap((each) => [...each]))]
    .flatMap((value) => definerIn(func, value) ?? [])
    .filter((op) => operationOf(op) === 'sub');
  const comesFromOnly = (value: Operand, other: Operand) =>
    fromEach.some((each) => each.has(value) && !each.has(other));
  const widths = differences.filter(
    (op) => comesFromOnly(operandOf(op), operandOf(op, 1)) && comesFromOnly(operandOf(op, 1), operandOf(op)),
  );
  const dividesByWidth = [...productsIn(func, [...widths.flatMap((op) => op.results), ...resultsOf(steps)])].some(
    (value) =>
      usersIn(func)(value).some(
        (op) => operationOf(op) === 'rcp' || (operationOf(op) === 'div' && op.operands[1] === value),
      ),
  );
  if (!equation) return dividesByWidth ? 'cell' : 'root';

  const { trial, left, right } = at(equation.sites, 0);
  const smooth = closure([left, right], (each) =>
    each === trial || isRounding(iteration, each) ? [] : iteration.dataOf(each),
  );
  if (!smooth.has(trial) || isRounding(iteration, trial)) return 'cell';

  const between = [...smooth].filter((each) => each !== trial && iteration.varies(each)).map(iteration.definerOf);
  const isDirect = !iteration.varies(right) && between.every((op) => op?.kind === 'convert');
  const isAffine = between.every(
    (op) =>
      op?.kind === 'convert' ||
      isBinary(op, 'add', 'sub') ||
      (isBinary(op, 'mul') && !op.operands.every(iteration.varies)) ||
      (isBinary(op, 'div') && !iteration.varies(operandOf(op, 1))),
  );
  const isSought = (value: Operand) => value.kind === 'value' && !fromEnds.has(value) && (isDirect || value === right);
  const takesOffset = differences.some(
    ({ operands }) => operands.some(isSought) && operands.some((each) => fromEnds.has(each)),
  );
  if (isAffine && takesOffset) return 'cell';
  return isDirect || dividesByWidth ? 'either' : 'root';
}

/** Adds a search whose results have the root's derivative if its bracket ends up narrow, and else their own. */
export function addSearchForEither(
  b: Builder,
  iteration: Iteration,
  { ends, steps }: Bracket,
  solution: Solution,
): void {
  const loop = { ...iteration.loop, results: iteration.loop.results.map(copyValue) };
  b.keep(loop);
  const { type } = at(ends, 0);
  const finalOf = (param: Operand) =>
    b.convert(
      at(
        loop.results,
        loop.params.findIndex((each) => each === param),
      ),
      type,
    );
  const [end, other] = ends.map(finalOf);
  const width = end && other ? b.binary('sub', end, other) : steps.map(finalOf)[0];
  const tolerance = sizeOf(type) === 8 ? NARROW.double : NARROW.narrower;
  const reach = solution.starts
    .filter(({ kind }) => kind !== 'undefined')
    .reduce<Operand>(
      (most, start) => math(b, 'fmax', most, math(b, 'fabs', b.convert(start, type))),
      constant(type, 0),
    );
  const isNarrow = width
    ? b.binary('le', math(b, 'fabs', width), b.binary('mul', constant(type, tolerance), reach))
    : TRUE;
  addOptionalRoot(b, iteration, solution, loop.results, isNarrow, width ? 1e-2 : tolerance).forEach((value, i) =>
    b.add({ kind: 'convert', operands: [value], results: [at(iteration.loop.results, i)] }),
  );
}
