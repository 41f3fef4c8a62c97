// WGSL's quotients and roots may be off in the last place, and its zeros may have either sign. That is only rounding, until a
// comparison, a `floor` or a `copysign` turns it into a jump. So what such a decision hangs on is computed as CUDA does it.
import { closure, isExternal, placesIn } from '@kerngrad/analysis';
import {
  BIT_CAST,
  FLOAT,
  allOps,
  appendTo,
  carriedBy,
  isBool,
  isComparison,
  isFloat,
  operandOf,
  resultOf,
  sameType,
} from '@kerngrad/ir';
import type { Builder, Func, Op, Operand } from '@kerngrad/ir';
import { lowerOps, mapBodies, moduleOf, type SelfContained } from '@kerngrad/portable';
import { hidden } from './hide-operands';

export const EXACT_FUNCTIONS = ['exact_quotient', 'exact_root', 'negated'] as const;

const STEPS = ['floor', 'ceil', 'trunc', 'rint', 'round', 'fmod', 'remainder', 'logb', 'ilogb'];
/** These are exact in CUDA, or rounded correctly. Past any other function, no result is certain there either. */
const EXACT = ['sqrt', 'fabs', 'fmin', 'fmax', 'fma', 'copysign', 'ldexp', 'mul_rn', 'opaque'];
/** Whether these give zero, and with which sign, does not hang on rounding. */
const SCALING = ['mul', 'div', 'neg', 'sqrt', 'fabs', 'mul_rn'];

const nameOf = (op: Op): string => ('operator' in op ? op.operator : 'name' in op ? op.name : op.kind);
const isZeroOrInfinite = (each: Operand) =>
  each.kind === 'constant' && [0, Infinity].includes(Math.abs(Number(each.value)));

/** For each number, those that it is computed from. An array of the kernel's own stands between its stores and its loads. */
function sourcesIn(functions: readonly Func[]): (number: Operand) => readonly Operand[] {
  const sources = new Map<Operand, Operand[]>();
  const flow = (from: Operand, to: Operand | undefined) => to && appendTo(sources, to, from);
  function visit(func: Func, op: Op): void {
    const arrays = () => placesIn(func)(operandOf(op)).flatMap((place) => (isExternal(place) ? [] : place.root.value));
    const callee = op.kind === 'call' ? functions.find(({ id }) => id === op.callee) : undefined;
    if (op.kind === 'load') for (const array of arrays()) flow(array, resultOf(op));
    else if (op.kind === 'store') for (const array of arrays()) flow(operandOf(op, 1), array);
    else if (op.kind === 'loop')
      for (const { param, init, next, result } of carriedBy(op)) {
        flow(init, param);
        flow(next, param);
        flow(param, result);
      }
    else if (op.kind === 'if' || callee)
      for (const { yields } of callee ? [callee.body] : op.regions)
        yields.forEach((each, i) => flow(each, op.results[i]));
    else if (!('name' in op) || EXACT.includes(op.name))
      for (const operand of op.operands) flow(operand, op.results[0]);
    callee?.params.forEach(({ value }, i) => flow(operandOf(op, i), value));
  }
  for (const func of functions) for (const op of allOps(func.body)) visit(func, op);
  return (number) => (sources.get(number) ?? []).filter(({ type }) => isFloat(type) || type.kind === 'pointer');
}

function signsSeenBy(op: Op): readonly Operand[] {
  const name = nameOf(op);
  if (name === 'div' || name === 'copysign') return [operandOf(op, 1)];
  return ['signbit', 'atan2', BIT_CAST].includes(name) ? op.operands : [];
}

/** The numbers whose last place may decide something, and those whose sign may, if they are zero. */
function decisiveIn(functions: readonly Func[]) {
  const ops = functions.flatMap(({ body }) => allOps(body));
  const sourcesOf = sourcesIn(functions);
  const scaled = new Set<Operand>(ops.flatMap((op) => (SCALING.includes(nameOf(op)) ? op.results : [])));
  const factorsOf = (numbers: readonly Operand[]) =>
    [...closure(numbers, (each) => (scaled.has(each) ? sourcesOf(each) : []))].filter((each) => !scaled.has(each));
  function decidedOn(op: Op): readonly Operand[] {
    if (op.kind === 'binary' && isComparison(op.operator))
      return op.operands.some(isZeroOrInfinite) ? factorsOf(op.operands) : op.operands;
    if (op.kind === 'convert') return isFloat(resultOf(op).type) ? [] : op.operands;
    if (nameOf(op) === 'copysign' || nameOf(op) === 'signbit') return factorsOf(op.operands.slice(-1));
    return STEPS.includes(nameOf(op)) ? op.operands : [];
  }
  const before = (numbers: readonly Operand[]) =>
    closure(
      numbers.filter(({ type }) => isFloat(type)),
      sourcesOf,
    );
  return { lastPlaces: before(ops.flatMap(decidedOn)), signs: before(ops.flatMap(signsSeenBy)) };
}

export function withExactDecisions<Unit extends SelfContained>(unit: Unit): Unit {
  const { lastPlaces, signs } = decisiveIn(moduleOf(unit).functions);
  function exact(b: Builder, op: Op): Operand | undefined {
    const [result] = op.results;
    if (!result || !sameType(result.type, FLOAT)) return undefined;
    const call = (name: (typeof EXACT_FUNCTIONS)[number]) => b.math(name, op.operands, FLOAT);
    const name = nameOf(op);
    if (name === 'div' && lastPlaces.has(result)) return call('exact_quotient');
    if (name === 'sqrt' && lastPlaces.has(result)) return call('exact_root');
    if (name === 'neg' && signs.has(result)) return call('negated');
    // A compiler takes a product with 0 or 1 for a choice between the other factor and +0.
    const isChoice =
      op.kind === 'select' ? op.operands.some(isZeroOrInfinite) : op.kind === 'convert' && isBool(operandOf(op).type);
    return isChoice && signs.has(result) ? hidden(b, b.value(op, FLOAT)) : undefined;
  }
  const change = (func: Func) =>
    lowerOps(func, (b, op) => {
      const value = exact(b, op);
      return value && [value];
    });
  return { ...unit, ...mapBodies(unit, change) };
}
