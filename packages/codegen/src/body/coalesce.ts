import { at, isFloat, isInteger, mapShared } from '@kerngrad/ir';
import { read, withOperands } from '../expressions';
import {
  assign,
  blocksOf,
  holdsValues,
  mapExpressions,
  newVariable,
  readsOf,
  rewriteBlocks,
  variablesIn,
  writesOf,
  type Assign,
  type Block,
  type Expr,
  type Statement,
  type Variable,
} from '../syntax';
import { typeKey } from '../text/types';
import { liveSpans, type Span } from './liveness';

type Pair = readonly [earlier: Variable, later: Variable, despiteNames?: boolean];

/** A variable that has a name while its block is open, and the one that had it before. */
interface Holder {
  readonly variable: Variable;
  readonly scope: { readonly open: boolean };
  readonly previous?: Holder | undefined;
}

/** The pairs worth one variable, best first: the ends of a copy, an update, and a name that is reused in scope. */
function candidates(body: Block, parameters: readonly Variable[]): Pair[] {
  const copies: Pair[] = [];
  const updates: Pair[] = [];
  const reuses: Pair[] = [];
  /** `next = i + 1` may become `i++`, whatever it is called, if the loop carries it as `i`. */
  const steppedFrom = new Map<Variable, Variable | undefined>();
  const latest = new Map<string | undefined, Holder>(
    parameters.map((variable) => [variable.hint, { variable, scope: { open: true } }]),
  );
  (function visit(block: Block, isParallel: boolean): void {
    const scope = { open: true };
    function reuse(variable: Variable): void {
      if (variable.hint === undefined) return;
      let previous = latest.get(variable.hint);
      while (previous && !previous.scope.open) previous = previous.previous;
      if (previous) reuses.push([previous.variable, variable]);
      latest.set(variable.hint, { variable, scope, previous });
    }
    for (const statement of block) {
      // A counter is declared afresh by each loop.
      if (statement.kind === 'loop') statement.carried.filter(({ type }) => isFloat(type)).forEach(reuse);
      if (statement.kind === 'if') statement.results.forEach(reuse);
      if (statement.kind === 'assign' && statement.value.kind === 'variable') {
        const source = statement.value.variable;
        copies.push([source, statement.target, isParallel && steppedFrom.get(source) === statement.target]);
      }
      if (statement.kind === 'assign' && isInteger(statement.target.type) && statement.value.kind === 'infix') {
        steppedFrom.set(statement.target, readsOf(statement)[0]);
      }
      const sources = new Map<string | undefined, Variable[]>();
      for (const source of readsOf(statement)) {
        if (!sources.get(source.hint)?.push(source)) sources.set(source.hint, [source]);
      }
      for (const target of writesOf(statement)) {
        if (target.hint === undefined) continue;
        for (const source of sources.get(target.hint) ?? []) updates.push([source, target]);
        if (!isParallel) reuse(target);
      }
      for (const inner of blocksOf(statement)) visit(inner, statement.kind === 'parallel');
    }
    scope.open = false;
  })(body, false);
  return copies.concat(updates, reuses);
}

/** The index of the first span that does not end before `position`. */
function search(spans: readonly Span[], position: number): number {
  let low = 0;
  let high = spans.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (at(spans, middle)[1] < position) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The union of two span lists, built in the longer one, or nothing if they overlap. */
function uniteSpans(a: Span[], b: Span[]): Span[] | undefined {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  if (short.some(([start, end]) => (long[search(long, start)]?.[0] ?? Infinity) <= end)) return undefined;
  for (const span of short) long.splice(search(long, span[0]), 0, span);
  return long;
}

/** Maps each variable to the one that stands for its group. */
function group(body: Block, parameters: readonly Variable[]): (variable: Variable) => Variable {
  const ownSpans = liveSpans(body);
  const groupSpans = new Map<Variable, Span[]>();
  const spansOf = (leader: Variable) => groupSpans.get(leader) ?? ownSpans(leader);
  const leaders = new Map<Variable, Variable>();

  function leaderOf(variable: Variable): Variable {
    if (!leaders.has(variable)) return variable;
    const path: Variable[] = [];
    let leader = variable;
    for (let next = leaders.get(leader); next; next = leaders.get(leader)) {
      path.push(leader);
      leader = next;
    }
    for (const member of path) leaders.set(member, leader);
    return leader;
  }

  for (const pair of candidates(body, parameters)) {
    const earlier = leaderOf(pair[0]);
    const later = leaderOf(pair[1]);
    if (earlier === later || ![earlier, later].every(holdsValues)) continue;
    if (typeKey(earlier.type) !== typeKey(later.type)) continue;
    if (earlier.hint !== undefined && earlier.hint !== later.hint && !pair[2]) continue;
    const [leader, member] = earlier.role === 'parameter' ? [earlier, later] : [later, earlier];
    const united = member.role === 'local' && uniteSpans(spansOf(leader), spansOf(member));
    if (!united) continue;
    leaders.set(member, leader);
    groupSpans.set(leader, united);
  }
  return leaderOf;
}

const isSelfCopy = (statement: Statement) =>
  statement.kind === 'assign' && statement.value.kind === 'variable' && statement.value.variable === statement.target;

/** Orders simultaneous assignments so that none overwrites what another still reads. */
function sequence(moves: readonly Assign[]): Statement[] {
  const sources = (move: Assign) => new Set(readsOf(move).filter((variable) => variable !== move.target));
  const readers = new Map<Variable, number>();
  for (const move of moves) for (const source of sources(move)) readers.set(source, (readers.get(source) ?? 0) + 1);
  const waiting = new Map(moves.map((move) => [move.target, move]));
  const ready = moves.filter(({ target }) => !readers.get(target));
  const ordered: Statement[] = [];
  const deferred: Statement[] = [];

  for (let i = 0; waiting.size; i++) {
    const isCycle = i >= ready.length;
    const [blocked] = isCycle ? waiting.values() : [];
    if (blocked) ready.push(blocked);
    const move = at(ready, i);
    waiting.delete(move.target);
    if (isCycle) {
      const { hint, type } = move.target;
      const held = newVariable(hint && `next_${hint}`, type, 'local');
      ordered.push(assign(held, move.value));
      deferred.push(assign(move.target, read(held)));
    } else {
      ordered.push(move);
    }
    for (const source of sources(move)) {
      readers.set(source, (readers.get(source) ?? 0) - 1);
      const freed = readers.get(source) === 0 ? waiting.get(source) : undefined;
      if (freed) ready.push(freed);
    }
  }
  return ordered.concat(deferred);
}

/** Merges the versions of a source variable wherever their lives do not overlap, and orders the copies that remain. */
export function coalesce(body: Block, parameters: readonly Variable[]): Block {
  const leaderOf = group(body, parameters);
  function renameIn(expr: Expr): Expr {
    if ('variable' in expr) {
      const variable = leaderOf(expr.variable);
      if (variable === expr.variable) return expr;
      return expr.kind === 'variable' ? read(variable) : { ...expr, variable };
    }
    const operands = mapShared(expr.operands, renameIn);
    return withOperands(expr, operands);
  }

  const isMerged = (variable: Variable) => leaderOf(variable) !== variable;
  const rename = (expr: Expr) => (variablesIn(expr).some(isMerged) ? renameIn(expr) : expr);

  function renamed(original: Statement): Statement {
    const statement = mapExpressions(original, rename);
    if (statement.kind === 'loop') return { ...statement, results: statement.results.map(leaderOf) };
    if (!('target' in statement) || !isMerged(statement.target)) return statement;
    const target = leaderOf(statement.target);
    return statement.kind === 'assign' ? assign(target, statement.value, statement.location) : { ...statement, target };
  }

  return rewriteBlocks(body, (block) => {
    const statements: Statement[] = [];
    for (const original of block) {
      const statement = renamed(original);
      if (statement.kind !== 'parallel') statements.push(statement);
      else for (const move of sequence(statement.moves.filter((each) => each.kind === 'assign'))) statements.push(move);
    }
    return statements.filter((statement) => !isSelfCopy(statement));
  });
}
