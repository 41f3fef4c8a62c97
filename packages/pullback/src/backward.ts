// The backward and its size query. Each takes the raised path where that applies, and the fallback otherwise.
import {
  BUFFER_ALIGNMENT,
  FALSE,
  VOID,
  at,
  clearMemory,
  constant,
  either,
  inTurn,
  lookup,
  onlyIf,
  pointerTo,
  size,
} from '@kerngrad/ir';
import type { Func, HostStep, Operand, Span } from '@kerngrad/ir';
import { createArena } from './arena';
import { allOf, isNull, named, type Call, type InKernel, type Pullback } from './call';
import { after, arePresent, bufferSuffices, isApart, spansOfArrays } from './checks';
import type { Datum } from './data';
import { planFallback, type BackwardCall, type Path } from './fallback';
import { readsAfterForward } from './fallback/arrays';
import { needsOldContents } from './fallback/uses';
import { planSaved } from './forward';
import { findGradients, gradientsAreApart } from './gradients';
import { findOverlaps } from './overlaps';
import type { Raised } from './raised';

const isParameter = (datum: Datum) => datum.kind === 'array' && datum.path.length === 0;

/** The arrays that the backward needs. The caller may leave out the others, unless a struct holds them. */
export const readByBackward = (pullback: Pullback): Datum[] =>
  pullback.data.filter(
    (datum) =>
      datum.kind === 'array' &&
      (!isParameter(datum) || readsAfterForward(pullback, datum) || pullback.raised?.reads.includes(datum.id)),
  );

/** An array that was left out gets an address again, since the kernel may test it for null. Nothing reads there. */
function withPlaceholders(call: Call): Map<Datum, Operand> {
  const { b, data, addressOf, lengthOf } = call;
  const read = readByBackward(call);
  const entries = data.map((datum, i) => {
    const address = addressOf(datum);
    if (!isParameter(datum) || read.includes(datum)) return [datum, address] as const;
    const isLeftOut = b.and(isNull(b, address), b.binary('gt', lengthOf(datum), size(0)));
    const placeholder = constant(address.type, BUFFER_ALIGNMENT * (i + 1));
    return [datum, b.select(isLeftOut, placeholder, address, `${datum.name}_passed`)] as const;
  });
  return new Map(entries);
}

function planRaised(call: BackwardCall, raised: Raised, saved: Operand, inKernel: InKernel): Path {
  const { b, data, signature, given, bytesOf } = call;
  const arena = createArena(b, call.workspace);
  const workspace = arena.take(
    inKernel(() => raised.workspaceBytes(b, given)),
    VOID,
    'raised_workspace',
  );
  const clearing: HostStep[] = [];

  /** What is null gets a part of the workspace in its place. */
  function present(datum: Datum, pointer: Operand, suffix: string): readonly [Operand, Operand] {
    const bytes = b.select(isNull(b, pointer), bytesOf(datum), size(0));
    const room = b.convert(arena.take(bytes, datum.element, `${datum.name}_room`), pointer.type);
    return [b.select(isNull(b, pointer), room, pointer, `${datum.name}_${suffix}`), bytes];
  }
  const seeds = new Map<string, Operand>();
  for (const [datum, { value }] of [...signature.seeds].filter(([{ id }]) => raised.seeds.includes(id))) {
    const [seed, bytes] = present(datum, value, 'seeds');
    seeds.set(datum.id, seed);
    clearing.push(() =>
      onlyIf(b, isNull(b, value), () => clearMemory(b, b.convert(seed, pointerTo(VOID)), bytes, given.stream)),
    );
  }
  const assigned = data.filter(({ id }) => raised.gradients.includes(id));
  const gradients = new Map(
    assigned.map((datum) => [datum.id, present(datum, lookup(signature.gradients, datum).value, 'gradient')[0]]),
  );
  const all = {
    ...given,
    saved,
    workspace,
    seed: (id: string) => lookup(seeds, id),
    gradient: (id: string) => lookup(gradients, id),
    oldContents: (id: string) =>
      [...call.savedArrays].find(([datum]) => datum.id === id && needsOldContents(call, datum))?.[1].address,
  };
  return {
    workspaceBytes: arena.used(),
    run: () => inTurn(b, [...clearing, () => inKernel(() => raised.backward(b, all))]),
  };
}

function planBackward(start: Call, saved: Operand, [workspace, workspaceBytes]: Span, kernels: Map<string, Func>) {
  const { b, raised } = start;
  const pointers = withPlaceholders(start);
  const inPlaceOfArrays = [...pointers].flatMap(([datum, pointer]) =>
    datum.kind === 'array' && isParameter(datum) ? [[datum.param.value, pointer] as const] : [],
  );
  const inKernel = (build: () => Operand) =>
    at(
      b.splice(
        b.region(() => [build()]),
        new Map(inPlaceOfArrays),
      ),
      0,
    );

  const overlaps = findOverlaps(start, inKernel);
  const contents = planSaved(start, overlaps, saved, inKernel);
  const gradients = findGradients(start, overlaps.inPlace);
  const passed = (datum: Datum) => lookup(pointers, datum);
  const call = {
    ...start,
    inPlace: overlaps.inPlace,
    gradients,
    savedArrays: contents.arrays,
    record: contents.record,
    passed,
    workspace,
    workspaceBytes,
    kernels,
  };

  const others = [...gradients.own].filter(([{ id }]) => !raised?.gradients.includes(id));
  const unread = [...start.signature.seeds].filter(([{ id }]) => !raised?.seeds.includes(id));
  const isServed = [
    ...unread.map(([, { value }]) => isNull(b, value)),
    ...others.map(([, gradient]) => isNull(b, gradient)),
    ...gradients.repeats.map(({ holds }) => b.not(holds)),
  ];
  const isRaised = raised ? named(b, allOf(b, [contents.isRaised, ...isServed]), 'takes_raised') : FALSE;
  /** Each path is planned only where it is taken, since its sizes may not be defined elsewhere. */
  const onPath = (use: (path: Path) => Operand) =>
    either(
      b,
      isRaised,
      () => (raised ? use(planRaised(call, raised, contents.ofRaised, inKernel)) : FALSE),
      () => use(planFallback(call)),
    );
  return { overlaps, contents, gradients, isRaised, onPath };
}

/** Sizes can depend on whether parts of the buffers are null or overlap. So a query puts them where nothing else is. */
const planQuery = (call: Call, kernels: Map<string, Func>) =>
  planBackward(call, constant(pointerTo(VOID), 2n ** 60n), [constant(pointerTo(VOID), 2n ** 61n), size(0)], kernels);

export const workspaceBytesOf = (call: Call, kernels: Map<string, Func>): Operand =>
  planQuery(call, kernels).onPath(({ workspaceBytes }) => workspaceBytes);

export const takesRaisedPath = (call: Call): Operand => planQuery(call, new Map()).isRaised;

export function backward(call: Call, name: string, kernels: Map<string, Func>): Operand {
  const { b, signature, bytesOf } = call;
  const workspace: Span = [signature.workspace, signature.workspaceBytes];
  const { overlaps, contents, gradients, onPath } = planBackward(call, signature.saved, workspace, kernels);
  const seeds = [...signature.seeds].map(([datum, { value }]): Span => [value, bytesOf(datum)]);
  const unchanged: Span[] = [...spansOfArrays(call), ...seeds, [signature.saved, contents.bytes]];
  const checks = [
    ...arePresent(call, [...readByBackward(call), ...call.data.filter(({ kind }) => kind === 'global')]),
    ...overlaps.checks,
    ...bufferSuffices(call, 'the saved buffer', [signature.saved, signature.savedBytes], contents.bytes),
    isApart(call, 'the workspace', workspace, unchanged),
    ...gradientsAreApart(call, gradients, [...unchanged, workspace]),
  ];
  const take = ({ workspaceBytes, run }: Path) =>
    after(b, name, bufferSuffices(call, 'the workspace', workspace, workspaceBytes), run);
  return after(b, name, checks, () => onPath(take));
}
