import { isVolatile } from '@kerngrad/analysis';
import { SerialMap, at, sameOperand, sameType } from '@kerngrad/ir';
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

/** Equal for the same operands in any order, and seldom for others. */
function digestOf(operands: readonly Operand[]): number {
  let digest = 0;
  for (let i = 0; i < operands.length; i++) {
    const operand = operands[i];
    if (operand?.kind === 'value') digest ^= operand.serial ?? 0;
  }
  return digest;
}

interface Scope {
  isOpen: boolean;
}

/** A list of operations, latest first. */
interface Entry {
  readonly op: Op;
  readonly digest: number;
  readonly scope: Scope;
  readonly length: number;
  readonly next: Entry | undefined;
}

type Key = Value | Constant['value'] | string;

/** The repeatable operations that are in scope. Each is listed under one operand, the one with the shortest list. */
export function createValueTable() {
  const underValues = new SerialMap<Value, Entry | undefined>();
  const underOthers = new Map<Key, Entry | undefined>();
  let scope: Scope = { isOpen: true };

  function setList(key: Key, entry: Entry | undefined): void {
    if (typeof key === 'object') underValues.set(key, entry);
    else underOthers.set(key, entry);
  }

  function listFor(key: Key): Entry | undefined {
    const latest = typeof key === 'object' ? underValues.get(key) : underOthers.get(key);
    let entry = latest;
    while (entry && !entry.scope.isOpen) entry = entry.next;
    if (entry !== latest) setList(key, entry);
    return entry;
  }

  function keyOf(op: Op, operand: Operand | undefined): Key {
    if (operand?.kind === 'value') return operand;
    return operand?.kind === 'constant' ? operand.value : detailOf(op);
  }

  return {
    /** The results of an earlier operation like `op`. If there is none, `op` is the one that later ones get. */
    findOrAdd(op: Op): readonly Value[] | undefined {
      const { operands } = op;
      const digest = digestOf(operands);
      let home: Key = '';
      let next: Entry | undefined;
      for (let i = 0; i === 0 || i < operands.length; i++) {
        const key = keyOf(op, operands[i]);
        const list = listFor(key);
        for (let entry = list; entry; entry = entry.next) {
          if (entry.digest === digest && computesTheSame(op, entry.op)) return entry.op.results;
        }
        if (i > 0 && (list?.length ?? 0) >= (next?.length ?? 0)) continue;
        home = key;
        next = list;
      }
      setList(home, { op, digest, scope, length: 1 + (next?.length ?? 0), next });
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
