import {
  addressOf,
  assign,
  atom,
  call,
  cast,
  coerce,
  commonExpression,
  effectOf,
  isObservable,
  load,
  logical,
  pointerType,
  read,
} from '@kerngrad/codegen';
import type { Dialect, Expr, Statement, Values, Variable } from '@kerngrad/codegen';
import {
  AXES,
  BOOL,
  FENCE,
  VOID,
  at,
  functionById,
  invariant,
  isDerivativeOperator,
  isInteger,
  lookup,
  nameOf,
  operandOf,
  pointee,
  pointerTo,
  refuse,
  resultOf,
  scalar,
  shownName,
  typeName,
  zeroOf,
} from '@kerngrad/ir';
import type { AtomicOperation, Builtin, Call, Func, Intrinsic, Module, Op, Primitive, Value } from '@kerngrad/ir';
import { isDynamicShared, isUniformLoad } from '@kerngrad/portable';
import { PER_THREAD } from './barriers';
import { atomicFor, formFor, functionFor } from './functions';
import { convert, literal } from './numbers';
import { opaqueName, type Types } from './types';

/** What a function's body refers to. */
export interface Scope {
  readonly module: Module;
  readonly types: Types;
  readonly nameOfHelper: (func: Func) => string;
  /** The parameter that gives each copy of the dynamic shared memory. */
  readonly sharedParameters: ReadonlyMap<Value, Variable>;
  /** Whether threads may pass data to one another through global memory. */
  readonly fencesGlobals: boolean;
}

const BUILTINS: Readonly<Record<Builtin['variable'], string>> = {
  threadIdx: 'get_local_id',
  blockIdx: 'get_group_id',
  blockDim: 'get_local_size',
  gridDim: 'get_num_groups',
};

/** These give an unsigned integer of their operand's size. */
const HAVE_OWN_TYPE = ['abs', 'popcount', 'clz'];

const evaluate = (value: Expr): Statement => ({ kind: 'evaluate', value });

export function openClDialect({ expressionOf, define }: Values, scope: Scope): Dialect {
  const { module, types } = scope;
  const fences = `CLK_LOCAL_MEM_FENCE${scope.fencesGlobals ? ' | CLK_GLOBAL_MEM_FENCE' : ''}`;
  const barrier = () => call('barrier', [atom(fences, VOID)], VOID, true);

  function atomic(op: Op, operation: AtomicOperation): Expr {
    const address = expressionOf(operandOf(op));
    const type = pointerType(address);
    const callee =
      atomicFor(operation, type) ??
      refuse(
        op.location,
        `OpenCL has no such atomic on this ${typeName(type.to)}`,
        'Use an integer, or a sum of floats, in global or shared memory.',
      );
    const operands = op.operands.slice(1).map(expressionOf);
    return call(callee, [coerce(address, { ...type, readOnly: false }), ...operands], type.to, true);
  }

  function bodiless(op: Primitive | Intrinsic): Expr {
    const operands = op.operands.map(expressionOf);
    if (op.kind === 'intrinsic' && op.name === 'opaque') return at(operands, 0);
    if (op.kind === 'intrinsic' && op.name === 'all_finite') {
      return operands.map((each) => call('isfinite', [each], BOOL)).reduce((all, each) => logical('&&', all, each));
    }
    if (op.name === FENCE) {
      refuse(
        op.location,
        `OpenCL has no '${shownName(op)}', since its blocks cannot pass data to one another`,
        'Split the kernel into two launches there, or use --target cuda.',
      );
    }
    const callee =
      functionFor(op) ??
      refuse(
        op.location,
        `OpenCL has no '${shownName(op)}'`,
        'Write it as a __device__ function of plain operations, or use --target cuda.',
      );
    const { type } = resultOf(op);
    const isRetyped = HAVE_OWN_TYPE.includes(callee) && isInteger(type);
    return isRetyped ? cast(call(callee, operands, VOID), type) : call(callee, operands, type, op.name === PER_THREAD);
  }

  function invocation(op: Call, outputs: readonly Expr[] = []): Expr {
    const callee = functionById(module, op.callee);
    return {
      kind: 'call',
      callee: scope.nameOfHelper(callee),
      operands: [...op.operands.map(expressionOf), ...outputs.map((each) => addressOf(each, pointerTo(each.type)))],
      type: op.results.length === 1 ? resultOf(op).type : VOID,
      effect: outputs.length > 0 || isObservable(effectOf(op, module)),
      target: callee,
      parameters: [...callee.params.map(({ value }) => value), ...callee.body.yields].map(nameOf),
    };
  }

  function expression(op: Op): Expr {
    const common = commonExpression(op, expressionOf);
    if (common) return common;
    const type = op.results[0]?.type ?? VOID;
    switch (op.kind) {
      case 'binary':
        invariant(isDerivativeOperator(op.operator), 'the other operators are common');
        return call(formFor(op.operator, type), op.operands.map(expressionOf), type);
      case 'convert': {
        const value = expressionOf(operandOf(op));
        const isCopy = operandOf(op).kind === 'value' && typeName(value.type) === typeName(type);
        return isCopy ? coerce(value, type) : convert(value, type);
      }
      case 'primitive':
      case 'intrinsic':
        return bodiless(op);
      case 'builtin':
        return cast(atom(`${BUILTINS[op.variable]}(${AXES.indexOf(op.axis)})`, scalar('unsigned long')), type);
      case 'member': {
        const whole = expressionOf(operandOf(op));
        const struct = pointerType(whole).to;
        invariant(struct.kind === 'struct', 'member of a non-struct');
        const field = types.fieldName(struct, op.field);
        return { kind: 'member', field, type: { ...pointerType(whole), to: pointee(resultOf(op)) }, operands: [whole] };
      }
      case 'atomic':
        return atomic(op, op.operation);
      case 'barrier':
        return barrier();
      case 'call':
        return invocation(op);
      default:
        return refuse(op.location, `OpenCL cannot express this ${op.kind}`, 'Use --target cuda.');
    }
  }

  function statements(op: Op): Statement[] | undefined {
    if (op.kind === 'accumulate' && op.sharing !== 'plain') return [evaluate(atomic(op, 'add'))];
    if (isDynamicShared(op)) {
      const start = read(lookup(scope.sharedParameters, resultOf(op)));
      return [assign(define(resultOf(op)), cast(start, resultOf(op).type))];
    }
    if (!isUniformLoad(op)) return undefined;
    const flag = expressionOf(operandOf(op));
    return [evaluate(barrier()), assign(define(resultOf(op)), load(flag)), evaluate(barrier())];
  }

  return {
    literal,
    anyValue: (type) => (type.kind === 'opaque' ? atom(`(${opaqueName(type)}){0}`, type) : literal(zeroOf(type))),
    expression,
    statements,
    callWithOutputs: invocation,
    results() {
      throw new Error('invariant broken: every helper with several results has outputs');
    },
  };
}
