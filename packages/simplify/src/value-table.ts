import type { Op, Operand, Value } from '@kerngrad/ir';
import { typeName } from '@kerngrad/ir';

function detailOf(op: Op): string {
  switch (op.kind) {
    case 'unary':
    case 'binary':
      return op.operator;
    case 'primitive':
      return `${op.name} ${op.spelling}`;
    case 'builtin':
      return op.variable + op.axis;
    case 'member':
      return op.field;
    case 'global':
      return op.name;
    case 'text':
      return op.literal;
    case 'call':
      return op.callee;
    default:
      return '';
  }
}

/** The repeatable operations that are in scope, by what they compute. */
export function createValueTable() {
  const ids = new Map<Operand, number>();
  const table = new Map<string, readonly Value[]>();
  const added: string[] = [];

  function operandKey(operand: Operand): string {
    if (operand.kind === 'constant')
      return `${Object.is(operand.value, -0) ? '-0' : operand.value}${typeName(operand.type)}`;
    if (!ids.has(operand)) ids.set(operand, ids.size);
    return `%${ids.get(operand)}`;
  }
  const resultKey = ({ type, active }: Value) =>
    `${typeName(type)}${type.kind === 'pointer' && type.volatile ? 'v' : ''}${active ? "'" : ''}`;

  return {
    /** The results of an earlier operation like `op`. If there is none, `op` is the one that later ones get. */
    findOrAdd(op: Op): readonly Value[] | undefined {
      const operands = op.operands.map(operandKey);
      if (op.kind === 'binary' && (op.operator === 'add' || op.operator === 'mul')) operands.sort();
      const key = `${op.kind} ${detailOf(op)} ${operands.join()} ${op.results.map(resultKey).join()}`;
      const found = table.get(key);
      if (!found) {
        table.set(key, op.results);
        added.push(key);
      }
      return found;
    },

    scoped<T>(work: () => T): T {
      const size = added.length;
      const outcome = work();
      for (const key of added.splice(size)) table.delete(key);
      return outcome;
    },
  };
}
