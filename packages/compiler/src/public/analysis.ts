// Definitions, uses and nesting.
export {
  calleesFirst,
  definerIn,
  definitionsIn,
  dominates,
  enclosing,
  loopsAround,
  usersIn,
  usesIn,
} from '@kerngrad/analysis';

// Effects and aliasing.
export type { Access, Memory, Place, Root } from '@kerngrad/analysis';
export { isPure, isSpeculatable, memoryOf, overlaps, placesIn } from '@kerngrad/analysis';

// Threads.
export { blockUniformity, cooperates, isCollective } from '@kerngrad/analysis';

// Loops.
export { inductionsOf, invariantIn, iterationBound, type Induction, type Invariant } from '@kerngrad/analysis';
