// A pullback's adjoint must launch wherever its primal does, though it needs more registers and shared memory.
import { staticSharedBytes } from '@kerngrad/analysis';
import {
  SHARED_COPY_ALIGNMENT,
  UNSIGNED,
  alignmentOf,
  allOps,
  at,
  bytesOfSharedCopies,
  constant,
  createBuilder,
  either,
  launch,
  mapOps,
  partsOfLaunch,
  pointee,
  pointerTo,
  resultOf,
  scalar,
  sharedBytesParameter,
  size,
  sizeOf,
  volumeOf,
  withDecisions,
  zeroOf,
} from '@kerngrad/ir';
import type { Alloc, Builder, Func, Launch, Module, Op, Operand, Target } from '@kerngrad/ir';

/** A multiprocessor divides its registers among this many warps at a time. */
const WARPS_TOGETHER = 4;

/** The bytes of dynamic shared memory that hold the copies of the primal's, given the primal's size. */
function bytesOfCopies(b: Builder, func: Func, operands: readonly Operand[]): Operand {
  const index = func.params.findIndex((param) => param === sharedBytesParameter(func));
  return index < 0 ? zeroOf(UNSIGNED) : bytesOfSharedCopies(b, func, at(operands, index));
}

/** Moves the static shared arrays behind the dynamic ones, where a launch can ask for more. */
function withDynamicArrays(func: Func): { readonly func: Func; readonly bytes: number } {
  const b = createBuilder(func.location);
  const allocations = allOps(func.body).filter((op) => op.kind === 'alloc');
  const first = allocations.find(({ space }) => space === 'dynamic-shared');
  const start = b.region(() => {
    const base = b.value(
      { kind: 'alloc', space: 'dynamic-shared', ...(first?.doubled && { doubled: true }) },
      pointerTo(scalar('char')),
      'shared',
    );
    return [
      base,
      b.offset(
        base,
        bytesOfCopies(
          b,
          func,
          func.params.map(({ value }) => value),
        ),
      ),
    ];
  });
  const offsets = new Map<unknown, number>();
  let bytes = 0;

  function addressOf(op: Alloc): Operand {
    const type = pointee(resultOf(op));
    const key = op.declaration ?? op;
    if (!offsets.has(key)) {
      const alignment = Math.max(SHARED_COPY_ALIGNMENT, alignmentOf(type));
      offsets.set(key, Math.ceil(bytes / alignment) * alignment);
      bytes = (offsets.get(key) ?? 0) + sizeOf(type);
    }
    return b.offset(at(start.yields, 1), constant(UNSIGNED, offsets.get(key) ?? 0));
  }
  const body = mapOps(func.body, (op) => {
    if (op.kind !== 'alloc' || (op.space !== 'shared' && op !== first)) return op;
    b.location = op.location;
    const address = () => (op === first ? at(start.yields, 0) : addressOf(op));
    return b.block(() => b.add({ kind: 'convert', operands: [address()], results: op.results })).ops;
  });
  const reason = 'with their shadows they pass the limit on static shared memory';
  const decision = {
    subject: 'memory',
    location: func.location,
    name: 'in shared arrays',
    choice: 'dynamic',
    reason,
  } as const;
  return { func: withDecisions({ ...func, body: { ...body, ops: [...start.ops, ...body.ops] } }, [decision]), bytes };
}

/** The largest block that a kernel's registers are sure to allow, if that is less than the primal's may be. */
function largestBlockOf({ launchBounds, registers }: Func, target: Target): number | undefined {
  const inBlock = target.maxBlockThreads * target.registerLimits[0].registers;
  const unit = WARPS_TOGETHER * target.warpSize;
  const threads = Math.floor(inBlock / (registers ?? target.maxRegisters) / unit) * unit;
  return launchBounds || threads >= target.maxBlockThreads ? undefined : threads;
}

/** Makes the adjoint fit the device. One that is faster with more registers gets a second copy, for larger blocks. */
export function fitLaunches(module: Module, adjoint: Func, target: Target): Module {
  const isCrowded = staticSharedBytes(adjoint) > target.staticSharedBytes;
  const { func: kernel, bytes } = isCrowded ? withDynamicArrays(adjoint) : { func: adjoint, bytes: 0 };
  const largest = largestBlockOf(kernel, target);
  if (!isCrowded && largest === undefined) return module;
  const wide = {
    ...kernel,
    id: `${kernel.id}.wide`,
    name: `${kernel.name}_wide`,
    launchBounds: [target.maxBlockThreads],
  };

  function fit(op: Launch): readonly Op[] {
    const b = createBuilder(op.location);
    const { given, ...configuration } = partsOfLaunch(op);
    return b.block(() => {
      const sharedBytes = b.binary('add', bytesOfCopies(b, kernel, given), constant(UNSIGNED, bytes));
      const run = (func: Func) => () =>
        launch(b, func, isCrowded ? { ...configuration, sharedBytes } : configuration, given);
      const isSmall = (most: number) => b.binary('le', volumeOf(b, configuration.block), size(most));
      const status = largest === undefined ? run(kernel)() : either(b, isSmall(largest), run(kernel), run(wide));
      b.add({ kind: 'convert', operands: [status], results: op.results });
    }).ops;
  }
  const functions = module.functions.flatMap((func) => {
    if (func.id === kernel.id) return largest === undefined ? kernel : [kernel, wide];
    if (func.kind !== 'host') return func;
    return {
      ...func,
      body: mapOps(func.body, (op) => (op.kind === 'launch' && op.callee === kernel.id ? fit(op) : op)),
    };
  });
  return { ...module, functions };
}
