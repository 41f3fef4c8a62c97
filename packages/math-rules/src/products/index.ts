import {
  BOOL,
  allOps,
  at,
  constant,
  contains,
  copyValue,
  countUses,
  createBuilder,
  intrinsic,
  isProduct,
  isQuotient,
  isValue,
  lookup,
  mapFunctions,
  mapOps,
  mapRegions,
  operandOf,
  resultOf,
  sizeOf,
  substitute,
  withParts,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Region, Target, Value } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { carefulCopy } from './careful';
import { derivedFromProducts } from './flow';
import { withOrdinaryPartials } from './ordinary';
import { createSplitter, usedBy, type Run } from './runs';
import { witnessesOf } from './witnesses';

/** So few products cost less than a test of their results, which also keeps nvcc from unrolling a loop. */
const MAX_UNTESTED_PRODUCTS = 6;
/** A test does not stand in the way where the loop must be unrolled. */
const MAX_UNTESTED_IF_UNROLLED = 2;

/** Whether a run is faster with one test, or divides floats on the way, which can overflow where the result does not. */
function needsTest({ ops, untested }: Run, isUnrolled: boolean): boolean {
  const products = ops.flatMap((op) => allOps(op).filter(isProduct));
  const isChained = (op: Op) => sizeOf(resultOf(op).type) < 8 && op.operands.some((operand) => untested.has(operand));
  return (
    products.length > (isUnrolled ? MAX_UNTESTED_IF_UNROLLED : MAX_UNTESTED_PRODUCTS) ||
    (products.some(isChained) && products.some(isQuotient)) ||
    ops.some((op) => op.regions.length > 0 && contains(op, (each) => each.kind === 'loop' && contains(each, isProduct)))
  );
}

/** A test inside a branch costs nothing where that is not taken. A quotient may need the range of double after it. */
function isAllBranches({ ops }: Run): boolean {
  const holders = ops.filter((op) => contains(op, isProduct));
  const divides = (holder: Op) => contains(holder, isQuotient);
  return holders.every(({ kind }) => kind === 'if') && (holders.length === 1 || !holders.some(divides));
}

/** Moves behind the test what it does not need, and the last additions to running sums, so that the old sums can die. */
function withTailDeferred(run: Run, uses: ReadonlyMap<Value, number>): Run {
  const products = new Set<Operand>(run.ops.filter(isProduct).map((op) => resultOf(op)));
  const last = run.ops.findLastIndex(({ results }) => results.some((result) => run.untested.has(result)));
  const read = new Set<Operand>();
  const ops: Op[] = [];
  for (const op of run.ops.slice(0, last + 1).toReversed()) {
    const [term, ...others] = op.operands.filter(isValue).filter((operand) => run.untested.has(operand));
    const isStep = op.kind === 'unary' || (op.kind === 'binary' && (op.operator === 'add' || op.operator === 'sub'));
    const wouldFuse = term && products.has(term) && uses.get(term) === 1;
    if (isStep && term && others.length === 0 && !wouldFuse && !read.has(resultOf(op))) continue;
    ops.push(op);
    for (const operand of usedBy(op)) read.add(operand);
  }
  return { ...run, ops: ops.reverse() };
}

function withPlainProducts(b: Builder, region: Region): Region {
  return mapOps(region, (op) => {
    if (!isProduct(op)) return op;
    if (!isQuotient(op)) return { ...op, operator: 'mul' };
    b.location = op.location;
    return b.block(() => {
      const divisor = operandOf(op, 1);
      const reciprocal = b.binary('div', constant(divisor.type, 1), divisor);
      b.keep({ ...op, operator: 'mul', operands: [operandOf(op), reciprocal] });
    }).ops;
  });
}

function testProducts(module: Module, func: Func, added: Func[], target: Target): Func {
  const derived = derivedFromProducts(func.body);
  const split = createSplitter(module, func, derived);
  const uses = countUses(func.body);
  const b = createBuilder(func.location);

  function addTested(run: Run): void {
    const usesInside = countUses({ ops: run.ops, yields: [] });
    const outlives = (value: Value) => (uses.get(value) ?? 0) > (usesInside.get(value) ?? 0);
    const outputs = run.ops
      .flatMap(({ results }) => results)
      .filter((each) => run.untested.has(each) && outlives(each));
    const plain = outputs.map(copyValue);
    const renamed = new Map<Value, Value>(outputs.map((output, i) => [output, at(plain, i)]));
    const ops = run.ops.map((op) =>
      withParts(
        op,
        op.operands,
        op.results.map((each) => renamed.get(each) ?? each),
      ),
    );
    withPlainProducts(b, substitute({ ops, yields: [] }, renamed)).ops.forEach(b.keep);
    if (outputs.length > 0) {
      const id = `${func.id}.careful${added.length}`;
      const { careful, addCall } = carefulCopy({ module, func, derived, outlives, target }, run, outputs, id);
      added.push(careful);
      b.location = careful.location;
      const witnesses = witnessesOf(run, outputs).map((output) => lookup(renamed, output));
      const failed = b.not(b.value(intrinsic('all_finite', witnesses), BOOL));
      const again = b.region(() => addCall(b));
      b.add({ kind: 'if', operands: [failed], regions: [again, { ops: [], yields: plain }], results: outputs });
    }
    const tested = new Set(run.ops);
    for (const op of run.all) if (!tested.has(op)) b.keep(op);
  }

  const visitParts = (op: Op) => mapRegions(op, (part) => visit(part, op.kind === 'loop' && op.hints.unroll === true));
  const visit = (region: Region, isUnrolled = false): Region =>
    b.region(() => {
      for (const part of split(region)) {
        if ('kind' in part) b.keep(visitParts(part));
        else if (isAllBranches(part)) for (const op of part.all) b.keep(visitParts(op));
        else if (needsTest(part, isUnrolled)) addTested(withTailDeferred(part, uses));
        else part.all.forEach(b.keep);
      }
      return region.yields;
    });
  return { ...func, body: visit(func.body) };
}

/**
 * Plain arithmetic differs from `times` and `over` only where it gives an infinity or a NaN, and those propagate.
 *
 *     Before:  u = times a, s;  v = times b, u;  accumulate p, v
 *     After:   u = a * s;       v = b * u;       if (!all_finite(v)) v = f_careful(a, b, s);  accumulate p, v
 */
export const plainProducts: Pass = {
  name: 'plain-products',
  description: 'Multiplies derivatives plainly, and repeats that with care only where a result is not finite',
  stage: 'taped',
  needs: ['accumulation'],
  run(module, { target }) {
    const added: Func[] = [];
    const changed = mapFunctions(module, (func) =>
      func.companion && contains(func.body, isProduct)
        ? testProducts(module, withOrdinaryPartials(func), added, target)
        : func,
    );
    return { ...changed, functions: [...added, ...changed.functions] };
  },
};
