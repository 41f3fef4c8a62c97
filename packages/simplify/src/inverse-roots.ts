import { definitionsIn, isExternal, isReadBack, memoryOf } from '@kerngrad/analysis';
import { DOUBLE, allOps, at, carriedBy, createBuilder, isActive, isFloat, isValue, mapOps } from '@kerngrad/ir';
import { constant, factoredTerm, linearOperands, operandOf, resultOf, sameType } from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Value } from '@kerngrad/ir';

const HIGHEST_POWER = 7;

const isArithmetic = (op: Op) =>
  (op.kind === 'binary' || op.kind === 'unary' || op.kind === 'convert') && isFloat(resultOf(op).type);

/** The values whose last bits matter: all that reach more than arithmetic and the stores that an adjoint leaves out. */
function exactValues(module: Module, func: Func): Set<Operand> {
  const isDropped = (op: Op) =>
    op.kind === 'output' ||
    ((op.kind === 'store' || op.kind === 'accumulate') &&
      memoryOf(module, func).placesOf(operandOf(op)).every(isExternal) &&
      !isReadBack(module, func, op));
  const defined = definitionsIn(func);
  const onlyPasses = (op: Op) => isArithmetic(op) || op.kind === 'loop' || isDropped(op);
  const exact = new Set(allOps(func.body).flatMap((op) => (onlyPasses(op) ? [] : op.operands)));
  function sourcesOf(value: Value, op: Op): readonly Operand[] {
    if (op.kind === 'if') return op.regions.map(({ yields }) => at(yields, op.results.indexOf(value)));
    if (op.kind !== 'loop') return op.operands;
    const carried = carriedBy(op).filter(({ param, result }) => param === value || result === value);
    return carried.flatMap(({ init, next }) => [init, next]);
  }
  for (const value of exact) {
    const op = isValue(value) ? defined.get(value) : undefined;
    if (op && isValue(value)) for (const source of sourcesOf(value, op)) exact.add(source);
  }
  return exact;
}

/**
 * An adjoint needs most of the primal's values only to rounding, so it can take one `rsqrt` for a root and a division.
 *
 *     a / (x * sqrt(x))     =>     r = rsqrt(x); a * r * r * r
 */
export function preferInverseRoots(module: Module, func: Func): Func {
  const defined = definitionsIn(func);
  const definerOf = (operand: Operand) => (isValue(operand) ? defined.get(operand) : undefined);
  function factorsOf(operand: Operand, depth = 3): Operand[] {
    const op = definerOf(operand);
    const splits = depth > 0 && op?.kind === 'binary' && op.operator === 'mul';
    return splits ? op.operands.flatMap((each) => factorsOf(each, depth - 1)) : [operand];
  }
  function radicandOf(operand: Operand): Operand | undefined {
    const op = definerOf(operand);
    return op?.kind === 'primitive' && op.name === 'sqrt' ? operandOf(op) : undefined;
  }
  /** A divisor as a power of one square root. */
  function asPower(op: Op) {
    if (op.kind !== 'binary' || op.operator !== 'div') return undefined;
    const factors = factorsOf(operandOf(op, 1));
    const x = factors.map(radicandOf).find(Boolean);
    const power = factors.reduce((sum, each) => sum + (each === x ? 2 : radicandOf(each) === x ? 1 : NaN), 0);
    return x && isActive(x) && isActive(resultOf(op)) && power <= HIGHEST_POWER ? { x, power } : undefined;
  }
  if (!allOps(func.body).some(asPower)) return func;

  const exact = exactValues(module, func);
  const b = createBuilder(func.location);
  function rewrite(op: Op, x: Value, power: number): void {
    const [numerator, { type, name }] = [operandOf(op), resultOf(op)];
    const root = b.math('rsqrt', sameType(type, DOUBLE) ? 'rsqrt' : 'rsqrtf', [x], type);
    const inverse = b.binary('mul', root, root, x.name && `inv_${x.name}`);
    const factors = [...(power % 2 ? [root] : []), ...Array.from({ length: power >> 1 }, () => inverse)];
    const product = factors.reduce<Operand>((total, factor) => b.binary('mul', total, factor), numerator);
    const value = b.value({ kind: 'convert', operands: [product] }, type, name);
    const termFor = (input: Operand, slopes: readonly Operand[]) =>
      isActive(input)
        ? [
            factoredTerm(
              b,
              input,
              slopes.map((slope) => ({ slope })),
            ),
          ]
        : [];
    const terms = [
      ...termFor(numerator, factors),
      ...termFor(x, [value, constant(type, -power / 2), ...(power === 1 ? [root, root] : [inverse])]),
    ];
    b.add({ kind: 'linear', operands: linearOperands(value, terms), results: op.results });
  }
  const body = mapOps(func.body, (op) => {
    const found = asPower(op);
    b.location = op.location;
    return found && !exact.has(resultOf(op)) ? b.block(() => rewrite(op, found.x, found.power)).ops : op;
  });
  return { ...func, body };
}
