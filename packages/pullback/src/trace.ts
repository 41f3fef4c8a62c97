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
  STREAM,
  UNSIGNED,
  callEffectOf,
  cloneRegion,
  constant,
  copyValue,
  createBuilder,
  functionById,
  hostFunction,
  inlineCalls,
  intrinsic,
  intrinsicType,
  launch,
  lookup,
  mapOps,
  newValue,
  pointee,
  pointerTo,
  roleParameter,
  scalar,
  shapeParameters,
  size,
  sizeOf,
  valueParameter,
  valuesWithRole,
  withParts,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Region } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { valuesOnly } from './fallback/record';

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
  const { id, name, namespace, location, launchBounds, usesDynamicShared } = kernel;
  const whole = { ...kernel, body: inlineCalls(module, kernel, ({ operands }) => operands.some(isPointer)) };
  const accesses = arrayAccesses(whole, memoryOf(module, whole).accessesIn(whole.body));
  const probe = valueParameter(newValue(PROBE, 'probe'));
  const params = [...kernel.params.map(({ name, value, passing }) => ({ name, value, passing })), probe];
  const inPrimal = livenessOf(module, whole);
  const tracing = (keeps: (write: Op) => boolean): Func => ({
    ...{ id: `${id}.tracing`, name: `${name}_tracing`, namespace, location, launchBounds, usesDynamicShared },
    kind: 'kernel',
    params,
    body: reporting(module, whole, probe.value, keeps),
    companion: { mode: 'forward', order: 0, primal: id, public: false },
  });

  // The writes are left out, unless what they leave could change the addresses.
  const hasResult = (op: Op) => op.results.some(inPrimal.isLive);
  const lean = tracing(hasResult);
  const { isLive } = livenessOf(module, lean);
  const steering = accesses.filter(({ op }) => op.results.some(isLive));
  const writes =
    accesses.some((each) => each.writes && hasResult(each.op)) ||
    steering.some((read) => accesses.some((write) => mayFeed(whole, accesses, write, read)));
  const { body, ...head } = writes ? tracing(() => true) : lean;
  const copies = new Map(params.map(({ value }) => [value, copyValue(value)]));
  const traced = {
    ...head,
    params: params.map((param) => ({ ...param, value: lookup(copies, param.value) })),
    body: cloneRegion(body, new Map(copies)),
  };

  const shape = shapeParameters();
  const sharedBytes = roleParameter('shared-bytes');
  const configuration = {
    grid: valuesWithRole(shape, 'grid'),
    block: valuesWithRole(shape, 'block'),
    sharedBytes: sharedBytes.value,
    stream: zeroOf(STREAM),
  };
  const dependsOn =
    writes || steering.length > 0 ? undefined : kernel.params.flatMap(({ name, value }) => (isLive(value) ? name : []));
  const launcher = hostFunction(
    {
      ...{ id: `${id}.trace`, name: `${name}_trace`, namespace, location, linkage: 'internal' },
      params: [...shape, sharedBytes, ...params],
      exported: { primal: id, role: 'trace', writes, dependsOn },
    },
    (b) =>
      launch(
        b,
        traced,
        configuration,
        params.map(({ value }) => value),
      ),
  );
  return [traced, launcher];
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
