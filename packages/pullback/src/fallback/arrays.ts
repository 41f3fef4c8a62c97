// The fallback's adjoint runs the kernel again, so it needs the arrays as the kernel found them, and may write to them.
import {
  FALSE,
  SIZE,
  STATUS,
  TRUE,
  copyMemory,
  intrinsic,
  isSurface,
  lookup,
  onlyIf,
  pointee,
  refuse,
  size,
} from '@kerngrad/ir';
import type { HostStep, Operand } from '@kerngrad/ir';
import { shiftOf, type Arena } from '../arena';
import { anyOf, isGiven, type Call, type Pullback } from '../call';
import type { Datum } from '../data';
import type { InPlace } from '../overlaps';
import { relationsOf } from '../relations';
import { needsOldContents, useByAdjoint } from './uses';

/** Where the forward keeps an array's old contents, and their size, which is 0 in a call that needs none. */
export type SavedArrays = ReadonlyMap<Datum, { readonly address: Operand; readonly bytes: Operand }>;

export function placeSavedArrays(call: Call, inPlace: readonly InPlace[], arena: Arena): SavedArrays {
  const { b, data, addressOf, bytesOf } = call;
  const entries = data.flatMap((datum) => {
    const readers = inPlace.filter(({ input, output }) => output === datum && useByAdjoint(call, input).reads);
    const isSaved = needsOldContents(call, datum)
      ? TRUE
      : anyOf(
          b,
          readers.map(({ holds }) => holds),
        );
    if (isSaved === FALSE) return [];
    const bytes = b.select(isSaved, bytesOf(datum), size(0), `${datum.name}_saved_bytes`);
    const address = arena.take(bytes, datum.element, `${datum.name}_saved`, shiftOf(b, addressOf(datum)));
    return [[datum, { address, bytes }] as const];
  });
  return new Map(entries);
}

function copyArray({ b, given }: Call, datum: Datum, to: Operand, from: Operand, bytes: Operand): Operand {
  if (datum.kind !== 'array' || !isSurface(pointee(datum.param.value)))
    return copyMemory(b, to, from, bytes, given.stream);
  return b.value(intrinsic('copy_texels', [to, from, bytes, given.stream, datum.param.value]), STATUS, 'status');
}

export const saveArrays = (call: Call, saved: SavedArrays): HostStep[] =>
  [...saved].map(
    ([datum, { address, bytes }]) =>
      () =>
        copyArray(call, datum, address, call.addressOf(datum), bytes),
  );

/** Whether an output is an input can be told without the address: an array that is left out overlaps no output. */
const needsAddress = ({ kernel, data }: Pullback, datum: Datum): boolean =>
  relationsOf(kernel, data, datum).some(({ other, isIdentity }) => !isIdentity || other.isWritten === datum.isWritten);

/** Whether the fallback reads what the caller's array holds after the forward, or needs its true address. */
export const readsAfterForward = (pullback: Pullback, datum: Datum): boolean =>
  (useByAdjoint(pullback, datum).reads && !needsOldContents(pullback, datum)) ||
  (datum.kind === 'array' &&
    datum.isWritten &&
    pullback.adjoint.companion?.outcomes?.includes(datum.param.name) === true) ||
  needsAddress(pullback, datum);

/** A pointer that the kernel only measures against an array, such as its end, moves along with that array. */
function moveBounds(call: Call, moved: readonly Datum[], pointers: Map<Datum, Operand>): void {
  const { b, kernel, data, addressOf } = call;
  const leaders = new Map<Datum, Datum>();
  for (const datum of moved) {
    for (const { op, other } of relationsOf(kernel, data, datum).filter(({ isIdentity }) => !isIdentity)) {
      if (other.kind !== 'array' || other.accesses.length > 0 || (leaders.get(other) ?? datum) !== datum) {
        const message = `this relates '${datum.id}' to '${other.id}', and a pullback must run on a copy of '${datum.id}'`;
        refuse(op.location, message, 'Use indices into one array, or --mode reverse.');
      }
      leaders.set(other, datum);
    }
  }
  for (const [bound, datum] of leaders) {
    const own = addressOf(bound);
    const distance = b.binary('sub', b.convert(own, SIZE), b.convert(addressOf(datum), SIZE));
    const along = b.convert(b.binary('add', b.convert(lookup(pointers, datum), SIZE), distance), own.type);
    pointers.set(bound, b.select(isGiven(b, own), along, own, `${bound.name}_moved`));
  }
}

/** What the adjoint gets for each array, and the steps that fill the copies among those. `passed` is what the caller gave. */
export function placeArrays(
  call: Call,
  inPlace: readonly InPlace[],
  saved: SavedArrays,
  passed: (datum: Datum) => Operand,
  arena: Arena,
): { readonly pointers: ReadonlyMap<Datum, Operand>; readonly steps: readonly HostStep[] } {
  const { b, data, bytesOf } = call;
  const steps: HostStep[] = [];

  /** An empty array keeps its address, since the kernel may test that for null. */
  const instead = (datum: Datum, address: Operand, bytes: Operand, otherwise: Operand, name: string) =>
    b.select(b.binary('gt', bytes, size(0)), b.convert(address, otherwise.type), otherwise, `${datum.name}_${name}`);

  const old = new Map(
    data.map((datum) => {
      const copy = saved.get(datum);
      return [datum, copy ? instead(datum, copy.address, copy.bytes, passed(datum), 'old') : passed(datum)];
    }),
  );

  function pointerFor(datum: Datum): Operand {
    const own = lookup(old, datum);
    const { reads, writes } = useByAdjoint(call, datum);
    if (!writes) {
      const outputs = inPlace.filter(({ input }) => input === datum);
      const either = (rest: Operand, { output, holds }: InPlace) =>
        b.select(holds, b.convert(lookup(old, output), own.type), rest, `${datum.name}_old`);
      return outputs.reduce(either, own);
    }
    const copy = arena.take(bytesOf(datum), datum.element, `${datum.name}_copy`, shiftOf(b, call.addressOf(datum)));
    if (reads) steps.push(() => onlyIf(b, call.hasThreads, () => copyArray(call, datum, copy, own, bytesOf(datum))));
    return instead(datum, copy, bytesOf(datum), own, 'work');
  }
  const pointers = new Map(data.map((datum) => [datum, pointerFor(datum)]));
  const moved = data.filter((datum) => saved.has(datum) || useByAdjoint(call, datum).writes);
  moveBounds(call, moved, pointers);
  return { pointers, steps };
}
