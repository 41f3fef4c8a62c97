// Operators that map each element of a matrix by itself.
import { activation, block, choose, has, misses, mixing, narrowed, widened, type Draft, type Operator } from './draft';
import { formsFor, isPacked, sweepOver, type Body, type Sweep } from './sweeps';

type Layout = Pick<Operator, 'lines' | 'grid' | 'block'>;

/** Enough blocks, unless the launch is to cover only a part. */
function blocksFor(draft: Draft, count: number, each: number): number {
  const needed = Math.ceil(count / each);
  if (needed > 1 && misses(draft, 'the launch covers only a part', 0.12)) return needed - 1;
  return Math.max(1, needed + Number(draft.dice.chance(0.2)));
}

function flat(draft: Draft, count: number, body: Body): Layout {
  const { dice } = draft;
  const threads = dice.pick(32, 64, 48, 7);
  const form = choose(draft, 'elementwise', ...formsFor(draft));
  const items = form === 'one each' ? 1 : dice.pick(2, 3, 4);
  const loops = form === 'stride loop' || isPacked(form);
  const blocks = loops ? dice.pick(1, 2, 3) : blocksFor(draft, count, threads * items);
  const sweep: Sweep = { form, lane: 'first', group: 'total', count: 'n', items, from: '', to: '', hasTail: true };
  const lines = [
    `const ${dice.pick('int', 'int', 'unsigned', 'size_t')} first = blockIdx.x * blockDim.x + threadIdx.x;`,
    ...(form === 'one each' || form === 'blocked items' ? [] : ['const int total = gridDim.x * blockDim.x;']),
    ...sweepOver(draft, sweep, body),
  ];
  return { lines, grid: [blocks, 1, 1], block: [threads, 1, 1] };
}

const visitAt = (draft: Draft, body: Body) =>
  body({
    x: widened(draft, misses(draft, 'the elements are read backwards') ? 'x[n - 1 - c]' : 'x[c]'),
    g: widened(draft, misses(draft, 'two elements read one') ? 'g[c / 2]' : 'g[c]'),
    store: (value) => `y[c] = ${narrowed(draft, value)};`,
  });

/** Each block loops over its own piece. */
function chunked(draft: Draft, count: number, body: Body): Layout {
  const chunk = draft.dice.pick(64, 100, 128);
  const pitch = misses(draft, 'the pieces have gaps', 0.1) ? chunk + 1 : chunk;
  const lines = [
    `const int start = blockIdx.x * ${pitch}, end = min(n, start + ${chunk});`,
    ...block('for (int c = start + threadIdx.x; c < end; c += blockDim.x)', visitAt(draft, body)),
  ];
  return { lines, grid: [blocksFor(draft, count, chunk), 1, 1], block: [32, 1, 1] };
}

function planar(draft: Draft, rows: number, columns: number, body: Body): Layout {
  const [across, down] = draft.dice.pick([8, 4], [16, 2], [5, 3]);
  const lines = [
    'const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;',
    `if (row >= rows || column >= ${misses(draft, 'the guard is too tight') ? 'columns - 1' : 'columns'}) return;`,
    'const int c = row * columns + column;',
    ...visitAt(draft, body),
  ];
  return {
    lines,
    grid: [blocksFor(draft, columns, across), blocksFor(draft, rows, down), 1],
    block: [across, down, 1],
  };
}

export function elementwise(draft: Draft): Operator {
  const { dice } = draft;
  const rows = has(draft, 0.04, 'empty arrays') ? 0 : 1 + dice.below(7);
  const columns = dice.pick(1, 7, 16, 32, 33, 40, 64);
  const n = rows * columns;
  const layout = choose(draft, 'layout', 'flat', 'flat', 'flat', 'a piece to a block', 'two dimensions');
  const [column, row] = layout === 'two dimensions' ? ['column', 'row'] : ['c % columns', 'c / columns'];
  const other = '@';
  const steps = [
    ...mixing(draft, column, row, other),
    `v = ${activation(draft, 'v')};`,
    ...(dice.chance(0.3) ? mixing(draft, column, row, other) : []),
    ...(has(draft, 0.15, 'two outputs') ? ['z[c] = sin(v);'] : []),
  ];
  const guard = has(draft, 0.1, 'a mask by position') ? [`if (${column} > ${row} + 3) v = 0.25;`] : [];
  const body: Body = ({ x, g, store }) => [
    `real v = ${x};`,
    ...steps.map((line) => line.replace(other, g)),
    ...guard,
    store('v'),
  ];
  const written =
    layout === 'flat'
      ? flat(draft, n, body)
      : layout === 'two dimensions'
        ? planar(draft, rows, columns, body)
        : chunked(draft, n, body);
  return { ...written, integers: { n, rows, columns }, lengths: { x: n, g: n, y: n, z: n, w: columns, b: rows } };
}
