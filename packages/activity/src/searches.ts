import type { Memory } from '@kerngrad/analysis';
import { freeValues, isFloat, pointee, refuse } from '@kerngrad/ir';
import type { Loop } from '@kerngrad/ir';
import type { Graph } from './graph';

/**
 * Everything that enters a root-finding loop moves its root, if only through comparisons. Where find-roots gave the
 * results their derivatives another way, nothing useful comes out of the loop itself.
 */
export function linkSearch(graph: Graph, memory: Memory, loop: Loop): void {
  const { search } = loop.hints;
  if (search !== 'bracket' && search !== 'marked') return;
  for (const value of freeValues(loop)) graph.link(value, loop);
  const floats = loop.results.filter(({ type }) => isFloat(type));
  for (const result of floats.length > 0 ? floats : loop.results) graph.link(loop, result);
  for (const access of memory.accessesIn(loop)) {
    if (access.reads) graph.link(access, loop);
    if (access.writes && isFloat(pointee(access.pointer))) graph.link(loop, access);
  }
}

export function refuseSearch({ hints, location }: Loop): never {
  const what =
    hints.search === 'bracket'
      ? 'this loop narrows a bracket, so its result depends on active data through comparisons'
      : 'this loop is marked as a root-finder';
  return refuse(
    location,
    `${what}, and the derivative of its root cannot be formed`,
    'Keep its state in floating-point variables, test one residual of the trial point, and use only the root afterwards. Or mark it ' +
      "'#pragma kerngrad no-root', pass its result through kerngrad::stop_gradient, and take one Newton step from there.",
  );
}
