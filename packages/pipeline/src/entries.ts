import { functionById, walk, type Module } from '@kerngrad/ir';
import { castDraft, produce } from 'immer';

/** The module with only these entries, and the functions that they reach. */
export function withEntries(module: Module, entries: readonly string[]): Module {
  const reached = new Set(entries);
  for (const id of reached) walk(functionById(module, id).body, (op) => op.kind === 'call' && reached.add(op.callee));
  return produce(module, (draft) => {
    draft.entries = [...entries];
    draft.functions = castDraft(module.functions.filter(({ id }) => reached.has(id)));
  });
}
