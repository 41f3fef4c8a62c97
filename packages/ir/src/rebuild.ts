// Changed copies of operations and regions. What does not change stays shared, along with the facts cached for it.
import type { Op, Region } from './ops';
import type { Operand, Value } from './values';

/** `items` itself if `change` keeps them all. */
export function mapShared<Item>(items: readonly Item[], change: (item: Item, index: number) => Item): readonly Item[] {
  let changed: Item[] | undefined;
  for (let i = 0; i < items.length; i++) {
    const item = items[i] as Item;
    const replacement = change(item, i);
    if (replacement !== item) (changed ??= items.slice())[i] = replacement;
  }
  return changed ?? items;
}

export function sameItems<Item>(a: readonly Item[], b: readonly Item[]): boolean {
  if (a === b) return true;
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** Always a new object. The commonest kinds are spelled out, since a spread that meets many shapes is five times slower. */
export function copyOp(
  op: Op,
  operands: readonly Operand[],
  results: readonly Value[] = op.results,
  regions: readonly Region[] = op.regions,
  params: readonly Value[] = op.params,
): Op {
  const { kind, location } = op;
  if (op.mark === undefined) {
    if (kind === 'binary') return { kind, operands, results, params, regions, location, operator: op.operator };
    if (kind === 'unary') return { kind, operands, results, params, regions, location, operator: op.operator };
    if (kind === 'primitive' && !op.support && !op.updates) {
      const { name, spelling, approximate, effect } = op;
      return { kind, operands, results, params, regions, location, name, spelling, approximate, effect };
    }
    if (kind === 'convert' || kind === 'linear' || kind === 'if' || kind === 'load' || kind === 'select')
      return { kind, operands, results, params, regions, location };
  }
  return { ...op, operands, results, params, regions };
}

/** The operation with these parts: `op` itself, if they are its own. */
export function withParts<O extends Op>(
  op: O,
  operands: readonly Operand[],
  results: readonly Value[] = op.results,
  regions: readonly Region[] = op.regions,
  params: readonly Value[] = op.params,
): O {
  const isSame =
    sameItems(operands, op.operands) &&
    sameItems(results, op.results) &&
    sameItems(regions, op.regions) &&
    sameItems(params, op.params);
  return isSame ? op : (copyOp(op, operands, results, regions, params) as O);
}

/** The region with these operations and yields: `region` itself, if they are its own. */
export const withOps = (region: Region, ops: readonly Op[], yields: readonly Operand[] = region.yields): Region =>
  sameItems(ops, region.ops) && sameItems(yields, region.yields) ? region : { ops, yields };

export const mapRegions = <O extends Op>(op: O, change: (region: Region, index: number) => Region): O =>
  op.regions.length === 0 ? op : withParts(op, op.operands, op.results, mapShared(op.regions, change));
