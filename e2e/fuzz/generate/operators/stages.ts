// Operators that apply one stencil to another's results, which they keep in tiles with halos.
import {
  IN_PLACE,
  activation,
  block,
  choose,
  has,
  misses,
  narrowed,
  widened,
  type Draft,
  type Operator,
} from './draft';

type Pair = readonly [along: number, across: number];

const isInside = (column: string, row: string) =>
  `${column} >= 0 && ${column} < columns && ${row} >= 0 && ${row} < rows`;

/** Lines that leave in `v` a stencil of what `at` gives. */
function stencilOf(draft: Draft, [along, across]: Pair, isLearned: boolean, at: (x: string, y: string) => string) {
  const { dice } = draft;
  const within = (most: number) => String(dice.below(2 * most + 1) - most);
  const weight = (k: string) => (isLearned ? `w[${k}]` : `(0.3 + 0.1 * (${k}))`);
  const reach = Math.max(along, across);
  const inLine = along > 0 ? at('k', '0') : at('0', 'k');
  const tap = (k: number) =>
    `v ${dice.pick('+=', '+=', '-=', '*=')} ${weight(`${k}`)} * ${at(within(along), within(across))};`;
  const taps =
    choose(draft, 'taps of a stage', 'written out', 'a loop') === 'a loop'
      ? block(`for (int k = -${reach}; k <= ${reach}; k++)`, [
          `v += ${weight(`k + ${reach}`)} * ${inLine}${dice.chance(0.3) ? ` * ${inLine}` : ''};`,
        ])
      : Array.from({ length: 2 + dice.below(3) }, (_, k) => tap(k));
  return [
    `real v = ${at(`-${along}`, `-${across}`)} + 0.7 * ${at(`${along}`, `${across}`)};`,
    ...taps,
    ...(dice.chance(0.4) ? [`v = ${activation(draft, 'v')};`] : []),
  ];
}

export function staged(draft: Draft): Operator {
  const { dice } = draft;
  const [wide, high] = dice.pick([8, 4], [16, 2], [16, 16]);
  const rows = dice.pick(1, 5, 9, 34);
  const columns = rows > 9 ? dice.pick(4, 7) : dice.pick(3, 12, 13, 16, 68);
  const count = choose(draft, 'stages', 'two', 'two', 'three') === 'two' ? 2 : 3;
  const reaches = Array.from({ length: count }, () => dice.pick<Pair>([1, 0], [2, 0], [0, 1], [0, 2], [1, 1]));
  const haloOf = (stage: number, i: 0 | 1) => reaches.slice(stage + 1).reduce((total, reach) => total + reach[i], 0);
  const edge = choose(draft, 'edge of the stages', 'zeros', 'zeros', 'zeros in each', 'clamped', 'periodic', 'skipped');
  const isLearned = has(draft, 0.25, 'stages with weights');
  const hasPassenger = has(draft, 0.3, 'two large inputs');

  function input(x: string, y: string): string {
    const moved = (name: string, by: string, extent: string) =>
      edge === 'clamped'
        ? `min(max(${name} + ${by}, 0), ${extent} - 1)`
        : edge === 'periodic'
          ? `(${name} + ${by} + 8 * ${extent}) % ${extent}`
          : `${name} + ${by}`;
    const index = `(${moved('row', y, 'rows')}) * columns + ${moved('column', x, 'columns')}`;
    const value = widened(draft, `x[${index}]`) + (hasPassenger ? ` * ${widened(draft, `g[${index}]`)}` : '');
    const isTested = edge !== 'clamped' && edge !== 'periodic';
    return isTested ? `(${isInside(`column + ${x}`, `row + ${y}`)} ? ${value} : real(0.0))` : value;
  }
  /** `cx` and `cy` count from the block's first element. */
  const cell = (stage: number) => (x: string, y: string) =>
    `tile${stage}[cy + ${y} + ${haloOf(stage, 1)}][cx + ${x} + ${haloOf(stage, 0)}]`;
  const located = `const int column = blockIdx.x * ${wide} + cx, row = blockIdx.y * ${high} + cy;`;

  const stages = reaches.flatMap((reach, stage) => {
    const compute = stencilOf(draft, reach, isLearned, stage > 0 ? cell(stage - 1) : input);
    if (stage < count - 1) {
      const width = wide + 2 * haloOf(stage, 0);
      const height = high + 2 * haloOf(stage, 1);
      return [
        `__shared__ real tile${stage}[${height}][${width}];`,
        ...block(`for (int e = threadIdx.y * ${wide} + threadIdx.x; e < ${width * height}; e += ${wide * high})`, [
          `const int cx = e % ${width} - ${haloOf(stage, 0)}, cy = e / ${width} - ${haloOf(stage, 1)};`,
          located,
          ...compute,
          ...(misses(draft, 'a cell depends on its place in the tile') ? ['v *= 1 + 0.1 * cx;'] : []),
          ...(misses(draft, 'the halo differs from the tile') ? ['if (cx < 0 || cy < 0) v *= 0.5;'] : []),
          ...(misses(draft, 'one column differs') ? ['if (column == 2) v *= 0.5;'] : []),
          `${cell(stage)('0', '0')} = ${edge === 'zeros in each' ? `${isInside('column', 'row')} ? v : real(0.0)` : 'v'};`,
        ]),
        '__syncthreads();',
      ];
    }
    const margin = edge === 'skipped' ? 1 : 0;
    const output = 'y[row * columns + column]';
    const old = has(draft, 0.15, IN_PLACE) ? ` - 0.5 * ${widened(draft, output)}` : '';
    return [
      'const int cx = threadIdx.x, cy = threadIdx.y;',
      located,
      `if (column < ${margin} || column >= columns - ${margin} || row < ${margin} || row >= rows - ${margin}) return;`,
      ...compute,
      `${output} = ${narrowed(draft, `v${old}`)};`,
    ];
  });
  const length = rows * columns;
  return {
    lines: stages,
    integers: { rows, columns },
    lengths: { x: length, g: length, y: length, z: 0, w: 7, b: 0 },
    grid: [Math.ceil(columns / wide), Math.ceil(rows / high), 1],
    block: [wide, high, 1],
  };
}
