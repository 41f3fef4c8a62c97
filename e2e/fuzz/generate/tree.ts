/**
 * An expression or a statement. Its details follow from `seed` and from what is in scope when it is written out, so
 * any tree is a valid program, and stays one however it is cut.
 */
export interface Node {
  readonly form: string;
  readonly seed: number;
  readonly operands: readonly Node[];
  readonly bodies: readonly (readonly Node[])[];
}

export type Hazard = 'ties' | 'masks' | 'extremes' | 'narrow';

export type Need = 'floats' | 'whole warps' | 'several blocks';

export interface Program {
  /** Decides the launch shape and the roles. */
  readonly seed: number;
  /** Device functions, each with one body and the operand that it returns. */
  readonly helpers: readonly Node[];
  readonly body: readonly Node[];
  /** The form that the program is built around, if it has one. The launch then suits it. */
  readonly shape?: string;
  readonly hazards: readonly Hazard[];
  /** What a form in it cannot do without. */
  readonly needs?: readonly Need[];
}

/** One way to write a node. */
export interface Form<Write> {
  /** How often it is drawn, relative to the others. */
  readonly weight: number;
  readonly operands?: number;
  readonly bodies?: number;
  readonly write: Write;
}

/** Murmur3's finaliser over two words. */
function mix(a: number, b: number): number {
  let hash = Math.imul(a, 0x9e3779b1) ^ Math.imul(b + 1, 0x7feb352d);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}

/** The choices of one node. */
export function createDice(seed: number) {
  let rolls = 0;
  const roll = () => mix(seed, rolls++);
  return {
    roll,
    below: (bound: number): number => roll() % bound,
    chance: (probability: number): boolean => roll() < probability * 2 ** 32,
    pick<T>(first: T, ...others: T[]): T {
      return others[roll() % (others.length + 1)] ?? first;
    },
    /** Picks by identity and not by position, so that the choice survives the removal of other candidates. */
    prefer<T extends { readonly id: number }>(candidates: readonly T[]): T | undefined {
      const salt = roll();
      return candidates.toSorted((a, b) => mix(salt, a.id) - mix(salt, b.id))[0];
    },
  };
}

export type Dice = ReturnType<typeof createDice>;
