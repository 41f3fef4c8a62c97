// A kernel's trace reports the addresses that it would touch, so that a host function can tell whether its arrays overlap.
import {
  isExternal,
  isOwnCopy,
  isPointer,
  isVolatile,
  livenessOf,
  loopsAround,
  memoryOf,
  type Access,
} from '@kerngrad/analysis';
import {
  BOOL,
  SIZE,
  UNSIGNED,
  callEffectOf,
  constant,
  createBuilder,
  functionById,
  inlineCalls,
  intrinsic,
  intrinsicType,
  mapOps,
  newValue,
  pointee,
  pointerTo,
  scalar,
  size,
  sizeOf,
  valueParameter,
  withParts,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Region } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { valuesOnly } from './fallback/record';
import { copyOf, withLauncher } from './kernel-copy';

const PROBE = intrinsicType('Probe', 40);

/** The caller sets this bit of a pointer, to tell what is reached through that argument from all the rest. */
const TAG = size(2 ** 60);

function untagged(b: Builder, pointer: Operand): Operand {
  const tag = b.convert(b.binary('and', b.convert(pointer, SIZE), TAG), scalar('long long'));
  const bytes = b.convert(pointer, { ...pointer.type, ...pointerTo(scalar('char')) });
  return b.convert(b.offset(bytes, b.unary('neg', tag)), pointer.type);
}

const passesPointersOn = (op: Op) =>
  /^(offset|element|member|select|loop)$/.test(op.kind) || (op.kind === 'convert' && op.results.every(isPointer));

const arrayAccesses = (func: Func, accesses: readonly Access[]) =>
  accesses.filter(({ place }) => isExternal(place) && !isOwnCopy(func, place));

/** The body with a report before each access. It prints nothing, and makes only the writes that it `keeps`. */
function reporting(module: Module, func: Func, probe: Operand, keeps: (write: Op) => boolean): Region {
  const memory = memoryOf(module, func);
  const b = createBuilder(func.location);
  return mapOps(func.body, (op, original) => {
    if (op.kind === 'linear' || op.kind === 'implicit') return valuesOnly(op);
    if (callEffectOf(op) === 'report' && op.results.length === 0 && op.operands.length > 0) return [];
    if (passesPointersOn(op)) return op;
    const accesses = arrayAccesses(func, memory.accessesOf(original));
    const isTagged = (operand: Operand) =>
      op.kind === 'binary' || op.kind === 'convert'
        ? isPointer(operand)
        : accesses.some(({ pointer }) => pointer === operand);
    if (!op.operands.some(isTagged)) return op;
    b.location = op.location;
    return b.block(() => {
      const writes = accesses.some((each) => each.writes);
      for (const pointer of new Set(accesses.map((each) => each.pointer))) {
        const bytes = constant(UNSIGNED, Math.max(1, sizeOf(pointee(pointer))));
        b.add(intrinsic('touch', [probe, b.convert(pointer, SIZE), bytes, constant(BOOL, writes)]));
      }
      if (writes && !keeps(op)) return;
      const operands = op.operands.map((operand) => (isTagged(operand) ? untagged(b, operand) : operand));
      b.keep(withParts(op, operands, op.results, op.regions));
    }).ops;
  });
}

/** Whether a read could see a write of the same launch. */
function mayFeed(func: Func, accesses: readonly Access[], write: Access, read: Access): boolean {
  const sharesLoop = () => loopsAround(func, write.op).some((loop) => loopsAround(func, read.op).includes(loop));
  return (
    write.writes &&
    write.place.root === read.place.root &&
    (isVolatile(read.pointer) || accesses.indexOf(write) <= accesses.indexOf(read) || sharesLoop())
  );
}

/** The kernel that reports, and the host function that launches it. */
function writeTrace(module: Module, kernel: Func): Func[] {
  const whole = { ...kernel, body: inlineCalls(module, kernel, ({ operands }) => operands.some(isPointer)) };
  const accesses = arrayAccesses(whole, memoryOf(module, whole).accessesIn(whole.body));
  const probe = valueParameter(newValue(PROBE, 'probe'));
  const inPrimal = livenessOf(module, whole);
  const tracing = (keeps: (write: Op) => boolean) =>
    copyOf(kernel, 'tracing', reporting(module, whole, probe.value, keeps), [probe]);

  // The writes are left out, unless what they leave could change the addresses.
  const hasResult = (op: Op) => op.results.some(inPrimal.isLive);
  const lean = tracing(hasResult);
  const { isLive } = livenessOf(module, lean);
  const steering = accesses.filter(({ op }) => op.results.some(isLive));
  const writes =
    accesses.some((each) => each.writes && hasResult(each.op)) ||
    steering.some((read) => accesses.some((write) => mayFeed(whole, accesses, write, read)));
  const dependsOn =
    writes || steering.length > 0 ? undefined : kernel.params.flatMap(({ name, value }) => (isLive(value) ? name : []));
  const exported = { primal: kernel.id, role: 'trace', writes, dependsOn } as const;
  return withLauncher(kernel, writes ? tracing(() => true) : lean, exported);
}

/** It joins the pipeline for the kernels of a host function. */
export const writeTraces: Pass = {
  name: 'write-traces',
  description: 'Writes a copy of each kernel that only reports the addresses that it would touch',
  stage: 'taped',
  run: (module) => ({
    ...module,
    functions: [...module.functions, ...module.entries.flatMap((id) => writeTrace(module, functionById(module, id)))],
  }),
};
