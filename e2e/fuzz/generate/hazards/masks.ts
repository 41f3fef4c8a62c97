// Infinities and NaNs that no seeded result depends on.
import { condition, type Context } from '../context';
import { integer } from '../places';
import { WINDOW } from '../scope';
import { enclosed, isWholeBlock } from '../shapes/parts';
import { expressionFor, positive, statementFor, type HazardForms } from './parts';

/** A value that is finite unless the integer `count` is zero. */
function spoiltAtZero(context: Context, count: string): string {
  const u = positive(context, 0);
  const m = `real(${count})`;
  return context.dice.pick(`${u} / ${m}`, `log(${m} * ${u})`, `sqrt(${u} * (${m} - 0.5))`, `rsqrt(${m} * ${u})`);
}

function masked(context: Context): string {
  const { dice, scope, operand } = context;
  const u = positive(context, 0);
  const v = positive(context, 1);
  const m = `real(${integer(dice, scope, 3).text})`;
  return dice.pick(
    `exp(sin(${operand(0)}) + (${m} > 0.5 ? 0.0 : -INFINITY))`,
    `exp((${condition(context)} ? -${u} : -INFINITY) * ${v})`,
    `exp(0.25 * log(${m} * ${u}) * ${v})`,
    `${dice.pick('exp', 'atan', 'tanh')}(-${u} / ${m})`,
    `fmin(${operand(1)}, ${u} / ${m})`,
    `fmax(${operand(1)}, sqrt(${u} * (${m} - 0.5)))`,
  );
}

/** Some rows are masked whole. */
function softmax(context: Context): string[] {
  const { dice, operand } = context;
  const score = dice.pick(
    'k < lane % 5 ? x[tid + k] * gain : -INFINITY',
    'x[tid + k] + (k >= lane % 5 ? 0.0 : -INFINITY)',
  );
  return enclosed(context, [
    `real gain = ${positive(context, 0)}, top = -INFINITY, weight = 0.0, mix = sin(${operand(1)});`,
    'for (int k = 0; k < 4; k++) {',
    `real score = ${score}, next = fmax(top, score);`,
    'real kept = exp(fmax((top - next) * gain, real(-INFINITY))), part = exp(fmax((score - next) * gain, real(-INFINITY)));',
    'weight = weight * kept + part, mix = mix * kept + part * w[k], top = next;',
    '}',
    'acc = top != -INFINITY ? mix / weight : 0.0;',
  ]);
}

/** Sums of probabilities that are kept as logarithms, where some states cannot be reached yet. */
const lattice = (context: Context) =>
  enclosed(context, [
    `real state[3] = {sin(${context.operand(0)}), -INFINITY, -INFINITY};`,
    `for (int k = 0; k < ${context.dice.pick('2', '3', '2 + n')}; k++) for (int s = 2; s >= 0; s--) {`,
    'real before = s > 0 ? state[s - 1] : -INFINITY, top = fmax(state[s], before);',
    'if (top == -INFINITY) top = 0.0;',
    'state[s] = top + log(exp(state[s] - top) + exp(before - top)) + w[lane + 3 * k + s];',
    '}',
    'acc = 0.25 * state[2];',
  ]);

function throughArray(context: Context): string[] {
  context.scope.features.add('not finite, through memory');
  return enclosed(context, [
    `real slots[${WINDOW}];`,
    `for (int k = 0; k < ${WINDOW}; k++) slots[k] = ${spoiltAtZero(context, '(lane + k) % 3')};`,
    `for (int k = 0; k < ${WINDOW}; k++) if ((lane + k) % 3 != 0) acc += 0.25 * slots[k];`,
  ]);
}

function throughSharedMemory(context: Context): string[] {
  const { dice, scope } = context;
  scope.features.add('not finite, through memory');
  const other = dice.pick('k', `(lane + k) % ${scope.threads}`);
  return enclosed(context, [
    `__shared__ real padded[${scope.threads}];`,
    `padded[lane] = ${spoiltAtZero(context, 'lane % 3')};`,
    '__syncthreads();',
    `for (int k = 0; k < ${Math.min(scope.threads, 5)}; k++) {`,
    dice.pick(
      `if (${other} % 3 != 0) acc += 0.25 * padded[${other}];`,
      `real seen = padded[${other}] * w[k];\nacc += ${other} % 3 != 0 ? seen : 0.0;`,
    ),
    '}',
  ]);
}

function throughShuffles(context: Context): string[] {
  const { dice, scope, operand } = context;
  scope.features.add('not finite, through shuffles');
  const butterfly = (update: string) => `for (int o = 4; o > 0; o /= 2) ${update};`;
  const rowSoftmax = [
    `real score = x[tid] * ${positive(context, 0)} + (lane % 8 < lane / 8 * 3 ? 0.0 : -INFINITY), top = score;`,
    butterfly('top = fmax(top, __shfl_xor_sync(0xffffffffu, top, o, 16))'),
    'real part = exp(score - top), weight = part;',
    butterfly('weight += __shfl_xor_sync(0xffffffffu, weight, o, 16)'),
    'acc = top == -INFINITY ? 0.0 : part / weight;',
  ];
  const idleLanes = [
    `real mine = ${spoiltAtZero(context, 'lane % 4')};`,
    `real theirs = ${dice.pick('__shfl_sync(0xffffffffu, mine, 1, 16)', '__shfl_down_sync(0xffffffffu, mine, 1, 16)')};`,
    `if (lane % 4 == 1 || lane % 4 == 2) acc = mine - theirs * sin(${operand(1)});`,
  ];
  return enclosed(context, dice.pick(rowSoftmax, idleLanes));
}

export const MASKS: HazardForms = {
  expressions: { masked: expressionFor('masks', 3, masked) },
  statements: {
    maskedRow: statementFor('masks', 1, (context) => context.dice.pick(softmax, softmax, lattice)(context)),
    unusedValues: statementFor('masks', 2, (context) => {
      const { dice, scope } = context;
      if (scope.uniform && scope.shuffles && dice.chance(0.8)) return throughShuffles(context);
      return isWholeBlock(context) && dice.chance(0.7) ? throughSharedMemory(context) : throughArray(context);
    }),
    unseededOutput: statementFor('masks', 1, (context) => {
      context.scope.features.add('not finite, in an output with zero seeds');
      return [`spoilt[tid] = ${spoiltAtZero(context, 'lane % 3')} - ${context.operand(1)};`];
    }),
  },
};
