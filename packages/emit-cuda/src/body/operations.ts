import {
  BOOL,
  VOID,
  at,
  callEffectOf,
  fieldOffsets,
  functionById,
  invariant,
  isBool,
  isConstant,
  isFloat,
  isSigned,
  nameOf,
  operandOf,
  pointerTo,
  resultOf,
  sameType,
  scalar,
  sizeOf,
  zeroOf,
  type Atomic,
  type Binary,
  type Call,
  type Intrinsic,
  type Member,
  type Op,
  type Operand,
  type SourceOperator,
  type Type,
} from '@kerngrad/ir';
import {
  addressOf,
  atom,
  call,
  cast,
  choose,
  first,
  infix,
  isOperator,
  load,
  logical,
  not,
  pointerType,
  prefix,
} from '../expressions';
import { isVolatile, type Expr } from '../syntax';
import { atomicFunction, isIdentity, mathFunction, voteFunction } from '../text/builtins';
import { asAssigned } from '../text/expression';
import { convertNumber, literal } from '../text/literals';
import { typeKey } from '../text/types';
import { functionOf, headerOf } from '../unit/headers';
import type { Scope } from '../unit/unit';
import { effectOf, isObservable } from './effects';
import { withLaunchTestNamed } from './launch-tests';
import { dim3, printLaunch } from './launch';

const OPERATORS: Readonly<Record<SourceOperator, string>> = {
  add: '+',
  sub: '-',
  mul: '*',
  div: '/',
  rem: '%',
  shl: '<<',
  shr: '>>',
  and: '&',
  or: '|',
  xor: '^',
  lt: '<',
  le: '<=',
  gt: '>',
  ge: '>=',
  eq: '==',
  ne: '!=',
};

/** `0 < n` reads better as `n > 0`. */
const MIRRORED: Partial<Record<SourceOperator, SourceOperator>> = { lt: 'gt', le: 'ge', gt: 'lt', ge: 'le' };

/** Values of an enumeration are held as its underlying integer, which every operator accepts. */
export const computedAs = (type: Type): Type => (type.kind === 'scalar' && type.enumeration ? scalar(type.name) : type);

/** Adds the cast that C++ needs where the IR sees one type: to or from an enumeration, or past a qualifier. */
export function coerce(value: Expr, type: Type): Expr {
  const from = value.type;
  if (from === type) return value;
  if (from.kind !== 'pointer' || type.kind !== 'pointer') {
    return typeKey(from) === typeKey(type) ? value : cast(value, type);
  }
  const keepsQualifiers = (type.readOnly || !from.readOnly) && (type.volatile || !from.volatile);

  return keepsQualifiers && typeKey(from.to) === typeKey(type.to) ? value : cast(value, type);
}

/** Turns operations into expressions, given the expression of each operand. */
export function createTranslator(expressionOf: (operand: Operand) => Expr, scope: Scope) {
  const { unit } = scope;

  /** A pointer to access memory through. It is volatile if the IR says so, and not const if it `writes`. */
  function access(operand: Operand, writes: boolean): Expr {
    const pointer = expressionOf(operand);
    const type = pointerType(pointer);
    const needsCast = (writes && type.readOnly) || isVolatile(operand) !== isVolatile(pointer);
    return needsCast
      ? cast(pointer, { ...type, readOnly: type.readOnly === true && !writes, volatile: isVolatile(operand) })
      : pointer;
  }

  function atomic(kind: Pick<Atomic, 'operation' | 'scope'>, [target, ...rest]: readonly Operand[]): Expr {
    invariant(target, 'an atomic operation has an address');
    const { to } = pointerType(target);
    const pointer = coerce(expressionOf(target), pointerTo(to));

    return call(scope.callable(atomicFunction(kind)), [pointer, ...rest.map(expressionOf)], to, true);
  }

  function binary(op: Binary): Expr {
    const left = expressionOf(operandOf(op));
    const right = expressionOf(operandOf(op, 1));
    const type = computedAs(resultOf(op).type);
    if (
      op.operator === 'scale' ||
      op.operator === 'times' ||
      op.operator === 'over' ||
      op.operator === 'strictly_over'
    ) {
      unit.use(op.operator);
      // Naming the type once is shorter than a cast on each operand.
      const operands = [left, right].map(asAssigned);
      const argument = operands[0] === left && operands[1] === right ? '' : `<${typeKey(type)}>`;
      return call(`kerngrad::${op.operator}${argument}`, operands, type);
    }
    if (isBool(left.type)) {
      if (op.operator === 'and') return withLaunchTestNamed(logical('&&', left, right), unit);
      if (op.operator === 'or') return logical('||', left, right);
      if (op.operator === 'xor') return infix('!=', left, right, BOOL);
    }
    const isNegation =
      isOperator(right, 'prefix', '-') && (isFloat(type) || (isSigned(type) && first(right).kind === 'atom'));
    if (isNegation && (op.operator === 'add' || op.operator === 'sub')) {
      return infix(op.operator === 'add' ? '-' : '+', left, first(right), type);
    }
    const mirrored = operandOf(op).kind === 'constant' ? MIRRORED[op.operator] : undefined;
    return mirrored ? infix(OPERATORS[mirrored], right, left, type) : infix(OPERATORS[op.operator], left, right, type);
  }

  function convert(value: Expr, type: Type): Expr {
    if (value.type.kind !== 'scalar' || type.kind !== 'scalar') return cast(value, type);
    if (!isBool(type) || sizeOf(value.type) < 4) return convertNumber(value, type);
    return infix('!=', value, literal(zeroOf(value.type), unit.use), BOOL);
  }

  function member(op: Member): Expr {
    const whole = expressionOf(operandOf(op));
    const outer = pointerType(whole);
    const struct = outer.to;
    invariant(struct.kind === 'struct', 'member of a non-struct');
    const index = struct.fields.findIndex(({ name }) => name === op.field);
    const field = at(struct.fields, index);
    const type = { ...outer, to: field.type };
    if (!field.hidden || unit.isMirrored(struct)) {
      return { kind: 'member', field: unit.fieldName(struct, field), type, operands: [whole] };
    }
    unit.use('field');
    const layout = `${unit.declare(field.type, '')}, ${at(fieldOffsets(struct), index)}, ${sizeOf(struct)}`;
    return addressOf(call(`kerngrad::field<${layout}>`, [load(whole)], field.type), pointerTo(field.type));
  }

  /** The call, less its `result` operand where the source's own function returns a struct. */
  function invocation(op: Call, outputs: readonly Expr[] = []): Expr {
    const callee = functionById(unit.module, op.callee);
    const operands = callee.params.flatMap(({ passing, value, axis }, i) => {
      if (axis) return axis === 'x' ? [dim3(op.operands.slice(i, i + 3).map(expressionOf))] : [];
      if (passing === 'result' && callee.spelling !== undefined) return [];
      const given = expressionOf(operandOf(op, i));
      const needsExactType = callee.spelling !== undefined && typeKey(given.type) !== typeKey(value.type);
      if (passing === 'copy') return [load(given)];
      // A source function may be overloaded on const, or be a template that deduces it.
      const argument = needsExactType ? cast(given, value.type) : coerce(given, value.type);
      return [passing === 'value' ? argument : load(argument)];
    });
    const type = op.results.length === 1 ? at(callee.body.yields, 0).type : VOID;
    const effect = outputs.length > 0 || isObservable(effectOf(op, unit.module));
    const given = callee.params.filter(({ passing }) => passing !== 'result' || callee.spelling === undefined);
    const parameters = [...given.map(({ value }) => value), ...callee.body.yields].map(nameOf);
    return {
      kind: 'call',
      callee: scope.callee(callee),
      operands: [...operands, ...outputs],
      type,
      effect,
      target: callee,
      parameters,
    };
  }

  function templateArguments({ parameters }: Intrinsic): string {
    const texts = parameters?.map((each) => (typeof each === 'number' ? String(each) : unit.declare(each, '')));
    return texts ? `<${texts.join(', ')}>` : '';
  }

  function translate(op: Op): Expr {
    if (op.kind === 'binary') return binary(op);
    const operands = () => op.operands.map(expressionOf);
    const type = computedAs(op.results[0]?.type ?? VOID);
    const predicates = () =>
      operands().map((each) => (each.kind === 'cast' && isBool(first(each).type) ? first(each) : each));
    const builtin = (name: string, given = operands()) => call(scope.callable(name), given, type, true);
    switch (op.kind) {
      case 'unary': {
        const value = expressionOf(operandOf(op));
        return op.operator === 'not' ? not(value) : prefix(op.operator === 'neg' ? '-' : '~', value);
      }
      case 'select': {
        const branch = (i: number) => coerce(expressionOf(operandOf(op, i)), type);
        return { ...choose(expressionOf(operandOf(op)), branch(1), branch(2)), type };
      }
      case 'convert':
        return convert(expressionOf(operandOf(op)), type);
      case 'primitive':
        if (op.support) unit.use(op.support);
        if (!isIdentity(op)) return call(scope.callable(mathFunction(op)), operands(), type, op.effect !== 'none');
        return sameType(operandOf(op).type, type)
          ? expressionOf(operandOf(op))
          : convert(expressionOf(operandOf(op)), type);
      case 'intrinsic':
        unit.use(headerOf(op.name));
        return call(
          scope.callable(functionOf(op.name) + templateArguments(op)),
          operands(),
          type,
          callEffectOf(op) !== 'none',
        );
      case 'text':
        return atom(op.literal, { ...pointerTo(scalar('char')), readOnly: true });
      case 'builtin':
        return atom(`${op.variable}.${op.axis}`, type);
      case 'global':
        return addressOf(atom(scope.callable(op.name), pointerType(resultOf(op)).to), type);
      case 'offset': {
        const base = expressionOf(operandOf(op));
        return { kind: 'offset', type: base.type, operands: [base, expressionOf(operandOf(op, 1))] };
      }
      case 'element': {
        const array = expressionOf(operandOf(op));
        const elementType = { ...pointerType(array), to: pointerType(resultOf(op)).to };
        const uncast = array.kind === 'cast' ? first(array) : undefined;
        if (uncast?.type.kind === 'pointer' && typeKey(uncast.type.to) === typeKey(elementType.to)) {
          return { kind: 'offset', type: uncast.type, operands: [uncast, expressionOf(operandOf(op, 1))] };
        }
        return { kind: 'element', type: elementType, operands: [array, expressionOf(operandOf(op, 1))] };
      }
      case 'member':
        return member(op);
      case 'load':
        return coerce(load(access(operandOf(op), false)), type);
      case 'atomic':
        return atomic(op, op.operands);
      case 'barrier':
        return builtin(
          op.scope === 'warp' ? '__syncwarp' : `__syncthreads${op.reduce ? `_${op.reduce}` : ''}`,
          predicates(),
        );
      case 'shuffle': {
        const shuffle = builtin(op.mode === 'index' ? '__shfl_sync' : `__shfl_${op.mode}_sync`);
        const isWholeWarp = op.operands.length === 4 && isConstant(operandOf(op, 3), 32);
        return isWholeWarp ? { ...shuffle, operands: shuffle.operands.slice(0, 3) } : shuffle;
      }
      case 'vote':
        return builtin(voteFunction(op), ['ballot', 'any', 'all'].includes(op.mode) ? predicates() : operands());
      case 'launch':
        return printLaunch(op, expressionOf, scope);
      case 'call':
        return op.results.length ? coerce(invocation(op), type) : invocation(op);
      default:
        throw new Error(`a ${op.kind} operation cannot be printed as CUDA; a pass that removes it is missing`);
    }
  }

  return { translate, access, atomic, invocation };
}
