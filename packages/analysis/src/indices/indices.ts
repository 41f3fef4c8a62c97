import {
  LONG_LONG,
  at,
  cloneOp,
  constant,
  invariant,
  isInteger,
  isSigned,
  isValue,
  lookup,
  operandOf,
  sizeOf,
  substituted,
  typeName,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Substitution, Value } from '@kerngrad/ir';
import { cachedInModule } from '../cache';
import { enclosing } from '../dependence';
import { isSpeculatable, memoryOf } from '../effects';
import { counterOf, inductionsOf } from '../loops';
import { DEREFERENCE } from '../places';
import { definitionsIn } from '../values';
import { expandArithmetic, literalOf } from './arithmetic';
import { comparisonsAt } from './comparisons';
import { Polynomial, type Term } from './polynomial';
import { FIRST_FREE_ID, builtinUnknown, isPosition } from './unknowns';
import type { Index, IterationUnknown, Unknown, ValueUnknown } from './unknowns';

/** Keeps the cost of long sums and products bounded. A larger one is an unknown of its own. */
const MAX_TERMS = 16;
const MAX_DEGREE = 5;

/** Whether an integer's own constants can carry it past its type: a factor times 1024 threads, or an unsigned -1. */
function wrapsRound({ terms }: Index, { type }: Value): boolean {
  const bits = BigInt(8 * sizeOf(type));
  const isHuge = ({ coefficient, factors }: Term<Unknown>) =>
    (coefficient < 0n ? -coefficient : coefficient) >= 1n << (factors.length > 0 ? bits - 10n : bits - 1n);
  return isInteger(type) && sizeOf(type) >= 4 && terms.some(isHuge);
}

/** A quotient or a remainder, however it is spelled. */
export interface Division {
  readonly part: 'quotient' | 'remainder';
  readonly dividend: Index;
  readonly divisor: Index;
}

export const dividesAlike = (a: Division, b: Division): boolean =>
  a.dividend.equals(b.dividend) && a.divisor.equals(b.divisor);

/**
 * Reads a kernel's integers and addresses as polynomials, for comparing them between threads and iterations. Whether
 * sizes known only at run time wrap an index round is left to `noWrapConditions`.
 */
export const indicesIn = cachedInModule((module: Module, func: Func) => {
  const defined = definitionsIn(func);
  const memory = memoryOf(module, func);
  const known = new Map<Value, Index>();
  const unknowns = new Map<Value, Unknown>();
  const expressions = new Map<string | Value, ValueUnknown>();
  const iterations = new Map<string | Op, IterationUnknown>();
  const nextId = () => FIRST_FREE_ID + expressions.size + iterations.size;

  /** An expression in the arguments, such as `n / 4`, is one unknown wherever it is spelled out. */
  function unknownFor(value: Value): Unknown {
    const op = defined.get(value);
    if (op?.kind === 'builtin') return builtinUnknown(op.variable, op.axis);
    const key =
      op?.kind === 'binary' && isInteger(operandOf(op).type) && followsFromLaunch(value)
        ? [op.operator, ...op.operands.map((each) => `${typeName(each.type)} ${indexOf(each).key}`)].join()
        : value;
    if (!expressions.has(key)) expressions.set(key, { kind: 'value', id: nextId(), value });
    return lookup(expressions, key);
  }

  /** Loops at one depth that count through the same numbers share one unknown. */
  function iterationOf(loop: Op): IterationUnknown {
    const counter = counterOf(loop);
    const ends = counter && [counter.induction.init, counter.induction.step.value, counter.bound.value];
    const shape = ends && [enclosing(func, loop).length, counter.comparison, counter.induction.down];
    const key = ends && shape ? [...shape, ...ends.map((end) => indexOf(end).key)].join() : loop;
    if (!iterations.has(key)) iterations.set(key, { kind: 'iteration', id: nextId() });
    return lookup(iterations, key);
  }

  function expand(op: Op, value: Value): Index | undefined {
    if (op.kind === 'if') {
      const index = op.results.indexOf(value);
      const choices = op.regions.map(({ yields }) => at(yields, index));
      const [only, other] = choices.filter(({ kind }) => kind !== 'undefined');
      return only && !other ? indexOf(only) : undefined;
    }
    if (op.kind !== 'loop') return expandArithmetic(op, indexOf);
    const induction = inductionsOf(op).find(({ param }) => param === value);
    if (!induction) return undefined;
    const unit = (value.type.kind === 'pointer' ? sizeOf(value.type.to) : 1) * (induction.down ? -1 : 1);
    const step = indexOf(induction.step.value).times(BigInt(unit));
    return indexOf(induction.init).plus(step.times(Polynomial.variable(iterationOf(op))));
  }

  function read(value: Value): Index {
    const op = defined.get(value);
    const form = op && expand(op, value);
    if (form && form.terms.length <= MAX_TERMS && form.degree <= MAX_DEGREE && !wrapsRound(form, value)) return form;
    unknowns.set(value, unknownFor(value));
    return Polynomial.variable(lookup(unknowns, value));
  }

  function indexOf(operand: Operand): Index {
    if (!isValue(operand)) return literalOf(operand);
    if (!known.has(operand)) known.set(operand, read(operand));
    return lookup(known, operand);
  }

  /** The unknown that a value is, unless it is read as a sum or a product of others. */
  function unknownOf(value: Value): Unknown | undefined {
    indexOf(value);
    return unknowns.get(value);
  }

  const readsArgument = (op: Op) =>
    op.kind === 'load' &&
    memory.isImmutable(operandOf(op)) &&
    memory
      .placesOf(operandOf(op))
      .every(
        ({ root, path }) =>
          !path.includes(DEREFERENCE) &&
          func.params.some(({ value, passing }) => value === root.value && passing !== 'value'),
      );

  const fixed = new Map<Value, boolean>();
  function followsFromLaunch(operand: Operand): boolean {
    const op = isValue(operand) ? defined.get(operand) : undefined;
    if (!op || !isValue(operand)) return true;
    if (op.kind === 'builtin') return isFixed(builtinUnknown(op.variable, op.axis));
    if (!fixed.has(operand))
      fixed.set(operand, (isSpeculatable(op) || readsArgument(op)) && op.operands.every(followsFromLaunch));
    return lookup(fixed, operand);
  }

  /** Whether an unknown is the same throughout a launch, or a call, and can be computed when that starts. */
  function isFixed(unknown: Unknown): boolean {
    if (unknown.kind === 'builtin') return func.kind === 'device' || !isPosition(unknown);
    return unknown.kind === 'value' && followsFromLaunch(unknown.value);
  }

  /** The terms that are the same throughout a launch, and those that differ between threads or iterations. */
  const fixedPart = (index: Index): Index => index.filter(({ factors }) => factors.every(isFixed));
  const movingPart = (index: Index): Index => index.filter(({ factors }) => !factors.every(isFixed));

  /** Computes a value that follows from the launch afresh, where the builder stands. */
  function compute(b: Builder, operand: Operand, copies: Substitution = new Map()): Operand {
    const op = isValue(operand) && !copies.has(operand) ? defined.get(operand) : undefined;
    op?.operands.forEach((each) => compute(b, each, copies));
    if (op) b.keep(cloneOp(op, copies));
    return substituted(copies, operand);
  }

  /** Computes a fixed unknown, in its own type. */
  function computeUnknown(b: Builder, unknown: Unknown): Operand {
    invariant(unknown.kind !== 'iteration', 'an iteration is not fixed');
    return unknown.kind === 'builtin' ? b.builtin(unknown.variable, unknown.axis) : compute(b, unknown.value);
  }

  /** Computes a polynomial in fixed unknowns, in 64 bits. */
  function evaluate(b: Builder, { terms }: Index): Operand {
    function product({ coefficient, factors }: Term<Unknown>): Operand {
      const scale = coefficient === 1n && factors.length > 0 ? [] : [constant(LONG_LONG, coefficient)];
      const parts: Operand[] = [...scale, ...factors.map((factor) => b.convert(computeUnknown(b, factor), LONG_LONG))];
      return parts.reduce((total, part) => b.binary('mul', total, part));
    }
    return b.sum(terms.map(product)) ?? constant(LONG_LONG, 0);
  }

  function divisionOf(unknown: Unknown): Division | undefined {
    const op = unknown.kind === 'value' ? defined.get(unknown.value) : undefined;
    if (op?.kind !== 'binary' || !isInteger(operandOf(op).type)) return undefined;
    const dividend = indexOf(operandOf(op));
    const by = indexOf(operandOf(op, 1));
    const bits = by.asConstant ?? -1n;
    if (op.operator === 'shr' && bits >= 0n)
      return { part: 'quotient', dividend, divisor: Polynomial.constant(1n << bits) };
    if (op.operator === 'and' && bits >= 0n && (bits & (bits + 1n)) === 0n)
      return { part: 'remainder', dividend, divisor: by.plus(1n) };
    const divides = (op.operator === 'div' || op.operator === 'rem') && followsFromLaunch(operandOf(op, 1));
    return divides ? { part: op.operator === 'div' ? 'quotient' : 'remainder', dividend, divisor: by } : undefined;
  }

  /** An unsigned difference, as in the range test `unsigned(last - i) >= count`, is meant to wrap round. */
  function mayWrap(operand: Operand): boolean {
    if (isSigned(operand.type)) return false;
    const index = indexOf(operand);
    return index.terms.some(({ coefficient }) => coefficient < 0n) && !movingPart(index).isZero;
  }

  /** The polynomials that are at most 0 wherever `site` runs. */
  const boundsAt = (site: Op): Index[] =>
    comparisonsAt(func, site)
      .filter(({ high }) => !mayWrap(high))
      .map(({ low, high, isStrict }) => indexOf(low).minus(indexOf(high)).plus(BigInt(isStrict)));

  return {
    indexOf,
    unknownOf,
    iterationOf,
    isFixed,
    fixedPart,
    movingPart,
    followsFromLaunch,
    compute,
    computeUnknown,
    evaluate,
    divisionOf,
    boundsAt,
  };
});

export type Indices = ReturnType<typeof indicesIn>;
