import {
  at,
  leavesOf,
  lookup,
  sizeOf,
  widened,
  type Func,
  type PackPlace,
  type ShadowKind,
  type Type,
} from '@kerngrad/ir';
import { decode, encode, guardFor } from './data/bytes';
import { constantState } from './data/fill';
import { flatten, type Block, type State } from './data/memory';
import type { Executable } from './run/build';
import { PLACE } from './run/harness';
import { lengthsOf } from './run/launchers';
import { RunFailure, type RawBuffer, type RawLink } from './run/program';
import { promoteType } from './run/promote';
import type { Setup } from './setup';
import { slotsOf, type Slot } from './subject';

export type Side = 'primal' | 'shadow';

/** One of the sets of numbers that a launch has for a variable. An index is absent where all share the set. */
export interface Copy extends Partial<Record<PackPlace['axis'], number>> {
  readonly kind: 'primal' | ShadowKind;
}

export interface Launch {
  readonly func: Func;
  readonly primal: State;
  /** What it leaves out, such as a tensor's sizes, is as in the primal. */
  readonly shadow?: State;
  /** Gives a copy other numbers than `primal` or `shadow`. Only the first member of a batch has seeds by default. */
  readonly stateOf?: (copy: Copy) => State | undefined;
  /** Runs threads and blocks last to first, on the CPU. */
  readonly descending?: boolean;
  /** Which blocks to read back; all by default. */
  readonly wanted?: (block: Block, side: Side) => boolean;
  /** How many launches to time. What they can write is put back before each. */
  readonly repeats?: number;
}

/** The states after the launch. What was not read back is as it was before. */
export interface Outcome {
  /** These are of the first copy, and the shadow is the adjoint where there are several kinds. */
  readonly primal: State;
  readonly shadow: State;
  readonly after: (copy: Copy) => State;
  readonly milliseconds: readonly number[];
}

const DEFAULT_TIMEOUT_SECONDS = 60;

const DEFAULT_TAPE = { entries: 8192, mostBytes: 2 ** 32 };
const WARP = 32;

/** What the generated size query would say. */
function globalTapeBytes({ shape, spec }: Setup, { companion }: Func): number {
  const [blocks, threads] = [shape.grid, shape.block].map(([x, y, z]) => x * y * z);
  const perEntry = (blocks ?? 1) * Math.ceil((threads ?? 1) / WARP) * WARP * (companion?.tapeEntryBytes ?? 0);
  return perEntry * (spec.tapeEntries ?? Math.min(DEFAULT_TAPE.entries, Math.floor(DEFAULT_TAPE.mostBytes / perEntry)));
}

function pointerDepth(type: Type): number {
  const { element } = flatten(type);
  return element.kind === 'pointer' ? 1 + pointerDepth(element.to) : 0;
}

export const kernelIndex = (executable: Executable, func: Func): number => executable.catalogue.kernels.indexOf(func);

const sideOf = ({ kind }: Copy): Side => (kind === 'primal' ? 'primal' : 'shadow');

/** Whether `own` is among the numbers that the member and the direction of `copy` work on. */
const serves = (own: Copy, { kind, batch = 0, width = 0 }: Copy) =>
  own.kind === kind && (own.batch ?? batch) === batch && (own.width ?? width) === width;

export const copiesOf = ({ shadow, members = [[]] }: Slot): Copy[] =>
  members.map((places) => ({
    kind: shadow?.kind ?? 'primal',
    ...Object.fromEntries(places.map(({ axis, index }) => [axis, index])),
  }));

function stateBefore({ active }: Setup, { primal, shadow, stateOf }: Launch, copy: Copy): State {
  const own = stateOf?.(copy);
  if (own || copy.kind === 'primal') return own ?? primal;
  return copy.kind !== 'tangent' && copy.batch ? constantState(active, 0, true) : (shadow ?? new Map());
}

/** A launch's memory as the harness takes it, with the block behind each buffer that has one. */
function pack(executable: Executable, setup: Setup, launch: Launch, sharedBytes: number) {
  const buffers: RawBuffer[] = [];
  const links: RawLink[] = [];
  const placed: { block: Block; copy: Copy; element: Type; index: number; start: number }[] = [];

  const addWord = (place: number, contents: Uint8Array) =>
    buffers.push({ place, bytes: contents.length, contents, guard: 0n, wanted: false, refilled: false }) - 1;

  // All ones, which is not a number, so that a read of what was never written shows.
  const addScratch = (bytes: number) => {
    const scratch = { place: PLACE.device, bytes: Math.max(8, bytes), contents: new Uint8Array(8).fill(0xff) };
    return buffers.push({ ...scratch, guard: 0n, wanted: false, refilled: false }) - 1;
  };

  /** The type that a copy of the block has in memory. */
  function layOut({ element, variable }: Block, { kind }: Copy): Type {
    if (executable.promoted) return promoteType(element);
    const isWidened = launch.func.params.some(
      ({ shadow }) => shadow?.isWidened && shadow.of === variable && shadow.kind === kind,
    );
    return isWidened ? widened(element) : element;
  }

  /** One buffer, with these copies of the block end to end. */
  function addBlock(block: Block, copies: readonly Copy[], place: number = PLACE.device): number {
    const first = at(copies, 0);
    const known = placed.find((each) => each.block === block && serves(each.copy, first));
    if (known) return known.index;
    const element = layOut(block, first);
    const index = buffers.length;
    const bytes = block.count * sizeOf(element);
    const contents = copies.map((copy, i) => {
      placed.push({ block, copy, element, index, start: i * bytes });
      const state = stateBefore(setup, launch, copy);
      return encode(block, element, (column) => state.get(column) ?? lookup(launch.primal, column));
    });
    buffers.push({
      place,
      bytes: copies.length * bytes,
      contents: copies.length > 1 ? Buffer.concat(contents) : at(contents, 0),
      guard: guardFor(element),
      wanted: block.columns.length > 0 && (launch.wanted?.(block, sideOf(first)) ?? true),
      refilled: block.writable,
    });
    for (const [member, copy] of copies.entries()) {
      for (const { leaf, target, step } of block.pointers) {
        const offset = member * bytes + at(leavesOf(element), leaf).offset;
        const to = addBlock(target, [copy]);
        const targetStride = step * sizeOf(layOut(target, copy));
        for (let i = 0; i < block.count; i++) links.push([index, i * sizeOf(element) + offset, to, i * targetStride]);
      }
    }
    return index;
  }

  for (const { name } of setup.subject.globals) {
    const index = executable.catalogue.globals.findIndex((global) => global.name === name);
    addBlock(lookup(setup.memory.variables, name), [{ kind: 'primal' }], PLACE.firstGlobal + index);
  }
  for (const slot of slotsOf(launch.func)) {
    if (slot.isSharedBytes) {
      addWord(PLACE.argument, new Uint8Array(Uint32Array.of(sharedBytes).buffer));
      continue;
    }
    if (slot.tape) {
      const bytes = globalTapeBytes(setup, launch.func);
      if (slot.tape === 'bytes') addWord(PLACE.argument, new Uint8Array(BigUint64Array.of(BigInt(bytes)).buffer));
      else links.push([addWord(PLACE.argument, new Uint8Array(8)), 0, addScratch(bytes), 0]);
      continue;
    }
    const block = lookup(setup.memory.variables, slot.variable);
    const copies = copiesOf(slot);
    if (pointerDepth(slot.type) === pointerDepth(block.element)) {
      addBlock(block, copies, PLACE.argument);
      continue;
    }
    // A reference is to a whole pack, but a pack of pointers has one for each copy.
    const targets = slot.passing === 'reference' ? [copies] : copies.map((copy) => [copy]);
    const argument = addWord(PLACE.argument, new Uint8Array(8 * targets.length));
    targets.forEach((each, i) => links.push([argument, 8 * i, addBlock(block, each), 0]));
  }
  for (const variable of lengthsOf(launch.func)) {
    const [pointer] = lookup(setup.memory.variables, variable).pointers;
    const declared = slotsOf(launch.func).find((slot) => slot.variable === variable)?.type;
    const bytes = pointer ? pointer.target.count * sizeOf(pointer.target.element) : 0;
    const length = bytes / (declared?.kind === 'pointer' ? sizeOf(declared.to) : 1);
    addWord(PLACE.argument, new Uint8Array(BigUint64Array.of(BigInt(Math.ceil(length))).buffer));
  }
  return { buffers, links, placed };
}

/** Launches the primal or a companion. A trap, crash, hang or stray write throws a `RunFailure` that names it. */
export async function launch(executable: Executable, setup: Setup, request: Launch): Promise<Outcome> {
  const { func, descending = false, repeats = 0 } = request;
  const { precision } = setup.subject;
  const growth = executable.promoted ? 8 / sizeOf({ kind: 'scalar', name: precision }) : 1;
  const shape = { ...setup.shape, sharedBytes: growth * setup.shape.sharedBytes };
  const { buffers, links, placed } = pack(executable, setup, request, shape.sharedBytes);
  const timeoutSeconds = (setup.spec.timeout ?? DEFAULT_TIMEOUT_SECONDS) * Math.max(1, repeats);
  const reply = await executable.program
    .launch({ kernel: kernelIndex(executable, func), shape, descending, repeats, buffers, links, timeoutSeconds })
    .catch((error: unknown) => {
      throw error instanceof RunFailure ? new RunFailure(error.kind, `${func.name} ${error.message}`) : error;
    });

  for (const { block, copy, index } of placed) {
    const { overwritten } = at(reply.buffers, index);
    if (!overwritten) continue;
    const array = copy.kind === 'primal' ? block.name : `the shadow of ${block.name}`;
    throw new RunFailure(
      'stop',
      `${func.name} writes out of bounds, ${overwritten} the ${block.count} elements of ${array}`,
    );
  }

  function after(copy: Copy): State {
    const state = new Map(stateBefore(setup, request, copy));
    for (const { block, element, index, start } of placed.filter((each) => serves(each.copy, copy))) {
      if (!at(buffers, index).wanted) continue;
      const contents = at(reply.buffers, index).contents.subarray(start);
      for (const column of block.columns) state.set(column, decode(column, element, contents));
    }
    return state;
  }
  const kind = placed.some(({ copy }) => copy.kind === 'adjoint') ? 'adjoint' : 'tangent';
  return { primal: after({ kind: 'primal' }), shadow: after({ kind }), after, milliseconds: reply.milliseconds };
}
