import {
  cloneOp,
  definitions,
  isInteger,
  isValue,
  makeOp,
  mapShared,
  newValue,
  operandOf,
  resultOf,
  sizeOf,
  substituted,
} from '@kerngrad/ir';
import type { Op, Operand, Region, Substitution, Value } from '@kerngrad/ir';

const isSignChange = (op: Op) =>
  op.kind === 'convert' &&
  [operandOf(op), resultOf(op)].every(({ type }) => isInteger(type) && sizeOf(type) === sizeOf(resultOf(op).type));

/**
 * Undoes two effects of value numbering that only make code harder to read. After `int i = t`, an unnamed `t` is
 * spelled `(unsigned)i`; and loops that all start at `threadIdx.x` each say so, instead of sharing a variable.
 */
export function preferNames(body: Region): Region {
  const defining = definitions(body);
  const definitionOf = (operand: Operand) => (isValue(operand) ? defining.get(operand) : undefined);
  const aliases: Substitution = new Map();

  function rewrite(region: Region): Region {
    const ops: Op[] = [];
    const aliasedHere: Value[] = [];

    function restart(init: Operand, param: Value | undefined): Operand {
      const op = definitionOf(init);
      if (
        op?.kind !== 'convert' ||
        definitionOf(operandOf(op))?.kind !== 'builtin' ||
        resultOf(op).name !== param?.name
      )
        return init;
      const copy = cloneOp(op, new Map(), ({ type }) => newValue(type));
      ops.push(copy);
      return resultOf(copy);
    }

    for (const op of region.ops) {
      const starts = op.kind === 'loop' ? op.operands.map((operand, i) => restart(operand, op.params[i])) : op.operands;
      const operands = mapShared(starts, (operand) => substituted(aliases, operand));
      const regions = mapShared(op.regions, rewrite);
      ops.push(operands === op.operands && regions === op.regions ? op : { ...op, operands, regions });
      if (!isSignChange(op) || resultOf(op).name === undefined) continue;
      const source = operandOf(op);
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
    const yields = region.yields.map((operand) => substituted(aliases, operand));
    for (const source of aliasedHere) aliases.delete(source);
    return { ops, yields };
  }
  return rewrite(body);
}
