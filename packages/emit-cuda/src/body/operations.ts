import {
  addressOf,
  asAssigned,
  atom,
  call,
  cast,
  coerce,
  commonExpression,
  computedAs,
  effectOf,
  first,
  infix,
  isObservable,
  load,
  pointerType,
  typeKey,
  type Expr,
  type ExpressionOf,
} from '@kerngrad/codegen';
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
  isDerivativeOperator,
  nameOf,
  operandOf,
  pointerTo,
  resultOf,
  sameItems,
  sameType,
  scalar,
  sizeOf,
  zeroOf,
  type Atomic,
  type Barrier,
  type Binary,
  type Call,
  type Intrinsic,
  type Member,
  type Op,
  type Operand,
  type Shuffle,
  type Type,
  type Vote,
} from '@kerngrad/ir';
import { atomicFunction, isIdentity, mathFunction } from '../text/builtins';
import { convertNumber, literal } from '../text/literals';
import { functionOf, headerOf } from '../unit/headers';
import type { Scope } from '../unit/unit';
import { withLaunchTestNamed } from './launch-tests';
import { dim3, printLaunch } from './launch';

/** Turns operations into expressions, given the expression of each operand. */
export function createTranslator(expressionOf: ExpressionOf, scope: Scope) {
  const { unit } = scope;
  const { vendor } = unit;

  function atomic(kind: Pick<Atomic, 'operation' | 'scope'>, [target, ...rest]: readonly Operand[]): Expr {
    invariant(target, 'an atomic operation has an address');
    const { to } = pointerType(target);
    const pointer = coerce(expressionOf(target), pointerTo(to));

    return call(scope.callable(atomicFunction(kind)), [pointer, ...rest.map(expressionOf)], to, true);
  }

  function binary(op: Binary): Expr {
    const common = commonExpression(op, expressionOf);
    if (common) return op.operator === 'and' && isBool(operandOf(op).type) ? withLaunchTestNamed(common, unit) : common;
    const { operator } = op;
    invariant(isDerivativeOperator(operator), 'the other operators are common');
    const type = computedAs(resultOf(op).type);
    const given = op.operands.map(expressionOf);
    unit.use(operator);
    // Naming the type once is shorter than a cast on each operand.
    const operands = given.map(asAssigned);
    const argument = sameItems(operands, given) ? '' : `<${typeKey(type)}>`;
    return call(`kerngrad::${operator}${argument}`, operands, type);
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

  function warpFunction(op: Barrier | Shuffle | Vote): string {
    const { name, header } = vendor.warpFunction(op);
    if (header) unit.include(header);
    return name + (op.kind === 'vote' ? vendor.maskArgument(op, unit.module) : '');
  }

  function translate(op: Op): Expr {
    vendor.check(op);
    if (op.kind === 'binary') return binary(op);
    const common = commonExpression(op, expressionOf);
    if (common) return common;
    const operands = () => op.operands.map(expressionOf);
    const type = computedAs(op.results[0]?.type ?? VOID);
    const predicates = () =>
      operands().map((each) => (each.kind === 'cast' && isBool(first(each).type) ? first(each) : each));
    const builtin = (name: string, given = operands()) => call(scope.callable(name), given, type, true);
    switch (op.kind) {
      case 'convert':
        return convert(expressionOf(operandOf(op)), type);
      case 'primitive':
        if (op.support) unit.use(op.support);
        if (!isIdentity(op)) return call(scope.callable(mathFunction(op)), operands(), type, op.effect !== 'none');
        return sameType(operandOf(op).type, type)
          ? expressionOf(operandOf(op))
          : convert(expressionOf(operandOf(op)), type);
      case 'intrinsic': {
        unit.use(headerOf(op.name));
        const result = call(
          scope.callable(functionOf(op.name) + templateArguments(op) + vendor.maskArgument(op, unit.module)),
          operands(),
          type,
          callEffectOf(op) !== 'none',
        );
        // nvcc heeds this hint only in the function that branches.
        return op.name === 'all_finite' ? call('__builtin_expect', [result, atom('true', type)], type) : result;
      }
      case 'text':
        return atom(op.literal, { ...pointerTo(scalar('char')), readOnly: true });
      case 'builtin':
        return atom(`${op.variable}.${op.axis}`, type);
      case 'global':
        return addressOf(atom(scope.callable(op.name), pointerType(resultOf(op)).to), type);
      case 'member':
        return member(op);
      case 'atomic':
        return atomic(op, op.operands);
      case 'barrier':
        if (op.scope === 'grid') return builtin('cooperative_groups::this_grid().sync');
        return builtin(
          op.scope === 'warp' ? warpFunction(op) : `__syncthreads${op.reduce ? `_${op.reduce}` : ''}`,
          predicates(),
        );
      case 'shuffle': {
        const shuffle = builtin(warpFunction(op));
        const isWholeWarp = op.operands.length === 4 && isConstant(operandOf(op, 3), 8 * sizeOf(operandOf(op).type));
        return isWholeWarp ? { ...shuffle, operands: shuffle.operands.slice(0, 3) } : shuffle;
      }
      case 'vote':
        return builtin(warpFunction(op), ['ballot', 'any', 'all'].includes(op.mode) ? predicates() : operands());
      case 'launch':
        return printLaunch(op, expressionOf, scope);
      case 'call':
        return op.results.length ? coerce(invocation(op), type) : invocation(op);
      default:
        throw new Error(`a ${op.kind} operation cannot be printed as CUDA; a pass that removes it is missing`);
    }
  }

  return { translate, atomic, invocation };
}
