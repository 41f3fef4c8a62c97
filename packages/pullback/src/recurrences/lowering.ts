// Lowers the expressions of a recurrence, among them those that pass between threads and those that come from its tape.
import { INT, arrayOf, at, constant, fullMask, int, invariant, lookup, pointerTo, sizeOf, zeroOf } from '@kerngrad/ir';
import type { Builder, Operand, Target, Type } from '@kerngrad/ir';
import { giveUp, reachable, type Expr, type Load } from '../expressions/graph';
import { EXACT, operandsIf } from '../expressions/nodes';
import { groupBy } from '../nests/piece';
import { Lowering, type Environment } from '../schedule/lowering';
import { asBroadcast, asExchange } from './exchanges';
import type { BlockSum } from './transpose';

/** A thread of the backward. Those that only fill up a warp repeat the last real one, with seeds of zero. */
export interface Thread {
  readonly isReal: Operand;
  readonly inBlock: Operand;
  readonly lane: Operand;
  readonly warpSize: number;
  readonly mostWarps: number;
}

export class StepLowering extends Lowering {
  /** How to read what is on the tape, which happens where it is first needed. */
  recalled = new Map<Expr, () => Operand>();
  private readonly buffers = new Map<Expr, Operand>();
  private sharedBytes = 0;

  constructor(
    b: Builder,
    environment: Environment,
    private readonly thread: Thread,
    private readonly target: Target,
    /** Whether zero times anything is zero. */
    private readonly isCareful: boolean,
  ) {
    super(b, environment);
  }

  private readonly isAtHand = (expr: Expr) => this.scope.has(expr) || this.recalled.has(expr);

  /** What is still to be computed for the roots. */
  missing(roots: readonly Expr[]): Expr[] {
    return reachable(roots, (expr) => !this.isAtHand(expr)).filter((expr) => !this.isAtHand(expr));
  }

  private sharedArray(type: Type, name: string): Operand {
    const { b, target } = this;
    this.sharedBytes += sizeOf(type) + target.widestAccessBytes;
    if (this.sharedBytes > target.staticSharedBytes) giveUp('the threads of its recurrence share too much', b.location);
    return b.value({ kind: 'alloc', space: 'shared', alignment: target.widestAccessBytes }, pointerTo(type), name);
  }

  /** Puts in shared memory what the roots read from other threads, in as few rounds as their dependences allow. */
  publish(roots: readonly Expr[]): void {
    const { b, thread } = this;
    const rounds = new Map<Expr, number>();
    const missing = this.missing(roots);
    for (const expr of missing) {
      const latest = Math.max(0, ...expr.operands.map((operand) => rounds.get(operand) ?? 0));
      rounds.set(expr, latest + (asBroadcast(expr) ? 1 : 0));
    }
    const readers = missing.filter(asBroadcast).sort((x, y) => lookup(rounds, x) - lookup(rounds, y));
    for (const round of groupBy(readers, (reader) => rounds.get(reader))) {
      const stores = groupBy(round, ({ operands }) => operands[0]).map((group) => {
        const value = at(at(group, 0).operands, 0);
        const length = Math.max(...group.map((reader) => asBroadcast(reader)?.amount ?? 0)) + 1;
        const buffer = this.sharedArray(arrayOf(value.type, length), `${value.name ?? 'value'}_shared`);
        for (const reader of group) this.buffers.set(reader, buffer);
        return { buffer, length, value: this.value(value) };
      });
      b.barrier();
      for (const { buffer, length, value } of stores)
        b.when(b.binary('lt', thread.inBlock, int(length)), () => b.store(b.element(buffer, thread.inBlock), value));
      b.barrier();
    }
  }

  /** Adds up the warps' parts, in a fixed order. */
  sumOverBlock(sums: readonly BlockSum[]): void {
    const { b } = this;
    const { inBlock, lane, warpSize, mostWarps } = this.thread;
    const warp = b.binary('div', inBlock, int(warpSize), 'warp');
    const warps = b.binary('div', b.convert(b.builtin('blockDim', 'x'), INT), int(warpSize), 'warps');
    const stores = sums.map(({ total, parts }) => ({
      buffer: this.sharedArray(arrayOf(arrayOf(total.type, parts.length * warpSize), mostWarps), `${total.name}_parts`),
      values: parts.map((part) => this.value(part)),
    }));
    b.barrier();
    for (const { buffer, values } of stores)
      values.forEach((value, i) =>
        b.store(b.element(b.element(buffer, warp), b.binary('add', lane, int(i * warpSize))), value),
      );
    b.barrier();
    sums.forEach(({ total, length }, i) => {
      const own = b.alloc(total.type, total.name);
      const add = (other: Operand) => {
        const part = () => b.load(b.element(b.element(at(stores, i).buffer, other), inBlock));
        b.when(b.binary('lt', other, warps), () => b.store(own, b.binary('add', b.load(own), part())));
      };
      b.store(own, zeroOf(total.type));
      b.when(b.binary('lt', inBlock, int(length)), () =>
        b.range('other', int(0), int(mostWarps), int(1), add, { unroll: true }),
      );
      this.bind(total, b.load(own));
    });
  }

  protected override load(expr: Load): Operand {
    // An index may come from a shuffle, which must not be under the load's condition.
    this.value(at(expr.operands, 0), EXACT);
    const value = super.load(expr);
    return expr.source.kind === 'seed' ? this.b.select(this.thread.isReal, value, zeroOf(expr.type)) : value;
  }

  private plainProduct(expr: Expr): Operand | undefined {
    const { b } = this;
    const [x, y] = operandsIf(expr, 'scale', 'times', 'over', 'strictly_over')?.map((each) => this.value(each)) ?? [];
    if (!x || !y) return undefined;
    const factor = operandsIf(expr, 'scale', 'times') ? y : b.binary('div', constant(y.type, 1), y);
    return b.binary('mul', x, factor, expr.name);
  }

  protected override compute(expr: Expr): Operand {
    const { b } = this;
    const recall = this.recalled.get(expr);
    if (recall) return recall();
    const exchange = asExchange(expr);
    if (!exchange) return (this.isCareful ? undefined : this.plainProduct(expr)) ?? super.compute(expr);
    const { mode, value, amount, width } = exchange;
    if (mode !== 'broadcast') {
      const operands = [fullMask(this.target), this.value(value), int(amount), int(width)];
      return b.value({ kind: 'shuffle', mode, operands }, expr.type, expr.name);
    }
    const buffer = this.buffers.get(expr);
    invariant(buffer, 'a value is published before it is read');
    return b.load(b.element(buffer, int(amount)), expr.name);
  }
}
