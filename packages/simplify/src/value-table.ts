import { isVolatile } from '@kerngrad/analysis';
import { at, sameOperand, sameType } from '@kerngrad/ir';
import type { Constant, Op, Operand, Value } from '@kerngrad/ir';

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

const isCommutative = (op: Op) => op.kind === 'binary' && (op.operator === 'add' || op.operator === 'mul');
const isSame = (a: Operand, b: Operand | undefined) =>
  a === b || (a.kind === 'constant' && b !== undefined && sameOperand(a, b));
const isAlike = (a: Value, b: Value) =>
  sameType(a.type, b.type) && isVolatile(a) === isVolatile(b) && !a.active === !b.active;

function computesTheSame(a: Op, b: Op): boolean {
  if (a.kind !== b.kind || detailOf(a) !== detailOf(b) || a.operands.length !== b.operands.length) return false;
  const takesTheSame =
    a.operands.every((operand, i) => isSame(operand, b.operands[i])) ||
    (isCommutative(a) && a.operands.every((operand, i) => isSame(operand, b.operands[1 - i])));
  return (
    takesTheSame &&
    a.results.length === b.results.length &&
    a.results.every((result, i) => isAlike(result, at(b.results, i)))
  );
}

/** The repeatable operations that are in scope, by what they compute. */
export function createValueTable() {
  const ids = new Map<Operand | Constant['value'] | string, number>();
  const table = new Map<number, Op[]>();
  const added: Op[][] = [];

  function idOf(key: Operand | Constant['value'] | string): number {
    let id = ids.get(key);
    if (id === undefined) ids.set(key, (id = ids.size + 1));
    return id;
  }

  /** It ignores the order of the operands, and stays a small integer. */
  function hashOf(op: Op): number {
    let hash = idOf(detailOf(op));
    for (const operand of op.operands) {
      const id = idOf(operand.kind === 'constant' ? operand.value : operand);
      hash = (hash + Math.imul(id, id + 0x9e3779b1)) & 0x3fffffff;
    }
    return hash;
  }

  return {
    /** The results of an earlier operation like `op`. If there is none, `op` is the one that later ones get. */
    findOrAdd(op: Op): readonly Value[] | undefined {
      const hash = hashOf(op);
      let bucket = table.get(hash);
      const found = bucket?.find((other) => computesTheSame(op, other));
      if (found) return found.results;
      if (bucket) bucket.push(op);
      else table.set(hash, (bucket = [op]));
      added.push(bucket);
      return undefined;
    },

    scoped<T>(work: () => T): T {
      const size = added.length;
      const outcome = work();
      while (added.length > size) added.pop()?.pop();
      return outcome;
    },
  };
}
