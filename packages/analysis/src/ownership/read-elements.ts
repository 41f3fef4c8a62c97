/** The elements that a thread reads after it may have written them. */
import { at, cloneOp, operandOf, substituted } from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Substitution } from '@kerngrad/ir';
import { dominates, enclosing, loopsAround, positionsIn } from '../dependence';
import { sliceAt } from '../slices';

/** The writes all have the same loops around them. */
export interface ElementAccesses {
  readonly loads: readonly Op[];
  readonly writes: Set<Op>;
  readonly rereads: Set<Op>;
}

export interface ReadElement {
  /** Tells it from the others of its array. */
  readonly key: string;
  /** Each of its iterations has an element of its own. */
  readonly loop: Op | undefined;
  /** Loads that come before all the writes, and that a thread runs whenever it runs some reread. */
  readonly firsts: readonly Op[];
  readonly writes: readonly Op[];
  /** Loads that would see what was written. */
  readonly rereads: readonly Op[];
  /** Failing such loads, an operation before which one is safe, since a reread always follows it. */
  readonly hoistTo: Op | undefined;
  /** Computes the address that is read, just before an addition or `hoistTo`. */
  readonly addressAt: (b: Builder, site: Op) => Operand;
}

function areSiblings(func: Func, a: Op, b: Op): boolean {
  const [one, other] = [a, b].map((op) => positionsIn(func).get(op));
  return one?.parent === other?.parent && one?.region === other?.region;
}

/** Gathers the accesses of one element, if a variable can follow it: no write may be in a loop of its own. */
export function readElement(
  module: Module,
  func: Func,
  key: string,
  accesses: ElementAccesses,
): ReadElement | undefined {
  const writes = [...accesses.writes];
  const rereads = [...accesses.rereads];
  const [loop] = loopsAround(func, at(writes, 0));
  const isInLoop = (op: Op) => !loop || enclosing(func, op).some((outer) => outer.op === loop && outer.region === 1);
  if (!rereads.every(isInLoop)) return undefined;

  const startOf = (op: Op) => positionsIn(func).get(op)?.start ?? 0;
  const earliest = Math.min(...writes.map(startOf));
  const firsts = accesses.loads.filter(
    (load) => isInLoop(load) && startOf(load) < earliest && rereads.some((later) => dominates(func, load, later)),
  );
  const address = operandOf(firsts[0] ?? at(rereads, 0));
  if (writes.some((write) => write.kind === 'accumulate' && !sliceAt(module, func, address, write))) return undefined;

  const firstWrite = writes.filter((write) => startOf(write) === earliest);
  const places = firstWrite.flatMap((write) => [write, ...enclosing(func, write).map(({ op }) => op)]);
  const isAlwaysReread = (op: Op) => rereads.some((load) => areSiblings(func, op, load) && startOf(op) < startOf(load));
  const isSafe = (op: Op) => isInLoop(op) && isAlwaysReread(op) && sliceAt(module, func, address, op) !== undefined;
  const hoistTo = firsts.length === 0 ? places.find(isSafe) : undefined;

  function addressAt(b: Builder, site: Op): Operand {
    const copies: Substitution = new Map();
    for (const op of sliceAt(module, func, address, site) ?? []) b.keep(cloneOp(op, copies));
    return substituted(copies, address);
  }
  return { key, loop, firsts, writes, rereads, hoistTo, addressAt };
}
