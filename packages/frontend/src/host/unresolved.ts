// A call that the walk cannot resolve may still be of one of the source's functions, whose work would go unrecorded.
import { refuse, type Location } from '@kerngrad/ir';
import type { Name } from '../syntax/ast';
import type { Context } from './context';
import type { Copies } from './copies';
import { namedFrom, type Member } from './declarations';
import type { Value } from './graph';
import { candidatesFor } from './invoke';
import { SEQUENCES } from './library-types';
import { isDeviceVector } from './types';

export interface Unresolved {
  readonly members: readonly Member[];
  readonly location: Location;
  readonly message: string;
  readonly remedy: string;
}

/** `isMethod` says that it is called on an object. */
export function noteUnresolved({ text, last, location }: Name, isMethod: boolean, { all, facts }: Context): void {
  const scopes = [...(isMethod ? [] : [all]), ...[...all.classes.values()].flat().map(({ members }) => members)];
  facts.unresolved.push({
    members: scopes.flatMap(({ functions }) => functions.get(last.identifier) ?? []),
    location,
    message: `cannot tell which ${isMethod ? "class's " : ''}'${text}' this calls`,
    remedy: isMethod ? "Declare the object with its class's name." : "Call it by its own class's or namespace's name.",
  });
}

/** An operator for an enumeration or for a library's type could not be told apart from its copy. */
export function noteOtherOperator(name: string, given: readonly Value[], cx: Context, location: Location): void {
  const typeNames = given.flatMap(({ type }) => {
    if (isDeviceVector(type)) return 'device_vector';
    if (type.kind === 'sequence') return type.isBuiltIn ? [] : [...SEQUENCES];
    const last = type.text?.replace(/.*::/, '') ?? '';
    return type.kind === 'unknown' || cx.all.enumerations.has(last) ? last : [];
  });
  const isAbout = ({ chunk }: Member) => chunk.tokens.some(({ text }) => typeNames.includes(text));
  const members = cx.all.functions.get(name) ?? [];
  if (!members.some(isAbout)) return;
  cx.facts.unresolved.push({
    members: candidatesFor(members, { given, location }, cx, true).flat().filter(isAbout),
    location,
    message: `this may call an '${name}' that uses the device or an active global, and that takes no class of the source's`,
    remedy: 'Make it a function with a name.',
  });
}

export function checkUnresolved({ viewed }: Copies, cx: Context): void {
  const matters = ({ chunk }: Member) =>
    chunk.body && (cx.usesDevice(chunk) || [...viewed].some((global) => namedFrom(cx.all, chunk).has(global.chunk)));
  const found = cx.facts.unresolved.find(({ members }) => members.some(matters));
  if (found) refuse(found.location, found.message, found.remedy);
}
