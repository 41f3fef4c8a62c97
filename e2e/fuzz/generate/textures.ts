// A texture, and the formula that the oracle is given in its place.
import { createDice } from './tree';

export const TEXTURE = { name: 'image', length: 40 } as const;

/** The size of each form, and how many of its axes are filtered. The axis after those counts layers. */
const FORMS = {
  tex1D: { size: [8, 0, 0], axes: 1 },
  tex2D: { size: [8, 5, 0], axes: 2 },
  tex3D: { size: [4, 5, 2], axes: 3 },
  tex1DLayered: { size: [8, 0, 2], axes: 1 },
  tex2DLayered: { size: [4, 5, 2], axes: 2 },
} as const;

export interface Sampling {
  readonly form: keyof typeof FORMS;
  readonly isLinear: boolean;
  readonly isNormalized: boolean;
  /** As CUDA numbers the modes: wrap, clamp, mirror and border. */
  readonly address: number;
}

export function samplingFor(seed: number): Sampling {
  const dice = createDice(seed + 7);
  const form = dice.pick<Sampling['form']>('tex1D', 'tex2D', 'tex2D', 'tex3D', 'tex3D', 'tex1DLayered', 'tex2DLayered');
  const isNormalized = dice.chance(0.5);
  const address = isNormalized ? dice.below(4) : dice.pick(1, 3);
  return { form, isLinear: dice.chance(0.8), isNormalized, address };
}

/** The index that `i` stands for among `n`, or -1 for the border. */
const ADDRESSED = [
  '(i % n + n) % n',
  'i < 0 ? 0 : i < n ? i : n - 1',
  '(i = (i % (2 * n) + 2 * n) % (2 * n)) < n ? i : 2 * n - 1 - i',
  'i >= 0 && i < n ? i : -1',
];

/**
 * The two bodies of `real sampled(IMAGE image, real p, real q, int layer)`, which reaches beyond every edge. The hardware
 * rounds the products of weights, so with several axes the coordinates are snapped to where those are exact.
 */
export function samplers({ form, isLinear, isNormalized, address }: Sampling): { plain: string; fetch: string } {
  const { size, axes } = FORMS[form];
  const isLayered = form.endsWith('Layered');
  const places = ['7.0 * sin(p) + 2.3137', '5.0 * sin(q) + 1.2713', '2.5 * sin(p - q) + 0.8171']
    .slice(0, axes)
    .map((place) => (isLinear && axes > 1 ? `snapped(${place}, ${axes === 2 ? 8 : 2})` : place));
  const start = `const real at[] = {${places.join(', ')}};`;
  const weight = 'exact + (rint(256 * oracle::value_of(exact)) / 256 - oracle::value_of(exact))';
  const plain = [
    start,
    `auto addressed = [](int i, int n) { return ${ADDRESSED[address]}; };`,
    `const int size[] = {${size.join(', ')}}; real sum = 0;`,
    `for (int corner = 0; corner < ${isLinear ? 2 ** axes : 1}; corner++) {`,
    `real share = 1; int index = ${isLayered ? 'layer' : 0}; bool is_border = false;`,
    `for (int axis = ${axes - 1}; axis >= 0; axis--) {`,
    `const real shifted = at[axis] - ${isLinear ? 0.5 : 0}, low = floor(shifted), exact = shifted - low;`,
    `const real weight = ${isLinear ? weight : 0};`,
    'const int is_upper = corner >> axis & 1, i = addressed(int(oracle::value_of(low)) + is_upper, size[axis]);',
    'share *= is_upper ? weight : 1 - weight; is_border |= i < 0; index = index * size[axis] + i; }',
    'if (!is_border) sum += share * image[index]; }',
    'return sum;',
  ];
  const coordinates = places.map((_, axis) => `at[${axis}]${isNormalized ? ` / ${size[axis]}` : ''}`);
  const given = ['image', ...coordinates, ...(isLayered ? ['layer'] : [])];
  return { plain: plain.join(' '), fetch: `${start} return ${form}<float>(${given.join(', ')});` };
}

/** What a launch passes for the texture, or for its shadow, whose texels are at `address`. */
export const textureArgument = ({ form, isLinear, isNormalized, address: mode }: Sampling, address: string): string =>
  `Image{${address}, {${FORMS[form].size.join(', ')}}, ${form.endsWith('Layered')}, ${mode}, ${isLinear}, ${isNormalized}}`;
