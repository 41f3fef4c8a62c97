// Which storage may be which, by unification (Steensgaard). A pointer or a sequence has one target for all its elements.
import { appendTo } from '@kerngrad/ir';
import { cached } from '../semantics/lazily';
import type { Expression } from '../syntax/ast';
import type { Context } from './context';
import type { HostType } from './types';

export interface Node {
  parent?: Node;
  target?: Node;
  readonly fields: Map<string, Node>;
  /** The lambdas and functions that it may hold. */
  readonly callables: Callable[];
}

/** An expression's type, and where its value is held. */
export interface Value {
  readonly type: HostType;
  readonly node: Node;
  /** What it is a field of. */
  readonly field?: { readonly object: Value; readonly name: string };
  /** The argument that it was written as. */
  readonly argument?: Expression;
}

/** `caller` is the state of the walk at the call. */
export type Callable = (given: readonly Value[], caller: Context) => Value;

export const newNode = (): Node => ({ fields: new Map(), callables: [] });

export const newValue = (type: HostType): Value => ({ type, node: newNode() });

export function find(node: Node): Node {
  let root = node;
  while (root.parent) root = root.parent;
  if (node.parent) node.parent = root;
  return root;
}

export const targetOf = (node: Node): Node => (find(node).target ??= newNode());

export const fieldOf = (node: Node, name: string): Node => cached(find(node).fields, name, newNode);

export function unify(first: Node, second: Node): void {
  const pending: [Node, Node][] = [[first, second]];
  for (const [one, other] of pending) {
    const kept = find(one);
    const merged = find(other);
    if (kept === merged) continue;
    merged.parent = kept;
    kept.callables.push(...merged.callables);
    if (kept.target && merged.target) pending.push([kept.target, merged.target]);
    else if (merged.target) kept.target = merged.target;
    for (const [name, field] of merged.fields) {
      const known = kept.fields.get(name);
      if (known) pending.push([known, field]);
      else kept.fields.set(name, field);
    }
  }
}

/** A node, and all that it holds or points at. */
export function reachableFrom(start: Node): Set<Node> {
  const reached = new Set([find(start)]);
  for (const { target, fields } of reached) {
    for (const next of [...(target ? [target] : []), ...fields.values()]) reached.add(find(next));
  }
  return reached;
}

export type Flow = readonly [from: Node, to: Node];

/** Some nodes, and all that these flows carry them to. */
export function downstreamOf(starts: readonly Node[], flows: readonly Flow[]): Set<Node> {
  const successors = new Map<Node, Node[]>();
  for (const [from, to] of starts.length > 0 ? flows : []) appendTo(successors, find(from), find(to));
  const reached = new Set(starts.map(find));
  for (const node of reached) for (const next of successors.get(node) ?? []) reached.add(next);
  return reached;
}
