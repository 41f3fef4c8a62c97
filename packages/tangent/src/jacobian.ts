import {
  TRUE,
  allOps,
  at,
  carriedBy,
  constant,
  derivativeType,
  freeValues,
  isActive,
  linearOperands,
} from '@kerngrad/ir';
import type { Op, Operand, Value } from '@kerngrad/ir';
import { createTransform, type Context, type Direction } from './transform';

/** The active values inside `loop` that depend on `input`. */
function reachedFrom(loop: Op, input: Value): Set<Operand> {
  const reached = new Set<Operand>([input]);
  const ops = allOps(loop);
  for (let size = 0; size !== reached.size;) {
    size = reached.size;
    for (const op of ops) {
      for (const { param, init, next, result } of carriedBy(op)) {
        if (reached.has(init) || reached.has(next)) reached.add(param).add(result ?? param);
      }
      op.results.forEach((result, i) => {
        const sources =
          op.kind === 'if' ? op.regions.map(({ yields }) => at(yields, i)) : op.kind === 'loop' ? [] : op.operands;
        if (sources.some((source) => reached.has(source))) reached.add(result);
      });
    }
  }
  return reached;
}

/** The direction that gives the partial derivatives by `input` inside a loop. */
export function directionOf(loop: Op, input: Value): Direction {
  const reached = reachedFrom(loop, input);
  return {
    suffix: input.name ? `_by_${input.name}` : '_d',
    tangents: new Map([[input, constant(derivativeType(input.type), 1)]]),
    reaches: (value) => reached.has(value),
  };
}

/**
 * Carries a tangent per active input through a loop, and leaves its results as linear functions of those inputs.
 * The adjoint then applies that small Jacobian, and never reverses the loop.
 */
export function forwardThroughLoop(context: Context, loop: Op): void {
  const inputs = [...freeValues(loop)].filter(isActive);
  const directions = inputs.map((input) => directionOf(loop, input));
  const primals = createTransform(context, directions).visit({ ops: [loop], yields: loop.results });
  loop.results.forEach((result, i) => {
    const terms = inputs.flatMap((input, k) => {
      const slope = at(directions, k).tangents.get(result);
      return slope ? [{ input, slope, guard: TRUE }] : [];
    });
    context.b.add({
      kind: result.active ? 'linear' : 'convert',
      operands: linearOperands(at(primals, i), terms),
      results: [result],
    });
  });
}
