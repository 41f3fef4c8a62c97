/**
 * Companions that take packs. The first copy is checked as any companion is, while the others hold other numbers. Every
 * other copy is then held to it: moving all the numbers on by one place must move the results on by one place.
 */
import { at, isFloat, usageError, type Func, type PackPlace } from '@kerngrad/ir';
import { constantState, weightsFor } from '../data/fill';
import type { Block, Column, State } from '../data/memory';
import { rounder } from '../data/scalars';
import { copiesOf, launch, type Copy } from '../launch';
import type { Executable } from '../run/build';
import { drawInputs, type Setup } from '../setup';
import { slotsOf } from '../subject';
import { firstDifference } from './promises';
import { mapState, merge, valueAt } from './vectors';

/** How much a number that the spec fixes changes from one member of a batch to the next. */
const NUDGE = 2 ** -8;

/** The inputs of each member of the batch, of which the first are `inputs`. */
export async function drawMembers(setup: Setup, executable: Executable, inputs: State, seed: string): Promise<State[]> {
  const { size = 1, parameters = [] } = setup.subject.batched?.companion?.batch ?? {};
  const isOwn = ({ variable }: Block) => parameters.includes(variable);
  for (const block of setup.memory.blocks) {
    const other = block.pointers.find(({ target }) => isOwn(target) !== isOwn(block))?.target;
    if (other)
      usageError(`${block.name} and ${other.name} are one array, but only one of them is in the batch`, 'batch both');
  }
  const members = [inputs];
  for (let member = 1; member < size; member++) {
    const drawn = await drawInputs(setup, executable, `${seed} member ${member}`, false);
    const own = new Map([...drawn].filter(([{ block }]) => isOwn(block)));
    const nudged = (value: number, i: number, column: Column) =>
      isFloat(column.type) && value === valueAt(inputs, column, i)
        ? rounder(column.type.name)(value * (1 - member * NUDGE))
        : value;
    members.push(merge(inputs, mapState(own, nudged)));
  }
  return members;
}

const noiseFor = ({ active }: Setup, { kind, batch = 0, width = 0 }: Copy) =>
  weightsFor(active, `${kind} ${batch} ${width}`, false);

/** What the copies after the first hold. Other members have no seeds, as their gradients would join the first's. */
export const bystanders =
  (setup: Setup, members: readonly State[]) =>
  (copy: Copy): State | undefined => {
    if (copy.kind === 'primal') return members[copy.batch ?? 0];
    if (copy.batch && copy.kind !== 'tangent') return constantState(setup.active, 0, false);
    return copy.batch || copy.width ? noiseFor(setup, copy) : undefined;
  };

/** How a companion treats one copy differently from another, if it does. `columns` are the primal's to compare. */
export async function firstAsymmetry(
  executable: Executable,
  setup: Setup,
  func: Func,
  given: { readonly members: readonly State[]; readonly columns: readonly Column[]; readonly tolerance: number },
): Promise<string | undefined> {
  const { members, columns, tolerance } = given;
  const sizes = { batch: members.length, width: func.companion?.width ?? 1 };
  const axes = (['batch', 'width'] as const).filter((axis) => sizes[axis] > 1);
  if (axes.length === 0) return undefined;
  const next = (copy: Copy, axis: PackPlace['axis']): Copy => {
    const index = copy[axis];
    return index === undefined ? copy : { ...copy, [axis]: (index + 1) % sizes[axis] };
  };
  const stateOf = (copy: Copy) => (copy.kind === 'primal' ? members[copy.batch ?? 0] : noiseFor(setup, copy));
  const run = (move: (copy: Copy) => Copy) =>
    launch(executable, setup, { func, primal: at(members, 0), stateOf: (copy) => stateOf(move(copy)) });

  const still = await run((copy) => copy);
  for (const axis of axes) {
    const moved = await run((copy) => next(copy, axis));
    for (const slot of slotsOf(func).filter(({ tape }) => !tape)) {
      const own = (slot.shadow ? setup.active : columns).filter(({ block }) => block.variable === slot.variable);
      for (const copy of copiesOf(slot)) {
        const found = firstDifference(moved.after(copy), still.after(next(copy, axis)), own, tolerance);
        if (found) return `in the ${copy.kind} at ${copy[axis] ?? 'every place'} of the ${axis}, ${found}`;
      }
    }
  }
  return undefined;
}

/** How a batch differs from a launch of the primal for each member, if it does. */
export async function firstDeparture(
  executable: Executable,
  setup: Setup,
  members: readonly State[],
  tolerance: number,
): Promise<string | undefined> {
  const { primal, batched } = setup.subject;
  if (!batched) return undefined;
  const stateOf = bystanders(setup, members);
  const together = await launch(executable, setup, { func: batched, primal: at(members, 0), stateOf });
  for (const [batch, inputs] of members.entries()) {
    const alone = await launch(executable, setup, { func: primal, primal: inputs });
    const { columns } = setup.memory;
    const found = firstDifference(together.after({ kind: 'primal', batch }), alone.primal, columns, tolerance);
    if (found) return `in member ${batch}, ${found}`;
  }
  return undefined;
}

/** The same for the spec's inputs, in which no bit may differ. */
export async function differenceFromLaunches(executable: Executable, setup: Setup): Promise<string | undefined> {
  const seed = String(setup.spec.seed ?? 1);
  const members = await drawMembers(setup, executable, await drawInputs(setup, executable, seed, false), seed);
  return firstDeparture(executable, setup, members, 0);
}
