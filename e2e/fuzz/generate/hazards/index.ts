// Where derivative arithmetic goes wrong though the primal does not.
import type { Hazard } from '../tree';
import { EXTREMES } from './extremes';
import { MASKS } from './masks';
import { NARROW } from './narrow';
import type { HazardForms } from './parts';
import { TIES } from './ties';

/** Each hazard, with the percentage of programs that have it. */
export const HAZARDS: readonly (HazardForms & { readonly name: Hazard; readonly percent: number })[] = [
  { name: 'ties', percent: 30, ...TIES },
  { name: 'masks', percent: 30, ...MASKS },
  { name: 'extremes', percent: 20, ...EXTREMES },
  { name: 'narrow', percent: 15, ...NARROW },
];

export const HAZARD_EXPRESSIONS: HazardForms['expressions'] = Object.fromEntries(
  HAZARDS.flatMap(({ expressions }) => Object.entries(expressions)),
);

export const HAZARD_STATEMENTS: HazardForms['statements'] = Object.fromEntries(
  HAZARDS.flatMap(({ statements }) => Object.entries(statements)),
);
