import type { Location, Type } from '@kerngrad/ir';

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

interface Node<Kind extends string> {
  readonly kind: Kind;
  /** The C++ type, qualifiers included. */
  readonly type: Type;
  readonly operands: readonly Expr[];
}

/** Addresses stay in pointer form, as in the IR; the printer turns them into `a[i].x`. */
export type Expr =
  | (Node<'variable'> & { readonly variable: Variable })
  /** A variable that the enclosing call writes. */
  | (Node<'output'> & { readonly variable: Variable; readonly alsoRead: boolean })
  | (Node<'atom'> & { readonly text: string })
  | (Node<'prefix' | 'infix'> & { readonly operator: string })
  | (Node<'member'> & { readonly field: string })
  | (Node<'call'> & { readonly callee: string; readonly effect: boolean })
  | Node<'conditional' | 'cast' | 'address' | 'offset' | 'element' | 'load'>;

export interface Assign {
  readonly kind: 'assign';
  readonly target: Variable;
  readonly value: Expr;
  readonly declares?: boolean;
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
  /** Before the condition: on every trip in a `while`, once in a `for`. */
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
  readonly target: Variable;
  readonly shared?: boolean;
  readonly zeroed?: boolean | undefined;
}

export type Statement = { readonly location?: Location } & (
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

export const assign = (target: Variable, value: Expr): Assign => ({ kind: 'assign', target, value });
export const when = (condition: Expr, then: Block): If => ({ kind: 'if', condition, then, otherwise: [], results: [] });

export const holdsValues = ({ role }: Variable): boolean => role === 'local' || role === 'parameter';

export function expressionsOf(statement: Statement): readonly Expr[] {
  if (statement.kind === 'store') return [statement.pointer, statement.value];
  if ('condition' in statement) return [statement.condition];
  return 'value' in statement && statement.value ? [statement.value] : [];
}

export function blocksOf(statement: Statement): readonly Block[] {
  if (statement.kind === 'if') return [statement.then, statement.otherwise];
  if (statement.kind === 'loop') return [statement.head, statement.body, statement.step];
  return statement.kind === 'parallel' ? [statement.moves] : [];
}

export function mapExpressions(statement: Statement, change: (expr: Expr) => Expr): Statement {
  if (statement.kind === 'store') {
    return { ...statement, pointer: change(statement.pointer), value: change(statement.value) };
  }
  if ('condition' in statement) return { ...statement, condition: change(statement.condition) };
  if (!('value' in statement) || !statement.value) return statement;
  const value = change(statement.value);
  return value === statement.value ? statement : { ...statement, value };
}

export function mapBlocks(statement: Statement, change: (block: Block) => Block): Statement {
  if (statement.kind === 'if') {
    return { ...statement, then: change(statement.then), otherwise: change(statement.otherwise) };
  }
  if (statement.kind === 'loop') {
    return { ...statement, head: change(statement.head), body: change(statement.body), step: change(statement.step) };
  }
  return statement.kind === 'parallel' ? { ...statement, moves: change(statement.moves) } : statement;
}

/** Rewrites every block, innermost first. */
export const rewriteBlocks = (block: Block, change: (block: Block) => Block): Block =>
  change(block.map((statement) => mapBlocks(statement, (inner) => rewriteBlocks(inner, change))));

export function forEachStatement(
  block: Block,
  visit: (statement: Statement, parent: Statement | undefined) => void,
  parent?: Statement,
): void {
  for (const statement of block) {
    visit(statement, parent);
    for (const inner of blocksOf(statement)) forEachStatement(inner, visit, statement);
  }
}

export const someNode = (expr: Expr, test: (node: Expr) => boolean): boolean =>
  test(expr) || expr.operands.some((operand) => someNode(operand, test));

type Reference = Extract<Expr, { readonly variable: Variable }>;

function collect(exprs: readonly Expr[], wanted: (reference: Reference) => boolean, found: Variable[]): Variable[] {
  for (const expr of exprs) {
    if (expr.kind !== 'variable' && expr.kind !== 'output') collect(expr.operands, wanted, found);
    else if (wanted(expr)) found.push(expr.variable);
  }
  return found;
}

const isAny = () => true;
const isRead = (reference: Reference) => reference.kind === 'variable' || reference.alsoRead;
const isWritten = ({ kind }: Reference) => kind === 'output';

export const variablesIn = (...exprs: readonly Expr[]): Variable[] => collect(exprs, isAny, []);

// What a statement itself reads, writes and names, not counting the statements inside it.

export const readsOf = (statement: Statement): Variable[] => collect(expressionsOf(statement), isRead, []);

export const writesOf = (statement: Statement): Variable[] =>
  collect(expressionsOf(statement), isWritten, statement.kind === 'assign' ? [statement.target] : []);

export const mentionsOf = (statement: Statement): Variable[] =>
  collect(expressionsOf(statement), isAny, 'target' in statement ? [statement.target] : []);

export const isVolatile = ({ type }: { readonly type: Type }): boolean =>
  type.kind === 'pointer' && type.volatile === true;

export const hasEffect = (expr: Expr): boolean =>
  someNode(expr, (node) =>
    node.kind === 'call' ? node.effect : node.kind === 'load' && node.operands.some(isVolatile),
  );

export const readsMemory = (expr: Expr): boolean => someNode(expr, ({ kind }) => kind === 'load' || kind === 'call');

export function countReads(body: Block): Map<Variable, number> {
  const reads = new Map<Variable, number>();
  forEachStatement(body, (statement) => {
    for (const variable of readsOf(statement)) reads.set(variable, (reads.get(variable) ?? 0) + 1);
  });
  return reads;
}
