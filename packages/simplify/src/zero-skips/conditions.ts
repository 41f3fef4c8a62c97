// Reads a condition as tests that a float has one exact value, joined by `!`, `&&`, `||` and votes.
import { definerIn, numberIn, operationOf } from '@kerngrad/analysis';
import {
  at,
  cloneOp,
  compareNumbers,
  isBool,
  isConstant,
  isFloat,
  isInteger,
  operandOf,
  sizeOf,
  substituted,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Op, Operand, Substitution } from '@kerngrad/ir';

/** A threshold this small stands for zero. */
const NEGLIGIBLE = 1.001e-6;

/** A comparison that comes out as `outcome` where `left` equals `right`. */
export interface Equality {
  readonly op: Op;
  readonly left: Operand;
  readonly right: Operand;
  readonly outcome: boolean;
  /** Whether it comes out so nowhere else. */
  readonly isExact: boolean;
}

/** A test that can decide a condition, and all that is equal when it does: `b` is zero too in `a != 0 || b != 0`. */
export interface Decider {
  readonly test: Equality;
  readonly equalities: readonly Equality[];
}

function beforeWidening(func: Func, value: Operand): Operand {
  const op = definerIn(func, value);
  const widens =
    op?.kind === 'convert' && isFloat(operandOf(op).type) && sizeOf(operandOf(op).type) <= sizeOf(value.type);
  return widens ? beforeWidening(func, operandOf(op)) : value;
}

/** A comparison of floats, with its constant on the right. */
function comparisonOf(func: Func, condition: Operand) {
  const op = definerIn(func, condition);
  if (op?.kind !== 'binary' || !isBool(condition.type) || !isFloat(operandOf(op).type)) return undefined;
  const isSwapped = operandOf(op).kind === 'constant';
  const left = beforeWidening(func, operandOf(op, Number(isSwapped)));
  const right = beforeWidening(func, operandOf(op, Number(!isSwapped)));
  const bound = numberIn(func, right) ?? Infinity;
  const holdsAt = (value: number) =>
    compareNumbers(op.operator, isSwapped ? bound : value, isSwapped ? value : bound) === true;
  return { op, left, right, bound, holdsAt };
}

/** `a == c`, `a != c`, `fabs(a) > 0`, `a * a > 0` or `fabs(a) < 1e-12`, either way round. */
function comparedEquality(func: Func, condition: Operand): Equality | undefined {
  const comparison = comparisonOf(func, condition);
  if (!comparison) return undefined;
  const { op, left, right, bound, holdsAt } = comparison;
  if (op.operator === 'eq' || op.operator === 'ne')
    return { op, left, right, outcome: op.operator === 'eq', isExact: true };

  const magnitude = definerIn(func, left);
  if (!magnitude || holdsAt(0) === holdsAt(1)) return undefined;
  const isSquare = operationOf(magnitude) === 'mul' && operandOf(magnitude) === operandOf(magnitude, 1);
  const isNegligible = isSquare ? bound <= NEGLIGIBLE ** 2 : operationOf(magnitude) === 'fabs' && bound <= NEGLIGIBLE;
  if (!isNegligible) return undefined;
  const value = beforeWidening(func, operandOf(magnitude));
  return { op, left: value, right: zeroOf(value.type), outcome: holdsAt(0), isExact: bound === 0 };
}

/** `a > 0 || a < 0`, or `a > -1e-12 && a < 1e-12`. */
function enclosedZero(func: Func, condition: Operand, outcome: boolean): Equality | undefined {
  const op = definerIn(func, condition);
  const junction = junctionOf(func, condition, outcome);
  if (op?.results.length !== 1 || !isBool(condition.type) || !junction?.needsAll) return undefined;
  const [first, second] = junction.parts.map(([part, holds]) => {
    const definer = definerIn(func, part);
    const isNegated = definer?.kind === 'unary';
    const side = comparisonOf(func, isNegated ? operandOf(definer) : part);
    const admits = (value: number) => side?.holdsAt(value) === (holds !== isNegated);
    const isLimit = side && Math.abs(side.bound) <= NEGLIGIBLE && admits(0) && admits(1) !== admits(-1);
    return isLimit ? { value: side.left, isLower: admits(1) } : undefined;
  });
  if (!first || first.value !== second?.value || first.isLower === second.isLower) return undefined;
  return { op, left: first.value, right: zeroOf(first.value.type), outcome, isExact: false };
}

const equalityOf = (func: Func, condition: Operand): Equality | undefined =>
  comparedEquality(func, condition) ?? enclosedZero(func, condition, true) ?? enclosedZero(func, condition, false);

/** The outcome of a vote that tells every thread that its own predicate is the same. */
export function unanimousOutcome(op: Op): boolean | undefined {
  if (op.kind === 'barrier') return op.reduce && op.reduce === 'and';
  if (op.kind !== 'vote') return undefined;
  return op.mode === 'any' || op.mode === 'all' || op.mode === 'ballot' ? op.mode === 'all' : undefined;
}

const isTrue = (value: Operand) => value.kind === 'constant' && Number(value.value) !== 0;

const branchesOf = (op: Op, value: Operand): readonly Operand[] =>
  op.kind === 'if'
    ? op.regions.map(({ yields }) =>
        at(
          yields,
          op.results.findIndex((result) => result === value),
        ),
      )
    : op.operands.slice(1);

interface Junction {
  /** Whether all the parts are needed, or any one is enough. */
  readonly needsAll: boolean;
  readonly parts: readonly (readonly [condition: Operand, holds: boolean])[];
}

/** A bool, or an integer that is made of them. */
function isFlag(func: Func, value: Operand): boolean {
  const op = definerIn(func, value);
  if (!isInteger(value.type) || isBool(value.type)) return isBool(value.type);
  if (!op) return value.kind === 'constant';
  if (op.kind === 'if' || op.kind === 'select') return branchesOf(op, value).every(({ kind }) => kind === 'constant');
  const isMadeOfOperands = /^(convert|and|or)$/.test(operationOf(op) ?? '');
  return isMadeOfOperands ? op.operands.every((each) => isFlag(func, each)) : unanimousOutcome(op) !== undefined;
}

/** What it takes for a compound condition to come out as `holds`. */
function junctionOf(func: Func, condition: Operand, holds: boolean): Junction | undefined {
  const op = definerIn(func, condition);
  if (!op || isFloat(condition.type)) return undefined;
  const only = (part: Operand, outcome: boolean): Junction => ({ needsAll: true, parts: [[part, outcome]] });
  if (operationOf(op) === 'not') return only(operandOf(op), !holds);
  if (op.kind === 'convert' && isFlag(func, operandOf(op))) return only(operandOf(op), holds);
  if (
    op.kind === 'binary' &&
    /^(eq|ne)$/.test(op.operator) &&
    isFlag(func, operandOf(op)) &&
    isConstant(operandOf(op, 1), 0)
  )
    return only(operandOf(op), holds === (op.operator === 'ne'));
  if (unanimousOutcome(op) === holds) return only(at(op.operands, -1), holds);
  if (op.kind === 'binary' && /^(and|or)$/.test(op.operator) && op.operands.every((each) => isFlag(func, each)))
    return { needsAll: (op.operator === 'and') === holds, parts: op.operands.map((each) => [each, holds]) };
  if (op.kind !== 'if' && op.kind !== 'select') return undefined;
  const branches = branchesOf(op, condition);
  const fixed = branches.findIndex(({ kind }) => kind === 'constant');
  if (fixed < 0) return undefined;
  const needsAll = isTrue(at(branches, fixed)) !== holds;
  return {
    needsAll,
    parts: [
      [operandOf(op), (fixed === 0) !== needsAll],
      [at(branches, 1 - fixed), holds],
    ],
  };
}

function impliedBy(func: Func, condition: Operand, holds: boolean): Equality[] {
  const test = equalityOf(func, condition);
  if (test) return test.outcome === holds ? [test] : [];
  const junction = junctionOf(func, condition, holds);
  return junction?.needsAll ? junction.parts.flatMap((part) => impliedBy(func, ...part)) : [];
}

/** The tests whose equality makes the condition come out as `holds`. */
export function decidersOf(func: Func, condition: Operand, holds: boolean): Decider[] {
  const implied = impliedBy(func, condition, holds);
  const junction = junctionOf(func, condition, holds);
  if (!junction || equalityOf(func, condition)) return implied.map((test) => ({ test, equalities: implied }));
  return junction.parts
    .flatMap((part) => decidersOf(func, ...part))
    .map(({ test, equalities }) => ({
      test,
      equalities: [...equalities, ...implied.filter(({ isExact }) => isExact)],
    }));
}

/** The operations that a condition is made of, down to its comparisons. */
export function piecesOf(func: Func, condition: Operand): Op[] {
  const parts = (junctionOf(func, condition, true) ?? junctionOf(func, condition, false))?.parts ?? [];
  return [definerIn(func, condition) ?? [], ...parts.map(([part]) => piecesOf(func, part))].flat();
}

/** Builds a comparison's replacement. `use` finds the copy of a value that is in scope. */
export type Replacement = (use: (operand: Operand) => Operand) => Operand;

/** Computes a condition again, with some of its comparisons replaced. */
export function rebuildCondition(
  b: Builder,
  func: Func,
  start: Operand,
  replacements: ReadonlyMap<Op, Replacement>,
): Operand {
  const copies: Substitution = new Map();
  const use = (operand: Operand) => substituted(copies, operand);
  function rebuild(condition: Operand): Operand {
    const op = definerIn(func, condition);
    if (!op || !piecesOf(func, condition).some((piece) => replacements.has(piece))) return use(condition);
    const replacement = replacements.get(op);
    if (replacement) return replacement(use);
    const operands = op.operands.map(rebuild);
    if (op.kind !== 'if') return b.value({ ...op, operands }, condition.type);
    const branches = op.regions.map(({ ops }, side) =>
      b.region(() => {
        for (const each of ops) b.keep(cloneOp(each, copies));
        return [rebuild(at(branchesOf(op, condition), side))];
      }),
    );
    return at(b.branch(at(operands, 0), at(branches, 0), at(branches, 1)), 0);
  }
  return rebuild(start);
}
