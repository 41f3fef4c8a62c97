import {
  aliasingIn,
  chooseAliasedOutput,
  firstReads,
  sourceStorage,
  type AliasedOutput,
  type Aliasing,
} from './aliasing';
import { STATEMENTS, indent, writeStatements } from './control';
import { disguisesFor } from './disguise-functions';
import { HAZARD_STATEMENTS } from './hazards';
import { widenReads } from './hazards/narrow';
import { writeHelper } from './helpers';
import { LIBRARY } from './library';
import { isOutput, libraryOutputsFor, parametersFor, place, type RealParameter, type Unplaced } from './parameters';
import { elementOf } from './places';
import {
  MAX_STEPS,
  WINDOW,
  emptyScope,
  type Extent,
  type Helper,
  type Scope,
  type Storage,
  type Tile,
  type Traits,
} from './scope';
import { SHAPES } from './shapes';
import { SURFACE, canvasFor, type Canvas } from './surfaces';
import { TEXTURE, samplingFor, type Sampling } from './textures';
import { createDice, type Dice, type Program } from './tree';

/** A program written out, with how to differentiate and launch it. */
export interface Kernel {
  /** Defines `kernel` in terms of a type `real` and its vectors, such as `real3`, which it leaves open. */
  readonly source: string;
  /** It has HIP's functions and wavefronts, and not CUDA's warps. */
  readonly isHip?: boolean;
  readonly real: 'double' | 'float';
  /** What the source calls `narrow`. */
  readonly narrow: '__half' | '__nv_bfloat16';
  /** Many inputs are 0, or another multiple of a half. */
  readonly hasRoundInputs: boolean;
  /** Many seeds and tangents are 0. */
  readonly hasSparseShadows: boolean;
  readonly aliasing: Aliasing | undefined;
  /** How its texture is read, if it has one. */
  readonly sampling?: Sampling | undefined;
  readonly canvas?: Canvas | undefined;
  readonly features: readonly string[];
  /** What an operator is made of. */
  readonly traits?: readonly string[];
  /** It is known that no address depends on the data, so a raised pullback must always give the same bits. */
  readonly neverScatters?: boolean;
  /** `kernel` is a template over its parameters' type. */
  readonly isTemplate: boolean;
  /** `kernel` is a `__device__` function, which every thread calls. */
  readonly isDeviceFunction: boolean;
  /** Several threads replace one element by one value, or under a lock. An adjoint then reads it while they do, and no harm comes. */
  readonly storesAlike: boolean;
  readonly grid: Extent;
  readonly block: Extent;
  /** Elements of dynamic shared memory. */
  readonly sharedLength: number;
  /** The leading parameters, which hold no real numbers. */
  readonly integers: readonly { readonly declaration: string; readonly argument: string }[];
  readonly reals: readonly RealParameter[];
  readonly wrt: readonly string[];
  readonly of: readonly string[];
}

const volume = ([x, y, z]: Extent) => x * y * z;

function linearIndex(index: string, extent: string, [, y, z]: Extent): string {
  if (z > 1) return `${index}.x + ${extent}.x * (${index}.y + ${extent}.y * ${index}.z)`;
  return y > 1 ? `${index}.x + ${extent}.x * ${index}.y` : `${index}.x`;
}

function chooseLaunch(dice: Dice, shuffles: boolean, form?: string): { grid: Extent; block: Extent } {
  const wholeGroups: [Extent, ...Extent[]] = [
    [32, 1, 1],
    [64, 1, 1],
    [48, 1, 1],
    [16, 4, 1],
    [8, 2, 2],
  ];
  const ragged: Extent[] = [
    [1, 1, 1],
    [7, 1, 1],
    [33, 1, 1],
    [45, 1, 1],
    [5, 7, 1],
    [3, 4, 3],
  ];
  const any = dice.pick(...wholeGroups, ...(shuffles ? [] : ragged));
  const block = dice.pick(
    any,
    ...(SHAPES[form ?? '']?.blocks ?? []).filter((each) => !shuffles || volume(each) % 16 === 0),
  );
  const many: Extent[] = volume(block) <= 128 ? [[3, 1, 1]] : [];
  return { block, grid: dice.pick<Extent>([1, 1, 1], [2, 1, 1], [1, 2, 1], ...many) };
}

function kernelScope(
  dice: Dice,
  empty: Scope,
  aliased: AliasedOutput | undefined,
  threads: number,
  blocks: number,
): Scope {
  const always: Omit<Storage, 'id'>[] = [
    { kind: 'input', text: 'x', writable: false },
    { kind: 'scalar', text: 'v', writable: true },
    ...(aliased ? [sourceStorage(aliased)] : []),
  ];
  const sometimes: Omit<Storage, 'id'>[] = [
    { kind: 'scalar', text: 'a', writable: dice.chance(0.3) },
    { kind: 'scalar', text: `cells[tid].${dice.pick('u', 'v')}`, writable: true },
    { kind: 'input', text: 'w', writable: false },
    { kind: 'pairs', text: 'pairs', writable: false },
    { kind: 'strided', text: 'y', writable: true },
    { kind: 'window', text: `(rows + ${WINDOW} * tid)`, writable: true },
  ];
  const globals: Omit<Storage, 'id'>[] = [
    { kind: 'window', text: 'gains', writable: false },
    { kind: 'scalar', text: 'notes[tid]', writable: true },
  ];
  const chosen = [...always, ...sometimes.filter(() => dice.chance(0.4)), ...globals.filter(() => dice.chance(0.1))];
  return {
    ...empty,
    storage: chosen.map((each, id) => ({ ...each, id })),
    counters: [
      { id: 0, text: 'n', max: 6, uniform: true },
      { id: 1, text: 'block', max: blocks - 1, uniform: true },
      { id: 2, text: 'lane', max: threads - 1, uniform: false },
      { id: 3, text: 'tid', max: threads * blocks - 1, uniform: false },
      ...(dice.chance(0.2) ? [{ id: 4, text: 'marks[tid]', max: 7, uniform: false, writable: true }] : []),
    ],
    uniform: true,
    within: 'kernel',
    threads,
  };
}

/** Each tile, with the lines that declare and fill it before any thread can leave. */
function chooseTiles(dice: Dice, threads: number): (Tile & { readonly name: string; readonly setUp: string[] })[] {
  const tile = (name: string, declaration: string[], element = (index: string) => `${name}[${index}]`) => {
    const fill = `${element('lane')} = ${dice.pick('x[tid]', 'x[tid]', 'w[lane]', 'v * w[tid]', '0.0')};`;
    const filled = declaration.length > 0 || dice.chance(0.5);
    return { id: dice.roll(), name, element, setUp: [...declaration, ...(filled ? [fill] : [])] };
  };
  const fixed = tile('tile', [`__shared__ real tile[${threads}];`]);
  const second = tile('spare', [`__shared__ real spare[${threads}];`]);
  const dynamic = tile('pool', ['extern __shared__ real pool[];']);
  const global = tile('z', [], (index) => `z[block * ${threads} + (${index})]`);
  return dice.chance(0.55) ? [] : dice.pick([fixed], [fixed], [fixed, second], [dynamic], [global], [fixed, global]);
}

/** Makes most of what is still in scope count towards an output. */
function finalStore(scope: Scope, output: string): string {
  const terms = scope.storage
    .filter(({ id, kind, writable }) => writable && kind !== 'strided' && createDice(id).chance(0.8))
    .map((storage) => elementOf(storage, createDice(storage.id), scope));
  return `${output}[tid] = ${[...new Set(['v', ...terms])].join(' + ')};`;
}

const mentions = (lines: readonly string[], name: string) => new RegExp(`(?<![.\\w])${name}\\b`).test(lines.join('\n'));

/** Puts before `lines` those of the definitions that they need, so that a small program is short. */
const withNeeded = (definitions: readonly (readonly [name: string, lines: readonly string[]])[], lines: string[]) =>
  definitions.reduceRight(
    (text, [name, definition]) => (mentions(text, name) ? [...definition, ...text] : text),
    lines,
  );

function chooseShunned(dice: Dice): Set<string> {
  const share = dice.pick(0, 0, 0.3, 0.6);
  return new Set(
    Object.keys(STATEMENTS).filter((form) => dice.chance(share) && !(form in SHAPES || form in HAZARD_STATEMENTS)),
  );
}

/** `needed` names what must be active if the kernel has it. */
function chooseRoles(dice: Dice, reals: readonly Unplaced[], needed: readonly string[]): Pick<Kernel, 'wrt' | 'of'> {
  const names = (parameters: readonly Unplaced[]) => parameters.map(({ name }) => name);
  // All parameters are drawn for, so that a role survives the removal of another parameter.
  const draw = () => names(parametersFor(1)).filter((name) => dice.chance(0.7) || needed.includes(name));
  const inWrt = draw();
  const inOf = draw();
  // An array that is read back may be refused without a shadow, but must never be taken for a constant.
  const isCareful = dice.chance(0.97);
  const of = names(
    reals.filter((each) => isOutput(each) && ((each.readBack && isCareful) || inOf.includes(each.name))),
  );
  const wrt = names(
    reals.filter((each) => inWrt.includes(each.name) && (!isOutput(each) || (each.readBack && of.includes(each.name)))),
  );
  const picksField = dice.chance(0.3);
  const picked = wrt.map((name) => (name === 'pairs' && picksField ? 'pairs.u' : name));
  return {
    wrt: wrt.length > 0 ? picked : ['x'],
    of: of.length > 0 ? of : names(reals.filter(({ name }) => name === 'out' || name === 'target')),
  };
}

/** What a target rules out, so that its programs are not refused for that alone. */
export interface Limits {
  readonly onlyKernels?: boolean;
  readonly onlyFloat?: boolean;
}

export function writeKernel(program: Program, { onlyKernels, onlyFloat }: Limits = {}): Kernel {
  const dice = createDice(program.seed);
  const { hazards, needs = [] } = program;
  const real =
    dice.chance(0.15) || hazards.includes('narrow') || onlyFloat || needs.includes('floats') ? 'float' : 'double';
  const traits: Traits = { real, hazards, features: new Set() };
  const data = {
    narrow: dice.pick<Kernel['narrow']>('__half', '__nv_bfloat16'),
    hasRoundInputs: dice.chance(0.1) || hazards.includes('ties'),
    hasSparseShadows: dice.chance(0.3),
  };
  const helpers: [Helper, string[]][] = [];
  const signatures = () => helpers.map(([helper]) => helper);
  for (const node of program.helpers) helpers.push(writeHelper(node, signatures(), traits));

  const shuffles = dice.chance(hazards.includes('masks') ? 0.35 : 0.2) || needs.includes('whole warps');
  const launched = chooseLaunch(dice, shuffles, program.shape);
  const block: Extent = needs.includes('whole warps') && volume(launched.block) % 32 > 0 ? [32, 1, 1] : launched.block;
  const grid: Extent = needs.includes('several blocks') && volume(launched.grid) === 1 ? [2, 1, 1] : launched.grid;
  const threads = volume(block);
  const tiles = chooseTiles(dice, threads).filter(() => !program.shape || program.seed % 4 === 0);
  const aliased = chooseAliasedOutput(dice, shuffles || tiles.length > 0 || program.shape !== undefined);
  const result = aliased === 'target' ? 'target' : 'out';
  const scope: Scope = {
    ...kernelScope(dice, emptyScope(traits, signatures(), dice.chance(0.1)), aliased, threads, volume(grid)),
    tiles,
    phases: tiles.map(() => 'own'),
    shuffles,
    block,
    shunned: chooseShunned(dice),
  };
  const isGuarded = dice.chance(program.shape ? 0.1 : 0.3) && !shuffles && threads > 6;
  const guard = isGuarded ? ['if (tid >= total - n) return;'] : [];
  scope.attendance.isFull = !isGuarded;
  const body = withNeeded(
    [
      ['lane', [`const int lane = ${linearIndex('threadIdx', 'blockDim', block)};`]],
      ['block', [`const int block = ${linearIndex('blockIdx', 'gridDim', grid)};`]],
      ['tid', [`const int tid = block * ${block[0] === threads ? 'blockDim.x' : threads} + lane;`]],
      [
        'total',
        [
          `const int total = ${block[0] === threads && grid[1] === 1 ? 'gridDim.x * blockDim.x' : threads * volume(grid)};`,
        ],
      ],
      ['v', ['real v = x[tid];']],
      ...tiles.map(({ name, setUp }) => [name, setUp] as const),
    ],
    [
      ...(aliased ? firstReads(dice, aliased, scope) : []),
      ...guard,
      ...writeStatements(program.body, scope),
      finalStore(scope, result),
    ],
  );

  const integers = [
    { name: 'n', declaration: 'int n', argument: String(dice.pick(0, 1, 3, 4, 5, 6)) },
    {
      name: 'steps',
      declaration: 'int steps',
      argument: String(dice.pick(dice.below(3), 15, 32, 33, 45, 70, MAX_STEPS)),
    },
    { name: 'table', declaration: 'const int* table', argument: 'table' },
    { name: 'marks', declaration: 'int* marks', argument: 'marks' },
  ].filter(({ name }) => mentions(body, name));
  // A device function's by-value adjoints are per thread, and it cannot know the size of dynamic shared memory.
  const needsKernel = ['a', 'pool', TEXTURE.name, SURFACE, 'relay', 'peaks', 'block_maximum'].some((name) =>
    mentions(body, name),
  );
  const isDeviceFunction = dice.chance(program.shape ? 0.1 : 0.3) && !needsKernel && !onlyKernels;
  const isTemplate = dice.chance(0.1);
  const restrict = dice.chance(0.2) && !aliased ? '* __restrict__' : '*';
  // An input that is only ever subscripted can be narrow, which takes 16 bits through every way to accumulate.
  const narrowed = ['x', 'w'].filter(
    (name) => dice.chance(0.6) && hazards.includes('narrow') && !mentions(body, `${name}(?!\\[)`),
  );
  const image = { name: TEXTURE.name, type: 'IMAGE', length: TEXTURE.length } as const;
  const sampling = samplingFor(program.seed);
  const canvas = canvasFor(program.seed, threads, volume(grid));
  const extras = libraryOutputsFor(threads * volume(grid)).filter(({ name }) => mentions(body, name));
  // The shadows of globals come last.
  const candidates = [...parametersFor(threads * volume(grid)), image, ...extras]
    .toSorted((a, b) => Number(a.isGlobal ?? 0) - Number(b.isGlobal ?? 0))
    .map((each): Unplaced => (narrowed.includes(each.name) ? { ...each, type: 'const narrow*' } : each));
  const parameters = [
    ...integers.map(({ declaration }) => declaration),
    ...candidates
      .filter(({ name, isGlobal }) => !isGlobal && mentions(body, name))
      .map(({ type, name }) => `${type.replace('*', restrict).replace('real', isTemplate ? 'T' : 'real')} ${name}`),
  ];
  const prefix = `${isTemplate ? 'template <class T> ' : ''}${isDeviceFunction ? '__device__' : '__global__'}`;
  const lines = withNeeded(
    [
      ...Object.entries(LIBRARY),
      ...disguisesFor(real, data.narrow, sampling, canvas),
      ...helpers.map(([{ text }, definition]) => [text, definition] as const),
    ],
    [
      `${prefix} void kernel(${parameters.join(', ')}) {`,
      ...indent(body.map((line) => narrowed.reduce(widenReads, line))),
      '}',
    ],
  );
  const reals = candidates.filter(({ name, isGlobal }) => mentions(isGlobal ? lines : body, name));
  const sharedLength = mentions(body, 'pool') ? threads : 0;
  const needed = ['codes', 'tails', 'spoilt', ...(hazards.length > 0 ? [result] : [])];
  const roles = chooseRoles(
    dice,
    reals.filter((each) => !extras.includes(each)),
    aliased ? [...needed, 'source', aliased] : needed,
  );
  // Two inputs may be one array, and then so are their shadows.
  const areAlike = [roles.wrt, narrowed].every((names) => names.includes('x') === names.includes('w'));
  const aliases = { ...(dice.chance(0.3) && areAlike && { w: 'x' }), ...(aliased && { source: aliased }) };
  const source = lines.join('\n').replace(/\d\.\d+(e-?\d+)?/g, real === 'float' ? '$&f' : '$&');
  const aliasing = aliased && aliasingIn(source, aliased);
  const launch = { grid, block, sharedLength, integers, reals: place(reals, aliases), aliasing };
  const form = {
    isTemplate,
    isDeviceFunction,
    storesAlike: mentions(body, '(alike|peaks)'),
    features: [...traits.features],
  };
  const hasTexture = mentions(body, TEXTURE.name);
  const outputs = extras.map(({ name }) => name);
  const wrt = [...roles.wrt, ...(program.seed % 4 > 0 ? [...(hasTexture ? [TEXTURE.name] : []), ...outputs] : [])];
  const objects = { ...(hasTexture && { sampling }), ...(mentions(body, SURFACE) && { canvas }) };
  return { source, real, ...form, ...data, ...launch, wrt, of: [...roles.of, ...outputs], ...objects };
}
