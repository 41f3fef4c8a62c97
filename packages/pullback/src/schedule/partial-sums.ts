// A gradient that is a sum over many groups of threads is summed in two stages: each group leaves its part in the
// workspace, and a second kernel adds the parts in a fixed order and rounds once.
import { at, derivativeType, intrinsic, zeroOf, type Func, type Operand, type Target } from '@kerngrad/ir';
import { equal } from '../expressions/conditions';
import type { Axis, Expr, Source } from '../expressions/graph';
import { positionIn } from '../expressions/integers';
import { EXACT, axis, extentOf, input, integer, plus, times, truth } from '../expressions/nodes';
import { sizeOfBox } from './boxes';
import { bindCoordinates, deviceKernel, type DeviceKernel } from './device';
import { chunkAxis, countOf, tileAxis } from './geometry';
import type { Lowering } from './lowering';
import type { Assignment, KernelPlan, Sweep } from './plan';
import { isColumnSum, type Variant } from './variants';

export interface PartialSums {
  readonly assignment: Assignment;
  readonly source: Source;
  /** Each element has a part for each point of these axes. */
  readonly parts: readonly Axis[];
  /** Each thread adds to its parts in memory, so they start as zeros. Otherwise it stores each once. */
  readonly isAddedTo: boolean;
  /** Where there is one part, and it is stored once, it goes straight to the gradient. */
  readonly isBypassed: Expr;
}

export function partialSumsOf(
  plan: KernelPlan,
  variant: Variant,
  sweep: Sweep,
  assignment: Assignment,
): PartialSums | undefined {
  const { graph } = plan;
  const { lacks, name } = assignment;
  const inColumns = isColumnSum(sweep, assignment);
  const chunks = plan.summed.some((along) => lacks.includes(along)) ? [chunkAxis(graph)] : [];
  const tiles = variant.mapping === 'tiled' && lacks.some((along) => along === sweep.column) ? [tileAxis(graph)] : [];
  const parts = inColumns
    ? [...chunks, ...plan.rows.filter((along) => lacks.includes(along))]
    : [...tiles, ...lacks.filter((along) => along !== sweep.column)];
  if (!inColumns && parts.length === 0) return undefined;
  const isAddedTo = inColumns && variant.mapping === 'looping';
  const isBypassed = isAddedTo ? truth(graph, false) : equal(countOf(graph, parts), 1);
  return { assignment, source: { kind: 'scratch', name: `${name}_parts` }, parts, isAddedTo, isBypassed };
}

export const lengthOfParts = ({ assignment, parts }: PartialSums): Expr =>
  times(sizeOfBox(assignment.box), countOf(assignment.box.start.graph, parts));

const coordinateOf = (along: Axis) => ({ value: along, extent: extentOf(along) });

/** The parts lie one after another, each with its elements in the order of the box. */
export function partAddress(lowering: Lowering, { assignment, source, parts }: PartialSums, member: number): Operand {
  const { box, members, gradient } = assignment;
  const { graph } = box.start;
  const coordinates = [
    ...box.dimensions.flatMap(({ along }) => (along ? coordinateOf(along) : [])),
    { value: integer(graph, member), extent: integer(graph, members.length) },
    ...parts.map(coordinateOf),
  ];
  return lowering.address(source, derivativeType(gradient.type), positionIn(integer(graph, 0), coordinates));
}

export function storeGradient(lowering: Lowering, { gradient }: Assignment, index: Expr, value: Operand): void {
  const address = lowering.address(gradient.home, gradient.type, index);
  lowering.b.store(address, lowering.b.convert(value, gradient.type));
}

/** Writes a sum that is complete as far as this group of threads goes. */
export function deliver(
  lowering: Lowering,
  assignment: Assignment,
  sums: PartialSums | undefined,
  member: number,
  value: Operand,
): void {
  const { b } = lowering;
  const directly = () => storeGradient(lowering, assignment, at(assignment.members, member).index, value);
  lowering.when(lowering.value(assignment.box.when), () => {
    if (!sums) return directly();
    const inParts = () => b.store(partAddress(lowering, sums, member), value);
    const regionOf = (write: () => unknown) => b.block(() => lowering.scoped(write));
    return b.branch(lowering.value(sums.isBypassed), regionOf(directly), regionOf(inParts));
  });
}

export const partsInput = ({ box }: Assignment): Expr => input(box.start.graph, { kind: 'choice', name: 'parts' });

export function finishingKernel(
  primal: Func,
  { assignment, source }: PartialSums,
  { maxBlockThreads }: Target,
): DeviceKernel {
  const { box, gradient, name } = assignment;
  const type = derivativeType(gradient.type);
  const axes = box.dimensions.map(({ along, extent }, i) => along ?? axis(`offset ${i}`, extent));
  const index = box.dimensions.map(({ stride }, i) => times(stride, at(axes, i))).reduce(plus, box.start);
  const element = axis('element', sizeOfBox(box));
  const part = axis('part', partsInput(assignment));
  return deviceKernel(primal, `sum_${name}`, maxBlockThreads, (lowering) => {
    const { b } = lowering;
    const wide = (variable: 'blockIdx' | 'blockDim' | 'threadIdx', along: 'x' | 'y') =>
      b.convert(b.builtin(variable, along), EXACT);
    const position = b.binary(
      'add',
      b.binary('mul', wide('blockIdx', 'x'), wide('blockDim', 'x')),
      wide('threadIdx', 'x'),
      'element',
    );
    const isInside = b.binary('lt', position, lowering.value(extentOf(element), EXACT), 'is_inside');
    lowering.bind(element, position);
    const sum = b.alloc(type, 'sum');
    b.store(sum, zeroOf(type));
    lowering.when(isInside, () =>
      lowering.loop(
        'part',
        wide('threadIdx', 'y'),
        lowering.value(extentOf(part)),
        wide('blockDim', 'y'),
        (current) => {
          lowering.bind(part, current);
          const term = b.load(lowering.address(source, type, plus(times(part, extentOf(element)), element)));
          b.store(sum, b.binary('add', b.load(sum), term));
        },
        { unroll: 4 },
      ),
    );
    const total = b.value(intrinsic('sum_along_y', [b.load(sum)]), type, 'total');
    lowering.when(b.and(isInside, b.binary('eq', wide('threadIdx', 'y'), zeroOf(EXACT))), () => {
      bindCoordinates(
        lowering,
        position,
        axes,
        axes.map(() => 'i'),
      );
      storeGradient(lowering, assignment, index, total);
    });
  });
}
