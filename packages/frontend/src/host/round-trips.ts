// A number that goes to a file or a string, and is read back, would lose its derivative. Where a function both writes
// active numbers and reads numbers that an output depends on, the companion tests each read as it runs.
import { at, shortPlace, type Location } from '@kerngrad/ir';
import type { Expression, ExpressionOf, Name } from '../syntax/ast';
import { words } from '../syntax/tokens';
import type { Context } from './context';
import { SUPPORT, type Edits } from './edits';
import { newValue, reachableFrom, type Node, type Value } from './graph';
import { isText } from './library-types';
import type { Range } from './listing';
import { PLAIN, innermost } from './types';
import { callUnseen } from './unseen';
import { callUnknown, innermostOf } from './values';

/** Numbers that go out. The type of an active number notes that itself, unless its bytes are taken. */
export interface Write {
  readonly node: Node;
  readonly guard?: (edits: Edits) => void;
}

/** Data that comes in. `guard` gets the first arguments of the support code's test. */
export interface Read {
  readonly nodes: readonly Node[];
  /** It comes from a string, and not from a file. */
  readonly isParsed: boolean;
  readonly location: Location;
  readonly guard: (edits: Edits, given: string) => void;
}

const PARSERS = words('sscanf atof strtod strtof strtold stod stof stold from_chars');
const FROM_INPUT = words('scanf getchar');
const FROM_DESCRIPTOR = words('read pread');
/** These take a file or a stream, or are its methods, and read nothing from it. */
const HOUSEKEEPING = words(`
  fclose pclose fflush fseek ftell rewind feof ferror clearerr fileno setbuf setvbuf freopen fprintf fputs fputc putc fwrite
  move swap open close is_open good bad fail eof clear seekg tellg seekp tellp gcount ignore flush put write precision width`);

const isStream = ({ type }: Value): boolean => type.kind === 'plain' && /stream$/.test(type.text ?? '');

const isSource = (value: Value): boolean =>
  isStream(value) || (value.type.kind === 'pointer' && value.type.to.text === 'FILE');

const wrapping = (range: () => Range, test: string) => (edits: Edits, given: string) =>
  edits.wrap(range(), `${SUPPORT}::${test}(${given}, `, ')');

function noteRead(
  source: Value | undefined,
  into: readonly Value[],
  guard: Read['guard'],
  cx: Context,
  location: Location,
): void {
  const nodes = into.flatMap(({ type, node }) => (type.kind === 'plain' ? [] : node));
  const mayBeString = source && source.type.kind !== 'pointer' && !/fstream$/.test(source.type.text ?? '');
  for (const node of mayBeString ? nodes : []) cx.facts.mixes.push([cx.facts.text, node]);
  cx.facts.reads.push({ nodes, isParsed: false, location, guard });
}

/** What `range` gives, or puts in `into`, is made from characters or bytes. */
export function noteParsed(into: readonly Node[], range: () => Range, cx: Context, location: Location): void {
  for (const node of into) cx.facts.mixes.push([cx.facts.text, node]);
  cx.facts.reads.push({ nodes: into, isParsed: true, location, guard: wrapping(range, 'parsed') });
}

/** Whether a file or a stream is among the arguments, from which `into` then gets its data. */
export function noteSource(given: readonly Value[], into: readonly Value[], cx: Context, location: Location): boolean {
  const source = given.find(isSource);
  const argument = source?.argument;
  if (argument)
    noteRead(
      source,
      into,
      wrapping(() => cx.listing.rangeOfArgument(argument), 'reading'),
      cx,
      location,
    );
  return argument !== undefined;
}

/** A call of the standard library's that reads. It gives nothing for any other. */
export function callReader(name: Name, given: readonly Value[], cx: Context): Value | undefined {
  const { location } = name;
  const { identifier } = name.last;
  const [first] = given;
  const takesSource = given.some((each) => each.argument && isSource(each));
  const isListed = [PARSERS, FROM_INPUT, FROM_DESCRIPTOR].some((names) => names.has(identifier));
  if (HOUSEKEEPING.has(identifier) || !(isListed || (takesSource && /^f(read|scanf)$|get|iterator$/.test(identifier))))
    return undefined;
  const others = given.filter((each) => !isSource(each));
  const result = callUnknown(name.text, others, cx, location);
  const into = [result, ...others];
  const descriptor = FROM_DESCRIPTOR.has(identifier) && first?.argument;
  if (PARSERS.has(identifier)) {
    const nodes = into.flatMap(({ type, node }) => (type.kind === 'plain' ? [] : node));
    noteParsed(nodes, () => cx.listing.rangeOfCall(name), cx, location);
  } else if (descriptor) {
    noteRead(
      undefined,
      into,
      wrapping(() => cx.listing.rangeOfArgument(descriptor), 'reading'),
      cx,
      location,
    );
  } else if (!noteSource(given, into, cx, location)) {
    const guard: Read['guard'] = (edits, first) =>
      edits.wrap(cx.listing.rangeOfCall(name), `(${SUPPORT}::reading(${first}, stdin), `, ')');
    noteRead(undefined, into, guard, cx, location);
  }
  return result;
}

/** Code that cannot be parsed cannot be given the tests of its reads either. `tokens` are those of all that it names. */
export function noteUnreadable(
  tokens: readonly string[],
  into: readonly Value[],
  reason: Error,
  cx: Context,
  location: Location,
): void {
  const guard = () => {
    throw reason;
  };
  const reads = (word: string) =>
    PARSERS.has(word) || /^([fp]?read|f?scanf|fgets|cin|mmap)$|^(i|i?f|i?string)stream/.test(word);
  if (tokens.some(reads)) noteRead(undefined, into, guard, cx, location);
}

export function noteBytesWritten(node: Node, file: Expression | undefined, { facts, listing }: Context): void {
  if (file)
    facts.writes.push({
      node,
      guard: (edits) => edits.wrap(listing.rangeOfArgument(file), `${SUPPORT}::writing(`, ')'),
    });
}

/** A method of a stream. It gives nothing for any other object. */
export function callStream(
  self: Value,
  callee: ExpressionOf<'member'>,
  given: readonly Value[],
  cx: Context,
): Value | undefined {
  if (!isStream(self)) return undefined;
  const { facts, listing } = cx;
  const { location } = callee.name;
  const { identifier } = callee.name.last;
  const dot = listing.indexOf(location) - 1;
  const wrap = (edits: Edits, opening: string) => {
    edits.wrap([listing.startOf(callee), dot], `${SUPPORT}::${opening}${callee.arrow ? '*' : ''}`, ')');
    edits.set(dot, '.');
  };
  const [first] = given;
  if (identifier === 'write' && first) {
    const { node } = innermostOf(first);
    facts.onHost.push({ node, location });
    facts.writes.push({ node, guard: (edits) => wrap(edits, 'writing(') });
  } else {
    callUnknown(identifier, given, cx, location);
  }
  if (!HOUSEKEEPING.has(identifier))
    noteRead(self, given, (edits, first) => wrap(edits, `reading(${first}, `), cx, location);
  return /^(read|write|seekg|seekp|ignore|getline)$/.test(identifier) ? self : newValue(PLAIN);
}

/** `<<` or `>>`, if it is no shift. */
export function callStreamOperator(
  { operator, left, location }: ExpressionOf<'binary'>,
  operands: readonly Value[],
  cx: Context,
): Value | undefined {
  const { facts, listing } = cx;
  const stream = at(operands, 0);
  const value = at(operands, 1);
  const mayBeInteger = value.type.kind === 'unknown' || (value.type.kind === 'plain' && !isText(value.type));
  if (!/^(<<|>>)$/.test(operator) || (mayBeInteger && !isStream(stream))) return undefined;
  if (operator === '<<') {
    if (innermost(value.type).kind !== 'object') facts.writes.push({ node: value.node });
    if (isText(value.type) || value.type.kind === 'pointer') facts.mixes.push([value.node, facts.text]);
  } else if (stream.type.kind === 'unknown' && stream.type.isUnseen) {
    callUnseen('operator>>', [value], cx, location);
  } else {
    callUnknown('operator>>', [value], cx, location);
    noteRead(
      stream,
      [value],
      wrapping(() => [listing.startOf(left), listing.indexOf(location)], 'reading'),
      cx,
      location,
    );
  }
  return isStream(stream) ? stream : newValue(PLAIN);
}

/** Gives whether the companions need to watch their files. */
export function guardRoundTrips(
  edits: Edits,
  isVaried: (node: Node) => boolean,
  isInfluential: (node: Node) => boolean,
  { facts }: Context,
): boolean {
  const writes = facts.writes.filter(({ node }) => [...reachableFrom(node)].some(isVaried));
  const stopping = new Set(facts.reads.flatMap(({ nodes, location }) => (nodes.some(isInfluential) ? location : [])));
  if (writes.length === 0 || stopping.size === 0) return false;
  for (const { guard } of writes) guard?.(edits);
  // Any other read may bring the text that is parsed later.
  const parses = isInfluential(facts.text);
  for (const { location, isParsed, guard } of facts.reads)
    if (stopping.has(location)) guard(edits, JSON.stringify(shortPlace(location)));
    else if (parses && !isParsed) guard(edits, 'nullptr');
  return true;
}
