import { at, leavesOf, lookup, sizeOf, type Func, type Type } from '@kerngrad/ir';
import { decode, encode, guardFor } from './data/bytes';
import { flatten, type Block, type Column, type State } from './data/memory';
import type { Executable } from './run/build';
import { PLACE } from './run/harness';
import { RunFailure, type RawBuffer, type RawLink } from './run/program';
import { promoteType } from './run/promote';
import type { Setup } from './setup';
import { sharedBytesSlot, slotsOf } from './subject';

export type Side = 'primal' | 'shadow';

export interface Launch {
  readonly func: Func;
  readonly primal: State;
  /** What it leaves out, such as a tensor's sizes, is as in the primal. */
  readonly shadow?: State;
  /** Runs threads and blocks last to first, on the CPU. */
  readonly descending?: boolean;
  /** Which blocks to read back; all by default. */
  readonly wanted?: (block: Block, side: Side) => boolean;
  /** How many launches to time. What they can write is put back before each. */
  readonly repeats?: number;
}

/** The states after the launch. What was not read back is as it was before. */
export interface Outcome {
  readonly primal: State;
  readonly shadow: State;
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

export const kernelIndex = (executable: Executable, func: Func): number =>
  executable.catalogue.kernels.findIndex((kernel) => kernel.func === func);

/** A launch's memory as the harness takes it, with the block behind each buffer that has one. */
function pack(executable: Executable, setup: Setup, launch: Launch, sharedBytes: number) {
  const buffers: RawBuffer[] = [];
  const links: RawLink[] = [];
  const placed: { block: Block; side: Side; element: Type; index: number }[] = [];

  const addWord = (place: number, contents: Uint8Array) =>
    buffers.push({ place, bytes: contents.length, contents, guard: 0n, wanted: false, refilled: false }) - 1;

  // All ones, which is not a number, so that a read of what was never written shows.
  const addScratch = (bytes: number) => {
    const scratch = { place: PLACE.device, bytes: Math.max(8, bytes), contents: new Uint8Array(8).fill(0xff) };
    return buffers.push({ ...scratch, guard: 0n, wanted: false, refilled: false }) - 1;
  };

  function addBlock(block: Block, side: Side, place: number = PLACE.device): number {
    const known = placed.find((each) => each.block === block && each.side === side);
    if (known) return known.index;
    const layOut = (type: Type) => (executable.promoted ? promoteType(type) : type);
    const element = layOut(block.element);
    const valuesOf = (column: Column) =>
      (side === 'shadow' && launch.shadow?.get(column)) || lookup(launch.primal, column);
    const index = buffers.length;
    placed.push({ block, side, element, index });
    buffers.push({
      place,
      bytes: block.count * sizeOf(element),
      contents: encode(block, element, valuesOf),
      guard: guardFor(element),
      wanted: block.columns.length > 0 && (launch.wanted?.(block, side) ?? true),
      refilled: block.writable,
    });
    for (const { leaf, target, step } of block.pointers) {
      const { offset } = at(leavesOf(element), leaf);
      const to = addBlock(target, side);
      const targetStride = step * sizeOf(layOut(target.element));
      for (let i = 0; i < block.count; i++) links.push([index, i * sizeOf(element) + offset, to, i * targetStride]);
    }
    return index;
  }

  for (const { name } of setup.subject.globals) {
    const index = executable.catalogue.globals.findIndex((global) => global.name === name);
    addBlock(lookup(setup.memory.variables, name), 'primal', PLACE.firstGlobal + index);
  }
  for (const [i, slot] of slotsOf(launch.func).entries()) {
    if (i === sharedBytesSlot(launch.func, setup.subject.primal)) {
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
    const side = slot.shadow ? 'shadow' : 'primal';
    if (pointerDepth(slot.type) === pointerDepth(block.element)) addBlock(block, side, PLACE.argument);
    else links.push([addWord(PLACE.argument, new Uint8Array(8)), 0, addBlock(block, side), 0]);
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

  const states = { primal: new Map(request.primal), shadow: new Map(request.shadow) };
  for (const { block, side, element, index } of placed) {
    const { overwritten, contents } = at(reply.buffers, index);
    if (overwritten) {
      const array = side === 'shadow' ? `the shadow of ${block.name}` : block.name;
      throw new RunFailure(
        'stop',
        `${func.name} writes out of bounds, ${overwritten} the ${block.count} elements of ${array}`,
      );
    }
    if (!at(buffers, index).wanted) continue;
    for (const column of block.columns) states[side].set(column, decode(column, element, contents));
  }
  return { ...states, milliseconds: reply.milliseconds };
}
