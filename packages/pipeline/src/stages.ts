// How a pipeline moves through the stages of the IR.
import { isBefore, type Stage } from '@kerngrad/ir';
import type { Pass } from './pass';

export type Placed = Pick<Pass, 'name' | 'stage' | 'needs' | 'provides'>;

/** A stage begins after the pass that provides its property. */
const STAGE_AFTER = new Map<string, Stage>([
  ['flat', 'primal'],
  ['activity', 'active'],
  ['adjoint', 'derivative'],
  ['tapes', 'taped'],
  ['lowered', 'lowered'],
]);

export const stagesOf = ({ stage }: Placed): readonly Stage[] => (stage === undefined ? [] : [stage].flat());

/** Whether the pipeline has left every stage that the pass can run in. */
export const isTooLate = (pass: Placed, current: Stage): boolean =>
  pass.stage !== undefined && stagesOf(pass).every((stage) => isBefore(stage, current));

/** The stage that a pass runs in. It skips ahead to its own, as in a pipeline for forward mode that has no `adjoint`. */
export const stageDuring = (pass: Placed, current: Stage): Stage =>
  stagesOf(pass).find((stage) => !isBefore(stage, current)) ?? current;

/** The stage that begins after a pass, if one does. */
export const stageBegunBy = ({ provides }: Placed): Stage | undefined =>
  [...STAGE_AFTER].findLast(([property]) => provides?.includes(property))?.[1];

/** The stage of what a pass returns. */
export function stageAfter(pass: Placed, current: Stage): Stage {
  const during = stageDuring(pass, current);
  const begun = stageBegunBy(pass);
  return begun && isBefore(during, begun) ? begun : during;
}

/** The stage that each pass of a pipeline runs in, and then that of its result. */
export function stagesAlong(passes: readonly Placed[]): Stage[] {
  const stages: Stage[] = [];
  let current: Stage = 'source';
  for (const pass of passes) {
    stages.push(stageDuring(pass, current));
    current = stageAfter(pass, current);
  }
  return [...stages, current];
}
