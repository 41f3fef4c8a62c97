import { at, isBool } from '@kerngrad/ir';
import { not, read, truth, truthOf } from '../expressions';
import {
  blocksOf,
  forEachStatement,
  hasEffect,
  holdsValues,
  mapExpressions,
  variablesIn,
  when,
  writesOf,
  type Assign,
  type Block,
  type Expr,
  type If,
  type Jump,
  type Loop,
  type Statement,
  type Variable,
} from '../syntax';
import type { Restrictions } from './dialect';
import { after, assume, common, fold, forget, learn, type Facts } from './facts';
import { changesNothing, innermostLoop, isCopying, shortcut, type Continuation } from './shortcut';

/** Drops the copies between locals that end the block, and has what follows them read their sources. */
function absorbCopies(block: Statement[], exit: Jump): Statement {
  const sources = new Map<Variable, Expr>();
  const resolve = (expr: Expr) => (expr.kind === 'variable' ? sources.get(expr.variable) : undefined) ?? expr;
  if (exit.value?.operands.length) return exit;
  for (const copy of block.splice(block.findLastIndex((each) => !isCopying(each)) + 1)) {
    if (copy.kind === 'assign' && holdsValues(copy.target)) sources.set(copy.target, resolve(copy.value));
    else block.push(mapExpressions(copy, resolve));
  }
  return mapExpressions(exit, resolve);
}

/** Shortens the copies before a `break` to those that the loop's results need: `t = x; x = t; break;` needs none. */
function shortenCopies(block: Statement[], results: readonly Variable[]): void {
  const isLocalCopy = (each: Statement): each is Assign =>
    each.kind === 'assign' && isCopying(each) && holdsValues(each.target);
  const sources = new Map<Variable, Expr>();
  const copies: Assign[] = [];
  for (const copy of block.splice(block.findLastIndex((each) => !isLocalCopy(each)) + 1).filter(isLocalCopy)) {
    const value = (copy.value.kind === 'variable' ? sources.get(copy.value.variable) : undefined) ?? copy.value;
    if (variablesIn(value).includes(copy.target)) continue;
    for (const [variable, source] of sources) if (variablesIn(source).includes(copy.target)) sources.delete(variable);
    sources.set(copy.target, value);
    copies.push({ ...copy, value });
  }
  const live = new Set(results);
  const needed = copies.reverse().filter(({ target, value }) => {
    const isNeeded = live.delete(target);
    if (isNeeded) for (const variable of variablesIn(value)) live.add(variable);
    return isNeeded;
  });
  for (const copy of needed.reverse()) block.push(copy);
}

/** Appends a statement. A `return` absorbs the assignments before it: `r = x; done = true; return r;`. */
function append(block: Statement[], statement: Statement): void {
  let last = statement.kind === 'jump' && statement.word === 'return' ? absorbCopies(block, statement) : statement;
  while (last.kind === 'jump' && last.word === 'return') {
    const previous = block.at(-1);
    if (previous?.kind !== 'assign' || !holdsValues(previous.target) || hasEffect(previous.value)) break;
    const { value } = last;
    if (value?.kind === 'variable' && value.variable === previous.target) last = { ...last, value: previous.value };
    else if (value && variablesIn(value).includes(previous.target)) break;
    block.pop();
  }
  block.push(last);
}

/**
 * Turns exit flags back into `break` and `return`. Each rewrite replaces a path by one with the same effect, so
 * nothing depends on how the flags came to be.
 */
export function recoverJumps(body: Block, { keepsFlags }: Restrictions): Block {
  /** For each open loop, what holds at all of its breaks. */
  const exits: (Facts | undefined)[] = [];
  const loops: Loop[] = [];

  /** Lanes that part at a branch in a loop meet again after it only if no jump leaves the loop from deeper inside. */
  let mustRejoin = false;

  function rejoining<T>(isOn: boolean, work: () => T): T {
    const before = mustRejoin;
    mustRejoin = isOn;
    const result = work();
    mustRejoin = before;
    return result;
  }

  function visitIf(statement: If, facts: Facts, rest: Continuation, out: Statement[]): Facts | undefined {
    const { condition } = statement;
    const decided = truthOf(condition);
    if (decided !== undefined) return visit(decided ? statement.then : statement.otherwise, facts, rest, out);
    const branch = (outcome: boolean, otherGoesOn: boolean) => {
      const statements: Statement[] = [];
      const end = rejoining(mustRejoin || (otherGoesOn && innermostLoop(rest) !== undefined), () =>
        visit(outcome ? statement.then : statement.otherwise, assume(facts, condition, outcome), rest, statements),
      );
      const jump = end?.size && !mustRejoin && !keepsFlags ? shortcut(rest, end) : undefined;
      return { statements, end: end && jump ? visit(jump, end, undefined, statements) : end };
    };
    // The branch that may be a plain exit goes first.
    const thenFirst = statement.then.every((each) => blocksOf(each).length === 0);
    const one = branch(thenFirst, true);
    const other = branch(!thenFirst, one.end !== undefined);
    const [then, otherwise] = thenFirst ? [one, other] : [other, one];
    out.push({ ...statement, then: then.statements, otherwise: otherwise.statements });
    return common(then.end, otherwise.end);
  }

  function visitLoop(original: Loop, facts: Facts, rest: Continuation, out: Statement[]): Facts | undefined {
    const { head, condition } = original;
    const loop = head.length
      ? {
          ...original,
          head: [],
          condition: truth(true),
          body: [...head, when(not(condition), [{ kind: 'jump', word: 'break' }]), ...original.body],
        }
      : original;
    const written = new Set<Variable>();
    forEachStatement(loop.body, (statement) => writesOf(statement).forEach((variable) => written.add(variable)));
    const steady = forget(facts, (variable) => written.has(variable));
    const iteration: Statement[] = [];
    exits.push(undefined);
    loops.push(loop);
    const end = rejoining(false, () =>
      visit(loop.body, assume(steady, loop.condition, true), { block: [], index: 0, loop, outer: rest }, iteration),
    );
    loops.pop();
    const atTest = common(facts, end) ?? facts;
    const test = fold(loop.condition, atTest);
    out.push({ ...loop, condition: test, body: iteration });
    return common(exits.pop(), truthOf(test) === true ? undefined : atTest);
  }

  /** After `flag = condition`, jumps at once if one of its values leads straight to an exit. */
  function fork(flag: Variable, facts: Facts, rest: Continuation, out: Statement[]): Facts {
    if (mustRejoin || keepsFlags) return facts;
    for (const value of [false, true]) {
      const jump = shortcut(rest, learn(facts, flag, value));
      const last = jump?.at(-1);
      // A flag that outlives the loop is the user's own, and reads best in the loop's test.
      const isUsers =
        last?.kind === 'jump' && last.word === 'break' && innermostLoop(rest)?.loop?.results.includes(flag);
      if (!jump || isUsers) continue;
      const taken: Statement[] = [];
      visit(jump, learn(facts, flag, value), undefined, taken);
      out.push(when(value ? read(flag) : not(read(flag)), taken));
      return learn(facts, flag, !value);
    }
    return facts;
  }

  /** Appends the rewritten block to `out`, and gives what holds at its end, or nothing if that is never reached. */
  function visit(block: Block, entry: Facts, outer: Continuation | undefined, out: Statement[]): Facts | undefined {
    let facts = entry;
    for (let index = 0; index < block.length; index++) {
      const original = at(block, index);
      const rest = { block, index: index + 1, outer };
      const known = facts;
      const statement = original.kind === 'loop' ? original : mapExpressions(original, (expr) => fold(expr, known));
      if (statement.kind === 'if' || statement.kind === 'loop') {
        const end =
          statement.kind === 'if' ? visitIf(statement, facts, rest, out) : visitLoop(statement, facts, rest, out);
        if (!end) return undefined;
        facts = end;
      } else if (!changesNothing(statement, facts)) {
        if (statement.kind === 'jump' && statement.word === 'break') shortenCopies(out, at(loops, -1).results);
        append(out, statement);
        if (statement.kind === 'jump') {
          if (statement.word === 'break') exits.push(common(exits.pop(), facts));
          return undefined;
        }
        facts = after(facts, statement);
        if (statement.kind !== 'assign' || !isBool(statement.target.type) || facts.has(statement.target)) continue;
        if (holdsValues(statement.target) && !shortcut(rest, facts)) facts = fork(statement.target, facts, rest, out);
      }
    }
    return facts;
  }

  const rewritten: Statement[] = [];
  visit(body, new Map(), undefined, rewritten);
  return rewritten;
}
