// Constructors that simplify nothing but constants.
import { Polynomial } from '@kerngrad/analysis';
import {
  BOOL,
  LONG_LONG,
  MAX_BLOCK_ON_ANY_TARGET,
  applyOperator,
  at,
  constant,
  isBool,
  isFloat,
  isInteger,
  isSigned,
  sizeOf,
  typeName,
} from '@kerngrad/ir';
import type { BinaryOperator, Constant, Location, OpSpec, Type } from '@kerngrad/ir';
import { ANY_VALUE } from './graph';
import type {
  Apply,
  Axis,
  Expr,
  Graph,
  Input,
  InputSource,
  Literal,
  Load,
  Placeholder,
  Range,
  Reduce,
  Reducer,
  Source,
  Sum,
} from './graph';

/** The type in which exact integers are computed. */
export const EXACT = LONG_LONG;

export const NOWHERE: Location = { file: '', line: 0, column: 0 };

/** The values that a type holds. Those of 64 bits that have no sign may read as negative when taken as `EXACT`. */
export function rangeOfType(type: Type): Range {
  if (isBool(type)) return [0, 1];
  if (!isInteger(type) || sizeOf(type) === 8) return ANY_VALUE;
  const count = 2 ** (8 * sizeOf(type));
  return isSigned(type) ? [-count / 2, count / 2 - 1] : [0, count - 1];
}

export function literal(graph: Graph, given: Type, raw: Constant['value']): Literal {
  const type = isInteger(given) ? EXACT : given;
  const { value } = constant(type, constant(given, raw).value);
  const key = `${typeName(type)} ${Object.is(value, -0) ? '-0' : value}`;
  const range: Range = isFloat(type) ? ANY_VALUE : [Number(value), Number(value)];
  return graph.intern<Literal>(key, { kind: 'literal', type, value, operands: [], range });
}

export const integer = (graph: Graph, value: number | bigint): Literal => literal(graph, EXACT, value);
export const truth = (graph: Graph, value: boolean): Literal => literal(graph, BOOL, value);

export const isLiteral = (expr: Expr, value: number | boolean): boolean =>
  expr.kind === 'literal' && Number(expr.value) === Number(value);

const SOURCE_SUFFIXES = { argument: '', seed: '_seed', gradient: '_grad' };

export const nameOfSource = (source: Source): string =>
  'parameter' in source ? source.parameter.name + SOURCE_SUFFIXES[source.kind] : source.name;

export function nameOfInput(source: InputSource): string {
  switch (source.kind) {
    case 'argument':
      return [source.parameter.name, ...source.path].join('_');
    case 'present':
      return `has_${source.parameter.name}`;
    case 'length':
      return `${source.parameter.name}_length`;
    case 'address':
      return `${nameOfSource(source.of)}_address`;
    case 'choice':
      return source.name;
    case 'extent':
      return `${source.variable === 'blockDim' ? 'block' : 'grid'}_${source.dimension}`;
  }
}

function rangeOfInput(source: InputSource, type: Type): Range {
  if (source.kind === 'extent') return [1, source.variable === 'blockDim' ? MAX_BLOCK_ON_ANY_TARGET : 2 ** 31 - 1];
  if (source.kind === 'choice') return [1, Infinity];
  return source.kind === 'length' || source.kind === 'address' ? [0, Infinity] : rangeOfType(type);
}

export function input(graph: Graph, source: InputSource, type: Type = EXACT): Input {
  const part = source.kind === 'argument' ? source.path.join() : source.kind === 'address' ? source.of.kind : '';
  const key = `${source.kind} ${nameOfInput(source)} ${part}`;
  return graph.intern<Input>(key, { kind: 'input', source, type, operands: [], range: rangeOfInput(source, type) });
}

/** A new one at each call. */
export const placeholder = (graph: Graph, type: Type, description: string, location: Location): Placeholder =>
  graph.intern<Placeholder>(String(graph.size), {
    kind: 'placeholder',
    type,
    description,
    location,
    operands: [],
    range: rangeOfType(type),
  });

export const axis = (label: string, extent: Expr, origin?: Expr): Axis =>
  extent.graph.intern<Axis>(`${label} ${origin?.id}`, {
    kind: 'axis',
    label,
    origin,
    type: EXACT,
    operands: [extent],
    range: [0, extent.range[1] - 1],
  });

export const extentOf = (along: Axis): Expr => at(along.operands, 0);
export const originOf = (along: Axis): Expr => along.origin ?? along;

export const load = (source: Source, type: Type, index: Expr, condition: Expr, location: Location): Load =>
  index.graph.intern<Load>(`${source.kind} ${nameOfSource(source)} ${typeName(type)}`, {
    kind: 'load',
    source,
    type,
    location,
    operands: [index, condition],
    range: rangeOfType(type),
  });

export const reduce = (reducer: Reducer, type: Type, term: Expr, along: Axis, location: Location): Reduce =>
  term.graph.intern<Reduce>(`${reducer} ${typeName(type)}`, {
    kind: 'reduce',
    reducer,
    type,
    location,
    operands: [term, along],
    range: rangeOfType(type),
  });

export const axisOf = (reduction: Reduce): Axis => at(reduction.operands, 1) as Axis;

export function polynomialOf(expr: Expr): Polynomial<Expr> {
  if (expr.kind === 'sum') return expr.polynomial;
  return expr.kind === 'literal' ? Polynomial.constant(BigInt(expr.value)) : Polynomial.variable(expr);
}

function rangeOfProduct(a: Range, b: Range): Range {
  const corners = a.flatMap((x) => b.map((y) => (x === 0 || y === 0 ? 0 : x * y)));
  return [Math.min(...corners), Math.max(...corners)];
}

export function rangeOfPolynomial({ terms }: Polynomial<Expr>): Range {
  const ranges = terms.map(({ coefficient, factors }) =>
    factors.map(({ range }) => range).reduce(rangeOfProduct, [Number(coefficient), Number(coefficient)]),
  );
  return ranges.reduce<Range>((total, [min, max]) => [total[0] + min, total[1] + max], [0, 0]);
}

export function sum(graph: Graph, polynomial: Polynomial<Expr>): Expr {
  const { asConstant, asVariable, key, variables } = polynomial;
  if (asConstant !== undefined) return integer(graph, asConstant);
  const operands = variables.sort((a, b) => a.id - b.id);
  const range = rangeOfPolynomial(polynomial);
  return asVariable ?? graph.intern<Sum>(key, { kind: 'sum', type: EXACT, polynomial, operands, range });
}

const combining =
  (method: 'plus' | 'minus' | 'times') =>
  (a: Expr, b: Expr | number): Expr =>
    sum(a.graph, polynomialOf(a)[method](typeof b === 'number' ? BigInt(b) : polynomialOf(b)));

export const plus = combining('plus');
export const minus = combining('minus');
export const times = combining('times');

export const product = (graph: Graph, factors: readonly Expr[]): Expr => factors.reduce(times, integer(graph, 1));

function rangeOfCalculation(spec: OpSpec, type: Type, operands: readonly Expr[]): Range {
  const [a = ANY_VALUE, b = ANY_VALUE, c = ANY_VALUE] = operands.map(({ range }) => range);
  if (!isInteger(type)) return rangeOfType(type);
  if (spec.kind === 'select') return [Math.min(b[0], c[0]), Math.max(b[1], c[1])];
  if (spec.kind === 'convert' && isBool(at(operands, 0).type)) return a;
  if (spec.kind === 'primitive' && spec.name === 'min') return [Math.min(a[0], b[0]), Math.min(a[1], b[1])];
  if (spec.kind === 'binary' && a[0] >= 0 && b[0] >= 0) {
    if (spec.operator === 'div') return [0, Math.floor(a[1] / Math.max(1, b[0]))];
    if (spec.operator === 'rem') return [0, Math.min(a[1], b[1] - 1)];
    if (spec.operator === 'and') return [0, Math.min(a[1], b[1])];
  }
  return rangeOfType(type);
}

function folded(spec: OpSpec, type: Type, operands: readonly Literal[]): Constant['value'] | undefined {
  const [a, b] = operands.map(({ value }) => value);
  if (a === undefined || (isFloat(type) && sizeOf(type) < 4)) return undefined;
  if (spec.kind === 'binary' && b !== undefined) return applyOperator(spec.operator, a, b, type);
  if (spec.kind === 'unary' && spec.operator === 'neg') return -Number(a);
  if (spec.kind !== 'convert') return undefined;
  if (isFloat(type)) return a;
  return typeof a === 'number' || (sizeOf(type) === 8 && Number(a) < 0) ? undefined : a;
}

export interface Calculation {
  readonly spec: OpSpec;
  readonly type: Type;
  readonly operandTypes: readonly Type[];
  readonly location: Location;
}

export function apply({ spec, type, operandTypes, location }: Calculation, operands: readonly Expr[]): Expr {
  const { graph } = at(operands, 0);
  if (operands.every((operand) => operand.kind === 'literal')) {
    const value = folded(spec, type, operands);
    if (value !== undefined) return literal(graph, type, value);
  }
  const attributes = Object.entries(spec).filter(([, value]) => value !== undefined);
  const key = `${JSON.stringify(attributes.sort())} ${[type, ...operandTypes].map(typeName).join()}`;
  const range = rangeOfCalculation(spec, type, operands);
  return graph.intern<Apply>(key, { kind: 'apply', spec, type, operandTypes, location, operands, range });
}

/** An operation whose operands are taken in their own types. */
export const calculate = (spec: OpSpec, type: Type, operands: readonly Expr[], location = NOWHERE): Expr =>
  apply({ spec, type, operandTypes: operands.map((operand) => operand.type), location }, operands);

export const binary = (operator: BinaryOperator, a: Expr, b: Expr, location = NOWHERE): Expr =>
  calculate({ kind: 'binary', operator }, a.type, [a, b], location);

/** The operands, if it is an operation of this operator or a math function of one of these names. */
export function operandsIf(expr: Expr, ...names: readonly string[]): readonly [Expr, Expr, Expr] | undefined {
  if (expr.kind !== 'apply' || !names.includes(operatorOf(expr.spec))) return undefined;
  return expr.operands as readonly [Expr, Expr, Expr];
}

export function operatorOf(spec: OpSpec): string {
  if (spec.kind === 'binary' || spec.kind === 'unary') return spec.operator;
  return spec.kind === 'primitive' ? spec.name : spec.kind;
}
