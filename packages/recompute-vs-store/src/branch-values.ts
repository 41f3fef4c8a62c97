import { definitionsIn, isRepeatable, lazy, memoryOf } from '@kerngrad/analysis';
import {
  allOps,
  cloneOp,
  contains,
  createBuilder,
  isBodilessCall,
  isFloat,
  isValue,
  lookup,
  mapRegions,
  newValue,
  operandOf,
  pointerTo,
  resultOf,
  substitute,
  substituted,
} from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Region, Substitution, Value } from '@kerngrad/ir';
import { fusedProductsIn } from './fused-products';

/** The deepest expression that is computed twice rather than kept in a register. */
const DEEPEST_RECOMPUTATION = 12;

const isCostly = (op: Op) =>
  op.kind === 'call' ||
  (op.results.some(({ type }) => isFloat(type)) &&
    (isBodilessCall(op) || (op.kind === 'binary' && op.operator === 'div')));

/**
 * Answers each `saved`. Cheap arithmetic and loads of unchanged memory are computed again. Anything else is kept in a
 * variable, which the simplifier turns into one more result of the forward branch.
 */
export function chooseBranchValues(module: Module, func: Func): Func {
  if (!contains(func.body, ({ kind }) => kind === 'saved')) return func;
  const memory = memoryOf(module, func);
  const defined = definitionsIn(func);
  const fused = lazy(() => fusedProductsIn(allOps(func.body)));
  const b = createBuilder(func.location);
  const visible = new Set<Value>(func.params.map(({ value }) => value));
  const variables = new Map<Value, Value>();
  const answers: Substitution = new Map();

  function fetch(operand: Operand, fetched: Substitution, wanted: Value[], depth = 0): Operand {
    if (!isValue(operand) || visible.has(operand) || fetched.has(operand)) return substituted(fetched, operand);
    const op = lookup(defined, operand);
    const isCheap = depth < DEEPEST_RECOMPUTATION ? !isCostly(op) : fused().has(operand);
    if (isCheap && isRepeatable(op, memory)) {
      for (const each of op.operands) fetch(each, fetched, wanted, depth + 1);
      b.keep(cloneOp(op, fetched));
    } else {
      if (!variables.has(operand)) wanted.push(operand);
      const variable = variables.get(operand) ?? newValue(pointerTo(operand.type), operand.name);
      variables.set(operand, variable);
      fetched.set(operand, b.load(variable));
    }
    return lookup(fetched, operand);
  }

  /**
   * A branch shares its variables with its reverse, so they are declared at the top of the function or the iteration.
   */
  function answer(region: Region, wanted: Value[]): Region {
    const fetched: Substitution = new Map();
    const changed = b.region(() => {
      for (const op of region.ops) {
        b.location = op.location;
        op.params.forEach((param) => visible.add(param));
        if (op.kind === 'saved') answers.set(resultOf(op), fetch(operandOf(op), fetched, wanted));
        else b.keep(mapRegions(op, (inner) => (op.kind === 'if' ? answer(inner, wanted) : withVariables(inner))));
        op.results.forEach((result) => visible.add(result));
      }
      return region.yields;
    });
    for (const op of region.ops) op.results.forEach((result) => visible.delete(result));
    return changed;
  }

  function assign({ ops, yields }: Region): Region {
    return b.region(() => {
      for (const op of ops) {
        b.location = op.location;
        b.keep(op.kind === 'if' ? mapRegions(op, assign) : op);
        for (const result of op.results) if (variables.has(result)) b.store(lookup(variables, result), result);
      }
      return yields;
    });
  }

  function withVariables(region: Region): Region {
    const wanted: Value[] = [];
    const answered = answer(region, wanted);
    if (wanted.length === 0) return answered;
    const declarations = b.block(() =>
      wanted.forEach((value) => b.add({ kind: 'alloc', space: 'private', results: [lookup(variables, value)] })),
    );
    return { ops: [...declarations.ops, ...assign(answered).ops], yields: region.yields };
  }

  return { ...func, body: substitute(withVariables(func.body), answers) };
}
