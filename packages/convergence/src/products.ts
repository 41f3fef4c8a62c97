import { comparedProducts, isCollective } from '@kerngrad/analysis';
import { mapRegions, withBody, type Func, type Op, type Region } from '@kerngrad/ir';

/**
 * A compiler fuses a product into its sum across a collective, but not once the branch round them is split there. So the product
 * moves down to the sum, or a comparison could go another way than in the primal.
 */
export function moveProductsToSums(func: Func): Func {
  const sums = comparedProducts(func);
  if (sums.size === 0) return func;
  const sumOf = ({ results: [result] }: Op) => result && sums.get(result);
  function visit(region: Region): Region {
    const moved = region.ops.filter((op, i, ops) => {
      const sum = sumOf(op);
      const between = sum && ops.includes(sum) ? ops.slice(i + 1, ops.indexOf(sum)) : [];
      return between.some(isCollective) && between.every((each) => each.regions.length === 0 && sumOf(each) !== sum);
    });
    const ops = region.ops
      .filter((op) => !moved.includes(op))
      .flatMap((op) => [...moved.filter((each) => sumOf(each) === op), mapRegions(op, visit)]);
    return ops.every((op, i) => op === region.ops[i]) ? region : { ...region, ops };
  }
  return withBody(func, visit(func.body));
}
