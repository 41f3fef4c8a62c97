import { INT, at, binding, copyValue, int, intrinsic, lookup, newValue, partsOf, substituted } from '@kerngrad/ir';
import type { Operand, Value } from '@kerngrad/ir';
import { checkpointsLeftBy } from './first-pass';
import type { Reader } from './inversion';
import { countersAt, runReverse, iterationVariable, type Reversal } from './reversal';
import { GLOBAL_OVERFLOW, lesser, trapUnless } from './slots';
import type { Checkpoints, Tape } from './tape';

/** The changing states of a sweep, in the order of `contents.states`. */
type State = readonly Operand[];
type Span = readonly [first: Operand, end: Operand];

const readerOf = ({ contents }: Tape, state: State): Reader => {
  const values = binding(contents.states, state);
  return (value) => substituted(values, value);
};

/** Runs a span of iterations forwards. `around` can add to each, before and after it calls `run`. */
function runForward(
  { b, sweep, analysed }: Reversal,
  { contents }: Tape,
  [first, end]: Span,
  state: State,
  around: (iteration: Operand, read: Reader, run: () => void) => void = (_iteration, _read, run) => run(),
): State {
  const { states, forwardBody } = partsOf(sweep);
  const iteration = iterationVariable(analysed);
  const params = contents.states.map(({ type, name }) => newValue(type, name));
  function body(): Operand[] {
    const known = new Map([...countersAt(b, analysed, iteration), ...binding(contents.states, params)]);
    let next: readonly Operand[] = [];
    around(
      iteration,
      (value) => substituted(known, value),
      () => (next = b.splice(forwardBody, known)),
    );
    return [
      b.binary('add', iteration, int(1), iteration.name),
      ...contents.states.map((each) => at(next, states.indexOf(each))),
    ];
  }
  return b.loop([iteration, ...params], [first, ...state], () => b.binary('lt', iteration, end), body).slice(1);
}

/** Runs a span of iterations, and leaves a record of each. */
function recordOver(reversal: Reversal, tape: Tape, [first, end]: Span, state: State): void {
  const { b } = reversal;
  const { inverter, contents } = tape;
  // A record of states alone is complete when its iteration starts, so the last iteration need not run.
  const stopsShort = contents.computed.length === 0 && contents.inverses.length === 0;
  const stop = stopsShort ? b.binary('sub', end, int(1)) : end;
  inverter.start(readerOf(tape, state));
  const last = runForward(reversal, tape, [first, stop], state, (iteration, read, run) => {
    const slot = b.binary('sub', iteration, first);
    tape.open(slot, read);
    run();
    tape.close(slot, read);
    inverter.step(read);
  });
  if (stopsShort) tape.open(b.binary('sub', stop, first), readerOf(tape, last));
  inverter.finish(readerOf(tape, last));
}

function reverseFromRecords(reversal: Reversal, tape: Tape, span: Span, seeds: readonly Operand[]): Operand[] {
  const adjoints = runReverse(reversal, span, seeds, (iteration, known) => {
    tape.inverter.undo(known);
    for (const [value, loaded] of tape.load(reversal.b.binary('sub', iteration, span[0]))) known.set(value, loaded);
  });
  tape.inverter.verify();
  return adjoints;
}

/** Replays from the checkpoint in `top` to the start of run `target`, leaving more on the way. Returns the new top. */
function replayTo(reversal: Reversal, tape: Tape, stack: Checkpoints, top: Operand, target: Operand) {
  const { b } = reversal;
  const start = stack.runAt(top);
  const loaded = new Map(stack.load(top));
  const run = newValue(INT, 'reached');
  const slot = newValue(INT, 'slot');
  const params = tape.contents.states.map(copyValue);
  function body(): Operand[] {
    const runs = b.binary('add', b.binary('sub', target, run), int(1));
    const free = b.binary('sub', b.binary('sub', stack.count, int(1)), slot);
    const stop = b.binary('add', run, b.value(intrinsic('checkpoint_gap', [runs, free]), INT), 'stop');
    const span: Span = [b.binary('mul', run, stack.runLength), b.binary('mul', stop, stack.runLength)];
    const state = runForward(reversal, tape, span, params);
    const push = b.region(() => {
      const above = b.binary('add', slot, int(1), slot.name);
      stack.save(above, stop, readerOf(tape, state));
      return [above];
    });
    return [stop, ...b.branch(b.binary('lt', stop, target), push, { ops: [], yields: [slot] }), ...state];
  }
  const inits = [start, top, ...tape.contents.states.map((state) => lookup(loaded, state))];
  const results = b.loop([run, slot, ...params], inits, () => b.binary('lt', run, target), body);
  const isUsedUp = b.binary('eq', start, target);
  return { state: results.slice(2), top: b.select(isUsedUp, b.binary('sub', top, int(1)), at(results, 1), 'slot') };
}

/** Reverses the runs, last first. The first pass has recorded the run only if there is no other. */
function inRuns(reversal: Reversal, tape: Tape, stack: Checkpoints, isFilled: boolean): Operand[] {
  const { b, sweep } = reversal;
  const { iterations, adjoints, adjointInits } = partsOf(sweep);
  const last = b.binary('div', b.binary('sub', iterations, int(1)), stack.runLength, 'last_run');
  const run: Value = newValue(INT, 'run');
  const top: Value = newValue(INT, 'slot');
  const seeds: Value[] = adjoints.map(copyValue);
  function body(): Operand[] {
    const first = b.binary('mul', run, stack.runLength, 'first');
    const span: Span = [
      first,
      b.binary('add', first, lesser(b, stack.runLength, b.binary('sub', iterations, first)), 'end'),
    ];
    function refill(): readonly Operand[] {
      const replayed = replayTo(reversal, tape, stack, top, run);
      recordOver(reversal, tape, span, replayed.state);
      return [replayed.top];
    }
    const below = isFilled
      ? b.branch(b.binary('gt', last, int(0)), b.region(refill), { ops: [], yields: [top] })
      : refill();
    return [b.binary('sub', run, int(1), run.name), ...below, ...reverseFromRecords(reversal, tape, span, seeds)];
  }
  const inits = [last, isFilled ? lesser(b, last, checkpointsLeftBy(b, stack)) : int(0), ...adjointInits];
  return b.loop([run, top, ...seeds], inits, () => b.binary('ge', run, int(0)), body).slice(2);
}

/** Reverses a loop of at least one iteration. `isFilled` says that its first pass has written to the tape. */
export function fromTape(reversal: Reversal, tape: Tape, isFilled: boolean): Operand[] {
  const { b, sweep } = reversal;
  const { iterations, states, stateInits, adjointInits } = partsOf(sweep);
  const { checkpoints, limit } = tape;
  const all: Span = [int(0), iterations];
  if (!isFilled) {
    const initial = tape.contents.states.map((state) => at(stateInits, states.indexOf(state)));
    for (const storage of tape.memory) storage.begin?.();
    if (limit) trapUnless(b, b.binary('le', iterations, limit), sweep.location, GLOBAL_OVERFLOW);
    if (checkpoints) checkpoints.save(int(0), int(0), readerOf(tape, initial));
    else recordOver(reversal, tape, all, initial);
  }
  const results = checkpoints
    ? inRuns(reversal, tape, checkpoints, isFilled)
    : reverseFromRecords(reversal, tape, all, adjointInits);
  for (const storage of tape.memory) storage.load(int(0));
  return results;
}
