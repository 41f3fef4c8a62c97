import { at, invariant, type Location } from './diagnostics';
import type { Axis, BinaryOperator, Builtin, LoopHints, Op, OpSpec, Primitive, Region, UnaryOperator } from './ops';
import { cloneRegion, type Substitution } from './traverse';
import { BOOL, INT, UNSIGNED, pointerTo, sameType, scalar, type Leaf, type Type } from './types';
import {
  FALSE,
  TRUE,
  constant,
  copyValue,
  int,
  isConstant,
  newValue,
  pointee,
  type Operand,
  type Value,
} from './values';

const COMPARISONS: ReadonlySet<BinaryOperator> = new Set(['lt', 'le', 'gt', 'ge', 'eq', 'ne']);
export const isComparison = (operator: BinaryOperator): boolean => COMPARISONS.has(operator);

type MathForm = Pick<Primitive, 'spelling' | 'approximate'>;

const NONE: readonly never[] = [];

/** The commonest kinds are spelled out, as in `copyOp`. */
function withResults(spec: OpSpec, results: readonly Value[], location: Location): Op {
  const { kind, operands = NONE, params = NONE, regions = NONE } = spec;
  if (spec.mark === undefined) {
    if (kind === 'binary') return { kind, operands, results, params, regions, location, operator: spec.operator };
    if (kind === 'unary') return { kind, operands, results, params, regions, location, operator: spec.operator };
    if (kind === 'convert' || kind === 'linear' || kind === 'if' || kind === 'load' || kind === 'select')
      return { kind, operands, results, params, regions, location };
  }
  return Object.assign({ kind, operands, results, params, regions, location }, spec, { results });
}

export const makeOp = (spec: OpSpec, location: Location): Op => withResults(spec, spec.results ?? NONE, location);

/** A pointer to part of what `whole` points at, with the same qualifiers. */
const pointerInto = (whole: Operand, to: Type): Type => (whole.type.kind === 'pointer' ? { ...whole.type, to } : to);

/** Appends operations to the region being built. `region` nests, so one builder serves a whole function. */
export function createBuilder(start: Location) {
  let ops: Op[] = [];

  const b = {
    /** Given to every operation that is added from now on. */
    location: start,

    add(spec: OpSpec): Op {
      const op = makeOp(spec, b.location);
      ops.push(op);
      return op;
    },

    /** Appends a finished operation as it is. */
    keep(op: Op): void {
      ops.push(op);
    },

    /** Adds an operation with one result. */
    value(spec: OpSpec, type: Type, name?: string): Value {
      const result = newValue(type, name);
      ops.push(withResults(spec, [result], b.location));
      return result;
    },

    /** Collects what `fill` adds, and what it returns as the yields. */
    region(fill: () => readonly Operand[] | undefined): Region {
      const outer = ops;
      const { location } = b;
      const inner: Op[] = (ops = []);
      try {
        return { ops: inner, yields: fill() ?? [] };
      } finally {
        ops = outer;
        b.location = location;
      }
    },

    /** Appends a copy of a region's operations, with `substitution` applied and extended, and returns its yields. */
    splice(region: Region, substitution: Substitution = new Map()): readonly Operand[] {
      const copy = cloneRegion(region, substitution);
      copy.ops.forEach(b.keep);
      return copy.yields;
    },

    /** A region that yields nothing. */
    block: (fill: () => unknown): Region => b.region(() => (fill(), [])),

    unary: (operator: UnaryOperator, a: Operand, name?: string): Value =>
      b.value({ kind: 'unary', operator, operands: [a] }, a.type, name),

    binary(operator: BinaryOperator, left: Operand, right: Operand, name?: string): Value {
      const type = isComparison(operator) ? BOOL : left.type.kind === 'pointer' ? scalar('long') : left.type;
      const result = newValue(type, name);
      const { location } = b;
      ops.push({
        kind: 'binary',
        operands: [left, right],
        results: [result],
        params: NONE,
        regions: NONE,
        location,
        operator,
      });
      return result;
    },

    /** The sum of the terms, if there are any. A lone term is copied, so that it can take the name. */
    sum(terms: readonly Operand[], name?: string): Operand | undefined {
      const first = terms[0];
      if (!first) return undefined;
      if (terms.length > 1)
        return terms.reduce((total, term, i) =>
          b.binary('add', total, term, i === terms.length - 1 ? name : undefined),
        );
      return name ? b.value({ kind: 'convert', operands: [first] }, first.type, name) : first;
    },

    not: (a: Operand): Operand => (a.kind === 'constant' ? constant(BOOL, !a.value) : b.unary('not', a)),

    and(left: Operand, right: Operand): Operand {
      if (isConstant(left, false) || isConstant(right, false)) return FALSE;
      if (isConstant(left, true) || left === right) return right;
      return isConstant(right, true) ? left : b.binary('and', left, right);
    },

    or(left: Operand, right: Operand): Operand {
      if (isConstant(left, true) || isConstant(right, true)) return TRUE;
      if (isConstant(left, false) || left === right) return right;
      return isConstant(right, false) ? left : b.binary('or', left, right);
    },

    select(condition: Operand, a: Operand, otherwise: Operand, name?: string): Operand {
      if (condition.kind === 'constant') return condition.value ? a : otherwise;
      return b.value({ kind: 'select', operands: [condition, a, otherwise] }, a.type, name);
    },

    convert: (a: Operand, type: Type, name?: string): Operand =>
      sameType(a.type, type) ? a : b.value({ kind: 'convert', operands: [a] }, type, name),

    /** A pure function, by the name that C gives it for doubles. The emitter picks the form for the operands' type. */
    math: (name: string, operands: readonly Operand[], type: Type, { spelling, approximate }: MathForm = {}): Value =>
      b.value({ kind: 'primitive', name, spelling, approximate, effect: 'none', operands }, type),

    builtin: (variable: Builtin['variable'], axis: Axis): Value =>
      b.value({ kind: 'builtin', variable, axis }, UNSIGNED),

    alloc: (type: Type, name?: string): Value => b.value({ kind: 'alloc', space: 'private' }, pointerTo(type), name),

    offset: (pointer: Operand, count: Operand): Value =>
      b.value({ kind: 'offset', operands: [pointer, count] }, pointer.type),

    element(pointer: Operand, index: Operand): Value {
      const array = pointee(pointer);
      invariant(array.kind === 'array', 'element of a non-array');
      return b.value({ kind: 'element', operands: [pointer, index] }, pointerInto(pointer, array.element));
    },

    member(pointer: Operand, field: string): Value {
      const struct = pointee(pointer);
      const found = struct.kind === 'struct' ? struct.fields.find(({ name }) => name === field) : undefined;
      invariant(found, `no field ${field}`);
      return b.value({ kind: 'member', field, operands: [pointer] }, pointerInto(pointer, found.type));
    },

    /** The address of a leaf inside the object at `pointer`. */
    leaf: (pointer: Operand, path: Leaf['path']): Operand =>
      path.reduce<Operand>(
        (p, step) => (typeof step === 'string' ? b.member(p, step) : b.element(p, int(step))),
        pointer,
      ),

    load: (pointer: Operand, name?: string): Value =>
      b.value({ kind: 'load', operands: [pointer] }, pointee(pointer), name),

    store: (pointer: Operand, value: Operand): Op => b.add({ kind: 'store', operands: [pointer, value] }),

    barrier: (scope: 'grid' | 'block' = 'block'): Op => b.add({ kind: 'barrier', scope }),

    /** An `if` of two finished regions. Its results take their types and names from `like`. */
    branch(condition: Operand, then: Region, otherwise: Region, like: readonly Operand[] = then.yields): Value[] {
      const results = like.map((each) => newValue(each.type, each.kind === 'value' ? each.name : undefined));
      b.add({ kind: 'if', operands: [condition], regions: [then, otherwise], results });
      return results;
    },

    /** Runs `fill` under a condition, with no results. */
    when(condition: Operand, fill: () => unknown): void {
      if (isConstant(condition, true)) fill();
      else b.branch(condition, b.block(fill), { ops: [], yields: [] });
    },

    /** A loop that carries `params` from `inits`; the callbacks refer to the params. */
    loop(
      params: readonly Value[],
      inits: readonly Operand[],
      test: () => Operand,
      body: () => readonly Operand[],
      hints: LoopHints = {},
    ): Value[] {
      const results = params.map(copyValue);
      const regions = [b.region(() => [test()]), b.region(body)];
      b.add({ kind: 'loop', hints, operands: inits, params, regions, results });
      return results;
    },

    /** `for (int name = from; name < to; name += step) body(name)`. */
    range(
      name: string,
      from: Operand,
      to: Operand,
      step: Operand,
      body: (index: Value) => unknown,
      hints?: LoopHints,
    ): Value {
      const index = newValue(INT, name);
      const next = () => (body(index), [b.binary('add', index, step)]);
      return at(
        b.loop([index], [from], () => b.binary('lt', index, to), next, hints),
        0,
      );
    },
  };
  return b;
}

export type Builder = ReturnType<typeof createBuilder>;

/** The absolute value of a float. */
export const magnitude = (b: Builder, value: Operand): Operand => b.math('fabs', [value], value.type);
