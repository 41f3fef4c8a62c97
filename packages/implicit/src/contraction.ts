/**
 * A bracket may be carried in any coordinates, such as a centre and a radius that are computed from its ends. What gives it
 * away is how it behaves: whichever way its tests go, it shrinks to a point, and the tests decide which.
 */
import { closure } from '@kerngrad/analysis';
import { at, isFloat, operandOf } from '@kerngrad/ir';
import type { Carried, Operand } from '@kerngrad/ir';
import { isPrimitive, type Iteration } from './iteration';

const ITERATIONS = 48;
/** What is left of a bracket of about 1 that shrinks by a quarter each time, and some more. */
const POINT = 1e-4;

/** Outcomes for tests, in turn. Two tests of one iteration may be opposites, so it has pairs that differ and pairs that agree. */
const PATTERN = 0b00101101;

const ARITHMETIC: Partial<Record<string, (a: number, b: number, c: number) => number>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  fma: (a, b, c) => a * b + c,
  fabs: Math.abs,
  fmin: (a, b) => (b < a || Number.isNaN(a) ? b : a),
  fmax: (a, b) => (b > a || Number.isNaN(a) ? b : a),
};

/** One iteration on numbers, in which `decide` stands in for each test. What is not known is NaN. */
function stepOf(iteration: Iteration, state: ReadonlyMap<Operand, number>, decide: (gate: Operand) => boolean) {
  const numbers = new Map(state);
  const outcomes = new Map(iteration.goingOn);
  function holds(gate: Operand): boolean {
    if (!outcomes.has(gate)) outcomes.set(gate, decide(gate));
    return outcomes.get(gate) === true;
  }
  function compute(value: Operand): number {
    if (value.kind === 'constant') return Number(value.value);
    const op = iteration.definerOf(value);
    if (!op || !isFloat(value.type)) return NaN;
    if (op.kind === 'if' || op.kind === 'select') {
      const source = iteration.sourcesOf(value).find(({ when }) => when && holds(when[0]) === when[1]);
      return source ? numberOf(source.value) : NaN;
    }
    if (op.kind === 'convert') return numberOf(operandOf(op));
    if (op.kind === 'unary') return -numberOf(operandOf(op));
    if (isPrimitive(op, 'copysign')) return Math.abs(numberOf(operandOf(op))) * (holds(operandOf(op, 1)) ? 1 : -1);
    const apply = ARITHMETIC[op.kind === 'binary' ? op.operator : op.kind === 'primitive' ? op.name : ''];
    const [a = NaN, b = NaN, c = NaN] = apply ? op.operands.map(numberOf) : [];
    return apply?.(a, b, c) ?? NaN;
  }
  function numberOf(value: Operand): number {
    const number = numbers.get(value) ?? compute(value);
    numbers.set(value, number);
    return number;
  }
  return numberOf;
}

/** Where the carried floats end up if the tests follow a pattern, without those that do not settle. */
function limitsOf(iteration: Iteration, floats: readonly Carried[], pattern: number, gates: Set<Operand>) {
  let state = new Map(floats.map(({ param }, i): [Operand, number] => [param, 1 + i / Math.E]));
  let previous = state;
  let made = 0;
  const decide = (gate: Operand) => (gates.add(gate), ((pattern >> (made++ % 8)) & 1) === 1);
  for (let k = 0; k < ITERATIONS && state.size > 1; k++) {
    const numberOf = stepOf(iteration, state, decide);
    const next = floats.map(({ param, next }): [Operand, number] => [param, state.has(param) ? numberOf(next) : NaN]);
    [previous, state] = [state, new Map(next.filter(([, number]) => Number.isFinite(number)))];
  }
  return new Map([...state].filter(([param, number]) => Math.abs(number - (previous.get(param) ?? NaN)) < POINT));
}

/** The carried values that tend to the point and to zero, and the tests. Without ends, the coordinates are of another kind. */
export function contractionOf(iteration: Iteration) {
  const feeds = (from: Carried, to: Carried) => from !== to && iteration.productsOf(from.param).has(to.next);
  const floats = iteration.floats.filter((one) =>
    iteration.floats.some((other) => feeds(one, other) && feeds(other, one)),
  );
  const tests = new Set<Operand>();
  const [first, second] = [PATTERN, ~PATTERN].map((pattern) => limitsOf(iteration, floats, pattern, tests));
  const settled = floats.flatMap(({ param }) => {
    const one = first?.get(param);
    const other = second?.get(param);
    return one === undefined || other === undefined ? [] : { param, one, other };
  });
  const ends = settled.filter(({ one, other }) => Math.abs(one - other) > 100 * POINT);
  const steps = settled.filter(({ one, other }) => Math.abs(one) < POINT && Math.abs(other) < POINT);
  const gates = [...tests].filter((gate) => ends.some(({ param }) => closure([gate], iteration.inputsOf).has(param)));
  // Two values that only mix, by weights that their order picks, search for nothing.
  const isSought = (each: Operand) => each.kind === 'value' && !iteration.varies(each);
  const seeks = steps.length > 0 || [...closure(gates, iteration.inputsOf)].some(isSought);
  if (settled.length < 2 || gates.length === 0 || !seeks) return undefined;
  const isPlain =
    ends.length + steps.length === settled.length && ends.every(({ one }) => Math.abs(one - at(ends, 0).one) < POINT);
  const paramsOf = (some: typeof settled) => (isPlain ? some.map(({ param }): Operand => param) : []);
  return { ends: paramsOf(ends), gates: isPlain ? gates : [], steps: paramsOf(steps) };
}
