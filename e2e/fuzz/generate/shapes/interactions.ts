import type { Context } from '../context';
import { ROWS, copyOf, enclosed, isWholeBlock, leaving, sometimes, term, type Shape } from './parts';

/** What one source does to this thread: a force that is summed, or a layer that is blended in order. */
function interaction(context: Context, u: string, v: string, number: string): string {
  const { dice } = context;
  const force = `real dx = ${u} - own, near = rsqrt(dx * dx + 1.0);
${dice.pick('', '', '', `if (${number} == tid) continue;`, 'if (dx > 0.313) continue;', 'if (dx > 1.413) break;')}
acc += 0.125 * ${term(context, `dx * near * ${v}`, u, v)};
${sometimes(context, 0.3, `light += 0.125 * near * ${u};`)}`;
  const blend = `real alpha = 0.125 * exp(-(${u} - own) * (${u} - own));
${sometimes(context, 0.5, 'if (alpha < 0.0513) continue;')}
acc += light * alpha * ${term(context, v, u, v)};
light *= 1.0 - alpha;
${sometimes(context, 0.5, 'if (light < 0.213) break;')}`;
  return dice.pick(force, force, blend);
}

const own = ({ dice }: Context) => `real own = ${dice.pick('v', 'x[tid]', 'pairs[tid].u', 'w[lane]')}, light = 1.0;`;

const tiledBodies: Shape = {
  weight: 4,
  operands: 1,
  blocks: ROWS,
  write(context) {
    const { dice, scope } = context;
    const { threads } = scope;
    if (!isWholeBlock(context) || threads > 128) return undefined;
    const inRange = 'base + lane < count';
    const [declaration, fill, u, v] = dice.pick<readonly [string, string, string, string]>(
      [`Pair held[${threads}]`, `if (${inRange}) held[lane] = pairs[base + lane];`, 'held[j].u', 'held[j].v'],
      [
        `real2 held[${threads}]`,
        'held[lane] = reinterpret_cast<const real2*>(w)[base + lane];',
        'held[j].x',
        'held[j].y',
      ],
      [
        `real held[${threads}], masses[${threads}]`,
        `held[lane] = ${copyOf(context, 'x', 'base + lane', inRange)}; masses[lane] = ${copyOf(context, 'w', 'base + lane', inRange)};`,
        'held[j]',
        'masses[j]',
      ],
      [
        `real held[${2 * threads}]`,
        'for (int k = 0; k < 2; k++) held[2 * lane + k] = w[2 * (base + lane) + k];',
        'held[2 * j]',
        'held[2 * j + 1]',
      ],
    );
    const ends = [`j < min(${threads}, count - base)`, `j < ${threads} && base + j < count`] as const;
    const end = dice.pick(...ends, ...(fill.startsWith('if') ? [] : [`j < ${threads}`, `j < ${threads}`]));
    return enclosed(context, [
      `__shared__ ${declaration};`,
      own(context),
      `const int count = ${dice.pick('steps', String(2 * threads), `${threads} + n`)};`,
      `for (int base = 0; base < count; base += ${threads}) {`,
      sometimes(context, 0.2, `if (__syncthreads_count(light < 0.213) == ${threads}) break;`),
      fill,
      '__syncthreads();',
      dice.pick('', '', 'if (tid < total - n)', 'if (light >= 0.213)'),
      `for (int j = 0; ${end}; j++) {`,
      interaction(context, u, v, 'base + j'),
      '}',
      '__syncthreads();',
      '}',
      'acc += light;',
    ]);
  },
};

const directBodies: Shape = {
  weight: 3,
  operands: 1,
  blocks: ROWS,
  write(context) {
    const { dice, scope } = context;
    if (scope.within !== 'kernel' || scope.loopDepth > 0) return undefined;
    const [u, v] = dice.pick<readonly [string, string]>(
      ['pairs[j].u', 'pairs[j].v'],
      ['x[j]', 'w[j]'],
      ['w[3 * j]', 'w[3 * j + 2]'],
      ['pairs[table[j]].u', 'x[block * 16 + j]'],
      ['x[j + lane / 16]', 'a'],
    );
    const end = dice.pick('steps', 'steps', '40', '32 + n', 'lane % 50', '20 + table[block]', '20 + table[lane / 8]');
    const header = dice.pick(
      `int j = 0; j < ${end}; j++`,
      `int j = 0; j < ${end}; j++`,
      `unsigned j = n; j < ${end}; j += 3`,
      `int j = ${end}; j > 0; j--`,
      `int j = lane % 7; j <= ${end}; j++`,
    );
    return enclosed(context, [
      leaving(context, 0.4, dice.pick('tid >= total - n', 'lane % 3 == 1', 'v > 0.413')),
      own(context),
      `for (${header}) {`,
      interaction(context, u, v, 'j'),
      '}',
      'acc += light;',
    ]);
  },
};

/** A block normalises a row: a sum over all its threads, and then a pass that uses the sum and weights per column. */
const normalizedRow: Shape = {
  weight: 2,
  operands: 1,
  blocks: ROWS,
  write(context) {
    const { dice, scope } = context;
    const { threads } = scope;
    if (!isWholeBlock(context)) return undefined;
    const columns = `for (int k = lane; k < ${dice.pick('steps', String(2 * threads), `${threads} + n`)}; k += ${threads})`;
    const byAtomics = 'if (lane == 0) parts[0] = 0.0;\n__syncthreads();\natomicAdd(&parts[0], part);\n__syncthreads();';
    const byWarps = `for (int k = 16; k > 0; k /= 2) part += __shfl_${dice.pick('down', 'xor')}_sync(0xffffffffu, part, k);
if (lane % 32 == 0) parts[lane / 32] = part;
__syncthreads();
if (lane == 0) for (int k = 1; k < ${threads / 32}; k++) parts[0] += parts[k];
__syncthreads();`;
    return enclosed(context, [
      '__shared__ real parts[8];',
      'real part = 0.0;',
      `${columns} part += ${term(context, 'x[block * 150 + k]', 'w[k]')};`,
      threads % 32 === 0 && dice.chance(0.7) ? byWarps : byAtomics,
      `const real mean = parts[0] / ${threads};`,
      `${columns} acc += (x[block * 150 + k] - mean) * rsqrt(1.0 + mean * mean) * w[k] + ${dice.pick('a', 'pairs[k].u')};`,
    ]);
  },
};

export const INTERACTIONS = { tiledBodies, directBodies, normalizedRow };
