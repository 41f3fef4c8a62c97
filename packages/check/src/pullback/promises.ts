/** What a pullback promises besides its gradients, whose right values are taken as known here. */
import { isFloat, lookup } from '@kerngrad/ir';
import { constantState } from '../data/fill';
import type { Column, State } from '../data/memory';
import type { Launch, Outcome, Scratch } from '../launch';
import { TOO_SMALL } from '../run/harness';
import { RunFailure } from '../run/program';
import type { Launches } from '../verify/launches';
import { firstDifference, firstOtherBits } from '../verify/promises';
import { mapState, merge } from '../verify/vectors';
import { GARBAGE, type Manner, type PullbackCalls, type Saved } from './calls';
import { firstOtherGradient } from './compare';
import { datumOf, idsWith } from './data';

export interface Known {
  readonly launches: Launches;
  readonly calls: PullbackCalls;
  /** The primal's. */
  readonly results: State;
  readonly saved: Saved;
  readonly seeds: State;
  readonly gradients: State;
}

async function checkForward({ launches, calls, saved }: Known): Promise<void> {
  const { forward } = calls.pullback;
  const { columns } = calls.setup.memory;
  launches.expectResults(forward, saved.arrays, columns);
  const bare = await calls.run({ func: forward, primal: calls.inputs, host: {} });
  launches.expectResults(forward, bare.primal, columns);
}

/** Where a query says that all of an array is written, other contents must give the same results. */
async function checkWritesAll({ launches, calls, results }: Known): Promise<void> {
  const { memory, subject } = calls.setup;
  for (const [id, query] of calls.pullback.writesAll) {
    const { block } = datumOf(memory, id);
    const pointers = memory.blocks.flatMap((each) => each.pointers).filter(({ target }) => target === block);
    if (!block || pointers.length > 1 || !(await calls.ask(query))) continue;
    const entry = new Map(block.columns.map((column) => [column, lookup(calls.inputs, column)]));
    const other = mapState(entry, (value, _, { type }) => (isFloat(type) ? NaN : Number(value === 0)));
    const { primal } = await calls.run({ func: subject.primal, primal: merge(calls.inputs, other) });
    const breach = firstDifference(primal, results, block.columns, launches.rounding);
    launches.expect(`${query.name} is true, yet the old contents of ${id} show in the result`, breach);
  }
}

/** Runs a backward that must assign the known gradients, and change nothing else. */
async function backward(known: Known, when: string, manner: Manner): Promise<State> {
  const { launches, calls, saved, seeds } = known;
  const { memory, active } = calls.setup;
  const { name } = calls.pullback.backward;
  const outcome = await calls.run(await calls.backwardLaunch(saved, seeds, manner)).catch((error: unknown) => {
    throw error instanceof RunFailure ? new RunFailure(error.kind, `${when}, ${error.message}`) : error;
  });
  launches.expect(`${name} changes an array`, firstOtherBits(outcome.primal, saved.arrays, memory.columns));
  launches.expect(`${name} changes its seeds`, firstOtherBits(outcome.after({ kind: 'seed' }), seeds, active));
  const changed = outcome.saved.findIndex((byte, i) => byte !== saved.bytes[i]);
  launches.expect(`${name} changes the saved buffer`, changed < 0 ? undefined : `at byte ${changed}`);
  const gradients = calls.gradientsIn(outcome, manner);
  launches.expect(`${when}, ${name} gives other gradients`, firstOtherGradient(gradients, known, launches.rounding));
  launches.expect(`${name} leaves a field of a gradient unassigned`, firstUnassigned(calls, outcome, gradients));
  return gradients;
}

/** The fields of a gradient that are not in `--wrt` may hold anything but what they held. */
function firstUnassigned(calls: PullbackCalls, outcome: Outcome, gradients: State): string | undefined {
  const after = outcome.after({ kind: 'gradient' });
  const isLeft = (column: Column) =>
    isFloat(column.type) && !gradients.has(column) && lookup(after, column).includes(GARBAGE[1].number);
  return [...gradients.keys()].flatMap(({ block }) => block.columns).find(isLeft)?.name;
}

/** Without integers in memory or made from floats, no address depends on the data. */
function mayScatter({ setup: { memory }, pullback }: PullbackCalls): boolean {
  const isInMemory = ({ block }: Column) => block.count > 1 || memory.variables.get(block.variable) !== block;
  return pullback.truncates || memory.columns.some((column) => !isFloat(column.type) && isInMemory(column));
}

async function checkRepeat(known: Known, manner: Manner): Promise<void> {
  const { launches, calls } = known;
  const { backward: func, isRaised, isExact, isUnordered } = calls.pullback;
  const first = await backward(known, 'on the same arguments', manner);
  const second = await backward(known, 'with other garbage', { ...manner, garbage: GARBAGE[1], descending: true });
  const hasFixedBits = (await calls.ask(isRaised, manner)) ? isExact || !(isUnordered || mayScatter(calls)) : isExact;
  const breach = hasFixedBits ? firstOtherBits(second, first, [...first.keys()]) : undefined;
  launches.expect(`${func.name} does not give the same bits on every run`, breach);
}

/** Null stands for an array that the backward does not read, a gradient that is not wanted, and a seed of zeros. */
async function checkNulls(known: Known, usual: Manner): Promise<void> {
  const { calls, seeds } = known;
  const { pullback, setup } = calls;
  const blockOf = (id: string) => datumOf(setup.memory, id).block;
  const arrays = idsWith(pullback.backward, 'length');
  const isAlone = (id: string) => arrays.every((other) => other === id || blockOf(other) !== blockOf(id));
  const unread = arrays.filter((id) => !pullback.reads.includes(id) && isAlone(id));
  if (unread.length > 0)
    await backward(known, `without ${unread.join(', ')}`, { absent: { ...usual.absent, argument: unread } });

  const unwanted = usual.absent?.gradient ?? [];
  const wanted = calls.gradientIds.filter((id) => !unwanted.includes(id));
  for (const id of wanted.length > 1 ? wanted.filter(isAlone) : [])
    await backward(known, `without the gradient of ${id}`, { absent: { gradient: [...unwanted, id] } });

  const zeros = constantState(setup.active, 0, false);
  const absent = { ...usual.absent, seed: idsWith(pullback.backward, 'seed') };
  await backward({ ...known, seeds: merge(seeds, zeros), gradients: zeros }, 'with null seeds', { absent });
}

/** A kernel may cast its arrays to wider types. So they are misaligned too only if it runs alike on such arrays. */
async function checkMisaligned(known: Known, usual: Manner): Promise<void> {
  const { launches, calls, results } = known;
  const { memory, subject } = calls.setup;
  for (const kind of ['seed', 'gradient'] as const)
    await backward(known, `with misaligned ${kind}s`, { ...usual, misaligned: [kind] });

  const manner = { ...usual, misaligned: ['primal', 'seed', 'gradient'] } as const;
  const moved = await calls
    .run({ func: subject.primal, primal: calls.inputs, misaligned: manner.misaligned })
    .catch((error: unknown) => {
      if (!(error instanceof RunFailure)) throw error;
    });
  if (!moved || firstDifference(moved.primal, results, memory.columns, launches.rounding)) {
    launches.findings.notes.add(`${subject.primal.name} needs aligned arrays, so only seeds and gradients were moved`);
    return;
  }
  const saved = await calls.forward(manner);
  launches.expectResults(calls.pullback.forward, saved.arrays, memory.columns);
  await backward({ ...known, saved }, 'with misaligned arrays', manner);
}

/** With one byte too few in a buffer, the call must say so and write nothing. */
async function checkTooSmall({ launches, calls }: Known, request: Launch, buffer: 'saved' | 'workspace') {
  const whole: Scratch | undefined = request.host?.[buffer];
  if (!whole || whole.bytes === 0) return;
  const host = { ...request.host, [buffer]: { ...whole, bytes: whole.bytes - 1 }, mayBeTooSmall: true };
  const outcome = await calls.run({ ...request, host });
  const { columns } = calls.setup.memory;
  const garbage = request.stateOf?.({ kind: 'gradient' }) ?? new Map();
  const breach =
    outcome.result === TOO_SMALL
      ? (firstOtherBits(outcome.primal, request.primal, columns) ??
        firstDifference(outcome.after({ kind: 'gradient' }), garbage, [...garbage.keys()], 0))
      : 'it reports no error';
  launches.expect(`${request.func.name} does not stop at a ${buffer} buffer that is too small`, breach);
}

export async function checkPromises(known: Known): Promise<void> {
  const { calls, saved, seeds } = known;
  const [usual] = calls.manners;
  await checkForward(known);
  await checkWritesAll(known);
  for (const manner of calls.manners) await checkRepeat(known, manner);
  await checkNulls(known, usual);
  await checkMisaligned(known, usual);
  await checkTooSmall(known, await calls.forwardLaunch(), 'saved');
  const request = await calls.backwardLaunch(saved, seeds, usual);
  await checkTooSmall(known, request, 'saved');
  await checkTooSmall(known, request, 'workspace');
}
