import { definitionsInside, isCollective, isWarpCollective, sliceOf } from '@kerngrad/analysis';
import {
  allOps,
  at,
  binding,
  contains,
  createBuilder,
  isValue,
  mapOps,
  operandOf,
  regionOf,
  substitute,
  substituted,
} from '@kerngrad/ir';
import type { Constant, Func, Op, Operand, Substitution } from '@kerngrad/ir';
import { objectsOf } from './cells';
import { evaluate } from './evaluate';

const MAX_ITERATIONS = 16;
const MAX_UNROLLED_OPS = 800;

/** Runs the loop's constant part, to see whether it ends within a few iterations. */
function countIterations(loop: Op): number | undefined {
  let state: (Operand | undefined)[] = [...loop.operands];
  for (let iterations = 0; iterations <= MAX_ITERATIONS; iterations++) {
    const values = new Map<Operand, Operand | undefined>(loop.params.map((param, i) => [param, state[i]]));
    const valueOf = (operand: Operand): Constant | undefined => {
      const op = isValue(operand) && !values.has(operand) ? definitionsInside(loop).get(operand) : undefined;
      if (op && op.regions.length === 0) {
        const operands = op.operands.flatMap((each) => valueOf(each) ?? []);
        values.set(operand, operands.length === op.operands.length ? evaluate(op, operands) : undefined);
      }
      const value = values.get(operand) ?? operand;
      return value.kind === 'constant' ? value : undefined;
    };
    const goesOn = valueOf(at(regionOf(loop).yields, 0));
    if (!goesOn?.value) return goesOn && iterations;
    state = regionOf(loop, 1).yields.map(valueOf);
  }
  return undefined;
}

/**
 * Unrolls short loops over private arrays, which can then live in registers, or over the pointers in `alsoOver`, and
 * short loops of collectives.
 */
export function unrollShortLoops(func: Func, alsoOver: ReadonlySet<Operand> = new Set()): Func {
  if (!contains(func.body, ({ kind }) => kind === 'loop')) return func;
  const objects = objectsOf(func);
  const b = createBuilder(func.location);
  const results: Substitution = new Map();

  function pays(loop: Op): boolean {
    const indexesByIteration = (op: Op) =>
      (op.kind === 'element' || op.kind === 'offset') &&
      (objects.has(operandOf(op)) || alsoOver.has(operandOf(op))) &&
      !sliceOf(loop, [operandOf(op, 1)]) &&
      sliceOf(loop, [operandOf(op, 1)], undefined, loop.params) !== undefined;
    // Each copy of such a loop would be long in a derivative.
    if (contains(loop, (op) => op.kind === 'loop' && op.hints.unroll === 1 && contains(op, isWarpCollective)))
      return false;
    return contains(loop, (op) => isCollective(op) || indexesByIteration(op));
  }

  // Outer loops wait for the next round, when what they contain has been folded.
  const body = mapOps(func.body, (loop, original) => {
    if (loop.kind !== 'loop' || loop.hints.unroll === 1 || loop.hints.pragma) return loop;
    const size = allOps(original).length;
    const iterations = size === allOps(loop).length && pays(original) ? countIterations(original) : undefined;
    if (iterations === undefined || iterations * size > MAX_UNROLLED_OPS) return loop;
    return b.block(() => {
      let state: readonly Operand[] = loop.operands.map((operand) => substituted(results, operand));
      for (let iteration = 0; iteration < iterations; iteration++)
        state = b.splice(substitute(regionOf(loop, 1), results), binding(loop.params, state));
      loop.results.forEach((result, i) => results.set(result, at(state, i)));
    }).ops;
  });
  return { ...func, body: substitute(body, results) };
}
