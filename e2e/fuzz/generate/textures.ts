// A texture, and the formula that the oracle is given in its place.
import { createDice } from './tree';

export const TEXTURE = { name: 'image', width: 8, height: 5 } as const;

/** Only a line is filtered, since the hardware rounds the product of two weights. */
export interface Sampling {
  readonly isFlat: boolean;
  readonly isLinear: boolean;
  readonly isNormalized: boolean;
  /** As CUDA numbers the modes: wrap, clamp, mirror and border. */
  readonly address: number;
}

export function samplingFor(seed: number): Sampling {
  const dice = createDice(seed + 7);
  const isFlat = dice.chance(0.4);
  const isNormalized = dice.chance(0.5);
  const address = isNormalized ? dice.below(4) : dice.pick(1, 3);
  return { isFlat, isLinear: !isFlat && dice.chance(0.85), isNormalized, address };
}

/** The index that `i` stands for among `n`, or -1 for the border. */
const ADDRESSED = [
  '(i % n + n) % n',
  'i < 0 ? 0 : i < n ? i : n - 1',
  '(i = (i % (2 * n) + 2 * n) % (2 * n)) < n ? i : 2 * n - 1 - i',
  'i >= 0 && i < n ? i : -1',
];

/** The two bodies of `real sampled(IMAGE image, real p, real q)`, which reaches beyond both edges. */
export function samplers({ isFlat, isLinear, isNormalized, address }: Sampling): { plain: string; fetch: string } {
  const { width, height } = TEXTURE;
  const reach = isNormalized ? '1.7' : '7.0';
  const start = `p = ${reach} * sin(p) + 0.3137; q = ${reach} * sin(q) + 0.2713;`;
  const scaled = (name: string, size: number) => (isNormalized ? `${name} * ${size}` : name);
  const plain = [
    start,
    `auto addressed = [](int i, int n) { return ${ADDRESSED[address]}; };`,
    `const int row = ${isFlat ? `addressed(int(floor(${scaled('q', height)})), ${height})` : 0};`,
    `auto texel = [&](int i) { return (i = addressed(i, ${width})) < 0 || row < 0 ? real(0) : image[${width} * row + i]; };`,
    `const real at = ${scaled('p', width)} - ${isLinear ? 0.5 : 0}, low = floor(at);`,
    'const double exact = oracle::value_of(at - low);',
    `const real weight = ${isLinear ? 'at - low + (rint(256 * exact) / 256 - exact)' : 0};`,
    'return (1 - weight) * texel(int(low)) + weight * texel(int(low) + 1);',
  ];
  return {
    plain: plain.join(' '),
    fetch: `${start} return ${isFlat ? 'tex2D<float>(image, p, q)' : 'tex1D<float>(image, p)'};`,
  };
}

/** What a launch passes for the texture, or for its shadow, whose texels are at `address`. */
export const textureArgument = ({ isFlat, isLinear, isNormalized, address: mode }: Sampling, address: string): string =>
  `Image{${address}, ${TEXTURE.width}, ${isFlat ? TEXTURE.height : 0}, ${mode}, ${isLinear}, ${isNormalized}}`;
