import type { Context } from '../context';
import { ROWS, SQUARES, copyOf, enclosed, isWholeBlock, leaving, sometimes, term, together, type Shape } from './parts';

/** Adds the cells within `radius` of a centre to `acc`, spelled out or by a loop. */
function taps(context: Context, radius: number, cellAt: (offset: string) => string): string {
  const { dice } = context;
  const offsets = Array.from({ length: 2 * radius + 1 }, (_, i) => String(i - radius));
  const weighted = (offset: string) => `${dice.pick('', '0.5 * ', `w[${offset} + ${radius}] * `)}${cellAt(offset)}`;
  const loop = `for (int k = ${-radius}; k <= ${radius}; k++) acc += ${term(context, weighted('k'), cellAt('k'))};`;
  return dice
    .pick(
      `acc += ${term(context, `(${offsets.map(weighted).join(' + ')})`, ...offsets.map(cellAt))};`,
      `acc += ${cellAt(`-${radius}`)} * ${cellAt('0')} - ${cellAt('1')};`,
      `${sometimes(context, 0.3, '#pragma unroll\n')}${loop}`,
    )
    .replaceAll('+ -', '- ');
}

/** Reads the tile once, or feeds the result back into it for some steps. */
function stepping(context: Context, sum: string, own: string, mayWrite = 'true'): string {
  if (context.dice.chance(0.65)) return sum;
  return `for (int step = 0; step < ${context.dice.pick('n', '3', 'steps')}; step++) {
  acc = 0.0;
  ${sum}
  __syncthreads();
  if (${mayWrite}) ${own} ${context.dice.pick('= 0.125 * acc', '= 0.25 * sin(acc)', '*= cos(0.125 * acc)')};
  __syncthreads();
}`;
}

/** A row that may be shorter than the block, whose ends are left out. */
const shortRow: Shape = {
  weight: 2,
  operands: 1,
  blocks: ROWS,
  write(context) {
    const { dice, scope } = context;
    if (!isWholeBlock(context)) return undefined;
    const radius = dice.pick(1, 1, 2);
    const inPlace = dice.chance(0.2);
    const sum = taps(context, radius, (offset) => `row[lane + ${offset}]`);
    return enclosed(context, [
      `__shared__ real row[${scope.threads + dice.pick(0, 0, 9)}];`,
      `const int width = ${scope.threads} - n;`,
      leaving(context, 0.15, 'lane >= width'),
      `if (lane < width) row[lane] = ${inPlace ? 'y[tid]' : copyOf(context, 'x', 'block * width + lane', 'lane > 1')};`,
      inPlace ? 'y[tid] = sin(v);' : sometimes(context, 0.1, 'if (lane % 4 == 1 && lane < width) row[lane] *= v;'),
      '__syncthreads();',
      leaving(context, 0.5, 'lane >= width'),
      stepping(context, `if (lane >= ${radius} && lane < width - ${radius}) {\n${sum}\n}`, 'row[lane]', 'lane < width'),
    ]);
  },
};

const rowWithHalo: Shape = {
  weight: 2,
  operands: 1,
  blocks: ROWS,
  write(context) {
    const { dice, scope } = context;
    const { threads } = scope;
    if (!isWholeBlock(context) || threads < 4) return undefined;
    const radius = dice.pick(1, 1, 2, 3);
    const stride = dice.pick(1, 1, 1, 1, 2);
    const length = stride * threads + 2 * radius;
    const centre = `${stride === 1 ? 'lane' : '2 * lane'} + ${radius}`;
    const fill = (cell: string) =>
      `row[${cell}] = ${copyOf(context, 'x', `block * ${threads} + ${cell}`, `${cell} > n`)};`;
    const byEdges = `${fill(centre)}\nif (lane < ${radius}) { ${fill('lane')} ${fill(`lane + ${threads + radius}`)} }`;
    const mirrored = dice.chance(0.1) && stride === 1;
    const cellAt = (offset: string) => `row[${mirrored ? `${threads - 1 + radius} - lane` : centre} + ${offset}]`;
    return enclosed(context, [
      `__shared__ real row[${length}];`,
      dice.chance(0.5) && stride === 1 ? byEdges : together(context, length, fill('cell')),
      '__syncthreads();',
      leaving(context, 0.3, dice.pick('tid >= total - n', 'lane % 3 == 1', 'v > 0.413')),
      stepping(context, taps(context, radius, cellAt), `row[${centre}]`),
    ]);
  },
};

const patch: Shape = {
  weight: 2,
  operands: 1,
  blocks: [...SQUARES, [16, 4, 1], [32, 2, 1], [5, 7, 1]],
  write(context) {
    const { dice, scope } = context;
    const [columns, rows, layers] = scope.block;
    if (!isWholeBlock(context) || layers > 1) return undefined;
    const pitch = columns + dice.pick(2, 2, 3);
    const isFlat = dice.chance(0.3);
    const cellAt = (y: string, x: string) => (isFlat ? `patch[(${y}) * ${pitch} + ${x}]` : `patch[${y}][${x}]`);
    const y = `cell / ${columns + 2}`;
    const x = `cell % ${columns + 2}`;
    const source = copyOf(context, 'x', `(${y}) * 40 + block * ${columns} + ${x}`, `${x} > n`);
    const across = (dy: string) => taps(context, 1, (dx) => cellAt(`ty + 1 + ${dy}`, `tx + 1 + ${dx}`));
    const cross = `${across('0')}\n${taps(context, 1, (dy) => cellAt(`ty + 1 + ${dy}`, 'tx + 1'))}`;
    return enclosed(context, [
      `__shared__ real patch${isFlat ? `[${(rows + 2) * pitch}]` : `[${rows + 2}][${pitch}]`};`,
      `const int tx = threadIdx.x, ty = ${rows > 1 ? 'threadIdx.y' : 0};`,
      together(context, (rows + 2) * (columns + 2), `${cellAt(y, x)} = ${source};`),
      '__syncthreads();',
      leaving(context, 0.3, `tx >= ${columns} - n % 3 || ty > 5`),
      stepping(
        context,
        dice.pick(cross, `for (int dy = -1; dy <= 1; dy++) {\n${across('dy')}\n}`),
        cellAt('ty + 1', 'tx + 1'),
      ),
    ]);
  },
};

export const STENCILS = { shortRow, rowWithHalo, patch };
