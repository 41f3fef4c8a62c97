// Functions of the standard library, and the methods of its sequences and owning pointers.
import { at, refuse, type Location } from '@kerngrad/ir';
import type { Name } from '../syntax/ast';
import { words } from '../syntax/tokens';
import type { Context } from './context';
import { newValue, targetOf, unify, type Value } from './graph';
import { addTo, construct, converted, initialize, manage } from './objects';
import { noteBytesWritten, noteParsed } from './round-trips';
import { bytesAt, typedBytesAt, type Handler } from './runtime-calls';
import { noteBytes } from './sharing';
import { FILE_POINTER, NUMBER, PLAIN, UNKNOWN, argumentType, pointerTo } from './types';
import { callUnseen } from './unseen';
import {
  addressOf,
  callUnknown,
  declare,
  elementsOf,
  forbid,
  holdOnHost,
  numberFrom,
  redirect,
  release,
} from './values';

/** A function of evaluated arguments. It gives nothing for a call that it does not cover. */
type Standard = (given: readonly Value[], name: Name, cx: Context) => Value | undefined;

const MATH = words(`
  sqrt cbrt exp expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh erf fabs abs floor ceil round trunc
  pow atan2 hypot fmin fmax`);

function numbersAmong(given: readonly Value[], name: Name, cx: Context): Value[] {
  const operands = given.map((each) => converted(each, cx, name.location));
  return operands.filter(({ type }) => type.kind === 'number' || type.kind === 'unknown');
}

/** A function that the support code has too, for active numbers. */
const overloaded =
  (result: 'number' | 'same' | 'plain', replacement?: string): Standard =>
  (given, name, cx) => {
    const numbers = numbersAmong(given, name, cx);
    redirect(
      name,
      replacement ?? name.last.identifier,
      cx,
      numbers.map(({ node }) => node),
    );
    if (result === 'plain' || (result === 'same' && numbers.length === 0)) return newValue(PLAIN);
    return numberFrom(numbers, cx, name.location, {
      ...NUMBER,
      text: numbers.length === 1 ? at(numbers, 0).type.text : undefined,
    });
  };

const printing =
  (replacement: string): Standard =>
  (given, name, cx) => {
    for (const { node } of numbersAmong(given, name, cx)) cx.facts.writes.push({ node });
    return overloaded('plain', replacement)(given, name, cx);
  };

const twoNumbers: Standard = (given, name, cx) =>
  given.length === 2 && given.every(({ type }) => /^(number|plain|unknown)$/.test(type.kind))
    ? overloaded('same')(given, name, cx)
    : undefined;

const nothing: Standard = () => newValue(PLAIN);
const openFile: Standard = () => newValue(FILE_POINTER);
const same: Standard = ([first]) => first;

function readElements(range: Value, cx: Context, location: Location): Value {
  const element = elementsOf(range);
  cx.facts.onHost.push({ node: element.node, location });
  cx.facts.spanned.push(element.node);
  return element;
}

const iteratorOf = (sequence: Value): Value => addressOf(elementsOf(sequence));

const newMemory =
  (replacement: string): Standard =>
  (_, name, cx) => {
    const pointer = newValue(pointerTo({ kind: 'plain', text: 'void' }));
    redirect(name, replacement, cx, [readElements(pointer, cx, name.location).node]);
    return pointer;
  };

const fill: Standard = ([first, , value], { location }, cx) => {
  if (first) cx.facts.filled.push(first.node);
  if (first && value) initialize(readElements(first, cx, location), value, cx, location);
  return first;
};

const copy: Standard = ([first, , target], { location }, cx) => {
  if (target) cx.facts.filled.push(target.node);
  if (first && target) initialize(readElements(target, cx, location), readElements(first, cx, location), cx, location);
  return target;
};

const extremum: Standard = (given, { location }, cx) =>
  given.length === 2 ? addressOf(readElements(at(given, 0), cx, location)) : undefined;

const makeOwned: Standard = (given, name, cx) => {
  const [written] = name.last.arguments ?? [];
  if (written?.kind !== 'type') return undefined;
  const value = newValue(argumentType(written, cx));
  const isArray = value.type.kind === 'sequence' && value.type.isBuiltIn;
  holdOnHost(value, cx, name.location);
  declare(value, { location: written.type.location, syntax: written.type }, cx);
  construct(value, isArray ? [] : given, cx, name.location);
  manage(value, cx, name.location);
  const { node } = isArray ? iteratorOf(value) : addressOf(value);
  return { node, type: { kind: 'pointer', to: isArray ? elementsOf(value).type : value.type, isOwner: true } };
};

const threads: Standard = (_, name) =>
  refuse(name.location, 'host threads are not supported', 'Do this work in the thread that calls the companion.');

const FUNCTIONS: Readonly<Record<string, Standard>> = {
  min: twoNumbers,
  max: twoNumbers,
  abs: overloaded('same'),
  isnan: overloaded('plain'),
  isinf: overloaded('plain'),
  isfinite: overloaded('plain'),
  to_string: printing('to_string'),
  printf: printing('print'),
  fprintf: printing('print_to'),
  sprintf: printing('print_into'),
  snprintf: printing('print_within'),
  assert: nothing,
  free([pointer], name, cx) {
    if (pointer) release(pointer, cx, name.location);
    if (pointer) redirect(name, 'free_bytes', cx, [targetOf(pointer.node)]);
    return newValue(PLAIN);
  },
  size: nothing,
  distance: nothing,
  fwrite([first, , , file], { location }, cx) {
    if (first) noteBytesWritten(readElements(first, cx, location).node, file?.argument, cx);
    return newValue(PLAIN);
  },
  fopen: openFile,
  fdopen: openFile,
  popen: openFile,
  tmpfile: openFile,
  malloc: newMemory('new_bytes'),
  calloc: newMemory('new_zeros'),
  aligned_alloc: newMemory('new_aligned'),
  move: (given) => (given.length === 1 ? given[0] : undefined),
  forward: same,
  begin: ([first]) => first && iteratorOf(first),
  end: ([first]) => first && iteratorOf(first),
  swap([first, second], { location }, cx) {
    if (!first || !second) return undefined;
    unify(first.node, second.node);
    manage(first, cx, location);
    cx.facts.written.push({ node: first.node, location });
    return newValue(PLAIN);
  },
  exchange([first, second], { location }, cx) {
    if (first && second) initialize(first, second, cx, location);
    if (first) cx.facts.written.push({ node: first.node, location });
    return first;
  },
  fill,
  fill_n: fill,
  copy,
  copy_n: copy,
  min_element: extremum,
  max_element: extremum,
  accumulate(given, name, cx) {
    const [first, , start] = given;
    if (!first || start?.type.kind !== 'number' || given.length !== 3) return undefined;
    const result = numberFrom([readElements(first, cx, name.location), start], cx, name.location, start.type);
    redirect(name, 'accumulate', cx, [result.node]);
    return result;
  },
  make_unique: makeOwned,
  make_shared: makeOwned,
  async: threads,
  pthread_create: threads,
};

export const stopGradient: Standard = ([value], name, cx) => {
  if (!value) return undefined;
  const { location } = name;
  const { type } = value;
  if (type.kind === 'number' || type.kind === 'unknown') redirect(name, 'stop_gradient', cx, [value.node]);
  if (type.kind === 'number') return numberFrom([], cx, location, type);
  // The result of anything else shares its memory, so all that can be said is that its numbers are constants.
  const result = newValue(type.kind === 'unknown' ? UNKNOWN : type);
  for (const { node } of [value, result]) {
    cx.facts.escapes.push({ node, location, callee: name.text });
    forbid(cx, type.kind === 'unknown' ? targetOf(node) : node, location, {
      where: 'anywhere',
      message: 'stop_gradient is given active data that is not one number',
      remedy: 'Copy the numbers one by one, each through kerngrad::stop_gradient.',
    });
  }
  return result;
};

/** With another number of arguments, these names mean something else. */
const ARITIES = Object.entries({
  1: 'free size malloc forward begin end',
  2: 'distance calloc swap exchange',
  3: 'fill fill_n copy copy_n',
});

export function standardFunction(name: string, count: number): Standard | undefined {
  if (ARITIES.some(([arity, names]) => words(names).has(name) && Number(arity) !== count)) return undefined;
  if (Object.hasOwn(FUNCTIONS, name)) return FUNCTIONS[name];
  return MATH.has(name) || MATH.has(name.replace(/f$/, '')) ? overloaded('number') : undefined;
}

const copyBytes: Handler = ({ name, arguments: given }, cx) => {
  const [to, from] = given.slice(0, 2).map((each) => typedBytesAt(each, cx));
  for (const each of given.slice(2)) cx.walk.evaluate(each, cx);
  if (!to || !from) return newValue(UNKNOWN);
  // Anything but numbers may hold pointers.
  if (to.holdsNumbers && from.holdsNumbers) cx.facts.flows.push([from.node, to.node]);
  else unify(to.node, from.node);
  for (const { node } of [to, from]) cx.facts.onHost.push({ node, location: name.location });
  if (from.holdsIntegers && !to.holdsIntegers)
    noteParsed([to.node], () => cx.listing.rangeOfCall(name), cx, name.location);
  cx.facts.filled.push(to.node);
  noteBytes([to.node, from.node], given[2], cx);
  redirect(name, 'copy_bytes', cx, [to.node]);
  return newValue(UNKNOWN);
};

/** These see their arguments before any cast. */
export const BYTE_FUNCTIONS: Readonly<Record<string, Handler>> = {
  memcpy: copyBytes,
  memmove: copyBytes,
  memset({ name, arguments: given }, cx) {
    const node = bytesAt(at(given, 0), cx);
    for (const each of given.slice(1)) cx.walk.evaluate(each, cx);
    cx.facts.onHost.push({ node, location: name.location });
    cx.facts.filled.push(node);
    noteBytes([node], given[2], cx);
    redirect(name, 'fill_bytes', cx, [node]);
    return newValue(UNKNOWN);
  },
};

const ITERATORS = words('data begin end cbegin cend rbegin rend');
const QUERIES = words('size empty capacity');
const REMOVALS = words('clear pop_back reserve shrink_to_fit erase');
const ADDITIONS = words('push_back resize assign fill insert');

/** A method of anything but an object of the source's classes. */
export function callOtherMethod(self: Value, name: Name, given: readonly Value[], cx: Context): Value {
  const { location } = name;
  const { identifier } = name.last;
  const [first] = given;
  if (identifier === 'swap' && first && self.type.kind !== 'unknown') {
    unify(self.node, first.node);
    cx.facts.filled.push(self.node);
    return newValue(PLAIN);
  }
  if (self.type.kind === 'sequence') {
    if (ITERATORS.has(identifier)) return iteratorOf(self);
    if (QUERIES.has(identifier)) return newValue(PLAIN);
    if (/^(at|front|back)$/.test(identifier)) return readElements(self, cx, location);
    if (REMOVALS.has(identifier) || ADDITIONS.has(identifier) || identifier === 'emplace_back') {
      if (identifier === 'emplace_back' || identifier === 'resize')
        construct(elementsOf(self), identifier === 'resize' ? [] : given, cx, location);
      if (ADDITIONS.has(identifier)) for (const value of given) addTo(self, value, cx, location);
      cx.facts.filled.push(self.node);
      manage(self, cx, location);
      release(self, cx, location);
      return identifier === 'emplace_back' ? elementsOf(self) : iteratorOf(self);
    }
  } else if (self.type.kind === 'pointer' && /^(get|release|reset)$/.test(identifier) && given.length < 2) {
    if (first) unify(targetOf(self.node), targetOf(first.node));
    if (identifier === 'reset') manage(self, cx, location);
    if (identifier !== 'get') release(self, cx, location);
    return iteratorOf(self);
  } else if (self.type.kind === 'plain') {
    callUnknown(identifier, given, cx, location);
    return newValue(/^(data|c_str)$/.test(identifier) ? pointerTo({ kind: 'plain', text: 'char' }) : PLAIN);
  }
  const isUnseen = self.type.kind === 'unknown' && self.type.isUnseen;
  return (isUnseen ? callUnseen : callUnknown)(identifier, [self, ...given], cx, location);
}
