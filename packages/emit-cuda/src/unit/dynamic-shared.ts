import {
  SHARED_COPY_ALIGNMENT as ALIGNMENT,
  UNSIGNED,
  constant,
  contains,
  createBuilder,
  invariant,
  isDoubled,
  mapOps,
  pointerTo,
  resultOf,
  scalar,
  sharedBytesParameter,
  sharedCopiesIn,
  type Func,
} from '@kerngrad/ir';
import { shortHash } from './hash';
import { guarded } from './support';
import type { Unit } from './unit';

/** Instances and overloads share the function, so it gives what the neediest of them needs. */
export function sharedBytesFunction(func: Func, unit: Unit): string {
  const { name, namespace } = func;
  const scope = namespace.join('::');
  const namesakes = unit.companions.filter((each) => each.name === name && each.namespace.join('::') === scope);
  const copies = Math.max(...namesakes.map(sharedCopiesIn));
  const text = `// The dynamic shared memory that ${name} needs, given its primal's.
__host__ __device__ constexpr unsigned ${name}_shared_bytes(unsigned shared_bytes) {
  return ${copies} * ((shared_bytes + ${ALIGNMENT - 1}) / ${ALIGNMENT} * ${ALIGNMENT});
}`;
  const definition = guarded(`HAS_${name}_shared_bytes_${shortHash(scope)}`, text);
  if (!namesakes.some(({ body }) => contains(body, isDoubled))) return definition;
  const advice = `include this output before those that define ${name} for wider types`;
  return `${definition}\nstatic_assert(${name}_shared_bytes(${ALIGNMENT}) >= ${copies * ALIGNMENT}, "${advice}");`;
}

/** Lays the copies of the dynamic shared memory end to end. */
export function placeSharedCopies(func: Func): Func {
  const bytes = sharedBytesParameter(func)?.value;
  if (!bytes) return func;
  const b = createBuilder(func.location);
  const unit = constant(UNSIGNED, ALIGNMENT);
  const units = b.region(() => {
    const whole = b.binary('div', b.binary('add', bytes, constant(UNSIGNED, ALIGNMENT - 1)), unit);
    return [b.binary('mul', whole, unit, 'copy_bytes')];
  });
  const [stride = unit] = units.yields;
  let copies = 0;
  const body = mapOps(func.body, (op) => {
    if (op.kind !== 'alloc' || op.space !== 'dynamic-shared') return op;
    const before = copies;
    copies += op.doubled ? 2 : 1;
    if (before === 0) return op;
    b.location = op.location;
    return b.block(() => {
      const start = b.value({ kind: 'alloc', space: 'dynamic-shared' }, pointerTo(scalar('char')));
      const offset = before === 1 ? stride : b.binary('mul', constant(UNSIGNED, before), stride);
      b.add({ kind: 'convert', operands: [b.offset(start, offset)], results: [resultOf(op)] });
    }).ops;
  });
  invariant(copies <= sharedCopiesIn(func), 'more copies of dynamic shared memory than the launch provides');
  return copies > 1 ? { ...func, body: { ...body, ops: [...units.ops, ...body.ops] } } : func;
}
