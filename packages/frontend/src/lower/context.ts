import {
  createBuilder,
  type Builder,
  type CompileError,
  type Location,
  type Op,
  type Operand,
  type Region,
} from '@kerngrad/ir';
import { PRELUDE_FILE } from '../semantics/classes';
import { childScope, type Program, type Scope } from '../semantics/scope';
import type { CType } from '../semantics/types';
import type { TypeSyntax } from '../syntax/ast';

/** The function being lowered. */
export interface Frame {
  /** For operations that go before the whole body, where every use can see them. */
  readonly prologue: Op[];
  /** The addresses of the constant tables and shared variables that the prologue has made. */
  readonly statics: Map<object, Operand>;
  /** Set where the code is never emitted: it is read for its type, or run for its constant value. */
  readonly scratch: boolean;
  /** The declared result type, which is what an `auto` is deduced for. */
  readonly declaredResult?: TypeSyntax | undefined;
  resultType?: CType | undefined;
  /** Where `return` puts the result. */
  resultAddress?: Operand;
  labels: number;
  /** The scope of the C++ function, which is lowered once for each function that it is given. */
  readonly definition?: Scope | undefined;
  /** How many static `__shared__` variables it has declared so far. */
  sharedCount: number;
  /** Whether it has a barrier for a tile of several warps. */
  syncsTiles?: boolean;
  syncsGrid?: boolean;
  /** Whether it calls `cudaGridDependencySynchronize`. */
  awaitsEarlierGrids?: boolean;
  /** A statement that fails is left out, so that one run can report the next one too. */
  readonly failures: CompileError[];
}

/** A block, with those of its variables so far that have destructors. */
export interface Lifetime {
  readonly scope: Scope;
  readonly objects: { readonly type: CType; readonly address: Operand }[];
  readonly outer: Lifetime | undefined;
}

export interface Label {
  readonly id: number;
  /** The block that a jump to it stays in. */
  readonly lifetime: Lifetime | undefined;
  uses: number;
}

export interface Context {
  readonly b: Builder;
  readonly frame: Frame;
  readonly scope: Scope;
  readonly lower: Program['lower'];
  /** Where each jump leads: `break`, `continue`, `return` and the labels that `goto` can reach. */
  readonly targets: ReadonlyMap<string, Label>;
  readonly lifetime?: Lifetime | undefined;
}

export function createContext(
  scope: Scope,
  location: Location,
  own: Pick<Frame, 'scratch' | 'declaredResult' | 'resultType' | 'definition'>,
): Context {
  const frame: Frame = { prologue: [], statics: new Map(), labels: 0, sharedCount: 0, failures: [], ...own };
  return { b: createBuilder(location), frame, scope, lower: scope.program.lower, targets: new Map() };
}

export const nested = (cx: Context): Context => ({ ...cx, scope: childScope(cx.scope) });

/** Runs `work` at a place in the source. The prelude's code keeps the place of the user's call. */
export function located<Result>({ b }: Context, location: Location, work: () => Result): Result {
  const outer = b.location;
  if (location.file !== PRELUDE_FILE) b.location = location;
  try {
    return work();
  } finally {
    b.location = outer;
  }
}

/** The operations that `work` adds, set aside, and what it returns. */
export function collect<Result>({ b }: Context, work: () => Result): { ops: readonly Op[]; result: Result } {
  let result: Result | undefined;
  const { ops } = b.block(() => (result = work()));
  return { ops, result: result as Result };
}

export function keepAll({ b }: Context, ops: readonly Op[]): void {
  for (const op of ops) b.keep(op);
}

export function inPrologue<Result>(cx: Context, work: () => Result): Result {
  const { ops, result } = collect(cx, work);
  for (const op of ops) cx.frame.prologue.push(op);
  return result;
}

/** A region of statements, without what a jump makes unreachable. */
export function statements(cx: Context, work: () => unknown): Region {
  const { ops } = collect(cx, work);
  const jump = ops.findIndex(({ kind }) => kind === 'leave');
  return { ops: jump < 0 ? ops : ops.slice(0, jump + 1), yields: [] };
}

export function withTarget(cx: Context, name: string): { inner: Context; label: Label } {
  const label = { id: cx.frame.labels++, lifetime: cx.lifetime, uses: 0 };
  return { inner: { ...cx, targets: new Map(cx.targets).set(name, label) }, label };
}

export function leave({ b }: Context, label: Label): void {
  label.uses++;
  b.add({ kind: 'leave', label: label.id });
}

/** Adds `ops` inside a scope for `label`, or as they are if nothing but their end jumps to it. */
export function addScope(cx: Context, label: Label, ops: readonly Op[]): void {
  const last = ops.at(-1);
  const body = last?.kind === 'leave' && last.label === label.id ? ops.slice(0, -1) : ops;
  if (label.uses === ops.length - body.length) keepAll(cx, body);
  else cx.b.add({ kind: 'scope', label: label.id, regions: [{ ops: body, yields: [] }] });
}

/** Runs `work` where the jump called `name` leads to just after it. */
export function leavable(cx: Context, name: string, work: (inner: Context) => unknown): void {
  const { inner, label } = withTarget(cx, name);
  addScope(cx, label, statements(cx, () => work(inner)).ops);
}

/** Adds the allocations among `ops` here and returns the rest, for variables that outlive the region of their declaration. */
export function hoistAllocations(cx: Context, ops: readonly Op[]): Op[] {
  keepAll(
    cx,
    ops.filter(({ kind }) => kind === 'alloc'),
  );
  return ops.filter(({ kind }) => kind !== 'alloc');
}
