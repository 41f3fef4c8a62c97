import { isVolatile } from '@kerngrad/analysis';
import { at, sameOperand, sameType } from '@kerngrad/ir';
import type { Constant, Op, Operand, Value } from '@kerngrad/ir';

function detailOf(op: Op): string {
  switch (op.kind) {
    case 'unary':
    case 'binary':
      return op.operator;
    case 'primitive':
      return `${op.name} ${op.spelling} ${op.approximate === true}`;
    case 'intrinsic':
      return op.parameters ? op.name + JSON.stringify(op.parameters) : op.name;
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

const isCommutative = (op: Op) =>
  op.kind === 'binary' && (op.operator === 'add' || op.operator === 'mul' || op.operator === 'times');
const isSame = (a: Operand, b: Operand | undefined) =>
  a === b || (a.kind === 'constant' && b !== undefined && sameOperand(a, b));
const isAlike = (a: Value, b: Value) =>
  sameType(a.type, b.type) && isVolatile(a) === isVolatile(b) && !a.active === !b.active;

function takesTheSame({ operands }: Op, other: Op): boolean {
  if (operands.length !== 2) return operands.every((operand, i) => isSame(operand, other.operands[i]));
  const a = at(operands, 0);
  const b = at(operands, 1);
  return (
    (isSame(a, other.operands[0]) && isSame(b, other.operands[1])) ||
    (isSame(a, other.operands[1]) && isSame(b, other.operands[0]) && isCommutative(other))
  );
}

const computesTheSame = (a: Op, b: Op): boolean =>
  a.kind === b.kind &&
  a.operands.length === b.operands.length &&
  takesTheSame(a, b) &&
  detailOf(a) === detailOf(b) &&
  a.results.length === b.results.length &&
  a.results.every((result, i) => isAlike(result, at(b.results, i)));

interface Scope {
  isOpen: boolean;
}

/** A list of operations, latest first. */
interface Entry {
  readonly op: Op;
  readonly scope: Scope;
  readonly next: Entry | undefined;
}

/** The repeatable operations that are in scope. */
export function createValueTable() {
  const hashes = new Map<Value | Constant['value'] | string, number>();
  const lists = new Map<number, Entry>();
  let scope: Scope = { isOpen: true };

  function hashOf(part: Value | Constant['value'] | string): number {
    let hash = hashes.get(part);
    if (hash === undefined) hashes.set(part, (hash = Math.imul(hashes.size ** 2, 0x9e3779b1) >> 2));
    return hash;
  }

  /** Equal for the same operation on the same operands in any order, and seldom for others. */
  function digestOf(op: Op): number {
    let digest = hashOf(detailOf(op));
    for (const operand of op.operands) {
      if (operand.kind !== 'undefined') digest += hashOf(operand.kind === 'value' ? operand : operand.value);
    }
    return digest & 0x3fffffff;
  }

  return {
    /** The results of an earlier operation like `op`. If there is none, `op` is the one that later ones get. */
    findOrAdd(op: Op): readonly Value[] | undefined {
      const digest = digestOf(op);
      let next = lists.get(digest);
      while (next && !next.scope.isOpen) next = next.next;
      for (let entry = next; entry; entry = entry.next) if (computesTheSame(op, entry.op)) return entry.op.results;
      lists.set(digest, { op, scope, next });
      return undefined;
    },

    scoped<T>(work: () => T): T {
      const outer = scope;
      scope = { isOpen: true };
      const outcome = work();
      scope.isOpen = false;
      scope = outer;
      return outcome;
    },
  };
}
