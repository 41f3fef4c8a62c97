// Operators that reduce each row of a matrix, and mostly then map its elements.
import { GATHER, activation, block, choose, has, misses, mixing, widened, type Draft, type Operator } from './draft';
import { LOWEST, maximumOf, reduce, sumOf, type Reduced, type ReductionForm } from './reductions';
import { formsFor, isPacked, sweepOver, type Sweep } from './sweeps';

/** Which threads share a row. */
interface Owner extends Pick<Operator, 'block'> {
  readonly threads: number;
  readonly rowsInBlock: number;
  /** The thread's place among them, and their row's place in the block. */
  readonly lane: string;
  readonly place: string;
  readonly group: string;
  readonly reduction: ReductionForm;
}

function chooseOwner(draft: Draft): Owner {
  const { dice, lanes } = draft;
  const owner = choose(draft, 'a row to', 'a block', 'a block', 'a warp', 'a warp', 'part of a warp', 'a thread');
  if (owner === 'a block') {
    const reduction = choose(draft, 'reduction', 'shared tree', 'warps, then a loop', 'warps twice');
    const isUneven = reduction === 'shared tree' ? misses(draft, 'the tree is no power of two', 0.1) : dice.chance(0.2);
    const threads = lanes * (isUneven ? 3 : dice.pick(1, 2, 4));
    const group = dice.pick('blockDim.x', String(threads));
    return { threads, rowsInBlock: 1, lane: 'threadIdx.x', place: '0', group, reduction, block: [threads, 1, 1] };
  }
  const threads = { 'a warp': lanes, 'part of a warp': lanes / dice.pick(4, 2), 'a thread': 1 }[owner];
  const rowsInBlock = owner === 'a thread' ? dice.pick(4, 5) : (lanes * dice.pick(1, 2)) / threads;
  const common = { threads, rowsInBlock, group: String(threads) };
  if (owner === 'a thread')
    return { ...common, lane: '0', place: 'threadIdx.x', reduction: 'none', block: [rowsInBlock, 1, 1] };
  const reduction = choose(draft, 'reduction', 'butterfly', 'shuffles down');
  if (has(draft, 0.4, 'a block of two dimensions'))
    return { ...common, lane: 'threadIdx.x', place: 'threadIdx.y', reduction, block: [threads, rowsInBlock, 1] };
  const lane = dice.pick(`threadIdx.x % ${threads}`, `threadIdx.x & ${threads - 1}`);
  return { ...common, lane, place: `threadIdx.x / ${threads}`, reduction, block: [threads * rowsInBlock, 1, 1] };
}

/** What an operator does to a row, in terms of `v`, which is the value of element `c`. */
interface Steps {
  readonly reduce: (reduced: Reduced, update: readonly string[]) => string[];
  readonly map: (value: string) => string[];
  readonly perRow: (value: string) => string[];
}

const sum = (steps: Steps, name: string, term: string) => steps.reduce(sumOf(name), [`${name} += ${term};`]);

/** Leaves the row's maximum in `m`, and the sum of `exp(v - m)` in `s`. */
function exponentials(draft: Draft, steps: Steps): string[] {
  if (!has(draft, 0.5, 'a running maximum'))
    return [...steps.reduce(maximumOf('m'), ['m = fmax(m, v);']), ...sum(steps, 's', 'exp(v - m)')];
  const rescaled = misses(draft, 'the sum is not rescaled', 0.1) ? 's' : 's * exp(m - top)';
  const combine = ['const real top = fmax(m, m_other);', `s = ${rescaled} + s_other * exp(m_other - top);`, 'm = top;'];
  const update = draft.dice.pick(
    ['const real top = fmax(m, v);', 's = s * exp(m - top) + exp(v - top);', 'm = top;'],
    ['if (v > m) { s = s * exp(m - v) + 1.0; m = v; } else s += exp(v - m);'],
  );
  return steps.reduce({ identities: { m: LOWEST, s: '0.0' }, combine }, update);
}

function formula(draft: Draft, steps: Steps): string[] {
  const { map, perRow } = steps;
  const kinds = ['softmax', 'log-softmax', 'cross-entropy', 'layernorm', 'moments', 'rmsnorm', 'pooling'] as const;
  const statistic = (value: string) => (has(draft, 0.25, 'two outputs') ? perRow(value) : []);
  switch (choose(draft, 'formula', ...kinds)) {
    case 'softmax':
      return [...exponentials(draft, steps), ...map('exp(v - m) / s'), ...statistic('m')];
    case 'log-softmax':
      return [...exponentials(draft, steps), 'const real shift = m + log(s);', ...map('v - shift')];
    case 'cross-entropy':
      draft.traits.add(GATHER);
      return [
        ...exponentials(draft, steps),
        ...perRow(`m + log(s) - ${widened(draft, 'x[from + table[row] % columns]')}`),
      ];
    case 'layernorm':
      return [
        ...sum(steps, 's', 'v'),
        'const real mean = s / columns;',
        ...sum(steps, 'q', '(v - mean) * (v - mean)'),
        'const real scale = rsqrt(q / columns + 0.1);',
        ...map('(v - mean) * scale'),
        ...statistic('scale'),
      ];
    case 'moments': {
      const both = { identities: { s: '0.0', q: '0.0' }, combine: ['s += s_other;', 'q += q_other;'] };
      return [...steps.reduce(both, ['s += v;', 'q += v * v;']), ...map('(v - s / columns) / sqrt(q / columns + 0.1)')];
    }
    case 'rmsnorm':
      return [...sum(steps, 'q', 'v * v'), 'const real scale = rsqrt(q / columns + 0.1);', ...map('v * scale')];
    case 'pooling':
      return draft.dice.chance(0.5)
        ? [...steps.reduce(maximumOf('m'), ['m = fmax(m, v);']), ...perRow('m')]
        : [...sum(steps, 's', activation(draft, 'v')), ...perRow('s / columns')];
  }
}

/** The steps of one row. With a cache, only the first sweep reads the inputs. */
function rowBody(draft: Draft, owner: Owner, sweep: Sweep, columns: number): string[] {
  const hasItems = sweep.form === 'striped items' || sweep.form === 'blocked items';
  const cache = choose(draft, 'cache', 'none', 'none', 'shared memory', hasItems ? 'registers' : 'none');
  const cell = { none: undefined, registers: 'cache[k]', 'shared memory': `cache[${owner.place}][c]` }[cache];
  const other = '@';
  const before = draft.dice.chance(0.4) ? mixing(draft, 'c', 'row', other) : [];
  if (has(draft, 0.12, 'a mask by position')) before.push('if (c > row + 3) v = -20.0;');
  const after = mixing(draft, 'c', 'row', other);

  let sweeps = 0;
  function visiting(lines: (store: (value: string) => string) => string[]): string[] {
    const isCached = cell !== undefined && sweeps++ > 0;
    return sweepOver(draft, sweep, ({ x, g, store }) => {
      const reading = isCached
        ? [`real v = ${cell};`]
        : [`real v = ${x};`, ...before, ...(cell ? [`${cell} = v;`] : [])];
      return [...reading, ...lines(store)].map((line) => line.replace(other, g));
    });
  }
  const steps: Steps = {
    reduce: (reduced, update) => [
      ...Object.entries(reduced.identities).map(
        ([name, identity]) => `real ${name} = ${misses(draft, 'each thread starts from 0.25') ? '0.25' : identity};`,
      ),
      ...visiting(() => [...update]),
      ...reduce(draft, owner.reduction, owner.threads, reduced),
    ],
    map: (value) => visiting((store) => [`v = ${value};`, ...after, store('v')]),
    perRow: (value) => [`if (lane == 0) z[row] = ${value};`],
  };
  const declarations = {
    none: [],
    registers: [`real cache[${sweep.items}];`],
    'shared memory': [`__shared__ real cache[${owner.rowsInBlock}][${columns}];`],
  };
  return [...declarations[cache], ...formula(draft, steps)];
}

export function rowwise(draft: Draft): Operator {
  const { dice, packWidth } = draft;
  const owner = chooseOwner(draft);
  const { threads, rowsInBlock, group } = owner;
  const form = choose(draft, 'row', ...formsFor(draft));
  const items = form === 'one each' ? 1 : dice.pick(2, 4);
  const most = form === 'stride loop' || isPacked(form) ? 160 : threads * items;
  const unit = isPacked(form) ? packWidth : 1;
  const hasTail = dice.chance(0.5);
  const drawn = Math.min(dice.pick(1, 5, 24, 32, 37, 64, 70, 131, 160), most);
  const columns = hasTail ? drawn : Math.ceil(drawn / unit) * unit;
  const pitch = Math.ceil(columns / unit) * unit + (has(draft, 0.15, 'padded rows') ? 3 * unit : 0);

  // The lanes of a warp shuffle together, so they must all have a row or none.
  const rowsInWarp = threads === 1 ? 1 : Math.ceil(draft.lanes / threads);
  const loops = has(draft, 0.25, 'a loop over rows');
  const rows = has(draft, 0.03, 'empty arrays') ? 0 : rowsInWarp * (1 + dice.below(5));
  const needed = Math.ceil(rows / rowsInBlock);
  const isPartial = !loops && needed > 1 && misses(draft, 'the launch covers only a part', 0.08);
  const blocks = loops ? 2 : Math.max(1, needed - Number(isPartial));

  const step = pitch === columns ? 'columns' : 'pitch';
  const overlap = pitch > unit && misses(draft, 'the rows overlap', 0.08) ? ` - row * ${unit}` : '';
  const source = rows > 0 && has(draft, 0.06, GATHER) ? 'table[row] % rows' : 'row';
  const index = dice.pick('int', 'size_t', 'long long');
  const sweep = { form, lane: 'lane', group, count: 'columns', items, from: 'from + ', to: 'to + ', hasTail };
  const body = [
    `const ${index} from = (${index})(${source}) * ${step}${source === 'row' ? overlap : ''}, to = (${index})row * ${step};`,
    ...rowBody(draft, owner, sweep, columns),
  ];
  const first = rowsInBlock === 1 ? `blockIdx.x` : `blockIdx.x * ${rowsInBlock} + ${owner.place}`;
  const isExact = blocks * rowsInBlock <= rows && dice.chance(0.5);
  const lines = loops
    ? block(`for (int row = ${first}; row < rows; row += gridDim.x * ${rowsInBlock})`, body)
    : [`const int row = ${first};`, ...(isExact ? [] : ['if (row >= rows) return;']), ...body];
  const n = rows * pitch;
  return {
    lines: [`const int lane = ${owner.lane};`, ...lines],
    grid: [blocks, 1, 1],
    block: owner.block,
    integers: { rows, columns, pitch },
    lengths: { x: n, g: n, y: n, z: rows, w: columns, b: rows },
  };
}
