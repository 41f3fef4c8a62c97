// Launches: which kernel each means, and what flows through it.
import { at, isFloat, refuse, type KernelArray, type KernelSummary, type Location } from '@kerngrad/ir';
import { cached, memoize } from '../semantics/lazily';
import type { Name } from '../syntax/ast';
import type { Context } from './context';
import { headOf, isKernel, namedFrom, tokensOf, type Declarations, type Member } from './declarations';
import { SUPPORT } from './edits';
import { fieldOf, newNode, targetOf, type Node, type Value } from './graph';
import { endOfLaunch } from './host-syntax';
import { deducedFor } from './invoke';
import { converted } from './objects';
import { argumentType, innermost } from './types';
import { forbid, noteSite } from './values';

export const kernelsCalled = (name: Name, cx: Context): Member[] =>
  (cx.all.functions.get(name.last.identifier) ?? []).filter(isKernel);

/** A `__device__` or `__constant__` variable's contents. */
export function symbolNode(name: string, cx: Context, location: Location): Node {
  const node = cached(cx.facts.symbols, name.replace(/^.*::/, ''), newNode);
  cx.facts.onDevice.push({ node, location });
  return node;
}

const qualifiedName = ({ chunk, name }: Member) => [...chunk.enclosure.namespaces.filter(Boolean), name].join('::');

/** The name of the instance that a launch means, or of the template if its arguments cannot be told. */
function instanceName(member: Member, name: Name, given: readonly Value[], cx: Context): string {
  if (member.chunk.template !== 'template') return qualifiedName(member);
  const syntax = headOf(member, cx.all);
  const head = syntax.heads[0] ?? [];
  const written = (name.last.arguments ?? []).map((each) => argumentType(each, cx));
  const bindings = deducedFor(head, syntax, given, written, { ...cx, bindings: new Map() });
  const texts = head.flatMap((each) => bindings.get(each.name)?.text ?? []);
  return qualifiedName(member) + (texts.length === head.length ? `<${texts.join(', ')}>` : '');
}

function nodeOf(
  array: KernelArray,
  { func }: KernelSummary,
  given: readonly Value[],
  cx: Context,
  location: Location,
): Node {
  if (array.isGlobal) return symbolNode(array.variable, cx, location);
  const argument = given[func.params.findIndex(({ name }) => name === array.variable)];
  if (!argument) return newNode();
  if (!array.held) return targetOf(converted(argument, cx, location).node);
  const step = (node: Node, part: string | number) => (typeof part === 'string' ? fieldOf(node, part) : targetOf(node));
  return targetOf(array.held.path.reduce(step, argument.node));
}

function connect(kernel: KernelSummary, given: readonly Value[], cx: Context, location: Location): Node[] {
  const { facts } = cx;
  const { func } = kernel;
  const nodes = new Map<string, Node>();
  const inside = newNode();
  func.params.forEach(({ name, value, passing }, i) => {
    const argument = given[i];
    if (!argument) return;
    const element = argument.type.kind === 'pointer' ? innermost(argument.type) : undefined;
    if (element?.kind === 'object') facts.deviceClasses.set(element.of, location);
    if (isFloat(value.type)) {
      const number = converted(argument, cx, location);
      if (number.type.kind === 'plain') return;
      nodes.set(name, number.node);
      facts.flows.push([number.node, inside]);
    } else if (passing === 'copy') {
      if (argument.type.kind === 'object') facts.passedClasses.add(argument.type.of);
      forbid(cx, argument.node, location, {
        where: 'host',
        message: `an active number reaches '${func.name}' inside the struct '${name}'`,
        remedy: 'Pass it as a parameter of its own.',
      });
    }
  });
  for (const array of kernel.arrays) {
    const node = nodeOf(array, kernel, given, cx, location);
    const isFloating = array.numberSizes.length > 0;
    facts.onDevice.push({ node, location });
    nodes.set(array.name, node);
    if (array.reads && isFloating) facts.flows.push([node, inside]);
    if (array.writes && isFloating) facts.flows.push([inside, node]);
    if (array.mayHideNumbers) {
      const hidden = newNode();
      facts.flows.push([inside, hidden]);
      forbid(cx, hidden, location, {
        where: 'anywhere',
        message: `'${func.name}' may leave active numbers in '${array.name}' as integers, where no derivative can follow them`,
        remedy: 'Keep them in a floating-point array.',
      });
    }
  }
  facts.launches.push({ kernel, location, given: nodes });
  return [...nodes.values()];
}

const mayPrint = memoize(({ chunk }: Member, all: Declarations): boolean =>
  [...namedFrom(all, chunk)].some((each) => tokensOf(each).some(({ text }) => text === 'printf')),
);

/** `chevrons` is where the `<<<` is. */
export function launch(name: Name, chevrons: Location, given: readonly Value[], cx: Context): void {
  const { listing } = cx;
  const { location } = name;
  const qualifier = name.qualifiers.at(-1)?.identifier;
  const named = cx.locals.has(name.text) ? [] : kernelsCalled(name, cx);
  const members = named.filter(
    ({ chunk }) =>
      chunk.body &&
      chunk.template !== 'specialization' &&
      (!qualifier || chunk.enclosure.namespaces.includes(qualifier)),
  );
  if (members.length === 0) {
    const remedy =
      named.length > 0 ? 'Give the file that defines it with --include.' : 'Launch a kernel by its own name.';
    refuse(location, `'${name.text}' is launched, but is not a kernel that the source defines`, remedy);
  }
  const instances = [...new Set(members.map((member) => instanceName(member, name, given, cx)))];
  const kernels = instances
    .flatMap((instance) => cx.kernelsNamed(instance, location))
    .filter(
      ({ func: { params } }) =>
        given.length <= params.length && params.slice(given.length).every((each) => each.defaultArgument),
    );
  if (kernels.length === 0)
    refuse(location, `no '${name.text}' takes these arguments`, 'Write out the arguments of the launch.');
  const nodes = kernels.flatMap((kernel) => connect(kernel, given, cx, location));
  noteSite(name, `launch ${name.last.identifier}`, nodes, cx);
  if (members.some((member) => mayPrint(member, cx.all))) for (const node of nodes) cx.facts.writes.push({ node });

  const start = listing.indexOf(chevrons);
  const { closer, bracket } = endOfLaunch(listing.tokens, start);
  const spaces = new Set(members.map(({ chunk }) => chunk.enclosure.namespaces.filter(Boolean).join('::')));
  const prefix =
    name.qualifiers.length === 0 && spaces.size === 1 && at([...spaces], 0) ? `${at([...spaces], 0)}::` : '';
  cx.facts.visited.add(start);
  cx.facts.computations.push(location);
  cx.facts.changes.push({
    make(edits) {
      edits.set(listing.lastOf(name), prefix + cx.launcherOf(name.last.identifier));
      edits.replace([start, start + 2], `(${SUPPORT}::Shape(`);
      edits.replace([closer, bracket + 1], listing.text(bracket + 1) === ')' ? ')' : '), ');
    },
  });
}
