// The tests of a pullback's arguments, which come before anything is launched.
import {
  INVALID_ARGUMENT,
  STATUS,
  TOO_LITTLE_MEMORY,
  either,
  intrinsic,
  pointerTo,
  scalar,
  size,
  spansOverlap,
} from '@kerngrad/ir';
import type { Builder, HostStep, Operand, Span } from '@kerngrad/ir';
import { shiftOf } from './arena';
import { isNull, type Call } from './call';
import type { Datum } from './data';

export interface Check {
  readonly fails: () => Operand;
  readonly problem: string;
  readonly status?: Operand;
}

/** Returns from `name` at the first check that fails, and otherwise goes on. */
export function after(b: Builder, name: string, [check, ...rest]: readonly Check[], goOn: HostStep): Operand {
  if (!check) return goOn();
  function fail(): Operand {
    const literal = JSON.stringify(`${name}: ${check?.problem}`);
    const message = b.value({ kind: 'text', literal }, { ...pointerTo(scalar('char')), readOnly: true });
    return b.value(intrinsic('failure', [check?.status ?? INVALID_ARGUMENT, message]), STATUS, 'status');
  }
  return either(b, check.fails(), fail, () => after(b, name, rest, goOn));
}

export const arePresent = ({ b, addressOf, lengthOf }: Call, data: readonly Datum[]): Check[] =>
  data
    .filter((datum) => datum.kind === 'array' || (datum.kind === 'global' && datum.isWritten))
    .map((datum) => ({
      fails: () => b.and(isNull(b, addressOf(datum)), b.binary('gt', lengthOf(datum), size(0))),
      problem: datum.kind === 'array' ? `${datum.id} is null, but has a length` : `CUDA cannot find ${datum.id}`,
    }));

export function bufferSuffices({ b }: Call, name: string, [address, bytes]: Span, needed: Operand): Check[] {
  const isTooSmall = () =>
    b.or(b.binary('lt', bytes, needed), b.and(isNull(b, address), b.binary('gt', needed, size(0))));
  return [
    { fails: () => b.binary('ne', shiftOf(b, address), size(0)), problem: `${name} is not aligned to 256 bytes` },
    { fails: isTooSmall, problem: `${name} is too small`, status: TOO_LITTLE_MEMORY },
  ];
}

export const isApart = ({ b }: Call, name: string, span: Span, others: readonly Span[]): Check => ({
  fails: () => spansOverlap(b, span, others),
  problem: `${name} overlaps another argument`,
});

/** The spans of all the arrays that a caller could confuse with a buffer or a gradient. */
export const spansOfArrays = ({ data, spanOf }: Call): Span[] =>
  data.filter(({ kind, isWritten }) => kind === 'array' || (kind === 'global' && isWritten)).map(spanOf);
