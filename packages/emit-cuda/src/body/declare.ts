import { at } from '@kerngrad/ir';
import {
  blocksOf,
  mapBlocks,
  mentionsOf,
  readsOf,
  writesOf,
  type Block,
  type Statement,
  type Variable,
} from '../syntax';

/** The statements that enclose a point, outermost first, each with the block that it stands in. */
type Path = readonly { readonly block: Block; readonly statement: Statement }[];

/** Declares each local in the innermost block that holds all its uses, at the first statement that names it. */
export function declareLocals(body: Block): Block {
  const homes = new Map<Variable, Path>();
  const written = new Set<Variable>();
  /** Variables that are named again after the statement that first names them. */
  const outlives = new Set<Variable>();
  const path: Path[number][] = [];

  (function visit(block: Block): void {
    for (const statement of block) {
      path.push({ block, statement });
      for (const variable of writesOf(statement)) written.add(variable);
      for (const variable of mentionsOf(statement).filter(({ role }) => role === 'local')) {
        const home = homes.get(variable);
        let depth = Math.min(home?.length ?? Infinity, path.length);
        while (home && at(home, depth - 1).block !== at(path, depth - 1).block) depth--;
        if (depth !== home?.length) homes.set(variable, (home ?? path).slice(0, depth));
        if (home && at(home, depth - 1).statement !== at(path, depth - 1).statement) outlives.add(variable);
        else outlives.delete(variable);
      }
      blocksOf(statement).forEach(visit);
      path.pop();
    }
  })(body);

  const declaredAt = new Map<Statement, Variable[]>();
  for (const [variable, home] of homes) {
    // A `for` head has no room for a separate declaration.
    const outer = home.at(-2)?.statement;
    const inHead = outer?.kind === 'loop' && at(home, -1).block !== outer.body;
    const { statement } = at(home, inHead ? -2 : -1);
    if (!declaredAt.get(statement)?.push(variable)) declaredAt.set(statement, [variable]);
  }

  function rewrite(block: Block): Block {
    return block.flatMap((original): Statement[] => {
      const variables = declaredAt.get(original) ?? [];
      if (original.kind === 'declare' && original.target.role !== 'object' && !variables.length) return [];
      const statement = mapBlocks(original, rewrite);
      const opening = statement.kind === 'loop' ? statement.head[0] : statement;
      const initialises = (variable: Variable) =>
        opening?.kind === 'assign' &&
        opening.target === variable &&
        !readsOf(opening).includes(variable) &&
        (opening === statement || !outlives.has(variable));
      const separate = variables
        .filter((variable) => !initialises(variable))
        .map((target): Statement => ({ kind: 'declare', target, zeroed: !written.has(target) }));
      if (statement.kind === 'declare' && separate.length) return separate;
      if (opening?.kind !== 'assign' || !variables.some(initialises)) return [...separate, statement];
      const declaring = { ...opening, declares: true };
      return [...separate, statement.kind === 'loop' ? { ...statement, head: [declaring] } : declaring];
    });
  }
  return rewrite(body);
}
