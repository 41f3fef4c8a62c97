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
  tripBound,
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

/** A loop with no bound should find room for at least this many trips before it has to replay. */
const WANTED_TRIPS = 64;
/** The price of a byte rises by these factors until the record fits. */
const MARKUPS = [1, 4, 16, 256];

/** What a retreat takes from the tape, and which of its operations it still runs. */
interface Choice {
  readonly stored: ReadonlySet<Value>;
  readonly run: ReadonlySet<Op>;
  readonly bytes: number;
}

/** Returns the function that chooses for a price per byte, and the value of `advance` that equals one of `retreat`. */
function createChooser(module: Module, func: Func, sweep: Sweep, states: readonly Value[]) {
  const memory = memoryOf(module, func);
  const { advance, retreat } = partsOf(sweep);
  const computed = new Map(advance.ops.flatMap(({ results }) => results.map((value) => [value.origin, value])));
  const fused = fusedProductsIn(allOps(retreat));
  const twinOf = (value: Value) =>
    value.origin !== undefined && value.type.kind === 'scalar' && !fused.has(value)
      ? computed.get(value.origin)
      : undefined;
  const taped = new Set(
    retreat.ops.flatMap(allOps).flatMap((op) => (op.kind === 'sweep' && isTaped(op) ? op.mark : [])),
  );
  const varying = dependents(retreat, sweep.params, (op) => !isRepeatable(op, memory));

  function hasEffect(op: Op): boolean {
    // An inner loop that fills a tape of its own runs in any case.
    if (op.kind === 'loop') return op.mark !== undefined && taped.has(op.mark);
    if (op.kind === 'load') return op.operands.some(isVolatile);
    if (op.kind !== 'call') return op.kind !== 'if' && !isPure(op);
    return memory.accessesOf(op).some(({ writes }) => writes) || hasOwnEffects(module, functionById(module, op.callee));
  }
  const inputs = new Map(retreat.ops.map((op) => [op, [...freeValues(op)]]));
  const fixed = new Set(retreat.ops.filter((op) => contains(op, hasEffect)));

  /** Goes back from the retreat's results. A needed value comes from the tape unless its operation `runs`. */
  function demand(runs: (op: Op) => boolean) {
    const needed = new Set(retreat.yields.filter(isValue));
    const run = new Set<Op>();
    for (const op of retreat.ops.toReversed()) {
      const wanted = op.results.filter((value) => needed.has(value));
      if (!fixed.has(op) && !wanted.some((value) => runs(op) || !twinOf(value))) continue;
      run.add(op);
      for (const value of lookup(inputs, op)) needed.add(value);
    }
    return { needed, run };
  }

  // What runs in the retreat is on the sink's side. An edge into it is a cost: of computing, or of storing.
  const certain = demand(() => false);
  const open = retreat.ops.filter((op) => !certain.run.has(op));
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

/** The retreat's operations, by position, with a `recall` in place of each value that is cheaper to store. */
function recalling(module: Module, func: Func, sweep: Sweep, context: PassContext, ops: readonly Op[]): readonly Op[] {
  const inverted = inversesOf(sweep, memoryOf(module, func)).map(({ state }) => state);
  const states = neededStatesOf(sweep).filter((state) => !inverted.includes(state));
  const names = states.map(({ name }) => `'${name ?? 'a temporary'}'`).join(', ');
  if (names) warnIfMarked(sweep, 'invert', `the updates of ${names} cannot be run backwards`, context.warn);
  if (states.length === 0 || sweep.strategy === 'invert') return ops;
  const { choose, twinOf } = createChooser(module, func, sweep, states);
  const room = context.options.tapeBytes / 2 / (tripBound(sweep, definitionsIn(func)) ?? WANTED_TRIPS);
  const choices = MARKUPS.map((markup) => lazy(() => choose(markup * TAPE_BYTE_COST)));
  const smallest = at(choices, -1);
  // Where even the smallest record has to be replayed, replay at least as little work as can be.
  const fits = (choice: () => Choice) => choice().bytes <= room || choice().bytes <= smallest().bytes;
  const { stored, run } = (choices.find(fits) ?? smallest)();
  return partsOf(sweep).retreat.ops.flatMap((op, i) =>
    run.has(op)
      ? at(ops, i)
      : op.results.flatMap((value) => {
          const twin = stored.has(value) && twinOf(value);
          return twin ? makeOp({ kind: 'recall', operands: [twin], results: [value] }, op.location) : [];
        }),
  );
}

/**
 * Chooses what each taped loop records for a trip: the cheapest cut between the state that the trip began with and its
 * reverse, where a value costs its bytes and an operation that is repeated costs its time.
 */
export function chooseTripValues(module: Module, func: Func, context: PassContext): Func {
  const body = mapOps(func.body, (op, original) => {
    if (op.kind !== 'sweep' || original.kind !== 'sweep' || !isTaped(op)) return op;
    const { test, advance, retreat } = partsOf(op);
    const ops = recalling(module, func, original, context, retreat.ops);
    return { ...op, regions: [test, advance, { ops, yields: retreat.yields }] };
  });
  return { ...func, body };
}
