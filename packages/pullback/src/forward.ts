// The forward, and what it saves: what the fallback needs, and then the raised path's part. So the backward can always
// fall back.
import { FALSE, VOID, either, inTurn, launch, onlyIf, size } from '@kerngrad/ir';
import type { Operand } from '@kerngrad/ir';
import { createArena } from './arena';
import { isNull, named, type Call, type InKernel } from './call';
import { after, arePresent, bufferSuffices, isApart, spansOfArrays } from './checks';
import { placeSavedArrays, saveArrays, type SavedArrays } from './fallback/arrays';
import { placeRecord, recordingKernel } from './fallback/record';
import { findOverlaps, type Overlaps } from './overlaps';

const asGiven: InKernel = (build) => build();

export interface SavedContents {
  readonly arrays: SavedArrays;
  readonly record: Operand | undefined;
  readonly isRaised: Operand;
  readonly ofRaised: Operand;
  readonly bytes: Operand;
}

export function planSaved(call: Call, overlaps: Overlaps, buffer: Operand, inKernel: InKernel): SavedContents {
  const { b, raised, given, hasThreads } = call;
  const arena = createArena(b, buffer);
  const arrays = placeSavedArrays(call, overlaps.inPlace, arena);
  const record = placeRecord(call, arena);
  if (!raised) return { arrays, record, isRaised: FALSE, ofRaised: buffer, bytes: arena.used() };
  const applies = () => inKernel(() => raised.applies(b, given));
  const isRaised = named(
    b,
    either(b, b.and(hasThreads, b.not(overlaps.any)), applies, () => FALSE),
    'is_raised',
  );
  const bytes = either(
    b,
    isRaised,
    () => inKernel(() => raised.savedBytes(b, given)),
    () => size(0),
  );
  return { arrays, record, isRaised, ofRaised: arena.take(bytes, VOID, 'raised_saved'), bytes: arena.used() };
}

export const savedBytesOf = (call: Call, none: Operand): Operand =>
  planSaved(call, findOverlaps(call, asGiven), none, asGiven).bytes;

export function forward(call: Call, name: string): Operand {
  const { b, kernel, data, signature, raised, given, hasThreads } = call;
  const parameters = kernel.params.map(({ value }) => value);
  const launchPrimal = () => onlyIf(b, hasThreads, () => launch(b, kernel, given, parameters));

  function saving(): Operand {
    const overlaps = findOverlaps(call, asGiven);
    const { arrays, record, isRaised, ofRaised, bytes } = planSaved(call, overlaps, signature.saving, asGiven);
    const checks = [
      ...arePresent(call, data),
      ...overlaps.checks,
      ...bufferSuffices(call, 'the saved buffer', [signature.saving, signature.savedBytes], bytes),
      isApart(call, 'the saved buffer', [signature.saving, bytes], spansOfArrays(call)),
    ];
    const own = raised?.forward;
    const launchRecording = (into: Operand) =>
      onlyIf(b, hasThreads, () => launch(b, recordingKernel(kernel), given, [...parameters, into]));
    const run = record
      ? () => launchRecording(record)
      : own
        ? () => either(b, isRaised, () => own(b, { ...given, saved: ofRaised }), launchPrimal)
        : launchPrimal;
    return after(b, name, checks, () => inTurn(b, [...saveArrays(call, arrays), run]));
  }
  return either(b, isNull(b, signature.saving), launchPrimal, saving);
}
