// Which functions and classes get a recording copy: those whose text changes, and all that depends on these.
import { isSpecifier } from '../syntax/specifiers';
import { at, refuse, type Location } from '@kerngrad/ir';
import { CONSTRUCTOR, DESTRUCTOR } from '../syntax/ast';
import type { Chunk } from '../syntax/split';
import type { Context } from './context';
import { declaredBy, lineageOf, locationOf, namedFrom, tokensOf, type HostClass, type Member } from './declarations';
import type { Edits } from './edits';
import { isStatic } from './fields';
import { startsLaunch } from './host-syntax';
import type { Range } from './listing';
import { isConstant } from './names';
import { cudaName } from './hip-names';
import { RECORDED_CALLS } from './runtime-calls';

export interface Copies {
  /** The definitions of functions outside classes. */
  readonly functions: Set<Member>;
  readonly classes: Set<HostClass>;
  /** The names of the copied classes, and of the aliases that mention them. */
  readonly typeNames: Set<string>;
  /** The globals that the copies see as another type. */
  readonly viewed: Set<Member>;
}

const within = ([start, end]: Range, index: number) => index >= start && index < end;

export const rangeOfChunk = (chunk: Chunk, { listing }: Context): Range => listing.rangeOf(tokensOf(chunk));

export const isTypeUse = (index: number, names: ReadonlySet<string>, { listing }: Context): boolean =>
  names.has(listing.text(index)) &&
  listing.tokens[index]?.kind === 'identifier' &&
  !/^(\.|->)$/.test(listing.text(index - 1));

const outermost = (inner: HostClass): HostClass => (inner.outer ? outermost(inner.outer) : inner);

export const methodChunks = ({ pieces }: HostClass): Chunk[] =>
  pieces.flatMap((piece) => (piece.kind === 'declaration' && piece.nameIndex !== undefined ? piece : []));

export const hasVirtualMethods = (of: HostClass): boolean =>
  methodChunks(of).some(
    ({ modifiers, tokens, names }) =>
      (modifiers.has('virtual') || tokens.some((_, i) => isSpecifier(tokens, i))) && names[0]?.name !== DESTRUCTOR,
  );

/** `opened` are classes whose private fields the companions must reach. */
export function chooseCopies(
  opened: Iterable<HostClass>,
  typed: ReadonlySet<Location>,
  edits: Edits,
  cx: Context,
): Copies {
  const { all, facts } = cx;
  const copies: Copies = { functions: new Set(), classes: new Set(), typeNames: new Set(), viewed: new Set() };
  const classes = [...all.classes.values()].flat().filter(({ outer }) => !outer);
  const copyClass = (inner: HostClass) => {
    const of = outermost(inner);
    if (!of.chunk) return;
    copies.classes.add(of);
    copies.typeNames.add(of.name);
  };
  const mentions = ([start, end]: Range, skipped: readonly Range[] = []) => {
    for (let i = start; i < end; i++)
      if (isTypeUse(i, copies.typeNames, cx) && !skipped.some((each) => within(each, i))) return true;
    return false;
  };
  const size = () => Object.values(copies).reduce((sum: number, { size: each }: Set<unknown>) => sum + each, 0);
  for (const each of opened) copyClass(each);
  for (const of of classes) if (of.chunk && edits.touches(rangeOfChunk(of.chunk, cx))) copyClass(of);

  for (let before = -1; before !== size();) {
    before = size();
    const changed: number[] = [];
    for (const [member, { places }] of facts.globals) {
      if (
        typed.has(declaredBy(member, all).declarator.location) ||
        (!member.owner && mentions(cx.listing.typeAt(declaredBy(member, all).variables.base.location)))
      )
        copies.viewed.add(member);
      if (copies.viewed.has(member)) changed.push(...places.keys());
    }
    for (const [index, { callees }] of facts.calls) {
      if (![...callees].some((callee) => copies.functions.has(callee))) continue;
      for (const callee of callees) copies.functions.add(callee);
      changed.push(index);
    }
    for (const member of facts.reached.keys()) {
      const range = rangeOfChunk(member.chunk, cx);
      if (!edits.touches(range) && !mentions(range) && !changed.some((index) => within(range, index))) continue;
      const holder = member.owner ?? classes.find(({ chunk }) => chunk && within(rangeOfChunk(chunk, cx), range[0]));
      if (holder) copyClass(holder);
      else copies.functions.add(member);
      // An operator cannot be renamed, so its copy is told apart by its parameters.
      if (!holder && /^operator\W/.test(member.name))
        for (const { text } of member.chunk.tokens) all.classes.get(text)?.forEach(copyClass);
    }
    for (const of of classes) {
      const methods = methodChunks(of).map((chunk) => rangeOfChunk(chunk, cx));
      if (of.chunk && mentions(rangeOfChunk(of.chunk, cx), methods)) copyClass(of);
    }
    for (const [name, [alias]] of all.aliases)
      if (alias && mentions(rangeOfChunk(alias.chunk, cx))) copies.typeNames.add(name);
  }
  return copies;
}

/** A copy of a class stands in for objects that were made without it, so it may differ in nothing but its code. */
export function checkClass(of: HostClass, cx: Context): void {
  const why = `'${of.name}' takes part in the differentiated host code`;
  if (hasVirtualMethods(of)) refuse(of.location, `${why}, and has virtual methods`, 'Use a template or a switch.');
  const shared = [...of.members.variables.values()]
    .map((each) => at(each, 0))
    .find((each) => isStatic(each) && !isConstant(each, cx));
  if (shared)
    refuse(locationOf(shared.chunk), `${why}, and has the static field '${shared.name}'`, 'Make it a global variable.');
  const launch = cx.facts.deviceClasses.get(of);
  if (launch) refuse(launch, `${why}, and the kernel takes an array of it`, 'Use another struct on the host.');
}

const startsDeviceWork = (index: number, { listing, rules }: Context): boolean =>
  startsLaunch(listing.tokens, index) ||
  ((Object.hasOwn(RECORDED_CALLS, cudaName(listing.text(index))) || rules.has(listing.text(index))) &&
    listing.text(index + 1) === '(');

/** A library's template calls constructors, destructors and operators where the walk cannot follow. */
export function checkLent({ viewed }: Copies, cx: Context): void {
  const globals = new Set([...viewed].map(({ chunk }) => chunk));
  const matters = (chunk: Chunk) => {
    const [start, end] = rangeOfChunk(chunk, cx);
    for (let i = start; i < end; i++) if (startsDeviceWork(i, cx)) return true;
    return globals.has(chunk);
  };
  for (const { of, callee, location } of cx.facts.lent) {
    const implied = lineageOf(cx.all, of)
      .flatMap(({ members }) => [...members.functions.values()].flat())
      .filter(({ name }) => name === CONSTRUCTOR || name === DESTRUCTOR || name.startsWith('operator'));
    const operators = [...cx.all.functions]
      .flatMap(([name, members]) => (/^operator([<>+*]|==)$/.test(name) ? members : []))
      .filter(({ chunk }) => chunk.tokens.some(({ text }) => text === of.name));
    if ([...implied, ...operators].some(({ chunk }) => [...namedFrom(cx.all, chunk)].some(matters)))
      refuse(
        location,
        `'${callee}' may run code of '${of.name}' that uses the device or an active global`,
        'Call that code yourself, and keep such objects in a std::vector or a std::unique_ptr.',
      );
  }
}

/** Stops on what a copy of a function would not do as the function does, and on device work that the walk missed. */
export function checkFunctions(isCopied: (member: Member) => boolean, cx: Context): void {
  const { facts, listing } = cx;
  for (const member of facts.reached.keys()) {
    const range = rangeOfChunk(member.chunk, cx);
    const holds = (location: Location) => isCopied(member) && within(range, listing.indexOf(location));
    for (const { name, location } of facts.statics.filter((each) => holds(each.location)))
      refuse(location, `the static variable '${name}' is in differentiated host code`, 'Make it a global variable.');
    for (const location of facts.threaded.filter(holds))
      refuse(
        location,
        'host threads are not supported in differentiated host code',
        'Move the loop to a function of its own that has no active data.',
      );
    const pointer = isCopied(member) && facts.addressed.get(member);
    if (pointer)
      refuse(
        pointer,
        `'${member.name}' uses the device or active data, and is called through a pointer`,
        'Wrap it in a lambda.',
      );
    for (let i = range[0]; i < range[1]; i++) {
      if (startsDeviceWork(i, cx) && !facts.visited.has(i))
        refuse(
          at(listing.tokens, i).location,
          'cannot tell when this runs',
          'Call the lambda or the class that holds it directly.',
        );
    }
  }
}
