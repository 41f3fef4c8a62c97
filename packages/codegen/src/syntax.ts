import { at, mapShared, sameItems, type Func, type Location, type Type } from '@kerngrad/ir';

/** A C++ variable, identified by object identity. It gets its name when it is printed. */
export interface Variable {
  readonly hint: string | undefined;
  readonly type: Type;
  /**
   * A `local` or a `parameter` holds SSA values and may be merged with others. An `object` is allocated memory. A
   * `fixed` variable is a parameter that must stay itself, such as a reference.
   */
  readonly role: 'local' | 'parameter' | 'object' | 'fixed';
}

export const newVariable = (hint: string | undefined, type: Type, role: Variable['role']): Variable => ({
  hint,
  type,
  role,
});

interface Node<Kind extends string> {
  readonly kind: Kind;
  /** The C++ type, qualifiers included. */
  readonly type: Type;
  readonly operands: readonly Expr[];
  /** The cache of `summaryOf`. A changed copy of the node inherits a stale one. */
  summary?: Summary;
}

/** What an expression holds at any depth. */
interface Summary {
  readonly of: Expr;
  readonly reads: readonly Variable[];
  readonly writes: readonly Variable[];
  readonly mentions: readonly Variable[];
  readonly hasEffect: boolean;
  readonly readsMemory: boolean;
}

/** Addresses stay in pointer form, as in the IR; the printer turns them into `a[i].x`. */
export type Expr =
  | (Node<'variable'> & { readonly variable: Variable })
  /** A variable that the enclosing call writes. */
  | (Node<'output'> & { readonly variable: Variable; readonly alsoRead: boolean })
  | (Node<'atom'> & { readonly text: string })
  | (Node<'prefix' | 'infix'> & { readonly operator: string })
  | (Node<'member'> & { readonly field: string })
  | (Node<'call'> & {
      readonly callee: string;
      readonly effect: boolean;
      /** For a function of the module: that, and its own name for each operand. */
      readonly target?: Func;
      readonly parameters?: readonly (string | undefined)[];
    })
  | Node<'conditional' | 'cast' | 'address' | 'offset' | 'element' | 'load'>;

export interface Assign {
  readonly kind: 'assign';
  readonly target: Variable;
  readonly value: Expr;
  readonly declares: boolean;
  readonly location: Location | undefined;
}

export interface If {
  readonly kind: 'if';
  readonly condition: Expr;
  readonly then: Block;
  readonly otherwise: Block;
  /** The variables that the branches assign as their last step. */
  readonly results: readonly Variable[];
}

export interface Loop {
  readonly kind: 'loop';
  readonly form: 'while' | 'do' | 'for';
  /** Before the condition: on every iteration in a `while`, once in a `for`. */
  readonly head: Block;
  readonly condition: Expr;
  readonly body: Block;
  readonly step: Block;
  readonly carried: readonly Variable[];
  /** The carried variables that are read after the loop. Nothing else that it assigns is. */
  readonly results: readonly Variable[];
  readonly unroll: number | true | undefined;
}

export interface Jump {
  readonly kind: 'jump';
  readonly word: 'break' | 'continue' | 'return';
  readonly value?: Expr | undefined;
}

export interface Declare {
  readonly kind: 'declare';
  readonly alignment?: number | undefined;
  readonly target: Variable;
  readonly shared?: boolean;
  readonly volatile?: boolean;
  readonly zeroed?: boolean | undefined;
}

export type Statement = { readonly location?: Location | undefined } & (
  | Assign
  | If
  | Loop
  | Jump
  | Declare
  | { readonly kind: 'store'; readonly pointer: Expr; readonly value: Expr; readonly adds: boolean }
  | { readonly kind: 'evaluate'; readonly value: Expr }
  /** Assignments that all read before any writes. */
  | { readonly kind: 'parallel'; readonly moves: Block }
);

export type Block = readonly Statement[];

export const assign = (target: Variable, value: Expr, location?: Location, declares = false): Assign => ({
  kind: 'assign',
  target,
  value,
  declares,
  location,
});
export const when = (condition: Expr, then: Block): If => ({ kind: 'if', condition, then, otherwise: [], results: [] });

export const holdsValues = ({ role }: Variable): boolean => role === 'local' || role === 'parameter';

const NONE: readonly never[] = [];

export function expressionsOf(statement: Statement): readonly Expr[] {
  if (statement.kind === 'assign') return [statement.value];
  if (statement.kind === 'store') return [statement.pointer, statement.value];
  if ('condition' in statement) return [statement.condition];
  return 'value' in statement && statement.value ? [statement.value] : [];
}

export function blocksOf(statement: Statement): readonly Block[] {
  if (statement.kind === 'if') return [statement.then, statement.otherwise];
  if (statement.kind === 'loop') return [statement.head, statement.body, statement.step];
  return statement.kind === 'parallel' ? [statement.moves] : NONE;
}

// These give the statement or the block itself if nothing in it changes.

export function mapExpressions(statement: Statement, change: (expr: Expr) => Expr): Statement {
  if (statement.kind === 'assign') {
    const value = change(statement.value);
    return value === statement.value
      ? statement
      : assign(statement.target, value, statement.location, statement.declares);
  }
  const before = expressionsOf(statement);
  const after = mapShared(before, change);
  if (after === before) return statement;
  if (statement.kind === 'store') return { ...statement, pointer: at(after, 0), value: at(after, 1) };
  if ('condition' in statement) return { ...statement, condition: at(after, 0) };
  return 'value' in statement ? { ...statement, value: at(after, 0) } : statement;
}

export function mapBlocks(statement: Statement, change: (block: Block) => Block): Statement {
  const before = blocksOf(statement);
  const after = mapShared(before, change);
  if (after === before) return statement;
  if (statement.kind === 'if') return { ...statement, then: at(after, 0), otherwise: at(after, 1) };
  if (statement.kind === 'loop') return { ...statement, head: at(after, 0), body: at(after, 1), step: at(after, 2) };
  return statement.kind === 'parallel' ? { ...statement, moves: at(after, 0) } : statement;
}

/** Rewrites every block, innermost first. */
export function rewriteBlocks(body: Block, change: (block: Block) => Block): Block {
  const inStatement = (statement: Statement) => mapBlocks(statement, inBlock);
  function inBlock(block: Block): Block {
    const changed = change(mapShared(block, inStatement));
    return sameItems(changed, block) ? block : changed;
  }
  return inBlock(body);
}

export function forEachStatement(
  block: Block,
  visit: (statement: Statement, parent: Statement | undefined) => void,
  parent?: Statement,
): void {
  for (const statement of block) {
    visit(statement, parent);
    if (statement.kind !== 'assign') for (const inner of blocksOf(statement)) forEachStatement(inner, visit, statement);
  }
}

export const someNode = (expr: Expr, test: (node: Expr) => boolean): boolean =>
  test(expr) || expr.operands.some((operand) => someNode(operand, test));

export const isVolatile = ({ type }: { readonly type: Type }): boolean =>
  type.kind === 'pointer' && type.volatile === true;

function summarize(of: Expr): Summary {
  const mentions: Variable[] = [];
  let reads = mentions;
  let writes: readonly Variable[] = NONE;
  let hasEffect = false;
  let readsMemory = false;
  (function visit(expr: Expr): void {
    if (expr.kind === 'variable' || expr.kind === 'output') {
      if (expr.kind === 'output') [reads, writes] = [[...reads], [...writes, expr.variable]];
      if (reads !== mentions && (expr.kind === 'variable' || expr.alsoRead)) reads.push(expr.variable);
      return void mentions.push(expr.variable);
    }
    if (expr.kind === 'call' || expr.kind === 'load') {
      readsMemory = true;
      hasEffect ||= expr.kind === 'call' ? expr.effect : expr.operands.some(isVolatile);
    }
    expr.operands.forEach(visit);
  })(of);
  return { of, reads, writes, mentions, hasEffect, readsMemory };
}

const summaryOf = (expr: Expr): Summary =>
  expr.summary?.of === expr ? expr.summary : (expr.summary = summarize(expr));

export const variablesIn = (expr: Expr): readonly Variable[] => summaryOf(expr).mentions;
export const hasEffect = (expr: Expr): boolean => summaryOf(expr).hasEffect;
export const readsMemory = (expr: Expr): boolean => summaryOf(expr).readsMemory;

// What a statement itself reads, writes and names, not counting the statements inside it.

export const readsOf = (statement: Statement): readonly Variable[] =>
  statement.kind === 'assign'
    ? summaryOf(statement.value).reads
    : expressionsOf(statement).flatMap((expr) => summaryOf(expr).reads);

export const writesOf = (statement: Statement): readonly Variable[] =>
  statement.kind === 'assign'
    ? [statement.target, ...summaryOf(statement.value).writes]
    : expressionsOf(statement).flatMap((expr) => summaryOf(expr).writes);

export function mentionsOf(statement: Statement): readonly Variable[] {
  if (statement.kind === 'assign') return [statement.target, ...variablesIn(statement.value)];
  return statement.kind === 'declare' ? [statement.target] : expressionsOf(statement).flatMap(variablesIn);
}

export function countReads(body: Block): Map<Variable, number> {
  const reads = new Map<Variable, number>();
  const count = (variable: Variable) => reads.set(variable, (reads.get(variable) ?? 0) + 1);
  forEachStatement(body, (statement) => readsOf(statement).forEach(count));
  return reads;
}
