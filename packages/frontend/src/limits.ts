import { refuse, type Location } from '@kerngrad/ir';

/** Far above real use. Past one of these, the source is refused rather than left to exhaust the stack or the clock. */
export const LIMITS = {
  /** Brackets inside brackets, and namespaces inside namespaces. */
  nesting: 256,
  /** Operators inside the right side of operators, as in a chain of `?:`. */
  operatorDepth: 512,
  /** Functions and templates whose instantiation is under way at once. */
  instantiationDepth: 128,
  /** Characters in the name of a class template's instance. */
  typeName: 20_000,
  /** The size of one constexpr object. */
  constantBytes: 65_536,
  /** Calls inside calls. */
  callDepth: 256,
  /** Functions that the entries reach. */
  functions: 20_000,
  /** Operations run to evaluate one constant expression. */
  constantSteps: 2_000_000,
} as const;

export function refuseDeepOperators(location: Location): never {
  refuse(
    location,
    `operators nest more than ${LIMITS.operatorDepth} deep`,
    'Split the expression into several statements.',
  );
}
