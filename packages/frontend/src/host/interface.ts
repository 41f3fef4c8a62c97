// What the companions need of the caller's data: parameters, shadows and holdings.
import { refuse, usageError, type Holding, type HostParameter, type HostProgram } from '@kerngrad/ir';
import type { Context } from './context';
import { declaredBy, type Member } from './declarations';
import { SUPPORT } from './edits';
import { rolesFor, shadowOf, type Entry, type EntryParameter, type Roles } from './entry';
import { find } from './graph';
import { holdingsOf, type Place, type Survey } from './holdings';
import { symbolNode } from './launches';
import { globalNamed, isConstant, isOnDevice } from './names';
import { qualifiedName, viewAs, viewedType, withCopiedTypes, type Printer } from './print-copies';
import { activeType } from './retype';
import { innermost, resolveType, type HostType } from './types';

export const typeOfGlobal = (member: Member, { all }: Context): HostType =>
  resolveType(declaredBy(member, all).declarator.type, { all, bindings: new Map() });

/** The global that `name` means, if the function or its kernels use it. */
export function usedGlobal(name: string, cx: Context, entry: Entry): Member | undefined {
  const member = globalNamed(name, cx, entry.syntax.name.location);
  return member && (cx.facts.globals.has(member) || cx.facts.symbols.has(name)) ? member : undefined;
}

export function namedGlobals(entry: Entry, { inputs, outputs }: Roles, cx: Context): Member[] {
  const names = new Set([...inputs, ...outputs].map((text) => text.replace(/\..*/, '')));
  return [...names].flatMap((name) =>
    entry.parameters.some((each) => each.name === name) ? [] : (usedGlobal(name, cx, entry) ?? []),
  );
}

/** A parameter, or its shadow, as the copies see it. */
export function passedAs({ typeText, location }: EntryParameter, text: string, printer: Printer | undefined): string {
  if (!printer) return text;
  const type = typeText.replace(/\s*&+$/, '');
  const copied = printer.typed.has(location) ? activeType(type) : withCopiedTypes(type, printer);
  return copied === type ? text : viewAs(copied, text);
}

function placeOfGlobal(member: Member, printer: Printer | undefined, cx: Context): Place[] {
  const use = cx.facts.globals.get(member);
  if (!use || member.owner || isOnDevice(member)) return [];
  const { name } = member;
  const { type } = use.value;
  const primal = printer?.copies.viewed.has(member)
    ? viewAs(viewedType(member, printer, cx), qualifiedName(member))
    : qualifiedName(member);
  const { location, type: syntax } = declaredBy(member, cx.all).declarator;
  const isReference = syntax.kind === 'reference';
  const shadow = (suffix: string) => (type.kind === 'pointer' ? name + suffix : `*${name}${suffix}`);
  const isShared = !isConstant(member, cx) && !use.isOnlyCounted;
  return [{ name, value: use.value, location, primal, shadow, isReference, isShared, leadsToWritable: true }];
}

/** Without a printer, it only fills in the survey. */
export function holdingsFor(entry: Entry, roles: Roles, survey: Survey, printer?: Printer): Holding[] {
  const { cx } = survey;
  const ofParameters = entry.parameters.map((parameter): Place => {
    const { name, value, location, isReference, isWritable } = parameter;
    const isObject = innermost(value.type).kind === 'object';
    const shadow = (suffix: string) => (isObject ? passedAs(parameter, name + suffix, printer) : name + suffix);
    return {
      name,
      value,
      location,
      primal: passedAs(parameter, name, printer),
      shadow,
      isReference,
      isCopy: !isReference,
      isShared: isReference && isWritable,
      leadsToWritable: isWritable,
    };
  });
  const ofGlobals = [...cx.facts.globals.keys()].flatMap((member) => placeOfGlobal(member, printer, cx));
  const symbols = namedGlobals(entry, roles, cx)
    .filter(isOnDevice)
    .map((member): Holding => {
      const { name } = member;
      survey.sources.push(symbolNode(name, cx, declaredBy(member, cx.all).declarator.location));
      return {
        kind: 'device-array',
        name,
        primal: `${SUPPORT}::symbol(${qualifiedName(member)})`,
        shadow: (suffix) => name + suffix,
      };
    });
  const held = (places: readonly Place[]) => places.flatMap((place) => holdingsOf(place, survey));
  // A global may still point at an array that is gone, and whose address an argument now has.
  const ofGlobal = (each: Holding) => (each.kind === 'passive-array' ? { ...each, isParameter: false } : each);
  return [...held(ofParameters), ...held(ofGlobals).map(ofGlobal), ...symbols];
}

/** An adjoint cannot put back what is gone. */
export function checkReleases({ cx, seen }: Survey): void {
  const callers = new Set([...seen].map(find));
  for (const { node, location } of cx.facts.released) {
    if (callers.has(find(node)))
      refuse(
        location,
        "this may free host memory of the caller's, which an adjoint must leave as it was",
        'Do that before or after the function to differentiate.',
      );
  }
}

const flattened = (holdings: readonly Holding[]): Holding[] =>
  holdings.flatMap((each) => ('inner' in each ? flattened(each.inner) : each));

function formOf(
  { value: { type }, name }: EntryParameter,
  holdings: readonly Holding[],
  isOnHost: boolean,
): Pick<HostParameter, 'form' | 'element'> {
  const element = type.kind === 'pointer' || type.kind === 'sequence' ? type.to : type;
  const isScalar =
    element.kind === 'number' ||
    (element.kind === 'plain' &&
      /^(bool|char|short|int|long|unsigned|signed|(std::)?(size_t|u?int\d+_t))\b/.test(element.text ?? ''));
  if (
    !isScalar ||
    (type.kind === 'sequence' && type.isBuiltIn) ||
    (type.kind === 'pointer' && (type.isOwner || type.isDeviceVector))
  )
    return { form: 'other' };
  const isHostArray = isOnHost || holdings.some((each) => each.kind === 'host-array' && each.name === name);
  const form =
    type.kind === 'sequence'
      ? 'host-vector'
      : type.kind === 'pointer'
        ? isHostArray
          ? 'host-array'
          : 'device-array'
        : type.kind === 'number'
          ? 'number'
          : 'integer';
  return { form, element: element.text };
}

export function parametersOf(
  entry: Entry,
  roles: Roles,
  holdings: readonly Holding[],
  isOnHost: (parameter: EntryParameter) => boolean,
): HostParameter[] {
  const all = flattened(holdings);
  return entry.parameters.map((parameter) => {
    const { name, typeText: type, defaultArgument, isReference } = parameter;
    const holdsNumbers = all.some(
      (each) =>
        (each.kind === 'host-numbers' || each.kind === 'host-vector') &&
        each.shadow &&
        each.name.split('.')[0] === name,
    );
    return {
      name,
      type,
      defaultArgument,
      isReference,
      ...formOf(parameter, all, isOnHost(parameter)),
      shadow: shadowOf(parameter, roles, holdsNumbers),
    };
  });
}

/** A global's shadow is a pointer to its numbers, on the same side as they are. */
export function globalShadows(entry: Entry, roles: Roles, cx: Context): HostProgram['globals'] {
  return namedGlobals(entry, roles, cx).map((member) => {
    const type = typeOfGlobal(member, cx);
    const { text, kind } = innermost(type);
    const isPlain =
      isOnDevice(member) ||
      type.kind === 'pointer' ||
      (kind === 'number' && (type.kind !== 'sequence' || type.isBuiltIn));
    const own = rolesFor(member.name, roles);
    if (!isPlain || !text || [...own.inputs, ...own.outputs].some((each) => each.includes('.')))
      usageError(
        `the global '${member.name}' cannot have a shadow`,
        'Name a number, an array or a pointer as a whole, or pass the object as a parameter.',
        declaredBy(member, cx.all).declarator.location,
      );
    return {
      name: member.name,
      tangent: `${text}*`,
      adjoint: `${text}*`,
      ...own,
    };
  });
}
