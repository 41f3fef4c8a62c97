// Vector types, a class template and their operators.
import { index, writable } from './places';
import { INPUT_LENGTH, WINDOW, nested, storageOf } from './scope';
import { assignment, declare, type Statement } from './statements';

export const OBJECTS: Readonly<Record<string, Statement>> = {
  vector: {
    weight: 2,
    operands: 2,
    write(context) {
      const a = context.operand(0);
      const b = context.operand(1);
      const value = context.dice.pick(`make_real3(${a}, ${b}, 0.5)`, `{${b}, 0.25, ${a}}`);
      return [`real3 ${declare(context, 'vector', 'vec')} = ${value};`];
    },
  },
  updateVector: {
    weight: 2,
    operands: 1,
    write({ dice, scope, operand }) {
      const a = dice.prefer(storageOf(scope, 'vector'))?.text;
      const b = dice.prefer(storageOf(scope, 'vector'))?.text;
      const halved = `${a} = ${a} * 0.5;`;
      return a
        ? [dice.pick(`${a} = ${a} * 0.5 - ${b} * (0.5 * sin(${operand(0)}));`, `${a} += ${b}; ${halved}`)]
        : undefined;
    },
  },
  wideAccess: {
    weight: 2,
    operands: 1,
    write({ dice, scope, operand }) {
      if (scope.within !== 'kernel') return undefined;
      const own = `reinterpret_cast<real2*>(rows)[${WINDOW / 2} * tid + ${index(dice, scope, WINDOW / 2)}]`;
      const input = `reinterpret_cast<const real2*>(x)[${index(dice, scope, INPUT_LENGTH / 2)}]`;
      const use = dice.pick(
        `${writable(dice, scope)} += both.x * sin(both.y);`,
        `both.y = sin(${operand(0)}); ${own} = both;`,
      );
      return [`{ real2 both = ${dice.pick(input, input, own)}; ${use} }`];
    },
  },
  series: {
    weight: 1,
    operands: 2,
    write(context) {
      const args = `${context.operand(0)}, ${context.operand(1)}`;
      return [`Series<real, ${WINDOW}> ${declare(context, 'series', 'series')}(${args});`];
    },
  },
  updateSeries: {
    weight: 2,
    operands: 1,
    write(context) {
      const { node, dice, scope, operand } = context;
      const series = dice.prefer(storageOf(scope, 'series'))?.text;
      if (!series) return undefined;
      const inner = nested(scope, { loopDepth: scope.loopDepth + 1 });
      inner.storage.push({ id: node.seed, kind: 'scalar', text: 'each', writable: true });
      const update = assignment({ ...context, scope: inner, operand: (i) => operand(i, inner) }, 'each');
      return [
        dice.pick(
          `for (auto& each : ${series}) ${update}`,
          `${series}.map([&](real each) { ${update} return each; });`,
        ),
      ];
    },
  },
};
