// The raised form of a kernel is a graph of pure expressions over axes. Equal expressions are one object, so that
// `===` proves two computations equal. Integers are exact, and every expression is safe to compute.
import type { Polynomial } from '@kerngrad/analysis';
import { isBool, isInteger } from '@kerngrad/ir';
import type { Axis as Dimension, Constant, Leaf, Location, OpSpec, Parameter, Type } from '@kerngrad/ir';

/** The least and the greatest value that an integer can have. */
export type Range = readonly [min: number, max: number];

interface Node<Kind extends string> {
  readonly kind: Kind;
  readonly graph: Graph;
  /** Greater than that of each operand. */
  readonly id: number;
  readonly type: Type;
  readonly operands: readonly Expr[];
  /** The axes that it varies along. */
  readonly axes: ReadonlySet<Axis>;
  /** It is integer or logical arithmetic on axes and arguments, so the host can reason about it. */
  readonly isArithmetic: boolean;
  readonly hasReduction: boolean;
  readonly range: Range;
  /** The first source variable that held it. */
  name?: string | undefined;
}

export interface Literal extends Node<'literal'> {
  readonly value: Constant['value'];
}

/** What the host knows before the launch. `present` is whether a pointer is not null, and a `choice` is a schedule's. */
export type InputSource =
  | { readonly kind: 'argument'; readonly parameter: Parameter; readonly path: Leaf['path'] }
  | { readonly kind: 'present' | 'length'; readonly parameter: Parameter }
  | { readonly kind: 'address'; readonly of: Source }
  | { readonly kind: 'choice'; readonly name: string }
  | { readonly kind: 'extent'; readonly variable: 'blockDim' | 'gridDim'; readonly dimension: Dimension };

export interface Input extends Node<'input'> {
  readonly source: InputSource;
}

/** Stands for a value that is supplied later, or that could not be followed. */
export interface Placeholder extends Node<'placeholder'> {
  readonly description: string;
  readonly location: Location;
}

/** (extent): an index that takes each value from 0 to below its extent. */
export interface Axis extends Node<'axis'> {
  readonly label: string;
  /** For one that replaces others: its value in terms of the kernel's own axes. */
  readonly origin?: Expr | undefined;
}

/** An integer polynomial, whose variables are its operands. */
export interface Sum extends Node<'sum'> {
  readonly polynomial: Polynomial<Expr>;
}

/** A pure operation of the IR. */
export interface Apply extends Node<'apply'> {
  readonly spec: OpSpec;
  /** The types in which it takes its operands, since exact integers have none of their own. */
  readonly operandTypes: readonly Type[];
  readonly location: Location;
}

/** An array in device memory. A `saved` or `scratch` one is a part of the saved buffer or of the workspace. */
export type Source =
  | { readonly kind: 'argument' | 'seed' | 'gradient'; readonly parameter: Parameter }
  | { readonly kind: 'global'; readonly name: string; readonly type: Type }
  | { readonly kind: 'saved' | 'scratch'; readonly name: string };

/** (index, condition): an element, counted in its own type. It is read only if the condition holds. */
export interface Load extends Node<'load'> {
  readonly source: Source;
  readonly location: Location;
}

export type Reducer = 'add' | 'max' | 'min';

/** (term, axis): the terms along the axis, combined. */
export interface Reduce extends Node<'reduce'> {
  readonly reducer: Reducer;
  readonly location: Location;
}

export type Expr = Literal | Input | Placeholder | Axis | Sum | Apply | Load | Reduce;

type Derived = 'graph' | 'id' | 'axes' | 'isArithmetic' | 'hasReduction' | 'name';
type Fields<E extends Expr> = E extends Expr ? Omit<E, Derived> : never;

export const ANY_VALUE: Range = [-Infinity, Infinity];

function isArithmetic(fields: Fields<Expr>): boolean {
  if (!isInteger(fields.type) && !isBool(fields.type)) return false;
  if (fields.kind === 'placeholder' || fields.kind === 'load' || fields.kind === 'reduce') return false;
  if (fields.kind === 'apply') {
    const { spec, operandTypes } = fields;
    const wraps = spec.kind === 'convert' && operandTypes.some(isInteger);
    if (wraps || spec.kind === 'intrinsic' || (spec.kind === 'primitive' && spec.name !== 'min')) return false;
  }
  return fields.operands.every((operand) => operand.isArithmetic);
}

export class Graph {
  private readonly nodes = new Map<string, Expr>();

  /** What the host must test, since the expressions hold only for launches where all of these do. */
  readonly requirements = new Set<Expr>();

  /** Unless it `keepsIndicesWhole`, `i == 0` is a test of the thread and one of the block, which shows who stores a row's result. */
  constructor(readonly keepsIndicesWhole = false) {}

  get size(): number {
    return this.nodes.size;
  }

  /** The one node with these operands and this `key`, which must tell apart the rest of its fields. */
  intern<E extends Expr>(key: string, fields: Fields<E>): E {
    const identity = `${fields.kind} ${key} ${fields.operands.map(({ id }) => id).join()}`;
    const known = this.nodes.get(identity);
    if (known) return known as E;

    const axes = new Set(fields.operands.flatMap((operand) => [...operand.axes]));
    const node = {
      ...fields,
      graph: this,
      id: this.nodes.size,
      axes,
      isArithmetic: isArithmetic(fields),
      hasReduction: fields.kind === 'reduce' || fields.operands.some((operand) => operand.hasReduction),
    } as Expr;
    if (node.kind === 'axis') axes.add(node);
    if (node.kind === 'reduce') axes.delete(node.operands[1] as Axis);
    this.nodes.set(identity, node);
    return node as E;
  }
}

/** Whether the host can compute it. */
export const isUniform = (expr: Expr): boolean => expr.isArithmetic && expr.axes.size === 0;

export const variesAlong = (expr: Expr, axes: Iterable<Axis>): boolean => [...axes].some((axis) => expr.axes.has(axis));

/** The roots and all that they are computed from, each after its operands. `enters` can stop the search at a node. */
export function reachable(roots: Iterable<Expr>, enters: (expr: Expr) => boolean = () => true): Expr[] {
  const found = new Set(roots);
  for (const expr of found) if (enters(expr)) for (const operand of expr.operands) found.add(operand);
  return [...found].sort((a, b) => a.id - b.id);
}

export const dependsOn = (expr: Expr, on: Expr): boolean => reachable([expr], ({ id }) => id > on.id).includes(on);

/** Thrown where a kernel has no raised form. It is no error, since the per-thread adjoint takes over. */
export class NotRaised extends Error {
  constructor(
    reason: string,
    readonly location?: Location,
  ) {
    super(reason);
  }
}

export function giveUp(reason: string, location?: Location): never {
  throw new NotRaised(reason, location);
}
