// A number that goes to a file or a string, and is read back, would lose its derivative.
import { refuse, shortPlace, type Location } from '@kerngrad/ir';
import { words } from '../syntax/tokens';
import type { Context } from './context';
import { SUPPORT, type Edits } from './edits';
import { find, targetOf, type Node, type Value } from './graph';
import { elementOf } from './types';

/** Numbers that are written or read, and the stream or the `FILE` by which. A string has none. */
export interface Transfer {
  readonly isWrite: boolean;
  readonly numbers: readonly Node[];
  readonly file: Node | undefined;
  readonly location: Location;
}

/** A file's name, with a stream's mode as `fopen` would take it. A call of `fopen` has its own. */
export interface Opening {
  readonly path: Value;
  readonly mode: string | undefined;
  readonly location: Location;
}

const TO_STRING = words('sprintf snprintf to_string');
const FROM_STRING = words('sscanf atof strtod strtof stod stof');

export const isStream = ({ type }: Value): boolean => type.kind === 'plain' && /stream$/.test(type.text ?? '');

const numbersIn = (values: readonly Value[]): Node[] =>
  values.flatMap(({ type, node }) => (elementOf(type) ? targetOf(node) : type.kind === 'plain' ? [] : node));

/** A stream's constructor, or its `open`. */
export function noteOpening(stream: Value, [path]: readonly Value[], cx: Context, location: Location): void {
  const [, side] = /\b([io]?)fstream$/.exec(stream.type.text ?? '') ?? [];
  if (path && side !== undefined)
    cx.facts.openings.push({ path, mode: side === 'i' ? 'r' : side === 'o' ? 'w' : 'r+', location });
}

export function noteStreamed(stream: Value, isWrite: boolean, value: Value, cx: Context, location: Location): void {
  const file = /stringstream$/.test(stream.type.text ?? '') ? undefined : stream.node;
  if (!isWrite && !file && value.type.kind === 'plain') return;
  cx.facts.transfers.push({ isWrite, numbers: numbersIn([value]), file, location });
}

/** A call of a function of C's or of the standard library. */
export function noteTransfer(name: string, given: readonly Value[], cx: Context, location: Location): void {
  const { transfers, openings } = cx.facts;
  const [first] = given;
  const handle = /^f(printf|scanf)$|^getline$/.test(name)
    ? first
    : /^f(write|read|gets)$/.test(name)
      ? given.at(-1)
      : undefined;
  const file = handle && (isStream(handle) ? handle.node : targetOf(handle.node));
  const isWrite = TO_STRING.has(name) || /^f(printf|write)$/.test(name);
  if (handle || isWrite || FROM_STRING.has(name))
    transfers.push({ isWrite, numbers: numbersIn(given), file, location });
  if (name === 'fopen' && first) openings.push({ path: first, mode: undefined, location });
}

/** Refuses what is plainly read back. Whether two names mean one file shows only when the companion runs. */
export function checkRoundTrips(edits: Edits, isVaried: (node: Node) => boolean, { facts, listing }: Context): void {
  const writes = facts.transfers.filter(({ isWrite, numbers }) => isWrite && numbers.some(isVaried));
  const reads = facts.transfers.filter(({ isWrite }) => !isWrite);
  for (const { file, location } of reads) {
    const write = writes.find((each) => (each.file && find(each.file)) === (file && find(file)));
    if (write)
      refuse(
        location,
        `this may read back the active numbers that are written at line ${write.location.line}, without their derivatives`,
        'Keep them in memory, or write kerngrad::stop_gradient of them.',
      );
  }
  if (![writes, reads].every((transfers) => transfers.some(({ file }) => file))) return;
  for (const { path, mode, location } of facts.openings) {
    if (!path.argument) continue;
    const range = listing.rangeOfArgument(path.argument);
    const place = JSON.stringify(shortPlace(location));
    if (mode) edits.wrap(range, `${SUPPORT}::opened(${place}, `, `, "${mode}")`);
    else edits.replace([listing.indexOf(location), range[0]], `${SUPPORT}::open_file(${place}, `);
  }
}
