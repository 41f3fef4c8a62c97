import { at } from '@kerngrad/ir';
import { first } from '../expressions';
import {
  blocksOf,
  expressionsOf,
  hasEffect,
  isVolatile,
  mapBlocks,
  variablesIn,
  type Block,
  type Expr,
  type Statement,
  type Variable,
} from '../syntax';

/** The allocated object that an address lies in, where the expression shows it. */
function objectAt(pointer: Expr): Variable | undefined {
  if (pointer.kind === 'variable') return pointer.variable.role === 'object' ? pointer.variable : undefined;
  return ['address', 'offset', 'element', 'member'].includes(pointer.kind) ? objectAt(first(pointer)) : undefined;
}

/** The variable that must be read somewhere for the statement to matter, if there is one. */
function beneficiary(statement: Statement): Variable | undefined {
  if (statement.kind === 'store') return isVolatile(statement.pointer) ? undefined : objectAt(statement.pointer);
  return 'target' in statement && statement.target.role !== 'fixed' ? statement.target : undefined;
}

interface Entry {
  readonly statement: Statement;
  readonly parent: Entry | undefined;
  /** The statement before it that has the same beneficiary. */
  readonly earlier: Entry | undefined;
  isLive: boolean;
}

const isRoot = ({ kind }: Statement) => kind === 'assign' || kind === 'store' || kind === 'jump';

/** Removes what nothing observes, so that no variable is left unused or only set. */
export function prune(body: Block): Block {
  const entries: Entry[] = [];
  /** The last writer of each variable that is not yet known to be needed. */
  const unread = new Map<Variable, Entry | undefined>();
  const pending: Entry[] = [];
  (function survey(block: Block, parent: Entry | undefined): void {
    for (const statement of block) {
      const variable = beneficiary(statement);
      const entry = { statement, parent, earlier: variable && unread.get(variable), isLive: false };
      entries.push(entry);
      if (variable) unread.set(variable, entry);
      if ((!variable && isRoot(statement)) || expressionsOf(statement).some(hasEffect)) pending.push(entry);
      for (const inner of blocksOf(statement)) survey(inner, entry);
    }
  })(body, undefined);

  function need(variable: Variable): void {
    const last = unread.get(variable);
    if (last) unread.set(variable, undefined);
    for (let writer = last; writer; writer = writer.earlier) pending.push(writer);
  }
  for (let entry = pending.pop(); entry; entry = pending.pop()) {
    if (entry.isLive) continue;
    entry.isLive = true;
    if (entry.parent) pending.push(entry.parent);
    for (const expr of expressionsOf(entry.statement)) variablesIn(expr).forEach(need);
  }

  let position = 0;
  function sweep(block: Block): Block {
    const kept: Statement[] = [];
    for (const original of block) {
      const { isLive } = at(entries, position++);
      const statement = mapBlocks(original, sweep);
      if (!isLive) continue;
      const isUnread = statement.kind === 'assign' && statement.target.role !== 'fixed' && unread.get(statement.target);
      kept.push(isUnread ? { kind: 'evaluate', value: statement.value } : statement);
    }
    return kept;
  }
  return sweep(body);
}
