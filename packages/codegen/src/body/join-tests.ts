import { sameExpr } from '../expressions';
import {
  forEachStatement,
  readsMemory,
  rewriteBlocks,
  variablesIn,
  writesOf,
  type Block,
  type If,
  type Statement,
} from '../syntax';

/** Whether the condition is sure to hold still at the end of the branch. */
function keepsCondition({ condition, then, otherwise }: If): boolean {
  const tested = variablesIn(condition);
  let keeps = !readsMemory(condition) && otherwise.length === 0 && then.at(-1)?.kind !== 'jump';
  forEachStatement(
    keeps ? then : [],
    (statement) => (keeps &&= !writesOf(statement).some((each) => tested.includes(each))),
  );
  return keeps;
}

/** `if (c) a; if (c) b;` becomes `if (c) { a; b; }`. */
export function joinTests(body: Block): Block {
  return rewriteBlocks(body, (block) => {
    const joined: Statement[] = [];
    let shared: Statement[] | undefined;
    block.forEach((statement, i) => {
      const previous = block[i - 1];
      const repeats =
        statement.kind === 'if' &&
        previous?.kind === 'if' &&
        statement.otherwise.length === 0 &&
        sameExpr(previous.condition, statement.condition) &&
        keepsCondition(previous);
      if (!repeats) {
        shared = undefined;
        return void joined.push(statement);
      }
      if (!shared) joined[joined.length - 1] = { ...previous, then: (shared = [...previous.then]) };
      for (const each of statement.then) shared.push(each);
    });
    return joined;
  });
}
