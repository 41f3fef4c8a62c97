import { isValue, mapShared, withName, withOps, withParts } from '@kerngrad/ir';
import type { Op, Operand, Region, Value } from '@kerngrad/ir';

/** Gives names to values that `region` defines. */
export function nameValues(region: Region, names: ReadonlyMap<Value, string>): Region {
  const named = new Map<Value, Value>();
  const use = (operand: Operand) => (isValue(operand) && named.get(operand)) || operand;
  function define(value: Value): Value {
    const name = names.get(value);
    if (name === undefined) return value;
    const copy = withName(value, name);
    named.set(value, copy);
    return copy;
  }
  function inOp(op: Op): Op {
    const operands = mapShared(op.operands, use);
    const params = mapShared(op.params, define);
    const regions = mapShared(op.regions, inRegion);
    return withParts(op, operands, mapShared(op.results, define), regions, params);
  }
  const inRegion = (each: Region): Region => withOps(each, mapShared(each.ops, inOp), mapShared(each.yields, use));
  return names.size === 0 ? region : inRegion(region);
}
