// Reads a condition as tests that a float has one exact value, joined by `!`, `&&` and `||`.
import { definerIn, numberIn, operationOf } from '@kerngrad/analysis';
import {
  at,
  cloneOp,
  compareNumbers,
  isBool,
  isConstant,
  isFloat,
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

/** `a == c`, `a != c`, `fabs(a) > 0` or `fabs(a) < 1e-12`, either way round. */
export function equalityOf(func: Func, op: Op | undefined): Equality | undefined {
  if (op?.kind !== 'binary' || !isBool(at(op.results, 0).type) || !isFloat(operandOf(op).type)) return undefined;
  const isSwapped = operandOf(op).kind === 'constant';
  const left = beforeWidening(func, operandOf(op, Number(isSwapped)));
  const right = beforeWidening(func, operandOf(op, Number(!isSwapped)));
  if (op.operator === 'eq' || op.operator === 'ne')
    return { op, left, right, outcome: op.operator === 'eq', isExact: true };

  const magnitude = definerIn(func, left);
  const bound = numberIn(func, right) ?? Infinity;
  if (!magnitude || operationOf(magnitude) !== 'fabs' || bound > NEGLIGIBLE) return undefined;
  const compare = (value: number) => compareNumbers(op.operator, isSwapped ? bound : value, isSwapped ? value : bound);
  const outcome = compare(0) === true;
  if (outcome === compare(1)) return undefined;
  const value = beforeWidening(func, operandOf(magnitude));
  return { op, left: value, right: zeroOf(value.type), outcome, isExact: bound === 0 };
}

const armsOf = (op: Op, value: Operand): readonly Operand[] =>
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

/** What it takes for a compound condition to come out as `holds`. */
function junctionOf(func: Func, condition: Operand, holds: boolean): Junction | undefined {
  const op = definerIn(func, condition);
  if (op?.kind === 'unary') return { needsAll: true, parts: [[operandOf(op), !holds]] };
  if (op?.kind === 'binary' && (op.operator === 'and' || op.operator === 'or'))
    return { needsAll: (op.operator === 'and') === holds, parts: op.operands.map((each) => [each, holds]) };
  if (op?.kind !== 'if' && op?.kind !== 'select') return undefined;
  const arms = armsOf(op, condition);
  const fixed = arms.findIndex(({ kind }) => kind === 'constant');
  if (fixed < 0) return undefined;
  const needsAll = !isConstant(at(arms, fixed), holds);
  return {
    needsAll,
    parts: [
      [operandOf(op), (fixed === 0) !== needsAll],
      [at(arms, 1 - fixed), holds],
    ],
  };
}

function impliedBy(func: Func, condition: Operand, holds: boolean): Equality[] {
  const test = equalityOf(func, definerIn(func, condition));
  if (test) return test.outcome === holds ? [test] : [];
  const junction = junctionOf(func, condition, holds);
  return junction?.needsAll ? junction.parts.flatMap((part) => impliedBy(func, ...part)) : [];
}

/** The tests whose equality makes the condition come out as `holds`. */
export function decidersOf(func: Func, condition: Operand, holds: boolean): Decider[] {
  const implied = impliedBy(func, condition, holds);
  const junction = junctionOf(func, condition, holds);
  if (!junction) return implied.map((test) => ({ test, equalities: implied }));
  return junction.parts
    .flatMap((part) => decidersOf(func, ...part))
    .map(({ test, equalities }) => ({
      test,
      equalities: [...equalities, ...implied.filter(({ isExact }) => isExact)],
    }));
}

/** The operations that a condition is made of, down to its comparisons. */
export function piecesOf(func: Func, condition: Operand): Op[] {
  const parts = junctionOf(func, condition, true)?.parts ?? [];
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
    const arms = op.regions.map(({ ops }, side) =>
      b.region(() => {
        for (const each of ops) b.keep(cloneOp(each, copies));
        return [rebuild(at(armsOf(op, condition), side))];
      }),
    );
    return at(b.branch(at(operands, 0), at(arms, 0), at(arms, 1)), 0);
  }
  return rebuild(start);
}
