// The ways in which a group of threads combines a value of each, so that all end with the result.
import { block, misses, type Draft } from './draft';

export type ReductionForm =
  'none' | 'butterfly' | 'shuffles down' | 'shared tree' | 'warps, then a loop' | 'warps twice';

/** Variables that are reduced together. `combine` takes in those of another thread, whose names end in `_other`. */
export interface Reduced {
  readonly identities: Readonly<Record<string, string>>;
  readonly combine: readonly string[];
}

export const sumOf = (name: string): Reduced => ({
  identities: { [name]: '0.0' },
  combine: [`${name} += ${name}_other;`],
});

export const LOWEST = '-1.0e30';

export const maximumOf = (name: string): Reduced => ({
  identities: { [name]: LOWEST },
  combine: [`${name} = fmax(${name}, ${name}_other);`],
});

const forEach = ({ identities }: Reduced, line: (name: string, identity: string) => string) =>
  Object.entries(identities).map(([name, identity]) => line(name, identity));

const takeIn = (reduced: Reduced, other: (name: string) => string) => [
  ...forEach(reduced, (name) => `const real ${name}_other = ${other(name)};`),
  ...reduced.combine,
];

function shuffles(draft: Draft, reduced: Reduced, direction: 'xor' | 'down', width: number): string[] {
  const within = width < draft.lanes ? `, ${width}` : '';
  const step = (offset: string) =>
    takeIn(reduced, (name) => `__shfl_${direction}_sync(0xffffffffu, ${name}, ${offset}${within})`);
  const first = misses(draft, 'half of the lanes are left out') ? width / 4 : width / 2;
  const last = misses(draft, 'odd lanes are left out') ? 1 : 0;
  const isRising = direction === 'xor' && draft.dice.chance(0.3);
  const head = isRising ? `int o = ${last + 1}; o <= ${first}; o *= 2` : `int o = ${first}; o > ${last}; o >>= 1`;
  const again = misses(draft, 'a lane is counted twice') ? block('', step('1')) : [];
  return [...block(`for (${head})`, step('o')), ...again];
}

function sharedTree(draft: Draft, reduced: Reduced, threads: number): string[] {
  const half = draft.dice.pick('blockDim.x / 2', String(threads / 2));
  const last = misses(draft, 'the tree stops a level early') ? 1 : 0;
  const reach = misses(draft, 'the tree leaves a cell out') ? 'h - (h == 4)' : 'h';
  return [
    ...forEach(reduced, (name) => `__shared__ real ${name}_cells[${threads}];`),
    ...forEach(reduced, (name) => `${name}_cells[lane] = ${name};`),
    '__syncthreads();',
    ...block(`for (int h = ${half}; h > ${last}; h >>= 1)`, [
      ...block(`if (lane < ${reach})`, [
        ...forEach(reduced, (name) => `${name} = ${name}_cells[lane];`),
        ...takeIn(reduced, (name) => `${name}_cells[lane + h]`),
        ...forEach(reduced, (name) => `${name}_cells[lane] = ${name};`),
      ]),
      '__syncthreads();',
    ]),
    ...forEach(reduced, (name) => `${name} = ${name}_cells[0];`),
    '__syncthreads();',
  ];
}

function acrossWarps(draft: Draft, reduced: Reduced, shufflesTwice: boolean): string[] {
  const { lanes } = draft;
  const warps = misses(draft, 'the last warp is left out')
    ? `max(1u, blockDim.x / ${lanes} - 1)`
    : `blockDim.x / ${lanes}`;
  const second = shufflesTwice
    ? [
        ...forEach(
          reduced,
          (name, identity) =>
            `${name} = lane % ${lanes} < ${warps} ? ${name}_cells[lane % ${lanes}] : real(${identity});`,
        ),
        ...shuffles(draft, reduced, 'xor', lanes),
      ]
    : [
        ...forEach(reduced, (name, identity) => `${name} = ${identity};`),
        ...block(
          `for (int warp = 0; warp < ${warps}; warp++)`,
          takeIn(reduced, (name) => `${name}_cells[warp]`),
        ),
      ];
  return [
    ...forEach(reduced, (name) => `__shared__ real ${name}_cells[32];`),
    ...shuffles(draft, reduced, draft.dice.pick('xor', 'down'), lanes),
    ...forEach(reduced, (name) => `if (lane % ${lanes} == 0) ${name}_cells[lane / ${lanes}] = ${name};`),
    '__syncthreads();',
    ...second,
    '__syncthreads();',
  ];
}

export function reduce(draft: Draft, form: ReductionForm, threads: number, reduced: Reduced): string[] {
  switch (form) {
    case 'none':
      return [];
    case 'butterfly':
      return shuffles(draft, reduced, 'xor', threads);
    case 'shuffles down': {
      const lines = shuffles(draft, reduced, 'down', threads);
      const holder = misses(draft, 'the result is taken from the wrong lane') ? 1 : 0;
      return [
        ...lines,
        ...forEach(reduced, (name) => `${name} = __shfl_sync(0xffffffffu, ${name}, ${holder}, ${threads});`),
      ];
    }
    case 'shared tree':
      return sharedTree(draft, reduced, threads);
    case 'warps, then a loop':
    case 'warps twice':
      return acrossWarps(draft, reduced, form === 'warps twice');
  }
}
