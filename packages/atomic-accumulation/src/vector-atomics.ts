import { accessesByRoot, definitionsIn, isExternal, isWarpCollective, memoryOf, type Access } from '@kerngrad/analysis';
import {
  FLOAT,
  alignmentOf,
  at,
  intrinsic,
  isValue,
  makeOp,
  mapOps,
  mapRegions,
  operandOf,
  pointee,
  sameType,
  sizeOf,
} from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Region, Target } from '@kerngrad/ir';

/** Makes one atomic of those that add to all the fields of an aligned vector of floats, such as a `float4`. */
export function joinVectorAtomics(module: Module, func: Func, target: Target): Func {
  if (func.kind !== 'kernel') return func;
  const memory = memoryOf(module, func);
  // A collective only compares addresses.
  const commutes = ({ op }: Access) => (op.kind === 'accumulate' && op.sharing !== 'plain') || isWarpCollective(op);
  const mayAddLater = (address: Operand) =>
    memory
      .placesOf(address)
      .every(
        (place) =>
          isExternal(place) && place.reach === 'field' && accessesByRoot(module, func).get(place.root)?.every(commutes),
      );

  function fieldAddedBy(op: Op) {
    const address = op.kind === 'accumulate' && op.sharing === 'atomic' ? operandOf(op) : undefined;
    const member = address && isValue(address) && mayAddLater(address) ? definitionsIn(func).get(address) : undefined;
    return member?.kind === 'member' ? [{ op, object: operandOf(member), field: member.field }] : [];
  }

  function join({ ops, yields }: Region): Region {
    const sites = ops.flatMap(fieldAddedBy);
    const replacements = new Map<Op, Op[]>();
    for (const object of new Set(sites.map((site) => site.object))) {
      const type = pointee(object);
      const fields = type.kind === 'struct' ? type.fields : [];
      const bytes = sizeOf(FLOAT) * fields.length;
      const isVector = fields.length > 1 && bytes <= target.widestAccessBytes && alignmentOf(type) === bytes;
      if (!isVector || !fields.every((field) => sameType(field.type, FLOAT))) continue;
      const adds = fields.flatMap(
        ({ name }) => sites.find((site) => site.object === object && site.field === name)?.op ?? [],
      );
      const last = ops.findLast((op) => adds.includes(op));
      if (!last || adds.length < fields.length) continue;
      const operands = [operandOf(at(adds, 0)), ...adds.map((op) => operandOf(op, 1))];
      for (const op of adds) replacements.set(op, []);
      replacements.set(last, [makeOp(intrinsic('add_vector', operands), last.location)]);
    }
    return { ops: ops.flatMap((op) => replacements.get(op) ?? op), yields };
  }
  return {
    ...func,
    body: join(mapOps(func.body, (op) => mapRegions(op, join))),
  };
}
