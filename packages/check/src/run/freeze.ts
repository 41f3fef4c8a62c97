/**
 * Differences would see through `stop_gradient`. In the reference it therefore records its values at the point itself,
 * and gives those back when the inputs have moved.
 */
import { scalar, type GlobalVariable } from '@kerngrad/ir';
import { enumeration } from './enumeration';
import freeze from './include/freeze.h';

export const RECORD_WORDS = 2 ** 18;

/** Indices into the record. Each thread has a count of its words, and the words follow those. */
export const RECORD_LAYOUT = { replays: 0, overflowed: 1, counts: 2 } as const;

export const RECORD: GlobalVariable = {
  name: 'kerngrad_record',
  type: { kind: 'array', element: scalar('unsigned'), length: RECORD_WORDS },
  space: 'device',
  location: { file: '<harness>', line: 1, column: 1 },
};

const FREEZE = `__device__ unsigned ${RECORD.name}[${RECORD_WORDS}];
${enumeration('kerngrad_layout', RECORD_LAYOUT)}${freeze}`;

const DEFINITION = /\bstop_gradient\s*\([^()]*?(\w+)\s*\)[^;{}()]*\{/g;

export const freezeStops = (cuda: string): string =>
  FREEZE + cuda.replace(DEFINITION, '$& return ::kerngrad_freeze($1);');
