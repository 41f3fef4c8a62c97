/**
 * As an iteration runs, its derivative converges by about the factor that its residual does. So the derivative is only good if
 * the residual was once far above its tolerance, however many iterations there were.
 */
import { closure, isPure } from '@kerngrad/analysis';
import {
  BOOL,
  FALSE,
  allOps,
  askIfActive,
  at,
  constant,
  int,
  isFloat,
  newValue,
  operandOf,
  regionOf,
  shortPlace,
} from '@kerngrad/ir';
import type { Builder, Loop, Op, Operand } from '@kerngrad/ir';
import { alsoCarrying, countingIterations } from './carry';
import type { Exit, SmallnessTest } from './exits';
import { isBinary, isPrimitive, type Iteration } from './iteration';
import { evaluate } from './slice';

/** How many times its tolerance a residual must have been. */
const FAR = 100;

/** Whether the value is a sum of squares, whose root has not been taken. */
function isSquared(iteration: Iteration, value: Operand): boolean {
  const partsOf = (each: Operand) => {
    const op = iteration.definerOf(each);
    if (op?.kind === 'load') return iteration.storedFloats;
    if (isPrimitive(op, 'fmax') || !(isPrimitive(op, 'sqrt', 'fabs') || isBinary(op, 'mul')))
      return [...iteration.dataOf(each), ...iteration.nextOf(each)];
    return [];
  };
  return [...closure([value], partsOf)]
    .map(iteration.definerOf)
    .some((op) => isBinary(op, 'mul') && operandOf(op) === operandOf(op, 1));
}

/** Whether the first iteration may find a number there that only serves to enter the loop. */
function mayBePlaceholder(iteration: Iteration, value: Operand): boolean {
  const op = iteration.definerOf(value);
  if (isPrimitive(op, 'sqrt') || isBinary(op, 'div')) return mayBePlaceholder(iteration, operandOf(op));
  return iteration.carried.has(value) || op?.kind === 'load';
}

/** Where a test can first be made, since it may itself wait for a least number of iterations. No operation means at the start. */
function placeOf(iteration: Iteration, compared: readonly Operand[], comparison: Op | undefined) {
  const body = allOps(regionOf(iteration.loop, 1));
  if (compared.some(iteration.isNested)) return { after: comparison, known: compared.filter(iteration.varies) };
  const isArithmetic = (value: Operand) => {
    const op = iteration.definerOf(value);
    return op !== undefined && (!body.includes(op) || (isPure(op) && op.regions.length === 0 && isFloat(value.type)));
  };
  const parts = closure(compared, (each) => (isArithmetic(each) ? iteration.inputsOf(each) : []));
  const known = [...parts].filter((each) => !isArithmetic(each) && iteration.varies(each));
  return { after: body.findLast((op) => op.results.some((each) => known.includes(each))), known };
}

/** The loop with one more result for each exit, which come last: whether what it tests was ever far from small. */
export function watchingProgress(b: Builder, iteration: Iteration, start: Loop, exits: readonly Exit[]): Loop {
  const loop = countingIterations(b, start);
  const watches = exits.map(({ tests, condition }) =>
    tests.flatMap(({ values: [value], bound }: SmallnessTest) =>
      value && bound ? { value, bound, ...placeOf(iteration, [value, bound], iteration.definerOf(condition)) } : [],
    ),
  );
  const step = (op: Op | undefined, current: readonly Operand[]) =>
    watches.map((own, i) =>
      own
        .filter(({ after }) => after?.results[0] === op?.results[0] && !after === !op)
        .map(({ value, bound, known }): Operand => {
          const now = evaluate(b, iteration, [value, bound], new Map(known.map((each) => [each, each])));
          const factor = constant(bound.type, isSquared(iteration, value) ? FAR ** 2 : FAR);
          const isFar = b.binary('gt', at(now, 0), b.binary('mul', factor, at(now, 1)));
          return mayBePlaceholder(iteration, value) ? b.and(isFar, b.binary('gt', at(loop.params, -1), int(0))) : isFar;
        })
        .reduce(b.or, at(current, i)),
    );
  return alsoCarrying(
    b,
    loop,
    exits.map(() => newValue(BOOL, 'was_far')),
    exits.map(() => FALSE),
    step,
    (current) => step(undefined, current),
  );
}

export function trapOnWarmStart(b: Builder, { location }: Loop, condition: Operand): void {
  const message =
    `kerngrad: the iteration at ${shortPlace(location)} began too near its tolerance for its derivative to converge: ` +
    'start it further away, or give it a least number of iterations that is enough and mark it #pragma kerngrad no-root';
  b.location = location;
  b.when(b.and(askIfActive(b), condition), () => b.add({ kind: 'trap', message }));
}
