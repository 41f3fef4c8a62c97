import { condition, type Context, type Expression } from './context';
import { DISGUISED_EXPRESSIONS } from './disguises';
import { HAZARD_EXPRESSIONS } from './hazards';
import { integer, literal, readable, window, writable } from './places';
import { storageOf, type Helper, type HelperParameter, type Scope } from './scope';
import { createDice, type Node } from './tree';

export function contextOf(node: Node, scope: Scope): Context {
  const operand = (index: number, within = scope) => {
    const child = node.operands[index] ?? { form: 'read', seed: node.seed + index + 1, operands: [], bodies: [] };
    return (EXPRESSIONS[child.form] ?? DISGUISED_EXPRESSIONS[child.form])?.write(contextOf(child, within)) ?? '1.0';
  };
  return { node, dice: createDice(node.seed), scope, operand };
}

/** A call, unless an argument that it needs is not in scope. The arguments may alias. */
export function call(helper: Helper, { dice, scope, operand }: Context): string | undefined {
  const argument: Record<HelperParameter, (i: number) => string | undefined> = {
    value: (i) => operand(i),
    reference: () => writable(dice, scope),
    window: () => window(dice, scope, true),
    'constant window': () => window(dice, scope, false),
    struct: () => dice.prefer(storageOf(scope, 'struct'))?.text,
    'struct copy': () => dice.prefer(storageOf(scope, 'struct'))?.text,
    'constant reference': () => writable(dice, scope),
    count: () => integer(dice, scope, 8).text,
  };
  const args = helper.parameters.map((kind, i) => argument[kind](i));
  const instance = helper.isTemplate ? `<real, ${dice.below(4)}>` : '';
  return args.includes(undefined) ? undefined : `${helper.text}${instance}(${args.join(', ')})`;
}

const isPure = ({ parameters, returnsValue }: Helper) =>
  returnsValue && parameters.every((kind) => kind !== 'reference' && kind !== 'window' && kind !== 'struct');

/** A form that is one of several texts of its operands. */
const oneOf = (
  weight: number,
  operands: number,
  texts: (a: string, b: string) => [string, ...string[]],
): Expression => ({
  weight,
  operands,
  write: ({ dice, operand }) => dice.pick(...texts(operand(0), operand(1))),
});

/** Each is defined for all real operands. */
export const EXPRESSIONS: Readonly<Record<string, Expression>> = {
  read: { weight: 24, write: ({ dice, scope }) => readable(dice, scope) },
  literal: { weight: 2, write: ({ dice }) => literal(dice) },
  count: { weight: 1, write: ({ dice, scope }) => `(0.125 * ${integer(dice, scope, 8).text})` },
  sum: oneOf(6, 2, (a, b) => [`(${a} + ${b})`, `(${a} - ${b})`]),
  product: oneOf(8, 2, (a, b) => [`(${a} * ${b})`]),
  quotient: oneOf(2, 2, (a, b) => [`(${a} / (2.0 + sin(${b})))`, `(${a} / (1.0 + ${b} * ${b}))`]),
  bounded: oneOf(6, 1, (a) => [`sin(${a})`, `cos(${a})`, `tanh(${a})`, `atan(${a})`, `exp(-fabs(${a}))`]),
  smooth: oneOf(2, 2, (a, b) => [`(-${a})`, `sqrt(1.0 + ${a} * ${a})`, `pow(${a}, 2.0)`, `fma(${a}, ${b}, 0.5)`]),
  special: oneOf(2, 2, (a, b) => [
    `hypot(${a}, 2.0 + cos(${b}))`,
    `atan2(${a}, 2.0 + cos(${b}))`,
    `pow(2.0 + cos(${a}), sin(${b}))`,
    `rsqrt(1.0 + ${a} * ${a})`,
    `log1p(fabs(${a}))`,
    `erf(${a})`,
  ]),
  kinked: oneOf(2, 2, (a, b) => [`fabs(${a})`, `fmin(${a}, ${b})`, `fmax(${a}, ${b})`, `floor(${a} + 0.377)`]),
  // The side that is not taken would be a NaN.
  guarded: oneOf(1, 2, (a, b) => [`(${a} > 0.113 ? log(${a}) : ${b})`, `(${a} < 0.113 ? ${b} : sqrt(${a}))`]),
  ...HAZARD_EXPRESSIONS,
  conditional: {
    weight: 2,
    operands: 3,
    write: (context) => `(${condition(context)} ? ${context.operand(1)} : ${context.operand(2)})`,
  },
  call: {
    weight: 2,
    operands: 2,
    write(context) {
      const helper = context.dice.prefer(context.scope.helpers.filter(isPure));
      return (helper && call(helper, context)) ?? context.operand(0);
    },
  },
  method: {
    weight: 2,
    operands: 1,
    write({ dice, scope, operand }) {
      const body = dice.prefer(storageOf(scope, 'struct'));
      const vector = dice.prefer(storageOf(scope, 'vector'));
      const series = dice.prefer(storageOf(scope, 'series'));
      const value = operand(0);
      const uses = [
        ...(body ? [`${body.text}.energy()`, `(${body.text}.at * ${value}).v`] : []),
        ...(vector ? [`sin(dot(${vector.text}, ${vector.text} * ${value}))`] : []),
        ...(series ? [`${series.text}(sin(${value}))`] : []),
      ];
      return uses[dice.below(uses.length)] ?? value;
    },
  },
};
