// The host function to differentiate: its parameters, and the roles that the flags give them.
import { CompileError, at, refuse, usageError, type HostShadow, type Location } from '@kerngrad/ir';
import { attempt } from '../semantics/lazily';
import { didYouMean } from '../suggest';
import type { FunctionSyntax, TypeSyntax } from '../syntax/ast';
import type { Context } from './context';
import { headOf, locationOf, nameFrom, runsOnHost, type Declarations, type Member } from './declarations';
import { typedFields } from './fields';
import { newValue, type Value } from './graph';
import { covers, reachesNumbers } from './holdings';
import { candidatesFor, invoke } from './invoke';
import { qualifiedName } from './print-copies';
import { argumentType, bind, decayed, innermost, isAuto, isWritable, resolveType, type HostType } from './types';
import { holdOnHost } from './values';

export const RESULT = 'return';

export interface EntryParameter {
  readonly name: string;
  /** As a companion declares it. */
  readonly typeText: string;
  readonly defaultArgument: string | undefined;
  readonly value: Value;
  readonly location: Location;
  readonly isReference: boolean;
  readonly isWritable: boolean;
}

export interface Entry {
  readonly member: Member;
  readonly syntax: FunctionSyntax;
  readonly templateArguments: readonly HostType[];
  /** A method has `self` first. */
  readonly parameters: readonly EntryParameter[];
  readonly hasSelf: boolean;
  readonly result: Value;
}

/** The definitions of host functions that a `--kernel` could mean. */
export function hostFunctionsNamed(text: string, all: Declarations): Member[] {
  const name = attempt(() => nameFrom(text, all));
  if (name instanceof CompileError) return [];
  const qualifier = name.qualifiers.at(-1)?.identifier;
  const owner = all.classes.get(qualifier ?? '')?.[0];
  const members = (owner?.members ?? all).functions.get(name.last.identifier) ?? [];
  if (!members.every((member) => runsOnHost(member) && !member.chunk.modifiers.has('__device__'))) return [];
  return members.filter(
    ({ chunk }) => chunk.body && (owner || !qualifier || chunk.enclosure.namespaces.includes(qualifier)),
  );
}

function selfParameter({ owner, chunk }: Member, syntax: FunctionSyntax, cx: Context): EntryParameter[] {
  if (!owner) return [];
  if (owner.definition().head.length > 0 || owner.outer || chunk.modifiers.has('static'))
    refuse(
      locationOf(chunk),
      'only a plain method of a plain class can be differentiated by name',
      'Call it from a function, and name that.',
    );
  const value = newValue({ kind: 'object', of: owner, bindings: new Map() });
  holdOnHost(value, cx, owner.location);
  const typeText = `${syntax.isConst ? 'const ' : ''}${qualifiedName(owner)}&`;
  return [
    {
      name: 'self',
      typeText,
      defaultArgument: undefined,
      value,
      location: owner.location,
      isReference: true,
      isWritable: !syntax.isConst,
    },
  ];
}

/** Walks the function that `text` names. */
export function walkEntry(text: string, cx: Context): Entry {
  const { all } = cx;
  const [member, other] = hostFunctionsNamed(text, all).filter(({ chunk }) => chunk.template !== 'specialization');
  if (!member) usageError(`there is no host function named '${text}'`);
  const location = locationOf(member.chunk);
  if (other)
    refuse(
      locationOf(other.chunk),
      `'${text}' is overloaded`,
      'Call the one that you mean from a function, and name that.',
    );
  const syntax = headOf(member, all);
  const head = syntax.heads.at(-1) ?? [];
  const written = (nameFrom(text, all).last.arguments ?? []).map((each) => argumentType(each, cx));
  const bindings = bind(head, written, cx);
  if (head.some(({ name, isPack }) => isPack || bindings.get(name)?.text === undefined))
    usageError(
      `the template '${text}' needs arguments`,
      `Name an instantiation, as in --kernel '${member.name}<double>'.`,
      location,
    );
  const values = syntax.parameters.map(({ type }) => {
    const resolved = resolveType(type, { all, bindings, owner: member.owner });
    const value = newValue(type.kind === 'reference' ? resolved : decayed(resolved));
    holdOnHost(value, cx, location);
    return value;
  });
  const [self] = selfParameter(member, syntax, cx);
  const call = { given: values, location, written, self: self?.value };
  const members = (member.owner?.members ?? all).functions.get(member.name) ?? [];
  const group = candidatesFor(members, call, cx).find(([first]) => first === member) ?? [member];
  const own = syntax.parameters.map(({ name, type, typeText, location: where }, i) => ({
    name: name ?? `argument_${i}`,
    typeText: typeText.replace(/\s*\b__restrict(__)?\b/g, ''),
    defaultArgument: group.map((each) => headOf(each, all).parameters[i]?.fallback?.text).find(Boolean),
    value: at(values, i),
    location: where,
    isReference: type.kind === 'reference',
    isWritable: isWritable(type) || (at(values, i).type.kind === 'pointer' && isAlias(type)),
  }));
  const result = invoke(group, call, cx);
  if (syntax.result && isAuto(syntax.result) && !result.type.text)
    refuse(location, `cannot tell what type '${text}' returns`, 'Write the type out.');
  const templateArguments = head.flatMap(({ name }) => bindings.get(name) ?? []);
  return {
    member,
    syntax,
    templateArguments,
    parameters: [...(self ? [self] : []), ...own],
    hasSelf: Boolean(self),
    result,
  };
}

const isAlias = (type: TypeSyntax) => type.kind === 'named';

export interface Roles {
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
}

function checkPath(text: string, root: HostType, cx: Context, location: Location): void {
  const [first = '', ...path] = text.split('.');
  let type = root;
  for (const step of path) {
    const inner = innermost(type);
    const fields = inner.kind === 'object' ? typedFields(inner, cx) : [];
    const found = fields.find(([{ name }]) => name === step);
    if (!found)
      usageError(
        `'${first}' has no field '${step}'`,
        didYouMean(
          step,
          fields.map(([{ name }]) => name),
        ) || undefined,
        location,
      );
    type = found[1];
  }
  if (!reachesNumbers(type, cx)) usageError(`'${text}' holds no floating-point data`, 'Leave it out.', location);
}

/** `globalType` gives the type of a global that the function uses. */
export function rolesOf(
  entry: Entry,
  given: Partial<Record<'wrt' | 'of', readonly string[] | undefined>>,
  globalType: (name: string) => HostType | undefined,
  cx: Context,
): Roles {
  const location = locationOf(entry.member.chunk);
  const floating = entry.parameters.filter(({ value }) => reachesNumbers(value.type, cx));
  const hasResult = entry.result.type.kind === 'number';
  const inputs = given.wrt ?? floating.map(({ name }) => name);
  const outputs = given.of ?? [
    ...floating.flatMap((each) => (each.isWritable ? each.name : [])),
    ...(hasResult ? [RESULT] : []),
  ];
  if (inputs.includes(RESULT)) usageError('--wrt return: the result is not an input', 'Name it in --of.', location);
  for (const text of [...inputs, ...outputs]) {
    const [name = ''] = text.split('.');
    const parameter = entry.parameters.find((each) => each.name === name);
    const type = text === RESULT && hasResult ? entry.result.type : (parameter?.value.type ?? globalType(name));
    const choices = [...floating.map((each) => each.name), ...(hasResult ? [RESULT] : [])];
    if (!type)
      usageError(
        `'${name}' is not a parameter of '${entry.member.name}', nor a global that it uses`,
        `${didYouMean(name, choices)}The choices are: ${choices.join(', ')}.`,
        location,
      );
    checkPath(text, type, cx, location);
    if (
      outputs.includes(text) &&
      parameter &&
      !parameter.isReference &&
      type.kind !== 'pointer' &&
      type.kind !== 'object'
    )
      usageError(`--of ${text}: '${name}' is passed by value, so it is not an output`, 'Name it in --wrt.', location);
  }
  for (const [names, what] of [
    [inputs, 'inputs'],
    [outputs, 'outputs'],
  ] as const) {
    if (names.length === 0)
      usageError(
        `'${entry.member.name}' has no floating-point ${what}`,
        `Name a global in ${what === 'inputs' ? '--wrt' : '--of'}.`,
        location,
      );
  }
  return { inputs, outputs };
}

export const rolesFor = (name: string, { inputs, outputs }: Roles): Roles => ({
  inputs: inputs.filter((each) => covers([name], each)),
  outputs: outputs.filter((each) => covers([name], each)),
});

/** `holdsNumbers` says that a by-value parameter's own numbers are named, and not only arrays that it points at. */
export function shadowOf(parameter: EntryParameter, roles: Roles, holdsNumbers: boolean): HostShadow | undefined {
  const own = rolesFor(parameter.name, roles);
  if (own.inputs.length + own.outputs.length === 0) return undefined;
  const writable = parameter.typeText.replace(/^const\s+|\s*\bconst\b(?![^<]*>)/g, '');
  const isCopy = !parameter.isReference && parameter.value.type.kind !== 'pointer';
  return { tangent: parameter.typeText, adjoint: isCopy && holdsNumbers ? `${writable}&` : writable, ...own };
}
