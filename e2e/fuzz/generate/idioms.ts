// The shapes that real kernels have and that the compiler has fast paths for, with random contents.
import { condition, type Context } from './context';
import { writable } from './places';
import { INPUT_LENGTH, MAX_STEPS, nested, type Scope } from './scope';
import { declare, enterPhases, type Statement } from './statements';

/** A scope that also has a loop's counter, and elements that its body is likely to read. */
function withElements({ node, scope }: Context, counter: string, max: number, elements: readonly string[]): Scope {
  const inner = nested(scope, { uniform: false, loop: undefined, loopDepth: scope.loopDepth + 1 });
  inner.counters.push({ id: node.seed, text: counter, max, uniform: false });
  inner.storage.push(
    ...elements.map((text, i) => ({ id: node.seed + i, kind: 'scalar' as const, text, writable: false })),
  );
  return inner;
}

/** A loop whose iterations only add to a new variable. */
function sumOver(context: Context, header: string, inner: Scope, element: string, sum: string): string[] {
  const { dice, operand } = context;
  const skip = `if (${condition({ ...context, scope: inner, operand: (i) => operand(i, inner) })}) ${dice.pick('continue', 'break')};`;
  const term = `${sum} += 0.125 * sin(${element} * ${operand(0, inner)} + ${operand(1, inner)});`;
  return [`for (${header}) {`, ...(dice.chance(0.3) ? [`  ${skip}`] : []), `  ${term}`, '}'];
}

/** Declares the sum only after its loop is written, so that no term reads it. */
function summing(context: Context, loop: (sum: string) => string[]): string[] {
  const text = context.scope.newName('sum');
  const lines = [`real ${text} = 0.0;`, ...loop(text)];
  context.scope.storage.push({ id: context.node.seed, kind: 'scalar', text, writable: true });
  return lines;
}

export const IDIOMS: Readonly<Record<string, Statement>> = {
  allPairs: {
    weight: 3,
    operands: 2,
    write(context) {
      const { dice, scope } = context;
      if (scope.within !== 'kernel' || scope.loopDepth > 1) return undefined;
      const j = scope.newName('j');
      const element = dice.pick(
        `x[${j}]`,
        `x[${j}]`,
        `pairs[${j}].u`,
        `w[3 * ${j} + 1]`,
        `x[block * 8 + ${j}]`,
        `x[tid + ${j}]`,
      );
      const header = `int ${j} = ${dice.pick('0', '0', '0', 'n', 'lane % 3')}; ${j} < ${dice.pick('steps', 'steps', '64', 'lane')}; ${j}++`;
      const inner = withElements(context, j, MAX_STEPS, [element, `w[${j}]`]);
      return summing(context, (sum) => sumOver(context, header, inner, element, sum));
    },
  },
  tiled: {
    weight: 4,
    operands: 2,
    write(context) {
      const { dice, scope } = context;
      const tile = dice.prefer(scope.tiles);
      if (!tile || !scope.uniform || scope.loopDepth > 0) return undefined;
      const t = scope.newName('t');
      const j = scope.newName('j');
      const phases = (phase: 'own' | 'read') => scope.phases.map((each, i) => (scope.tiles[i] === tile ? phase : each));
      const before = enterPhases(scope, phases('own'));
      const source = `w[(${t} * ${scope.threads} + lane) % ${INPUT_LENGTH}]`;
      const fill = dice.pick(
        source,
        source,
        `lane < ${scope.threads} - n ? ${source} : 0.0`,
        `${source} * ${context.operand(1)}`,
      );
      const inner = { ...withElements(context, j, scope.threads, []), phases: phases('read') };
      const element = tile.element(
        dice.pick(j, j, `(lane + ${j}) % ${scope.threads}`, `lane / 4 * 4 + ${j} % (${scope.threads} - lane / 4 * 4)`),
      );
      return summing(context, (sum) => [
        ...before,
        `for (int ${t} = 0; ${t} < ${dice.pick('3', 'n')}; ${t}++) {`,
        `  ${tile.element('lane')} = ${fill};`,
        '  __syncthreads();',
        ...sumOver(context, `int ${j} = 0; ${j} < ${scope.threads}; ${j}++`, inner, element, sum).map(
          (line) => `  ${line}`,
        ),
        '  __syncthreads();',
        '}',
      ]);
    },
  },
  walk: {
    weight: 1,
    operands: 2,
    write(context) {
      const { scope } = context;
      if (scope.within !== 'kernel') return undefined;
      const p = scope.newName('p');
      const inner = withElements(context, 'n', 6, [`${p}[1]`]);
      const header = `const real* ${p} = x + lane; ${p} != x + lane + 2 * n; ${p} += 2`;
      return summing(context, (sum) => sumOver(context, header, inner, `*${p}`, sum));
    },
  },
  broadcast: {
    weight: 3,
    operands: 2,
    write(context) {
      const { dice, scope } = context;
      if (!scope.uniform || !scope.shuffles) return undefined;
      const joins = scope.newName('joins');
      const mask = scope.newName('mask');
      const shuffle = `__shfl_sync(${mask}, ${context.operand(1)}, __ffs(${mask}) - 1)`;
      return [
        `bool ${joins} = ${condition(context)};`,
        `unsigned ${mask} = __ballot_sync(0xffffffffu, ${joins});`,
        `if (${joins}) ${writable(dice, scope)} = ${shuffle};`,
      ];
    },
  },
  warpExchange: {
    weight: 2,
    operands: 1,
    write(context) {
      const { dice, scope } = context;
      if (!scope.uniform || !scope.shuffles) return undefined;
      const cells = scope.newName('lent');
      const value = context.operand(0);
      const partner = dice.pick('lane ^ 1', 'lane ^ 9', 'lane / 16 * 16');
      return [
        `__shared__ real ${cells}[${scope.threads}];`,
        `${cells}[lane] = ${value};`,
        '__syncwarp();',
        `real ${declare(context, 'scalar', 'v')} = sin(${cells}[${partner}]);`,
        '__syncwarp();',
      ];
    },
  },
  untilAllAgree: {
    weight: 1,
    operands: 1,
    write(context) {
      const { scope } = context;
      if (!scope.uniform || scope.tiles.length === 0) return undefined;
      const start = context.operand(0);
      const i = scope.newName('i');
      const name = declare(context, 'scalar', 'v');
      const test = `${i} < 5 && __syncthreads_or(fabs(${name}) > 0.213)`;
      return [`real ${name} = ${start};`, `for (int ${i} = 0; ${test}; ${i}++) ${name} *= 0.6 * cos(${name});`];
    },
  },
};
