import { refuse, type Location } from '@kerngrad/ir';

/** Each is far above real use. They turn a stack overflow or a hang into a refusal. */
const LIMITS = {
  /** Characters read, over all files. */
  characters: 16_000_000,
  includeDepth: 200,
  includes: 50_000,
  /** Macro calls inside macro arguments, and parentheses in a condition. */
  nesting: 256,
  /** Tokens that macro expansion reads and makes. */
  expansion: 4_000_000,
} as const;

type Limit = keyof typeof LIMITS;

const REFUSALS: Record<Limit, readonly [what: string, remedy: string]> = {
  characters: ['characters of source', 'move the kernel and what it uses to a smaller file'],
  includeDepth: ['levels of #include', 'add #pragma once to the header that includes itself'],
  includes: ['#include directives', 'add #pragma once to headers that are included repeatedly'],
  nesting: ['levels of nesting in macro arguments or a condition', 'split the expression'],
  expansion: ['tokens of macro expansion', 'replace the largest macros with functions or loops'],
};

export function enforce(limit: Limit, used: number, location: Location): void {
  if (used <= LIMITS[limit]) return;
  const [what, remedy] = REFUSALS[limit];
  refuse(location, `this exceeds the limit of ${LIMITS[limit].toLocaleString('en-US')} ${what}`, remedy);
}
