import {
  accessesByRoot,
  counterOf,
  inPlaceAdjointsOf,
  indicesIn,
  isRepeatable,
  memoryOf,
  recompute,
  sliceOf,
} from '@kerngrad/analysis';
import {
  TRUE,
  allOps,
  appendTo,
  at,
  cloneOp,
  contains,
  createBuilder,
  mapOps,
  operandOf,
  regionOf,
  resultOf,
  sameType,
  substituted,
  withDecisions,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Region, Substitution, Value } from '@kerngrad/ir';
import { decisionsFor, isOpen } from './loops';
import { clearSeed, readSeed, type Owners } from './own-seeds';
import { isOnlyAddedTo } from './own-sums';

/** A term is computed again where it is added, so it must be light. */
const MAX_OPS = 24;
const CHOICE = { choice: 'merged', reason: 'a later loop adds to the same elements, and adds this term with its own' };

interface Site {
  readonly op: Op;
  readonly loop: Op;
  readonly counter: Value;
}

/** A site whose term a later one can compute. If the term holds a seed, that waits there too, if `owns` holds. */
interface Move extends Site {
  readonly slice: readonly Op[];
  readonly take: Op | undefined;
  readonly owns: Operand;
}

function termOf(b: Builder, move: Move, counter: Value): Operand {
  const term = operandOf(move.op, 1);
  const copies: Substitution = new Map([[move.counter, counter]]);
  const { take, owns } = move;
  if (!take) return recompute(b, { value: term, slice: move.slice }, copies);
  const owned = b.region(() => {
    for (const op of move.slice) b.keep(cloneOp(op === take ? { ...op, kind: 'load' } : op, copies));
    clearSeed(b, substituted(copies, operandOf(take)), substituted(copies, resultOf(take)), TRUE);
    return [substituted(copies, term)];
  });
  return at(b.branch(owns, owned, { ops: [], yields: [zeroOf(term.type)] }), 0);
}

/**
 * A kernel that passes over a row several times, as a normalisation does, adds to its gradient in each pass. This leaves
 * all the terms to the last, so that the gradient is read and written once.
 */
export function mergeAdditions(module: Module, func: Func, flags: Owners['flags']): Func {
  if (func.kind !== 'kernel' || !contains(func.body, ({ kind }) => kind === 'loop')) return func;
  const memory = memoryOf(module, func);
  const { indexOf, iterationOf } = indicesIn(module, func);
  const accessesLike = (op: Op) =>
    memory.placesOf(operandOf(op)).flatMap(({ root }) => accessesByRoot(module, func).get(root) ?? []);

  const inPlaceSeeds = new Set(inPlaceAdjointsOf(func).map(({ written }) => written.param?.value));
  const mayReadGradient = (op: Op) => memory.accessesOf(op).some(({ place }) => inPlaceSeeds.has(place.root.value));

  function sitesIn(loop: Op): Site[] {
    const counter = loop.kind === 'loop' ? counterOf(loop)?.induction.param : undefined;
    if (!counter) return [];
    return regionOf(loop, 1).ops.flatMap((op) =>
      isOpen(op) && isOnlyAddedTo(accessesLike(op)) ? { op, loop, counter } : [],
    );
  }

  const moved = new Map<Op, Move>();
  const deferred = new Map<Op, Operand>();
  const arrivals = new Map<Op, { readonly counter: Value; readonly moves: readonly Move[] }>();

  function planMove(site: Site): Move[] {
    const canWait = (op: Op) => flags.has(op) && !deferred.has(op) && accessesLike(op).length === 1;
    const allowed = (op: Op) => (op.kind !== 'call' && isRepeatable(op, memory) && !mayReadGradient(op)) || canWait(op);
    const slice = sliceOf(site.loop, [operandOf(site.op, 1)], allowed, [site.counter]);
    const [take, ...others] = slice?.filter(({ kind }) => kind === 'take') ?? [];
    if (!slice || slice.length > MAX_OPS || others.length > 0) return [];
    // A seed that several iterations take would count on each of them.
    if (take && indexOf(operandOf(take)).degreeIn(iterationOf(site.loop)) === 0) return [];
    const move = { ...site, slice, take, owns: (take && flags.get(take)) ?? TRUE };
    moved.set(site.op, move);
    if (take) deferred.set(take, move.owns);
    return [move];
  }

  function planIn({ ops }: Region): void {
    const groups = new Map<string, Site[]>();
    for (const site of ops.flatMap(sitesIn)) {
      const key = `${iterationOf(site.loop).id} ${indexOf(operandOf(site.op)).key}`;
      appendTo(groups, key, site);
    }
    for (const sites of groups.values()) {
      const { op, loop, counter } = at(sites, -1);
      const isEarlier = (site: Site) => site.loop !== loop && sameType(site.counter.type, counter.type);
      const moves = sites.filter(isEarlier).flatMap(planMove);
      if (moves.length > 0) arrivals.set(op, { counter, moves });
    }
  }
  [func.body, ...allOps(func.body).flatMap(({ regions }) => regions)].forEach(planIn);
  if (moved.size === 0) return func;

  const b = createBuilder(func.location);
  function rewrite(op: Op): void {
    const move = moved.get(op);
    const arrival = arrivals.get(op);
    const owns = deferred.get(op);
    if (owns) readSeed(b, op, owns);
    else if (move?.take) b.when(b.not(move.owns), () => b.keep(op));
    else if (arrival) {
      const terms = arrival.moves.map((each) => termOf(b, each, arrival.counter));
      const total = terms.reduce((sum, term) => b.binary('add', sum, term), operandOf(op, 1));
      b.keep({ ...op, operands: [operandOf(op), total] });
    } else if (!move) b.keep(op);
  }
  const body = mapOps(func.body, (op) => ((b.location = op.location), b.block(() => rewrite(op)).ops));
  return withDecisions({ ...func, body }, decisionsFor(module, func, [...moved.keys()], CHOICE));
}
