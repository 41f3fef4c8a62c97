import {
  cloneOp,
  isInteger,
  isValue,
  makeOp,
  mapShared,
  newValue,
  operandOf,
  resultOf,
  sizeOf,
  substituted,
  withParts,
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
  /** Of the integers met so far, and of what is converted from them. */
  const defining = new Map<Operand, Op>();
  const definitionOf = (operand: Operand) => defining.get(operand);
  const aliases: Substitution = new Map();
  const use = (operand: Operand) => substituted(aliases, operand);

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
      const result = op.results[0];
      if (result && (op.kind === 'convert' || isInteger(result.type))) defining.set(result, op);
      const starts = op.kind === 'loop' ? op.operands.map((operand, i) => restart(operand, op.params[i])) : op.operands;
      ops.push(withParts(op, mapShared(starts, use), op.results, mapShared(op.regions, rewrite)));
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
    const yields = region.yields.map(use);
    for (const source of aliasedHere) aliases.delete(source);
    return { ops, yields };
  }
  return rewrite(body);
}
