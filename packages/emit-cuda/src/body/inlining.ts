import {
  allOps,
  countUses,
  functionById,
  isBool,
  isInteger,
  isValue,
  lookup,
  makeOp,
  operandOf,
  regionOf,
  resultOf,
  type Module,
  type Op,
  type Operand,
  type Region,
  type Value,
} from '@kerngrad/ir';
import { effectOf, isObservable, type Effect } from './effects';

/** The most nodes in an expression, by what it is for. */
const LARGEST = { operand: 28, repeated: 12, conditional: 20, condition: 48 };

/** Where an expression ends up being evaluated. */
interface Site {
  /** How many observable operations, and how many reads of memory, come before it in the text. */
  readonly effects: number;
  readonly reads: number;
  readonly loop: Op | undefined;
  readonly region: Region;
  /** It may be skipped or reordered, as the arm of a `?:` is. */
  readonly conditional?: boolean;
  /** It is printed at each of several uses. */
  readonly repeated?: boolean;
}

const sizeIn = (sizes: ReadonlyMap<Value, number>, operands: readonly Operand[]) =>
  operands.reduce((sum, operand) => sum + ((isValue(operand) ? sizes.get(operand) : undefined) ?? 1), 0);

const isExpression = (op: Op) =>
  op.results.length === 1 &&
  !op.regions.length &&
  op.kind !== 'alloc' &&
  !(op.kind === 'primitive' && op.updates?.length);

/** Addresses and the index arithmetic in them read best when repeated. */
function isWorthRepeating(op: Op): boolean {
  if (op.kind === 'binary') return isInteger(resultOf(op).type) && ['add', 'sub', 'mul'].includes(op.operator);
  if (op.kind === 'convert') return isInteger(operandOf(op).type);
  if (op.kind === 'unary') return op.operator === 'not';
  return ['builtin', 'global', 'text', 'offset', 'element', 'member'].includes(op.kind);
}

/**
 * Turns each small `if` of pure code into a `select`, whose arms' operations are `bound` to print inside it, where
 * they stay as lazy as they were. A small loop test is bound to print in the loop's head in the same way.
 */
function bindExpressions(body: Region, module: Module) {
  const bound = new Set<Op>();
  const readingSelects = new Set<Op>();

  function fits(regions: readonly Region[], limit: number, keepNames: boolean): boolean {
    const ops = regions.flatMap((region) => region.ops);
    const yields = regions.flatMap((region) => region.yields);
    const sizes = new Map<Value, number>();
    const isPlain = (op: Op) =>
      isExpression(op) && !isObservable(effectOf(op, module)) && !(keepNames && resultOf(op).name !== undefined);
    if (ops.length > limit || !ops.every(isPlain) || yields.some(({ kind }) => kind === 'undefined')) return false;
    for (const op of ops) sizes.set(resultOf(op), 1 + sizeIn(sizes, op.operands));
    return sizeIn(sizes, yields) <= limit;
  }

  function rewrite(region: Region, inTest: boolean): Region {
    const ops = region.ops.flatMap((original): Op[] => {
      if (!original.regions.length) return [{ ...original }];
      const regions = original.regions.map((inner, i) =>
        rewrite(inner, inTest || (original.kind === 'loop' && i === 0)),
      );
      const op = { ...original, regions };
      if (op.kind === 'loop' && fits([regionOf(op)], LARGEST.condition, false)) {
        for (const inner of regionOf(op).ops) bound.add(inner);
      }
      if (op.kind !== 'if' || op.results.length !== 1) return [op];
      if (!fits(regions, isBool(resultOf(op).type) ? LARGEST.condition : LARGEST.conditional, !inTest)) return [op];
      const arms = regions.flatMap((arm) => arm.ops);
      const operands = [operandOf(op), ...regions.flatMap((arm) => arm.yields)];
      const select = makeOp({ kind: 'select', operands, results: op.results }, op.location);
      for (const inner of arms) bound.add(inner);
      if (arms.some((inner) => effectOf(inner, module) === 'reads')) readingSelects.add(select);
      return [...arms, select];
    });
    return { ops, yields: region.yields };
  }

  return { body: rewrite(body, false), bound, readingSelects };
}

function mayMove(effect: Effect, from: Site, to: Site): boolean {
  if (from.loop !== to.loop) return false;
  if (effect === 'none') return true;
  if (to.repeated) return false;
  if (effect === 'reads') return from.effects === to.effects;
  const inOrder = from.effects + 1 === to.effects && (effect === 'collective' || from.reads === to.reads);
  return inOrder && from.region === to.region && !to.conditional;
}

const isLazyOperand = (op: Op, index: number) =>
  index > 0 && (op.kind === 'select' || (op.kind === 'binary' && isBool(operandOf(op).type)));

/** C++ may copy a struct argument before it evaluates the other arguments. */
const copiesArgument = (op: Op, module: Module) =>
  op.kind === 'call' && functionById(module, op.callee).params.some(({ passing }) => passing === 'copy');

/** Decides which values print inside the expressions that use them. Every other value gets a variable. */
export function planInlining(source: Region, module: Module): { body: Region; inlined: ReadonlySet<Value> } {
  const { body, bound, readingSelects } = bindExpressions(source, module);
  const effect = (op: Op) => (readingSelects.has(op) ? 'reads' : effectOf(op, module));
  const uses = countUses(body);
  const homes = new Map<Op, Site>();
  const destinations = new Map<Value, Site>();
  const sendTo = (site: Site, operand: Operand) => isValue(operand) && destinations.set(operand, site);

  let [effects, reads] = [0, 0];
  (function locate(region: Region, loop: Op | undefined): void {
    for (const op of region.ops) {
      homes.set(op, { effects, reads, loop, region });
      if (isObservable(effect(op))) effects++;
      else if (effect(op) === 'reads') reads++;
      for (const inner of op.regions) locate(inner, op.kind === 'loop' ? op : loop);
    }
    const end = { effects, reads, loop, region, conditional: region !== body || region.yields.length > 1 };
    for (const operand of region.yields) sendTo(end, operand);
  })(body, undefined);

  // Users come first, so that each operation knows where its one user will be evaluated.
  const ops = allOps(body);
  const inlined = new Set<Value>();
  const repeated = new Set<Value>();
  for (const op of ops.toReversed()) {
    let site = lookup(homes, op);
    const [result] = op.results;
    const destination = result && destinations.get(result);
    if (result && destination && isExpression(op) && (bound.has(op) || result.name === undefined)) {
      const once = uses.get(result) === 1;
      if (once && (bound.has(op) || mayMove(effect(op), site, destination))) {
        inlined.add(result);
        // The operands of a call are evaluated just before it, wherever it stands.
        if (!isObservable(effect(op))) site = destination;
      } else if (bound.has(op) || isWorthRepeating(op)) {
        inlined.add(result);
        repeated.add(result);
        site = { ...site, repeated: true };
      }
    }
    op.operands.forEach((operand, i) =>
      sendTo(
        isLazyOperand(op, i) || op.kind === 'loop' || copiesArgument(op, module)
          ? { ...site, conditional: true }
          : site,
        operand,
      ),
    );
  }

  // Giving a large expression its own variable only moves its parts back towards where they came from.
  const sizes = new Map<Value, number>();
  for (const op of ops) {
    const [result] = op.results;
    if (!result || !inlined.has(result)) continue;
    const size = (op.kind === 'convert' ? 0.5 : 1) + sizeIn(sizes, op.operands);
    if (bound.has(op) || size <= (repeated.has(result) ? LARGEST.repeated : LARGEST.operand)) sizes.set(result, size);
    else inlined.delete(result);
  }
  return { body, inlined };
}
