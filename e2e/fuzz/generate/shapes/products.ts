import { ROWS, SQUARES, copyOf, enclosed, isWholeBlock, leaving, sometimes, term, together, type Shape } from './parts';

/** A matrix product through two tiles. Matrices have rows of 24, and `depth` need not be a whole number of tiles. */
const tiledProduct: Shape = {
  weight: 4,
  operands: 1,
  blocks: [...SQUARES, ...SQUARES, [8, 4, 1], [4, 16, 1]],
  write(context) {
    const { dice, scope } = context;
    const [columns, rows, layers] = scope.block;
    if (!isWholeBlock(context) || layers > 1 || rows === 1) return undefined;
    const isSquare = columns === rows && dice.chance(0.85);
    const deep = isSquare ? rows : dice.pick(columns, rows, 5);
    const padding = dice.pick(0, 0, 1);
    const right = dice.chance(0.25)
      ? (k: string, j: string) => `right[${j}][${k}]`
      : (k: string, j: string) => `right[${k}][${j}]`;
    const fillLeft = (i: string, k: string) =>
      `left[${i}][${k}] = ${copyOf(context, 'x', `(${i}) * 24 + base + ${k}`, `base + ${k} < depth`)};`;
    const fillRight = (k: string, j: string) =>
      `${right(k, j)} = ${copyOf(context, dice.pick('w', 'w', 'x'), `(base + ${k}) * 24 + block * 4 + ${j}`, `${j} < ${columns} - n % 3 && base + ${k} < depth`)};`;
    const fill = isSquare
      ? [fillLeft('ty', 'tx'), fillRight('ty', 'tx')]
      : [
          together(context, rows * deep, fillLeft(`cell / ${deep}`, `cell % ${deep}`)),
          together(context, deep * columns, fillRight(`cell / ${columns}`, `cell % ${columns}`)),
        ];
    const a = 'left[ty][k]';
    const b = right('k', 'tx');
    const side = Math.max(deep, columns);
    const product = dice.pick(`${a} * ${b}`, `${a} * ${b}`, `${a} * ${b}`, `(${a} - ${b}) * (${a} - ${b})`);
    const second = sometimes(context, 0.15, ` other += ${a} * ${right('k', `${columns - 1} - tx`)};`);
    const header = dice.pick(
      `int k = 0; k < ${deep}; k++`,
      `int k = 0; k < ${deep}; k++`,
      `int k = 0; k < ${deep}; k++`,
      `int k = ${deep - 1}; k >= 0; k--`,
      `int k = 0; k < ${deep}; k += 2`,
      `int k = 1; k < ${deep}; k++`,
      `int k = 0; k < min(${deep}, depth - base); k++`,
      `int k = 0; k <= tx && k < ${deep}; k++`,
    );
    const guard = dice.pick('', '', '', `if (tx < ${columns} - n % 3)`, 'if (v < 0.813)');
    return enclosed(context, [
      `__shared__ real left[${rows}][${deep + padding}], right[${side}][${side + padding}];`,
      `const int tx = threadIdx.x, ty = threadIdx.y, depth = ${dice.pick(String(deep), '16', '17 + n')};`,
      'real other = 0.0;',
      `for (int base = 0; base < depth; base += ${deep}) {`,
      ...fill,
      '__syncthreads();',
      `${guard} {`,
      sometimes(context, 0.4, '#pragma unroll'),
      `for (${header}) { acc += ${term(context, product, a, b)};${second} }`,
      '}',
      sometimes(context, 0.1, 'acc = sin(acc);'),
      '__syncthreads();',
      '}',
      leaving(context, 0.3, `tx >= ${columns} - n % 3 || ty > 5`),
      'acc += other;',
    ]);
  },
};

/** Products that read global memory directly: a row, a column or a gather for each thread. */
const directProduct: Shape = {
  weight: 2,
  operands: 1,
  blocks: [...ROWS, ...SQUARES],
  write(context) {
    const { dice, scope } = context;
    if (scope.within !== 'kernel' || scope.loopDepth > 0) return undefined;
    const [columns] = scope.block;
    const element = (array: string) =>
      `${array}[${dice.pick('k', `lane / ${columns} * 24 + k`, 'k * 24 + threadIdx.x', 'block * 24 + k', 'table[k]', 'tid + k', 'lane / 8 + k')}]`;
    const a = element('x');
    const b = element(dice.pick('w', 'x'));
    const end = dice.pick('24', '17 + n', '9 + lane % 5', 'n', '8 + lane / 32');
    return enclosed(context, [
      leaving(context, 0.3, dice.pick('tid >= total - n', 'lane % 3 == 1')),
      `for (int k = ${dice.pick('0', '0', 'lane % 2')}; k < ${end}; k++) acc += ${term(context, `${a} * ${b}`, a, b)};`,
    ]);
  },
};

export const PRODUCTS = { tiledProduct, directProduct };
