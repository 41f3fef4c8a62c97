import { anyOverlap, definitionsIn, isExternal, memoryOf } from '@kerngrad/analysis';
import { allOps, at, carriedBy, isValue, operandOf, refuse, unreachable } from '@kerngrad/ir';
import type { Func, Location, Module, Op, Operand, Value } from '@kerngrad/ir';

/** The pointers that need a shadow pointer beside them, and the stores that put such pointers in memory. */
export interface Demand {
  readonly pointers: ReadonlySet<Value>;
  readonly stores: ReadonlySet<Op>;
}

/** Follows the addresses of active accesses back to their roots, which must have shadows or be local. */
export function demandShadows(
  module: Module,
  func: Func,
  uses: readonly (readonly [Operand, Location])[],
  shadowed: (root: Value) => boolean,
): Demand {
  const memory = memoryOf(module, func);
  const defined = definitionsIn(func);
  const pointerStores = allOps(func.body).filter(
    (op) => op.kind === 'store' && operandOf(op, 1).type.kind === 'pointer',
  );
  const demand = { pointers: new Set<Value>(), stores: new Set<Op>() };

  function storesRead(load: Op): Operand[] {
    const stores = pointerStores.filter((store) =>
      anyOverlap(memory.placesOf(operandOf(store)), memory.placesOf(operandOf(load))),
    );
    for (const store of stores) {
      if (memory.placesOf(operandOf(store)).some(isExternal)) {
        refuse(
          store.location,
          'a pointer to active data is changed in memory that the caller owns',
          'Work on a local copy of the pointer.',
        );
      }
      demand.stores.add(store);
    }
    return stores.flatMap((store) => store.operands);
  }

  function originsOf(pointer: Value, location: Location): readonly Operand[] {
    const op = defined.get(pointer);
    if (!op || op.kind === 'global') {
      const name = op?.name ?? pointer.name;
      if (!shadowed(pointer))
        refuse(
          location,
          `this pointer can point at active data or at '${name}', which has no shadow`,
          `Add '${name}' to --wrt.`,
        );
      return [];
    }
    switch (op.kind) {
      case 'if':
        return op.regions.map(({ yields }) => at(yields, op.results.indexOf(pointer)));
      case 'loop':
        return carriedBy(op).flatMap(({ param, init, next, result }) =>
          param === pointer || result === pointer ? [param, init, next] : [],
        );
      case 'load':
        return [operandOf(op), ...storesRead(op)];
      case 'unary':
      case 'binary':
      case 'select':
      case 'convert':
      case 'primitive':
      case 'intrinsic':
      case 'text':
      case 'builtin':
      case 'alloc':
      case 'offset':
      case 'element':
      case 'member':
      case 'store':
      case 'accumulate':
      case 'take':
      case 'atomic':
      case 'barrier':
      case 'shuffle':
      case 'vote':
      case 'call':
      case 'scope':
      case 'leave':
      case 'trap':
      case 'input':
      case 'output':
      case 'linear':
      case 'implicit':
      case 'sweep':
      case 'saved':
      case 'restore':
      case 'launch':
        return op.operands.filter(({ type }) => type.kind === 'pointer');
      default:
        return unreachable(op);
    }
  }

  const work = [...uses];
  for (const [pointer, location] of work) {
    if (!isValue(pointer) || demand.pointers.has(pointer)) continue;
    demand.pointers.add(pointer);
    for (const origin of originsOf(pointer, location)) work.push([origin, location]);
  }
  return demand;
}
