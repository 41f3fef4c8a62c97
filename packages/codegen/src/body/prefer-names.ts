import {
  at,
  isInteger,
  isValue,
  makeOp,
  mapShared,
  nameOf,
  newValue,
  operandOf,
  resultOf,
  sizeOf,
  substituted,
  suffixed,
  walk,
  withName,
  withParts,
} from '@kerngrad/ir';
import type { Op, Operand, Region, Substitution, Value } from '@kerngrad/ir';

const isSignChange = (op: Op) =>
  op.kind === 'convert' &&
  [operandOf(op), resultOf(op)].every(({ type }) => isInteger(type) && sizeOf(type) === sizeOf(resultOf(op).type));

/** The values that start a loop's variable, under its name, and are still needed once it runs. */
function lastingStarts(body: Region): ReadonlySet<Operand> {
  const starts = new Set<Operand>();
  const lasting = new Set<Operand>();
  walk(body, (op) => {
    if (starts.size) for (const operand of op.operands) if (starts.has(operand)) lasting.add(operand);
    op.params.forEach(({ name }, i) => {
      if (name !== undefined && nameOf(operandOf(op, i)) === name) starts.add(operandOf(op, i));
    });
  });
  return lasting;
}

/**
 * Undoes two effects of value numbering that only make code harder to read. After `int i = t`, an unnamed `t` is
 * spelled `(unsigned)i`. And a name stays with the variable that a loop changes. A start that is used again becomes
 * `sum_before`, or `first_i` for a counter, or is spelled out each time if it is `threadIdx.x` or the like.
 */
export function preferNames(body: Region): Region {
  /** Of the integers met so far. */
  const defining = new Map<Operand, Op>();
  const definitionOf = (operand: Operand) => defining.get(operand);
  const aliases: Substitution = new Map();
  const use = (operand: Operand) => substituted(aliases, operand);
  const starts = lastingStarts(body);

  function renameStart(op: Op, start: Value): Value {
    const isBuiltin =
      op.kind === 'builtin' || (op.kind === 'convert' && definitionOf(operandOf(op))?.kind === 'builtin');
    const renamed = withName(start, isBuiltin ? undefined : `first_${start.name}`);
    aliases.set(start, renamed);
    return renamed;
  }

  function rewrite(region: Region): Region {
    const ops: Op[] = [];
    const aliasedHere: Value[] = [];

    function saveStart(start: Operand, current: Operand, { location }: Op): void {
      if (
        !isValue(start) ||
        current !== start ||
        start.type.kind !== 'scalar' ||
        isInteger(start.type) ||
        !starts.has(start)
      )
        return;
      const saved = newValue(start.type, suffixed(start, '_before'));
      ops.push(makeOp({ kind: 'convert', operands: [start], results: [saved] }, location));
      aliases.set(start, saved);
      aliasedHere.push(start);
    }

    for (const original of region.ops) {
      const result = original.results[0];
      if (result && isInteger(result.type)) defining.set(result, original);
      const isStart = result && isInteger(result.type) && !original.regions.length && starts.has(result);
      const results = isStart ? original.results.with(0, renameStart(original, result)) : original.results;
      const operands = mapShared(original.operands, use);
      if (original.kind === 'loop')
        original.operands.forEach((start, i) => saveStart(start, at(operands, i), original));
      const op = withParts(original, operands, results, mapShared(original.regions, rewrite));
      ops.push(op);
      if (!isSignChange(op) || resultOf(op).name === undefined) continue;
      const source = operandOf(original);
      if (
        !isValue(source) ||
        source.name !== undefined ||
        aliases.has(source) ||
        definitionOf(source)?.kind !== 'binary'
      )
        continue;
      const alias = newValue(source.type);
      ops.push(makeOp({ kind: 'convert', operands: op.results, results: [alias] }, op.location));
      aliases.set(source, alias);
      aliasedHere.push(source);
    }
    const yields = region.yields.map(use);
    for (const source of aliasedHere) aliases.delete(source);
    return { ops, yields };
  }
  return rewrite(body);
}
