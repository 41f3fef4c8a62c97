import type { Op, Region } from './ops';

/** Such an operation touches no memory, takes no pointer and holds no others. Long code is mostly these. */
export function isSumOrProduct(op: Op): boolean {
  if (op.kind !== 'binary') return op.kind === 'unary' || op.kind === 'linear';
  const { operator } = op;
  return operator === 'mul' || operator === 'add' || operator === 'times' || operator === 'scale' || operator === 'div';
}

const outlines = new WeakMap<Region, readonly Op[]>();

/** As `allOps`, without the sums and products inside. Searching it is far quicker than a walk. */
export function outlineOf(region: Region | Op): readonly Op[] {
  if ('kind' in region)
    return region.regions.length === 0 ? [region] : [region].concat(...region.regions.map(outlineOf));
  const known = outlines.get(region);
  if (known) return known;
  const outline: Op[] = [];
  (function visit({ ops }: Region): void {
    for (let i = 0; i < ops.length; i++) {
      const op = ops[i] as Op;
      if (isSumOrProduct(op)) continue;
      outline.push(op);
      op.regions.forEach(visit);
    }
  })(region);
  outlines.set(region, outline);
  return outline;
}
