import {
  definitionsIn,
  dependents,
  hasOwnEffects,
  inversesOf,
  isPure,
  isRepeatable,
  isTaped,
  isVolatile,
  lazy,
  memoryOf,
  neededStatesOf,
  iterationBound,
} from '@kerngrad/analysis';
import {
  allOps,
  at,
  contains,
  freeValues,
  functionById,
  isValue,
  lookup,
  makeOp,
  mapOps,
  partsOf,
  sizeOf,
} from '@kerngrad/ir';
import type { Func, Module, Op, Sweep, Value } from '@kerngrad/ir';
import type { PassContext } from '@kerngrad/pipeline';
import { TAPE_BYTE_COST, costOf } from './costs';
import { fusedProductsIn } from './fused-products';
import { warnIfMarked } from './loop-marks';
import { minimumCut, type Edge } from './minimum-cut';

/** A loop with no bound should find room for at least this many iterations before it has to replay. */
const WANTED_ITERATIONS = 64;
/** The price of a byte rises by these factors until the record fits. */
const MARKUPS = [1, 4, 16, 256];

/** What a reverse body takes from the tape, and which of its operations it still runs. */
interface Choice {
  readonly stored: ReadonlySet<Value>;
  readonly run: ReadonlySet<Op>;
  readonly bytes: number;
}

/**
 * Returns the function that chooses for a price per byte, and the value of `forwardBody` that equals one of
 * `reverseBody`.
 */
function createChooser(module: Module, func: Func, sweep: Sweep, states: readonly Value[]) {
  const memory = memoryOf(module, func);
  const { forwardBody, reverseBody } = partsOf(sweep);
  const computed = new Map(forwardBody.ops.flatMap(({ results }) => results.map((value) => [value.origin, value])));
  const fused = fusedProductsIn(allOps(reverseBody));
  const twinOf = (value: Value) =>
    value.origin !== undefined && value.type.kind === 'scalar' && !fused.has(value)
      ? computed.get(value.origin)
      : undefined;
  const taped = new Set(
    reverseBody.ops.flatMap(allOps).flatMap((op) => (op.kind === 'sweep' && isTaped(op) ? op.mark : [])),
  );
  const varying = dependents(reverseBody, sweep.params, (op) => !isRepeatable(op, memory));

  function hasEffect(op: Op): boolean {
    // An inner loop that fills a tape of its own runs in any case.
    if (op.kind === 'loop') return op.mark !== undefined && taped.has(op.mark);
    if (op.kind === 'load') return op.operands.some(isVolatile);
    if (op.kind !== 'call') return op.kind !== 'if' && !isPure(op);
    return memory.accessesOf(op).some(({ writes }) => writes) || hasOwnEffects(module, functionById(module, op.callee));
  }
  const inputs = new Map(reverseBody.ops.map((op) => [op, [...freeValues(op)]]));
  const fixed = new Set(reverseBody.ops.filter((op) => contains(op, hasEffect)));

  /** Goes back from the reverse body's results. A needed value comes from the tape unless its operation `runs`. */
  function demand(runs: (op: Op) => boolean) {
    const needed = new Set(reverseBody.yields.filter(isValue));
    const run = new Set<Op>();
    for (const op of reverseBody.ops.toReversed()) {
      const wanted = op.results.filter((value) => needed.has(value));
      if (!fixed.has(op) && !wanted.some((value) => runs(op) || !twinOf(value))) continue;
      run.add(op);
      for (const value of lookup(inputs, op)) needed.add(value);
    }
    return { needed, run };
  }

  // What runs in the reverse body is on the sink's side. An edge into it is a cost: of computing, or of storing.
  const certain = demand(() => false);
  const open = reverseBody.ops.filter((op) => !certain.run.has(op));
  function choose(price: number): Choice {
    const edges: Edge<Op | Value | 'source' | 'sink'>[] = [
      ...states.map((state) => ['source', state, price * sizeOf(state.type)] as const),
      ...[...certain.needed].map((value) => [value, 'sink', Infinity] as const),
    ];
    for (const op of open) {
      if (op.results.some((value) => varying.has(value))) edges.push(['source', op, costOf(module, op)]);
      for (const value of op.results) edges.push([op, value, twinOf(value) ? price * sizeOf(value.type) : Infinity]);
      for (const value of lookup(inputs, op)) edges.push([value, op, Infinity]);
    }
    const skipped = minimumCut(edges, 'source', 'sink');
    const { needed, run } = demand((op) => !skipped.has(op));
    const left = open.flatMap((op) => (run.has(op) ? [] : op.results));
    const stored = [...states, ...left].filter((value) => needed.has(value));
    return { stored: new Set(stored), run, bytes: stored.reduce((total, { type }) => total + sizeOf(type), 0) };
  }
  return { choose, twinOf };
}

/** The reverse body's operations, by position, with a `saved` in place of each value that is cheaper to store. */
function withSavedOps(
  module: Module,
  func: Func,
  sweep: Sweep,
  context: PassContext,
  ops: readonly Op[],
): readonly Op[] {
  const inverted = inversesOf(sweep, memoryOf(module, func)).map(({ state }) => state);
  const states = neededStatesOf(sweep).filter((state) => !inverted.includes(state));
  const names = states.map(({ name }) => `'${name ?? 'a temporary'}'`).join(', ');
  if (names) warnIfMarked(sweep, 'invert', `the updates of ${names} cannot be run backwards`, context.warn);
  if (states.length === 0 || sweep.strategy === 'invert') return ops;
  const { choose, twinOf } = createChooser(module, func, sweep, states);
  const budget = context.options.tapeBytes / 2 / (iterationBound(sweep, definitionsIn(func)) ?? WANTED_ITERATIONS);
  const choices = MARKUPS.map((markup) => lazy(() => choose(markup * TAPE_BYTE_COST)));
  const smallest = at(choices, -1);
  // Where even the smallest record has to be replayed, replay at least as little work as can be.
  const fits = (choice: () => Choice) => choice().bytes <= budget || choice().bytes <= smallest().bytes;
  const { stored, run } = (choices.find(fits) ?? smallest)();
  return partsOf(sweep).reverseBody.ops.flatMap((op, i) =>
    run.has(op)
      ? at(ops, i)
      : op.results.flatMap((value) => {
          const twin = stored.has(value) && twinOf(value);
          return twin ? makeOp({ kind: 'saved', operands: [twin], results: [value] }, op.location) : [];
        }),
  );
}

/**
 * Chooses what each taped loop records for an iteration: the cheapest cut between the state that the iteration began
 * with and its reverse, where a value costs its bytes and an operation that is repeated costs its time.
 */
export function chooseIterationValues(module: Module, func: Func, context: PassContext): Func {
  const body = mapOps(func.body, (op, original) => {
    if (op.kind !== 'sweep' || original.kind !== 'sweep' || !isTaped(op)) return op;
    const { test, forwardBody, reverseBody } = partsOf(op);
    const ops = withSavedOps(module, func, original, context, reverseBody.ops);
    return { ...op, regions: [test, forwardBody, { ops, yields: reverseBody.yields }] };
  });
  return { ...func, body };
}
