// The counters of a loop: integers and pointers to which each iteration adds the same amount.
import { isPure } from '@kerngrad/analysis';
import { at, regionOf, type Loop, type Region } from '@kerngrad/ir';
import { giveUp, reachable, type Expr } from '../expressions/graph';
import { EXACT, minus, plus } from '../expressions/nodes';
import { asIndex } from '../expressions/operations';
import { isIndex, lost, type Datum, type State } from './state';

export type ReadRegion = (state: State, region: Region) => readonly Datum[];

export function bind(state: State, loop: Loop, values: readonly Datum[]): void {
  loop.params.forEach((param, i) => state.values.set(param, at(values, i)));
}

export function moved(datum: Datum, by: Expr): Datum {
  if (datum.kind === 'pointer') return { ...datum, bytes: plus(datum.bytes, by) };
  return datum.kind === 'lanes' ? datum : plus(datum, by);
}

function distanceBetween(from: Datum, to: Datum): Expr | undefined {
  if (from.kind === 'lanes' || to.kind === 'lanes') return undefined;
  if (from.kind !== 'pointer') return to.kind === 'pointer' ? undefined : minus(to, from);
  return to.kind === 'pointer' && to.memory === from.memory ? minus(to.bytes, from.bytes) : undefined;
}

/** For each value that the loop carries: its step, if it seems to be a counter. `requireStep` confirms that. */
export function stepsOf(state: State, loop: Loop, read: ReadRegion, inits: readonly Datum[]): (Expr | undefined)[] {
  const { ops, yields } = regionOf(loop, 1);
  const unknowns = inits.map((init) => {
    const unknown = lost(state, EXACT, 'a value that a loop carries', loop.location);
    return init.kind === 'pointer' ? moved(init, unknown) : unknown;
  });
  const probe = { ...state, values: new Map(state.values), path: { ...state.path, runsOnce: false } };
  bind(probe, loop, unknowns);
  for (const op of ops) for (const result of op.results) probe.values.delete(result);
  const arithmetic = ops.filter(
    (op) => isPure(op) && op.regions.length === 0 && [...op.operands, ...op.results].every(isIndex),
  );
  const nexts = read(probe, { ops: arithmetic, yields });
  return loop.params.map((param, i) => {
    const isCandidate = isIndex(param) && at(inits, i).kind !== 'lanes';
    const step = isCandidate ? distanceBetween(at(unknowns, i), at(nexts, i)) : undefined;
    return step && reachable([step]).every(({ kind }) => kind !== 'placeholder') ? step : undefined;
  });
}

/** Gives up unless the counter goes where it was expected to. The host tests that it does not wrap on the way. */
export function requireStep(loop: Loop, position: number, next: Datum, expected: Datum): void {
  const isNumber = next.kind !== 'pointer' && next.kind !== 'lanes';
  const distance = distanceBetween(isNumber ? asIndex(next, at(loop.params, position).type) : next, expected);
  if (distance?.range[0] !== 0 || distance.range[1] !== 0) giveUp('a counter may wrap round', loop.location);
}
