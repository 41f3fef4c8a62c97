// Kernels carve several arrays out of one shared buffer. An atomic sum into one of them cannot be undone, and need not be
// where the loop reads only the others. No analysis bounds an index that is data, so the adjoint tests that as it runs.
import { cooperates, definerIn, definitionsInside, isShared, memoryOf, overlaps } from '@kerngrad/analysis';
import type { Access } from '@kerngrad/analysis';
import { appendTo, createBuilder, isValue, mapOps, operandOf, unsignedOf, withBody } from '@kerngrad/ir';
import type { Func, Module, Op, Operand } from '@kerngrad/ir';

/** Where the array of a sum starts, and that of a read. */
interface Starts {
  readonly sum: Operand;
  readonly read: Operand;
}

/** The pointer from before the loop that an address steps from. */
function startOf(func: Func, loop: Op, address: Operand): Operand | undefined {
  if (!isValue(address) || !definitionsInside(loop).has(address)) return address;
  const op = definerIn(func, address);
  const steps = op?.kind === 'offset' || op?.kind === 'element' || op?.kind === 'member';
  return steps ? startOf(func, loop, operandOf(op)) : undefined;
}

const outermostLoops = (ops: readonly Op[]): Op[] =>
  ops.flatMap((op) => (op.kind === 'loop' ? op : op.regions.flatMap((region) => outermostLoops(region.ops))));

/** Without a collective in the loop, a read of another thread's sum would be a race, so each thread tests only its own. */
function findApart(module: Module, func: Func): Map<Op, Starts[]> {
  const apart = new Map<Op, Starts[]>();
  for (const loop of outermostLoops(func.body.ops).filter((each) => !cooperates(each))) {
    const accesses = memoryOf(module, func).accessesIn(loop);
    for (const { op, place, pointer } of accesses) {
      if (op.kind !== 'accumulate' || op.sharing !== 'atomic' || !isShared(place)) continue;
      if (memoryOf(module, func).placesOf(pointer).length > 1) continue;
      const sum = startOf(func, loop, pointer);
      const readFrom = (access: Access) =>
        access.op.kind === 'load' ? startOf(func, loop, access.pointer) : undefined;
      const reads = accesses.filter((access) => access.reads && overlaps(access.place, place));
      const pairs = reads.flatMap((access) => {
        const read = readFrom(access);
        return sum && read && read !== sum ? { load: access.op, starts: { sum, read } } : [];
      });
      for (const { load, starts } of pairs.length === reads.length ? pairs : []) {
        appendTo(apart, op, starts);
        appendTo(apart, load, starts);
      }
    }
  }
  return apart;
}

/** The later start divides the buffer in two, and each access must stay on the side of its own array. */
export function separateCarvedArrays(module: Module, func: Func): Func {
  const apart = findApart(module, func);
  if (apart.size === 0) return func;
  const b = createBuilder(func.location);
  const numberOf = (pointer: Operand) => b.convert(pointer, unsignedOf(8));

  function guard(op: Op, { sum, read }: Starts): void {
    const isSumLater = b.binary('ge', numberOf(sum), numberOf(read));
    const border = b.select(isSumLater, numberOf(sum), numberOf(read), 'border');
    const isBeyond = b.binary('ge', numberOf(operandOf(op)), border);
    const message =
      'this loop adds atomically to shared memory that it may also read. Give the sum a __shared__ array of its own';
    b.when(b.binary(op.kind === 'load' ? 'eq' : 'ne', isBeyond, isSumLater), () => b.add({ kind: 'trap', message }));
  }

  const body = mapOps(func.body, (op, original) => {
    const all = apart.get(original);
    if (!all) return op;
    b.location = op.location;
    const guards = b.block(() => all.forEach((starts) => guard(op, starts)));
    return [...guards.ops, op.kind === 'accumulate' ? { ...op, isUnread: true } : op];
  });
  return withBody(func, body);
}
