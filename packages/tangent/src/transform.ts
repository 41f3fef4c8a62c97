import {
  applyPartial,
  at,
  copyOp,
  derivativeType,
  functionById,
  invariant,
  isActive,
  newValue,
  operandOf,
  plainCopy,
  pointee,
  regionOf,
  resultOf,
  shadowOf,
  substituted,
  suffixed,
  termsOf,
  unreachable,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Call, Func, Linear, Module, Op, Operand, Region, Substitution, Value } from '@kerngrad/ir';

/** One direction of differentiation. A value that it does not list has a tangent of zero. */
export interface Direction {
  readonly suffix: string;
  readonly tangents: Map<Operand, Operand>;
  /** The values that can have a tangent in it; loops carry one only for these. */
  readonly reaches: (value: Value) => boolean;
}

export interface Context {
  readonly b: Builder;
  readonly module: Module;
  /** The id of a specialised callee's tangent, which takes a tangent after each active parameter. */
  readonly tangentOf: (callee: Func) => string;
}

export const tangentValue = (value: Value, suffix: string): Value =>
  newValue(derivativeType(value.type), suffixed(value, suffix));
export const tangentOrZero = ({ tangents }: Direction, operand: Operand): Operand =>
  tangents.get(operand) ?? zeroOf(derivativeType(operand.type));

/** Forward mode: copies code with each statement's tangents after it. The copies' values are passive. */
export function createTransform({ b, module, tangentOf }: Context, directions: readonly Direction[]) {
  const primals: Substitution = new Map();
  const use = (operand: Operand) => substituted(primals, operand);

  function define(value: Value): Value {
    const copy = plainCopy(value);
    primals.set(value, copy);
    return copy;
  }
  function defineTangent(direction: Direction, value: Value): Value {
    const tangent = tangentValue(value, direction.suffix);
    direction.tangents.set(value, tangent);
    return tangent;
  }
  /** Each position of `values` that has a tangent, once per direction. */
  const varying = (values: readonly Value[]) =>
    values.flatMap((value, index) =>
      directions.filter(({ reaches }) => value.active && reaches(value)).map((direction) => ({ direction, index })),
    );

  function visitLinear(op: Linear): void {
    const result = resultOf(op);
    const type = derivativeType(result.type);
    primals.set(result, use(operandOf(op)));
    for (const direction of directions) {
      const terms: Operand[] = [];
      for (const term of termsOf(op)) {
        const tangent = direction.tangents.get(term.input);
        if (!tangent) continue;
        const product = applyPartial(b, { ...term, partial: use(term.partial) }, b.convert(tangent, type));
        terms.push(b.select(use(term.guard), product, zeroOf(type)));
      }
      const total = b.sum(terms, suffixed(result, direction.suffix));
      if (total) direction.tangents.set(result, total);
    }
  }

  function visitCompound(op: Op): void {
    const slots = varying(op.kind === 'if' ? op.results : op.params);
    const tangentsAt = (operands: readonly Operand[]) =>
      slots.map(({ direction, index }) => tangentOrZero(direction, at(operands, index)));
    const defineAll = (values: readonly Value[]) => [
      ...values.map(define),
      ...slots.map(({ direction, index }) => defineTangent(direction, at(values, index))),
    ];
    const extended = (region: Region) => b.region(() => [...visit(region), ...tangentsAt(region.yields)]);
    if (op.kind === 'if') {
      const branches = op.regions.map(extended);
      return b.keep(copyOp(op, op.operands.map(use), defineAll(op.results), branches));
    }
    const operands = [...op.operands.map(use), ...tangentsAt(op.operands)];
    const params = defineAll(op.params);
    const regions = [b.region(() => visit(regionOf(op))), extended(regionOf(op, 1))];
    b.keep({ ...op, operands, params, regions, results: defineAll(op.results) });
  }

  function visitCall(op: Call): void {
    const callee = functionById(module, op.callee);
    for (const direction of directions) {
      const operands = op.operands.flatMap((operand, i) => [
        use(operand),
        ...(at(callee.params, i).value.active ? [tangentOrZero(direction, operand)] : []),
      ]);
      const tangents = op.results
        .filter((_, i) => isActive(at(callee.body.yields, i)))
        .map((result) => defineTangent(direction, result));
      b.add({ kind: 'call', callee: tangentOf(callee), operands, results: [...op.results.map(define), ...tangents] });
    }
  }

  /** The tangent of an access or a shuffle is the same operation on the shadow. Memory has one direction only. */
  function visitMovement(op: Op, direction: Direction): void {
    const shadow = shadowOf(op);
    const result = op.results[0];
    const value = op.operands[1];
    if (shadow && result) {
      const name = suffixed(result, direction.suffix);
      direction.tangents.set(result, b.convert(b.load(use(shadow), name), derivativeType(result.type), name));
    } else if (shadow && value) {
      b.keep({ ...op, operands: [use(shadow), b.convert(tangentOrZero(direction, value), pointee(shadow))] });
    } else if (op.kind === 'shuffle' && result?.active && value) {
      b.keep({
        ...op,
        operands: op.operands.map(use).with(1, tangentOrZero(direction, value)),
        results: [defineTangent(direction, result)],
      });
    }
  }

  function visitInput(op: Op): void {
    const primal = operandOf(op);
    primals.set(resultOf(op), primal);
    at(directions, 0).tangents.set(resultOf(op), b.convert(operandOf(op, 1), derivativeType(primal.type)));
  }

  function visitOutput(op: Op): void {
    const primal = operandOf(op);
    b.store(operandOf(op, 1), b.convert(tangentOrZero(at(directions, 0), primal), primal.type));
  }

  function copyPrimal(op: Op): void {
    const operands = shadowOf(op) ? op.operands.slice(0, -1) : op.operands;
    b.keep(copyOp(op, operands.map(use), op.results.map(define)));
  }

  function visitOp(op: Op): void {
    b.location = op.location;
    switch (op.kind) {
      case 'if':
      case 'loop':
        return visitCompound(op);
      case 'linear':
        return visitLinear(op);
      case 'call':
        return op.results.some(isActive) ? visitCall(op) : copyPrimal(op);
      case 'input':
        return visitInput(op);
      case 'output':
        return visitOutput(op);
      case 'load':
      case 'store':
      case 'accumulate':
      case 'shuffle':
        copyPrimal(op);
        return directions.forEach((direction) => visitMovement(op, direction));
      case 'unary':
      case 'binary':
      case 'select':
      case 'convert':
      case 'primitive':
      case 'intrinsic':
        // The `linear` operation that follows an active calculation carries its derivative.
        return copyPrimal(op);
      case 'text':
      case 'builtin':
      case 'alloc':
      case 'global':
      case 'offset':
      case 'element':
      case 'member':
      case 'atomic':
      case 'barrier':
      case 'vote':
      case 'trap':
        return copyPrimal(op);
      case 'scope':
      case 'leave':
      case 'take':
      case 'implicit':
      case 'sweep':
      case 'saved':
      case 'restore':
      case 'launch':
        return invariant(false, `a '${op.kind}' operation cannot be differentiated`);
      default:
        return unreachable(op);
    }
  }

  function visit(region: Region): Operand[] {
    region.ops.forEach(visitOp);
    return region.yields.map(use);
  }

  return { visit, define };
}
