import {
  countReads,
  hasEffect,
  mapExpressions,
  readsMemory,
  readsOf,
  rewriteBlocks,
  someNode,
  variablesIn,
  writesOf,
  type Assign,
  type Block,
  type Expr,
  type Statement,
  type Variable,
} from '../syntax';

/** How many statements an assignment may be moved past. */
const REACH = 32;

/** The statements that it is safe to reason across: they hold no others, and leave memory alone. */
const isPlain = (statement: Statement): statement is Assign =>
  statement.kind === 'assign' && !hasEffect(statement.value);

/** Where a new version of a variable can be assigned so that the old one is dead by then. */
function latestPlace(block: Block, index: number, update: Assign): number {
  const usesMemory = readsMemory(update.value);
  let place = index;
  for (let i = index + 1; i < Math.min(block.length, index + REACH); i++) {
    const later = block[i];
    if (later?.kind !== 'assign' && later?.kind !== 'store') break;
    const reads = readsOf(later);
    if (reads.includes(update.target) || (usesMemory && !isPlain(later))) break;
    if (reads.some(({ hint }) => hint === update.target.hint)) place = i;
  }
  return place;
}

/** Moves `x = x * k` after `x_d = x_d * k + x * k_d`, so that both versions of `x` can share a variable. */
function delayUpdates(block: Block, isReused: (hint: string | undefined) => boolean): Block {
  const statements = [...block];
  for (let i = statements.length - 2; i >= 0; i--) {
    const update = statements[i];
    if (!update || !isPlain(update) || !isReused(update.target.hint) || update.target.role !== 'local') continue;
    const place = latestPlace(statements, i, update);
    statements.copyWithin(i, i + 1, place + 1)[place] = update;
  }
  return statements;
}

const isLazy = (expr: Expr) =>
  expr.kind === 'conditional' || (expr.kind === 'infix' && (expr.operator === '&&' || expr.operator === '||'));

/** `t = shuffle(v); v = v + t;` can be `v = v + shuffle(v);` where nothing else in it could notice the order. */
const feedsUpdate = ({ target, value }: Assign, next: Statement) =>
  target.hint === undefined &&
  hasEffect(value) &&
  next.kind === 'assign' &&
  !readsMemory(next.value) &&
  !someNode(next.value, isLazy);

/** A local that only carries a value to the reference parameter of the same name. */
const feedsNamesake = ({ target, value }: Assign, next: Statement) =>
  next.kind === 'store' &&
  !hasEffect(value) &&
  next.value.kind === 'variable' &&
  next.pointer.kind === 'address' &&
  variablesIn(next.pointer).some(({ hint }) => hint === target.hint);

/** Moves a value that only the next statement reads into that statement, where a variable would add nothing. */
function fuseNeighbours(block: Block, reads: ReadonlyMap<Variable, number>): Block {
  const fused: Statement[] = [];
  for (const statement of block) {
    const previous = fused.at(-1);
    const fuses =
      previous?.kind === 'assign' &&
      (feedsUpdate(previous, statement) || feedsNamesake(previous, statement)) &&
      reads.get(previous.target) === 1 &&
      readsOf(statement).includes(previous.target) &&
      writesOf(previous).length === 1;
    if (!fuses) {
      fused.push(statement);
      continue;
    }
    const replace = (expr: Expr): Expr =>
      expr.kind === 'variable' && expr.variable === previous.target
        ? previous.value
        : { ...expr, operands: expr.operands.map(replace) };
    fused[fused.length - 1] = mapExpressions(statement, replace);
  }
  return fused;
}

/** Small moves in freshly lowered code, where each variable is assigned once, that save variables. */
export function schedule(body: Block): Block {
  const reads = countReads(body);
  const versions = new Map<string | undefined, number>();
  reads.forEach((_, { hint }) => versions.set(hint, (versions.get(hint) ?? 0) + 1));
  const isReused = (hint: string | undefined) => hint !== undefined && (versions.get(hint) ?? 0) > 1;
  return rewriteBlocks(body, (block) => fuseNeighbours(delayUpdates(block, isReused), reads));
}
