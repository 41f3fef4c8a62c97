/** Anything with an identity: a value, a part of memory, a loop. */
export type Node = object;

/** Which nodes' derivatives flow into which. */
export function createGraph() {
  const successors = new Map<Node, Node[]>();
  const predecessors = new Map<Node, Node[]>();

  function reach(
    edges: ReadonlyMap<Node, readonly Node[]>,
    starts: Iterable<Node>,
    passes: (node: Node) => boolean,
  ): Set<Node> {
    const reached = new Set(starts);
    for (const node of reached) if (passes(node)) for (const next of edges.get(node) ?? []) reached.add(next);
    return reached;
  }
  function append(edges: Map<Node, Node[]>, from: Node, to: Node): void {
    if (!edges.get(from)?.push(to)) edges.set(from, [to]);
  }

  return {
    link(from: Node, to: Node): void {
      append(successors, from, to);
      append(predecessors, to, from);
    },
    downstream: (starts: Iterable<Node>) => reach(successors, starts, () => true),
    /** Goes on only from the nodes that `passes` accepts. */
    upstream: (starts: Iterable<Node>, passes: (node: Node) => boolean = () => true) =>
      reach(predecessors, starts, passes),
  };
}

export type Graph = ReturnType<typeof createGraph>;
