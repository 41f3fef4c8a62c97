// An assignment of matrices whose operand overlaps its destination has a result that depends on the order of the elements.
import { anyOverlap, distanceBetween, isExternal, placesIn, type Place } from '@kerngrad/analysis';
import {
  READ_LATE,
  at,
  constant,
  contains,
  createBuilder,
  isConstant,
  mapOps,
  operandOf,
  pointee,
  refuse,
  shortPlace,
  sizeOf,
  withBody,
} from '@kerngrad/ir';
import type { Func, Location, Op, Operand, Region } from '@kerngrad/ir';

const PROBLEM = 'an Eigen assignment reads elements that it may already have overwritten';
const REMEDY = 'Call eval() on its right side.';
const OPERANDS_PER_MATRIX = 5;

const isLateRead = (op: Op) => op.kind === 'primitive' && op.name === READ_LATE;
const mayHaveOtherNames = (place: Place) => isExternal(place) || place.root.space === 'dynamic-shared';
const pointersOf = (op: Op) => [operandOf(op), operandOf(op, OPERANDS_PER_MATRIX)] as const;

function elementsOf([, ...shape]: readonly Operand[]) {
  const numbers = shape.flatMap((each) => (each.kind === 'constant' ? Number(each.value) : []));
  if (numbers.length < shape.length) return undefined;
  const [rows = 0, columns = 0, down = 0, across = 0] = numbers;
  return Array.from({ length: rows }, (_, i) =>
    Array.from({ length: columns }, (_, j) => ({ i, j, offset: i * down + j * across })),
  ).flat();
}

/** How many elements the operand must not start after the destination. It is undefined until the shapes are constants. */
function harmfulDistances({ operands }: Op): Set<number> | undefined {
  const read = elementsOf(operands.slice(0, OPERANDS_PER_MATRIX));
  const written = elementsOf(operands.slice(OPERANDS_PER_MATRIX, -1));
  const inStep = at(operands, -1);
  if (!read || !written || inStep.kind !== 'constant') return undefined;
  const distances = new Set<number>();
  for (const from of read)
    for (const to of written)
      if (isConstant(inStep, false) || from.i !== to.i || from.j !== to.j) distances.add(to.offset - from.offset);
  return distances;
}

function isHarmless(func: Func, op: Op): boolean {
  const [from, to] = pointersOf(op);
  const read = placesIn(func)(from);
  const written = placesIn(func)(to);
  const mayBeOneArray = [read, written].every((places) => places.some(mayHaveOtherNames));
  if (!mayBeOneArray && !anyOverlap(read, written)) return true;
  const distances = harmfulDistances(op);
  const bytes = distanceBetween(func, from, to);
  if (!distances || bytes === undefined) return distances?.size === 0;
  return !distances.has(Number(bytes) / sizeOf(pointee(from)));
}

/** The body for a call at `location`. A function of the prelude has the place of its first call, which may be another assignment. */
export const placeLateReads = ({ body, location: own }: Func, location: Location): Region =>
  contains(body, isLateRead)
    ? mapOps(body, (op) => (isLateRead(op) && op.location === own ? { ...op, location } : op))
    : body;

/** Removes those that cannot meet their destinations, since each keeps its matrices in memory. */
export function settleLateReads(func: Func): Func {
  if (!contains(func.body, isLateRead)) return func;
  return withBody(
    func,
    mapOps(func.body, (op) => (isLateRead(op) && isHarmless(func, op) ? [] : op)),
  );
}

/** Refuses those that do meet, and tests the rest as the program runs. */
export function testLateReads(func: Func): Func {
  if (!contains(func.body, isLateRead)) return func;
  const body = mapOps(func.body, (op) => {
    if (!isLateRead(op)) return op;
    if (isHarmless(func, op)) return [];
    const distances = harmfulDistances(op);
    if (!distances || distanceBetween(func, ...pointersOf(op)) !== undefined) refuse(op.location, PROBLEM, REMEDY);
    const b = createBuilder(op.location);
    return b.block(() => {
      const distance = b.binary('sub', ...pointersOf(op));
      const tests = [...distances]
        .filter((first) => !distances.has(first - 1))
        .map((first) => {
          let last = first;
          while (distances.has(last + 1)) last++;
          const bound = (operator: 'ge' | 'le', value: number) =>
            b.binary(operator, distance, constant(distance.type, value));
          return b.and(bound('ge', first), bound('le', last));
        });
      const message = `kerngrad: at ${shortPlace(op.location)}, ${PROBLEM}. ${REMEDY}`;
      b.when(
        tests.reduce((any, each) => b.or(any, each)),
        () => b.add({ kind: 'trap', message }),
      );
    }).ops;
  });
  return withBody(func, body);
}
