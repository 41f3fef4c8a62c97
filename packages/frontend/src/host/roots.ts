// Loops that solve. Each tells the record where it starts and ends, and where each iteration does.
import { refuse, shortPlace, usageError, type Location } from '@kerngrad/ir';
import type { Statement, StatementOf } from '../syntax/ast';
import { skipBrackets } from '../syntax/tokens';
import type { Context } from './context';
import { SUPPORT, type Edits } from './edits';
import type { Node } from './graph';
import type { Listing } from './listing';

/** Runs `code` before the statement that follows it, and keeps the two one statement. */
const before = (code: string) => `if (${code}; false) {} else `;

/** Puts an object of the support code round the loop at `keyword`. It is given the loop's place, and then `more`. */
function surround(keyword: number, type: string, more: string, listing: Listing): (edits: Edits) => void {
  const body = listing.text(keyword) === 'do' ? keyword + 1 : skipBrackets(listing.tokens, keyword + 1);
  const place = JSON.stringify(shortPlace(listing.locationAt(keyword)));
  return (edits) => {
    edits.wrap([keyword, keyword + 1], before(`${SUPPORT}::${type} kerngrad_loop(${place}${more})`), '');
    edits.set(body - 1, `${listing.text(body - 1)} ${before('kerngrad_loop.begin_iteration()')}`);
  };
}

/** `words` follow `#pragma kerngrad`. */
export function markLoop(words: readonly string[], pragma: Location, { listing, facts }: Context): void {
  const [word, ...rest] = words;
  const mark = listing.indexOf(pragma);
  if (word !== 'root' && word !== 'no-root')
    refuse(
      pragma,
      `'#pragma kerngrad ${words.join(' ')}' is not supported in host code`,
      "The host has only '#pragma kerngrad root' and '#pragma kerngrad no-root'.",
    );
  if (!/^(for|while|do)$/.test(listing.text(mark + 1)))
    refuse(
      pragma,
      `'#pragma kerngrad ${word}' is not followed by a loop`,
      "Put it directly before a 'for', 'while' or 'do'.",
    );
  facts.marked.set(mark + 1, word);
  facts.changes.push({ make: (edits) => edits.set(mark, '') });
  if (word === 'no-root') return;
  const tolerance = Number(rest.join(' '));
  if (rest.length > 0 && !(tolerance > 0 && Number.isFinite(tolerance)))
    usageError(
      `'${rest.join(' ')}' is not a tolerance`,
      "Write '#pragma kerngrad root', or give it a positive number, as in '#pragma kerngrad root 1e-2'.",
      pragma,
    );
  facts.roots.add(pragma);
  facts.changes.push({ make: surround(mark + 1, 'RootLoop', rest.length > 0 ? `, ${tolerance}` : '', listing) });
}

/** Whether a statement may leave the loop that it is in. A `break` in an inner one leaves only that. */
export function mayLeave(statement: Statement | undefined, isInner = false): boolean {
  if (statement?.kind === 'return') return true;
  if (statement?.kind === 'jump') return statement.keyword === 'goto' || (statement.keyword === 'break' && !isInner);
  if (statement?.kind === 'block') return statement.statements.some((each) => mayLeave(each, isInner));
  if (statement?.kind === 'if') return [statement.then, statement.otherwise].some((each) => mayLeave(each, isInner));
  if (statement?.kind === 'pragma') return mayLeave(statement.statement, isInner);
  const hasBody =
    statement?.kind === 'for' ||
    statement?.kind === 'do' ||
    statement?.kind === 'range' ||
    statement?.kind === 'switch';
  return hasBody && mayLeave(statement.body, true);
}

/** Watches any other loop, if a comparison of active numbers may end it. */
export function watchExit(
  loop: StatementOf<'for'> | StatementOf<'do'>,
  compared: { inCondition: readonly Node[]; inBody: readonly Node[] },
  { listing, facts }: Context,
): void {
  const keyword = listing.indexOf(loop.location);
  const mark = facts.marked.get(keyword);
  if (mark === 'root') return;
  const { condition, body } = loop;
  const isCounted = condition?.kind === 'binary' && /^[<>]=?$/.test(condition.operator) && !mayLeave(body);
  const nodes = [...compared.inCondition, ...(isCounted ? [] : compared.inBody)];
  facts.changes.push({ nodes, make: surround(keyword, 'ExitWatch', mark ? ', true' : '', listing) });
}
