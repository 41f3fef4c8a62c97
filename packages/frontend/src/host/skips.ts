// A choice that skips a term at a zero loses the term's derivative. The companion looks for that as it runs.
import { shortPlace } from '@kerngrad/ir';
import type { Expression, Statement, StatementOf } from '../syntax/ast';
import type { Context, Frame } from './context';
import { SUPPORT, type Edits } from './edits';
import type { Node } from './graph';
import { mayLeave } from './roots';

export interface Skip {
  readonly condition: Expression;
  readonly tested: readonly Node[][];
  /** Its branch returns from this call. */
  readonly returnsFrom: Frame | undefined;
  /** Then it is a solver's test, whose residual may well be zero. */
  endsLoop: boolean;
}

const lastOf = (statement: Statement | undefined): Statement | undefined =>
  statement?.kind === 'block' ? lastOf(statement.statements.at(-1)) : statement;

/** `computes` says that a branch does something with numbers. */
export function noteSkip(choice: StatementOf<'if'>, tested: readonly Node[][], computes: boolean, cx: Context): void {
  const { condition, then, otherwise } = choice;
  if (condition.kind === 'variables' || tested.length === 0) return;
  const last = lastOf(then);
  const returns = last?.kind === 'return';
  const continues = last?.kind === 'jump' && last.keyword === 'continue';
  if (returns || continues || (computes && !mayLeave(then) && !mayLeave(otherwise)))
    cx.facts.skips.push({ condition, tested, returnsFrom: returns ? cx.frame : undefined, endsLoop: false });
}

export function guardSkips(edits: Edits, isActive: (node: Node) => boolean, { facts, listing }: Context): void {
  for (const { condition, tested, endsLoop } of facts.skips) {
    // Two active numbers make a running maximum or the like, and no threshold.
    if (endsLoop || !tested.some((sides) => sides.filter(isActive).length === 1)) continue;
    const range = listing.rangeOfArgument(condition);
    const texts = listing.tokens.slice(...range).map(({ text }) => text);
    const hasMagnitude = texts.some(
      (text, i) => /^f?absf?$/.test(text) || (text === '*' && texts[i - 1] === texts[i + 1]),
    );
    const place = JSON.stringify(shortPlace(listing.locationAt(range[0])));
    edits.wrap(range, `${SUPPORT}::SkipTest(${place}, ${hasMagnitude}), `, '');
  }
}
