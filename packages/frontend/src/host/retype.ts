// Gives active types to the declarations of the host's active numbers.
import { at, refuse, type Location } from '@kerngrad/ir';
import type { FunctionSyntax, TypeSyntax, Variables } from '../syntax/ast';
import { MODIFIERS } from '../syntax/tokens';
import type { Context } from './context';
import { headOf, locationOf, tokensOf, type Member } from './declarations';
import { SUPPORT, type Edits } from './edits';
import type { Listing, Range } from './listing';
import { baseOf, isAuto, isIterator } from './types';

const ACTIVE = `${SUPPORT}::Active<`;

export const activeType = (type: string): string => `${ACTIVE}${type}>`;

export const rangeOfType = (listing: Listing, syntax: TypeSyntax): Range => listing.typeAt(baseOf(syntax).location);

/** The part of a type to make active. For an iterator that is its container. */
function activePart(listing: Listing, syntax: TypeSyntax): Range {
  const base = baseOf(syntax);
  const range = rangeOfType(listing, base);
  return base.kind === 'named' && isIterator(base.name) ? [listing.indexOf(base.location), range[1] - 2] : range;
}

const indicesIn = ([start, end]: Range) => Array.from({ length: end - start }, (_, i) => start + i);

/** `real a, b;` becomes two declarations if only one of them is active. */
function retypeVariables(variables: Variables, typed: ReadonlySet<Location>, edits: Edits, cx: Context): void {
  const { listing } = cx;
  const { base, declarators } = variables;
  const flags = declarators.map(({ location }) => typed.has(location));
  if (!flags.includes(true) || isAuto(base)) return;
  const type = rangeOfType(listing, base);
  if (flags[0]) edits.wrap(activePart(listing, base), ACTIVE, '>');
  if (!flags.includes(false)) return;
  if (cx.facts.inseparable.has(variables))
    refuse(variables.location, 'only some of these variables are active', 'Declare them before the statement.');
  let end = type[1];
  while (MODIFIERS.has(listing.text(end))) end++;
  const spell = (range: Range) =>
    listing.tokens
      .slice(...range)
      .map(({ text }) => text)
      .join(' ');
  declarators.forEach(({ location }, i) => {
    if (i === 0 || flags[i] === flags[i - 1]) return;
    let comma = listing.indexOf(location);
    while (listing.text(comma) !== ',') comma--;
    const parts = [
      spell([listing.indexOf(variables.location), type[0]]),
      flags[i] ? activeType(spell(type)) : spell(type),
      spell([type[1], end]),
    ];
    edits.set(comma, `; ${parts.filter(Boolean).join(' ')} `);
  });
}

/**
 * An active type hides a template's parameter from deduction. Where nothing else shows it, one parameter keeps its type
 * and is deduced as active, and every other use takes the passive form. Gives the types that must stay as they are.
 */
function keepDeduction(
  member: Member,
  head: FunctionSyntax,
  isTyped: (index: number) => boolean,
  edits: Edits,
  cx: Context,
): TypeSyntax[] {
  const { listing } = cx;
  const [start, end] = listing.rangeOf(tokensOf(member.chunk));
  const isOfClass =
    member.chunk.qualifier !== undefined &&
    head.heads.length === 1 &&
    (member.owner?.definition().head.length ?? 0) > 0;
  const kept: TypeSyntax[] = [];
  for (const { name } of isOfClass ? [] : (head.heads.at(-1) ?? []).filter(({ type, isPack }) => !type && !isPack)) {
    const users = head.parameters.flatMap(({ type }, i) => {
      const range = rangeOfType(listing, type);
      return indicesIn(range).some((index) => listing.text(index) === name)
        ? [{ type, range, isTyped: isTyped(i) }]
        : [];
    });
    if (users.length === 0 || users.some((user) => !user.isTyped)) continue;
    const { type, range } = at(users, 0);
    kept.push(baseOf(type));
    for (const i of indicesIn([start, end])) {
      const isDeclared =
        /^(class|typename)$/.test(listing.text(i - 1)) && /^[,>=]$/.test(listing.text(i + 1)) && i < range[0];
      if (
        listing.text(i) === name &&
        !isDeclared &&
        listing.text(i - 2) !== 'forward' &&
        (i < range[0] || i >= range[1])
      )
        edits.set(i, `${SUPPORT}::Passive<${name}>`);
    }
  }
  return kept;
}

/** A pack is deduced with the active types of its arguments, which a trait must not see. */
function hidePacks(member: Member, { heads }: FunctionSyntax, edits: Edits, { listing }: Context): void {
  const packs = heads.flat().flatMap(({ name, type, isPack }) => (isPack && !type ? name : []));
  for (const i of packs.length > 0 ? indicesIn(listing.rangeOf(tokensOf(member.chunk))) : []) {
    const isArgument = /^[<,] (,|>+)$/.test(`${listing.text(i - 1)} ${listing.text(i + 1)}`);
    const isInBody = i >= listing.rangeOf(member.chunk.tokens)[1];
    if (packs.includes(listing.text(i)) && isArgument && isInBody && listing.text(i - 2) !== 'forward')
      edits.set(i, `${SUPPORT}::Passive<${listing.text(i)}>`);
  }
}

export function retype(typed: ReadonlySet<Location>, edits: Edits, cx: Context): void {
  const { facts, listing, all } = cx;
  const kept = new Set<TypeSyntax>();
  for (const [definition, group] of facts.reached) {
    if (definition.chunk.template !== 'template' || !facts.deducing.has(definition)) continue;
    const isTyped = (i: number) => typed.has(at(headOf(definition, all).parameters, i).location);
    const deduced = group.flatMap((member) => keepDeduction(member, headOf(member, all), isTyped, edits, cx));
    for (const type of deduced) kept.add(type);
    if (typed.size > 0) hidePacks(definition, headOf(definition, all), edits, cx);
    const special = [...facts.reached.keys()].find(
      ({ name, chunk }) => name === definition.name && chunk.template === 'specialization',
    );
    if (special && deduced.length > 0)
      refuse(
        locationOf(special.chunk),
        `'${special.name}' is specialized, and takes active numbers`,
        'Make this an overload.',
      );
  }
  for (const key of typed) {
    for (const type of facts.slots.get(key)?.written ?? [])
      if (!kept.has(type)) edits.wrap(activePart(listing, type), ACTIVE, '>');
  }
  for (const variables of facts.variables) retypeVariables(variables, typed, edits, cx);
}
