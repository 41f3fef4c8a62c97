// Runs a unit on a runtime. The source itself is still built for the CPU runner, as the standard for our primal.
import { kernelRole, type DataArgument, type KernelEntry } from '@kerngrad/codegen';
import { arrayOf, at, invariant, leavesOf, sizeOf, type Func, type Type } from '@kerngrad/ir';
import { Build, buildUnit, catalogueOf, type Executable, type Unit } from '../run/build';
import type { Catalogue } from '../run/glue';
import { PLACE } from '../run/harness';
import type { Launcher, RawBuffer, RawLaunch, RawReply } from '../run/program';
import type { Runner } from '../run/runner';
import { slotsOf, type Slot } from '../subject';
import { launchKernel, type KernelArgument, type Runtime } from './runtime';

/** A runtime's buffer cannot start inside another, so there is a guard only after each. */
const GUARD_BYTES = 4096;

const guardOf = ({ guard }: RawBuffer) => Buffer.alloc(GUARD_BYTES, new Uint8Array(BigUint64Array.of(guard).buffer));

function guarded(buffer: RawBuffer): Buffer {
  const whole = Buffer.alloc(buffer.bytes + GUARD_BYTES);
  if (buffer.contents.length > 0) whole.fill(buffer.contents, 0, buffer.bytes);
  guardOf(buffer).copy(whole, buffer.bytes);
  return whole;
}

/** All that is passed for a parameter, with each member of a pack. */
const wholeType = ({ type, members }: Slot): Type =>
  (members?.[0] ?? []).reduceRight<Type>((inner, { size }) => arrayOf(inner, size), type);

function kernelFor({ outputs = [] }: Unit, func: Func): { code: string; kernel: KernelEntry } {
  const primal = func.companion?.primal ?? func.id;
  const kernels = outputs.flatMap(({ code, manifest }) => (manifest.kernels ?? []).map((kernel) => ({ code, kernel })));
  const found = kernels.find(({ kernel }) => kernel.primal === primal && kernel.role === kernelRole(func));
  invariant(found, `no manifest has a kernel for ${func.name}`);
  return found;
}

async function launchOn(runtime: Runtime, unit: Unit, catalogue: Catalogue, launch: RawLaunch): Promise<RawReply> {
  const { buffers, links, shape, repeats, timeoutSeconds } = launch;
  const func = at(catalogue.kernels, launch.kernel);
  const slots = slotsOf(func);
  const passed = buffers.filter(({ place }) => place === PLACE.argument);
  const arrays = buffers.filter(({ place }) => place !== PLACE.argument);

  function argumentFor({ kind, variable, parameter, path }: DataArgument): KernelArgument {
    if (parameter === undefined) {
      const place = PLACE.firstGlobal + catalogue.globals.findIndex(({ name }) => name === variable);
      return { kind: 'buffer', buffer: arrays.findIndex((each) => each.place === place) };
    }
    const leaf = leavesOf(wholeType(at(slots, parameter))).find((each) => each.path.join() === path.join());
    invariant(leaf, `${variable} has no part ${path.join()}`);
    const whole = at(passed, parameter);
    if (kind === 'value') return { kind, bytes: whole.contents.subarray(leaf.offset, leaf.offset + sizeOf(leaf.type)) };
    const link = links.find(([from, offset]) => buffers[from] === whole && offset === leaf.offset);
    return { kind, buffer: link && arrays.indexOf(at(buffers, link[2])) };
  }

  const { code, kernel } = kernelFor(unit, func);
  const reply = await launchKernel(runtime, code, {
    kernel,
    shape,
    repeats,
    timeoutSeconds,
    // Even what is not wanted is read back, for its guard, unless the launch is timed.
    buffers: arrays.map((each) => ({
      contents: guarded(each),
      wanted: each.wanted || repeats === 0,
      refilled: each.refilled,
    })),
    argumentFor,
  });
  return {
    milliseconds: reply.milliseconds,
    result: 0,
    buffers: buffers.map((buffer) => {
      const left = reply.buffers[arrays.indexOf(buffer)];
      if (!left?.length)
        return { overwritten: undefined, contents: Buffer.from(Uint8Array.from(buffer.contents).buffer) };
      const isIntact = guardOf(buffer).equals(left.subarray(buffer.bytes));
      return {
        overwritten: isIntact ? undefined : 'after',
        contents: Buffer.from(left.buffer, left.byteOffset, buffer.bytes),
      };
    }),
  };
}

export class RuntimeBuild extends Build {
  #original: Promise<Executable> | undefined;

  constructor(
    readonly runtime: Runtime,
    cpu: Runner,
    unit: Unit,
  ) {
    // Like a GPU, a runtime chooses the order of its threads.
    super({ ...cpu, kind: 'gpu', description: runtime.description }, unit, cpu);
  }

  override async main(): Promise<Executable> {
    const catalogue = catalogueOf(this.unit.subjects, false);
    const program: Launcher = {
      launch: (launch) => launchOn(this.runtime, this.unit, catalogue, launch),
      readGlobal: async (index, bytes) => (await this.original()).program.readGlobal(index, bytes),
      describe: async () => ({ registers: 0, localBytes: 0, sharedBytes: 0 }),
      replay: async () => ({ ok: false, output: 'only CUDA runs under a sanitizer' }),
      stop: () => this.runtime.stop(),
    };
    return { program, runner: this.runner, catalogue, promoted: false };
  }

  override original(): Promise<Executable> {
    return (this.#original ??= buildUnit(this.referenceRunner, this.unit, true));
  }

  override async stop(): Promise<void> {
    await this.#original?.then(
      ({ program }) => program.stop(),
      () => undefined,
    );
    await super.stop();
  }
}
