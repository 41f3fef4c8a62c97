/** Calls a pullback's host functions as a user would, with buffers that are exactly as large as its queries say. */
import { isFloat, lookup, type Func } from '@kerngrad/ir';
import { constantState } from '../data/fill';
import type { State } from '../data/memory';
import { launch, type Copy, type HostCall, type Launch, type Outcome } from '../launch';
import type { Executable } from '../run/build';
import type { Setup } from '../setup';
import { merge } from '../verify/vectors';
import { datumOf, gradientColumns, idsWith } from './data';
import type { Pullback } from './functions';

/** What a buffer holds before it is written, as a byte and as a number. Zero times NaN may hide one, so there are two. */
export const GARBAGE = [
  { byte: 0xff, number: NaN },
  { byte: 0x47, number: 1024 },
] as const;

/** How a forward or a backward is called. */
export interface Manner extends Pick<Launch, 'descending' | 'misaligned'>, Pick<HostCall, 'absent'> {
  readonly garbage?: (typeof GARBAGE)[number];
}

/** What a forward leaves for its backward. */
export interface Saved {
  readonly arrays: State;
  readonly bytes: Uint8Array;
}

export class PullbackCalls {
  constructor(
    readonly executable: Executable,
    readonly setup: Setup,
    readonly pullback: Pullback,
    readonly inputs: State,
  ) {}

  run(request: Launch): Promise<Outcome> {
    return launch(this.executable, this.setup, request);
  }

  /** A query touches no device memory, so nothing is read back. */
  async ask(func: Func, { absent, misaligned }: Manner = {}): Promise<number> {
    return (await this.run({ func, primal: this.inputs, misaligned, host: { absent }, wanted: () => false })).result;
  }

  /** The path that the usual call takes. */
  async path(): Promise<'raised' | 'per-thread'> {
    return (await this.ask(this.pullback.isRaised, this.manners[0])) ? 'raised' : 'per-thread';
  }

  async forwardLaunch(manner: Manner = {}): Promise<Launch> {
    const { descending, misaligned, garbage = GARBAGE[0] } = manner;
    const bytes = await this.ask(this.pullback.savedBytes, { misaligned });
    const saved = { bytes, contents: Uint8Array.of(garbage.byte) };
    return { func: this.pullback.forward, primal: this.inputs, descending, misaligned, host: { saved } };
  }

  async forward(manner: Manner = {}): Promise<Saved> {
    const { primal, saved } = await this.run(await this.forwardLaunch(manner));
    return { arrays: primal, bytes: saved };
  }

  async backwardLaunch({ arrays, bytes }: Saved, seeds: State, manner: Manner = {}): Promise<Launch> {
    const { descending, misaligned, absent, garbage = GARBAGE[0] } = manner;
    const columns = this.gradientIds.flatMap((id) => datumOf(this.setup.memory, id).block?.columns ?? []);
    const floats = columns.filter(({ type }) => isFloat(type));
    const states = { seed: seeds, gradient: constantState(floats, garbage.number, true) };
    const stateOf = ({ kind }: Copy) => (kind === 'seed' || kind === 'gradient' ? states[kind] : undefined);
    const host = {
      absent,
      saved: { bytes: bytes.length, contents: bytes },
      workspace: { bytes: await this.ask(this.pullback.workspaceBytes, manner), contents: Uint8Array.of(garbage.byte) },
    };
    return { func: this.pullback.backward, primal: arrays, stateOf, descending, misaligned, host };
  }

  get gradientIds(): string[] {
    return idsWith(this.pullback.backward, 'gradient');
  }

  /** The gradients that a backward was asked for. */
  gradientsIn({ after }: Outcome, { absent }: Manner = {}): State {
    const all = after({ kind: 'gradient' });
    const asked = this.gradientIds.filter((id) => !absent?.gradient?.includes(id));
    const columns = asked.flatMap((id) => gradientColumns(this.setup.memory, this.pullback, id));
    return new Map(columns.map((column) => [column, lookup(all, column)]));
  }

  /**
   * The usual call leaves out the gradients of the outputs' entry values, which may cost the raised path. Where there
   * are such, a call that asks for all comes second.
   */
  get manners(): [Manner, ...Manner[]] {
    const blockOf = (id: string) => datumOf(this.setup.memory, id).block;
    const outputs = idsWith(this.pullback.backward, 'seed').map(blockOf);
    const ofOutputs = this.gradientIds.filter((id) => outputs.includes(blockOf(id)));
    const isEither = ofOutputs.length > 0 && ofOutputs.length < this.gradientIds.length;
    return isEither ? [{ absent: { gradient: ofOutputs } }, {}] : [{}];
  }

  /** Like an adjoint's result: the seeds stand wherever there is no gradient. */
  async gradients(saved: Saved, seeds: State, descending = false): Promise<State> {
    const states: State[] = [];
    for (const manner of this.manners) {
      const outcome = await this.run(await this.backwardLaunch(saved, seeds, { ...manner, descending }));
      states.unshift(this.gradientsIn(outcome, manner));
    }
    return merge(seeds, ...states);
  }
}
