import { contains, functionById, type Func, type Module } from '@kerngrad/ir';
import { scratchOf } from './inputs';
import { boundLogs } from './log-bounds';
import type { UndoPlan } from './undo-plan';

/** A log around a whole sweep also records its replays. The schedules make no more than this below 2^28 iterations. */
const MAX_REPLAYS = 4;

/** Tells a pullback's host functions which arrays need no saving, and how large the logs can grow. */
export function describedForHost(
  module: Module,
  original: Func,
  lowered: Func,
  plan: UndoPlan,
  entryBytesOf: (callee: string) => number,
): Func {
  const ofSweeps = [...plan.tapes.values()].flatMap(({ memory }) =>
    memory.flatMap(({ sites }) => (sites ? [sites] : [])),
  );
  const aroundLoops = [...plan.loops].flatMap(([loop, kept]) => {
    const runs = plan.tapes.has(loop) ? MAX_REPLAYS : 1;
    return kept.flatMap(({ sites }) =>
      sites ? [sites.map((site) => ({ ...site, entries: runs * site.entries }))] : [],
    );
  });
  const callsLogger = contains(original.body, (op) => op.kind === 'call' && entryBytesOf(op.callee) > 0);
  const logs = [...ofSweeps, ...aroundLoops, ...(callsLogger ? [undefined] : [])];
  const { companion } = lowered;
  return {
    ...lowered,
    params: lowered.params.map((param) =>
      param.tape === 'bytes' ? { ...param, onHost: boundLogs(module, original, logs) } : param,
    ),
    companion: companion && { ...companion, scratch: scratchOf(module, functionById(module, companion.primal)) },
  };
}
