// Lanes that read one another's registers, as those of a matrix fragment do. What a lane takes is the other's expression.
import { allOps, at, isConstant, operandOf, resultOf, sizeOf } from '@kerngrad/ir';
import type { Builtin, Func, Op, Operand, Target } from '@kerngrad/ir';
import { equal, require } from '../expressions/conditions';
import { giveUp, type Axis, type Expr, type Graph } from '../expressions/graph';
import { quotient, remainder } from '../expressions/integers';
import { axis, integer, isLiteral, plus, times } from '../expressions/nodes';
import { asIndex } from '../expressions/operations';
import { substitution } from '../expressions/rewrite';
import { lost, MIXED, operandAsExpr, type State } from './state';
import { extent, Launch, type BlockShape } from './threads';
import { hidesThread } from './tiles';

/** A launch whose blocks are whole warps wide. */
export class LaunchOfWarps extends Launch {
  readonly inWarp: Axis;
  private readonly width: Expr;

  constructor(
    graph: Graph,
    readonly warpSize: number,
  ) {
    super(graph);
    const warps = quotient(extent(graph, 'blockDim', 'x'), warpSize);
    this.inWarp = axis('lane', integer(graph, warpSize));
    this.width = times(warps, warpSize);
    this.indices.set('threadIdx.x', plus(this.inWarp, times(axis('warp', warps), warpSize)));
  }

  override builtin(which: Pick<Builtin, 'variable' | 'axis'>): Expr {
    return which.variable === 'blockDim' && which.axis === 'x' ? this.width : super.builtin(which);
  }

  override requireUnreadExtentsOfOne(): void {
    super.requireUnreadExtentsOfOne();
    require(equal(extent(this.graph, 'blockDim', 'x'), this.width), 'its blocks are not whole warps wide');
  }
}

/** Whether `threadIdx.y` serves for more than the number of the lane, which is a remainder. */
function usesRows({ body }: Func, warpSize: number): boolean {
  const ops = allOps(body);
  const derived = new Set<Operand>();
  for (const op of ops) {
    const isRow = op.kind === 'builtin' && op.variable === 'threadIdx' && op.axis === 'y';
    if (!isRow && !op.operands.some((operand) => derived.has(operand))) continue;
    const operator = op.kind === 'binary' ? op.operator : undefined;
    if (isRow || operator === 'add' || operator === 'mul') derived.add(resultOf(op));
    else if (operator !== 'rem' || !isConstant(operandOf(op, 1), warpSize)) return true;
  }
  return false;
}

const USUAL_WARPS = [8, 4, 2, 1, 16, 32, 3, 6, 12];
const USUAL_ROWS = [1, 2, 4, 8, 16];

/** The blocks that are worth trying. */
export function shapesOfWarps(kernel: Func, { warpSize, maxBlockThreads }: Target): BlockShape[] {
  const heights = usesRows(kernel, warpSize) ? USUAL_ROWS : [1];
  const shapes = heights.flatMap((y) => USUAL_WARPS.map((warps) => ({ x: warps * warpSize, y })));
  return shapes.filter(({ x, y }) => x * y <= (kernel.launchBounds?.[0] ?? maxBlockThreads));
}

export const readsLane = (op: Op): boolean => op.kind === 'shuffle' && op.mode === 'index';

/** The result of a shuffle that names a lane, in which the whole warp takes part. */
export function valueInLane(state: State, { inWarp, warpSize }: LaunchOfWarps, op: Op): Expr {
  const { location } = op;
  const operands = op.operands.map((operand) => operandAsExpr(state, operand, location));
  const [mask, value, , width] = operands as [Expr, Expr, Expr, Expr];
  const lane = asIndex(at(operands, 2), operandOf(op, 2).type);
  const bits = 8 * sizeOf(operandOf(op).type);
  const isWhole = mask.kind === 'literal' && BigInt.asUintN(bits, BigInt(mask.value) + 1n) === 0n;
  const { conditions } = state.path;
  if (!readsLane(op) || !isWhole || !isLiteral(width, warpSize) || conditions.some(({ axes }) => axes.has(inWarp)))
    giveUp('its lanes exchange values', location);
  if (!lane.isArithmetic || lane.range[0] < 0 || hidesThread([value, ...conditions]))
    return lost(state, resultOf(op).type, MIXED, location);
  return substitution([[inWarp, remainder(lane, warpSize)]])(value);
}
