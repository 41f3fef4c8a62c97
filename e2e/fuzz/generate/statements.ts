import { condition, type Context } from './context';
import { call } from './expressions';
import { index, integer, tilesIn, window, writable } from './places';
import { INPUT_LENGTH, WINDOW, storageOf, type Phase, type Scope, type Storage } from './scope';
import type { Dice, Form, Node } from './tree';

/** Gives lines, or nothing where the form does not fit its surroundings. */
export type Statement = Form<(context: Context) => string[] | undefined>;

/** A value that loops can feed back without growing too fast. */
function damped({ dice, scope, operand }: Context): string {
  const damper = dice.pick('sin', 'tanh', '0.5 * ', '');
  return scope.loopDepth > 0 && damper ? `${damper}(${operand(0)})` : operand(0);
}

export function assignment(context: Context, target = writable(context.dice, context.scope)): string {
  const value = damped(context);
  const updates = [`= ${value}`, `+= ${value}`, `-= ${value}`, `= 0.5 * ${target} + ${value}`, `*= cos(${value})`];
  return `${target} ${context.dice.pick(`= ${value}`, `+= ${value}`, `/= 2.0 + cos(${value})`, ...updates)};`;
}

export function declare({ node, scope }: Context, kind: Storage['kind'], stem: string, writable = true): string {
  const text = scope.newName(stem);
  scope.storage.push({
    id: node.seed + scope.storage.filter(({ id }) => id === node.seed).length,
    kind,
    text,
    writable,
  });
  return text;
}

/** Any thread may make this store at any time, since the value follows from the place. */
export const commonStore = (index: string): string => `common[${index}] = w[1] * sin(x[${index}]);`;

/** Changes what threads may do with the tiles. */
export function enterPhases(scope: Scope, phases: readonly Phase[]): string[] {
  const changed = phases.some((phase, i) => phase !== scope.phases[i]);
  scope.phases = phases;
  return changed ? ['__syncthreads();'] : [];
}

/** The first row of an array of two, and a row that is chosen at run time. */
const rowsOf = (name: string, { seed }: Node, dice: Dice, scope: Scope): Storage[] =>
  ['0', index(dice, scope, 2)].map((row, i) => ({
    id: seed + i,
    kind: 'window',
    text: `${name}[${row}]`,
    writable: true,
  }));

const DECLARATIONS: Record<string, Statement> = {
  scalar: {
    weight: 8,
    operands: 1,
    write(context) {
      const value = context.operand(0);
      const isConstant = context.dice.chance(0.2);
      return [`${isConstant ? 'const ' : ''}real ${declare(context, 'scalar', 'v', !isConstant)} = ${value};`];
    },
  },
  array: {
    weight: 3,
    operands: 2,
    write(context) {
      const a = context.operand(0);
      const b = context.operand(1);
      const name = declare(context, 'window', 'arr');
      const declaration = `real ${name}[${WINDOW}]`;
      const filled = [`${declaration};`, `for (int e = 0; e < ${WINDOW}; e++) ${name}[e] = ${a} * (1.0 - 0.4 * e);`];
      return context.dice.pick(
        [`${declaration} = {${a}, ${b}};`],
        [`${declaration} = {${b}, 0.5, ${a}, ${b}};`],
        filled,
      );
    },
  },
  struct: {
    weight: 2,
    operands: 2,
    write(context) {
      const a = context.operand(0);
      const b = context.operand(1);
      const other = context.dice.prefer(storageOf(context.scope, 'struct'));
      return [`Body ${declare(context, 'struct', 'body')} = ${other?.text ?? `{${a}, 2, {${b}, 0.5}, {0.25, ${a}}}`};`];
    },
  },
  matrix: {
    weight: 1,
    operands: 2,
    write({ node, dice, scope, operand }) {
      const name = scope.newName('matrix');
      const line = `real ${name}[2][${WINDOW}] = {{${operand(0)}, 0.5}, {0.25, ${operand(1)}}};`;
      scope.storage.push(...rowsOf(name, node, dice, scope));
      return [line];
    },
  },
  pointers: {
    weight: 1,
    write({ node, dice, scope }) {
      const a = window(dice, scope, true);
      const b = window(dice, scope, true);
      const name = scope.newName('ps');
      if (a === undefined) return undefined;
      scope.storage.push(...rowsOf(name, node, dice, scope));
      return [`real* ${name}[2] = {${a}, ${b}};`];
    },
  },
  counters: {
    weight: 1,
    write({ node, dice, scope }) {
      const name = scope.newName('ms');
      const line = `${dice.pick('int', 'short', 'long')} ${name}[2] = {1, 6};`;
      const texts = [`${name}[0]`, `${name}[${index(dice, scope, 2)}]`];
      scope.counters.push(
        ...texts.map((text, i) => ({ id: node.seed + i, text, max: 7, uniform: false, writable: true })),
      );
      return [line];
    },
  },
  reference: {
    weight: 1,
    write(context) {
      const target = writable(context.dice, context.scope, true);
      return [`real& ${declare(context, 'scalar', 'ref')} = ${target};`];
    },
  },
  pointer: {
    weight: 2,
    operands: 2,
    write(context) {
      const { dice, scope } = context;
      const forWriting = dice.chance(0.7);
      const a = window(dice, scope, forWriting);
      const b = window(dice, scope, forWriting);
      const test = condition(context);
      const target = a === b ? a : dice.pick(a, a, `${test} ? ${a} : ${b}`);
      if (target === undefined) return undefined;
      return [`${forWriting ? '' : 'const '}real* ${declare(context, 'pointer', 'p', forWriting)} = ${target};`];
    },
  },
  counter: {
    weight: 2,
    operands: 1,
    write({ node, dice, scope, operand }) {
      const value = dice.pick(index(dice, scope, 8), `(int)(fabs(${operand(0)}) * 2.9 + 0.173) % 8`);
      const text = scope.newName('m');
      scope.counters.push({ id: node.seed, text, max: 7, uniform: false, writable: true });
      return [`int ${text} = ${value};`];
    },
  },
};

const UPDATES: Record<string, Statement> = {
  assign: { weight: 26, operands: 1, write: (context) => [assignment(context)] },
  // Long enough to be cut into segments.
  unrolled: {
    weight: 1,
    operands: 2,
    write({ node, dice, scope, operand }) {
      if (scope.loopDepth > 0 || scope.within !== 'kernel' || node.seed % 4 > 0) return undefined;
      const p = writable(dice, scope);
      const q = writable(dice, scope);
      const step = (k: number) =>
        `${p} = sin(0.5 * ${q} + w[${k}] * ${p}); ${q} = 0.5 * ${q} * cos(${p}) + x[lane + ${k}];`;
      return [`${p} += ${operand(0)};`, ...Array.from({ length: 24 }, (_, k) => step(k))];
    },
  },
  swap: {
    weight: 1,
    write({ dice, scope }) {
      const a = writable(dice, scope);
      const b = writable(dice, scope);
      return [`{ real held = ${a}; ${a} = ${b}; ${b} = held; }`];
    },
  },
  step: {
    weight: 3,
    write({ dice, scope }) {
      const m = dice.prefer(scope.counters.filter((each) => each.writable))?.text;
      const by = integer(dice, scope, 8).text;
      return m ? [dice.pick(`${m} = (${m} + 1) % 8;`, `${m} ^= ${by};`, `${m} = (${m} * 3 + ${by}) & 7;`)] : undefined;
    },
  },
  repoint: {
    weight: 2,
    write({ dice, scope }) {
      const pointer = dice.prefer(storageOf(scope, 'pointer'));
      if (!pointer) return undefined;
      // What was declared before the pointer outlives it.
      const older = { ...scope, storage: scope.storage.slice(0, scope.storage.indexOf(pointer)) };
      return [`${pointer.text} = ${window(dice, older, pointer.writable)};`];
    },
  },
  updateStruct: {
    weight: 2,
    operands: 1,
    write(context) {
      const { dice, scope } = context;
      const a = dice.prefer(storageOf(scope, 'struct'))?.text;
      const b = dice.prefer(storageOf(scope, 'struct'))?.text;
      const source = scope.within === 'kernel' ? `pairs[${index(dice, scope, INPUT_LENGTH / 2)}]` : `${b}.at`;
      const value = damped(context);
      return a ? [dice.pick(`${a} = ${b};`, `${a}.push(${value});`, `${a}.at = ${source} * ${value};`)] : undefined;
    },
  },
  call: {
    weight: 6,
    operands: 2,
    write(context) {
      const helper = context.dice.prefer(context.scope.helpers);
      const text = helper && call(helper, context);
      if (!text) return undefined;
      if (!helper.returnsValue) return [`${text};`];
      return [`real ${declare(context, 'scalar', 'v')} = ${text};`];
    },
  },
  output: {
    weight: 5,
    operands: 1,
    write({ dice, scope, operand }) {
      if (scope.within !== 'kernel') return undefined;
      const store = `out[tid + ${integer(dice, scope, WINDOW).text} * total] = ${operand(0)};`;
      const scatter = `atomicAdd(&sums[${index(dice, scope, 16)}], ${operand(0)});`;
      const own = `atomicAdd(&y[tid], ${operand(0)});`;
      return [dice.pick(own, store, store, scatter, scatter, commonStore(index(dice, scope, INPUT_LENGTH)))];
    },
  },
};

const COLLECTIVES: Record<string, Statement> = {
  barrier: {
    weight: 12,
    operands: 1,
    write(context) {
      const { dice, scope } = context;
      if (!scope.uniform || scope.tiles.length === 0) return undefined;
      const next = scope.phases.map((phase) => dice.pick<Phase>(phase, 'own', 'own', 'read', 'read', 'read', 'add'));
      return [...enterPhases(scope, next), assignment(context)];
    },
  },
  addToTile: {
    weight: 4,
    operands: 1,
    write({ dice, scope, operand }) {
      const element = dice.prefer(tilesIn(scope, 'add'))?.element(index(dice, scope, scope.threads));
      return element ? [`atomicAdd(&${element}, 0.125 * ${operand(0)});`] : undefined;
    },
  },
  storeAlike: {
    weight: 2,
    write({ dice, scope }) {
      const tile = dice.prefer(scope.tiles);
      if (!scope.uniform || !tile) return undefined;
      const [cell, factor] = [scope.threads, INPUT_LENGTH].map((bound) => integer(dice, scope, bound, true).text);
      const element = tile.element(cell ?? '0');
      const store = `${element} = ${dice.pick('sin(alike)', '0.5')} * x[${factor}];`;
      return ['__syncthreads();', `{ real alike = ${element}; __syncthreads(); ${store} }`, '__syncthreads();'];
    },
  },
  treeSum: {
    weight: 1,
    write({ dice, scope }) {
      const tile = dice.prefer(scope.tiles);
      if (!scope.uniform || !tile || scope.loopDepth > 0) return undefined;
      scope.phases = scope.tiles.map(() => 'read');
      return [
        '__syncthreads();',
        `for (int s = ${2 ** Math.floor(Math.log2(scope.threads))}; s > 0; s >>= 1) {`,
        `  if (lane < s && lane + s < ${scope.threads}) ${tile.element('lane')} += ${tile.element('lane + s')};`,
        '  __syncthreads();',
        '}',
      ];
    },
  },
  shuffle: {
    weight: 8,
    operands: 1,
    write(context) {
      const { dice, scope, operand } = context;
      if (!scope.uniform || !scope.shuffles) return undefined;
      const width = dice.pick(8, 16, ...(scope.threads % 32 === 0 ? [32, 32, 32] : []));
      const mode = dice.pick('', '_up', '_down', '_xor');
      const source = integer(dice, scope, width, mode !== '').text;
      const shuffle = (value: string, by: string) =>
        `__shfl${mode}_sync(0xffffffffu, ${value}, ${by}${width === 32 ? '' : `, ${width}`})`;
      const value = operand(0);
      const reduces = dice.chance(0.3);
      const name = declare(context, 'scalar', 'v');
      if (!reduces) return [`real ${name} = ${shuffle(value, source)};`];
      return [
        `real ${name} = 0.125 * ${value};`,
        `for (int s = ${width / 2}; s > 0; s /= 2) ${name} += ${shuffle(name, 's')};`,
      ];
    },
  },
};

export const SIMPLE_STATEMENTS: Readonly<Record<string, Statement>> = { ...DECLARATIONS, ...UPDATES, ...COLLECTIVES };
