// Products and attention through tiles in shared memory, with sums in a thread's own array.
import { block, choose, has, misses, narrowed, widened, type Draft, type Operator } from './draft';

const TILE = 4;

export function tiled(draft: Draft): Operator {
  const { dice } = draft;
  const items = dice.pick(1, 2, 3);
  const rows = dice.pick(4, 9);
  const columns = dice.pick(8, 12, 13);
  const depth = dice.pick(4, 8, 11);
  const wide = TILE * items;
  const rolled = has(draft, 0.6, 'loops that stay rolled') ? ['#pragma unroll 1'] : [];
  const each = (head: string, ...lines: string[]) => [...rolled, ...block(`for (int ${head})`, lines)];
  const overItems = (...lines: string[]) => each(`t = 0; t < ${items}; t++`, ...lines);
  const isFlat = has(draft, 0.5, 'a flat block');
  const item = choose(draft, 'items', 'blocked', 'striped') === 'blocked' ? `tx * ${items} + t` : `tx + ${TILE} * t`;
  const [pitch, step] = dice.pick([TILE, 1], [TILE + 1, 1], [1, TILE]);
  const left = (row: string, k: string) => `xs[${pitch} * (${row}) + ${step} * (${k})]`;
  const ofLeft = `${widened(draft, 'x[row * depth + start + tx]')}${misses(draft, "the copy depends on the thread's place") ? ' * (1 + tx * ty)' : ''}`;
  const copyLeft = misses(draft, 'a tile keeps stale cells')
    ? `if (row < rows && start + tx < depth) ${left('ty', 'tx')} = ${ofLeft};`
    : `${left('ty', 'tx')} ${misses(draft, 'a tile accumulates') ? '+=' : '='} row < rows && start + tx < depth ? ${ofLeft}${misses(draft, 'a tile has running sums') ? ' + 0.1 * sums[0]' : ''} : real(0.0);`;
  const copyRight = each(
    `e = ty * ${TILE} + tx; e < ${TILE * wide}; e += ${TILE * TILE}`,
    `const int k = start + e / ${wide}, column = blockIdx.x * ${wide} + e % ${wide};`,
    `gs[e] = k < depth && column < columns ? ${widened(draft, 'g[k * columns + column]')} : real(0.0);`,
  );
  const copy = [copyLeft, ...copyRight, '__syncthreads();'];

  const isOnline = has(draft, 0.3, 'a running maximum over tiles');
  const right = `gs[${misses(draft, 'a tile is read askew') ? `(k + 1) % ${TILE}` : 'k'} * ${wide} + ${item}]`;
  const kept = misses(draft, 'the sums mix')
    ? `sums[${items - 1} - t]`
    : misses(draft, 'the sums decay')
      ? '0.5 * sums[t]'
      : 'sums[t]';
  const online = [
    `const real score = ${left('ty', 'k')}, next = fmax(top, score), decay = exp(top - next), weight = exp(score - next);`,
    `total = total${misses(draft, 'a sum is not rescaled', 0.1) ? '' : ' * decay'} + weight;`,
    ...overItems(
      `sums[t] = ${kept}${misses(draft, 'an array is not rescaled', 0.1) ? '' : ' * decay'} + weight * ${right};`,
    ),
    'top = next;',
  ];
  const terms = misses(draft, "a tile's last term is left out") ? TILE - 1 : TILE;
  const use = [
    ...each(
      `k = 0; k < ${terms}${isOnline || dice.chance(0.3) ? ' && start + k < depth' : ''}; k++`,
      ...(isOnline ? online : overItems(`sums[t] = ${kept} + ${left('ty', 'k')} * ${right};`)),
    ),
    '__syncthreads();',
  ];
  const lines = [
    `__shared__ real xs[${TILE * (TILE + 1)}], gs[${TILE * wide}];`,
    isFlat
      ? `const int tx = threadIdx.x % ${TILE}, ty = threadIdx.x / ${TILE};`
      : 'const int tx = threadIdx.x, ty = threadIdx.y;',
    `const int row = blockIdx.y * ${TILE} + ty;`,
    `real sums[${items}] = {}, top = -INFINITY, total = 0.0;`,
    `${left('ty', 'tx')} = 0.25;`,
    ...overItems(`gs[ty * ${wide} + ${item}] = 0.5;`),
    '__syncthreads();',
    ...block(
      `for (int start = 0; start < depth; start += ${TILE})`,
      misses(draft, 'a tile is used one step late') ? [...use, ...copy] : [...copy, ...use],
    ),
    ...(misses(draft, 'the sums are swapped in place') ? overItems(`sums[t] = 2.0 * sums[${items - 1} - t];`) : []),
    ...overItems(
      `const int column = blockIdx.x * ${wide} + ${item};`,
      `if (row < rows && column < columns) y[row * columns + column] = ${narrowed(draft, isOnline ? 'sums[t] / total' : 'sums[t]')};`,
    ),
  ];
  return {
    lines,
    integers: { rows, columns, depth },
    lengths: { x: rows * depth, g: depth * columns, y: rows * columns, w: 0, b: 0, z: 0 },
    grid: [Math.ceil(columns / wide), Math.ceil(rows / TILE), 1],
    block: isFlat ? [TILE * TILE, 1, 1] : [TILE, TILE, 1],
  };
}
