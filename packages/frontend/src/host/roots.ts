// Loops that solve. Each tells the record where it starts and ends, and where each iteration does.
import { refuse, shortPlace, usageError, type Location } from '@kerngrad/ir';
import { skipBrackets } from '../syntax/tokens';
import type { Context } from './context';
import { SUPPORT, type Edits } from './edits';

/** Runs `code` before the statement that follows it, and keeps the two one statement. */
const before = (code: string) => `if (${code}; false) {} else `;

/** Puts an object of the support code round the loop at `keyword`. With `more`, it is given the loop's place and those. */
export function surround(edits: Edits, keyword: number, type: string, more?: readonly (number | boolean)[]): void {
  const { listing } = edits;
  const body = listing.text(keyword) === 'do' ? keyword + 1 : skipBrackets(listing.tokens, keyword + 1);
  const place = JSON.stringify(shortPlace(listing.locationAt(keyword)));
  const given = more ? `(${[place, ...more].join(', ')})` : '';
  edits.wrap([keyword, keyword + 1], before(`${SUPPORT}::${type} kerngrad_loop${given}`), '');
  edits.set(body - 1, `${listing.text(body - 1)} ${before('kerngrad_loop.begin_iteration()')}`);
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
  facts.changes.push({ make: (edits) => surround(edits, mark + 1, 'RootLoop', rest.map(Number)) });
}
