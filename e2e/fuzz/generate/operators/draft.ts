import type { Extent } from '../scope';
import type { Dice } from '../tree';

/** An operator as it is being written. `x` and `g` are its large inputs, and `y` its large output. */
export interface Draft {
  readonly dice: Dice;
  /** The type of those three. */
  readonly stored: 'real' | 'narrow';
  /** How many of their elements make 16 bytes. */
  readonly packWidth: number;
  /** Of a warp. */
  readonly lanes: number;
  readonly traits: Set<string>;
}

/** A kernel's body, with its launch and the lengths of the arrays that it may name. */
export interface Operator {
  /** What comes before the kernel. */
  readonly preamble?: readonly string[];
  readonly lines: readonly string[];
  readonly grid: Extent;
  readonly block: Extent;
  readonly integers: Readonly<Record<string, number>>;
  readonly lengths: Readonly<Record<'x' | 'g' | 'y' | 'w' | 'b' | 'z', number>>;
}

export const NEAR_MISS = 'near miss';
export const GATHER = 'gather';
export const IN_PLACE = 'the output is updated in place';
export const STORED_TWICE = 'an element is stored twice';

/** Picks one of several forms, and notes which. */
export function choose<T extends string>(
  { dice, traits }: Pick<Draft, 'dice' | 'traits'>,
  topic: string,
  ...forms: [T, ...T[]]
): T {
  const form = dice.pick(...forms);
  traits.add(`${topic}, ${form}`);
  return form;
}

export function has({ dice, traits }: Draft, probability: number, trait: string): boolean {
  const isChosen = dice.chance(probability);
  if (isChosen) traits.add(trait);
  return isChosen;
}

/** Whether to depart from the usual form here. An operator does so at most once, and stays free of races. */
export function misses(draft: Draft, how: string, probability = 0.04): boolean {
  if (draft.traits.has(NEAR_MISS) || !has(draft, probability, `${NEAR_MISS}, ${how}`)) return false;
  draft.traits.add(NEAR_MISS);
  return true;
}

export const widened = ({ stored }: Draft, element: string): string =>
  stored === 'narrow' ? `narrow2float(${element})` : element;

export const narrowed = ({ stored }: Draft, value: string): string =>
  stored === 'narrow' ? `float2narrow(${value})` : value;

export const block = (head: string, lines: readonly string[]): string[] => [
  `${head} {`.trim(),
  ...lines.map((line) => `  ${line}`),
  '}',
];

/** An activation of the variable `v`. */
export const activation = ({ dice }: Draft, v: string): string =>
  dice.pick(
    `${v} * ${v}`,
    `tanh(${v})`,
    `${v} / (1.0 + exp(-${v}))`,
    `0.5 * ${v} * (1.0 + erf(0.7071 * ${v}))`,
    `0.5 * ${v} * (1.0 + tanh(0.7979 * (${v} + 0.0447 * ${v} * ${v} * ${v})))`,
    `fmax(${v}, real(0.0))`,
    `(${v} > 0.0137 ? ${v} : 0.1 * ${v})`,
    `log1p(exp(${v}))`,
    `fmin(fabs(${v}), real(0.5))`,
  );

/** Lines that combine `v` with other inputs. `column` and `row` are where the element lies, and `other` is that of `g`. */
export function mixing(draft: Draft, column: string, row: string, other: string): string[] {
  const operator = () => draft.dice.pick('*=', '*=', '+=');
  const sometimes = (probability: number, trait: string, line: string) => (has(draft, probability, trait) ? line : []);
  return [
    sometimes(0.3, 'two large inputs', `v ${operator()} ${other};`),
    sometimes(0.4, 'a parameter for each column', `v ${operator()} w[${column}];`),
    sometimes(0.2, 'a parameter for each row', `v ${operator()} b[${row}];`),
    sometimes(0.25, 'a parameter by value', `v ${operator()} a;`),
    sometimes(0.08, GATHER, `v ${operator()} w[table[${column}]];`),
    sometimes(0.12, 'a mask in memory', `if (table[${column}] < 4) v = 0.0;`),
  ].flat();
}
