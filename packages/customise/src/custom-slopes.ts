import {
  STOP_GRADIENT,
  TRUE,
  WITH_PARTIALS,
  at,
  constant,
  derivativeType,
  isActive,
  linearOperands,
  makeOp,
  mapFunctions,
  mapOps,
  operandOf,
  resultOf,
} from '@kerngrad/ir';
import type { Builder, Mode, Op, Operand, Term } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';

export interface CustomTerm extends Record<Mode, Operand> {
  readonly input: Operand;
}

export const withoutDerivative = (b: Builder, value: Operand): Operand => b.math(STOP_GRADIENT, [value], value.type);

/** `value`, which now also varies with each term's input. */
export function withPartials(b: Builder, value: Operand, terms: readonly CustomTerm[]): Operand {
  const partial = (given: Operand) => withoutDerivative(b, b.convert(given, derivativeType(value.type)));
  const operands = terms.flatMap(({ input, forward, reverse }) => [input, partial(forward), partial(reverse)]);
  return b.math(WITH_PARTIALS, [value, ...operands], value.type);
}

function settle(op: Op, mode: Mode): Op {
  const value = operandOf(op);
  const rest = op.operands.slice(1);
  const { results, location } = op;
  if (!isActive(resultOf(op))) return makeOp({ kind: 'convert', operands: [value], results }, location);
  const given = Array.from({ length: rest.length / 3 }, (_, i) => ({
    input: at(rest, 3 * i),
    partial: at(rest, 3 * i + (mode === 'forward' ? 1 : 2)),
  }));
  // The value itself is active where the body reads active data that is no argument of the companions'.
  const terms = [{ input: value, partial: constant(derivativeType(value.type), 1) }, ...given]
    .filter(({ input }) => isActive(input))
    .map((term): Term => ({ ...term, guard: TRUE }));
  return makeOp({ kind: 'linear', operands: linearOperands(value, terms), results }, location);
}

export const customSlopes: Pass = {
  name: 'custom-slopes',
  description: "Takes the derivatives from a user's tangent in forward mode, and from a user's adjoint in reverse mode",
  stage: 'active',
  required: true,
  run: (module) =>
    mapFunctions(module, (func) => {
      // A primal keeps its partials, since a pullback's raised path is built from it.
      if (!func.companion) return func;
      const { mode } = func.companion;
      const isCustom = (op: Op) => op.kind === 'primitive' && op.name === WITH_PARTIALS;
      return { ...func, body: mapOps(func.body, (op) => (isCustom(op) ? settle(op, mode) : op)) };
    }),
};
