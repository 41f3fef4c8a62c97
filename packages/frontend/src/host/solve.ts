// From the facts of a walk to what is active, and to the refusals.
import { CompileError, appendTo, type Diagnostic, type Location } from '@kerngrad/ir';
import type { Facts, Mark } from './context';
import { find, reachableFrom, type Node } from './graph';

export interface Solution {
  /** It may depend on an input. */
  isVaried(node: Node): boolean;
  isOnHost(node: Node): boolean;
  /** It is a number of the host's, and has an active type. */
  isTyped(node: Node): boolean;
  /** The declarations whose types are active. */
  readonly typed: ReadonlySet<Location>;
}

const byNode = (marks: readonly Mark[]) =>
  new Map(marks.toReversed().map(({ node, location }) => [find(node), location]));

function spread(facts: Facts, sources: readonly Node[], onHost: ReadonlyMap<Node, Location>) {
  const successors = new Map<Node, Node[]>();
  const slotsOf = new Map<Node, Location[]>();
  for (const [from, to] of facts.flows) appendTo(successors, find(from), find(to));
  for (const [key, { numbers }] of facts.slots) for (const node of numbers) appendTo(slotsOf, find(node), key);
  const varied = new Set(sources.map(find));
  const typed = new Set<Location>();
  for (const node of varied) {
    for (const next of successors.get(node) ?? []) varied.add(next);
    // One declaration serves every call, so the others must take active numbers too.
    for (const key of onHost.has(node) ? (slotsOf.get(node) ?? []) : []) {
      if (typed.has(key)) continue;
      typed.add(key);
      for (const other of facts.slots.get(key)?.numbers ?? []) varied.add(find(other));
    }
  }
  return { varied, typed };
}

/** Throws the refusals, if there are any. `globals` hold what code in other files could reach. */
export function solve(facts: Facts, sources: readonly Node[], globals: readonly Node[]): Solution {
  const onHost = byNode(facts.onHost);
  const onDevice = byNode(facts.onDevice);
  const refusals = new Map<string, Diagnostic>();
  const refuse = (location: Location, message: string, remedy: string) =>
    refusals.set(
      `${location.file}:${location.line}`,
      refusals.get(`${location.file}:${location.line}`) ?? { severity: 'error', location, message, remedy },
    );
  const stop = () => {
    if (refusals.size > 0) throw new CompileError('unsupported', [...refusals.values()].slice(0, 10));
  };
  const onEither = byNode(facts.onEither);
  const mayBeOnDevice = (node: Node) => onDevice.has(node) || (onEither.has(node) && !onHost.has(node));
  const reachesDevice = (node: Node) => [...reachableFrom(node)].some(mayBeOnDevice);

  for (const [node, use] of onDevice) {
    const location = onHost.get(node);
    const message = `the host reads or writes memory that the device uses at line ${use.line}`;
    if (location)
      refuse(
        location,
        message,
        'Move the data with cudaMemcpy, even if the memory is managed. If these are two arrays, let no variable hold a pointer to each in turn.',
      );
  }
  stop();
  const { varied, typed } = spread(facts, sources, onHost);
  for (const { node, where, location, message, remedy } of facts.sinks) {
    const isActive = (each: Node) => varied.has(each) && (where === 'anywhere' || onHost.has(each));
    if ([...reachableFrom(node)].some(isActive)) refuse(location, message, remedy);
  }
  for (const { node, location, callee } of facts.escapes) {
    const message = `'${callee}' has device memory in its hands, and no rule says what it does to that`;
    if (reachesDevice(node))
      refuse(
        location,
        message,
        'Give its source with --include, add a rule for it, or call it before the function to differentiate.',
      );
  }
  for (const { name, location } of facts.libraryCalls)
    refuse(
      location,
      `'${name}' may reach device memory through its handles, and no rule says what it does to that`,
      'Add a rule for it, or call it before the function to differentiate.',
    );
  const matters = (node: Node) => reachesDevice(node) || [...reachableFrom(node)].some((each) => varied.has(each));
  for (const { name, location } of facts.symbols.size > 0 || globals.some(matters) ? facts.undefinedCalls : []) {
    refuse(
      location,
      `'${name}' has no definition, and could use the device memory or the active data of this file's globals`,
      'Give its source with --include.',
    );
  }
  for (const key of typed) {
    const { name = 'this', numbers = [] } = facts.slots.get(key) ?? {};
    if (numbers.some((node) => onDevice.has(find(node))))
      refuse(
        key,
        `'${name}' points at active numbers on the host in one call, and at device memory in another`,
        'Use a function or a field for each.',
      );
  }
  stop();
  const typedNodes = new Set([...typed].flatMap((key) => facts.slots.get(key)?.numbers.map(find) ?? []));
  return {
    typed,
    isVaried: (node) => varied.has(find(node)),
    isOnHost: (node) => onHost.has(find(node)) || typedNodes.has(find(node)),
    isTyped: (node) => typedNodes.has(find(node)) || (varied.has(find(node)) && onHost.has(find(node))),
  };
}
