import {
  LONG_LONG,
  at,
  cloneOp,
  constant,
  fieldOffsets,
  isInteger,
  isSigned,
  isValue,
  lookup,
  operandOf,
  pointee,
  sizeOf,
  substituted,
  typeName,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Substitution, Value } from '@kerngrad/ir';
import { definitionsIn } from '../affine';
import { cachedInModule } from '../cache';
import { enclosing } from '../dependence';
import { isSpeculatable, memoryOf } from '../effects';
import { counterOf, inductionsOf } from '../loops';
import { DEREFERENCE } from '../places';
import { comparisonsAt } from './comparisons';
import {
  constantOf,
  degreeOf,
  minus,
  plus,
  toKey,
  termsIn,
  times,
  unknown,
  constantPolynomial,
  type Polynomial,
} from './polynomial';

/** Keeps the cost of long sums and products bounded; anything larger is an unknown of its own. */
const MAX_TERMS = 16;
const HIGHEST_DEGREE = 5;

/** Whether an integer's own constants can carry it past its type: a factor times 1024 threads, or an unsigned -1. */
function wrapsRound(form: Polynomial, { type }: Value): boolean {
  const bits = BigInt(8 * sizeOf(type));
  const isHuge = ([factors, coefficient]: readonly [readonly string[], bigint]) =>
    (coefficient < 0n ? -coefficient : coefficient) >= 1n << (factors.length > 0 ? bits - 10n : bits - 1n);
  return isInteger(type) && sizeOf(type) >= 4 && termsIn(form).some(isHuge);
}

export const isPointer = (name: string): boolean => name.startsWith('pointer');
export const isIteration = (name: string): boolean => name.startsWith('trip');

/** A quotient or a remainder, however it is spelled. */
export interface Division {
  readonly part: 'quotient' | 'remainder';
  readonly dividend: Polynomial;
  readonly divisor: Polynomial;
}

/**
 * A kernel's integers and addresses, in bytes, as polynomials. The unknowns are built-ins such as `threadIdx.x`, loops'
 * iteration numbers, and values that are neither sums nor products. Whether sizes known only at run time wrap an index
 * round is left to `noWrapConditions`.
 */
export const indicesIn = cachedInModule((module: Module, func: Func) => {
  const defined = definitionsIn(func);
  const memory = memoryOf(module, func);
  const known = new Map<Value, Polynomial>();
  const values = new Map<string, Value>();
  const names = new Map<Value, string>();
  const expressions = new Map<string, string>();
  const iterations = new Map<unknown, string>();

  function named(value: Value, name = `${value.type.kind}${values.size}`): Polynomial {
    values.set(name, value);
    names.set(value, name);
    return unknown(name);
  }

  /** An expression in the arguments, such as `n / 4`, is one unknown wherever it is spelled out. */
  function nameFor(value: Value): string | undefined {
    const op = defined.get(value);
    if (op?.kind !== 'binary' || !isInteger(operandOf(op).type) || !followsFromLaunch(value)) return undefined;
    const key = [op.operator, ...op.operands.map((each) => `${typeName(each.type)} ${toKey(indexOf(each))}`)].join();
    if (!expressions.has(key)) expressions.set(key, `${value.type.kind}${values.size}`);
    return expressions.get(key);
  }

  /** Loops at one depth that count through the same numbers share a name for their iteration. */
  function iterationOf(loop: Op): string {
    const counter = counterOf(loop);
    const ends = counter && [counter.induction.init, counter.induction.step.value, counter.bound.value];
    const shape = ends && [enclosing(func, loop).length, counter.comparison, counter.induction.down];
    const key = ends && shape ? [...shape, ...ends.map((end) => toKey(indexOf(end)))].join() : loop;
    if (!iterations.has(key)) iterations.set(key, `trip${iterations.size}`);
    return lookup(iterations, key);
  }

  function ofOp(op: Op, value: Value): Polynomial | undefined {
    const part = (i: number) => indexOf(operandOf(op, i));
    switch (op.kind) {
      case 'builtin':
        return named(value, `${op.variable}.${op.axis}`);
      case 'convert': {
        const from = operandOf(op).type;
        const keeps = isInteger(from) ? isInteger(value.type) && sizeOf(value.type) >= 4 : from.kind === 'pointer';
        return keeps && from.kind === value.type.kind ? part(0) : undefined;
      }
      case 'offset':
      case 'element':
        return plus(part(0), times(part(1), constantPolynomial(sizeOf(pointee(value)))));
      case 'member': {
        const struct = pointee(operandOf(op));
        if (struct.kind !== 'struct') return undefined;
        const field = struct.fields.findIndex(({ name }) => name === op.field);
        return plus(part(0), constantPolynomial(at(fieldOffsets(struct), field)));
      }
      case 'if': {
        const index = op.results.indexOf(value);
        const [only, other] = op.regions
          .map(({ yields }) => at(yields, index))
          .filter(({ kind }) => kind !== 'undefined');
        return only && !other ? indexOf(only) : undefined;
      }
      case 'binary': {
        const shift = op.operator === 'shl' ? constantOf(part(1)) : undefined;
        if (shift !== undefined) return times(part(0), constantPolynomial(1n << shift));
        const combine = new Map([
          ['add', (a: Polynomial, b: Polynomial) => plus(a, b)],
          ['sub', minus],
          ['mul', times],
        ]).get(op.operator);
        return isInteger(operandOf(op).type) ? combine?.(part(0), part(1)) : undefined;
      }
      case 'loop': {
        const induction = inductionsOf(op).find(({ param }) => param === value);
        if (!induction) return undefined;
        const unit = (value.type.kind === 'pointer' ? sizeOf(value.type.to) : 1) * (induction.down ? -1 : 1);
        const step = times(indexOf(induction.step.value), constantPolynomial(unit));
        return plus(indexOf(induction.init), times(step, unknown(iterationOf(op))));
      }
      default:
        return undefined;
    }
  }

  function indexOf(operand: Operand): Polynomial {
    if (!isValue(operand)) return constantPolynomial(operand.kind === 'constant' ? BigInt(operand.value) : 0);
    if (!known.has(operand)) {
      const op = defined.get(operand);
      const form = op && ofOp(op, operand);
      const isSmall = form && form.size <= MAX_TERMS && degreeOf(form) <= HIGHEST_DEGREE;
      known.set(operand, isSmall && !wrapsRound(form, operand) ? form : named(operand, nameFor(operand)));
    }
    return lookup(known, operand);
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
    if (op.kind === 'builtin') return func.kind === 'device' || op.variable === 'blockDim' || op.variable === 'gridDim';
    if (!fixed.has(operand))
      fixed.set(operand, (isSpeculatable(op) || readsArgument(op)) && op.operands.every(followsFromLaunch));
    return lookup(fixed, operand);
  }

  /** Whether an unknown is the same throughout a launch, or a call, and can be computed when that starts. */
  const isFixed = (name: string) =>
    /^(block|grid)Dim/.test(name) || (values.has(name) && followsFromLaunch(lookup(values, name)));

  function compute(b: Builder, operand: Operand, copies: Substitution): Operand {
    const op = isValue(operand) && !copies.has(operand) ? defined.get(operand) : undefined;
    op?.operands.forEach((each) => compute(b, each, copies));
    if (op) b.keep(cloneOp(op, copies));
    return substituted(copies, operand);
  }

  /** Computes a polynomial in fixed unknowns. */
  function evaluate(b: Builder, p: Polynomial): Operand {
    function valueOf(name: string): Operand {
      const [variable, axis] = name.split('.');
      const isExtent = variable === 'blockDim' || variable === 'gridDim';
      return isExtent && (axis === 'x' || axis === 'y' || axis === 'z')
        ? b.builtin(variable, axis)
        : compute(b, lookup(values, name), new Map());
    }
    const product = (factors: readonly string[], coefficient: bigint) =>
      factors.reduce<Operand>(
        (total, name) => b.binary('mul', total, b.convert(valueOf(name), LONG_LONG)),
        constant(LONG_LONG, coefficient),
      );
    return b.sum(termsIn(p).map((term) => product(...term))) ?? constant(LONG_LONG, 0);
  }

  function divisionOf(name: string): Division | undefined {
    const op = values.has(name) ? defined.get(lookup(values, name)) : undefined;
    if (op?.kind !== 'binary' || !isInteger(operandOf(op).type)) return undefined;
    const dividend = indexOf(operandOf(op));
    const by = indexOf(operandOf(op, 1));
    const bits = constantOf(by) ?? -1n;
    if (op.operator === 'shr' && bits >= 0n)
      return { part: 'quotient', dividend, divisor: constantPolynomial(1n << bits) };
    if (op.operator === 'and' && bits >= 0n && (bits & (bits + 1n)) === 0n)
      return { part: 'remainder', dividend, divisor: constantPolynomial(bits + 1n) };
    const divides = (op.operator === 'div' || op.operator === 'rem') && followsFromLaunch(operandOf(op, 1));
    return divides ? { part: op.operator === 'div' ? 'quotient' : 'remainder', dividend, divisor: by } : undefined;
  }

  /** An unsigned difference, as in the range test `unsigned(last - i) >= count`, is meant to wrap round. */
  function mayWrap(operand: Operand): boolean {
    const terms = isSigned(operand.type) ? [] : termsIn(indexOf(operand));
    return terms.some(([, coefficient]) => coefficient < 0n) && terms.some(([factors]) => !factors.every(isFixed));
  }

  /** The polynomials that are at most 0 wherever `site` runs. */
  const boundsAt = (site: Op): Polynomial[] =>
    comparisonsAt(func, site)
      .filter(({ high }) => !mayWrap(high))
      .map(({ low, high, isStrict }) => plus(minus(indexOf(low), indexOf(high)), constantPolynomial(isStrict ? 1 : 0)));

  const valueNamed = (name: string) => values.get(name);

  /** The unknown that a value is, unless it is read as a sum or a product of others. */
  function nameOf(value: Value): string | undefined {
    indexOf(value);
    return names.get(value);
  }

  return {
    indexOf,
    nameOf,
    valueNamed,
    iterationOf,
    isFixed,
    followsFromLaunch,
    compute,
    evaluate,
    divisionOf,
    boundsAt,
  };
});

export type Indices = ReturnType<typeof indicesIn>;
