import { holdsValues, type Block, type Statement } from '../syntax';

/** Moves the final `return status` into the branches before it, so that host code returns as soon as a step fails. */
export function returnEarly(block: Block): Block {
  const exit = block.at(-1);
  const previous = block.at(-2);
  if (exit?.kind !== 'jump' || exit.value?.kind !== 'variable' || !holdsValues(exit.value.variable)) return block;
  const replacing = (statement: Statement) => [...block.slice(0, -2), statement];
  if (previous?.kind === 'assign' && previous.target === exit.value.variable)
    return returnEarly(replacing({ ...exit, value: previous.value }));
  if (previous?.kind !== 'if') return block;
  const then = returnEarly([...previous.then, exit]);
  const otherwise = returnEarly([...previous.otherwise, exit]);
  return replacing({ ...previous, then, otherwise, results: [] });
}
