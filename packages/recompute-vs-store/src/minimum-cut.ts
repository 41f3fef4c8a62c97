import { lookup } from '@kerngrad/ir';

export type Edge<Node> = readonly [from: Node, to: Node, capacity: number];

/** The nodes on the source's side of a minimum cut; of several such cuts, the one nearest the source (Edmonds-Karp). */
export function minimumCut<Node>(edges: readonly Edge<Node>[], source: Node, sink: Node): Set<Node> {
  const spare = new Map<Node, Map<Node, number>>();
  function widen(from: Node, to: Node, amount: number): void {
    const out = spare.get(from) ?? new Map<Node, number>();
    spare.set(from, out.set(to, (out.get(to) ?? 0) + amount));
  }
  for (const edge of edges) widen(...edge);

  for (;;) {
    const cameFrom = new Map([[source, source]]);
    for (const from of cameFrom.keys()) {
      for (const [to, left] of spare.get(from) ?? []) if (left > 0 && !cameFrom.has(to)) cameFrom.set(to, from);
      if (cameFrom.has(sink)) break;
    }
    if (!cameFrom.has(sink)) return new Set(cameFrom.keys());
    const path: (readonly [Node, Node])[] = [];
    for (let to = sink; to !== source; to = lookup(cameFrom, to)) path.push([lookup(cameFrom, to), to]);
    const flow = Math.min(...path.map(([from, to]) => lookup(lookup(spare, from), to)));
    for (const [from, to] of path) {
      widen(from, to, -flow);
      widen(to, from, flow);
    }
  }
}
