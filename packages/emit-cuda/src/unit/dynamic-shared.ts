import { UNSIGNED, constant, createBuilder, mapOps, pointerTo, resultOf, scalar } from '@kerngrad/ir';
import { invariant, sharedBytesParameter, type Companion, type Func } from '@kerngrad/ir';
import { shortHash } from './hash';
import { guarded } from './support';

const ALIGNMENT = 16;

/** The most copies of the primal's dynamic shared memory that a companion has. Only the options decide it. */
const copiesIn = ({ order, width = 1, batch }: Companion) =>
  (order === undefined ? 1 + width : 2 ** order) * (batch?.size ?? 1);

export function sharedBytesFunction({ name, namespace }: Func, companion: Companion): string {
  const text = `// The dynamic shared memory that ${name} needs, given its primal's.
__host__ __device__ constexpr unsigned ${name}_shared_bytes(unsigned shared_bytes) {
  return ${copiesIn(companion)} * ((shared_bytes + ${ALIGNMENT - 1}) / ${ALIGNMENT} * ${ALIGNMENT});
}`;
  return guarded(`HAS_${name}_shared_bytes_${shortHash(namespace.join('::'))}`, text);
}

/** Lays the copies of the dynamic shared memory end to end. */
export function placeSharedCopies(func: Func, companion: Companion): Func {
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
    if (op.kind !== 'alloc' || op.space !== 'dynamic-shared' || copies++ === 0) return op;
    b.location = op.location;
    return b.block(() => {
      const start = b.value({ kind: 'alloc', space: 'dynamic-shared' }, pointerTo(scalar('char')));
      const offset = copies === 2 ? stride : b.binary('mul', constant(UNSIGNED, copies - 1), stride);
      b.add({ kind: 'convert', operands: [b.offset(start, offset)], results: [resultOf(op)] });
    }).ops;
  });
  invariant(copies <= copiesIn(companion), 'more copies of dynamic shared memory than the launch provides');
  return copies > 1 ? { ...func, body: { ...body, ops: [...units.ops, ...body.ops] } } : func;
}
