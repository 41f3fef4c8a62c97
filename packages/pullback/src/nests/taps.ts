// Finds the pieces of a stencil or a convolution: those whose indices differ by a few steps along the outputs' axes.
import { Polynomial } from '@kerngrad/analysis';
import { at } from '@kerngrad/ir';
import { without } from '../expressions/conditions';
import { isUniform, type Axis, type Expr } from '../expressions/graph';
import { extentOf, minus, polynomialOf, sum } from '../expressions/nodes';
import { expressionsOf, groupBy, type Nest, type Piece } from './piece';
import { isAffine, strideWeight } from './strides';

/** A piece whose index is `stride * (axis + shift) + ... + rest`, over the axes of the outputs. */
export interface Tap<P> {
  readonly piece: P;
  /** Each is a number, plus multiples of the axes of a window. */
  readonly shifts: ReadonlyMap<Axis, Expr>;
  /** The index without its shifts. */
  readonly centre: Expr;
}

/** Anything further away is another part of the array, and not a neighbour. */
const MAX_SHIFT = 32n;
const MAX_DILATION = 8n;

const magnitudeOf = (value: bigint) => (value < 0n ? -value : value);

/** How many strides lie in an offset. The innermost axis leaves a remainder of no less than zero, which picks a field. */
export function stepsIn(
  offset: Polynomial<Expr>,
  stride: Polynomial<Expr>,
  isInnermost: boolean,
  most = MAX_SHIFT,
): bigint {
  const leading = stride.filter(({ factors }) => factors.length === stride.degree);
  const [term, other] = leading.terms;
  if (!term || other) return 0n;
  const monomial = leading.mapCoefficients(() => 1n);
  const alike = offset.filter((each) => Polynomial.of([each]).dividedBy(monomial)?.asConstant !== undefined);
  const ratio = Number(alike.terms[0]?.coefficient ?? 0n) / Number(term.coefficient);
  const steps = BigInt(isInnermost ? Math.floor(ratio) : Math.round(ratio));
  return magnitudeOf(steps) <= most ? steps : 0n;
}

/** `outputs` are the axes that the seeds have. Any other whose stride is a small multiple of one of theirs is a window. */
function tapOf<P extends Piece>(piece: P, outputs: readonly Axis[]): Tap<P> {
  const { index } = piece;
  const { graph } = index;
  const weightOf = (along: Axis) => strideWeight(index, along) ?? 0;
  const own = outputs.filter((along) => index.axes.has(along)).sort((a, b) => weightOf(b) - weightOf(a));
  const shifts = new Map<Axis, Expr>();
  let rest = polynomialOf(index);
  for (const along of own) {
    const stride = rest.coefficientOf(along);
    const offset = rest.filter(({ factors }) => factors.every(isUniform));
    let shift = Polynomial.constant<Expr>(stepsIn(offset, stride, along === own.at(-1)));
    for (const window of without(piece.axes, outputs)) {
      const dilation = rest.coefficientOf(window).dividedBy(stride)?.asConstant ?? 0n;
      if (magnitudeOf(dilation) <= MAX_DILATION) shift = shift.plus(polynomialOf(window).times(dilation));
    }
    rest = rest.minus(stride.times(shift));
    shifts.set(along, sum(graph, shift));
  }
  return { piece, shifts, centre: sum(graph, rest) };
}

/** Whether two points, of one tap or of two, can reach the same element. */
function mayMeet<P>(taps: readonly Tap<P>[]): boolean {
  const isWindow = ({ shifts }: Tap<P>) =>
    [...shifts].some(([along, shift]) =>
      [...shift.axes].some(
        (window) => magnitudeOf(polynomialOf(shift).coefficientOf(window).constantTerm) < extentOf(along).range[1],
      ),
    );
  const areNear = (a: Tap<P>, b: Tap<P>) => {
    const distances = [...a.shifts].map(([along, shift]) => ({
      steps: magnitudeOf(polynomialOf(minus(shift, b.shifts.get(along) ?? shift)).constantTerm),
      extent: extentOf(along).range[1],
    }));
    return distances.some(({ steps }) => steps > 0n) && distances.every(({ steps, extent }) => steps < extent);
  };
  return taps.some((tap) => isWindow(tap) || taps.some((other) => areNear(tap, other)));
}

export interface Stencil<P> {
  /** The axes that the seeds have. */
  readonly outputs: readonly Axis[];
  /** Those that can reach an element which another point reaches too. */
  readonly taps: readonly Tap<P>[];
  /** Other pieces with the same strides. */
  readonly alike: readonly Tap<P>[];
}

/** One for each layout of the gradients. */
export function stencilsIn<P extends Piece>({ axes, pieces }: Nest<P>): Stencil<P>[] {
  const seeds = expressionsOf(pieces).filter((expr) => expr.kind === 'load' && expr.source.kind === 'seed');
  const outputs = axes.filter((along) => seeds.some((seed) => at(seed.operands, 0).axes.has(along)));
  const all = pieces.filter(({ index }) => isAffine(index)).map((piece) => tapOf(piece, outputs));
  const stridesOf = ({ centre }: Tap<P>) => polynomialOf(centre).filter(({ factors }) => !factors.every(isUniform)).key;
  return groupBy(all, stridesOf).flatMap((group) => {
    const meet = (own: readonly Tap<P>[]) => groupBy(own, ({ centre }) => centre).some(mayMeet);
    const taps = groupBy(group, ({ piece }) => piece.target)
      .filter(meet)
      .flat();
    return taps.length > 0 ? { outputs, taps, alike: without(group, taps) } : [];
  });
}
