import {
  BOOL,
  FALSE,
  TRUE,
  UNSIGNED,
  at,
  binding,
  constant,
  isBool,
  isValue,
  lookup,
  newValue,
  operandOf,
  pointerTo,
  regionOf,
  undefinedOf,
} from '@kerngrad/ir';
import type { BinaryOperator, Builder, Func, Op, Operand, Region, Type, Value } from '@kerngrad/ir';
import { func } from './harness';

export const CELLS = 4;
const unsigned = (value: number) => constant(UNSIGNED, value);

/** A function of unsigned values and a small array, rich in what the emitter rewrites: reused names, flags and swaps. */
export function randomFunction(name: string, seed: number): Func {
  let state = seed * 2654435761 + 1;
  const below = (n: number) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * n);
  const pick = <T>(items: readonly T[]) => at(items, below(items.length));
  const someName = () => pick(['', '', '', 'x', 'x', 'y', 'z']) || undefined;
  const memory = newValue(pointerTo(UNSIGNED), 'm');
  const alias = newValue(pointerTo(UNSIGNED), 'r');
  const x = newValue(UNSIGNED, 'x');
  const y = newValue(UNSIGNED, 'y');

  function operand(scope: readonly Value[], type: Type): Operand {
    const fitting = scope.filter((value) => isBool(value.type) === isBool(type));
    if (!fitting.length || below(isBool(type) ? 4 : 9) === 0)
      return isBool(type) ? pick([TRUE, FALSE]) : unsigned(below(9));
    return pick(below(3) ? fitting.slice(-3) : fitting);
  }

  function compare(b: Builder, scope: readonly Value[]): Value {
    const low = b.binary('and', b.binary('shr', operand(scope, UNSIGNED), unsigned(below(3))), unsigned(3));
    return b.binary(pick(['lt', 'ne', 'ge', 'eq']), low, unsigned(1 + below(3)), below(3) ? undefined : 'c');
  }

  const condition = (b: Builder, scope: readonly Value[]) => (below(2) ? compare(b, scope) : operand(scope, BOOL));
  const someTypes = (most: number) => Array.from({ length: below(most + 1) }, () => pick([UNSIGNED, UNSIGNED, BOOL]));

  function conditional(b: Builder, scope: Value[], depth: number): Value[] {
    const test = condition(b, scope);
    const like = someTypes(3).map((type) => newValue(type, someName()));
    const branch = () =>
      b.region(() => {
        const inner = fill(b, [...scope], depth + 1, below(2) * below(6));
        return like.map(({ type }) => operand(inner, type));
      });
    return b.branch(test, branch(), branch(), like);
  }

  function loop(b: Builder, scope: Value[], depth: number): Value[] {
    const counter = newValue(UNSIGNED, 'i');
    const flag = newValue(BOOL, 'running');
    const unset = newValue(UNSIGNED, 'last');
    const others = someTypes(3).map((type) => newValue(type, someName()));
    const inside = [...scope, counter, ...others];
    const inits = [
      unsigned(0),
      below(4) ? TRUE : operand(scope, BOOL),
      ...others.map(({ type }) => operand(scope, type)),
    ];
    const bound = () => b.binary('lt', counter, b.binary('and', operand(scope, UNSIGNED), unsigned(3)));
    const style = below(4);
    const test = () => {
      if (style === 0) return flag;
      if (style === 1) return b.and(flag, bound());
      if (style === 2) return (fill(b, [...inside], 9, 1), bound());
      return at(
        b.branch(
          flag,
          b.region(() => [bound()]),
          { ops: [], yields: [FALSE] },
        ),
        0,
      );
    };
    const body = () => {
      b.when(b.binary('gt', counter, unsigned(0)), () => below(2) && b.store(memory, unset));
      const inner = fill(b, [...inside], depth + 1, below(6));
      const goesOn =
        style === 0 ? b.and(condition(b, inner), b.binary('lt', counter, unsigned(3))) : operand(inner, BOOL);
      const nexts = others.map(({ type }) => operand(below(3) ? inner : others, type));
      return [b.binary('add', counter, unsigned(1), 'i'), goesOn, ...nexts, operand(inner, UNSIGNED)];
    };
    return b.loop([counter, flag, ...others, unset], [...inits, undefinedOf(UNSIGNED)], test, body).slice(below(3), -1);
  }

  /** Two loops that have been unrolled. The second reads what the first computed, and anything may be read later. */
  function unrolled(b: Builder, scope: Value[], depth: number): Value[] {
    const count = 3 + below(3);
    const made: Value[] = [];
    let column: Operand[] = Array.from({ length: count }, (_, i) => unsigned(i));
    for (let round = 0; round < 2; round++) {
      const term = pick([(i: number) => i, (i: number) => 16 >> i, (i: number) => 3 << i, (i: number) => 9 - 2 * i]);
      const params = [0, 1, 2].map(() => newValue(UNSIGNED));
      const body = b.region(() => {
        b.location = { ...b.location };
        const inner = fill(b, [...scope, ...params], depth + 2, below(4));
        const next = b.binary('xor', b.binary('add', operand(inner, UNSIGNED), at(params, 0)), at(params, 1), 'v');
        return [b.binary('add', next, at(params, 2), someName() ?? 'v'), operand(inner, UNSIGNED)];
      });
      let state = operand(scope, UNSIGNED);
      const kept = below(3);
      column = (below(2) ? column : column.toReversed()).map((earlier, i) => {
        const results = [...b.splice(body, binding(params, [unsigned(term(i)), earlier, state])), state];
        state = at(results, 0);
        if (below(8) === 0 || i === count - 1) made.push(...results.filter(isValue));
        return at(results, kept);
      });
    }
    return made;
  }

  function fill(b: Builder, scope: Value[], depth: number, length: number): Value[] {
    const number = () => operand(scope, UNSIGNED);
    const cell = () => (below(4) ? b.offset(memory, b.binary('rem', number(), unsigned(CELLS))) : alias);
    for (let i = 0; i < length; i++) {
      const choice = below(depth < 2 ? 14 : depth < 3 ? 13 : 9);
      if (choice < 3) scope.push(b.binary(pick(['add', 'sub', 'mul', 'xor', 'or']), number(), number(), someName()));
      else if (choice < 5) scope.push(b.load(cell(), someName()));
      else if (choice < 7) b.store(cell(), number());
      else if (choice < 8) scope.push(below(2) ? compare(b, scope) : b.unary('not', condition(b, scope)));
      else if (choice < 9)
        scope.push(
          b.value({ kind: 'select', operands: [condition(b, scope), number(), number()] }, UNSIGNED, someName()),
        );
      else scope.push(...(choice < 12 ? conditional : choice < 13 ? loop : unrolled)(b, scope, depth));
    }
    return scope;
  }

  const made = func(name, [memory, alias, x, y], (b) => {
    const scope = fill(b, [x, y], 0, 4 + below(10));
    if (below(2)) b.store(alias, operand(scope, UNSIGNED));
    return seed % 2 ? [operand(scope, UNSIGNED)] : [];
  });
  return {
    ...made,
    params: made.params.map((each) => (each.value === alias ? { ...each, passing: 'reference' } : each)),
  };
}

const OPERATORS: Partial<Record<BinaryOperator, (a: number, b: number) => number | boolean>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: Math.imul,
  rem: (a, b) => a % b,
  shr: (a, b) => a >>> b,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  lt: (a, b) => a < b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
};

/** Runs a random function straight from its IR. A pointer is an index into `memory`, and the reference is to cell 1. */
export function interpret({ params, body }: Func, memory: number[], inputs: readonly number[]): number[] {
  const values = new Map(params.map(({ value }, i) => [value, at([0, 1, ...inputs], i)]));
  const valueOf = (operand: Operand) =>
    operand.kind === 'value' ? lookup(values, operand) : operand.kind === 'constant' ? Number(operand.value) : NaN;
  const bind = (names: readonly Value[], numbers: readonly number[]) =>
    names.forEach((name, i) => values.set(name, at(numbers, i)));

  function evaluate(op: Op): number[] {
    const argument = (i: number) => valueOf(operandOf(op, i));
    if (op.kind === 'binary') return [Number(OPERATORS[op.operator]?.(argument(0), argument(1))) >>> 0];
    if (op.kind === 'unary') return [1 - argument(0)];
    if (op.kind === 'select') return [argument(argument(0) ? 1 : 2)];
    if (op.kind === 'offset') return [argument(0) + argument(1)];
    if (op.kind === 'load') return [at(memory, argument(0))];
    if (op.kind === 'store') return [(memory[argument(0)] = argument(1))];
    if (op.kind === 'if') return run(regionOf(op, 1 - argument(0)));
    bind(op.params, op.operands.map(valueOf));
    while (at(run(regionOf(op)), 0)) bind(op.params, run(regionOf(op, 1)));
    return op.params.map(valueOf);
  }

  function run(region: Region): number[] {
    for (const op of region.ops) bind(op.results, evaluate(op));
    return region.yields.map(valueOf);
  }
  return run(body);
}
