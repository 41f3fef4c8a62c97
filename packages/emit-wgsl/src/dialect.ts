// How WGSL spells the operations that are left once pointers are gone.
import {
  addressOf,
  atom,
  call,
  commonExpression,
  computedAs,
  infix,
  load,
  type Dialect,
  type Expr,
} from '@kerngrad/codegen';
import type { Statement, Values } from '@kerngrad/codegen';
import {
  BIT_CAST,
  FLOAT,
  INT,
  UNSIGNED,
  VOID,
  arrayOf,
  at,
  constant,
  functionById,
  invariant,
  isFloat,
  nameOf,
  operandOf,
  pointerTo,
  resultOf,
  sameType,
  zeroOf,
} from '@kerngrad/ir';
import type { Atomic, Call, Func, Intrinsic, Module, Op, Operand, Primitive, Type } from '@kerngrad/ir';
import { isUniformLoad } from '@kerngrad/portable';
import { functionFor } from './functions';
import { PART_OF, isLaneCall } from './lanes';
import type { ArrayFunction } from './library';
import type { MemoryArray } from './memory';
import { createNumbers, type Apply } from './numbers';
import { typeText } from './text/types';

/** How one function's body refers to things outside it. */
export interface Scope {
  readonly module: Module;
  /** By their values. */
  readonly arrays: ReadonlyMap<Operand, MemoryArray>;
  /** Says that the body uses a name, which its variables must then not hide. */
  readonly mention: (name: string) => string;
  readonly nameOfHelper: (func: Func) => string;
  readonly functionOfArray: (kind: ArrayFunction, array: MemoryArray) => string;
}

const evaluate = (value: Expr): Statement => ({ kind: 'evaluate', value });

export function createDialect(scope: Scope, { expressionOf }: Values): Dialect {
  const apply: Apply = (callee, operands, type) => call(scope.mention(callee), operands, type);
  const perform = (callee: string, operands: readonly Expr[], type: Type = VOID) =>
    call(scope.mention(callee), operands, type, true);
  const { literal, convert, bitCast, binary, negate } = createNumbers(apply);
  const ordersBuffers = [...scope.arrays.values()].some(({ root, isExchanged }) => isExchanged && !root.alloc);

  /** The cell that an access is of, and its other operands. */
  function cellOf(op: Op) {
    const array = scope.arrays.get(operandOf(op));
    const whole = expressionOf(operandOf(op));
    // The arrays that roll unrolled code up again have plain addresses.
    if (!array) return { address: whole, values: op.operands.slice(1).map(expressionOf), array };
    const rest = op.operands.slice(1).map(expressionOf);
    const index = array.isScalar ? undefined : rest.pop();
    const address: Expr = index ? { kind: 'element', type: pointerTo(array.cell), operands: [whole, index] } : whole;
    return { address, index: index ?? atom('0', INT), values: rest, array };
  }

  function toWord(value: Expr, word: Type): Expr {
    if (isFloat(value.type) === isFloat(word)) return value;
    return value.kind === 'atom' && value.text === '0.0' ? literal(zeroOf(word)) : bitCast(value, word);
  }
  const fromWord = (held: Expr, type: Type) =>
    isFloat(held.type) === isFloat(type) ? { ...held, type } : bitCast(held, type);

  function atomic(op: Op, operation: Atomic['operation']): Expr {
    const { address, index, values, array } = cellOf(op);
    invariant(array?.word && index, 'an atomic access to a plain array');
    const { word, isWatched } = array;
    const { type } = at(values, 0);
    if (operation === 'add' && isFloat(type) && !isFloat(word))
      return perform(
        scope.functionOfArray(isWatched ? 'fetch_add' : 'add_to', array),
        [index, ...values],
        op.results[0]?.type,
      );
    const words = values.map((value) => toWord(value, word));
    if (operation === 'compare-exchange')
      return fromWord(perform(scope.functionOfArray('compare_exchange', array), [index, ...words], word), type);
    const builtin = `atomic${operation.replace(/^./, (letter) => letter.toUpperCase())}`;
    return op.results.length > 0
      ? fromWord(perform(builtin, [address, ...words], word), type)
      : perform(builtin, [address, ...words]);
  }

  function library(op: Primitive | Intrinsic, type: Type): Expr {
    if (isUniformLoad(op)) return perform('workgroupUniformLoad', [cellOf(op).address], type);
    const operands = op.operands.map(expressionOf);
    if (isLaneCall(op)) return perform(op.name, operands, type);
    if (op.name === 'all_finite') {
      const sizes = operands.map((each) => apply('abs', [each], FLOAT));
      return apply('all_finite', [sizes.reduce((sum, size) => infix('+', sum, size, FLOAT))], type);
    }
    if (op.name === PART_OF)
      return load({
        kind: 'element',
        type: pointerTo(type),
        operands: [addressOf(at(operands, 0), pointerTo(arrayOf(type, 4))), at(operands, 1)],
      });
    if (op.name === BIT_CAST) return bitCast(at(operands, 0), type);
    if (op.name === 'opaque')
      return sameType(type, FLOAT) ? apply('opaque', operands.slice(0, 1), type) : at(operands, 0);
    const callee = functionFor(op);
    invariant(callee, `${op.name} was not refused`);
    return apply(callee, operands, type);
  }

  function invocation(op: Call, outputs: readonly Expr[] = []): Expr {
    const target = functionById(scope.module, op.callee);
    const type = op.results.length === 1 ? computedAs(resultOf(op).type) : VOID;
    const operands = [...op.operands.map(expressionOf), ...outputs];
    const parameters = [...target.params.map(({ value }) => value), ...target.body.yields].map(nameOf);
    const callee = scope.mention(scope.nameOfHelper(target));
    return { kind: 'call', callee, operands, type, effect: outputs.length > 0, target, parameters };
  }

  function special(op: Op): Expr | undefined {
    const operand = (i: number) => expressionOf(operandOf(op, i));
    const type = computedAs(op.results[0]?.type ?? VOID);
    switch (op.kind) {
      case 'unary':
        return op.operator === 'neg' ? negate(operand(0)) : undefined;
      case 'binary': {
        const right = operandOf(op, 1);
        const count = () =>
          right.kind === 'constant' ? literal(constant(UNSIGNED, right.value)) : convert(operand(1), UNSIGNED);
        return binary(op.operator, operand(0), operand(1), count);
      }
      case 'convert':
        return convert(operand(0), type);
      case 'primitive':
      case 'intrinsic':
        return library(op, type);
      case 'builtin':
        return atom(`${scope.mention(op.variable)}.${op.axis}`, type);
      case 'load': {
        const { address, array } = cellOf(op);
        return array?.word ? fromWord(apply('atomicLoad', [address], array.word), type) : { ...load(address), type };
      }
      case 'atomic':
        return atomic(op, op.operation);
      case 'call':
        return invocation(op);
      default:
        return undefined;
    }
  }

  function statements(op: Op): Statement[] | undefined {
    if (op.kind === 'barrier')
      return [...(ordersBuffers && !op.isForSharedOnly ? ['storageBarrier'] : []), 'workgroupBarrier'].map((name) =>
        evaluate(perform(name, [])),
      );
    if (op.kind === 'accumulate' && op.sharing === 'atomic') return [evaluate(atomic(op, 'add'))];
    if (op.kind !== 'store' && op.kind !== 'accumulate') return undefined;
    const { address, values, array } = cellOf(op);
    if (array?.word) return [evaluate(perform('atomicStore', [address, toWord(at(values, 0), array.word)]))];
    return [{ kind: 'store', pointer: address, value: at(values, 0), adds: op.kind === 'accumulate' }];
  }

  return {
    literal,
    anyValue: (type) => (type.kind === 'opaque' ? apply(typeText(type), [], type) : literal(zeroOf(type))),
    expression(op) {
      const found = special(op) ?? commonExpression(op, expressionOf);
      invariant(found, `a ${op.kind} operation cannot be printed as WGSL`);
      return found;
    },
    statements,
    callWithOutputs: invocation,
    results() {
      throw new Error('several results go to pointers');
    },
  };
}
