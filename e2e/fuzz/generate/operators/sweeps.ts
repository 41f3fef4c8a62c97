// The ways in which a group of threads visits a run of elements.
import { STORED_TWICE, block, misses, narrowed, widened, type Draft } from './draft';

export type SweepForm = 'one each' | 'stride loop' | 'striped items' | 'blocked items' | 'packs' | 'vectors';

export interface Sweep {
  readonly form: SweepForm;
  /** The thread's place in its group, and the group's size. */
  readonly lane: string;
  readonly group: string;
  readonly count: string;
  /** How many elements a thread takes, where that is fixed. */
  readonly items: number;
  /** Where the run starts in the inputs and in the output, with a `+` after it, or nothing. */
  readonly from: string;
  readonly to: string;
  readonly hasTail: boolean;
}

/** Element `c`, which is item `k` of its thread where the items are fixed. */
export interface Visit {
  readonly x: string;
  readonly g: string;
  readonly store: (value: string) => string;
}

export type Body = (visit: Visit) => string[];

const FIELDS = ['x', 'y', 'z', 'w'];

function plainVisit(draft: Draft, { from, to }: Sweep): Visit {
  return {
    x: widened(draft, `x[${from}c]`),
    g: widened(draft, `g[${from}c]`),
    store: (value) => `y[${to}c] = ${narrowed(draft, value)};`,
  };
}

function strideLoop(draft: Draft, sweep: Sweep, body: Body): string[] {
  const { lane, group, count } = sweep;
  const lines = body(plainVisit(draft, sweep));
  const stores = lines.some((line) => line.includes('y['));
  // Two threads may store one value to one element, but not to a cell that is read again.
  const mayRepeat = !lines.some((line) => line.includes('cache['));
  const start = mayRepeat && misses(draft, 'the first element is left out') ? `${lane} + 1` : lane;
  const end = mayRepeat && misses(draft, 'the last element is left out') ? `${count} - 1` : count;
  let step = group;
  if (mayRepeat && misses(draft, 'the stride is too long')) step = `${group} + 1`;
  if (mayRepeat && misses(draft, stores ? STORED_TWICE : 'elements are summed twice')) step = `(${group} + 1) / 2`;
  return block(`for (int c = ${start}; c < ${end}; c += ${step})`, lines);
}

function items(draft: Draft, sweep: Sweep, body: Body): string[] {
  const { form, lane, group, count } = sweep;
  const index = form === 'striped items' ? `${lane} + k * ${group}` : `${lane} * ${sweep.items} + k`;
  const guarded = block(`if (c < ${count})`, body(plainVisit(draft, sweep)));
  return [
    '#pragma unroll',
    ...block(`for (int k = 0; k < ${sweep.items}; k++)`, [`const int c = ${index};`, ...guarded]),
  ];
}

function packed(draft: Draft, sweep: Sweep, body: Body): string[] {
  const { form, lane, group, count, from, to } = sweep;
  const width = draft.packWidth;
  const type = form === 'packs' ? 'Pack' : `real${width}`;
  const visit = (member: string, k: string) => [
    `const int c = p * ${width} + ${k};`,
    ...body({
      x: widened(draft, `xs.${member}`),
      g: widened(draft, `gs.${member}`),
      store: (value) => `ys.${member} = ${narrowed(draft, value)};`,
    }),
  ];
  const members =
    form === 'packs'
      ? ['#pragma unroll', ...block(`for (int k = 0; k < ${width}; k++)`, visit('v[k]', 'k'))]
      : FIELDS.slice(0, width).flatMap((field, k) => block('', visit(field, String(k))));
  const ifUsed = (name: string, line: string) => (members.some((each) => each.includes(`${name}.`)) ? [line] : []);
  const loop = block(`for (int p = ${lane}; p < ${count} / ${width}; p += ${group})`, [
    ...ifUsed('xs', `const ${type} xs = reinterpret_cast<const ${type}*>(${from}x)[p];`),
    ...ifUsed('gs', `const ${type} gs = *(const ${type}*)(${from}g + p * ${width});`),
    ...ifUsed('ys', `${type} ys;`),
    ...members,
    ...ifUsed('ys', `reinterpret_cast<${type}*>(${to}y)[p] = ys;`),
  ]);
  const lines = body(plainVisit(draft, sweep));
  const mayDrop = !lines.some((line) => line.includes('cache['));
  if (!sweep.hasTail || (mayDrop && misses(draft, 'the tail is left out', 0.1))) return loop;
  return [
    ...loop,
    ...block(`for (int c = ${count} / ${width} * ${width} + ${lane}; c < ${count}; c += ${group})`, lines),
  ];
}

export function sweepOver(draft: Draft, sweep: Sweep, body: Body): string[] {
  const { form, lane, count } = sweep;
  switch (form) {
    case 'one each':
      return block('', [`const int c = ${lane};`, ...block(`if (c < ${count})`, body(plainVisit(draft, sweep)))]);
    case 'stride loop':
      return strideLoop(draft, sweep, body);
    case 'striped items':
    case 'blocked items':
      return items(draft, sweep, body);
    case 'packs':
    case 'vectors':
      return packed(draft, sweep, body);
  }
}

export const isPacked = (form: SweepForm): boolean => form === 'packs' || form === 'vectors';

export const formsFor = ({ stored }: Draft): [SweepForm, ...SweepForm[]] => [
  'stride loop',
  'stride loop',
  'one each',
  'striped items',
  'blocked items',
  'packs',
  stored === 'real' ? 'vectors' : 'packs',
];
