// One reading of a kernel, for one guess at how its threads cooperate and one shape of block.
import { type Func, type Module, type Op, type Target, type Value } from '@kerngrad/ir';
import { differenceIn, less, require } from '../expressions/conditions';
import { giveUp, isUniform, type Axis } from '../expressions/graph';
import { extentOf, input, minus, polynomialOf } from '../expressions/nodes';
import { substitution } from '../expressions/rewrite';
import { expressionsOf, isLive, rewritten, rootsOf, sameItems } from '../nests/piece';
import { LaneAlgebra } from './lanes';
import { areExclusive, overwritten, requireOldReads } from './memory';
import { readRegion } from './read';
import { pointerTo, type Memory, type State, type Witness, type Write } from './state';
import { Block, type BlockShape, type Launch } from './threads';
import { isCarried, type Tiles } from './tiles';

export interface Subject {
  readonly module: Module;
  readonly kernel: Func;
  readonly target: Target;
  /** The arrays that have seeds. */
  readonly outputs: ReadonlySet<string>;
}

export interface Reading {
  /** What the kernel leaves in device memory, over the axes of the launch as well as those of loops. */
  readonly statements: readonly Write[];
  /** The stores that it reads back. That was right only if no two of their indices are equal. */
  readonly forwarded: readonly Write[];
  /** The arrays whose old contents it reads. */
  readonly inputs: ReadonlySet<Memory>;
  readonly witnesses: ReadonlyMap<Value, Witness>;
  readonly loops: ReadonlyMap<Op, Axis>;
  /** If not, every warp did the same, and would in any block. */
  readonly dependsOnShape: boolean;
}

/** Under `if (lane == 0)`, the lane is no axis. */
export function pinned(write: Write): Write {
  for (const condition of write.conditions) {
    const difference = differenceIn(condition, 'eq');
    const along = write.axes.find(
      (each) => difference && polynomialOf(difference).coefficientOf(each).asConstant === 1n,
    );
    const value = difference && along && minus(along, difference);
    if (!value || !isUniform(value) || value.range[0] < 0) continue;
    require(less(
      value,
      extentOf(along),
    ), 'it leaves a store to a thread or an iteration that does not exist', write.location);
    const axes = write.axes.filter((each) => each !== along);
    return pinned(rewritten(write, substitution([[along, value]]), axes));
  }
  return write;
}

/** Where several threads store one value to one place, that counts once. */
const withoutRepeats = (write: Write): Write =>
  write.adds
    ? write
    : { ...write, axes: write.axes.filter((each) => rootsOf(write).some(({ axes }) => axes.has(each))) };

/** Joins the stores that the two branches of an `if` make to one element. */
const joined = (writes: readonly Write[]): Write[] =>
  writes.reduce<Write[]>((kept, write) => {
    const isTwin = (other: Write) =>
      other.target === write.target && other.index === write.index && sameItems(other.axes, write.axes);
    const earlier = write.adds ? undefined : kept.find((other) => isTwin(other) && areExclusive(other, write));
    return [...kept.filter((each) => each !== earlier), earlier ? overwritten(earlier, write) : write];
  }, []);

export const isSeeded = ({ outputs }: Subject, { target }: Write): boolean => outputs.has(target.name);

export function requireFollowed(writes: readonly Write[]): void {
  const unknown = expressionsOf(writes).find((expr) => expr.kind === 'placeholder');
  if (unknown) giveUp(`its outputs depend on ${unknown.description}`, unknown.location);
  const carried = expressionsOf(writes).find(isCarried);
  if (carried) giveUp('a loop carries values from one iteration to the next in an array', carried.location);
}

interface Manner {
  readonly shape?: BlockShape;
  readonly tiles?: Tiles;
}

/** What is known at the kernel's first operation. */
export function stateAtEntry(
  { module, kernel }: Subject,
  launch: Launch,
  memories: Map<unknown, Memory>,
  { shape, tiles }: Manner = {},
): State {
  const { graph } = launch;
  const state: State = {
    module,
    kernel,
    graph,
    launch,
    lanes: shape && new LaneAlgebra(new Block(launch, shape)),
    tiles,
    oldReads: [],
    met: new Set(),
    memories,
    values: new Map(),
    cells: new Map(),
    witnesses: new Map(),
    loops: new Map(),
    forwarded: new Set(),
    inputs: new Set(),
    reads: [],
    writes: [],
    path: { conditions: [], axes: [], runsOnce: true, isDivergent: false },
  };
  for (const parameter of kernel.params) {
    const { name, value, passing } = parameter;
    const source = { kind: 'argument', parameter } as const;
    if (value.type.kind === 'scalar') state.values.set(value, input(graph, { ...source, path: [] }, value.type));
    if (value.type.kind === 'pointer')
      state.values.set(
        value,
        pointerTo(state, parameter, { space: passing === 'value' ? 'device' : 'by-value', name, source }),
      );
  }
  return state;
}

export function readKernel(subject: Subject, launch: Launch, memories: Map<unknown, Memory>, manner?: Manner): Reading {
  const state = stateAtEntry(subject, launch, memories, manner);
  readRegion(state, subject.kernel.body, subject.target);
  requireOldReads(state);

  const launched = state.writes.map((write) => ({ ...write, axes: [...launch.axes, ...write.axes] }));
  const writes = joined(launched.map(pinned).filter(isLive).map(withoutRepeats));
  const statements = writes.filter((write) => write.target.space === 'device');
  requireFollowed(statements.filter((write) => isSeeded(subject, write)));
  const forwarded = writes.filter((write) => write.target.space !== 'private' && state.forwarded.has(write.target));
  const dependsOnShape = state.cells.size > 0 || state.lanes?.block.hasUsedShape === true;
  return {
    statements,
    forwarded,
    inputs: state.inputs,
    witnesses: state.witnesses,
    loops: state.loops,
    dependsOnShape,
  };
}
