import { isFloat } from '@kerngrad/ir';
import { choose, first, isOperator, logical, not, truthOf } from '../expressions';
import {
  blocksOf,
  countReads,
  forEachStatement,
  hasEffect,
  holdsValues,
  mapBlocks,
  mentionsOf,
  readsMemory,
  readsOf,
  rewriteBlocks,
  someNode,
  variablesIn,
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
import { typeKey } from '../text/types';
import type { Restrictions } from './dialect';

/** How far an assignment is moved to join a `for` head. */
const REACH = 64;
/** A trailing `if` with at least this many statements reads better as a guard. */
const LONG_BRANCH = 4;

const jumps = (block: Block) => block.at(-1)?.kind === 'jump';

/** `flag = test; if (flag)` becomes `if (test)` where nothing else reads the flag. */
export function fuseConditions(body: Block): Block {
  let reads: ReadonlyMap<Variable, number> | undefined;
  return rewriteBlocks(body, (block) => {
    const fused: Statement[] = [];
    for (const statement of block) {
      const previous = fused.at(-1);
      if (statement.kind === 'if' && previous?.kind === 'assign' && holdsValues(previous.target)) {
        const negated = isOperator(statement.condition, 'prefix', '!');
        const flag = negated ? first(statement.condition) : statement.condition;
        if (
          flag.kind === 'variable' &&
          flag.variable === previous.target &&
          (reads ??= countReads(body)).get(flag.variable) === 1
        ) {
          fused[fused.length - 1] = { ...statement, condition: negated ? not(previous.value) : previous.value };
          continue;
        }
      }
      fused.push(statement);
    }
    return fused;
  });
}

/** Whether the block assigns the variable before it can read it or jump. */
function assignsFirst(block: Block, variable: Variable): boolean {
  let seen = false;
  for (const statement of block) {
    if (statement.kind === 'assign' && statement.target === variable) return !readsOf(statement).includes(variable);
    forEachStatement([statement], (inner) => (seen ||= inner.kind === 'jump' || mentionsOf(inner).includes(variable)));
    if (seen) break;
  }
  return false;
}

/** An `else` that only assigns constants becomes the branch of a `?:`, or goes before the `if`. */
function withoutDefaults(statement: If, { choosesEagerly }: Restrictions): Block | undefined {
  const { condition, then, otherwise } = statement;
  const defaults = otherwise.filter(
    (each) => each.kind === 'assign' && each.value.kind === 'atom' && holdsValues(each.target),
  );
  if (!defaults.length || defaults.length < otherwise.length || defaults.length > REACH) return undefined;
  const [only, ...others] = then;
  const [fallback] = defaults;
  if (only?.kind === 'assign' && fallback?.kind === 'assign' && others.length + defaults.length === 1) {
    const fits =
      only.target === fallback.target &&
      only.value.kind !== 'conditional' &&
      !(choosesEagerly && readsMemory(only.value)) &&
      typeKey(only.value.type) === typeKey(fallback.value.type);
    if (fits) return [{ ...only, value: choose(condition, only.value, fallback.value) }];
  }
  const isFree = (variable: Variable) => !variablesIn(condition).includes(variable) && assignsFirst(then, variable);
  return defaults.flatMap(writesOf).every(isFree) ? [...defaults, { ...statement, otherwise: [] }] : undefined;
}

/** Drops an `else` after a jump and an empty first branch, and joins an `if` that only holds another. */
function flattenIf(statement: If, restrictions: Restrictions): Block {
  const { condition, then, otherwise } = statement;
  const isShorterExit = jumps(otherwise) && (!jumps(then) || otherwise.length < then.length);
  if (isShorterExit || (!then.length && otherwise.length)) {
    return flattenIf({ ...statement, condition: not(condition), then: otherwise, otherwise: then }, restrictions);
  }
  if (jumps(then)) return [{ ...statement, otherwise: [] }, ...otherwise];
  const defaulted = withoutDefaults(statement, restrictions);
  if (defaulted) return defaulted;
  const isChain = otherwise.length === 1 && otherwise[0]?.kind === 'if';
  if (isOperator(condition, 'prefix', '!') && otherwise.length && !isChain) {
    return [{ ...statement, condition: first(condition), then: otherwise, otherwise: then }];
  }
  const [only, ...others] = then;
  const joins = only?.kind === 'if' && !others.length && !otherwise.length && !only.otherwise.length;
  const isJoined = (expr: Expr) => isOperator(expr, 'infix', '&&');
  return [
    joins && !isJoined(only.condition) ? { ...only, condition: logical('&&', condition, only.condition) } : statement,
  ];
}

/** Whether the assignment could run after `later` instead of before them. */
function commutes(move: Assign, later: Block): boolean {
  if (hasEffect(move.value)) return false;
  const sources = variablesIn(move.value);

  let free = true;
  forEachStatement(later, (statement) => {
    const isPlain = statement.kind === 'declare' || (statement.kind === 'assign' && !hasEffect(statement.value));
    if (statement.kind === 'jump' || (readsMemory(move.value) && !isPlain)) free = false;
    if (mentionsOf(statement).includes(move.target)) free = false;
    if (writesOf(statement).some((variable) => sources.includes(variable))) free = false;
  });
  return free;
}

/** Takes out the last assignment that `wanted` accepts and that could as well end the block. */
function takeLast(block: Statement[], wanted: (move: Assign) => boolean): Assign | undefined {
  for (let i = block.length - 1; i >= Math.max(0, block.length - REACH); i--) {
    const statement = block[i];
    if (!statement || blocksOf(statement).length) return undefined;
    if (statement.kind === 'assign' && wanted(statement) && commutes(statement, block.slice(i + 1))) {
      block.splice(i, 1);
      return statement;
    }
  }
  return undefined;
}

/** An object may be declared in the loop's body, where the head cannot see it. */
const fitsInHead = (expr: Expr) => variablesIn(expr).every(({ role }) => role !== 'object');

/** Gives a loop its `for` or `do` form. A `for` takes its start from the statements `before` it. */
function shapeLoop(loop: Loop, before: Statement[]): Loop {
  const last = loop.body.at(-1);
  if (truthOf(loop.condition) === true && last?.kind === 'if' && !last.otherwise.length && fitsInHead(last.condition)) {
    const [only] = last.then;
    if (only?.kind === 'jump' && only.word === 'break') {
      return { ...loop, form: 'do', condition: not(last.condition), body: loop.body.slice(0, -1) };
    }
  }
  const tested = variablesIn(loop.condition);
  const body = [...loop.body];
  const isStep = ({ target, value }: Assign) =>
    tested.includes(target) &&
    variablesIn(value).includes(target) &&
    fitsInHead(value) &&
    (!isFloat(target.type) || body.length > 1) &&
    value.operands.every((operand) => !someNode(operand, ({ kind }) => kind === 'call' || kind === 'conditional')) &&
    value.kind !== 'conditional';
  const step = takeLast(body, (move) => isStep(move) && !isFloat(move.target.type)) ?? takeLast(body, isStep);
  if (!step) return loop;
  const start = takeLast(before, ({ target }) => target === step.target);
  return { ...loop, form: 'for', head: start ? [start] : [], body, step: [step] };
}

/** Turns a long trailing `if (c) { ... }` into `if (!c) exit; ...`. */
function guard(block: Block, word: Jump['word']): Block {
  const guarded = [...block];
  for (let last = guarded.at(-1); last; last = guarded.at(-1)) {
    if (last.kind === 'jump' && last.word === word && !last.value) guarded.pop();
    else if (last.kind === 'if' && !last.otherwise.length && !jumps(last.then) && isLong(last.then)) {
      guarded[guarded.length - 1] = { ...last, condition: not(last.condition), then: [{ kind: 'jump', word }] };
      for (const statement of last.then) guarded.push(statement);
    } else break;
  }
  return guarded;
}

const isLong = (block: Block) =>
  block.length >= LONG_BRANCH || block.flatMap(blocksOf).some((inner) => inner.length >= LONG_BRANCH);

/** Gives control flow the forms that people write. */
export function shapeControlFlow(body: Block, restrictions: Restrictions): Block {
  const guarded = (block: Block, word: Jump['word']) => (restrictions.keepsFlags ? block : guard(block, word));
  const shaped = rewriteBlocks(body, (block) => {
    const statements: Statement[] = [];
    for (const statement of block) {
      if (statement.kind === 'if') for (const each of flattenIf(statement, restrictions)) statements.push(each);
      else if (statement.kind !== 'loop') statements.push(statement);
      else {
        const loop = shapeLoop(statement, statements);
        statements.push(mapBlocks(loop, (inner) => (inner === loop.body ? guarded(inner, 'continue') : inner)));
      }
    }
    return statements;
  });
  return guarded(shaped, 'return');
}
