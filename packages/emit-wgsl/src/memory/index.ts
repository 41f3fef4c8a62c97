// Turns each pointer into a tag, which says which array it points into, and an index. Most tags are then unused.
import { isPointer } from '@kerngrad/analysis';
import {
  INT,
  at,
  createBuilder,
  int,
  isComparison,
  isConstant,
  lookup,
  newValue,
  operandOf,
  pointee,
  resultOf,
  sizeOf,
  suffixed,
  undefinedOf,
  withParts,
  zeroOf,
} from '@kerngrad/ir';
import type { Binary, Func, Op, Operand, Region, Value } from '@kerngrad/ir';
import { access, joinWords, splitWords } from './accesses';
import { arrayFor, heldAs, type MemoryArray, type MemoryOptions } from './arrays';
import { isAccess, offsetOf, rootsIn, type Root } from './roots';

export type { MemoryArray };

export interface WithArrays {
  /** It has no addresses, and allocates only its private arrays. */
  readonly func: Func;
  readonly arrays: readonly MemoryArray[];
  /** For each pointer parameter, a number that the launch gives: 0 for null, and equal for equal arguments. */
  readonly identities: ReadonlyMap<Value, Value>;
}

export function lowerPointers(func: Func, options: MemoryOptions): WithArrays {
  const b = createBuilder(func.location);
  const roots = rootsIn(func);
  const arrays = new Map(roots.all.map((root) => [root, arrayFor(root, roots.unitOf(root.value), func, options)]));
  const identities = new Map(
    roots.all.flatMap(({ value, alloc }) => (alloc ? [] : [[value, newValue(INT, suffixed(value, '_id'))] as const])),
  );
  const parts = new Map<Operand, readonly Operand[]>(roots.all.map(({ value, tag }) => [value, [int(tag), int(0)]]));

  function partsOf(operand: Operand): readonly Operand[] {
    if (!isPointer(operand)) return [operand];
    if (operand.kind === 'value') return lookup(parts, operand);
    return operand.kind === 'undefined' ? [undefinedOf(INT), undefinedOf(INT)] : [int(0), int(0)];
  }
  const tagOf = (pointer: Operand) => at(partsOf(pointer), 0);
  const indexOf = (pointer: Operand) => at(partsOf(pointer), 1);
  const indexName = (pointer: Value) => suffixed(pointer, '_at');

  function split(value: Value): Value[] {
    if (!isPointer(value)) return [value];
    const halves = [newValue(INT, suffixed(value, '_array')), newValue(INT, indexName(value))];
    parts.set(value, halves);
    return halves;
  }

  function times(count: Operand, factor: number): Operand {
    if (count.kind === 'constant') return int(BigInt(count.value) * BigInt(factor));
    return factor === 1 ? b.convert(count, INT) : b.binary('mul', int(factor), b.convert(count, INT));
  }

  function plus(index: Operand, step: Operand, name: string | undefined): Operand {
    if (index.kind === 'constant' && step.kind === 'constant') return int(BigInt(index.value) + BigInt(step.value));
    if (isConstant(step, 0) || isConstant(index, 0)) return isConstant(step, 0) ? index : step;
    return b.binary('add', index, step, name);
  }

  function moved(op: Op): Operand[] {
    const base = operandOf(op);
    const unit = roots.unitOf(base);
    const result = resultOf(op);
    const step =
      op.kind === 'member' ? int(offsetOf(op) / unit) : times(operandOf(op, 1), sizeOf(pointee(result)) / unit);
    return [tagOf(base), plus(indexOf(base), step, indexName(result))];
  }

  const has = (pointer: Operand, { tag }: Root) => b.binary('eq', tagOf(pointer), int(tag));
  const bytesOf = (pointer: Operand) => times(indexOf(pointer), roots.unitOf(pointer));

  function identityOf(pointer: Operand): Operand {
    const own = (root: Root) => identities.get(root.value) ?? int(-root.tag);
    const known = roots.of(pointer).find(({ tag }) => isConstant(tagOf(pointer), tag));
    if (known) return own(known);
    return roots.of(pointer).reduce<Operand>((rest, root) => b.select(has(pointer, root), own(root), rest), int(0));
  }

  function compare({ operator, operands }: Binary, type: Operand['type']): Operand {
    const [left = int(0), right = left] = operands;
    if (!isComparison(operator)) {
      const bytes = b.binary('sub', bytesOf(left), bytesOf(right));
      const isInUnits = operands.every((each) => roots.unitOf(each) === sizeOf(pointee(left)));
      const count = isInUnits
        ? b.binary('sub', indexOf(left), indexOf(right))
        : b.binary('div', bytes, int(sizeOf(pointee(left))));
      return b.convert(count, type);
    }
    const ids = (relation: Binary['operator']) => b.binary(relation, identityOf(left), identityOf(right));
    const byAddress = operands.every((each) => isConstant(indexOf(each), 0))
      ? ids(operator)
      : b.select(ids('eq'), b.binary(operator, bytesOf(left), bytesOf(right)), ids(operator));
    // Mostly both are plainly in one array, and then only this comparison stays.
    const byIndex = b.binary(operator, indexOf(left), indexOf(right));
    return b.select(b.binary('eq', tagOf(left), tagOf(right)), byIndex, byAddress);
  }

  function convert(op: Op): readonly Operand[] {
    const pointer = operandOf(op);
    const { type } = resultOf(op);
    if (type.kind === 'pointer') return isPointer(pointer) ? partsOf(pointer) : [int(0), int(0)];
    if (type.kind === 'scalar' && type.name === 'bool') return [b.binary('ne', identityOf(pointer), int(0))];
    return [b.convert(joinWords(b, bytesOf(pointer), identityOf(pointer)), type)];
  }

  function heldValue(operand: Operand, op: Op): Operand {
    if (isPointer(operand)) return joinWords(b, indexOf(operand), tagOf(operand));
    return isConstant(operand, 0) && sizeOf(operand.type) === 8 ? zeroOf(heldAs(op)) : operand;
  }

  /** Branches on the tag, where the address may be in several arrays. */
  function dispatch(op: Op): readonly Operand[] {
    const pointer = operandOf(op);
    const values = op.operands.slice(1).map((operand) => heldValue(operand, op));
    const inArray = (root: Root) =>
      access(b, op, values, { array: lookup(arrays, root), index: indexOf(pointer), unit: roots.unitOf(pointer) });
    function among([root, ...others]: readonly Root[]): readonly Operand[] {
      if (!root) return op.results.map(() => undefinedOf(heldAs(op)));
      if (others.length === 0) return inArray(root);
      return b.branch(
        has(pointer, root),
        b.region(() => inArray(root)),
        b.region(() => among(others)),
      );
    }
    const results = among(roots.of(pointer));
    if (op.results.some(isPointer)) return splitWords(b, at(results, 0), INT).toReversed();
    return results;
  }

  /** Gives the parts of the operation's one result, unless it has kept the results. */
  function lower(op: Op): readonly Operand[] | undefined {
    if (isAccess(op)) return dispatch(op);
    const hasPointers = [...op.operands, ...op.results].some(isPointer);
    if (op.kind === 'offset' || op.kind === 'element' || op.kind === 'member') return moved(op);
    if (op.kind === 'binary' && hasPointers) return [compare(op, resultOf(op).type)];
    if (op.kind === 'convert' && hasPointers) return convert(op);
    if (op.kind === 'intrinsic' && op.name === 'opaque' && hasPointers) return partsOf(operandOf(op));
    if (op.kind === 'select' && hasPointers)
      return [tagOf, indexOf].map((part) => b.select(operandOf(op), part(operandOf(op, 1)), part(operandOf(op, 2))));
    if (op.kind === 'alloc') {
      const { value, root } = lookup(arrays, at(roots.of(resultOf(op)), 0));
      if (op.space === 'private' && root.accesses.length > 0) b.keep({ ...op, results: [value] });
      return undefined;
    }
    const operands = op.operands.flatMap(partsOf);
    const params = op.params.flatMap(split);
    const regions = op.regions.map(visit);
    b.keep(withParts(op, operands, op.results.flatMap(split), regions, params));
    return undefined;
  }

  const visit = ({ ops, yields }: Region): Region =>
    b.region(() => {
      for (const op of ops) {
        b.location = op.location;
        const lowered = lower(op);
        const [result] = op.results;
        if (!lowered || !result) continue;
        if (isPointer(result)) parts.set(result, lowered);
        else b.add({ kind: 'convert', operands: lowered, results: [result] });
      }
      return yields.flatMap(partsOf);
    });

  return { func: { ...func, body: visit(func.body) }, arrays: [...arrays.values()], identities };
}
