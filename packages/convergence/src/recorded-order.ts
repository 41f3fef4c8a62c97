// An adjoint runs the kernel again, and threads need not then come in the same order. A pullback's adjoint therefore
// reads what its forward has recorded.
import {
  isBlockBarrier,
  isExternal,
  isVolatile,
  loopsAround,
  memoryOf,
  overlaps,
  racesIn,
  recordedIn,
} from '@kerngrad/analysis';
import {
  FENCE,
  RECORD,
  allOps,
  at,
  contains,
  createBuilder,
  isInteger,
  makeOp,
  mapOps,
  newValue,
  operandOf,
  placeInRecord,
  refuse,
  resultOf,
  shownName,
  valueParameter,
} from '@kerngrad/ir';
import type { Atomic, AtomicOperation, Func, Module, Op, Target } from '@kerngrad/ir';

/** What they leave behind is the same in any order. */
const COMMUTING: readonly AtomicOperation[] = [
  'add',
  'sub',
  'min',
  'max',
  'and',
  'or',
  'xor',
  'increment',
  'decrement',
];

/**
 * Blocks may pass data to each other, as when the last one to take a ticket adds up the others' sums. A pullback knows
 * the tickets, and its adjoint has all blocks meet before they take them. Any other adjoint is refused.
 */
export function orderHandOver(module: Module, func: Func, target: Target): Func {
  const memory = memoryOf(module, func);
  const outside = memory.accessesIn(func.body).filter(({ place }) => isExternal(place));
  const races = new Set(racesIn(func));
  const loads = outside.filter(({ op, place }) => op.kind === 'load' && memory.isWritten(place));
  const signs = [
    contains(func.body, (op) => op.kind === 'primitive' && op.name === FENCE),
    outside.some(({ op }) => races.has(op)),
    loads.some(({ pointer }) => isVolatile(pointer)),
  ];
  const [load] = loads;
  if (!load || signs.filter(Boolean).length < 2) return func;
  const tickets = new Set(outside.flatMap(({ op }) => (races.has(op) ? op : [])));
  const isRecorded = (op: Op) => isInteger(resultOf(op).type) && loopsAround(func, op).length === 0;
  const canOrder =
    func.kind === 'kernel' && target.hasGridBarrier && tickets.size > 0 && [...tickets].every(isRecorded);
  if (canOrder && func.companion?.purpose === 'pullback') {
    const fence = ({ location }: Op) => makeOp({ kind: 'barrier', scope: 'grid', isFence: true }, location);
    return { ...func, body: mapOps(func.body, (op) => (tickets.has(op) ? [fence(op), op] : op)) };
  }
  refuse(
    load.op.location,
    `this may read what another block has written to '${load.place.root.name}', and an adjoint cannot run blocks in the reverse of their order`,
    `${canOrder ? 'Use --mode pullback, move' : 'Move'} what the last block does into a second kernel, or use --mode forward.`,
  );
}

export function replayOrder(module: Module, func: Func): Func {
  const recorded = recordedIn(func);
  const [first] = recorded;
  if (first?.kind !== 'atomic') return func;
  const memory = memoryOf(module, func);
  const loadsOf = (op: Op) =>
    memory
      .accessesIn(func.body)
      .filter(
        (other) =>
          other.op.kind === 'load' && memory.placesOf(operandOf(op)).some((place) => overlaps(place, other.place)),
      );
  const isLoaded = (op: Op) => loadsOf(op).length > 0;

  /** What a plain load finds in a counter is not recorded, so it must not depend on which threads have come. */
  function refuseRacingLoad(op: Op): void {
    const ops = allOps(func.body);
    const isApart = (load: Op) =>
      ops.slice(...[op, load].map((each) => ops.indexOf(each)).sort((a, b) => a - b)).some(isBlockBarrier);
    const racing = loadsOf(op).find(
      ({ op: load, place }) => isInteger(resultOf(load).type) && (isExternal(place) || !isApart(load)),
    );
    if (!racing) return;
    refuse(
      racing.op.location,
      `this reads '${racing.place.root.name}' while other threads may update it, so an adjoint cannot repeat it`,
      'Use what the atomic returns instead. Read a total from shared memory after __syncthreads, or in another kernel.',
    );
  }

  function stop(op: Atomic, remedy: string): never {
    const message = `the value that '${shownName(op)}' returns depends on the order of the threads, so an adjoint cannot repeat it`;
    refuse(op.location, message, remedy);
  }
  const apart = 'Compute it in a kernel of its own and pass it in, or use --mode forward.';
  const isRepeated = (op: Op) => loopsAround(func, op).length > 0;
  for (const op of recorded) {
    const atomic = op.kind === 'atomic' ? op : first;
    if (isRepeated(op)) stop(atomic, `A pullback can save it once for each thread, but not in a loop. ${apart}`);
    if (op.kind === 'atomic' && isLoaded(op) && !COMMUTING.includes(op.operation)) stop(op, apart);
    if (op.kind === 'atomic') refuseRacingLoad(op);
  }
  if (func.companion?.purpose !== 'pullback')
    stop(first, func.kind === 'kernel' ? 'Use --mode pullback, whose forward saves it, or --mode forward.' : apart);

  const record = newValue({ ...RECORD, readOnly: true }, 'record');
  const b = createBuilder(func.location);
  const body = mapOps(func.body, (op) => {
    if (!recorded.includes(op)) return op;
    b.location = op.location;
    return b.block(() => {
      if (op.kind === 'atomic' && isLoaded(op)) b.value(op, at(op.results, 0).type);
      b.add({
        kind: 'convert',
        operands: [b.load(placeInRecord(b, record, recorded.indexOf(op)))],
        results: op.results,
      });
    }).ops;
  });
  const companion = { ...func.companion, recorded: recorded.map(({ location }) => location) };
  return { ...func, body, companion, params: [...func.params, { ...valueParameter(record), role: 'record' }] };
}
