// Arrays of a 16-bit type, a few of whose elements every thread uses many times.
import type { Context } from '../context';
import { enclosed, isWholeBlock } from '../shapes/parts';
import { statementFor, type HazardForms } from './parts';

const widened = ({ dice }: Context, value: string) => `${dice.pick('real', 'narrow2float')}(${value})`;

function manyAddends(context: Context): string[] {
  const { dice, scope, operand } = context;
  const iterations = scope.loopDepth > 0 ? 8 : Math.min(800, Math.ceil(dice.pick(3000, 6000) / scope.threads));
  const sum = (element: string) => [
    `const real factor = ${(4 / iterations).toFixed(4)} * cos(${operand(0)});`,
    `for (int k = 0; k < ${iterations}; k++) acc += ${widened(context, element)} * ${dice.pick('factor', '(factor * w[k])')};`,
  ];
  const staged = [
    '__shared__ narrow staged[2];',
    'if (lane == 0) staged[0] = codes[block], staged[1] = codes[3];',
    '__syncthreads();',
    ...sum('staged[(lane + k) % 2]'),
  ];
  return enclosed(
    context,
    dice.pick(
      sum(`codes[${dice.pick('0', 'k % 2', 'lane % 2', 'block')}]`),
      sum('codes[table[lane + k % 64] % 3]'),
      ['const narrow kept = codes[lane / 64];', ...sum('kept')],
      ['narrow kept[2] = {codes[0], codes[1]};', ...sum('kept[(lane + k) % 2]')],
      ...(isWholeBlock(context) ? [staged] : []),
    ),
  );
}

/** The inputs and seeds have so few bits that a product of two is exact. */
function narrowResult({ dice, operand }: Context): string[] {
  const rounded = `${dice.pick('narrow', 'float2narrow')}(sin(${operand(0)}))`;
  return [`packed[tid] = ${dice.pick(rounded, rounded, 'codes[table[tid] % 2]', 'codes[tid] * codes[block]')};`];
}

export const NARROW: HazardForms = {
  expressions: {},
  statements: {
    manyAddends: statementFor('narrow', 1, (context) => [
      ...manyAddends(context),
      ...(context.dice.chance(0.5) ? narrowResult(context) : []),
    ]),
  },
};

/** Converts each element of an array as it is read, so that the array can be narrow. */
export function widenReads(source: string, array: string): string {
  const read = new RegExp(String.raw`(?<![.\w])${array}\[(?:[^[\]]|\[(?:[^[\]]|\[[^[\]]*\])*\])*\]`, 'g');
  return source.replace(read, 'static_cast<real>($&)');
}
