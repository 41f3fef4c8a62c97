// The host functions that size a workspace, and that launch an adjoint with it.
import {
  BUFFER_ALIGNMENT,
  INVALID_ARGUMENT,
  INVALID_SHAPE,
  SIZE,
  TOO_LITTLE_MEMORY,
  TRUE,
  UNSIGNED,
  at,
  bytesOfSharedCopies,
  clearMemory,
  constant,
  dividedUp,
  either,
  hostFunction,
  inTurn,
  intrinsic,
  invariant,
  launch,
  lesserOf,
  newValue,
  onlyIf,
  pointerTo,
  roleParameter,
  scalar,
  shapeParameters,
  sharedBytesParameter,
  size,
  valuesWithRole,
  volumeOf,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, HostStep, Operand, Parameter, Value } from '@kerngrad/ir';
import type { Extent } from './arrays';
import { MAX_COPIES, REPLICA_ALIGNMENT, SUMS_TYPE, finishingKernel } from './parts';
import type { Part, PartSize, Planned } from './parts';

const FINISHING_THREADS = 128;

interface SizedPart extends PartSize {
  readonly part: Part;
}

/** How a launch divides its workspace, if no part may have more than `most` copies. */
function divide(b: Builder, parts: readonly SizedPart[], blocks: Operand, most?: Operand) {
  const shares = parts.map((sized) => {
    const { kind, name } = sized.part;
    const capped = most && kind !== 'per-block' ? lesserOf(b, sized.copies, most) : sized.copies;
    const isPointless = () => b.binary('lt', capped, size(2));
    const copies = kind === 'replicas' ? b.select(isPointless(), size(0), capped, `${name}_copies`) : capped;
    const bytes = b.binary('mul', kind === 'per-block' ? b.binary('mul', copies, blocks) : copies, sized.stride);
    return { ...sized, copies, bytes };
  });
  return { shares, total: b.sum(shares.map(({ bytes }) => bytes)) ?? size(0) };
}

type Share = ReturnType<typeof divide>['shares'][number];

function sizeParts(b: Builder, parts: readonly Part[], shape: readonly Parameter[]) {
  const blocks = volumeOf(b, valuesWithRole(shape, 'grid'), 'blocks');
  return { blocks, sized: parts.map((part): SizedPart => ({ part, ...part.size(b, blocks) })) };
}

/** Halves the copies until the parts fit, or none can spare any. */
function mostCopiesIn(b: Builder, parts: readonly SizedPart[], blocks: Operand, given: Operand): Operand | undefined {
  if (parts.every(({ part }) => part.kind === 'per-block')) return undefined;
  const most = newValue(SIZE, 'most_copies');
  const isTooLarge = () =>
    b.and(b.binary('gt', most, size(1)), b.binary('gt', divide(b, parts, blocks, most).total, given));
  return b.loop([most], [size(MAX_COPIES.replicas)], isTooLarge, () => [b.binary('div', most, size(2), most.name)])[0];
}

/** What the kernel takes for each part. */
function placeParts(b: Builder, shares: readonly Share[], workspace: Operand): Value[] {
  let next = b.convert(workspace, SIZE);
  return shares.map(({ part, covered, stride, copies, bytes }) => {
    const shift = () => b.binary('rem', b.convert(part.array, SIZE), size(REPLICA_ALIGNMENT));
    const memory = b.convert(
      part.kind === 'replicas' ? b.binary('add', next, shift()) : next,
      pointerTo(scalar('char')),
    );
    next = b.binary('add', next, bytes);
    return b.value(intrinsic('make_sums', [memory, covered, stride, copies]), SUMS_TYPE, part.sums.name);
  });
}

/** The size query, the launcher, and the kernels that the launcher runs after the adjoint. */
export function writeLauncher({ kernel, parts, requirements }: Planned, extents: Iterable<Extent>): Func[] {
  const { companion, location } = kernel;
  invariant(companion?.workspace, 'the kernel has a workspace launcher');
  const own = kernel.params.slice(0, kernel.params.length - parts.length);
  const given = [...own, ...[...extents].flatMap(({ length }) => length ?? [])];
  const shape = shapeParameters();
  const stream = roleParameter('stream');
  const workspace = roleParameter('workspace');
  const workspaceBytes = roleParameter('workspace-bytes');
  const finishers = parts.map((part) => finishingKernel(part, location));

  const head = (id: string, suffix: string, role: 'launcher' | 'launcher-bytes', more: readonly Parameter[]) => ({
    id,
    name: kernel.name + suffix,
    namespace: kernel.namespace,
    linkage: kernel.linkage,
    template: kernel.template,
    params: [...shape, ...more, ...given],
    location,
    ...(companion.purpose === 'workspace' && { exported: { role, primal: companion.primal, adjoint: kernel.id } }),
  });

  function launchAdjoint(b: Builder, sums: readonly Operand[]): Operand {
    const primalBytes = sharedBytesParameter(kernel)?.value;
    const configuration = {
      grid: valuesWithRole(shape, 'grid'),
      block: valuesWithRole(shape, 'block'),
      sharedBytes: primalBytes ? bytesOfSharedCopies(b, kernel, primalBytes) : zeroOf(UNSIGNED),
      stream: stream.value,
    };
    return launch(b, kernel, configuration, [...own.map(({ value }) => value), ...sums]);
  }

  function finish(b: Builder, finisher: Func, { part, copies, elements }: Share, sums: Operand): Operand {
    const hasSums = b.and(b.binary('gt', copies, size(0)), b.binary('gt', elements, size(0)));
    return onlyIf(b, hasSums, () => {
      const configuration = {
        grid: [b.convert(dividedUp(b, elements, FINISHING_THREADS), UNSIGNED)],
        block: [constant(UNSIGNED, FINISHING_THREADS)],
        sharedBytes: zeroOf(UNSIGNED),
        stream: stream.value,
      };
      return launch(b, finisher, configuration, [b.convert(part.array, pointerTo(part.type)), sums, elements]);
    });
  }

  function run(b: Builder): Operand {
    if (parts.length === 0) return launchAdjoint(b, []);
    const { blocks, sized } = sizeParts(b, parts, shape);
    const isGiven = b.binary('ne', workspace.value, zeroOf(workspace.value.type));
    const room = b.select(isGiven, workspaceBytes.value, size(0), 'room');
    const { shares, total } = divide(b, sized, blocks, mostCopiesIn(b, sized, blocks, room));
    return either(
      b,
      b.binary('gt', total, room),
      () => TOO_LITTLE_MEMORY,
      () => {
        const sums = placeParts(b, shares, workspace.value);
        // One after another, since two arrays may be the same.
        const finishing = finishers.flatMap((finisher, i): HostStep[] =>
          finisher ? [() => finish(b, finisher, at(shares, i), at(sums, i))] : [],
        );
        const clear = () => clearMemory(b, workspace.value, total, stream.value);
        return inTurn(b, [clear, () => launchAdjoint(b, sums), ...finishing]);
      },
    );
  }

  const query = hostFunction(head(companion.workspace.bytes, '_workspace_bytes', 'launcher-bytes', []), (b) => {
    const { blocks, sized } = sizeParts(b, parts, shape);
    return divide(b, sized, blocks).total;
  });
  const buffers = [stream, workspace, workspaceBytes];
  const launcher = hostFunction(
    head(companion.workspace.launcher, '_launch_with_workspace', 'launcher', buffers),
    (b) => {
      const isPossible = requirements.reduce<Operand>((all, holds) => b.and(all, holds(b)), TRUE);
      const slack = b.binary('rem', b.convert(workspace.value, SIZE), size(BUFFER_ALIGNMENT));
      const ifAligned = () =>
        either(
          b,
          b.binary('ne', slack, size(0)),
          () => INVALID_ARGUMENT,
          () => run(b),
        );
      return either(b, b.not(isPossible), () => INVALID_SHAPE, ifAligned);
    },
  );
  return [...finishers.flatMap((each) => each ?? []), query, launcher];
}
