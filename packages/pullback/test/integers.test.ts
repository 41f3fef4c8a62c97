// INTEGER_PROGRAMS says how many to try, and with that which.
import { BOOL, INT, UNSIGNED, isSigned, scalar, sizeOf } from '@kerngrad/ir';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Graph, NotRaised } from '../src/expressions/graph';
import { NOWHERE, axis, input, integer, literal, load, truth } from '../src/expressions/nodes';
import { asData, operation } from '../src/expressions/operations';
import { attempt } from '../src/raise/groupings';
import { extent } from '../src/raise/threads';
import { OPERATIONS, cast, evaluate } from './evaluate';

const WIDE = [INT, UNSIGNED, scalar('long long'), scalar('unsigned long long')];
const TYPES = [...WIDE, scalar('signed char'), scalar('unsigned char'), scalar('short'), scalar('unsigned short')];
const EDGES = [7n, 8n, 15n, 16n, 31n, 32n, 62n, 63n].flatMap((bits) => [-1n, 0n, 1n].map((by) => (1n << bits) + by));
const number = fc.oneof(
  { weight: 6, arbitrary: fc.bigInt(-3n, 9n) },
  fc.constantFrom(15n, 16n, 31n, 32n, 1000n, 2654435761n, 6364136223846793005n, ...EDGES),
);

/** A step makes a value from earlier ones, which it counts from the end. */
const step = fc.record({
  operator: fc.constantFrom('add', 'add', 'mul', 'mul', 'div', 'rem', ...Object.keys(OPERATIONS)),
  type: fc.constantFrom(...WIDE),
  narrow: fc.constantFrom(...TYPES),
  picks: fc.tuple(fc.nat(2), fc.nat(9), fc.nat(9)),
  constant: fc.option(number, { freq: 2 }),
});
const program = fc.record({
  steps: fc.array(step, { minLength: 2, maxLength: 7 }),
  given: fc.array(fc.tuple(fc.constantFrom(...TYPES), number), { minLength: 3, maxLength: 3 }),
  threads: fc.bigInt(1n, 70n),
  thread: fc.bigInt(0n, 69n),
});

/** Each value has its expression, and the number that C++ gives. Overflow with a sign ends the program. */
function run({ steps, given, threads, thread }) {
  const graph = new Graph();
  const width = extent(graph, 'blockDim', 'x');
  const values = given.map(([type, raw], i) => {
    const source = { kind: 'argument', parameter: { name: `p${i}` }, path: [] };
    const expr =
      i > 0 ? input(graph, source, type) : load(source, type, integer(graph, 0), truth(graph, true), NOWHERE);
    return { expr, type, number: cast(raw, type) };
  });
  values.push({ expr: width, type: UNSIGNED, number: threads });
  values.push({ expr: axis('thread', width), type: UNSIGNED, number: thread % threads });
  const leaves = new Map(values.map(({ expr, number }) => [expr, number]));

  function make(spec, name, type, operands) {
    const calculation = { spec, type, operandTypes: operands.map((each) => each.type), location: NOWHERE };
    const exact = OPERATIONS[name](...operands.map((each) => each.number));
    const exprs = operands.map((each) => each.expr);
    return { expr: operation(calculation, exprs), type, number: cast(exact, type), exact };
  }
  const as = (value, type) => (value.type === type ? value : make({ kind: 'convert' }, 'convert', type, [value]));
  const fixed = (raw, type) => ({ expr: literal(graph, type, cast(raw, type)), type, number: cast(raw, type) });

  function take({ operator, type, narrow, picks, constant }) {
    const [first, second, third] = picks.map((pick) => values.at(-1 - (pick % values.length)));
    const a = as(first, type);
    const b = constant === null ? as(second, type) : fixed(constant, type);
    if (operator === 'convert') return as(a, narrow);
    if (operator === 'select') return make({ kind: 'select' }, operator, type, [as(third, BOOL), a, b]);
    if (operator === 'not') return make({ kind: 'unary', operator }, operator, BOOL, [as(a, BOOL)]);
    if (operator === 'neg') return make({ kind: 'unary', operator }, operator, type, [a]);
    if (['min', 'max'].includes(operator)) return make({ kind: 'primitive', name: operator }, operator, type, [a, b]);
    if (['shl', 'shr'].includes(operator) && (b.number < 0n || b.number >= 8 * sizeOf(type))) return a;
    if (['div', 'rem'].includes(operator) && b.number === 0n) return a;
    const compares = ['lt', 'le', 'gt', 'ge', 'eq', 'ne'].includes(operator);
    return make({ kind: 'binary', operator }, operator, compares ? BOOL : type, [a, b]);
  }
  for (const each of steps) {
    const value = take(each);
    const isArithmetic = ['add', 'sub', 'mul', 'div', 'neg'].includes(each.operator);
    if (isArithmetic && isSigned(value.type) && value.exact !== value.number) break;
    values.push(value);
  }
  const results = values.map(({ expr, type, number }) => ({ expr: asData(expr, type), type, number }));
  return { graph, results, leafOf: (leaf) => leaves.get(leaf) };
}

test('exact integers have the values that C++ gives, wherever the host finds their requirements met', () => {
  let compared = 0;
  const property = fc.property(program, (given) => {
    const outcome = attempt(() => run(given));
    if (outcome instanceof NotRaised) return;
    const { graph, results, leafOf } = outcome;
    if (![...graph.requirements].every((each) => evaluate(each, leafOf))) return;
    compared++;
    expect(results.map(({ expr, type }) => evaluate(expr, leafOf, type))).toEqual(results.map((each) => each.number));
  });
  const numRuns = Number(process.env.INTEGER_PROGRAMS ?? 3000);
  fc.assert(property, { numRuns, seed: numRuns });
  expect(compared).toBeGreaterThan(numRuns / 2);
});
