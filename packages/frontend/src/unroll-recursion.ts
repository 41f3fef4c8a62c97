// A function that calls itself gets a copy for each level, so that passes never meet a cycle.
import {
  allOps,
  calleeOf,
  createBuilder,
  lookup,
  mapOps,
  cloneRegion,
  copyValue,
  undefinedOf,
  type Func,
  type Op,
} from '@kerngrad/ir';

const idAt = (id: string, level: number) => (level === 0 ? id : `${id}.level${level}`);

/** `depth` is how many calls among such functions may be under way, the first included. */
export function unrollRecursion(functions: ReadonlyMap<string, Func>, depth: number): Func[] {
  function reaches(start: Func): Set<string> {
    const reached = new Set<string>();
    const visit = ({ body }: Func) => {
      for (const id of allOps(body).flatMap((op) => calleeOf(op) ?? []))
        if (!reached.has(id)) visit(lookup(functions, (reached.add(id), id)));
    };
    visit(start);
    return reached;
  }
  const reached = new Map([...functions.values()].map((func) => [func.id, reaches(func)]));

  function copyAt(func: Func, level: number): Func {
    const b = createBuilder(func.location);
    const message = `kerngrad: '${func.name}' calls itself more than ${depth} deep; raise --recursion-depth`;
    function deeper(op: Op): Op | readonly Op[] {
      if (op.kind !== 'call' || !lookup(reached, op.callee).has(func.id)) return op;
      if (level + 1 < depth) return { ...op, callee: idAt(op.callee, level + 1) };
      b.location = op.location;
      return b.block(() => {
        b.add({ kind: 'trap', message });
        for (const result of op.results)
          b.add({ kind: 'convert', operands: [undefinedOf(result.type)], results: [result] });
      }).ops;
    }
    const copies = new Map(func.params.map(({ value }) => [value, copyValue(value)]));
    const params = func.params.map((param) => ({ ...param, value: lookup(copies, param.value) }));
    return { ...func, id: idAt(func.id, level), params, body: cloneRegion(mapOps(func.body, deeper), new Map(copies)) };
  }

  return [...functions.values()].flatMap((func) =>
    lookup(reached, func.id).has(func.id) ? Array.from({ length: depth }, (_, i) => copyAt(func, depth - 1 - i)) : func,
  );
}
