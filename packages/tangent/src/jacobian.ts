import {
  TRUE,
  allOps,
  applyPartial,
  at,
  carriedBy,
  constant,
  derivativeType,
  freeValues,
  isActive,
  isConstant,
  linearOperands,
  termsOf,
} from '@kerngrad/ir';
import type { Linear, Op, Operand, Term, Value } from '@kerngrad/ir';
import { createTransform, type Context, type Direction } from './transform';

/** The active values inside `loop` that depend on `inputs`. */
function reachedFrom(loop: Op, inputs: Iterable<Operand>): Set<Operand> {
  const reached = new Set(inputs);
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
export function directionOf(loop: Op, input: Value, starts: readonly (readonly [Value, Operand])[] = []): Direction {
  const tangents = new Map<Operand, Operand>([[input, constant(derivativeType(input.type), 1)], ...starts]);
  const reached = reachedFrom(loop, tangents.keys());
  return {
    suffix: input.name ? `_by_${input.name}` : '_d',
    tangents,
    reaches: (value) => reached.has(value),
  };
}

/**
 * Drops the inputs that follow from the others by a known partial, and starts them with that in the others' directions.
 */
function directionsFor({ b }: Context, loop: Op, linears: ReadonlyMap<Operand, Linear>): Map<Value, Direction> {
  const inputs = [...freeValues(loop)].filter(isActive);
  function termsAmong(value: Value, others: readonly Operand[]): Term[] | undefined {
    const linear = linears.get(value);
    const terms = linear && termsOf(linear);
    return terms?.every(({ input, guard }) => others.includes(input) && isConstant(guard, true)) ? terms : undefined;
  }
  const roots = inputs.filter((input) => !termsAmong(input, inputs));
  const followers = inputs.filter((input) => termsAmong(input, roots));
  function directionAlong(input: Value): Direction {
    const starts = followers.flatMap((value) => {
      const terms = (termsAmong(value, roots) ?? []).filter((term) => term.input === input);
      const partial = b.sum(terms.map((term) => applyPartial(b, term, constant(term.partial.type, 1))));
      return partial ? [[value, partial] as const] : [];
    });
    return directionOf(loop, input, starts);
  }
  return new Map(inputs.filter((input) => !followers.includes(input)).map((input) => [input, directionAlong(input)]));
}

/**
 * Carries a tangent per active input through a loop, and leaves its results as linear functions of those inputs.
 * The adjoint then applies that small Jacobian, and never reverses the loop.
 */
export function forwardThroughLoop(context: Context, loop: Op, linears: ReadonlyMap<Operand, Linear>): void {
  const byInput = directionsFor(context, loop, linears);
  const inputs = [...byInput.keys()];
  const directions = [...byInput.values()];
  const primals = createTransform(context, directions).visit({ ops: [loop], yields: loop.results });
  loop.results.forEach((result, i) => {
    const terms = inputs.flatMap((input, k) => {
      const partial = at(directions, k).tangents.get(result);
      return partial ? [{ input, partial, guard: TRUE }] : [];
    });
    context.b.add({
      kind: result.active ? 'linear' : 'convert',
      operands: linearOperands(at(primals, i), terms),
      results: [result],
    });
  });
}
