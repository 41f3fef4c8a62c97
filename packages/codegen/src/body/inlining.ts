import {
  at,
  functionById,
  isBool,
  isComparison,
  isFloat,
  isInteger,
  isValue,
  makeOp,
  mapRegions,
  nameOf,
  operandOf,
  regionOf,
  resultOf,
  updatesOf,
  type Module,
  type Op,
  type Operand,
  type Region,
  type Value,
} from '@kerngrad/ir';
import type { Restrictions } from './dialect';
import { effectOf, isObservable, type Effect } from './effects';

/** The most nodes in an expression, by what it is for. */
const LARGEST = { operand: 28, repeated: 12, brief: 4, conditional: 20, condition: 48 };

/** Where an expression ends up being evaluated. */
interface Site {
  /** How many observable operations, and how many reads of memory, come before it in the text. */
  readonly effects: number;
  readonly reads: number;
  readonly loop: Op | undefined;
  readonly region: Region;
  /** It may be skipped or reordered, as the branch of a `?:` is. */
  readonly conditional: boolean;
  /** It is printed at each of several uses. */
  readonly repeated: boolean;
}

/** What is known of a value's uses, and what was decided for it. */
interface Usage {
  count: number;
  /** Where the last user that was met is evaluated. */
  destination: Site;
  /** The nodes of the expression that stands for it. */
  size: number;
  prints: 'by name' | 'inline' | 'repeatedly' | 'briefly';
  /** Some user is not a branch on it. */
  isComputedWith: boolean;
}

const siteLike = ({ effects, reads, loop, region }: Site, conditional: boolean, repeated: boolean): Site => ({
  effects,
  reads,
  loop,
  region,
  conditional,
  repeated,
});

const isExpression = (op: Op) =>
  op.results.length === 1 && !op.regions.length && op.kind !== 'alloc' && !updatesOf(op)?.length;

/** Addresses and the index arithmetic in them read best when repeated. */
function isWorthRepeating(op: Op): boolean {
  if (op.kind === 'binary') return isInteger(resultOf(op).type) && ['add', 'sub', 'mul'].includes(op.operator);
  if (op.kind === 'convert') return isInteger(operandOf(op).type);
  if (op.kind === 'unary') return op.operator === 'not';
  return ['builtin', 'global', 'text', 'offset', 'element', 'member'].includes(op.kind);
}

/**
 * Shorter than any name for it. Arithmetic on floats stays where it is, since moving it changes what the registers hold.
 * A test that goes into a flag keeps its variable, since jumps are recovered by following that.
 */
function isBrief(op: Op, { isComputedWith }: Usage): boolean {
  if (op.kind === 'convert') return resultOf(op).type.kind === 'pointer' || isBool(operandOf(op).type);
  if (op.kind !== 'binary') return false;
  if (isComparison(op.operator)) return !isComputedWith;
  return isInteger(resultOf(op).type) && operandOf(op, 1).kind === 'constant';
}

/** The names that several floats have. Repeating a use of one could keep the next from taking over its variable. */
function reassignedIn(ops: readonly Op[]): ReadonlySet<string | undefined> {
  const seen = new Set<string>();
  const again = new Set<string>();
  for (const op of ops)
    for (const { name, type } of op.results)
      if (name !== undefined && isFloat(type)) (seen.has(name) ? again : seen).add(name);
  return again;
}

/**
 * Turns each small `if` of pure code into a `select`, whose branches' operations are `bound` to print inside it, where
 * they stay as lazy as they were. A small loop test is bound to print in the loop's head in the same way.
 */
function bindExpressions(body: Region, module: Module, { choosesEagerly }: Restrictions) {
  const bound = new Set<Value>();
  const readingSelects = new Set<Value>();

  function fits(regions: readonly Region[], limit: number, keepNames: boolean): boolean {
    const ops = regions.flatMap((region) => region.ops);
    const yields = regions.flatMap((region) => region.yields);
    const sizes = new Map<Operand, number>();
    const sizeIn = (operands: readonly Operand[]) => operands.reduce((sum, each) => sum + (sizes.get(each) ?? 1), 0);
    const isPlain = (op: Op) =>
      isExpression(op) && !isObservable(effectOf(op, module)) && !(keepNames && resultOf(op).name !== undefined);
    if (ops.length > limit || !ops.every(isPlain) || yields.some(({ kind }) => kind === 'undefined')) return false;
    for (const op of ops) sizes.set(resultOf(op), 1 + sizeIn(op.operands));
    return sizeIn(yields) <= limit;
  }

  function rewriteCompound(original: Op, inTest: boolean): Op[] {
    const op = mapRegions(original, (inner, i) => rewrite(inner, inTest || (original.kind === 'loop' && i === 0)));
    if (op.kind === 'loop' && fits([regionOf(op)], LARGEST.condition, false)) {
      for (const inner of regionOf(op).ops) bound.add(resultOf(inner));
    }
    if (op.kind !== 'if' || op.results.length !== 1) return [op];
    if (!fits(op.regions, isBool(resultOf(op).type) ? LARGEST.condition : LARGEST.conditional, !inTest)) return [op];
    const branches = op.regions.flatMap((branch) => branch.ops);
    if (choosesEagerly && branches.some(({ kind }) => kind === 'call' || kind === 'load')) return [op];
    const operands = [operandOf(op), ...op.regions.flatMap((branch) => branch.yields)];
    for (const inner of branches) bound.add(resultOf(inner));
    if (branches.some((inner) => effectOf(inner, module) === 'reads')) readingSelects.add(resultOf(op));
    return [...branches, makeOp({ kind: 'select', operands, results: op.results }, op.location)];
  }

  function rewrite(region: Region, inTest: boolean): Region {
    const ops: Op[] = [];
    for (const op of region.ops) {
      if (op.regions.length) ops.push(...rewriteCompound(op, inTest));
      else ops.push(op);
    }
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
export function planInlining(source: Region, module: Module, restrictions: Restrictions) {
  const { body, bound, readingSelects } = bindExpressions(source, module, restrictions);
  const effectIn = (op: Op) =>
    op.kind === 'select' && readingSelects.has(resultOf(op)) ? 'reads' : effectOf(op, module);
  const usages = new Map<Operand, Usage>();
  function sendTo(destination: Site, operand: Operand, isComputedWith = true): void {
    if (!isValue(operand)) return;
    const usage = usages.get(operand);
    if (!usage) return void usages.set(operand, { count: 1, destination, size: 1, prints: 'by name', isComputedWith });
    usage.count++;
    usage.isComputedWith ||= isComputedWith;
    usage.destination = destination;
  }

  const ops: Op[] = [];
  const homes: Site[] = [];
  let effects = 0;
  let reads = 0;
  (function locate(region: Region, loop: Op | undefined): void {
    const here = (conditional = false): Site => ({ effects, reads, loop, region, conditional, repeated: false });
    let site = here();
    for (const op of region.ops) {
      ops.push(op);
      homes.push(site);
      const effect = effectIn(op);
      if (effect === 'none' && !op.regions.length) continue;
      if (isObservable(effect)) effects++;
      else if (effect === 'reads') reads++;
      for (const inner of op.regions) locate(inner, op.kind === 'loop' ? op : loop);
      site = here();
    }
    const end = here(region !== body || region.yields.length > 1);
    for (const operand of region.yields) sendTo(end, operand);
  })(body, undefined);

  const reassigned = reassignedIn(ops);

  /** Decides how an operation's result prints, and gives the site at which its operands are then evaluated. */
  function place(op: Op, home: Site): Site {
    const usage = isExpression(op) ? usages.get(resultOf(op)) : undefined;
    if (!usage) return home;
    const isBound = bound.has(resultOf(op));
    if (!isBound && resultOf(op).name !== undefined) return home;
    if (usage.count === 1 && (isBound || mayMove(effectIn(op), home, usage.destination))) {
      usage.prints = 'inline';
      // The operands of a call are evaluated just before it, wherever it stands.
      return isObservable(effectIn(op)) ? home : usage.destination;
    }
    if (isBound || isWorthRepeating(op)) usage.prints = 'repeatedly';
    else if (isBrief(op, usage) && !op.operands.some((each) => reassigned.has(nameOf(each)))) usage.prints = 'briefly';
    else return home;
    return siteLike(home, false, true);
  }

  // Users come first, so that each operation knows where its one user will be evaluated.
  for (let position = ops.length - 1; position >= 0; position--) {
    const op = at(ops, position);
    const site = place(op, at(homes, position));
    for (let i = 0; i < op.operands.length; i++) {
      const isLazy = isLazyOperand(op, i) || op.kind === 'loop' || copiesArgument(op, module);
      const isTested =
        i === 0 && (op.kind === 'if' || op.kind === 'select') && !op.results.some(({ type }) => isBool(type));
      sendTo(isLazy ? siteLike(site, true, site.repeated) : site, operandOf(op, i), !isTested);
    }
  }

  // Giving a large expression its own variable only moves its parts back towards where they came from.
  const addSize = (sum: number, operand: Operand) => sum + (usages.get(operand)?.size ?? 1);
  for (const op of ops) {
    const usage = op.results[0] && usages.get(op.results[0]);
    if (!usage || usage.prints === 'by name') continue;
    const size = op.operands.reduce(addSize, op.kind === 'convert' ? 0.5 : 1);
    const largest = { inline: LARGEST.operand, repeatedly: LARGEST.repeated, briefly: LARGEST.brief }[usage.prints];
    if (size <= largest || bound.has(resultOf(op))) usage.size = size;
    else usage.prints = 'by name';
  }
  return {
    body,
    isUsed: (value: Value) => usages.has(value),
    isInlined: (value: Value) => (usages.get(value)?.prints ?? 'by name') !== 'by name',
  };
}
