import {
  alignmentOf,
  at,
  leavesOf,
  lookup,
  sizeOf,
  widened,
  type Func,
  type PackPlace,
  type ParameterRole,
  type ShadowKind,
  type Type,
} from '@kerngrad/ir';
import { decode, encode, guardFor } from './data/bytes';
import { constantState } from './data/fill';
import { flatten, isFunctionPointer, type Block, type State } from './data/memory';
import { datumOf } from './pullback/data';
import type { Executable } from './run/build';
import { AS_INITIALISED, PLACE, TOO_SMALL } from './run/harness';
import { lengthsOf } from './run/launchers';
import { RunFailure, type RawBuffer, type RawLink } from './run/program';
import { promoteType } from './run/promote';
import type { Setup } from './setup';
import { slotsOf, type Slot } from './subject';

export type Side = 'primal' | 'shadow';

/** One of the sets of numbers that a launch has for a variable. An index is absent where all share the set. */
export interface Copy extends Partial<Record<PackPlace['axis'], number>> {
  readonly kind: 'primal' | ShadowKind | 'seed' | 'gradient';
}

/** Memory without a type. Its contents repeat until it is full. */
export interface Scratch {
  readonly bytes: number;
  readonly contents: Uint8Array;
}

/** What a pullback's host function gets besides the kernel's arguments. A buffer that is left out is null. */
export interface HostCall {
  readonly saved?: Scratch;
  readonly workspace?: Scratch;
  /** The arrays and values for which each kind of pointer is null. */
  readonly absent?: Partial<Record<'argument' | 'seed' | 'gradient', readonly string[]>> | undefined;
  /** Gives the status of a buffer that is too small as a result. Any other error is a failure. */
  readonly mayBeTooSmall?: boolean;
}

export interface Launch {
  readonly func: Func;
  readonly primal: State;
  /** What it leaves out, such as a tensor's sizes, is as in the primal. */
  readonly shadow?: State;
  /** Gives a copy other numbers than `primal` or `shadow`. Only the first member of a batch has seeds by default. */
  readonly stateOf?: (copy: Copy) => State | undefined;
  /** Runs threads and blocks last to first, on the CPU. */
  readonly descending?: boolean | undefined;
  /** The copies whose arrays have no more alignment than their types need. */
  readonly misaligned?: readonly Copy['kind'][] | undefined;
  readonly host?: HostCall;
  /** The blocks whose shadows are cleared as part of each timed launch. */
  readonly cleared?: readonly Block[];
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
  /** What a host function returned, and what it left in the saved buffer. */
  readonly result: number;
  readonly saved: Uint8Array;
}

const DEFAULT_TIMEOUT_SECONDS = 60;

const DEFAULT_TAPE = { entries: 8192, mostBytes: 2 ** 32 };
const WARP = 32;

const SCRATCH_GUARD = 0x7ff4_0001_7fa0_7d01n;
const SAVED = 'saved buffer';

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
  const addNumber = (value: number) => addWord(PLACE.argument, new Uint8Array(BigUint64Array.of(BigInt(value)).buffer));
  const addPointer = (target: () => number | undefined) => {
    const argument = addNumber(0);
    const to = target();
    if (to !== undefined) links.push([argument, 0, to, 0]);
  };

  const scratches = new Map<string, number>();
  function addScratch(name: string, scratch: Scratch | undefined, wanted = false): number | undefined {
    if (!scratch) return undefined;
    const { bytes, contents } = scratch;
    const buffer = { place: PLACE.device, bytes, contents: contents.subarray(0, bytes), guard: SCRATCH_GUARD };
    scratches.set(name, buffers.length);
    return buffers.push({ ...buffer, wanted, refilled: false }) - 1;
  }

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
      shift: place === PLACE.device && launch.misaligned?.includes(first.kind) ? alignmentOf(element) : 0,
      cleared: first.kind === 'adjoint' && launch.cleared?.includes(block),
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

  function addForRole(role: ParameterRole, id: string): unknown {
    const { saved, workspace, absent } = launch.host ?? {};
    switch (role) {
      case 'saved':
        return addPointer(() => addScratch(SAVED, saved, !launch.repeats));
      case 'workspace':
        return addPointer(() => addScratch('workspace', workspace));
      case 'saved-bytes':
        return addNumber(saved?.bytes ?? 0);
      case 'workspace-bytes':
        return addNumber(workspace?.bytes ?? 0);
      case 'length':
        return addNumber(datumOf(setup.memory, id).length);
      case 'seed':
      case 'gradient': {
        const { block } = datumOf(setup.memory, id);
        return addPointer(() =>
          block && !absent?.[role]?.includes(id) ? addBlock(block, [{ kind: role }]) : undefined,
        );
      }
      // The harness supplies the shape and the stream, and no user passes the other two.
      case 'grid':
      case 'block':
      case 'shared-bytes':
      case 'stream':
      case 'array':
      case 'record':
      case 'kept':
        return undefined;
    }
  }

  for (const { name } of setup.subject.globals) {
    const index = executable.catalogue.globals.findIndex((global) => global.name === name);
    const block = lookup(setup.memory.variables, name);
    const buffer = addBlock(block, [{ kind: 'primal' }], PLACE.firstGlobal + index);
    const element = layOut(block, { kind: 'primal' });
    for (const { offset } of leavesOf(element).filter(({ type }) => isFunctionPointer(type)))
      for (let i = 0; i < block.count; i++) links.push([buffer, i * sizeOf(element) + offset, AS_INITIALISED, 0]);
  }
  for (const slot of slotsOf(launch.func)) {
    if (launch.host && slot.role) {
      addForRole(slot.role, slot.of ?? '');
      continue;
    }
    if (launch.host?.absent?.argument?.includes(slot.variable)) {
      addNumber(0);
      continue;
    }
    if (slot.isSharedBytes) {
      addWord(PLACE.argument, new Uint8Array(Uint32Array.of(sharedBytes).buffer));
      continue;
    }
    if (slot.tape) {
      const bytes = globalTapeBytes(setup, launch.func);
      if (slot.tape === 'bytes') addNumber(bytes);
      // All ones, which is not a number, so that a read of what was never written shows.
      else addPointer(() => addScratch('tape', { bytes, contents: Uint8Array.of(0xff) }));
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
  for (const variable of lengthsOf(launch.func)) addNumber(datumOf(setup.memory, variable).length);
  return { buffers, links, placed, scratches };
}

/** Launches the primal or a companion. A trap, crash, hang or stray write throws a `RunFailure` that names it. */
export async function launch(executable: Executable, setup: Setup, request: Launch): Promise<Outcome> {
  const { func, descending = false, repeats = 0 } = request;
  const { precision } = setup.subject;
  const growth = executable.promoted ? 8 / sizeOf({ kind: 'scalar', name: precision }) : 1;
  const shape = { ...setup.shape, sharedBytes: growth * setup.shape.sharedBytes };
  const { buffers, links, placed, scratches } = pack(executable, setup, request, shape.sharedBytes);
  const timeoutSeconds = (setup.spec.timeout ?? DEFAULT_TIMEOUT_SECONDS) * Math.max(1, repeats);
  const tolerated = request.host?.mayBeTooSmall ? TOO_SMALL : 0;
  const reply = await executable.program
    .launch({
      kernel: kernelIndex(executable, func),
      shape,
      descending,
      repeats,
      buffers,
      links,
      timeoutSeconds,
      tolerated,
    })
    .catch((error: unknown) => {
      throw error instanceof RunFailure ? new RunFailure(error.kind, `${func.name} ${error.message}`) : error;
    });

  for (const { block, copy, index } of placed) {
    const { overwritten } = at(reply.buffers, index);
    if (!overwritten) continue;
    const array =
      copy.kind === 'primal'
        ? block.name
        : `the ${copy.kind === 'seed' || copy.kind === 'gradient' ? copy.kind : 'shadow'} of ${block.name}`;
    throw new RunFailure(
      'stop',
      `${func.name} writes out of bounds, ${overwritten} the ${block.count} elements of ${array}`,
    );
  }

  for (const [name, index] of scratches) {
    const { overwritten } = at(reply.buffers, index);
    if (overwritten) throw new RunFailure('stop', `${func.name} writes out of bounds, ${overwritten} its ${name}`);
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
  const saved = reply.buffers[scratches.get(SAVED) ?? -1]?.contents ?? new Uint8Array();
  const { milliseconds, result } = reply;
  return { primal: after({ kind: 'primal' }), shadow: after({ kind }), after, milliseconds, result, saved };
}
