// Products of matrices: by `wmma`, and with a thread for each element at sizes that reach the tensor cores.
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

/** For the oracle, a warp's first lane holds each fragment whole, by rows. */
const PLAIN_FRAGMENTS = `
#if IS_ORACLE
enum { mem_row_major, mem_col_major };
template <int Rows, int Columns, int Order = -1> struct Whole {
  int num_elements = threadIdx.x % 32 == 0 ? Rows * Columns : 0;
  real x[Rows * Columns];
  int at(int i, int pitch, int order) const {
    return order == mem_row_major ? i / Columns * pitch + i % Columns : i / Columns + i % Columns * pitch;
  }
  void load(const real* from, int pitch, int order = Order) { for (int i = 0; i < num_elements; i++) x[i] = from[at(i, pitch, order)]; }
};
enum { row_major, col_major };
template <int Order> using Left = Whole<SIDE, DEPTH, Order>;
template <int Order> using Right = Whole<DEPTH, SIDE, Order>;
typedef Whole<SIDE, SIDE> Sums;
void fill_fragment(Sums& to, real value) { for (int i = 0; i < to.num_elements; i++) to.x[i] = value; }
template <class F, class... A> void load_matrix_sync(F& to, A... where) { to.load(where...); }
void store_matrix_sync(real* to, const Sums& from, int pitch, int order) {
  for (int i = 0; i < from.num_elements; i++) to[from.at(i, pitch, order)] = from.x[i];
}
template <class A, class B> void mma_sync(Sums& d, const A& a, const B& b, const Sums& c) {
  for (int i = 0; i < c.num_elements; i++) {
    real sum = c.x[i];
    for (int k = 0; k < DEPTH; k++) sum += a.x[i / SIDE * DEPTH + k] * b.x[k * SIDE + i % SIDE];
    d.x[i] = sum;
  }
}
#else
using namespace nvcuda::wmma;
template <class Order> using Left = fragment<matrix_a, SIDE, SIDE, DEPTH, STORED, Order>;
template <class Order> using Right = fragment<matrix_b, SIDE, SIDE, DEPTH, STORED, Order>;
typedef fragment<accumulator, SIDE, SIDE, DEPTH, real> Sums;
#endif`;

type Order = 'row_major' | 'col_major';

const orderOf = (draft: Draft, of: string) => choose<Order>(draft, `order of ${of}`, 'row_major', 'col_major');

/** The place of an element in a matrix, and the distance between its lines. */
function matrixOf(order: Order, rows: string, columns: string, padding = 0) {
  const pitch = `(${order === 'row_major' ? columns : rows} + ${padding})`;
  const at = (row: string, column: string) =>
    order === 'row_major' ? `(${row}) * ${pitch} + ${column}` : `(${column}) * ${pitch} + ${row}`;
  return { pitch, at };
}

/** Floats have only TF32, which rounds them. */
export function fragments(draft: Draft): Operator {
  const { dice, stored } = draft;
  if (draft.lanes !== 32 || draft.packWidth === 4) return product(draft);
  const [side, step] = stored === 'narrow' ? [16, 16] : [8, 4];
  const [down, across] = dice.pick([1, 1], [1, 1], [2, 1], [1, 2], [2, 2]);
  const [tall, wide] = dice.pick([1, 1], [2, 1], [1, 2], [2, 2]);
  const steps = dice.pick(1, 2);
  const height = side * down * tall;
  const width = side * across * wide;
  const slice = step * steps;
  const grid = [width > 16 ? 1 : dice.pick(1, 2), height > 16 ? 1 : dice.pick(1, 2), 1] as const;
  const rows = height * grid[1];
  const columns = width * grid[0];
  const depth = slice * dice.pick(1, 2);
  const orders = ['left', 'right', 'result'].map((of) => orderOf(draft, `the ${of}`)) as [Order, Order, Order];
  const x = matrixOf(orders[0], 'rows', 'depth');
  const g = matrixOf(orders[1], 'depth', 'columns');
  const z = matrixOf(orders[2], 'rows', 'columns');
  const isFlat = has(draft, 0.6, 'a flat block');
  const isShared = has(draft, 0.5, 'fragments from shared tiles');
  const padding = dice.pick(0, 8);
  const xs = matrixOf(orders[0], String(height), String(slice), padding);
  const gs = matrixOf(orders[1], String(slice), String(width), padding);
  const overFragments = (...lines: string[]) =>
    block(`for (int i = 0; i < ${down}; i++) for (int j = 0; j < ${across}; j++)`, lines);
  const overElements = (...lines: string[]) => block('for (int e = 0; e < sums[i][j].num_elements; e++)', lines);
  const copy = (count: number, line: string) => `for (int e = own; e < ${count}; e += ${32 * tall * wide}) ${line};`;
  const inRow = `down + ${side} * i`;
  const inColumn = `across + ${side} * j`;
  const term = misses(draft, 'the right fragment is always the first', 0.08) ? '0' : 'k';
  const multiply = block(`for (int k = 0; k < ${slice}; k += ${step})`, [
    `Left<${orders[0]}> left[${down}];`,
    `Right<${orders[1]}> right[${across}];`,
    `for (int i = 0; i < ${down}; i++) load_matrix_sync(left[i], ${isShared ? `xs + ${xs.at(inRow, 'k')}, ${xs.pitch}` : `x + ${x.at(`row + ${inRow}`, 'start + k')}, ${x.pitch}`});`,
    `for (int j = 0; j < ${across}; j++) load_matrix_sync(right[j], ${isShared ? `gs + ${gs.at(term, inColumn)}, ${gs.pitch}` : `g + ${g.at(`start + ${term}`, `column + ${inColumn}`)}, ${g.pitch}`});`,
    ...overFragments(
      'mma_sync(sums[i][j], left[i], right[j], sums[i][j]);',
      ...(misses(draft, 'the sums decay', 0.08) ? overElements('sums[i][j].x[e] *= 0.5;') : []),
    ),
  ]);
  const epilogue = choose(draft, 'epilogue', 'none', 'a factor', 'an activation', 'the old result');
  if (epilogue === 'the old result') draft.traits.add(IN_PLACE);
  const result = `z + ${z.at(`row + ${inRow}`, `column + ${inColumn}`)}`;
  const finish = {
    none: [],
    'a factor': overElements('sums[i][j].x[e] *= a;'),
    'an activation': overElements(
      'const real v = 0.25 * sums[i][j].x[e];',
      `sums[i][j].x[e] = ${dice.pick('tanh(v)', 'v * v')};`,
    ),
    'the old result': [
      'Sums old;',
      `load_matrix_sync(old, ${result}, ${z.pitch}, mem_${orders[2]});`,
      ...overElements('sums[i][j].x[e] = a * sums[i][j].x[e] + 0.5 * old.x[e];'),
    ],
  }[epilogue];
  const tiles = [
    copy(
      height * slice,
      `xs[${xs.at(`e / ${slice}`, `e % ${slice}`)}] = x[${x.at(`row + e / ${slice}`, `start + e % ${slice}`)}]`,
    ),
    copy(
      slice * width,
      `gs[${gs.at(`e / ${width}`, `e % ${width}`)}] = g[${g.at(`start + e / ${width}`, `column + e % ${width}`)}]`,
    ),
  ];
  const sizeOf = (a: number, b: number) => (a + padding) * (b + padding);
  const lines = [
    ...(isShared
      ? [`__shared__ __align__(32) ${stored} xs[${sizeOf(height, slice)}], gs[${sizeOf(slice, width)}];`]
      : []),
    `const int own = threadIdx.x${isFlat ? '' : ' + blockDim.x * threadIdx.y'};`,
    `const int down = ${isFlat ? `own / 32 / ${wide}` : 'threadIdx.y'} * ${side * down};`,
    `const int across = ${isFlat ? `own / 32 % ${wide}` : 'threadIdx.x / 32'} * ${side * across};`,
    `const int row = blockIdx.y * ${height}, column = blockIdx.x * ${width};`,
    `Sums sums[${down}][${across}];`,
    ...overFragments('fill_fragment(sums[i][j], 0.0);'),
    ...block(
      `for (int start = 0; start < depth; start += ${slice})`,
      isShared ? [...tiles, '__syncthreads();', ...multiply, '__syncthreads();'] : multiply,
    ),
    ...overFragments(...finish, `store_matrix_sync(${result}, sums[i][j], ${z.pitch}, mem_${orders[2]});`),
  ];
  draft.traits.add('a product by wmma');
  return {
    preamble: [`constexpr int SIDE = ${side}, DEPTH = ${step};`, PLAIN_FRAGMENTS.replaceAll('STORED', stored)],
    lines,
    integers: { rows, columns, depth },
    lengths: { x: rows * depth, g: depth * columns, z: rows * columns, y: 0, w: 0, b: 0 },
    grid,
    block: isFlat ? [32 * tall * wide, 1, 1] : [32 * wide, tall, 1],
  };
}

/** Each side must pass 64 for the tensor cores, and the oracle can follow little more. */
export function product(draft: Draft): Operator {
  const { dice } = draft;
  const isLarge = draft.stored === 'narrow' && has(draft, 0.8, 'a product for the tensor cores');
  const [rows, columns, depth] = [0, 0, 0].map(() => (isLarge ? dice.pick(65, 66, 71, 72) : dice.pick(8, 13, 20))) as [
    number,
    number,
    number,
  ];
  const x = matrixOf(orderOf(draft, 'the left'), 'rows', 'depth');
  const g = matrixOf(orderOf(draft, 'the right'), 'depth', 'columns');
  const result = matrixOf(orderOf(draft, 'the result'), 'rows', 'columns').at('row', 'column');
  const limit = has(draft, 0.2, 'a triangular sum') ? ' && k <= row' : '';
  const epilogue = choose(draft, 'epilogue', 'none', 'a factor', 'a factor for each column', 'an activation');
  const value = {
    none: 'v',
    'a factor': 'a * v',
    'a factor for each column': 'w[column] * v',
    'an activation': activation(draft, 'v'),
  }[epilogue];
  const lines = [
    'const int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;',
    'if (row >= rows || column >= columns) return;',
    'real v = 0.0;',
    `for (int k = 0; k < depth${limit}; k++) v += ${widened(draft, `x[${x.at('row', 'k')}]`)} * ${widened(draft, `g[${g.at('k', 'column')}]`)};`,
    ...(epilogue === 'an activation' ? ['v *= 0.125;'] : []),
    has(draft, 0.5, 'a result that is not narrowed')
      ? `z[${result}] = ${value};`
      : `y[${result}] = ${narrowed(draft, value)};`,
  ];
  return {
    lines,
    integers: { rows, columns, depth },
    lengths: { x: rows * depth, g: depth * columns, y: rows * columns, z: rows * columns, w: columns, b: 0 },
    grid: [Math.ceil(columns / 8), Math.ceil(rows / 8), 1],
    block: [8, 8, 1],
  };
}
