import { condition, type Context } from './context';
import { DISGUISED_STATEMENTS } from './disguises';
import { contextOf } from './expressions';
import { HAZARD_STATEMENTS } from './hazards';
import { IDIOMS } from './idioms';
import { OBJECTS } from './objects';
import { fixed, integer, writable } from './places';
import { MAX_STEPS, WINDOW, nested, type Counter, type Scope } from './scope';
import { SHAPES } from './shapes';
import { SIMPLE_STATEMENTS, assignment, declare, enterPhases, type Statement } from './statements';
import type { Node } from './tree';

export const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

export const writeStatements = (nodes: readonly Node[], scope: Scope): string[] =>
  nodes
    .filter(({ form }) => !scope.shunned.has(form))
    .flatMap(
      (node) =>
        (STATEMENTS[node.form] ?? DISGUISED_STATEMENTS[node.form])?.write(contextOf(node, scope)) ?? [
          assignment(contextOf(node, scope)),
        ],
    );

/** One of a node's bodies, which leaves the tiles in the phases that it found them in. */
function body({ node, scope }: Context, index: number, inner: Scope): string[] {
  return indent([...writeStatements(node.bodies[index] ?? [], inner), ...enterPhases(inner, scope.phases)]);
}

/** Decides whether a construct is entered by all threads together, and so may hold collectives. */
const staysUniform = ({ dice, scope }: Context) =>
  dice.chance(0.6) && scope.uniform && (scope.shuffles || scope.tiles.length > 0);

function loopScope({ node, scope }: Context, uniform: boolean, counter: Omit<Counter, 'id' | 'uniform'>): Scope {
  const loop = { collective: uniform, phases: scope.phases };
  const counters = [...scope.counters, { ...counter, id: node.seed, uniform }];
  return nested(scope, { uniform, loop, counters, loopDepth: scope.loopDepth + 1 });
}

const LOOPS: Record<string, Statement> = {
  for: {
    weight: 10,
    bodies: 1,
    write(context) {
      const { dice, scope } = context;
      const uniform = staysUniform(context);
      const i = scope.newName('i');
      const count = 1 + dice.below(5);
      const short = dice.pick(fixed(count), integer(dice, scope, 7, uniform));
      const isLong = dice.chance(0.25) && scope.within === 'kernel' && scope.loopDepth === 0;
      const { text: end, max } = isLong ? dice.pick({ ...fixed(MAX_STEPS), text: 'steps' }, fixed(37)) : short;
      const upwards = `int ${i} = 0; ${i} < ${end}; ${i}++`;
      const header = dice.pick(
        upwards,
        upwards,
        `int ${i} = 1; ${i} <= ${end}; ${i} += 2`,
        `${dice.pick('long', 'short')} ${i} = 0; ${i} != ${end} && ${i} < ${max}; ++${i}`,
        `int ${i} = ${end} - 1; ${i} >= 0; --${i}`,
        `int ${i} = 1; ${i} <= ${end}; ${i} *= 2`,
      );
      const pragma = dice.chance(0.1) ? ['#pragma unroll'] : [];
      return [...pragma, `for (${header}) {`, ...body(context, 0, loopScope(context, uniform, { text: i, max })), '}'];
    },
  },
  while: {
    weight: 4,
    operands: 2,
    bodies: 1,
    write(context) {
      const { dice, scope } = context;
      const uniform = staysUniform(context);
      const i = scope.newName('i');
      const max = 2 + dice.below(4);
      const test = `(${condition(context, uniform)})`;
      const assigning = uniform ? test : `(${writable(dice, scope)} = sin(${context.operand(0)})) < 0.713`;
      const lines = body(context, 0, loopScope(context, uniform, { text: i, max }));
      scope.counters.push({ id: context.node.seed, text: i, max: max + 1, uniform });
      return dice.pick(
        [`int ${i} = 0;`, `while (${i} < ${max} && ${test}) {`, `  ${i}++;`, ...lines, '}'],
        [`int ${i} = 0;`, `while (${i}++ < ${max} && ${assigning}) {`, ...lines, '}'],
        [`int ${i} = 0;`, 'do {', ...lines, `} while (++${i} < ${max} && ${test});`],
        [`int ${i};`, `for (${i} = 0; ${i} < ${max}; ${i}++) {`, `  if (${test}) break;`, ...lines, '}'],
        [`int ${i} = 0;`, 'for (;;) {', `  if (++${i} > ${max}) break;`, ...lines, '}'],
      );
    },
  },
  gridStride: {
    weight: 2,
    operands: 1,
    bodies: 1,
    write(context) {
      const { node, scope, operand } = context;
      const tid = scope.counters.find(({ text }) => text === 'tid');
      if (!tid) return undefined;
      const i = scope.newName('i');
      const inner = loopScope(context, false, { text: i, max: WINDOW * (tid.max + 1) });
      inner.storage.push({ id: node.seed, kind: 'scalar', text: `y[${i}]`, writable: true });
      const lines = [...body(context, 0, inner), `  out[${i}] = ${operand(0, inner)};`];
      return [`for (int ${i} = tid; ${i} < 3 * total - n; ${i} += total) {`, ...lines, '}'];
    },
  },
};

const BRANCHES: Record<string, Statement> = {
  if: {
    weight: 10,
    operands: 2,
    bodies: 2,
    write(context) {
      const uniform = staysUniform(context);
      const test = condition(context, uniform);
      const twoSided = context.dice.chance(0.5);
      const side = (index: number) => body(context, index, nested(context.scope, { uniform }));
      return [`if (${test}) {`, ...side(0), ...(twoSided ? ['} else {', ...side(1)] : []), '}'];
    },
  },
  switch: {
    weight: 1,
    operands: 1,
    bodies: 2,
    write(context) {
      const { dice, scope } = context;
      const side = (index: number) => body(context, index, nested(scope, { uniform: false }));
      const end = () => (dice.chance(0.5) ? '} break;' : '}');
      const cases = ['case 0: {', ...side(0), end(), 'default: {', ...side(1), end(), `case 2: ${assignment(context)}`];
      return [`switch (${integer(dice, scope, 4).text}) {`, ...indent(cases), '}'];
    },
  },
  goto: {
    weight: 1,
    operands: 2,
    bodies: 1,
    write(context) {
      const label = context.scope.newName('past');
      const inner = nested(context.scope, { uniform: false });
      return [`if (${condition(context)}) goto ${label};`, '{', ...body(context, 0, inner), '}', `${label}:;`];
    },
  },
  lambda: {
    weight: 1,
    operands: 2,
    bodies: 1,
    write(context) {
      const { scope, operand } = context;
      const inner = nested(scope, { uniform: false, loop: undefined, within: 'function' });
      const name = scope.newName('f');
      const argument = operand(0);
      const header = `auto ${name} = [&](real ${declare({ ...context, scope: inner }, 'scalar', 'v')}) -> real {`;
      const lines = [header, ...body(context, 0, inner), `  return ${operand(1, inner)};`, '};'];
      return [...lines, `real ${declare(context, 'scalar', 'v')} = ${name}(${argument});`];
    },
  },
};

const EXITS: Record<string, Statement> = {
  leaveLoop: {
    weight: 7,
    operands: 2,
    write(context) {
      const { dice, scope } = context;
      if (!scope.loop || (scope.loop.collective && !scope.uniform)) return undefined;
      const exit = [...enterPhases(nested(scope), scope.loop.phases), dice.pick('break;', 'continue;')];
      return [`if (${condition(context, scope.loop.collective)}) { ${exit.join(' ')} }`];
    },
  },
  return: {
    weight: 3,
    operands: 2,
    write(context) {
      const { scope } = context;
      const together = scope.within === 'kernel' && scope.shuffles;
      if (together && !scope.uniform) return undefined;
      const test = condition(context, together);
      if (scope.within === 'kernel' && !together) scope.attendance.isFull = false;
      // A kernel's threads should mostly go on, or the rest of it is not tested.
      if (scope.within === 'kernel') return [`if (${together ? 'block % 2' : 'lane % 3'} == 1 && (${test})) return;`];
      return [`if (${test}) return${scope.within === 'function' ? ` ${context.operand(1)}` : ''};`];
    },
  },
};

export const STATEMENTS: Readonly<Record<string, Statement>> = {
  ...SIMPLE_STATEMENTS,
  ...OBJECTS,
  ...IDIOMS,
  ...SHAPES,
  ...HAZARD_STATEMENTS,
  ...LOOPS,
  ...BRANCHES,
  ...EXITS,
};
