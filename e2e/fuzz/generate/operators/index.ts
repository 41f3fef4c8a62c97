// Whole kernels of the kinds that a pullback is meant to raise, and near misses, which it may raise only if it is right.
import type { Kernel } from '../kernel';
import { isOutput, type RealParameter } from '../parameters';
import { createDice } from '../tree';
import { GATHER, IN_PLACE, NEAR_MISS, STORED_TWICE, block, choose, has, type Draft, type Operator } from './draft';
import { elementwise } from './elementwise';
import { nest } from './nests';
import { fragments, product } from './products';
import { rowwise } from './rows';
import { stencil } from './stencils';
import { tiled } from './tiles';

/** `table` holds numbers below this. */
const TABLE_RANGE = 16;

function parametersOf(draft: Draft, { lengths }: Operator, mentions: (name: string) => boolean): RealParameter[] {
  const { stored, traits } = draft;
  const spare = has(draft, 0.1, 'arrays that are longer than what is used') ? 5 : 0;
  const candidates = [
    { name: 'a', type: 'real', length: 1 },
    { name: 'x', type: `const ${stored}*`, length: lengths.x + spare },
    { name: 'g', type: `const ${stored}*`, length: lengths.g },
    { name: 'w', type: 'const real*', length: Math.max(lengths.w + spare, traits.has(GATHER) ? TABLE_RANGE : 0) },
    { name: 'b', type: 'const real*', length: lengths.b },
    { name: 'y', type: `${stored}*`, length: lengths.y + spare },
    { name: 'z', type: 'real*', length: lengths.z },
  ] as const;
  let end = 0;
  return candidates
    .filter(({ name }) => mentions(name))
    .map((each) => {
      const offset = end;
      // Each starts at a multiple of 16 bytes, and no two at the same.
      end += each.length + 2 - (each.length % 2);
      return { ...each, offset };
    });
}

/** The operator that a number stands for. */
export function operatorFor(number: number, lanes = 32, kind?: (draft: Draft) => Operator): Kernel {
  const dice = createDice(number);
  const traits = new Set<string>();
  const type = choose({ dice, traits }, 'type', 'double', 'float', 'float', '16 bits');
  const real = type === 'double' ? 'double' : 'float';
  const stored = type === '16 bits' ? 'narrow' : 'real';
  const draft: Draft = { dice, traits, stored, lanes, packWidth: { double: 2, float: 4, '16 bits': 8 }[type] };
  const write = dice.pick(
    elementwise,
    elementwise,
    rowwise,
    rowwise,
    rowwise,
    stencil,
    stencil,
    nest,
    nest,
    nest,
    tiled,
    fragments,
    product,
  );
  const operator = (kind ?? write)(draft);

  const mentions = (name: string) => new RegExp(`(?<![.\\w])${name}\\b`).test(operator.lines.join('\n'));
  const integers = [
    ...Object.entries(operator.integers).map(([name, value]) => ({ name, type: 'int', argument: String(value) })),
    { name: 'table', type: 'const int*', argument: 'table' },
  ]
    .filter(({ name }) => mentions(name))
    .map(({ name, type, argument }) => ({ declaration: `${type} ${name}`, argument }));
  const reals = parametersOf(draft, operator, mentions);
  const restrict = dice.chance(0.3) ? '* __restrict__' : '*';
  const parameters = [
    ...integers.map(({ declaration }) => declaration),
    ...reals.map(({ type, name }) => `${type.replace('*', restrict)} ${name}`),
  ];
  const lines = [
    ...(operator.preamble ?? []),
    ...(mentions('Pack') ? [`struct alignas(16) Pack { ${stored} v[${draft.packWidth}]; };`] : []),
    ...block(`__global__ void kernel(${parameters.join(', ')})`, operator.lines),
  ];
  if (!traits.has(NEAR_MISS)) traits.add('no near miss');
  return {
    source: lines.join('\n').replace(/\d\.\d+(e\d+)?/g, real === 'float' ? '$&f' : '$&'),
    real,
    narrow: dice.pick('__half', '__nv_bfloat16'),
    hasRoundInputs: dice.chance(0.15),
    hasSparseShadows: dice.chance(0.2),
    aliasing: undefined,
    features: [],
    traits: [...traits],
    neverScatters: !traits.has(GATHER),
    isTemplate: false,
    isDeviceFunction: false,
    storesAlike: traits.has(`${NEAR_MISS}, ${STORED_TWICE}`),
    grid: operator.grid,
    block: operator.block,
    sharedLength: 0,
    integers,
    reals,
    wrt: reals
      .filter((each) => (!isOutput(each) || traits.has(IN_PLACE)) && (each.name === 'x' || dice.chance(0.85)))
      .map(({ name }) => name),
    of: reals.filter(isOutput).map(({ name }) => name),
  };
}
