// A zero often stands beside padding, and then the test that skips it also keeps an access within its array.
import {
  affineIn,
  closure,
  counterOf,
  definerIn,
  enclosing,
  isExternal,
  isPure,
  memoryOf,
  multiplesIn,
  operationOf,
  usersIn,
} from '@kerngrad/analysis';
import {
  allOps,
  carriedBy,
  isComparison,
  isConstant,
  isFloat,
  isInteger,
  operandOf,
  pointee,
  resultOf,
  sizeOf,
} from '@kerngrad/ir';
import type { Func, Module, Op, Operand } from '@kerngrad/ir';
import { piecesOf, type Equality } from './conditions';

/** Whether a float is picked from a constant zero and something else. */
function mayBePadding(func: Func, value: Operand): boolean {
  const op = definerIn(func, value);
  const choices =
    op?.kind === 'if' ? op.regions.flatMap(({ yields }) => yields) : op?.kind === 'select' ? op.operands : [];
  return [value, ...choices].some((each) => isFloat(each.type) && isConstant(each, 0));
}

/** An access that may be outside its array, and the indices that tell. Without any, nothing does. */
export interface Doubt {
  readonly access: Op;
  readonly indices: readonly Operand[];
}

/** The floats from which a tested value is computed. */
const ingredientsOf = (func: Func, { left }: Equality) =>
  [
    ...closure([left], (value) => {
      const op = definerIn(func, value);
      return op && isPure(op) && isFloat(value.type) ? op.operands : [];
    }),
  ].flatMap((value) => definerIn(func, value) ?? []);

/** Whether the tested value is a weight of an interpolation, which is zero only at a knot, where there is a kink. */
export const isAtKnot = (func: Func, test: Equality): boolean =>
  ingredientsOf(func, test).some(
    (op) =>
      operationOf(op) === 'floor' || (isInteger(resultOf(op).type) && op.operands.some(({ type }) => isFloat(type))),
  );

/**
 * The accesses whose addresses may be outside their arrays where the test finds equality. Like the tested
 * element, one that counters and thread indices lead to is taken to exist. Its neighbour is not, nor one whose index
 * is data, unless the code tests that index or takes it from a row of stored length, which has no padding.
 */
export function doubtsAbout(module: Module, func: Func, branch: Op, test: Equality, accesses: readonly Op[]): Doubt[] {
  const memory = memoryOf(module, func);
  const affineOf = affineIn(func);
  const inside = new Set(allOps(branch));
  function inputsOf(value: Operand): readonly Operand[] {
    const op = definerIn(func, value);
    if (op?.kind === 'if') return op.regions.flatMap(({ yields }) => yields);
    if (op?.kind !== 'loop') return op && isPure(op) && !isFloat(value.type) ? op.operands : [];
    const own = carriedBy(op).filter(({ param, result }) => param === value || result === value);
    return own.flatMap(({ init, next }) => [init, next, ...(inside.has(op) ? boundOf(op) : [])]);
  }
  const boundOf = (loop: Op): Operand[] => [counterOf(loop, () => true)?.bound.value ?? []].flat();
  const indicesOf = (pointer: Operand) => [...multiplesIn(affineOf(pointer))].filter(([atom]) => isInteger(atom.type));

  /** The integers that a value is computed from and that come from an array, or from a float. */
  const dataIn = (value: Operand, known: ReadonlySet<Operand> = new Set()) =>
    [...closure([value], (each) => (known.has(each) ? [] : inputsOf(each)))].flatMap((each) => {
      const op = known.has(each) || isFloat(each.type) ? undefined : definerIn(func, each);
      const isData =
        op?.kind === 'load' ? indicesOf(operandOf(op)).length > 0 : op?.operands.some(({ type }) => isFloat(type));
      return op && isData && op.regions.length === 0 ? [op] : [];
    });

  const testedLoads = ingredientsOf(func, test).filter((op) => op.kind === 'load');
  const isInTile = testedLoads.some((load) =>
    memory
      .accessesIn(func.body)
      .some(
        ({ op, place }) =>
          op.kind === 'store' &&
          !isExternal(place) &&
          memory.mayAlias([place], memory.placesOf(operandOf(load))) &&
          mayBePadding(func, operandOf(op, 1)),
      ),
  );

  function doubtfulIndices(access: Op): Operand[] | undefined {
    const address = operandOf(access);
    if (usersIn(func)(address).some((user) => !inside.has(user) && memory.accessesOf(user).length > 0))
      return undefined;
    if (isInTile && memory.placesOf(address).some(isExternal)) return [];
    const comparisons = enclosing(func, access)
      .flatMap(({ op }) => (op.kind === 'if' ? piecesOf(func, operandOf(op)) : []))
      .filter((op) => op.kind === 'binary' && isComparison(op.operator) && isInteger(operandOf(op).type));
    const vouched = closure(
      [...testedLoads.map((load) => operandOf(load)), ...comparisons.flatMap(({ operands }) => operands)],
      inputsOf,
    );
    const isInStoredRow = (load: Op) =>
      load.kind === 'load' &&
      indicesOf(operandOf(load)).some(([atom]) => {
        const loop = definerIn(func, atom);
        return loop?.kind === 'loop' && boundOf(loop).some((bound) => dataIn(bound).length > 0);
      });
    // An index that counts from 1 is judged once it has been shifted.
    const parts = closure([address], inputsOf);
    function shifted(index: Operand): Operand {
      const isShift = (op: Op) =>
        /^(add|sub|convert)$/.test(operationOf(op) ?? '') &&
        parts.has(resultOf(op)) &&
        op.operands.every((each) => each === index || each.kind === 'constant');
      const shift = usersIn(func)(index).find(isShift);
      return shift ? shifted(resultOf(shift)) : index;
    }
    const data = dataIn(address, vouched)
      .filter((op) => !isInStoredRow(op))
      .map((op) => shifted(resultOf(op)));

    const constant = affineOf(address).constantTerm;
    const size = BigInt(sizeOf(pointee(address)));
    const moving = indicesOf(address).filter(([atom]) => operationOf(definerIn(func, atom)) !== 'mul');
    const isNeighbour = moving.some(([, stride]) => constant < 0n || constant >= (stride < 0n ? -stride : stride));
    const limitsOffset = (op: Op) => {
      const gap = affineOf(operandOf(op)).minus(affineOf(operandOf(op, 1)));
      const multiples = multiplesIn(gap);
      const isTight =
        constant < 0n
          ? multiples.size === 1
          : gap.constantTerm !== 0n && (multiples.size > 1 || operandOf(op).kind === 'constant');
      return isTight && moving.some(([atom]) => multiples.has(atom));
    };
    const isBesideTested = testedLoads.some(
      (load) => affineOf(operandOf(load)).constantTerm * size === constant * BigInt(sizeOf(resultOf(load).type)),
    );
    const isOffset = isNeighbour && !isBesideTested && !comparisons.some(limitsOffset);
    if (!isOffset) return data.length > 0 ? data : undefined;
    const step = definerIn(func, address);
    return step?.kind === 'offset' && !definerIn(func, operandOf(step)) ? [operandOf(step, 1), ...data] : [];
  }
  return accesses.flatMap((access) => {
    const indices = doubtfulIndices(access);
    return indices ? [{ access, indices }] : [];
  });
}

/** The pointer parameters that nothing but these accesses uses, and that a caller may therefore leave null. */
export function optionalArrays(module: Module, func: Func, accesses: readonly Op[]): Operand[] {
  const all = memoryOf(module, func).accessesIn(func.body);
  return func.params.flatMap(({ value, passing }) => {
    const own = passing === 'value' ? all.filter(({ place }) => place.root.value === value) : [];
    return own.length > 0 && own.every(({ op }) => accesses.includes(op)) ? [value] : [];
  });
}
