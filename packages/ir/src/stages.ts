import type { Op } from './ops';
import { shadowOf } from './traverse';
import { isActive } from './values';

/** The forms that a module takes on its way from the front end to the emitter, in order. */
export const STAGES = ['source', 'primal', 'active', 'derivative', 'taped', 'lowered'] as const;
export type Stage = (typeof STAGES)[number];

export const isBefore = (a: Stage, b: Stage): boolean => STAGES.indexOf(a) < STAGES.indexOf(b);

const between = (first: Stage, last: Stage) => STAGES.filter((each) => !isBefore(each, first) && !isBefore(last, each));

/** The stages in which each operation may appear. */
const LEGAL: Readonly<Record<Op['kind'], readonly Stage[]>> = {
  unary: STAGES,
  binary: STAGES,
  select: STAGES,
  convert: STAGES,
  primitive: STAGES,
  intrinsic: STAGES,
  text: STAGES,
  builtin: STAGES,
  alloc: STAGES,
  global: STAGES,
  offset: STAGES,
  element: STAGES,
  member: STAGES,
  load: STAGES,
  store: STAGES,
  accumulate: STAGES,
  atomic: STAGES,
  barrier: STAGES,
  shuffle: STAGES,
  vote: STAGES,
  call: STAGES,
  launch: STAGES,
  if: STAGES,
  loop: STAGES,
  trap: STAGES,
  scope: ['source'],
  leave: ['source'],
  linear: between('source', 'active'),
  implicit: between('primal', 'active'),
  input: ['active'],
  output: ['active'],
  sweep: ['derivative'],
  saved: ['derivative'],
  restore: ['derivative'],
  take: between('derivative', 'taped'),
};

/** What it is about an operation that a stage does not allow, if anything. */
export function illegalIn(stage: Stage, op: Op): string | undefined {
  if (!LEGAL[op.kind].includes(stage)) return 'this operation';
  if (stage !== 'active' && shadowOf(op)) return 'a shadow address';
  if (isBefore('active', stage) && (op.results.some(isActive) || op.params.some(isActive))) return 'an active value';
  if (op.kind === 'accumulate' && op.sharing !== 'plain' && op.sharing !== 'atomic' && !LEGAL.take.includes(stage))
    return `the sharing '${op.sharing}'`;
  return undefined;
}
