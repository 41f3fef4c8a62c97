// Operators whose outputs read their neighbours, in one or two dimensions.
import { activation, block, choose, has, misses, narrowed, widened, type Draft, type Operator } from './draft';
import { staged } from './stages';

/** A neighbour, by its distance along the row and across the rows. Either may be an expression. */
type Offset = readonly [along: string, across: string];

const isInside = ([along, across]: Offset) =>
  `column + ${along} >= 0 && column + ${along} < columns && row + ${across} >= 0 && row + ${across} < rows`;

function locating(draft: Draft, rows: number, columns: number, body: readonly string[]) {
  const layout = choose(draft, 'stencil layout', 'two dimensions', 'two dimensions', 'a row to a block', 'flat');
  const [across, down] = draft.dice.pick([8, 4], [16, 2], [5, 3]);
  const forms: Record<typeof layout, Pick<Operator, 'lines' | 'grid' | 'block'>> = {
    'two dimensions': {
      lines: [
        'const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;',
        'if (row >= rows || column >= columns) return;',
        ...body,
      ],
      grid: [Math.ceil(columns / across), Math.ceil(rows / down), 1],
      block: [across, down, 1],
    },
    'a row to a block': {
      lines: [
        'const int row = blockIdx.x;',
        ...block('for (int column = threadIdx.x; column < columns; column += blockDim.x)', body),
      ],
      grid: [rows, 1, 1],
      block: [across, 1, 1],
    },
    flat: {
      lines: [
        'const int i = blockIdx.x * blockDim.x + threadIdx.x;',
        'if (i >= rows * columns) return;',
        'const int row = i / columns, column = i % columns;',
        ...body,
      ],
      grid: [Math.ceil((rows * columns) / 32), 1, 1],
      block: [32, 1, 1],
    },
  };
  return forms[layout];
}

export function stencil(draft: Draft): Operator {
  const { dice } = draft;
  if (dice.chance(0.3)) return staged(draft);
  const form = choose(draft, 'taps', 'written out', 'written out', 'a loop', 'a star');
  const reach = form === 'a star' ? 3 : dice.pick(1, 1, 2, 3);
  const reachAcross = form === 'a star' ? reach : dice.pick(0, 1, reach);
  const rows = 1 + dice.below(6) + (form === 'a star' ? 2 : 1) * reachAcross;
  const columns = dice.pick(2, 7, 12, 16, 33);
  const edge = choose(draft, 'edge', 'zeros', 'zeros', 'skipped', 'ghost cells', 'ghost cells', 'periodic', 'clamped');
  const margin = edge === 'ghost cells' ? reach : 0;
  const pitch = columns + (misses(draft, 'the rows run into each other', 0.1) ? margin : 2 * margin);

  function neighbour(offset: Offset): string {
    const [along, across] = offset;
    const moved = (name: string, by: string, count: string) =>
      ({
        zeros: `${name} + ${by}`,
        skipped: `${name} + ${by}`,
        'ghost cells': `${name} + ${by} + ${margin}`,
        periodic: `(${name} + ${by} + 3 * ${count}) % ${count}`,
        clamped: `min(max(${name} + ${by}, 0), ${count} - 1)`,
      })[edge];
    const value = widened(draft, `x[(${moved('row', across, 'rows')}) * pitch + ${moved('column', along, 'columns')}]`);
    return edge === 'zeros' ? `(${isInside(offset)} ? ${value} : real(0.0))` : value;
  }

  const within = (most: number) => String(dice.below(2 * most + 1) - most);
  const tap = (k: number) =>
    `v ${dice.pick('+=', '+=', '-=', '*=')} ${dice.pick('', '0.5 * ', `w[${k}] * `)}${neighbour([within(reach), within(reachAcross)])};`;
  const dilation = dice.pick(1, -1, reach);
  const window = 2 * Math.floor(reach / Math.abs(dilation)) + 1;
  const arms: Offset[] = [
    ['k', '0'],
    ['-k', '0'],
    ['0', 'k'],
    ['0', '-k'],
  ];
  const star = () =>
    block(`for (int k = 1; k <= ${reach}; k++)`, [`v += 0.2 * k * (${arms.map(neighbour).join(' + ')});`]);
  const taps =
    form === 'a star'
      ? star()
      : form === 'a loop'
        ? block('for (int k = 0; k < window; k++)', [
            `v += w[k] * ${neighbour([`${dilation} * (k - ${window >> 1})`, '0'])};`,
          ])
        : Array.from({ length: 1 + dice.below(6) }, (_, k) => tap(k));
  const compute = [
    `real v = ${neighbour(['0', '0'])};`,
    ...taps,
    ...(has(draft, form === 'a star' ? 0.9 : 0.4, 'two large inputs')
      ? [`v *= ${widened(draft, 'g[row * pitch + column]')};`]
      : []),
    ...(dice.chance(form === 'a star' ? 0.1 : 0.5) ? [`v = ${activation(draft, 'v')};`] : []),
    `y[row * pitch + column] = ${narrowed(draft, 'v')};`,
  ];
  const interior = `${isInside([`-${reach}`, `-${reachAcross}`])} && ${isInside([`${reach}`, `${reachAcross}`])}`;
  const body = edge === 'skipped' ? block(`if (${interior})`, compute) : compute;
  const length = (rows + 2 * margin) * pitch + margin;
  return {
    ...locating(draft, rows, columns, body),
    integers: { rows, columns, pitch, window },
    lengths: { x: length, g: length, y: length, z: 0, w: 7, b: 0 },
  };
}
