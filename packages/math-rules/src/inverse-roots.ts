import { definitionsIn, exactValues } from '@kerngrad/analysis';
import {
  allOps,
  constant,
  createBuilder,
  factoredTerm,
  isActive,
  isValue,
  linearOperands,
  mapAdjoints,
  mapOps,
  operandOf,
  resultOf,
} from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Value } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';

const HIGHEST_POWER = 7;

/**
 * An adjoint needs most of the primal's values only to rounding, so it can take one `rsqrt` for a root and a division.
 *
 *     a / (x * sqrt(x))     =>     r = rsqrt(x); a * r * r * r
 */
function preferInverseRoots(module: Module, func: Func): Func {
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
    const numerator = operandOf(op);
    const { type, name } = resultOf(op);
    const root = b.math('rsqrt', [x], type);
    const inverse = b.binary('mul', root, root, x.name && `inv_${x.name}`);
    const factors = [...(power % 2 ? [root] : []), ...Array.from({ length: power >> 1 }, () => inverse)];
    const product = factors.reduce<Operand>((total, factor) => b.binary('mul', total, factor), numerator);
    const value = b.value({ kind: 'convert', operands: [product] }, type, name);
    const termFor = (input: Operand, partials: readonly Operand[]) =>
      isActive(input)
        ? [
            factoredTerm(
              b,
              input,
              partials.map((partial) => ({ partial })),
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

export const inverseRoots: Pass = {
  name: 'inverse-roots',
  description: 'Takes one rsqrt for a division by a square root, where an adjoint needs the value only to rounding',
  stage: 'active',
  needs: ['activity'],
  run: (module) =>
    mapAdjoints(module, (func) => (func.companion?.withPrimal ? func : preferInverseRoots(module, func))),
};
