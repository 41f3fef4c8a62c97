// Lowers the expressions of a gather. Its indices have 32 bits, and every load is moved into its array, so that none needs a branch.
import {
  INT,
  UNSIGNED,
  arrayOf,
  at,
  constant,
  int,
  intrinsic,
  lookup,
  newValue,
  sizeOf,
  typeName,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Operand, Target, Type } from '@kerngrad/ir';
import { all, atLeast, atMost, either, equal, not, require } from '../expressions/conditions';
import { isUniform, reachable, type Axis, type Expr, type Load, type Reduce, type Source } from '../expressions/graph';
import { remainder } from '../expressions/integers';
import {
  NOWHERE,
  axisOf,
  extentOf,
  isLiteral,
  load,
  minus,
  nameOfSource,
  polynomialOf,
  sum,
  truth,
} from '../expressions/nodes';
import { groupBy } from '../nests/piece';
import { identityOf } from '../raise/reductions';
import { Lowering, type Environment } from '../schedule/lowering';
import { isAligned } from '../schedule/vectors';

/** What all the kernels of one backward share. */
export interface Context {
  readonly target: Target;
  readonly lengthOf: (source: Source, type: Type) => Expr;
}

/** A thread's coordinates may pass their extents by this much. */
const OVERRUN = 2 ** 12;
export const MAX_INDEX = 2 ** 31 - 2 ** 20;
export const TOO_LARGE = 'its indices need more than 32 bits';

export interface Access {
  readonly source: Source;
  readonly type: Type;
  readonly index: Expr;
}

/** Accesses within one aligned word of `count` elements. */
export interface Word<A> extends Access {
  readonly count: number;
  readonly parts: readonly { readonly access: A; readonly position: number }[];
}

export class GatherLowering extends Lowering {
  /** What the host must test before it launches a kernel with wide accesses. */
  readonly reliances: Expr[] = [];
  /** `whole` stands for the word in the scope. */
  private readonly words = new Map<Expr, { word: Word<Access>; position: number; whole: Expr }>();
  /** The arrays in shared memory. Their indices are within them, and their rows are whole words. */
  private readonly tiles = new Map<string, Operand>();

  constructor(
    b: Builder,
    environment: Environment,
    private readonly context: Context,
  ) {
    super(b, environment);
  }

  keepInTile(source: Source, start: Operand): void {
    this.tiles.set(nameOfSource(source), start);
  }

  private tileOf(source: Source): Operand | undefined {
    return source.kind === 'scratch' ? this.tiles.get(source.name) : undefined;
  }

  /** The aligned words that several of the accesses share. None is wider than `most` elements. */
  wordsOf<A extends Access>(accesses: readonly A[], most: number): Word<A>[] {
    const countOf = ({ type }: Access) => Math.min(most, this.context.target.widestAccessBytes / sizeOf(type));
    const positionOf = (access: Access) => {
      const count = countOf(access);
      return ((Number(polynomialOf(access.index).constantTerm) % count) + count) % count;
    };
    const startOf = (access: Access) => minus(access.index, positionOf(access));
    const keyOf = (each: A) =>
      [each.source.kind, nameOfSource(each.source), typeName(each.type), startOf(each).id].join();
    return groupBy(accesses, keyOf).flatMap((group) => {
      const first = at(group, 0);
      const { source, type } = first;
      const count = countOf(first);
      const index = startOf(first);
      // A few weights gain nothing, and need not be aligned.
      const isFew = ![...index.axes].some((along) => along.label.startsWith('run')) && group.length < count;
      if (count < 2 || group.length < 2 || isFew || isUniform(index)) return [];
      const fits = all(index.graph, [
        isAligned(source, type, index, count),
        ...(this.tileOf(source) ? [] : [equal(remainder(this.context.lengthOf(source, type), count), 0)]),
      ]);
      if (isLiteral(fits, false)) return [];
      this.reliances.push(fits);
      return { source, type, index, count, parts: group.map((access) => ({ access, position: positionOf(access) })) };
    });
  }

  /** From now on, the first load from a word that these need brings all of it. */
  widen(roots: readonly Expr[], most: number): void {
    const loads = reachable(roots, ({ kind }) => kind !== 'axis').flatMap((expr) =>
      expr.kind === 'load' && isLiteral(at(expr.operands, 1), true)
        ? { ...expr, index: at(expr.operands, 0), load: expr }
        : [],
    );
    for (const word of this.wordsOf(loads, most)) {
      const whole = load(
        word.source,
        arrayOf(word.type, word.count),
        word.index,
        truth(word.index.graph, true),
        NOWHERE,
      );
      for (const { access, position } of word.parts) this.words.set(access.load, { word, position, whole });
    }
  }

  /** From now on, each load is on its own. */
  narrow(): void {
    this.words.clear();
  }

  bindPosition(position: Operand, axes: readonly Axis[]): void {
    const { b } = this;
    let rest = b.convert(position, UNSIGNED);
    this.forget(axes);
    axes.forEach((along, i) => {
      const extent = i < axes.length - 1 ? this.value(extentOf(along), UNSIGNED) : undefined;
      this.bind(along, b.convert(extent ? b.binary('rem', rest, extent) : rest, INT, along.label.replaceAll(' ', '')));
      if (extent) rest = b.binary('div', rest, extent, 'rest');
    });
  }

  override address(source: Source, type: Type, index: Expr): Operand {
    return this.b.offset(this.tileOf(source) ?? this.environment.pointerTo(source, type), this.value(index, UNSIGNED));
  }

  /** Whether an index that the host has bounded is in its array. */
  isInArray({ source, type, index }: Access): Operand {
    return this.b.binary('lt', this.value(index, UNSIGNED), this.value(this.context.lengthOf(source, type), UNSIGNED));
  }

  private clamped({ source, type, index }: Access, count: number, guard: Expr): Operand {
    const { b } = this;
    if (this.tileOf(source)) return this.address(source, type, index);
    const length = this.context.lengthOf(source, type);
    require(either(not(guard), atLeast(length, 1)), `'${nameOfSource(source)}' is empty`);
    require(atMost(length, MAX_INDEX), TOO_LARGE);
    const last = minus(length, count);
    const isInside = index.range[0] >= 0 && index.range[1] <= last.range[0] && isUniform(index);
    const position = this.value(index, UNSIGNED);
    return b.offset(
      this.environment.pointerTo(source, type),
      isInside ? position : b.math('min', [position, this.value(last, UNSIGNED)], UNSIGNED),
    );
  }

  protected override load(expr: Load): Operand {
    const { b } = this;
    const { source, type } = expr;
    const [index, guard] = expr.operands as [Expr, Expr];
    const part = this.words.get(expr);
    if (part) {
      const { word, position, whole } = part;
      if (!this.scope.has(whole)) {
        const array = b.alloc(arrayOf(type, word.count), `${nameOfSource(source)}_run`);
        b.add(intrinsic('load_wide', [b.element(array, int(0)), this.clamped(word, word.count, guard)], [word.count]));
        this.bind(whole, array);
      }
      return b.load(b.element(lookup(this.scope, whole), int(position)), expr.name);
    }
    const read = () => b.load(this.clamped({ source, type, index }, 1, guard), expr.name);
    return isLiteral(guard, true) ? read() : this.valueIf(this.value(guard), type, read);
  }

  /** Computes a value only where it is needed, and gives zero elsewhere. */
  valueIf(condition: Operand, type: Type, compute: () => Operand): Operand {
    const { b } = this;
    return at(
      b.branch(
        condition,
        b.region(() => [this.scoped(compute)]),
        { ops: [], yields: [zeroOf(type)] },
      ),
      0,
    );
  }

  protected override typeOfComparison(difference: Expr): Type {
    const { graph } = difference;
    const whole = polynomialOf(difference);
    const { variables } = whole;
    if (
      !variables.every((each) => each.kind === 'axis' || isUniform(each)) ||
      Math.abs(Number(whole.constantTerm)) > OVERRUN
    )
      return super.typeOfComparison(difference);
    for (const each of variables.filter(isUniform))
      require(atLeast(each, 0), 'it compares an index with a negative number');
    const highest = whole.filter(({ factors }) => factors.length > 0);
    for (const sign of [1n, -1n]) {
      const side = highest.times(sign).filter(({ coefficient }) => coefficient > 0n);
      const bound = side.mapVariables((each) => polynomialOf(each.kind === 'axis' ? extentOf(each) : each));
      require(atMost(sum(graph, bound), MAX_INDEX), TOO_LARGE);
    }
    return INT;
  }

  private reduction(expr: Reduce): Operand {
    const { b } = this;
    const { reducer, type } = expr;
    const along = axisOf(expr);
    const index = newValue(INT, 'k');
    const total = newValue(type, expr.name ?? 'sum');
    const extent = this.value(extentOf(along), INT);
    require(atMost(extentOf(along), MAX_INDEX), TOO_LARGE);
    const step = () =>
      this.scoped(() => {
        this.forget([along]);
        this.bind(along, index);
        const term = this.value(at(expr.operands, 0), type);
        const next = reducer === 'add' ? b.binary('add', total, term) : b.math(`f${reducer}`, [total, term], type);
        return [b.binary('add', index, constant(INT, 1)), next];
      });
    const start = this.value(identityOf(reducer, expr));
    return at(
      b.loop([index, total], [int(0), start], () => b.binary('lt', index, extent), step),
      1,
    );
  }

  protected override compute(expr: Expr): Operand {
    return expr.kind === 'reduce' ? this.reduction(expr) : super.compute(expr);
  }
}
