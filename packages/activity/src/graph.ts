import { cached } from '@kerngrad/analysis';
import { appendTo } from '@kerngrad/ir';

/** Anything with an identity: a value, a part of memory, a loop. */
export type Node = object;

/** Edges between two lists of nodes, too many to list. They are tested only towards nodes that are not yet reached. */
interface Links {
  readonly from: readonly Node[];
  readonly to: readonly Node[];
  readonly holds: (from: Node, to: Node) => boolean;
}

/** The edges in one direction. */
function createEdges() {
  const listed = new Map<Node, Node[]>();
  const tested = new Map<Node, Links>();
  return {
    add(from: Node, to: Node): void {
      appendTo(listed, from, to);
    },
    addWhere(links: Links): void {
      for (const node of links.from) tested.set(node, links);
    },
    reach(starts: Iterable<Node>): Set<Node> {
      const reached = new Set(starts);
      const unreachedOf = cached(({ to }: Links) => new Set(to));
      for (const node of reached) {
        for (const next of listed.get(node) ?? []) reached.add(next);
        const links = tested.get(node);
        if (!links) continue;
        const unreached = unreachedOf(links);
        for (const next of unreached) {
          if (!reached.has(next) && !links.holds(node, next)) continue;
          reached.add(next);
          unreached.delete(next);
        }
      }
      return reached;
    },
  };
}

/** Which nodes' derivatives flow into which. */
export function createGraph() {
  const successors = createEdges();
  const predecessors = createEdges();
  return {
    link(from: Node, to: Node): void {
      successors.add(from, to);
      predecessors.add(to, from);
    },
    /** Links the pairs for which `holds`. A node may be in one such set of links. */
    linkWhere<T extends Node>(from: readonly T[], to: readonly T[], holds: (from: T, to: T) => boolean): void {
      successors.addWhere({ from, to, holds: (a, b) => holds(a as T, b as T) });
      predecessors.addWhere({ from: to, to: from, holds: (b, a) => holds(a as T, b as T) });
    },
    downstream: successors.reach,
    upstream: predecessors.reach,
  };
}

export type Graph = ReturnType<typeof createGraph>;
