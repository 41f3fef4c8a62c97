// A bisection that calls itself meets its equation only in comparisons, and only a loop can be given its root's derivative.
import { allOps, definitions, isFloat, refuse, type Func, type Operand, type Region } from '@kerngrad/ir';

/** Refuses a function that passes one new point on in the place of either of two parameters. */
export function checkRecursiveBracket(func: Func): void {
  const ops = allOps(func.body);
  const callsIn = (region: Region) => allOps(region).filter((op) => op.kind === 'call' && op.callee === func.id);
  const calls = callsIn(func.body);
  const [first] = calls;
  if (!first) return;
  // If one call follows another, it divides its interval and works on both parts.
  const regions = [func.body, ...ops.flatMap((op) => op.regions)];
  if (regions.some((region) => region.ops.includes(first) && callsIn(region).length > 1)) return;
  const defined = definitions(func.body);

  function sourcesOf(starts: readonly Operand[]): Set<Operand> {
    const sources = new Set(starts);
    for (const value of sources) {
      const op = value.kind === 'value' ? defined.get(value) : undefined;
      const stores =
        op?.kind === 'load' ? ops.filter((each) => each.kind === 'store' && each.operands[0] === op.operands[0]) : [];
      const chosen = op?.kind === 'if' ? op.regions.flatMap(({ yields }) => yields) : [];
      for (const each of [...stores.flatMap(({ operands }) => operands.slice(1)), ...chosen]) sources.add(each);
    }
    return sources;
  }

  const points = func.params.flatMap(({ value }, i) => {
    const sources = sourcesOf(calls.flatMap(({ operands }) => operands[i] ?? []));
    return isFloat(value.type) && sources.has(value)
      ? [...sources].filter((each) => each.kind === 'value' && defined.has(each))
      : [];
  });
  if (new Set(points).size < points.length)
    refuse(
      first.location,
      `'${func.name}' narrows a bracket by calling itself, and the derivative of its root cannot be formed`,
      'Write it as a loop.',
    );
}
