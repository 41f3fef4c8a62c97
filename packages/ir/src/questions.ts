// A pass that runs before activity is known can ask about it. The answer is a constant, filled in afterwards.
import type { Builder } from './builder';
import type { Op } from './ops';
import { BOOL } from './types';
import type { Operand } from './values';

const QUESTION = 'is_active';

/** Whether the value is active or, without one, anything in the loop at the builder's location. */
export const askIfActive = (b: Builder, value?: Operand): Operand => b.math(QUESTION, value ? [value] : [], BOOL);

export const asksIfActive = (op: Op): boolean => op.kind === 'primitive' && op.name === QUESTION;
