// Random loops over time. A thread carries numbers and a small array, and may share values with its block or its warp.
import { GATHER, STORED_TWICE, activation, block, choose, has, misses, narrowed, widened } from './draft';
import type { Draft, Operator } from './draft';

/** How threads get their `row` and `column`, and the launch for that. */
function mappingFor(draft: Draft, rows: number, columns: number, cooperates: boolean) {
  const form = cooperates ? 'a block' : choose(draft, 'a sequence to', 'a flat index', 'a grid', 'a grid that strides');
  const threads = draft.dice.pick(5, 32, 64);
  const flat = ['const int row = i / columns, column = i % columns;'];
  const first = 'blockIdx.x * blockDim.x + threadIdx.x';
  const blocks = Math.ceil((rows * columns) / threads);
  switch (form) {
    case 'a block': {
      const around = (lines: string[]) => ['const int row = blockIdx.x, column = threadIdx.x;', ...lines];
      return { around, grid: [rows, 1, 1], block: [columns, 1, 1] } as const;
    }
    case 'a flat index': {
      const around = (lines: string[]) => [
        `const int i = ${first};`,
        'if (i >= rows * columns) return;',
        ...flat,
        ...lines,
      ];
      return { around, grid: [blocks, 1, 1], block: [threads, 1, 1] } as const;
    }
    case 'a grid': {
      const head = `const int row = blockIdx.y * blockDim.y + threadIdx.y, column = ${first};`;
      const around = (lines: string[]) => [head, ...block('if (row < rows && column < columns)', lines)];
      const height = draft.dice.pick(1, 2);
      return {
        around,
        grid: [Math.ceil(columns / threads), Math.ceil(rows / height), 1],
        block: [threads, height, 1],
      } as const;
    }
    case 'a grid that strides': {
      const head = `for (int i = ${first}; i < rows * columns; i += gridDim.x * blockDim.x)`;
      const grid = misses(draft, 'a thread has two sequences', 0.3) ? Math.ceil(blocks / 2) : blocks;
      return {
        around: (lines: string[]) => block(head, [...flat, ...lines]),
        grid: [grid, 1, 1],
        block: [threads, 1, 1],
      } as const;
    }
  }
}

/** Lines that put `value` in the shared array `cells`, for the first `width` threads at least. */
function staging(draft: Draft, value: string, width: number): string[] {
  const store = {
    all: `cells[column] = ${value};`,
    'the first': `if (column < ${width}) cells[column] = ${value};`,
    'every third step': `if (t % 3 == 0) cells[column] = ${value};`,
    'added to': `cells[column] = 0.5 * cells[column] + 0.4 * ${value};`,
    'one thread': `if (column == 1) cells[0] = ${value};`,
    mirrored: `cells[columns - 1 - column] = ${value};`,
  }[choose(draft, 'staged by', 'all', 'all', 'the first', 'every third step', 'added to', 'one thread', 'mirrored')];
  return ['__syncthreads();', store, '__syncthreads();'];
}

export function recurrence(draft: Draft): Operator {
  const { dice, lanes } = draft;
  const sharing = choose(draft, 'a recurrence shares', 'nothing', 'nothing', 'memory', 'memory', 'shuffles');
  const rows = dice.pick(1, 2, 3);
  const width = dice.pick(1, 2, 3, 5);
  const columns = sharing === 'shuffles' ? lanes : dice.pick(5, 7, 32, 35);
  const steps = dice.pick(0, 1, 7, 8, 16, 17, 19, 35);
  const { around, grid, block: shape } = mappingFor(draft, rows, columns, sharing !== 'nothing');
  const isTimeMajor = has(draft, 0.3, 'time is the outer dimension');
  const place = (t: string) => (isTimeMajor ? `((${t}) * rows + row)` : `(row * steps + ${t})`) + ' * columns + column';
  const x = widened(draft, `x[${place('t')}]`);
  const own = () =>
    dice.pick(
      () => x,
      () => widened(draft, `g[${place('t')}]`),
      () => dice.pick('a', 'w[column]', 'b[row]', 'b[t]', 'h', 'm'),
      () => `(t > 0 ? ${widened(draft, `${dice.pick('x', 'g')}[${place(`t - ${dice.pick('1', 't')}`)}]`)} : real(0.5))`,
      () => (has(draft, 0.3, GATHER) ? 'w[table[t % 8]]' : x),
    )();
  const element = () =>
    dice.pick(
      own,
      () => `w[column * ${width} + j]`,
      () => `b[(row * steps + t) * ${width} + j]`,
      () => (sharing === 'memory' ? 'cells[j]' : own()),
      () => (sharing === 'memory' ? dice.pick('cells[j]', 'cells[0]', 'cells[column]') : own()),
    )();
  const length: string | number = has(draft, 0.2, 'an argument says how much of the array is used') ? 'used' : width;
  const overArray = (line: string, end = length) => `for (int j = 0; j < ${end}; j++) ${line}`;

  const exchanges = {
    nothing: () => [`h = 0.5 * h + 0.4 * ${own()};`],
    memory: () => [
      ...staging(draft, `sin(${own()} + ${dice.pick('v', 'h', '0.0')})`, width),
      overArray(`v += 0.2 * cells[j] * ${element()};`),
    ],
    shuffles() {
      const run = dice.pick(4, 8, lanes);
      const form = choose(draft, 'shuffle', '_xor', '_up', '_down', '');
      return [`v = 0.5 * v + 0.4 * __shfl${form}_sync(0xffffffffu, v * ${own()}, ${dice.below(run)}, ${run});`];
    },
  };
  const statement = () =>
    dice.pick(
      () => [`h = 0.5 * h * cos(${own()}) + 0.4 * v;`],
      () => [`v = 0.7 * sin(${activation(draft, 'v')}) + 0.3 * h;`],
      () => [overArray(`s[j] = 0.6 * s[j] * cos(${element()}) + 0.3 * v * ${element()};`)],
      () => [overArray(`v += 0.2 * s[j] * ${element()};`)],
      () => [`for (int j = ${width - 1}; j > 0; j--) s[j] = s[j - 1];`, 's[0] = v;'],
      () => [`m = fmax(real(0.9) * m, v);`],
      () => [
        `if (${dice.pick('v > 0.1137', 'table[t % 8] < 6', 't % 5 == 2', 'column % 2')}) ${dice.pick('h = 0.0;', 's[0] = 0.5 * v;', 'm += 0.1 * h;')}`,
      ],
      () => ['count += v > 0.0137;', 'if (count % 3 == 0) h = -h;'],
      exchanges[sharing],
    )();
  const isRepeated = misses(draft, STORED_TWICE);
  const skips = has(draft, 0.2, 'some steps have no output')
    ? `if (${dice.pick('t > 2', 'table[t % 8] < 9', 'column > 0')}) `
    : '';
  const body = [
    `real v = ${x};`,
    ...exchanges[sharing](),
    ...Array.from({ length: 2 + dice.below(5) }, statement).flat(),
    `${skips}y[${place(isRepeated ? 't / 2' : 't')}] = ${narrowed(draft, `v * ${dice.pick('h', 'a', 's[0]')} + h + m * s[${width - 1}]`)};`,
  ];
  const limit = sharing === 'nothing' && misses(draft, 'the lengths differ') ? 'steps - row' : 'steps';
  const isReversed = has(draft, 0.25, 'time runs backwards');
  const lines = [
    `real h = ${dice.pick('0.0', 'w[column]', 'a * b[row]')}, m = -0.5, s[${width}];`,
    'int count = 0;',
    overArray(`s[j] = ${dice.pick('0.0', `w[column * ${width} + j]`)};`, width),
    ...(sharing === 'memory'
      ? [
          `__shared__ real cells[${columns}];`,
          `cells[column] = ${dice.pick('0.25', 'w[column]')};`,
          // Without a step, nothing else comes between these stores and the reads of the last state.
          ...(steps === 0 || isReversed ? ['__syncthreads();'] : []),
        ]
      : []),
    ...block(isReversed ? `for (int t = ${limit} - 1; t >= 0; t--)` : `for (int t = 0; t < ${limit}; t++)`, body),
    ...(has(draft, 0.5, 'the last state is an output')
      ? [
          `z[row * columns + column] = h * s[0] + ${sharing === 'memory' ? `sin(cells[${dice.pick('1', 'column')}])` : 'count * m'};`,
        ]
      : []),
  ];
  const all = rows * Math.max(1, steps) * columns;
  return {
    lines: around(lines),
    integers: { rows, columns, steps, used: dice.below(width + 1) },
    lengths: { x: all, g: all, y: all, w: columns * width, b: rows * Math.max(1, steps) * width, z: rows * columns },
    grid,
    block: shape,
  };
}
