// What one run of a host function's adjoint saved and replayed.
import type { Findings, ProgramBuild } from './build';

export interface Sweep {
  /** Zero for the default. */
  readonly budget: number;
  readonly launches: number;
  readonly replayed: number;
  /** How many times each launch runs forwards, on average. */
  readonly replayFactor: number;
  readonly snapshots: number;
  readonly peakBytes: number;
}

export function sweepOf(found: Findings): Sweep {
  const launches = found('launches');
  const replayed = found('replayed');
  return {
    budget: found('budget'),
    launches,
    replayed,
    replayFactor: launches > 0 ? 1 + replayed / launches : 1,
    snapshots: found('snapshots'),
    peakBytes: found('peak_bytes'),
  };
}

export const measureSweep = async (build: ProgramBuild): Promise<Sweep> =>
  sweepOf(await (await build.main())({ command: 'adjoint' }));

const inUnits = (bytes: number) =>
  bytes < 2 ** 20 ? `${(bytes / 2 ** 10).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;

export const describeSweep = ({ budget, launches, replayFactor, snapshots, peakBytes }: Sweep): string =>
  `${budget > 0 ? `within ${inUnits(budget)}` : 'within the default budget'}, the adjoint ran ${launches} launches forwards ${replayFactor.toFixed(2)} times each, ` +
  `took ${snapshots} snapshots, and held at most ${inUnits(peakBytes)}`;
