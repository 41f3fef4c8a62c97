// The expressions and statements that production libraries write, and where a program gets them.
import { at } from '@kerngrad/ir';
import type { Context, Expression } from './context';
import { formsOf, type Lines } from './disguise-functions';
import { withEigen } from './eigen';
import { positive } from './hazards/parts';
import { index, integer, window, writable } from './places';
import { INPUT_LENGTH, WINDOW } from './scope';
import { SHAPES } from './shapes';
import { isWholeBlock } from './shapes/parts';
import { declare, type Statement } from './statements';
import { createDice, type Need, type Node, type Program } from './tree';

/** The deepest that `recursive` goes. */
export const RECURSION_DEPTH = 3;

function noting<Written>(name: string, { scope }: Context, written: Written): Written {
  if (written) scope.features.add(`libraries: ${name}`);
  return written;
}

const below = ({ dice, scope }: Context, bound: number) => integer(dice, scope, bound).text;

const VALUES: Readonly<Record<string, (context: Context, a: string, b: string) => string>> = {
  'sign bits': ({ dice }, a) => dice.pick(`flipped(${a})`, `signless(${a})`),
  'exponent bits': (context) => `rescaled(${positive(context, 0)}, ${below(context, 3)})`,
  'bits in order': (context) => `larger(${positive(context, 0)}, ${positive(context, 1)})`,
  'bits in an array': (context, a, b) => `parked(${a}, ${b}, ${below(context, 2)})`,
  unions: (context, a, b) => `repacked(${a}, ${b}, ${below(context, WINDOW)})`,
  'PTX arithmetic': (context, a, b) =>
    context.dice.pick(
      `ptx_fma(${a}, 0.5, ${b})`,
      `ptx_div(${a}, ${positive(context, 1)})`,
      `ptx_sqrt(${positive(context, 0)})`,
      `ptx_max(${a}, ${b})`,
      `ptx_product_if(${a}, ${b}, ${below(context, 2)})`,
    ),
  'function pointers': (context, a) => `dispatched(${a}, ${below(context, 2)})`,
  'virtual calls': (context, a, b) => `overridden(${a}, ${b}, ${below(context, 2)})`,
  recursion: (context, a, b) => `recursive(${a}, ${b}, ${below(context, RECURSION_DEPTH)})`,
  'bit-fields and deduced classes': (context, a) => `Counted(real(${a}), ${below(context, 8)}).scaled()`,
};

const inKernel = (write: Statement['write']) => (context: Context) =>
  context.scope.within === 'kernel' ? write(context) : undefined;

const hasWholeWarps = ({ scope }: Context) => scope.shuffles && scope.threads % 32 === 0;

/** A new shared array with a number from each thread, which all may then read. */
function staged({ scope, operand }: Context, stem: string) {
  const cells = scope.newName(stem);
  const lines = [`__shared__ __align__(32) real ${cells}[${scope.threads}];`, `${cells}[lane] = sin(${operand(0)});`];
  return { cells, lines: [...lines, '__syncthreads();'] };
}

/** No adjoint takes these two, so only some programs have them. */
const SLOTS = 'slots from a counter';
const MAXIMA = 'maxima in global memory';
/** It stands only where every block is sure to come. */
const GRID = "the grid's barrier";
/** Its headers are slow to build, so few programs have it. */
const EIGEN = 'Eigen';

const STEPS: Readonly<Record<string, Statement['write']>> = {
  'wide copies': inKernel((context) => {
    const { dice, scope, operand } = context;
    const own = `rows + ${WINDOW} * tid`;
    const from = dice.pick(own, `x + ${WINDOW} * ${below(context, INPUT_LENGTH / WINDOW)}`);
    const value = operand(0);
    const name = declare(context, 'window', 'pack');
    const stored = [`${name}[${index(dice, scope, WINDOW)}] = sin(${value});`, `copy_words(${own}, ${name});`];
    return [`alignas(16) real ${name}[${WINDOW}];`, `copy_words(${name}, ${from});`, ...dice.pick([], stored)];
  }),
  'shuffles of words'(context) {
    if (!context.scope.uniform || !context.scope.shuffles) return undefined;
    const value = `shuffle_words(${context.operand(0)}, ${1 + context.dice.below(15)})`;
    return [`real ${declare(context, 'scalar', 'v')} = ${value};`];
  },
  'PTX loads and stores': inKernel((context) => [
    context.dice.pick(
      `${writable(context.dice, context.scope)} += ptx_load(w + ${below(context, INPUT_LENGTH)});`,
      `ptx_store(&y[tid], sin(${context.operand(0)}));`,
    ),
  ]),
  'cp.async'(context) {
    const { dice, scope } = context;
    if (!isWholeBlock(context)) return undefined;
    const cells = scope.newName('staged');
    return [
      `__shared__ real ${cells}[${scope.threads}];`,
      `ptx_copy(${cells} + lane, x + ${below(context, INPUT_LENGTH)});`,
      '__syncthreads();',
      `${writable(dice, scope, true)} *= cos(${cells}[${index(dice, scope, scope.threads)}]);`,
    ];
  },
  mma(context) {
    const { scope, operand } = context;
    if (!scope.uniform || !scope.shuffles || scope.threads % 32 > 0 || scope.real === 'float') return undefined;
    const factors = `sin(${operand(0)}), sin(${operand(1)})`;
    const left = declare(context, 'scalar', 'v');
    const right = declare(context, 'scalar', 'v');
    return [`real ${left} = v, ${right} = 0.5;`, `ptx_mma(${left}, ${right}, ${factors}, lane % 32);`];
  },
  ldmatrix(context) {
    if (!isWholeBlock(context) || !hasWholeWarps(context) || context.scope.real !== 'float') return undefined;
    const { cells, lines } = staged(context, 'matrix');
    return [...lines, `v *= cos(ptx_matrix(${cells} + lane / 32 * 32, lane % 32));`];
  },
  wmma(context) {
    if (!isWholeBlock(context) || !hasWholeWarps(context) || context.scope.real === 'float') return undefined;
    const { cells, lines } = staged(context, 'matrix');
    return [...lines, `v *= cos(warp_product(${cells}, x + 32 * block, lane % 32));`];
  },
  'maxima by a choice'(context) {
    if (!context.scope.uniform || !context.scope.shuffles) return undefined;
    const value = `larger_of_pair(${context.operand(0)}, ${1 + context.dice.below(15)})`;
    return [`real ${declare(context, 'scalar', 'v')} = ${value};`];
  },
  'atomic maxima'(context) {
    const { scope } = context;
    if (!isWholeBlock(context)) return undefined;
    const cells = scope.newName('tops');
    const value = `${positive(context, 0)} + 0.00137 * lane`;
    return [
      `__shared__ real ${cells}[${scope.threads}];`,
      `v *= cos(block_maximum(${cells}, lane, ${scope.threads}, ${value}));`,
    ];
  },
  'cuda::atomic_ref': inKernel((context) => [`add_by_reference(sums[${below(context, 16)}], ${context.operand(0)});`]),
  [SLOTS](context) {
    const { scope, operand } = context;
    if (!isWholeBlock(context)) return undefined;
    const queue = scope.newName('queue');
    const count = scope.newName('count');
    return [
      `__shared__ real ${queue}[${scope.threads}]; __shared__ int ${count};`,
      `if (lane == 0) ${count} = 0;`,
      '__syncthreads();',
      `if (x[lane] > -0.413) ${queue}[atomicAdd(&${count}, 1)] = sin(${operand(0)});`,
      '__syncthreads();',
      `for (int k = 0; k < ${count}; k++) v += 0.05 * cos(${queue}[k] * lane);`,
    ];
  },
  'arrays carved from one buffer'(context) {
    const { scope, operand } = context;
    if (!isWholeBlock(context)) return undefined;
    const cells = scope.newName('carved');
    const { threads } = scope;
    return [
      `__shared__ real ${cells}[${2 * threads}]; real* ${cells}_read = ${cells} + ${threads};`,
      `${cells}[lane] = 0; ${cells}_read[lane] = sin(${operand(0)});`,
      '__syncthreads();',
      `for (int k = 0; k < n; k++) atomicAdd(&${cells}[table[lane + k] % ${threads}], v * ${cells}_read[(lane + k) % ${threads}]);`,
      '__syncthreads();',
      `v = sin(${cells}[lane]);`,
    ];
  },
  destructors: inKernel((context) => [`Deferred ${context.scope.newName('later')}(v, ${context.operand(0)});`]),
  textures: inKernel((context) => {
    const { scope, operand } = context;
    return scope.real === 'float'
      ? [`v = 0.5 * v + sampled(image, ${operand(0)}, ${operand(1)}, ${below(context, 2)});`]
      : undefined;
  }),
  surfaces: inKernel((context) => {
    const { dice, scope, operand } = context;
    if (scope.real !== 'float') return undefined;
    const texel = () => `${below(context, WINDOW + 2)} - 1`;
    const read = (own = 'tid') => `read_canvas(canvas, ${own}, ${texel()}, ${dice.chance(0.5)})`;
    const write = `write_canvas(canvas, tid, ${texel()}, sin(${operand(0)}${dice.pick('', ` + ${read()}`)}));`;
    const neighbour = `tid - lane + (lane + 1) % ${scope.threads}`;
    const exchange = [write, '__syncthreads();', `v = 0.5 * v + ${read(neighbour)};`, '__syncthreads();'];
    return dice.pick(
      [write],
      [`v = 0.5 * v + ${read()};`],
      [write, `v *= cos(${read()});`],
      ...(isWholeBlock(context) ? [exchange] : []),
    );
  }),
  'mma in 16 bits'(context) {
    const { dice, scope, operand } = context;
    if (scope.within !== 'kernel' || !scope.uniform || !hasWholeWarps(context) || scope.real !== 'float')
      return undefined;
    const columns = `codes + ${128 * dice.below(4)}`;
    return [
      `v = 0.5 * v + sin(narrow_product(sin(${operand(0)}), sin(${operand(1)}), ${columns}, lane % 32, ${dice.pick(8, 16)}));`,
    ];
  },
  [MAXIMA]: inKernel((context) => {
    const { dice, scope } = context;
    const value = `${positive(context, 0)} + 0.00137 * tid + ${(dice.below(1000) / 1e5).toFixed(5)}`;
    const raise = dice.pick('raise_by_bits', 'raise_by_swaps');
    return scope.loopDepth === 0 ? [`${raise}(peaks + ${below(context, 16)}, ${value});`] : undefined;
  }),
  [GRID](context) {
    const { dice, operand } = context;
    const sync = 'cooperative_groups::this_grid().sync();';
    const other = `relay[(${dice.pick('total - 1 - tid', 'tid + 33', '7 * tid + table[tid]')}) % total]`;
    const round = [
      `relay[tid] ${dice.pick('=', '=', '*=')} sin(${operand(0)} + v);`,
      sync,
      `v = 0.5 * v + ${other};`,
      sync,
    ];
    const repeated = (count: string) => [`for (int round = 0; round < ${count}; round++) {`, ...round, '}'];
    return dice.pick(round, repeated('n'), repeated('steps'), ['if (x[n] > -0.213) {', ...round, '}']);
  },
  [EIGEN]: inKernel(withEigen),
  'pointers to arrays'(context) {
    const cells = window(context.dice, context.scope, true);
    if (!cells) return undefined;
    const name = context.scope.newName('halves');
    const element = () => `${name}[${below(context, 2)}][${below(context, 2)}]`;
    return [`real (*${name})[2] = (real (*)[2])${cells};`, `${element()} = sin(${element()} + ${context.operand(0)});`];
  },
};

/** No form is drawn with the others. `disguised` puts them in. */
export const DISGUISED_EXPRESSIONS = formsOf(VALUES, (name, write): Expression => ({
  weight: 0,
  write: (context) => noting(name, context, write(context, context.operand(0), context.operand(1))),
}));

export const DISGUISED_STATEMENTS = formsOf(STEPS, (name, write): Statement => ({
  weight: 0,
  write: (context) => noting(name, context, write(context)),
}));

/** By a program's number: the forms that it is sure to be offered, with what they need. Few programs would have that by chance. */
const FEATURED: readonly (readonly [forms: Lines, needs: readonly Need[]])[] = [
  [[SLOTS, MAXIMA], []],
  [['textures'], ['floats']],
  [['surfaces'], ['floats']],
  [['mma in 16 bits'], ['floats', 'whole warps']],
  [[GRID], ['several blocks']],
  [[], []],
  [[EIGEN], []],
  [[GRID, 'surfaces'], ['several blocks']],
];

export const hasAdjoint = (number: number): boolean => number % FEATURED.length > 0;

const mayReturn = (node: Node): boolean =>
  node.form === 'return' || node.form in SHAPES || node.bodies.flat().some(mayReturn);

/** The program, with disguises around some of its expressions and after some of its statements. */
export function disguised(program: Program, number: number): Program {
  const dice = createDice(~program.seed);
  const [featured, needs] = at(FEATURED, number % FEATURED.length);
  // A few forms in each program, so that a refusal of one does not hide the others.
  const some = (table: object) => Object.keys(table).filter(() => dice.chance(0.35));
  const values = some(VALUES);
  const common = some(STEPS).filter((name) => ![SLOTS, MAXIMA, GRID, EIGEN].includes(name));
  const steps = [...common, ...featured.filter((name) => name !== GRID)];
  const drawn = (forms: Lines, chance: number, operands: Node[]): Node[] => {
    const form = forms[dice.below(forms.length)];
    return form && dice.chance(chance) ? [{ form, seed: dice.roll(), operands, bodies: [] }] : [];
  };
  const wrapped = (node: Node) => drawn(values, 0.12, [node])[0] ?? node;
  const statements = (nodes: readonly Node[]) => nodes.flatMap((node) => [within(node), ...drawn(steps, 0.3, [])]);
  const within = (node: Node): Node => ({
    ...node,
    operands: node.operands.map(within).map(wrapped),
    bodies: node.bodies.map(statements),
  });
  const body = statements(program.body);
  for (const form of featured) {
    const end = body.findIndex(mayReturn);
    body.splice(dice.below((end < 0 ? body.length : end) + 1), 0, ...drawn([form], 1, []));
  }
  return { ...program, needs, helpers: program.helpers.map(within), body };
}
