// A written array may be the same as one that is read, where the kernel is elementwise. Other overlaps are errors.
import { FALSE, TRUE, at, runsOnHost, sameType, spansOverlap } from '@kerngrad/ir';
import type { ArrayArgument, Operand, Region } from '@kerngrad/ir';
import { allOf, anyOf, isSameAddress, named, type Call, type InKernel } from './call';
import type { Check } from './checks';
import { idOf, isActive, type Datum } from './data';
import { useByAdjoint } from './fallback/uses';
import { relationsOf } from './relations';

export interface InPlace {
  readonly input: Datum;
  readonly output: Datum;
  /** Whether the two are one array in this call. */
  readonly holds: Operand;
}

export interface Overlaps {
  readonly inPlace: readonly InPlace[];
  /** Whether any written array overlaps another. */
  readonly any: Operand;
  readonly checks: readonly Check[];
}

/** An input that the kernel never reads is in no pair of its own, but it may still be an output, and share its gradient. */
function unreadPairs(data: readonly Datum[]) {
  const arrays = data.filter((datum) => datum.kind === 'array' && isActive(datum));
  const always: Region = { ops: [], yields: [TRUE] };
  return arrays
    .filter(({ accesses }) => accesses.length === 0)
    .flatMap((input) =>
      arrays.flatMap((output) => (output.isWritten ? { input, output, elementwise: undefined, unused: always } : [])),
    );
}

export function findOverlaps(call: Call, inKernel: InKernel): Overlaps {
  const { b, kernel, data, addressOf, bytesOf, spanOf } = call;
  const datumFor = (argument: ArrayArgument) =>
    data.find(({ id, kind }) => id === idOf(argument) && (kind === 'global') === argument.isGlobal);
  const holds = (condition: Region | undefined) =>
    condition && runsOnHost(condition) ? inKernel(() => at(b.splice(condition), 0)) : FALSE;

  /** An adjoint that writes the output gets a copy of it, which then differs from the input's address. */
  const canServe = (input: Datum, output: Datum) =>
    input.kind === 'array' &&
    output.kind === 'array' &&
    (sameType(input.element, output.element) || !isActive(input) || !isActive(output)) &&
    relationsOf(kernel, data, input).every(({ isIdentity }) => isIdentity) &&
    !(useByAdjoint(call, output).writes && relationsOf(kernel, data, output).length > 0);

  const pairs = (kernel.arrayPairs ?? []).flatMap(({ written, other, elementwise, unused }) => {
    const output = datumFor(written);
    const input = datumFor(other);
    return input && output ? { input, output, elementwise, unused } : [];
  });
  const inPlace: InPlace[] = [];
  const overlapping: Operand[] = [];
  const checks: Check[] = [];
  for (const { input, output, ...pair } of [...pairs, ...unreadPairs(data)]) {
    if (addressOf(input).kind === 'constant') continue;
    const overlap = named(b, spansOverlap(b, spanOf(output), [spanOf(input)]), `${output.name}_meets_${input.name}`);
    let isOne: Operand = FALSE;
    if ((pair.elementwise ?? pair.unused) && !input.isWritten && canServe(input, output)) {
      const isSame = [
        isSameAddress(b, addressOf(input), addressOf(output)),
        b.binary('eq', bytesOf(input), bytesOf(output)),
      ];
      isOne = named(
        b,
        allOf(b, [overlap, ...isSame, b.or(holds(pair.elementwise), holds(pair.unused))]),
        `${output.name}_is_${input.name}`,
      );
      inPlace.push({ input, output, holds: isOne });
    }
    overlapping.push(overlap);
    checks.push({
      fails: () => allOf(b, [overlap, b.not(isOne), b.not(holds(pair.unused))]),
      problem: `${input.id} and ${output.id} must not overlap${pair.elementwise && isOne !== FALSE ? ', unless they are one array' : ''}`,
    });
  }
  // Sums into one array commute, so two outputs may be no pair. An input can follow only one of them to its copy.
  inPlace.forEach(({ input, output, holds: isOne }, i) => {
    for (const earlier of inPlace.slice(0, i).filter((each) => each.input === input)) {
      const problem = `${earlier.output.id} and ${output.id} must not both be ${input.id}`;
      checks.push({ fails: () => b.and(earlier.holds, isOne), problem });
    }
  });
  return { inPlace, any: anyOf(b, overlapping), checks };
}
