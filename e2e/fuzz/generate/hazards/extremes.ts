// Ordinary results by way of very large or very small numbers. Every value, tangent and adjoint on the way is a normal
// number of the program's type, but its square may not be.
import type { Context } from '../context';
import { writable } from '../places';
import { expressionFor, positive, statementFor, type HazardForms } from './parts';

function extreme(context: Context): string {
  const { dice, scope, operand } = context;
  const u = positive(context, 0);
  const v = positive(context, 1);
  const s = `sin(${operand(1)})`;
  const decades = (scope.real === 'float' ? dice.pick(22, 28) : dice.pick(170, 280)) * dice.pick(1, -1);
  const power = (share: number) => `1.0e${share * decades}`;
  const far = power(1);
  const back = power(-1);
  const halfway = power(0.5);
  const [shift, overflow] = scope.real === 'float' ? ['60.0', '100.0'] : ['600.0', '800.0'];
  const exponential = (of: string) => `exp(${of} ${decades > 0 ? '+' : '-'} ${shift})`;
  const tiny = Math.abs(decades);
  return dice.pick(
    `(${halfway} * rsqrt(${far} * ${u}))`,
    `(${halfway} * ${s} * rsqrt(${far} * (${u} + ${v})))`,
    `(sqrt(${far} * ${u}) / ${halfway})`,
    `((${far} * ${s}) / (${far} * ${u}))`,
    `(${far} * (1.0 / (${far} * ${u})))`,
    `(${back} * hypot(${far} * ${s}, ${far} * ${u}))`,
    `atan2(${far} * ${s}, ${far} * ${u})`,
    `(0.01 * log(${far} * ${u}))`,
    `(${far} * pow(${halfway} * ${u}, -2.0))`,
    `(${far} * pow(${far} * ${u}, -1.0))`,
    `(${halfway} * pow(${far} * ${u}, -0.5))`,
    `(${exponential(s)} / (${exponential(s)} + ${exponential(u)}))`,
    `(1.0e${tiny} * ${dice.pick('expm1', 'log1p', 'sin', 'tanh', 'atan', 'erf')}(1.0e-${tiny} * ${u}))`,
    // Here a value does overflow, on the way to a result that has settled.
    `(${s} * tanh(log1p(exp(${u} + ${overflow}))))`,
    `(${s} + 1.0 / (1.0 + exp(${u} + ${overflow})))`,
  );
}

export const EXTREMES: HazardForms = {
  expressions: { extreme: expressionFor('extremes', 3, extreme) },
  statements: {
    addExtreme: statementFor('extremes', 3, (context) => [
      `${writable(context.dice, context.scope)} += ${extreme(context)};`,
    ]),
    // The value has all but settled, so a derivative that is worked out from it cancels.
    tail: statementFor('extremes', 1, ({ dice, scope, operand }) => {
      const s = `sin(${operand(0)})`;
      scope.features.add('the tail of a function');
      return [
        `tails[tid] = 1.0e8 * ${dice.pick(`expm1(${s} - 19.0)`, `tanh(${s} + 10.0)`, `erf(0.125 * ${s} + 4.25)`)};`,
      ];
    }),
  },
};
