// Kinks that are met exactly. The inputs of these programs are often 0, or another multiple of a half.
import type { Context } from '../context';
import { index, writable } from '../places';
import { INPUT_LENGTH } from '../scope';
import { enclosed } from '../shapes/parts';
import { expressionFor, statementFor, type HazardForms } from './parts';

function kink({ dice }: Context, a: string, b: string): string {
  return dice.pick(
    `fmax(${a}, ${b})`,
    `fmin(${a}, ${b})`,
    `max(${a}, 0.0)`,
    `fabs(${a} - ${b})`,
    `fmin(fmax(${a}, -0.5), 0.5)`,
    `(${a} ${dice.pick('>', '>=')} ${b} ? ${a} : ${b})`,
    // These are smooth, though they are written with kinks.
    `(fmax(${a}, 0.0) + expm1(fmin(${a}, 0.0)))`,
    `(fmax(${a}, 0.0) + log1p(exp(-fabs(${a}))))`,
    `(fmax(${a}, ${b}) + log1p(exp(-fabs(${a} - ${b}))))`,
    `(min(${a}, ${b}) * max(${a}, ${b}))`,
  );
}

const anyInput = ({ dice, scope }: Context) =>
  dice.pick('x[tid]', 'w[lane]', 'x[tid + 1]', `w[${index(dice, scope, INPUT_LENGTH)}]`);

export const TIES: HazardForms = {
  expressions: {
    tie: expressionFor('ties', 4, (context) => kink(context, context.operand(0), context.operand(1))),
  },
  statements: {
    tiedInputs: statementFor('ties', 2, (context) => {
      const { dice, scope, operand } = context;
      const a = 'x[tid]';
      const b = anyInput(context);
      const atTheOrigin = dice.pick(`hypot(${a}, ${b})`, `sqrt(${a} * ${a} + ${b} * ${b})`);
      const power = `pow(${a} * ${a}, 2.5 + 0.25 * ${b})`;
      const value = dice.pick(kink(context, a, b), kink(context, a, b), kink(context, a, b), atTheOrigin, power);
      return [`${writable(dice, scope)} += ${value} * cos(${operand(0)});`];
    }),
    sorting: statementFor('ties', 1, (context) => {
      const order = (p: string, q: string) => `{ real less = fmin(${p}, ${q}); ${q} = fmax(${p}, ${q}); ${p} = less; }`;
      return enclosed(context, [
        `real low = x[tid], middle = ${anyInput(context)}, high = ${context.operand(0)};`,
        order('low', 'middle'),
        order('middle', 'high'),
        order('low', 'middle'),
        `acc = ${context.dice.pick('low + middle + high', 'middle', 'low * high - middle')};`,
      ]);
    }),
    pooling: statementFor('ties', 1, (context) => {
      const { dice, scope } = context;
      const overLanes = 'for (int o = 4; o > 0; o /= 2) acc = fmax(acc, __shfl_xor_sync(0xffffffffu, acc, o, 16));';
      return enclosed(context, [
        'acc = x[tid];',
        scope.uniform && scope.shuffles
          ? overLanes
          : `for (int k = 0; k < ${dice.pick('2', '4', 'n')}; k++) acc = ${dice.pick('fmax', 'fmin')}(acc, w[tid + k]);`,
      ]);
    }),
  },
};
