import { scalar, type ScalarType } from '@kerngrad/ir';
import type { Block, Column, State } from '../data/memory';
import { launch } from '../launch';
import type { Executable } from '../run/build';
import { RECORD, RECORD_LAYOUT, RECORD_WORDS } from '../run/freeze';
import type { Setup } from '../setup';
import { merge } from './vectors';

/** Runs the primal, and gives the state that it leaves. Only the outputs are read back. */
export type Evaluator = (inputs: State) => Promise<State>;

export function evaluatorOf(executable: Executable, setup: Setup, outputs: readonly Column[]): Evaluator {
  const wanted = (block: Block) => outputs.some((column) => column.block === block);
  return async (primal) => (await launch(executable, setup, { func: setup.subject.primal, primal, wanted })).primal;
}

/** The setup with the record of `stop_gradient` as one more global. */
function withRecord(setup: Setup): { recording: Setup; column: Column } {
  const { subject, memory } = setup;
  const { name } = RECORD;
  const type: ScalarType = scalar('unsigned');
  const place = { name, variable: name, fields: [], writable: true };
  const block: Block = { ...place, element: type, count: RECORD_WORDS, columns: [], pointers: [] };
  const column = { block, name, fields: [], leaf: 0, type };
  block.columns.push(column);
  const recording = {
    ...setup,
    subject: { ...subject, globals: [...subject.globals, RECORD] },
    memory: { ...memory, variables: new Map([...memory.variables, [name, block]]) },
  };
  return { recording, column };
}

/** The primal with each `stop_gradient` held at its value for `inputs`, unless there are too many to record. */
export async function frozenEvaluatorOf(
  executable: Executable,
  setup: Setup,
  outputs: readonly Column[],
  inputs: State,
): Promise<Evaluator | undefined> {
  const { recording, column } = withRecord(setup);
  const blank = new Map([[column, new Float64Array(1)]]);
  const record = (await evaluatorOf(executable, recording, [column])(merge(inputs, blank))).get(column);
  if (!record || record[RECORD_LAYOUT.overflowed]) return undefined;
  const threads = [...setup.shape.grid, ...setup.shape.block].reduce((product, size) => product * size);
  record.fill(0, RECORD_LAYOUT.counts, RECORD_LAYOUT.counts + threads);
  record[RECORD_LAYOUT.replays] = 1;
  const evaluate = evaluatorOf(executable, recording, outputs);
  return (moved) => evaluate(merge(moved, new Map([[column, record]])));
}
