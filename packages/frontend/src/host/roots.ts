// A loop that is marked as finding a root tells the record where it starts and ends, and where each iteration does.
import { refuse, shortPlace, type Location } from '@kerngrad/ir';
import { skipBrackets } from '../syntax/tokens';
import type { Context } from './context';
import { SUPPORT } from './edits';

const VARIABLE = 'kerngrad_root';

/** Runs `code` before the statement that follows it, and keeps the two one statement. */
const before = (code: string) => `if (${code}; false) {} else `;

export function markRoot(pragma: Location, { listing, facts }: Context): void {
  const mark = listing.indexOf(pragma);
  const keyword = listing.text(mark + 1);
  if (!/^(for|while|do)$/.test(keyword))
    refuse(
      pragma,
      "'#pragma kerngrad root' is not followed by a loop",
      "Put it directly before a 'for', 'while' or 'do'.",
    );
  const body = keyword === 'do' ? mark + 2 : skipBrackets(listing.tokens, mark + 2);
  const place = JSON.stringify(shortPlace(listing.locationAt(mark + 1)));
  facts.roots.add(pragma);
  facts.changes.push({
    make(edits) {
      edits.set(mark, before(`${SUPPORT}::RootLoop ${VARIABLE}(${place})`));
      edits.set(body - 1, `${listing.text(body - 1)} ${before(`${VARIABLE}.begin_iteration()`)}`);
    },
  });
}
