import { isBool, isFloat, isInteger, type Func, type Type } from '@kerngrad/ir';
import { first, second } from '../expressions';
import {
  expressionsOf,
  forEachStatement,
  someNode,
  variablesIn,
  type Block,
  type Expr,
  type Statement,
  type Variable,
} from '../syntax';
import { bareCallee, createDescriber, operatorOf, withoutCasts } from './suggest-name';

export interface TemporaryNames {
  /** The source's name for a variable, or else one that says what it holds. */
  readonly nameOf: (variable: Variable) => string;
  /** Names for the arguments of each call, which serve where the callee's parameters have none. */
  readonly argumentNames: ReadonlyMap<Func, readonly string[]>;
}

/** What an operand is called, by its operator and its side. */
const ROLES: Readonly<Record<string, readonly [string, string]>> = {
  '+': ['term', 'term'],
  '-': ['term', 'term'],
  '*': ['factor', 'factor'],
  '/': ['numerator', 'denominator'],
};

/** What an operator's result is called. */
const OUTCOMES: Readonly<Record<string, string>> = { '+': 'total', '-': 'difference', '*': 'product', '/': 'quotient' };

const DERIVATIVE = /_([bd]\d*|by)(_|$)/;

const variableIn = (expr: Expr): Variable | undefined => {
  const bare = withoutCasts(expr);
  return 'variable' in bare ? bare.variable : undefined;
};

/** The array that a statement fills, as in `a[k] = ...`. */
function arrayFilledBy(statement: Statement): Variable | undefined {
  if (statement.kind !== 'store' || statement.pointer.kind !== 'element') return undefined;
  const array = first(statement.pointer);
  return array.kind === 'address' ? variableIn(first(array)) : undefined;
}

/** The address that a statement stores or adds to, and the value. */
function writeIn(statement: Statement): readonly [address: Expr, value: Expr] | undefined {
  if (statement.kind === 'store') return [statement.pointer, statement.value];
  if (statement.kind !== 'evaluate' || statement.value.kind !== 'call' || statement.value.target) return undefined;
  const [address, value] = statement.value.operands.slice(-2);
  return address?.type.kind === 'pointer' && value && isFloat(value.type) ? [address, value] : undefined;
}

/** A value from memory is best named after where it was, and not after where it goes. */
function isRead(value: Expr | undefined): boolean {
  if (value?.kind === 'conditional') return isRead(second(value));
  return value?.kind === 'load' || (value?.kind === 'call' && bareCallee(value.callee) === 'take');
}

/** The last resort, which only says what kind of value it is. */
function kindOf(type: Type, value: Expr | undefined): string {
  if (type.kind === 'pointer') return 'address';
  if (type.kind === 'array') return 'values';
  if (!isBool(type)) return isInteger(type) ? 'count' : 'value';
  const has = (test: (node: Expr) => boolean) => value !== undefined && someNode(value, test);
  const isExtent = (node: Expr) => node.kind === 'atom' && /^(block|grid)Dim|is_one_dimensional/.test(node.text);
  const isLocal = (node: Expr) => node.kind === 'variable' && node.variable.role === 'local';
  if (has(isExtent) && !has(isLocal)) return 'launch_fits';
  return has((node) => /^[<>]/.test(operatorOf(node) ?? '') && isInteger(first(node).type)) ? 'in_range' : 'is_taken';
}

/**
 * Names each variable that the source does not. The best name says where the value goes, as `out_i` does. The next best
 * says what it is made of, as in `x_minus_mean`, and the third what it is a part of, as in `drift_factor`.
 */
export function nameTemporaries(body: Block): TemporaryNames {
  const names = new Map<Variable, string>();
  const known = (variable: Variable) => variable.hint ?? names.get(variable);
  const { describe, place, objectAt } = createDescriber(known);
  function offer(variable: Variable | undefined, name: string | undefined): void {
    if (variable && name !== undefined && known(variable) === undefined) names.set(variable, name);
  }

  const statements: Statement[] = [];
  const calls: (Expr & { readonly kind: 'call' })[] = [];
  /** What each temporary is first given, apart from constants, and the temporaries that are given more. */
  const values = new Map<Variable, Expr>();
  const mixed = new Set<Variable>();
  const derivatives = new Set<Variable>();
  const isDerivative = (variable: Variable) => derivatives.has(variable) || DERIVATIVE.test(variable.hint ?? '');
  function findCalls(expr: Expr): void {
    if (expr.kind === 'call' && expr.target) calls.push(expr);
    expr.operands.forEach(findCalls);
  }
  forEachStatement(body, (statement) => {
    statements.push(statement);
    expressionsOf(statement).forEach(findCalls);
    const target = statement.kind === 'assign' ? statement.target : arrayFilledBy(statement);
    const value = 'value' in statement ? statement.value : undefined;
    if (!target || !value || target.hint !== undefined || value.kind === 'atom') return;
    if (variablesIn(value).some(isDerivative)) derivatives.add(target);
    if (values.has(target)) mixed.add(target);
    else values.set(target, value);
  });

  function nameByDestination(statement: Statement): void {
    const write = writeIn(statement);
    const source = write && variableIn(write[1].kind === 'conditional' ? second(write[1]) : write[1]);
    const isSaved = write && /_(tape|checkpoint)$/.test(objectAt(write[0]) ?? '');
    if (write && source && !isSaved && !isRead(values.get(source))) offer(source, place(write[0]));
    if (statement.kind === 'assign') offer(variableIn(statement.value), statement.target.hint);
  }

  function nameByContent(statement: Statement): void {
    const target = statement.kind === 'assign' ? statement.target : arrayFilledBy(statement);
    const value = target && known(target) === undefined && !mixed.has(target) ? values.get(target) : undefined;
    if (value) offer(target, describe(value));
  }

  function partName(variable: Variable, whole: string, role: string): string {
    const value = values.get(variable);
    const bare = value && withoutCasts(value);
    const operator = bare && operatorOf(bare);
    if (bare?.kind === 'call' && operator === undefined) return `${bareCallee(bare.callee)}_result`;
    // A primal value is no part of a derivative's name.
    const isMisleading = DERIVATIVE.test(whole) && !derivatives.has(variable);
    return (isMisleading ? OUTCOMES[operator ?? ''] : undefined) ?? `${whole}_${role}`;
  }

  /** For a temporary that is named as a part, the whole. Its own parts are named after that too. */
  const wholes = new Map<Variable, string>();
  function nameParts(expr: Expr, whole: string | undefined, role: string): void {
    if ('variable' in expr && whole !== undefined && !isBool(expr.type)) {
      const { variable } = expr;
      // Statements come last to first, so the first use has the last word.
      if (known(variable) !== undefined && !wholes.has(variable)) return;
      wholes.set(variable, whole);
      names.set(variable, partName(variable, whole, role));
    }
    if (expr.kind === 'offset' || expr.kind === 'element') {
      nameParts(first(expr), whole, role);
      return nameParts(second(expr), objectAt(expr) ?? whole, 'index');
    }
    const roles = role === 'index' ? undefined : ROLES[operatorOf(expr) ?? ''];
    const isArgument = expr.kind === 'call' && !roles;
    expr.operands.forEach((operand, i) => nameParts(operand, whole, roles?.[i] ?? (isArgument ? 'argument' : role)));
  }

  function nameByRole(statement: Statement): void {
    const target = statement.kind === 'assign' ? statement.target : arrayFilledBy(statement);
    const write = writeIn(statement);
    const whole = target ? (wholes.get(target) ?? known(target)) : write && place(write[0]);
    const isReturn = statement.kind === 'jump';
    if (write) {
      if (!target) nameParts(write[0], whole, 'address');
      nameParts(write[1], whole, 'term');
    } else for (const expr of expressionsOf(statement)) nameParts(expr, isReturn ? 'result' : whole, 'term');
  }

  statements.forEach(nameByDestination);
  statements.forEach(nameByContent);
  for (const { operands, parameters } of calls) operands.forEach((each, i) => offer(variableIn(each), parameters?.[i]));
  statements.toReversed().forEach(nameByRole);
  // Tests can be described now that what they compare has names.
  statements.forEach(nameByContent);

  const nameOf = (variable: Variable) => known(variable) ?? kindOf(variable.type, values.get(variable));
  const nameArgument = (expr: Expr) =>
    expr.kind === 'variable' ? nameOf(expr.variable) : (describe(expr) ?? kindOf(expr.type, expr));
  const argumentNames = new Map<Func, string[]>();
  for (const { target, operands } of calls) if (target?.cold) argumentNames.set(target, operands.map(nameArgument));
  return { nameOf, argumentNames };
}
