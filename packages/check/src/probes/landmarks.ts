/**
 * Where a function's comparisons turn, in terms of its inputs. The tracing ignores the order of statements: it only
 * suggests points to try and lines to look at, and no verdict rests on it.
 */
import { allOps, appendTo, isFloat, operandOf, type Func, type Location, type Op, type Operand } from '@kerngrad/ir';

/** A comparison that may turn when an element of a parameter or global has this value. Zero stands for ties too. */
export interface Landmark {
  readonly variable: string;
  readonly value: number;
  readonly location: Location;
}

/** A smaller threshold is a guard around zero, where the formula beside it is mostly rounding error. */
const SMALLEST_THRESHOLD = 2 ** -11;

/** How many values are traced from one comparison. */
const MAX_STEPS = 200;

const COMPARISONS = new Set(['lt', 'le', 'gt', 'ge', 'eq', 'ne']);
const COMPARE_OPERANDS = new Set(['fmin', 'fmax', 'fdim']);
const TURNS_AT = new Map(Object.entries({ fabs: [0], copysign: [0], signbit: [0], saturate: [0, 1] }));

/** What a value may be a copy of: another, or the contents of a parameter or global, by its name. */
type Source = Operand | string;

class Flow {
  readonly #definitions = new Map<Operand, Op>();
  readonly #copies = new Map<Operand, Source[]>();
  readonly #stores = new Map<Operand, { readonly path: string; readonly value: Operand }[]>();

  constructor(entry: Func, functions: readonly Func[], ops: readonly Op[]) {
    const append = <T>(lists: Map<Operand, T[]>, key: Operand | undefined, item: T) =>
      key && appendTo(lists, key, item);
    const byId = new Map(functions.map((func) => [func.id, func]));
    for (const { name, value } of entry.params) append(this.#copies, value, name);
    for (const op of ops) {
      for (const result of op.results) this.#definitions.set(result, op);
      const callee = op.kind === 'call' ? byId.get(op.callee) : undefined;
      const regions = callee ? [callee.body] : op.kind === 'if' ? op.regions : [];
      for (const { yields } of regions) yields.forEach((value, i) => append(this.#copies, op.results[i], value));
      if (callee) op.operands.forEach((value, i) => append(this.#copies, callee.params[i]?.value, value));
      if (op.kind === 'global') append(this.#copies, op.results[0], op.name);
      if (op.kind === 'convert') append(this.#copies, op.results[0], operandOf(op));
      if (op.kind === 'shuffle') append(this.#copies, op.results[0], operandOf(op, 1));
      if (op.kind !== 'store') continue;
      const { base, path } = this.#placeOf(operandOf(op), '');
      append(this.#stores, base, { path, value: operandOf(op, 1) });
    }
  }

  definitionOf(operand: Operand): Op | undefined {
    return this.#definitions.get(operand);
  }

  /** All elements of an array count as one. */
  #placeOf(pointer: Operand, path: string): { base: Operand; path: string } {
    const op = this.definitionOf(pointer);
    if (op?.kind === 'member') return this.#placeOf(operandOf(op), `.${op.field}${path}`);
    if (op?.kind === 'offset' || op?.kind === 'element') return this.#placeOf(operandOf(op), path);
    return { base: pointer, path };
  }

  #contentsOf(pointer: Source, within: string, seen: Set<Operand>): Source[] {
    if (typeof pointer === 'string') return [pointer];
    if (seen.has(pointer)) return [];
    seen.add(pointer);
    const { base, path } = this.#placeOf(pointer, within);
    const stored = (this.#stores.get(base) ?? []).filter((store) => store.path === path).map(({ value }) => value);
    return [...stored, ...this.sourcesOf(base, seen).flatMap((source) => this.#contentsOf(source, path, seen))];
  }

  sourcesOf(operand: Operand, seen = new Set<Operand>()): readonly Source[] {
    const op = this.definitionOf(operand);
    return op?.kind === 'load' ? this.#contentsOf(operandOf(op), '', seen) : (this.#copies.get(operand) ?? []);
  }

  constantOf(operand: Source | undefined, depth = 8): number | undefined {
    if (operand === undefined || typeof operand === 'string' || depth === 0) return undefined;
    if (operand.kind === 'constant') return Number(operand.value);
    const op = this.definitionOf(operand);
    if (op?.kind !== 'unary' && op?.kind !== 'binary') {
      const sources = this.sourcesOf(operand);
      return sources.length === 1 ? this.constantOf(sources[0], depth - 1) : undefined;
    }
    const [a = NaN, b = NaN] = op.operands.map((each) => this.constantOf(each, depth - 1));
    const results: Partial<Record<string, number>> = { neg: -a, add: a + b, sub: a - b, mul: a * b, div: a / b };
    return Number.isFinite(results[op.operator]) ? results[op.operator] : undefined;
  }
}

/** The values of the one operand that is not constant for which an operation gives `result`, where that is simple. */
function invert(op: Op, [left, right]: readonly (number | undefined)[], result: number): number[] {
  const name = op.kind === 'primitive' ? op.name : op.kind === 'unary' || op.kind === 'binary' ? op.operator : '';
  const constant = left ?? right;
  if (name === 'neg') return [-result];
  if (name === 'fabs') return [result, -result];
  if (name === 'sqrt') return [result * result];
  if (name === 'add' && constant !== undefined) return [result - constant];
  if (name === 'sub' && constant !== undefined) return [left === undefined ? result + constant : left - result];
  if (name === 'mul' && constant !== undefined) return [result / constant];
  if (name === 'div' && constant !== undefined) return [left === undefined ? result * constant : left / result];
  return result === 0 ? [0] : [];
}

/** The inputs at which `start` may have one of these values. */
function solve(flow: Flow, start: Operand, targets: readonly number[], location: Location): Landmark[] {
  const found: Landmark[] = [];
  const seen = new Set<Source>();
  function visit(source: Source, values: readonly number[]): void {
    if (typeof source === 'string') {
      found.push(...values.map((value) => ({ variable: source, value: value + 0, location })));
      return;
    }
    if (values.length === 0 || seen.has(source) || seen.size > MAX_STEPS) return;
    seen.add(source);
    for (const copied of flow.sourcesOf(source)) visit(copied, values);
    const op = flow.definitionOf(source);
    if (op?.kind !== 'unary' && op?.kind !== 'binary' && op?.kind !== 'primitive') return;
    const constants = op.operands.map((operand) => flow.constantOf(operand));
    const inverse = new Set(values.flatMap((value) => invert(op, constants, value)).filter(Number.isFinite));
    for (const operand of op.operands) if (isFloat(operand.type)) visit(operand, [...inverse]);
  }
  visit(start, targets);
  return found;
}

/** `functions` are the entry and all that it calls. */
export function landmarksOf(entry: Func, functions: readonly Func[]): Landmark[] {
  const ops = functions.flatMap(({ body }) => allOps(body));
  const flow = new Flow(entry, functions, ops);
  return ops.flatMap((op) => {
    const operands = op.operands.filter(({ type }) => isFloat(type));
    const turns = op.kind === 'primitive' ? TURNS_AT.get(op.name) : undefined;
    if (turns) return operands.flatMap((operand) => solve(flow, operand, turns, op.location));
    const compares =
      (op.kind === 'binary' && COMPARISONS.has(op.operator)) ||
      (op.kind === 'primitive' && COMPARE_OPERANDS.has(op.name));
    if (!compares) return [];
    return operands.flatMap((operand, i) => {
      const threshold = flow.constantOf(operands[1 - i]) ?? 0;
      return solve(flow, operand, [Math.abs(threshold) < SMALLEST_THRESHOLD ? 0 : threshold], op.location);
    });
  });
}
