import { integer } from './places';
import { INPUT_LENGTH, type Scope } from './scope';
import type { Dice, Form, Node } from './tree';

/** What a form works with. */
export interface Context {
  readonly node: Node;
  readonly dice: Dice;
  readonly scope: Scope;
  /** The text of an operand, which has no side effects. */
  readonly operand: (index: number, scope?: Scope) => string;
}

export type Expression = Form<(context: Context) => string>;

/** The odd constants keep two sides from being equal up to rounding. */
export function condition({ dice, scope, operand }: Context, uniform = false): string {
  const small = () => integer(dice, scope, 8, uniform).text;
  const compared = () => `${small()} ${dice.pick('<', '>', '!=', '==', '<=')} ${1 + dice.below(3)}`;
  const measured = () =>
    uniform
      ? `x[${integer(dice, scope, INPUT_LENGTH, true).text}] > -0.213`
      : dice.pick(`${operand(0)} > 0.0137`, `${operand(0)} < ${operand(1)} + 0.0271`, `${operand(0)} <= 0.319`);
  const a = measured();
  const b = compared();
  return dice.pick(a, a, b, b, `${b} && ${a}`, `${a} || ${b}`, `!(${a})`);
}
