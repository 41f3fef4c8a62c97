import {
  DEREFERENCE,
  accessesByRoot,
  anyOverlap,
  definitionsIn,
  isPrivate,
  isShared,
  memoryOf,
  staticSharedBytes,
} from '@kerngrad/analysis';
import type { Access, Root } from '@kerngrad/analysis';
import {
  SIZE,
  TRUE,
  UNSIGNED,
  arrayOf,
  at,
  constant,
  createBuilder,
  int,
  intrinsic,
  isFloat,
  operandOf,
  pointee,
  pointerTo,
  sharedBytesParameter,
  sizeOf,
  spansOverlap,
  typeName,
} from '@kerngrad/ir';
import type { Builder, Decision, Func, Module, Op, Operand, Span, Target, Type, Value } from '@kerngrad/ir';
import type { Choice } from '../loops';
import { canWait, hotnessIn, type Extent } from './arrays';
import { refuseOrder } from './hazards';
import { mayRunWhen, ownedWhen, type LaunchFact } from './launch-facts';
import { SUMS_TYPE, exactBytes, exactSumsOf, sumsPerBlockOf, type Part } from './parts';

/** More would cost occupancy, so the sums of larger shared arrays go to the workspace. */
const MAX_BYTES_IN_BLOCK = 12 * 1024;

const CHOICES = {
  exact: { choice: 'exact sum', reason: 'other threads may add to the same place, so --deterministic adds integers' },
  inBlock: { choice: 'exact sum', reason: 'threads share it, so --deterministic adds integers, in shared memory' },
  perBlock: {
    choice: 'exact sum',
    reason: 'threads share it, so --deterministic adds integers, in workspace for each block',
  },
  owned: { choice: 'sole owner', reason: 'one thread adds to each element, as the workspace launcher checks' },
};

/** The exact sums of the numbers of one type in one array. */
export interface ExactPart {
  readonly root: Root;
  readonly type: Type;
  readonly sums: Value;
  /** The launcher leaves it out where each element has one owner. */
  readonly isOptional: boolean;
}

export const isContended = (op: Op): boolean => op.kind === 'accumulate' && op.sharing !== 'plain';

const typesIn = (sites: readonly Access[]): Type[] => [
  ...new Map(sites.map(({ pointer }) => [typeName(pointee(pointer)), pointee(pointer)])).values(),
];

export interface ExactPlan {
  readonly parts: readonly ExactPart[];
  /** Those that are not in shared memory, as the launcher sees them. */
  readonly inWorkspace: readonly Part[];
  readonly requirements: readonly LaunchFact[];
  /** What the kernel must do first. */
  readonly prologue: readonly Op[];
  readonly decisions: readonly Decision[];
}

/** Decides, for each array that threads add to, how its sums become independent of their order. */
export function planExactParts(
  module: Module,
  func: Func,
  extents: ReadonlyMap<Value, Extent>,
  target: Target,
): ExactPlan {
  const b = createBuilder(func.location);
  const inWorkspace: Part[] = [];
  const requirements: LaunchFact[] = [];
  const memory = memoryOf(module, func);
  const isHot = hotnessIn(module, func);
  const parts: ExactPart[] = [];
  const decisions: Decision[] = [];
  const owned: Extent[] = [];
  let budget = func.usesDynamicShared
    ? 0
    : Math.min(MAX_BYTES_IN_BLOCK, target.staticSharedBytes - staticSharedBytes(func));

  const opsOf = (sites: readonly Access[]) => [...new Set(sites.map(({ op }) => op))];

  /** Adds a part to the workspace, and returns the copy of it that this block uses. */
  function copyOf(part: Part, which: 'own_copy' | 'shared_copy'): Value {
    inWorkspace.push(part);
    return b.value(intrinsic(which, [part.sums]), SUMS_TYPE, `${part.name}_sums`);
  }

  function ownership(sites: readonly Access[]): LaunchFact | undefined {
    const isSharp = sites.every(({ op }) => memory.placesOf(operandOf(op)).length === 1);
    return isSharp ? ownedWhen(module, func, opsOf(sites)) : undefined;
  }

  function inBlock(root: Root, words: number): Value {
    const space = { kind: 'alloc', space: 'shared' } as const;
    const storage = b.value(space, pointerTo(arrayOf(SIZE, words)), `${root.name}_words`);
    const sizes = [words, sizeOf(pointee(root.value))].map((size) => constant(UNSIGNED, size));
    const call = intrinsic('sums_in_block', [b.element(storage, int(0)), ...sizes]);
    budget -= 8 * words;
    return b.value(call, SUMS_TYPE, `${root.name}_sums`);
  }

  function perBlock(root: Root, type: Type, isNeeded: LaunchFact): Value {
    const dynamic = root.space === 'dynamic-shared' ? sharedBytesParameter(func)?.value : undefined;
    const alloc = definitionsIn(func).get(root.value);
    const copies = constant(SIZE, alloc?.kind === 'alloc' && alloc.doubled ? 2 : 1);
    const bytes = (host: Builder) =>
      dynamic ? host.binary('mul', copies, host.convert(dynamic, SIZE)) : constant(SIZE, sizeOf(pointee(root.value)));
    return copyOf(sumsPerBlockOf({ name: root.name, array: root.value, type }, bytes, isNeeded), 'own_copy');
  }

  function planShared(root: Root, sites: readonly Access[], accesses: readonly Access[]): Choice {
    const places = sites.map(({ place }) => place);
    const isPlain = ({ op, pointer }: Access) =>
      op.kind === 'store' || (['load', 'take', 'accumulate'].includes(op.kind) && isFloat(pointee(pointer)));
    if (accesses.some((access) => !isPlain(access) && anyOverlap([access.place], places)))
      refuseOrder(
        at(sites, 0).op,
        `this sum into '${root.name}', which also holds other data`,
        'Give it a shared array of its own',
      );
    let choice: Choice = CHOICES.inBlock;
    for (const type of typesIn(sites)) {
      const bytes = (sizeOf(pointee(root.value)) / sizeOf(type)) * exactBytes(type);
      const fits = root.space === 'shared' && bytes <= budget;
      const sums = fits
        ? inBlock(root, Math.ceil(bytes / 8))
        : perBlock(root, type, mayRunWhen(module, func, opsOf(sites)));
      parts.push({ root, type, sums, isOptional: false });
      if (!fits) choice = CHOICES.perBlock;
    }
    return choice;
  }

  /** Two arrays that are only read may share one adjoint. Only the first of them can then go without exact sums. */
  function isApartFrom(host: Builder, extent: Extent, others: readonly Extent[]): Operand {
    const span = (each: Extent): Span => [each.shadow.value, each.bytes(host)];
    return host.not(spansOverlap(host, span(extent), others.map(span)));
  }

  function planInput(root: Root, sites: readonly Access[], extent: Extent): Choice {
    const hot = sites.some(({ pointer }) => isHot(pointer));
    const owns = hot ? undefined : ownership(sites);
    const earlier = [...owned];
    if (owns) owned.push(extent);
    const isNeeded: LaunchFact = (host) =>
      owns ? host.not(host.and(owns(host), isApartFrom(host, extent, earlier))) : TRUE;
    for (const type of typesIn(sites)) {
      const part = exactSumsOf({ name: root.name, array: root.value, type }, extent.bytes, isNeeded, hot);
      parts.push({ root, type, sums: copyOf(part, 'shared_copy'), isOptional: owns !== undefined });
    }
    return owns ? CHOICES.owned : CHOICES.exact;
  }

  /** The kernel reads these sums back, or the launcher does not know where they end, so they must have one owner each. */
  function planOther(root: Root, sites: readonly Access[]): Choice {
    const { op } = at(sites, 0);
    const what = `this sum into '${root.name}'`;
    const shadow = func.params.find(({ value }) => value === root.value)?.shadow;
    const instead = func.companion?.withPrimal ? 'Leave out --with-primal' : 'Read it in a later launch';
    if (!shadow) return refuseOrder(op, `${what}, which is the primal's own`, instead);
    if (sites.some(({ place }) => place.path.includes(DEREFERENCE)))
      refuseOrder(
        op,
        `${what}, which is reached through a pointer in memory`,
        'Pass that array as a parameter of its own',
      );
    if (shadow.use === 'reads')
      refuseOrder(op, `${what} without its length`, `Declare '${shadow.of}' const, or name the outputs with --of`);
    const owns =
      ownership(sites) ??
      refuseOrder(
        op,
        `${what}: the kernel writes '${shadow.of}', and several threads may read one element`,
        'Read from one array and write to another',
      );
    requirements.push(owns);
    return CHOICES.owned;
  }

  function plan(root: Root, accesses: readonly Access[]): void {
    const sites = accesses.filter(({ op, place }) => isContended(op) && !isPrivate(place));
    if (sites.length === 0) return;
    const extent = extents.get(root.value);
    const isInput = extent && canWait(extent) && sites.every(({ place }) => !place.path.includes(DEREFERENCE));
    const choice = isShared(at(sites, 0).place)
      ? planShared(root, sites, accesses)
      : isInput
        ? planInput(root, sites, extent)
        : planOther(root, sites);
    for (const { op } of sites)
      decisions.push({ subject: 'accumulation', location: op.location, name: root.name, ...choice });
  }

  const { ops } = b.block(() => accessesByRoot(module, func).forEach((accesses, root) => plan(root, accesses)));
  return { parts, inWorkspace, requirements, prologue: ops, decisions };
}
