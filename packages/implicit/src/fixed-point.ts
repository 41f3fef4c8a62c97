import { at, operandOf, zeroOf } from '@kerngrad/ir';
import type { Carried, Operand } from '@kerngrad/ir';
import { argumentsOf, bindsValues, isBinary, type Iteration } from './iteration';

/** The Jacobian is inverted in registers, by code that grows with the cube of this. */
export const MAX_UNKNOWNS = 8;
const MAX_CUTS = 64;

/** As many equations, `left = right`, as carried unknowns. */
export interface System {
  readonly unknowns: readonly Carried[];
  /** Each unknown's next value, on an iteration that moves it. */
  readonly updates: readonly Operand[];
  readonly sides: readonly (readonly [left: Operand, right: Operand])[];
}

/** Looks past the choices that only stop the iteration. */
function updateOf(iteration: Iteration, param: Operand, value: Operand): Operand {
  const moving = iteration.copiedFrom(value, iteration.goingOn).filter((each) => each !== param);
  const isChoice = ['if', 'select'].includes(iteration.definerOf(value)?.kind ?? '');
  return isChoice && moving.length === 1 ? updateOf(iteration, param, at(moving, 0)) : value;
}

type Cut = ReadonlySet<Operand>;

/**
 * The residuals that a Newton step is a linear function of: the earliest set of values, one per unknown, whose
 * vanishing makes every step vanish. Differentiating these costs far less than differentiating the linear solve.
 */
function residualsBehind(iteration: Iteration, steps: readonly Operand[]): Operand[] | undefined {
  const found = new Map<Operand, Cut[]>();
  const isWithin = (a: Cut, b: Cut) => [...a].every((each) => b.has(each));
  const minimal = (cuts: readonly Cut[]) =>
    cuts
      .filter((cut) => cut.size <= steps.length)
      .sort((a, b) => a.size - b.size)
      .reduce<Cut[]>((kept, cut) => (kept.some((other) => isWithin(other, cut)) ? kept : [...kept, cut]), [])
      .slice(0, MAX_CUTS);
  const forAll = (values: readonly Operand[]) =>
    values.reduce<Cut[]>(
      (cuts, value) => minimal(cuts.flatMap((cut) => cutsOf(value).map((other) => new Set([...cut, ...other])))),
      [new Set()],
    );

  function earlierCuts(value: Operand): Cut[] {
    const op = iteration.definerOf(value);
    if (op && bindsValues(op)) return [];
    if (isBinary(op, 'mul')) return op.operands.flatMap(cutsOf);
    if (isBinary(op, 'div') || op?.kind === 'unary') return cutsOf(operandOf(op));
    const parts = isBinary(op, 'add', 'sub') ? op.operands : iteration.copiedFrom(value);
    return parts.length > 0 ? forAll(parts) : [];
  }
  function cutsOf(value: Operand): Cut[] {
    if (!iteration.varies(value)) return value.kind === 'constant' && value.value === 0 ? [new Set()] : [];
    // An unknown is no residual, though it may be a factor of one.
    const cuts =
      found.get(value) ?? (iteration.carried.has(value) ? [] : minimal([...earlierCuts(value), new Set([value])]));
    found.set(value, cuts);
    return cuts;
  }

  const isAsEarly = (a: Cut, b: Cut) => [...b].every((value) => cutsOf(value).some((cut) => isWithin(cut, a)));
  // A product may vanish by either factor. Where that leaves a doubt, the latest cut that is beyond doubt is safe.
  const cuts = forAll(steps).filter((cut) => cut.size === steps.length);
  const certain = cuts.filter((cut) => cuts.every((other) => isAsEarly(cut, other) || isAsEarly(other, cut)));
  const earliest =
    cuts.find((cut) => cuts.every((other) => isAsEarly(cut, other))) ??
    certain.find((cut) => certain.every((other) => isAsEarly(cut, other)));
  return earliest && [...earliest];
}

/** Reads a loop as `x = G(x)`, where `x` is every carried float that feeds back into itself. */
export function fixedPointSystem(iteration: Iteration): System | undefined {
  const update = ({ param, next }: Carried) => updateOf(iteration, param, next);
  const params = new Set<Operand>(iteration.floats.map(({ param }) => param));
  const causes = iteration.causesOf(
    iteration.floats.filter((each) => iteration.causesOf([update(each)]).has(each.param)).map(update),
  );
  const used = new Set(
    iteration.floats
      .filter(({ param }) => causes.has(param))
      .flatMap((each) => argumentsOf(iteration, update(each), params) ?? []),
  );
  const unknowns = iteration.floats.filter(({ param }) => used.has(param));
  const updates = unknowns.map(update);
  const variables = new Set<Operand>(unknowns.map(({ param }) => param));
  const isFunction = (value: Operand) => argumentsOf(iteration, value, variables) !== undefined;
  if (unknowns.length === 0 || unknowns.length > MAX_UNKNOWNS) return undefined;

  const steps = unknowns.flatMap(({ param }, i) => {
    const op = iteration.definerOf(at(updates, i));
    if (isBinary(op, 'add', 'sub') && operandOf(op) === param) return [operandOf(op, 1)];
    return isBinary(op, 'add') && operandOf(op, 1) === param ? [operandOf(op)] : [];
  });
  const residuals = steps.length === unknowns.length ? residualsBehind(iteration, steps) : undefined;
  if (residuals?.every(isFunction))
    return { unknowns, updates, sides: residuals.map((each) => [each, zeroOf(each.type)]) };
  if (!updates.every(isFunction)) return undefined;
  return { unknowns, updates, sides: unknowns.map(({ param }, i) => [param, at(updates, i)]) };
}
