import { closure } from '@kerngrad/analysis';
import { isConstant, isFloat, operandOf, zeroOf } from '@kerngrad/ir';
import type { Carried, Operand } from '@kerngrad/ir';
import type { Bracket } from './brackets';
import { createNumbering } from './slice';
import { argumentsOf, isBinary, isPrimitive, type Iteration } from './iteration';

/** A place where the loop evaluates its equation, `left = right`, at a trial point. */
export interface Site {
  readonly trial: Operand;
  readonly left: Operand;
  readonly right: Operand;
}

/** An equation in one unknown. */
export interface ScalarEquation {
  readonly sites: readonly Site[];
  /** The values that hold estimates of the root. */
  readonly positions: ReadonlySet<Operand>;
  /** Carried values that tend to zero. */
  readonly steps: readonly Operand[];
}

/** Finds the functions of one trial point whose zeros or signs a value follows. */
function createSearch(iteration: Iteration, ends: readonly Operand[]) {
  const positions = new Set([...iteration.historyOf(ends)].filter(iteration.varies));
  const seen = new Set<Operand>();
  const isFirstVisit = (value: Operand) => iteration.varies(value) && !seen.has(value) && Boolean(seen.add(value));

  function trialOf(...values: Operand[]): Operand | undefined {
    const lists = values.map((value) => argumentsOf(iteration, value, positions));
    const found = [...new Set(lists.flat())];
    return found.length === 1 ? found[0] : undefined;
  }

  /** The evaluations that a value holds, from this iteration or an earlier one. */
  const evaluationsIn = (value: Operand) =>
    [...closure([value], (each) => (trialOf(each) ? [] : iteration.earlierCopies(each)))].filter((each) =>
      trialOf(each),
    );

  function difference(left: Operand, right: Operand): Site[] {
    if (!iteration.varies(left)) return iteration.varies(right) ? difference(right, left) : [];
    if (isConstant(right, 0)) return zerosOf(left);
    const lefts = iteration.varies(right) ? [left] : evaluationsIn(left);
    return lefts.flatMap((each) => {
      const trial = trialOf(each, right);
      return trial ? [{ trial, left: each, right }] : [];
    });
  }

  /** Such as `r > 0 ? 1.0 : -1.0`. */
  const isSign = (value: Operand) =>
    iteration.gatesOf(value).length > 0 &&
    iteration.definerOf(value)?.kind !== 'load' &&
    [...iteration.ingredientsOf(value)].every((each) => each === value || !iteration.isComputed(each)) &&
    iteration.leavesOf(value).every((leaf) => leaf === value || !iteration.varies(leaf)) &&
    (iteration.sourcesOf(value).length > 0 ||
      isPrimitive(iteration.definerOf(value), 'copysign') ||
      iteration.definerOf(value)?.kind === 'convert');

  /** Looks through scalings and copies for the factors that can vanish. */
  function zerosOf(value: Operand): Site[] {
    if (!isFirstVisit(value)) return [];
    const op = iteration.definerOf(value);
    if (isSign(value)) return iteration.gatesOf(value).flatMap(testsOf);
    if (isPrimitive(op, 'copysign')) return zerosOf(operandOf(op, 1));
    if (isBinary(op, 'div') || op?.kind === 'unary' || op?.kind === 'convert') return zerosOf(operandOf(op));
    if (isBinary(op, 'sub')) return difference(operandOf(op), operandOf(op, 1));
    const trial = trialOf(value);
    const factors = isBinary(op, 'mul') ? op.operands.filter(canVanish) : [];
    if (factors.length === 1 || (factors.length > 1 && !trial)) return factors.flatMap(zerosOf);
    if (trial) return [{ trial, left: value, right: zeroOf(value.type) }];
    return iteration.earlierCopies(value).flatMap(zerosOf);
  }

  function canVanish(value: Operand): boolean {
    const op = iteration.definerOf(value);
    return isBinary(op, 'div') ? canVanish(operandOf(op)) : iteration.varies(value);
  }

  function testsOf(gate: Operand): Site[] {
    if (isFloat(gate.type)) return zerosOf(gate);
    if (!isFirstVisit(gate)) return [];
    const op = iteration.definerOf(gate);
    if (
      op &&
      op.kind !== 'binary' &&
      !isPrimitive(op, 'signbit') &&
      op.operands.some(({ type }) => isFloat(type)) &&
      op.kind !== 'if' &&
      op.kind !== 'loop'
    )
      return [];
    if (op?.kind !== 'binary' || !isFloat(operandOf(op).type)) {
      return [...iteration.inputsOf(gate), ...iteration.nextOf(gate)].flatMap(testsOf);
    }
    const signs = op.operands.flatMap((operand) => [...iteration.historyOf([operand])].filter(isSign));
    if (isBinary(op, 'eq', 'ne')) return signs.flatMap(zerosOf);
    return op.operands.some(isSign) ? signs.flatMap(zerosOf) : difference(operandOf(op), operandOf(op, 1));
  }

  /** The equation, if all the sites agree on it. */
  function agreeOn(found: readonly Site[], steps: readonly Operand[]): ScalarEquation | undefined {
    const prefer = (sites: readonly Site[], test: (site: Site) => boolean) =>
      sites.some(test) ? sites.filter(test) : sites;
    const signed = prefer(found, ({ left }) => !isPrimitive(iteration.definerOf(left), 'fabs'));
    const sites = prefer(signed, ({ trial }) => !iteration.carried.has(trial)).map((site, _, all) =>
      all.some((other) => other.left === site.left && areOpposite(other.right, site.right))
        ? { ...site, right: zeroOf(site.right.type) }
        : site,
    );
    const numberOf = createNumbering(iteration);
    const keys = sites.map(({ trial, left, right }) => [numberOf(left, trial), numberOf(right, trial)].sort().join());
    return new Set(keys).size === 1 ? { sites, positions, steps } : undefined;
  }

  /** As the two edges of a dead band are, in `r > tolerance` and `r < -tolerance`. */
  function areOpposite(a: Operand, b: Operand): boolean {
    if (a.kind === 'constant') return isConstant(b, -Number(a.value));
    const negates = (x: Operand, y: Operand) =>
      iteration.definerOf(x)?.kind === 'unary' && iteration.inputsOf(x).includes(y);
    return negates(a, b) || negates(b, a);
  }

  /** The differences of evaluations at two points, from which a secant takes its partial. */
  function chordsIn(move: Operand): Operand[] {
    const ops = [...iteration.ingredientsOf(move)].flatMap((each) => iteration.definerOf(each) ?? []);
    const holdsEvaluation = (value: Operand) => !positions.has(value) && evaluationsIn(value).length > 0;
    const chords = ops.filter(
      (op) => isBinary(op, 'sub') && op.operands.every(holdsEvaluation) && !trialOf(...op.operands),
    );
    return ops.some((op) => isBinary(op, 'div')) ? chords.flatMap((op) => op.operands) : [];
  }

  return { positions, zerosOf, testsOf, agreeOn, chordsIn };
}

/** The equation whose sign a bracketing loop tests. */
export function bracketedEquation(iteration: Iteration, { ends, gates, steps }: Bracket): ScalarEquation | undefined {
  const search = createSearch(iteration, ends);
  return search.agreeOn(gates.flatMap(search.testsOf), steps);
}

/** A carried value, with those that trail it as the older point of a secant does. */
function withFollowers(iteration: Iteration, { param }: Carried): Operand[] {
  return iteration.floats.map((each) => each.param).filter((each) => iteration.historyOf([each]).has(param));
}

const movesOf = (iteration: Iteration, { next }: Carried) => iteration.leavesOf(next).filter(iteration.isComputed);

/** The equation of a loop like Newton's or the secant method: the factor of its step that vanishes at the end. */
export function steppedEquation(iteration: Iteration, unknown: Carried): ScalarEquation | undefined {
  const search = createSearch(iteration, withFollowers(iteration, unknown));
  const isPosition = (value: Operand) => iteration.leavesOf(value).every((leaf) => search.positions.has(leaf));
  const sites = movesOf(iteration, unknown).flatMap((move) => {
    const op = iteration.definerOf(move);
    const steps = isBinary(op, 'add', 'sub') ? op.operands.filter((operand) => !isPosition(operand)) : [];
    const isStep = steps.length === 1 && !(isBinary(op, 'sub') && steps.includes(operandOf(op)));
    return (isStep ? steps : search.chordsIn(move)).flatMap(search.zerosOf);
  });
  return search.agreeOn(sites, []);
}

/** The equation whose residual's size is tested, whatever the steps are. */
export function testedEquation(
  iteration: Iteration,
  unknown: Carried,
  sizes: readonly Operand[],
): ScalarEquation | undefined {
  const search = createSearch(iteration, withFollowers(iteration, unknown));
  const magnitudes = [...iteration.historyOf(sizes)].flatMap((each) => iteration.definerOf(each) ?? []);
  const residuals = magnitudes.filter((op) => isPrimitive(op, 'fabs')).map((op) => operandOf(op));
  return search.agreeOn(residuals.flatMap(search.zerosOf), []);
}

export const isSecant = (iteration: Iteration): boolean =>
  iteration.floats.some((unknown) => {
    const ends = withFollowers(iteration, unknown);
    if (ends.length < 2) return false;
    const { chordsIn } = createSearch(iteration, ends);
    return (
      movesOf(iteration, unknown).some((move) => chordsIn(move).length > 0) &&
      steppedEquation(iteration, unknown) !== undefined
    );
  });
