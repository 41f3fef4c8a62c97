import {
  constantStep,
  countableBy,
  definitionsIn,
  enclosing,
  inductionsOf,
  isBlockBarrier,
  isPrivate,
  isPure,
  isSpeculatable,
  memoryOf,
  sliceOf,
  staticSharedBytes,
  tripBound,
  uniformityOf,
  valueAtTrip,
} from '@kerngrad/analysis';
import {
  INT,
  LARGEST_BLOCK,
  TRUE,
  UNSIGNED,
  allOps,
  arrayOf,
  at,
  cloneOp,
  constant,
  countUses,
  createBuilder,
  freeValues,
  int,
  isBool,
  isFloat,
  isValue,
  lookup,
  mapOps,
  newValue,
  operandOf,
  pointerTo,
  regionOf,
  resultOf,
  sizeOf,
  substituted,
  threadRank,
  withDecisions,
  zeroOf,
} from '@kerngrad/ir';
import type { Axis, Builder, Func, Loop, Module, Op, Operand, Substitution, Value } from '@kerngrad/ir';
import { decisionsFor, deferrable, isOpen } from './loops';

/** Leaves room for what is staged. */
const MOST_SHARED_BYTES = 24 * 1024;
const MOST_TRIPS = 32;
/** Each addition's term is computed apart from the others', so this suits light terms only. */
const MOST_OPS_PER_TERM = 16;
const MOST_STAGED_WORDS = 32;
const CHOICE = {
  choice: 'gather',
  reason: 'a row or column of the block adds to the same cells, so each thread sums one cell for all of it',
};

/** One addition of a loop, turned round: the threads along `axis` share its address. */
interface Gather {
  readonly site: Op;
  readonly axis: Axis;
  /** What computes its term and its address, from before the loop too, with this thread's index along `axis` left open. */
  readonly slice: readonly Op[];
  /** The floats and flags that differ along `axis` and cannot be computed from the index. */
  readonly foreign: readonly Value[];
}

function planGather(module: Module, func: Func, loop: Loop, site: Op, axis: Axis): Gather | undefined {
  const [memory, defined] = [memoryOf(module, func), definitionsIn(func)];
  const isAlike = uniformityOf(module, func, [axis], () => true);
  const loads = (op: Op) => op.kind === 'load' && !memory.placesOf(operandOf(op)).some(isPrivate);
  const inner = sliceOf(loop, site.operands, (op) => isPure(op) || loads(op), loop.params);
  if (!inner || inner.length > MOST_OPS_PER_TERM || !isAlike(operandOf(site))) return undefined;
  const [outer, foreign] = [new Set<Op>(), new Set<Value>()];
  function resolve(operand: Operand): boolean {
    if (!isValue(operand) || isAlike(operand)) return true;
    if (isFloat(operand.type) || isBool(operand.type)) return Boolean(foreign.add(operand));
    const op = defined.get(operand);
    return op !== undefined && isSpeculatable(op) && op.operands.every(resolve) && Boolean(outer.add(op));
  }
  const resolved = [...freeValues({ ops: inner, yields: site.operands })].every(resolve);
  return resolved ? { site, axis, slice: [...outer, ...inner], foreign: [...foreign] } : undefined;
}

/** The gathers that do all of a loop's work, and the flags that must hold in every thread for them to apply. */
function planLoop(module: Module, func: Func, loop: Loop) {
  const [trips, counter] = [tripBound(loop), countableBy(loop)];
  const uses = countUses(func.body);
  const isWhole =
    counter &&
    inductionsOf(loop).length === loop.params.length &&
    loop.operands.every((init) => !isValue(init)) &&
    constantStep(counter.induction) &&
    !isValue(counter.bound.value);
  if (
    !isWhole ||
    !loop.hints.independent ||
    !trips ||
    trips > MOST_TRIPS ||
    loop.results.some((result) => uses.has(result))
  )
    return undefined;
  const sites = deferrable(module, func, loop);
  const effects = allOps(loop)
    .slice(1)
    .filter((op) => !isPure(op) && op.kind !== 'load' && op.kind !== 'if');
  const guards = sites.flatMap((site) =>
    enclosing(func, site).slice(
      0,
      enclosing(func, site).findIndex(({ op }) => op === loop),
    ),
  );
  const flags = guards.map(({ op }) => operandOf(op));
  if (
    effects.length !== sites.length ||
    guards.some(({ region }) => region !== 0) ||
    flags.some((flag) => !freeValues(loop).has(flag as Value))
  )
    return undefined;
  const gathers = sites.flatMap(
    (site) => planGather(module, func, loop, site, 'x') ?? planGather(module, func, loop, site, 'y') ?? [],
  );
  const words = gathers
    .flatMap(({ foreign }) => foreign.filter(({ type }) => isFloat(type)))
    .reduce((total, { type }) => total + (trips * sizeOf(type)) / 4, 0);
  if (gathers.length === 0 || gathers.length < sites.length || words > 2 * MOST_STAGED_WORDS) return undefined;
  return {
    trips,
    gathers,
    flags: [...new Set([...flags, ...gathers.flatMap(({ foreign }) => foreign.filter(({ type }) => isBool(type)))])],
  };
}

type Plan = NonNullable<ReturnType<typeof planLoop>>;

/** The thread along the axis whose term is taken at a turn. Along x they start apart, or all would hit one bank. */
function partnerAt(b: Builder, axis: Axis, turn: Operand, trips: number): Operand {
  const own = b.convert(turn, UNSIGNED);
  return axis === 'x'
    ? b.binary('rem', b.binary('add', own, b.builtin('threadIdx', axis)), constant(UNSIGNED, trips), 'partner')
    : own;
}

const unrolled = (b: Builder, trips: number, sums: readonly Value[], body: (turn: Value) => readonly Operand[]) => {
  const turn = newValue(INT, 'turn');
  const inits = [...sums.map(({ type }) => zeroOf(type)), int(0)];
  return b.loop(
    [...sums, turn],
    inits,
    () => b.binary('lt', turn, int(trips)),
    () => [...body(turn), b.binary('add', turn, int(1), turn.name)],
    { unroll: true },
  );
};

/** Tests whether the block can gather, and if so copies the partners' floats into registers, by way of shared memory. */
function stage(b: Builder, { trips, gathers, flags }: Plan) {
  const fits = (axis: Axis) => b.binary('eq', b.builtin('blockDim', axis), constant(UNSIGNED, trips));
  const holds = [...flags, ...gathers.map(({ axis }) => fits(axis))].reduce<Operand>(
    (all, each) => b.and(all, each),
    TRUE,
  );
  const floats = (gather: Gather) => gather.foreign.filter(({ type }) => isFloat(type));
  const rank = threadRank(b);
  const staged = new Map(
    [...new Set(gathers.flatMap(floats))].map((value) => [
      value,
      b.value(
        { kind: 'alloc', space: 'shared' },
        pointerTo(arrayOf(value.type, LARGEST_BLOCK)),
        `${value.name ?? 'term'}_staged`,
      ),
    ]),
  );
  b.barrier();
  staged.forEach((array, value) => b.store(b.element(array, rank), value));
  const applies = b.binary(
    'ne',
    b.value({ kind: 'barrier', scope: 'block', reduce: 'and', operands: [b.convert(holds, INT)] }, INT),
    int(0),
    'gathers',
  );
  const copies = gathers.map(
    (gather) =>
      new Map(
        floats(gather).map((value) => [
          value,
          b.alloc(arrayOf(value.type, trips), `${value.name ?? 'term'}_along_${gather.axis}`),
        ]),
      ),
  );
  b.when(applies, () =>
    unrolled(b, trips, [], (turn) => {
      gathers.forEach(({ axis }, i) => {
        const distance = b.binary('sub', partnerAt(b, axis, turn, trips), b.builtin('threadIdx', axis));
        const partner = b.binary(
          'add',
          rank,
          b.convert(axis === 'x' ? distance : b.binary('mul', distance, b.builtin('blockDim', 'x')), INT),
        );
        at(copies, i).forEach((copy, value) =>
          b.store(b.element(copy, turn), b.load(b.element(lookup(staged, value), partner))),
        );
      });
      return [];
    }),
  );
  return { applies, copies };
}

/** Each thread takes the trip that its own index names, and sums that trip's terms for all its partners. */
function gatherAll(
  b: Builder,
  loop: Loop,
  { trips, gathers, flags }: Plan,
  copies: readonly ReadonlyMap<Value, Value>[],
): void {
  function evaluate({ site, axis, slice }: Gather, partner: Operand, known: Substitution): Operand[] {
    const own = b.convert(b.builtin('threadIdx', axis), INT);
    for (const induction of inductionsOf(loop)) known.set(induction.param, valueAtTrip(b, induction, own));
    for (const flag of flags.filter(isValue)) known.set(flag, TRUE);
    for (const op of slice) {
      if (op.kind === 'builtin' && op.variable === 'threadIdx' && op.axis === axis) known.set(resultOf(op), partner);
      else b.keep(cloneOp(op, known));
    }
    return site.operands.map((operand) => substituted(known, operand));
  }
  const partnersAt = (i: number, turn: Operand): Substitution =>
    new Map([...at(copies, i)].map(([value, copy]) => [value, b.load(b.element(copy, turn))]));
  const sums = gathers.map(({ site }) => newValue(operandOf(site, 1).type, 'gathered'));
  const totals = unrolled(b, trips, sums, (turn) =>
    gathers.map((gather, i) =>
      b.binary(
        'add',
        at(sums, i),
        at(evaluate(gather, partnerAt(b, gather.axis, turn, trips), partnersAt(i, turn)), 1),
        'gathered',
      ),
    ),
  );
  gathers.forEach((gather, i) => {
    const [address] = evaluate(gather, b.builtin('threadIdx', gather.axis), new Map());
    b.add({ kind: 'accumulate', sharing: 'atomic', operands: [address ?? TRUE, at(totals, i)] });
  });
}

/**
 * Turns the scatter of a short loop into a gather, where it has as many trips as the block has threads along an axis
 * and those threads add to the same cells, as in a tiled matrix product. Other blocks still run the loop as it was.
 */
export function gatherLoops(module: Module, func: Func): Func {
  if (func.kind !== 'kernel' || staticSharedBytes(func) > MOST_SHARED_BYTES) return func;
  const defined = definitionsIn(func);
  const isAmongBarriers = (op: Op) =>
    enclosing(func, op)
      .slice(0, 1)
      .some((outer) => regionOf(outer.op, outer.region).ops.some(isBlockBarrier)) ||
    (func.body.ops.includes(op) && func.body.ops.some(isBlockBarrier));
  const plans = new Map(
    allOps(func.body).flatMap((op) =>
      op.kind === 'loop' && allOps(op).some(isOpen) && isAmongBarriers(op)
        ? [planLoop(module, func, op) ?? []].flat().map((plan) => [op as Op, plan] as const)
        : [],
    ),
  );
  if (plans.size === 0) return func;
  const b = createBuilder(func.location);

  /** Staging happens before the outermost operation around the loop that defines none of what is staged. */
  function stagingPoint(loop: Op, { gathers, flags }: Plan): Op {
    const definers = [...flags, ...gathers.flatMap(({ foreign }) => foreign)]
      .filter(isValue)
      .flatMap((value) => defined.get(value) ?? []);
    const holders = new Set(definers.flatMap((op) => [op, ...enclosing(func, op).map((outer) => outer.op)]));
    return (
      enclosing(func, loop)
        .map(({ op }) => op)
        .findLast((op) => !holders.has(op)) ?? loop
    );
  }
  const stagings = new Map(
    [...plans].map(([loop, plan]) => {
      let staged: ReturnType<typeof stage> | undefined;
      b.location = loop.location;
      const { ops } = b.block(() => (staged = stage(b, plan)));
      return [loop, { ops, before: stagingPoint(loop, plan), staged }];
    }),
  );

  const body = mapOps(func.body, (op, original) => {
    const first = [...stagings.values()].flatMap(({ ops, before }) => (before === original ? ops : []));
    const [plan, staged] = [plans.get(original), stagings.get(original)?.staged];
    if (!plan || !staged || op.kind !== 'loop') return [...first, op];
    b.location = op.location;
    const gathering = b.block(() => gatherAll(b, original as Loop, plan, staged.copies));
    return [
      ...first,
      ...b.block(() => (b.barrier(), b.branch(staged.applies, gathering, { ops: [op], yields: [] }), b.barrier())).ops,
    ];
  });
  const sites = [...plans.values()].flatMap(({ gathers }) => gathers.map(({ site }) => site));
  return withDecisions({ ...func, body }, decisionsFor(module, func, sites, CHOICE));
}
