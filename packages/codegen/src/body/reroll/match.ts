import { INT, at, copyOp, isInteger, newValue, operandOf, sameOperand, withParts, zeroOf } from '@kerngrad/ir';
import type { Op, Operand, Region, Type, Value } from '@kerngrad/ir';
import { areIndices, countsByOne, isArithmetic, isGeometric, type Sequence } from './sequences';
import { areAlike, commonName, isIncidental, stepsOf } from './steps';

/** One value of a loop's body, with what it was in each unrolled iteration. */
export interface Column {
  readonly value: Value;
  readonly copies: readonly Operand[];
}

/** A column of an earlier loop, which that loop can keep in an array. */
export interface Keepable extends Column {
  /** Where each copy lies in the array. */
  readonly slots: readonly number[];
}

/** A value that is an element of such an array. */
export interface Element {
  readonly column: Keepable;
  readonly index: Operand;
}

/** The one body that several runs of steps are copies of. */
export interface Match {
  readonly ops: readonly Op[];
  readonly results: readonly Column[];
  readonly carried: readonly { readonly param: Column; readonly next: Column }[];
  readonly sequences: readonly Sequence[];
  readonly elements: ReadonlyMap<Value, Element>;
  /** A number for each iteration, which agrees with the names of the copies. */
  readonly slots: readonly number[];
}

export interface Surroundings {
  readonly definitionOf: (operand: Operand) => Op | undefined;
  /** Whether the operand can be had before the first iteration. */
  readonly isEarlier: (operand: Operand) => boolean;
  readonly columnsWith: (operand: Operand) => readonly Keepable[];
}

/** How deep the incidental operations under one operand are followed. */
const DEEPEST = 8;

const areSame = (a: readonly Operand[], b: readonly Operand[]) =>
  a.length === b.length && a.every((each, i) => sameOperand(each, at(b, i)));

/** Finds the loop body that does what each of the `iterations` does in turn, if there is one. */
export function matchIterations(iterations: readonly (readonly Op[])[], around: Surroundings): Match | undefined {
  /** Columns that are in scope at the operation being matched. */
  const columns: Column[] = [];
  /** The results of the iterations' own steps. */
  const results: Column[] = [];
  const carried: { param: Column; next: readonly Operand[] }[] = [];
  const sequences: Sequence[] = [];
  const elements = new Map<Value, Element>();
  const numberings: number[][] = [];
  /** Columns that are in scope throughout the body. */
  const everywhere: Column[] = [];

  function define(copies: readonly Value[]): Value {
    const { name, numbers } = commonName(copies);
    if (numbers) numberings.push(numbers);
    const value = newValue(at(copies, 0).type, name);
    columns.push({ value, copies });
    return value;
  }

  function sequenceOf(terms: readonly number[], type: Type = INT): Value | undefined {
    if (!isArithmetic(terms) && !isGeometric(terms)) return undefined;
    sequences.push({ value: newValue(type), terms });
    return at(sequences, -1).value;
  }

  /** Each iteration but the first reads what the one before it computed. */
  function asCarried(copies: readonly Operand[]): Value | undefined {
    const producer = around.definitionOf(at(copies, 1));
    const position = producer ? at(iterations, 0).indexOf(producer) : -1;
    if (!producer || position < 0 || !around.isEarlier(at(copies, 0))) return undefined;
    const index = producer.results.findIndex((result) => result === copies[1]);
    const next = iterations.flatMap((steps) => at(steps, position).results[index] ?? []);
    if (!areSame(next.slice(0, -1), copies.slice(1))) return undefined;
    const param = { value: newValue(at(next, 0).type, commonName(next).name), copies };
    carried.push({ param, next });
    everywhere.push(param);
    return param.value;
  }

  function asElement(copies: readonly Operand[]): Value | undefined {
    for (const column of around.columnsWith(at(copies, 1))) {
      const slots = copies.flatMap((copy) => column.slots[column.copies.indexOf(copy)] ?? []);
      const index = slots.length === copies.length && sequenceOf(slots);
      if (!index) continue;
      const value = newValue(column.value.type);
      elements.set(value, { column, index });
      everywhere.push({ value, copies });
      return value;
    }
    return undefined;
  }

  function asIncidental(copies: readonly Operand[], out: Op[], depth: number): Value | undefined {
    const model = around.definitionOf(at(copies, 1));
    if (!model || !isIncidental(model) || depth > DEEPEST) return undefined;
    const adds = model.kind === 'offset' || (model.kind === 'binary' && model.operator === 'add');
    // An offset of zero has been folded away.
    const definitionOf = (copy: Operand) =>
      adds && copy === operandOf(model)
        ? withParts(model, [copy, zeroOf(operandOf(model, 1).type)])
        : around.definitionOf(copy);
    const ops = copies.flatMap((copy) => definitionOf(copy) ?? []);
    if (ops.length < copies.length || !ops.every((op) => areAlike(op, model))) return undefined;
    const operands = matchLists(
      ops.map((op) => op.operands),
      out,
      depth + 1,
    );
    if (!operands) return undefined;
    const value = newValue(at(copies, 1).type);
    out.push(copyOp(model, operands, [value]));
    columns.push({ value, copies });
    return value;
  }

  function matchOperand(copies: readonly Operand[], out: Op[], depth: number): Operand | undefined {
    const first = at(copies, 0);
    if (copies.every((copy) => sameOperand(copy, first))) return around.isEarlier(first) ? first : undefined;
    const terms = copies.flatMap((copy) => (copy.kind === 'constant' ? Number(copy.value) : []));
    if (terms.length === copies.length) return isInteger(first.type) ? sequenceOf(terms, first.type) : undefined;
    const isIt = (column: Column) => areSame(column.copies, copies);
    const known = columns.findLast(isIt) ?? everywhere.find(isIt);
    return known?.value ?? asCarried(copies) ?? asElement(copies) ?? asIncidental(copies, out, depth);
  }

  function matchLists(lists: readonly (readonly Operand[])[], out: Op[], depth = 0): Operand[] | undefined {
    const operands: Operand[] = [];
    for (const i of at(lists, 0).keys()) {
      const operand = matchOperand(
        lists.map((list) => at(list, i)),
        out,
        depth,
      );
      if (!operand) return undefined;
      operands.push(operand);
    }
    return operands;
  }

  function matchRegions(regions: readonly Region[]): Region | undefined {
    const outer = columns.length;
    const ops = matchSteps(regions.map(stepsOf));
    const yields =
      ops &&
      matchLists(
        regions.map((region) => region.yields),
        ops,
      );
    columns.length = outer;
    return ops && yields && { ops, yields };
  }

  function matchStep(copies: readonly Op[], out: Op[]): Op | undefined {
    const model = at(copies, 0);
    if (model.results.some(({ type }) => type.kind !== 'scalar')) return undefined;
    const operands =
      copies.every((op) => areAlike(op, model)) &&
      matchLists(
        copies.map((op) => op.operands),
        out,
      );
    if (!operands) return undefined;
    const params = model.params.map((_, i) => define(copies.map((op) => at(op.params, i))));
    const regions = model.regions.flatMap((_, i) => matchRegions(copies.map((op) => at(op.regions, i))) ?? []);
    if (regions.length < model.regions.length) return undefined;
    const values = model.results.map((_, i) => define(copies.map((op) => at(op.results, i))));
    return copyOp(model, operands, values, regions, params);
  }

  function matchSteps(runs: readonly (readonly Op[])[]): Op[] | undefined {
    const { length } = at(runs, 0);
    if (runs.some((steps) => steps.length !== length)) return undefined;
    const out: Op[] = [];
    for (let i = 0; i < length; i++) {
      const op = matchStep(
        runs.map((steps) => at(steps, i)),
        out,
      );
      if (!op) return undefined;
      out.push(op);
      if (runs === iterations) results.push(...columns.slice(columns.length - op.results.length));
    }
    return out;
  }

  const ops = matchSteps(iterations);
  // With nothing that counts, it is a product such as `x * x * x * x`, and no loop.
  if (!ops || sequences.length === 0) return undefined;
  const slots = numberings[0] ?? sequences.map(({ terms }) => terms).find(areIndices) ?? [...iterations.keys()];
  if (!countsByOne(slots) || numberings.some((numbers) => numbers.join() !== slots.join())) return undefined;
  const resultFor = (copies: readonly Operand[]) => results.filter((column) => areSame(column.copies, copies));
  const links = carried.map(({ param, next }) => ({ param, next: at(resultFor(next), 0) }));
  return { ops, results, carried: links, sequences, elements, slots };
}
