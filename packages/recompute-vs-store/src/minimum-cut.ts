export type Edge<Node> = readonly [from: Node, to: Node, capacity: number];

interface Vertex {
  readonly arcs: Arc[];
  /** Its distance from the source along arcs with room, or -1. */
  level: number;
  /** How many of its arcs are known to lead nowhere at these levels. */
  tried: number;
}

interface Arc {
  readonly to: Vertex;
  capacity: number;
  back: Arc | undefined;
}

function measureLevels(vertices: Iterable<Vertex>, source: Vertex): void {
  for (const vertex of vertices) [vertex.level, vertex.tried] = [vertex === source ? 0 : -1, 0];
  const queue = [source];
  for (const { arcs, level } of queue) {
    for (const { to, capacity } of arcs) {
      if (capacity === 0 || to.level >= 0) continue;
      to.level = level + 1;
      queue.push(to);
    }
  }
}

/** Sends flow along paths that climb one level at each step, until none is left. */
function fillShortestPaths(source: Vertex, sink: Vertex): void {
  const path: Arc[] = [];
  for (let here = source; here.tried < here.arcs.length || here !== source; here = path.at(-1)?.to ?? source) {
    const arc = here.arcs[here.tried];
    if (here === sink) {
      const flow = path.reduce((least, { capacity }) => Math.min(least, capacity), Infinity);
      for (const each of path.splice(0)) {
        each.capacity -= flow;
        if (each.back) each.back.capacity += flow;
      }
    } else if (!arc) {
      here.level = -1;
      path.pop();
    } else if (arc.capacity > 0 && arc.to.level === here.level + 1) path.push(arc);
    else here.tried++;
  }
}

/** The nodes on the source's side of a minimum cut; of several such cuts, the one nearest the source (Dinic). */
export function minimumCut<Node>(edges: readonly Edge<Node>[], source: Node, sink: Node): Set<Node> {
  const vertices = new Map<Node, Vertex>();
  function vertexOf(node: Node): Vertex {
    let vertex = vertices.get(node);
    if (!vertex) vertices.set(node, (vertex = { arcs: [], level: -1, tried: 0 }));
    return vertex;
  }
  for (const [from, to, capacity] of edges) {
    const back: Arc = { to: vertexOf(from), capacity: 0, back: undefined };
    back.back = { to: vertexOf(to), capacity, back };
    back.to.arcs.push(back.back);
    back.back.to.arcs.push(back);
  }
  const start = vertexOf(source);
  const end = vertexOf(sink);
  for (measureLevels(vertices.values(), start); end.level >= 0; measureLevels(vertices.values(), start))
    fillShortestPaths(start, end);
  return new Set([...vertices].flatMap(([node, { level }]) => (level >= 0 ? [node] : [])));
}
