import { isInteger } from '@kerngrad/ir';
import { first, truthOf } from '../expressions';
import {
  hasEffect,
  holdsValues,
  mapExpressions,
  readsOf,
  variablesIn,
  type Assign,
  type Block,
  type Expr,
  type Jump,
  type Loop,
  type Statement,
  type Variable,
} from '../syntax';
import { after, fold, type Facts } from './facts';

/** What runs next: the rest of a block, then the test of the loop whose body it is, if any, then `outer`. */
export interface Continuation {
  readonly block: Block;
  readonly index: number;
  readonly loop?: Loop | undefined;
  readonly outer: Continuation | undefined;
}

const LOOKAHEAD = 32;

const isCopy = ({ kind }: Expr) => kind === 'atom' || kind === 'variable';

/** Copies a variable or a constant to another variable, or to what a reference names. */
export const isCopying = (statement: Statement): boolean =>
  (statement.kind === 'assign' ||
    (statement.kind === 'store' &&
      statement.pointer.kind === 'address' &&
      first(statement.pointer).kind === 'variable')) &&
  isCopy(statement.value);

const isCount = ({ target, value }: Assign) =>
  isInteger(target.type) && value.kind === 'infix' && value.operands.every(isCopy);

export const changesNothing = (statement: Statement, facts: Facts): boolean =>
  statement.kind === 'assign' &&
  (statement.value.kind === 'variable'
    ? statement.value.variable === statement.target
    : truthOf(statement.value) !== undefined && truthOf(statement.value) === facts.get(statement.target));

export function innermostLoop(start: Continuation | undefined): Continuation | undefined {
  let next = start;
  while (next && !next.loop) next = next.outer;
  return next;
}

/** The assignments that matter to `wanted`, then the jump. Nothing if that would repeat more than a count. */
function leaving(moves: Block, wanted: readonly Variable[], jump: Jump): Block | undefined {
  const live = new Set(wanted);
  const kept: Statement[] = [jump];
  for (const move of moves.toReversed()) {
    if (move.kind === 'assign' && holdsValues(move.target) && !live.delete(move.target)) continue;
    if (!isCopying(move) && !(move.kind === 'assign' && isCount(move))) return undefined;
    for (const variable of readsOf(move)) live.add(variable);
    kept.unshift({ ...move });
  }
  return kept;
}

/**
 * Follows the program from a point where some flags are known. If they make it skip ahead to the end of the loop or
 * of the function, with only copies on the way, gives those copies and the jump that does the same.
 */
export function shortcut(start: Continuation, known: Facts): Block | undefined {
  const moves: Statement[] = [];
  let facts = known;
  let skipped = false;
  let inFirstLoop = true;
  let next: Continuation | undefined = start;
  let viaBreak: Block | undefined;

  function leave(frame: Continuation | undefined): Continuation | undefined {
    if (inFirstLoop && frame?.loop) viaBreak = leaving(moves, frame.loop.results, { kind: 'jump', word: 'break' });
    // A `return` is better than a `break` only if it skips more.
    if (inFirstLoop && viaBreak) skipped = false;
    inFirstLoop = false;
    return frame?.outer;
  }

  function returning(value: Expr | undefined): Block | undefined {
    if (!skipped || (value && !isCopy(value))) return viaBreak;
    return leaving(moves, value ? variablesIn(value) : [], { kind: 'jump', word: 'return', value }) ?? viaBreak;
  }

  for (let steps = 0; steps < LOOKAHEAD; steps++) {
    if (!next) return returning(undefined);
    const here: Continuation = next;
    const original = here.block[here.index];
    if (!original) {
      if (here.loop && truthOf(fold(here.loop.condition, facts)) !== false) break;
      skipped ||= here.loop !== undefined;
      next = here.loop ? leave(here) : here.outer;
      continue;
    }
    const statement = mapExpressions(original, (expr) => fold(expr, facts));
    next = { ...here, index: here.index + 1 };
    if (statement.kind === 'if' && truthOf(statement.condition) !== undefined) {
      skipped = true;
      next = { block: truthOf(statement.condition) ? statement.then : statement.otherwise, index: 0, outer: next };
    } else if (statement.kind === 'assign' ? !hasEffect(statement.value) : isCopying(statement)) {
      if (!changesNothing(statement, facts)) moves.push(statement);
      facts = after(facts, statement);
    } else if (statement.kind === 'jump' && statement.word === 'break' && skipped) {
      next = leave(innermostLoop(next));
    } else {
      return statement.kind === 'jump' && statement.word === 'return' ? returning(statement.value) : viaBreak;
    }
  }
  return viaBreak;
}
