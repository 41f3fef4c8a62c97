import { closure } from '@kerngrad/analysis';
import { isValue, keepCarried, mapRegions } from '@kerngrad/ir';
import type { Builder, Op, Operand, Region, Value } from '@kerngrad/ir';
import { type Iteration } from './iteration';

/** The part of an iteration that computes `yields` from `variables` and from what is the same on every iteration. */
function sliceOf(iteration: Iteration, yields: readonly Operand[], variables: readonly Operand[]): Region {
  const needed = closure(yields, (each) => (variables.includes(each) ? [] : iteration.inputsOf(each)));
  const isNeeded = (value: Value) => needed.has(value) && !variables.includes(value);

  function prune(op: Op): Op[] {
    if (!op.results.some(isNeeded)) return op.regions.flatMap(({ ops }) => ops.flatMap(prune));
    if (op.regions.length === 0 || op.kind === 'implicit') return [op];
    const kept = op.results.map(isNeeded);
    const keep = <T>(list: readonly T[]) => list.filter((_, i) => kept[i]);
    const rest =
      op.kind === 'loop'
        ? keepCarried(op, ({ param, result }) => needed.has(param) || needed.has(result ?? param))
        : {
            ...op,
            results: keep(op.results),
            regions: op.regions.map((branch) => ({ ...branch, yields: keep(branch.yields) })),
          };
    return [mapRegions(rest, (region) => ({ ...region, ops: region.ops.flatMap(prune) }))];
  }
  return { ops: iteration.loop.regions.flatMap(({ ops }) => ops.flatMap(prune)), yields };
}

/** Computes values of an iteration afresh where the builder stands, with `bound` in place of its variables. */
export const evaluate = (
  b: Builder,
  iteration: Iteration,
  values: readonly Operand[],
  bound: ReadonlyMap<Operand, Operand> = new Map(),
): readonly Operand[] =>
  b.splice(
    sliceOf(iteration, values, [...bound.keys()]),
    new Map([...bound].flatMap(([variable, value]) => (isValue(variable) ? [[variable, value] as const] : []))),
  );

/** Gives two values one number if they are the same function, each of its own variable if it has one. */
export function createNumbering(iteration: Iteration): (value: Operand, variable?: Operand) => number {
  const numbers = new Map<unknown, number>();
  const numberOf = (key: unknown) => numbers.get(key) ?? (numbers.set(key, numbers.size), numbers.size - 1);
  const attributesOf = (op: Op) => ({ ...op, operands: 0, results: 0, params: 0, regions: 0, location: 0, hints: 0 });

  return (value, variable) => {
    const inputsOf = (each: Operand) => (each === variable ? [] : iteration.inputsOf(each));
    const local = new Map([...closure([value], inputsOf)].filter(isValue).map((each, i) => [each, i] as const));
    const nameOf = (each: Operand) =>
      isValue(each) ? local.get(each) : each.kind === 'constant' ? `=${each.value}` : each.kind;
    const lines = [...local.keys()].map((each) => {
      const op = iteration.definerOf(each);
      if (each === variable) return 'variable';
      if (!op || iteration.isOpaque(each)) return numberOf(each);
      return [
        attributesOf(op),
        op.kind === 'if' || op.kind === 'loop' ? 0 : [...op.results, ...op.params].indexOf(each),
        inputsOf(each).map(nameOf),
      ];
    });
    return numberOf(JSON.stringify([nameOf(value), lines]));
  };
}
