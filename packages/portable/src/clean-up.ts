import { closure, isPure, isVolatile } from '@kerngrad/analysis';
import {
  BOOL,
  TRUE,
  at,
  carriedBy,
  constant,
  contains,
  isBool,
  isInteger,
  isValue,
  keepCarried,
  mapRegions,
  operandOf,
  regionOf,
  resultOf,
  sameOperand,
  sameType,
  substituted,
  walk,
  withBody,
  withParts,
} from '@kerngrad/ir';
import type { Func, Op, Operand, Region, Substitution } from '@kerngrad/ir';

/** What the operation's one result is known to be, if that is a constant or an operand. */
function knownResult(op: Op): Operand | undefined {
  const [first, second] = op.operands;
  if (op.kind === 'select' && first?.kind === 'constant') return operandOf(op, first.value ? 1 : 2);
  if (op.kind === 'select' && sameOperand(operandOf(op, 1), operandOf(op, 2))) return second;
  if (op.kind === 'binary' && op.operator === 'eq' && first && second && isInteger(first.type)) {
    if (first === second) return TRUE;
    if (first.kind === 'constant' && second.kind === 'constant') return constant(BOOL, first.value === second.value);
  }
  if (op.kind === 'unary' && op.operator === 'not' && first?.kind === 'constant')
    return constant(first.type, !first.value);
  if (op.kind === 'binary' && (op.operator === 'and' || op.operator === 'or') && isBool(resultOf(op).type)) {
    const fixed = op.operands.find(({ kind }) => kind === 'constant');
    if (fixed?.kind !== 'constant') return undefined;
    return fixed.value === (op.operator === 'or') ? fixed : fixed === first ? second : first;
  }
  if (op.kind !== 'convert' || !first) return undefined;
  const { type, name } = resultOf(op);
  if (first.kind === 'constant' && isInteger(first.type) && isInteger(type)) return constant(type, first.value);
  const isRenamed = name !== undefined && isValue(first) && first.name !== name && type.kind !== 'pointer';
  return sameType(first.type, type) && isVolatile(first) === isVolatile(resultOf(op)) && !isRenamed ? first : undefined;
}

/** Forwards copies and what a loop or a branch leaves as it is, and settles the branches on constants. */
function forward(body: Region): Region {
  const known: Substitution = new Map();
  const use = (operand: Operand) => substituted(known, operand);
  function visit({ ops, yields }: Region): Region {
    const kept = ops.flatMap((original): readonly Op[] => {
      const op = withParts(original, original.operands.map(use));
      const [condition] = op.operands;
      if (op.kind === 'if' && condition?.kind === 'constant') {
        const taken = visit(regionOf(op, condition.value ? 0 : 1));
        op.results.forEach((result, i) => known.set(result, at(taken.yields, i)));
        return taken.ops;
      }
      const result = knownResult(op);
      if (result) return (known.set(resultOf(op), result), []);
      for (const { param, init, next, result: last } of carriedBy(op))
        if (last && (next === param || sameOperand(next, init))) known.set(param, init).set(last, init);
      const visited = mapRegions(op, visit);
      const [then, otherwise] = op.kind === 'if' ? visited.regions : [];
      then?.yields.forEach(
        (each, i) => otherwise && sameOperand(each, at(otherwise.yields, i)) && known.set(resultOf(op, i), each),
      );
      return [visited];
    });
    return { ops: kept, yields: yields.map(use) };
  }
  return visit(body);
}

/** The calls that are left only compute values. */
const hasEffect = (op: Op): boolean => !isPure(op) && !['if', 'loop', 'load', 'alloc', 'call'].includes(op.kind);

/** The values and operations that the effects and the yields need. */
function liveParts(body: Region): Set<Op | Operand> {
  const needs = new Map<Op | Operand, readonly (Op | Operand)[]>();
  const roots: (Op | Operand)[] = [...body.yields];
  walk(body, (op) => {
    if (contains(op, hasEffect)) roots.push(op);
    needs.set(op, op.kind === 'loop' ? regionOf(op).yields : op.operands);
    op.results.forEach((result, i) =>
      needs.set(result, [op, ...(op.kind === 'if' ? op.regions.map(({ yields }) => at(yields, i)) : [])]),
    );
    for (const { param, init, next, result } of carriedBy(op)) {
      needs.set(param, [op, init, next]);
      if (result) needs.set(result, [param]);
    }
  });
  return closure(roots, (part) => needs.get(part) ?? []);
}

/** Removes what the rewrites in a back end leave behind: copies, settled branches, and values that nothing uses. */
export function cleanUp(func: Func): Func {
  const body = forward(func.body);
  const live = liveParts(body);
  function pruned(op: Op): Op {
    if (op.kind === 'loop') return keepCarried(op, ({ param }) => live.has(param));
    if (op.kind !== 'if') return op;
    const isUsed = (_: unknown, i: number) => live.has(resultOf(op, i));
    const regions = op.regions.map(({ ops, yields }) => ({ ops, yields: yields.filter(isUsed) }));
    return withParts(op, op.operands, op.results.filter(isUsed), regions);
  }
  const visit = ({ ops, yields }: Region): Region => ({
    ops: ops.filter((op) => live.has(op)).map((op) => mapRegions(pruned(op), visit)),
    yields,
  });
  return withBody(func, visit(body));
}
