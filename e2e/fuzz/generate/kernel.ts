import { STATEMENTS, indent, writeStatements } from './control';
import { contextOf } from './expressions';
import { REAL_PARAMETERS, isOutput, type RealParameter } from './parameters';
import { elementOf } from './places';
import { MAX_STEPS, WINDOW, type Helper, type HelperParameter, type Scope, type Storage, type Tile } from './scope';
import { createDice, type Dice, type Node, type Program } from './tree';

export type Extent = readonly [x: number, y: number, z: number];

/** A program written out, with how to differentiate and launch it. */
export interface Kernel {
  /** Defines `kernel` in terms of a type `real`, which it leaves open. */
  readonly source: string;
  /** `kernel` is a `__device__` function, which every thread calls. */
  readonly isDeviceFunction: boolean;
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

const TYPES = {
  Pair: [
    'struct Pair { real u, v; };',
    '__device__ inline Pair operator*(Pair p, real s) { return {p.v * s, p.u + s}; }',
  ],
  Body: [
    'struct Body {',
    '  real mass; int tag; Pair at; real history[2];',
    '  __device__ real energy() const { return 0.25 * tag * mass * sin(at.u); }',
    '  __device__ void push(real f) { history[tag & 1] = at.u; at.u = 0.5 * at.v + f * cos(mass); tag ^= 1; }',
    '};',
  ],
};

const HELPER_PARAMETERS: Record<HelperParameter, readonly [type: string, kind?: Storage['kind']]> = {
  value: ['real', 'scalar'],
  reference: ['real&', 'scalar'],
  window: ['real*', 'window'],
  'constant window': ['const real*', 'window'],
  struct: ['Body&', 'struct'],
  'struct copy': ['Body', 'struct'],
  'constant reference': ['const real&', 'scalar'],
  count: ['int'],
};

/** Names that a compiler might want for itself. */
const AWKWARD_NAMES = ['v1_b', 'v1_d', 'tape', 'result', 'trip', 'v1_1', 't'];

function emptyScope(helpers: readonly Helper[], awkward: boolean): Scope {
  const spare = awkward ? [...AWKWARD_NAMES] : [];
  let count = 0;
  return {
    storage: [],
    counters: [],
    helpers,
    tiles: [],
    phases: [],
    uniform: false,
    loopDepth: 0,
    within: 'function',
    threads: 1,
    shuffles: false,
    shunned: new Set(),
    newName: (stem) => (count > 1 ? spare.pop() : undefined) ?? `${stem}${count++}`,
  };
}

function writeHelper(node: Node, earlier: readonly Helper[]): [Helper, string[]] {
  const dice = createDice(node.seed);
  const extra = () =>
    dice.pick<HelperParameter>(
      'value',
      'reference',
      'reference',
      'window',
      'constant window',
      'struct',
      'struct copy',
      'constant reference',
      'count',
    );
  const parameters: HelperParameter[] = ['value', ...Array.from({ length: dice.below(4) }, extra)];
  const returnsValue = dice.chance(0.6) || !parameters.some((kind) => kind === 'reference' || kind === 'window');
  const scope: Scope = { ...emptyScope(earlier, false), within: returnsValue ? 'function' : 'procedure' };
  const declarations = parameters.map((parameter, id) => {
    const [type, kind] = HELPER_PARAMETERS[parameter];
    const text = scope.newName('q');
    if (kind) scope.storage.push({ id, text, kind, writable: !type.startsWith('const') });
    else scope.counters.push({ id, text, max: 7, uniform: false, writable: true });
    return `${type} ${text}`;
  });
  const text = `helper${earlier.length}`;
  const lines = writeStatements(node.bodies[0] ?? [], scope);
  if (returnsValue) lines.push(`return ${contextOf(node, scope).operand(0)};`);
  const header = `__device__ ${returnsValue ? 'real' : 'void'} ${text}(${declarations.join(', ')}) {`;
  return [{ id: node.seed, text, parameters, returnsValue }, [header, ...indent(lines), '}']];
}

const volume = ([x, y, z]: Extent) => x * y * z;

function linearIndex(index: string, extent: string, [, y, z]: Extent): string {
  if (z > 1) return `${index}.x + ${extent}.x * (${index}.y + ${extent}.y * ${index}.z)`;
  return y > 1 ? `${index}.x + ${extent}.x * ${index}.y` : `${index}.x`;
}

function chooseLaunch(dice: Dice, shuffles: boolean): { grid: Extent; block: Extent } {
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
  const block = dice.pick(...wholeGroups, ...(shuffles ? [] : ragged));
  return { block, grid: dice.pick<Extent>([1, 1, 1], [2, 1, 1], [3, 1, 1], [1, 2, 1]) };
}

function kernelScope(dice: Dice, helpers: readonly Helper[], threads: number, blocks: number): Scope {
  const always: Omit<Storage, 'id'>[] = [
    { kind: 'input', text: 'x', writable: false },
    { kind: 'scalar', text: 'v', writable: true },
  ];
  const sometimes: Omit<Storage, 'id'>[] = [
    { kind: 'scalar', text: 'a', writable: dice.chance(0.3) },
    { kind: 'scalar', text: `cells[tid].${dice.pick('u', 'v')}`, writable: true },
    { kind: 'input', text: 'w', writable: false },
    { kind: 'pairs', text: 'pairs', writable: false },
    { kind: 'strided', text: 'y', writable: true },
    { kind: 'window', text: `(rows + ${WINDOW} * tid)`, writable: true },
  ];
  return {
    ...emptyScope(helpers, dice.chance(0.1)),
    storage: [...always, ...sometimes.filter(() => dice.chance(0.4))].map((each, id) => ({ ...each, id })),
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
function finalStore(scope: Scope): string {
  const terms = scope.storage
    .filter(({ id, kind, writable }) => writable && kind !== 'strided' && createDice(id).chance(0.8))
    .map((storage) => elementOf(storage, createDice(storage.id), scope));
  return `out[tid] = ${[...new Set(['v', ...terms])].join(' + ')};`;
}

const mentions = (lines: readonly string[], name: string) => new RegExp(`(?<![.\\w])${name}\\b`).test(lines.join('\n'));

/** Puts before `lines` those of the definitions that they need, so that a small program is short. */
const withNeeded = (definitions: readonly (readonly [name: string, lines: string[]])[], lines: string[]) =>
  definitions.reduceRight(
    (text, [name, definition]) => (mentions(text, name) ? [...definition, ...text] : text),
    lines,
  );

function chooseShunned(dice: Dice): Set<string> {
  const share = dice.pick(0, 0, 0.3, 0.6);
  return new Set(Object.keys(STATEMENTS).filter(() => dice.chance(share)));
}

function chooseRoles(dice: Dice, reals: readonly RealParameter[]): Pick<Kernel, 'wrt' | 'of'> {
  const [inWrt, inOf] = [0.7, 0.7].map((share) => REAL_PARAMETERS.filter(() => dice.chance(share)));
  const names = (parameters: readonly RealParameter[]) => parameters.map(({ name }) => name);
  // An array that is read back may be refused without a shadow, but must never be taken for a constant.
  const isCareful = dice.chance(0.97);
  const of = names(reals.filter((each) => isOutput(each) && ((each.readBack && isCareful) || inOf?.includes(each))));
  const wrt = names(
    reals.filter((each) => inWrt?.includes(each) && (!isOutput(each) || (each.readBack && of.includes(each.name)))),
  );
  const picksField = dice.chance(0.3);
  const picked = wrt.map((name) => (name === 'pairs' && picksField ? 'pairs.u' : name));
  return { wrt: wrt.length > 0 ? picked : ['x'], of: of.length > 0 ? of : ['out'] };
}

export function writeKernel(program: Program): Kernel {
  const dice = createDice(program.seed);
  const helpers: [Helper, string[]][] = [];
  const signatures = () => helpers.map(([helper]) => helper);
  for (const node of program.helpers) helpers.push(writeHelper(node, signatures()));

  const shuffles = dice.chance(0.2);
  const { grid, block } = chooseLaunch(dice, shuffles);
  const threads = volume(block);
  const tiles = chooseTiles(dice, threads);
  const scope: Scope = {
    ...kernelScope(dice, signatures(), threads, volume(grid)),
    tiles,
    phases: tiles.map(() => 'own'),
    shuffles,
    shunned: chooseShunned(dice),
  };
  const guard = dice.chance(0.3) && !shuffles && threads > 6 ? ['if (tid >= total - n) return;'] : [];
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
    [...guard, ...writeStatements(program.body, scope), finalStore(scope)],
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
  const reals = REAL_PARAMETERS.filter(({ name }) => mentions(body, name));
  const parameters = [
    ...integers.map(({ declaration }) => declaration),
    ...reals.map(({ type, name }) => `${type} ${name}`),
  ];
  // A device function's by-value adjoints are per thread, and it cannot know the size of dynamic shared memory.
  const isDeviceFunction = dice.chance(0.3) && !mentions(body, 'a') && !mentions(body, 'pool');
  const lines = withNeeded(
    [...Object.entries(TYPES), ...helpers.map(([{ text }, definition]) => [text, definition] as const)],
    [`${isDeviceFunction ? '__device__' : '__global__'} void kernel(${parameters.join(', ')}) {`, ...indent(body), '}'],
  );
  const sharedLength = mentions(body, 'pool') ? threads : 0;
  const roles = chooseRoles(dice, reals);
  // Two inputs may be one array, and then so are their shadows.
  const aliases = dice.chance(0.3) && roles.wrt.includes('x') === roles.wrt.includes('w');
  const x = reals.find(({ name }) => name === 'x');
  const placed = reals.map((each) => (aliases && x && each.name === 'w' ? { ...x, name: 'w' } : each));
  return { source: lines.join('\n'), isDeviceFunction, grid, block, sharedLength, integers, reals: placed, ...roles };
}
