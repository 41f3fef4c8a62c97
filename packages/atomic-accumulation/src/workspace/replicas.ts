import { DEREFERENCE, accessesByRoot, type Access } from '@kerngrad/analysis';
import {
  at,
  createBuilder,
  intrinsic,
  isFloat,
  leavesOf,
  mapOps,
  pointee,
  propertiesOf,
  sameType,
  withDecisions,
} from '@kerngrad/ir';
import type { Decision, Func, Module, Op, Operand, Value } from '@kerngrad/ir';
import { canWait, hotnessIn, type Extent } from './arrays';
import { SUMS_TYPE, replicasOf, takingParts, type Part, type Planned } from './parts';

const CHOICE = {
  choice: 'replicas',
  reason: 'many blocks add to the same place, so the workspace launcher spreads them',
};

function onlyAdds({ op, place }: Access): boolean {
  const properties = propertiesOf(op);
  const adds = op.kind === 'accumulate' || (properties?.effect === 'adds' && !properties.acceptsPrivate);
  return adds && !place.path.includes(DEREFERENCE);
}

/** Sends the hot additions of a lowered adjoint to replicas of their arrays. Any other still goes to the array itself. */
export function spreadOverReplicas(module: Module, func: Func, extents: ReadonlyMap<Value, Extent>): Planned {
  const isHot = hotnessIn(module, func);
  const parts: Part[] = [];
  const b = createBuilder(func.location);
  const moves = new Map<Op, { readonly address: Operand; readonly array: Value; readonly replica: Value }[]>();
  const decisions: Decision[] = [];

  const prologue = b.block(() => {
    for (const [{ value: array, name }, accesses] of accessesByRoot(module, func)) {
      const extent = extents.get(array);
      const sites = accesses.filter((access) => onlyAdds(access) && isHot(access.pointer));
      if (!extent || !canWait(extent) || sites.length === 0) continue;
      // A replica is summed as one flat array.
      const number = pointee(at(sites, 0).pointer);
      const types = [
        ...leavesOf(pointee(array)).map(({ type }) => type),
        ...sites.map((site) => pointee(site.pointer)),
      ];
      if (!isFloat(number) || types.some((type) => isFloat(type) && !sameType(type, number))) continue;
      const part = replicasOf({ name, array, type: number }, extent.bytes);
      parts.push(part);
      const replica = b.value(intrinsic('shared_copy', [part.sums]), SUMS_TYPE, `${name}_replica`);
      for (const { op, pointer: address } of sites) {
        moves.set(op, [...(moves.get(op) ?? []), { address, array, replica }]);
        decisions.push({ subject: 'accumulation', location: op.location, name, ...CHOICE });
      }
    }
  });

  const moved = (op: Op, operand: Operand) =>
    (moves.get(op) ?? [])
      .filter(({ address }) => address === operand)
      .reduce<Operand>(
        (address, { array, replica }) => b.value(intrinsic('in_replica', [replica, array, address]), address.type),
        operand,
      );
  const { ops, yields } = mapOps(func.body, (op) => {
    if (!moves.has(op)) return op;
    b.location = op.location;
    return b.block(() => b.keep({ ...op, operands: op.operands.map((operand) => moved(op, operand)) })).ops;
  });
  const kernel = takingParts({ ...func, body: { ops: [...prologue.ops, ...ops], yields } }, parts);
  return { kernel: withDecisions(kernel, decisions), parts, requirements: [] };
}
