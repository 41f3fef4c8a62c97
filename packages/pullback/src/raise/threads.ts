// How the kernel's thread and block indices become axes, and what an expression of them is in each thread of a block.
import { AXES, UNSIGNED, applyOperator, at, type Axis as Dimension, type Builtin } from '@kerngrad/ir';
import { equal, require } from '../expressions/conditions';
import { reachable, type Axis, type Expr, type Graph } from '../expressions/graph';
import { quotient } from '../expressions/integers';
import { EXACT, axis, input, integer, operatorOf, plus, times } from '../expressions/nodes';

/** A guess at which threads combine their values: all those along x, or each run of `lanes` of them. */
export interface Grouping {
  readonly lanes: number | 'all';
  /** The block is just those lanes wide. */
  readonly isNarrow: boolean;
  /** The block has one dimension. */
  readonly isFlat: boolean;
}

export interface BlockShape {
  readonly x: number;
  readonly y: number;
  readonly z?: number;
}

export const extent = (graph: Graph, variable: 'blockDim' | 'gridDim', dimension: Dimension): Expr =>
  input(graph, { kind: 'extent', variable, dimension }, UNSIGNED);

/** The axes of a launch. Without a grouping, the threads do not communicate. */
export class Launch {
  protected readonly indices = new Map<string, Expr>();
  /** A thread's place in its group. */
  readonly lane: Axis | undefined;
  /** Which group along x it is in, where there can be several. */
  readonly group: Axis | undefined;

  constructor(
    readonly graph: Graph,
    readonly grouping?: Grouping,
  ) {
    if (!grouping) return;
    const width = extent(graph, 'blockDim', 'x');
    const { lanes, isNarrow } = grouping;
    this.lane = axis('lane', lanes === 'all' ? width : integer(graph, lanes));
    this.group = lanes === 'all' || isNarrow ? undefined : axis('group', quotient(width, lanes));
    const x = this.group ? plus(this.lane, times(this.group, Number(lanes))) : this.lane;
    this.indices.set('threadIdx.x', x);
  }

  private isAbsent(dimension: Dimension): boolean {
    return this.grouping !== undefined && (dimension === 'z' || (dimension === 'y' && this.grouping.isFlat));
  }

  builtin({ variable, axis: dimension }: Pick<Builtin, 'variable' | 'axis'>): Expr {
    const { graph, grouping } = this;
    if (variable === 'gridDim') return extent(graph, variable, dimension);
    if (variable !== 'blockIdx' && this.isAbsent(dimension)) return integer(graph, variable === 'blockDim' ? 1 : 0);
    if (variable === 'blockDim') {
      const whole = extent(graph, variable, dimension);
      const lanes = dimension === 'x' ? grouping?.lanes : undefined;
      if (typeof lanes !== 'number') return whole;
      return this.group ? times(quotient(whole, lanes), lanes) : integer(graph, lanes);
    }
    const name = `${variable}.${dimension}`;
    const index =
      this.indices.get(name) ?? axis(name, extent(graph, variable === 'blockIdx' ? 'gridDim' : 'blockDim', dimension));
    this.indices.set(name, index);
    return index;
  }

  /** The index that an axis of this label is, if it is a whole one. */
  builtinOf(label: string): Pick<Builtin, 'variable' | 'axis'> | undefined {
    const indices = (['threadIdx', 'blockIdx'] as const).flatMap((variable) =>
      AXES.map((each) => ({ variable, axis: each })),
    );
    return indices.find((each) => `${each.variable}.${each.axis}` === label);
  }

  /** The axes of the indices that the kernel has read. */
  get axes(): Axis[] {
    return [...this.indices.values()].flatMap((index) => [...index.axes]);
  }

  /** The axes that tell the threads of a block apart. */
  get threadAxes(): Axis[] {
    return this.axes.filter(({ label }) => !label.startsWith('blockIdx'));
  }

  requireUnreadExtentsOfOne(): void {
    for (const dimension of AXES) {
      for (const [index, size] of [
        ['threadIdx', 'blockDim'],
        ['blockIdx', 'gridDim'],
      ] as const) {
        const name = `${index}.${dimension}`;
        if (!this.indices.has(name)) require(equal(extent(this.graph, size, dimension), 1), `it ignores ${name}`);
      }
    }
  }
}

/** One number for each thread, or just one if they all agree. */
export type Numbers = readonly number[];

export const valueIn = (numbers: Numbers, thread: number): number => at(numbers, numbers.length === 1 ? 0 : thread);

export function calculated(operator: string, expr: Expr, [a = 0, b = 0, c = 0]: readonly number[]): number {
  if (operator === 'select') return a ? b : c;
  if (operator === 'min') return Math.min(a, b);
  if (operator === 'not') return Number(!a);
  if (operator === 'convert') return a;
  if (expr.kind !== 'apply' || expr.spec.kind !== 'binary' || Number.isNaN(a + b)) return NaN;
  const result = Number(applyOperator(expr.spec.operator, BigInt(a), BigInt(b), EXACT));
  // What might have wrapped counts as unknown.
  return Math.abs(result) < 2 ** 31 ? result : NaN;
}

/** A block of a known shape. Its threads are numbered as warps are formed. */
export class Block {
  readonly size: number;
  readonly groupSize: number;
  /** Whether something that it has evaluated would differ in another block. */
  hasUsedShape = false;
  private readonly known = new Map<Expr, Numbers | undefined>();

  constructor(
    readonly launch: Launch,
    readonly shape: BlockShape,
  ) {
    const lanes = launch.grouping?.lanes;
    this.size = shape.x * shape.y;
    this.groupSize = typeof lanes === 'number' ? lanes : shape.x;
  }

  each<T>(valueOf: (thread: number) => T): T[] {
    const values = new Array<T>(this.size);
    for (let thread = 0; thread < this.size; thread++) values[thread] = valueOf(thread);
    return values;
  }

  groupOf(thread: number): number {
    return Math.floor(thread / this.groupSize);
  }

  /** The values of an expression that follows from the thread's index and the block's shape alone. */
  evaluate(expr: Expr): Numbers | undefined {
    const values = this.lookUp(expr);
    const isOfShape = (each: Expr) => each.kind === 'input' || (each.kind === 'axis' && each !== this.launch.lane);
    if (values && !this.hasUsedShape) this.hasUsedShape = reachable([expr]).some(isOfShape);
    return values;
  }

  private lookUp(expr: Expr): Numbers | undefined {
    if (!expr.isArithmetic) return undefined;
    if (!this.known.has(expr)) {
      const values = this.compute(expr);
      this.known.set(expr, values?.some(Number.isNaN) ? undefined : values);
    }
    return this.known.get(expr);
  }

  private compute(expr: Expr): Numbers | undefined {
    const { launch, shape, groupSize } = this;
    if (expr.kind === 'literal') return [Number(expr.value)];
    if (expr.kind === 'input') {
      const { source } = expr;
      return source.kind === 'extent' && source.variable === 'blockDim'
        ? [{ z: 1, ...shape }[source.dimension]]
        : undefined;
    }
    if (expr === launch.lane) return this.each((thread) => thread % groupSize);
    if (expr === launch.group) return this.each((thread) => this.groupOf(thread % shape.x));
    if (expr.kind === 'axis')
      return expr.label === 'threadIdx.y' ? this.each((thread) => Math.floor(thread / shape.x)) : undefined;

    const operands = expr.operands.flatMap((operand) => [this.lookUp(operand) ?? []]);
    if (operands.some(({ length }) => length === 0)) return undefined;
    const valueOf = (thread: number) => {
      const values = operands.map((numbers) => valueIn(numbers, thread));
      if (expr.kind === 'apply') return calculated(operatorOf(expr.spec), expr, values);
      if (expr.kind !== 'sum') return NaN;
      return Number(expr.polynomial.valueAt((variable) => BigInt(at(values, expr.operands.indexOf(variable)))));
    };
    return operands.every(({ length }) => length === 1) ? [valueOf(0)] : this.each(valueOf);
  }
}
