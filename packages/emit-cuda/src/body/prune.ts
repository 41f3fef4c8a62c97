import { first } from '../expressions';
import {
  expressionsOf,
  forEachStatement,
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

/** Removes what nothing observes, so that no variable is left unused or only set. */
export function prune(body: Block): Block {
  const parents = new Map<Statement, Statement>();
  const writers = new Map<Variable, Statement[]>();
  const pending: Statement[] = [];
  forEachStatement(body, (statement, parent) => {
    if (parent) parents.set(statement, parent);
    const variable = beneficiary(statement);
    if (variable && !writers.get(variable)?.push(statement)) writers.set(variable, [statement]);
    const isRoot = !variable && ['assign', 'store', 'jump'].includes(statement.kind);
    if (isRoot || expressionsOf(statement).some(hasEffect)) pending.push(statement);
  });

  const live = new Set<Statement>();
  const needed = new Set<Variable>();
  for (let statement = pending.pop(); statement; statement = pending.pop()) {
    if (live.has(statement)) continue;
    live.add(statement);
    const parent = parents.get(statement);
    if (parent) pending.push(parent);
    for (const variable of variablesIn(...expressionsOf(statement))) {
      if (needed.has(variable)) continue;
      needed.add(variable);
      for (const writer of writers.get(variable) ?? []) pending.push(writer);
    }
  }

  const sweep = (block: Block): Block =>
    block
      .filter((statement) => live.has(statement))
      .map((statement) => {
        const isUnread =
          statement.kind === 'assign' && statement.target.role !== 'fixed' && !needed.has(statement.target);
        return isUnread ? { kind: 'evaluate', value: statement.value } : mapBlocks(statement, sweep);
      });
  return sweep(body);
}
