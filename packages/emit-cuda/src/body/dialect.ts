import {
  access,
  assign,
  atom,
  call,
  cast,
  stringLiteral,
  type Dialect,
  type Expr,
  type Statement,
  type Values,
} from '@kerngrad/codegen';
import { VOID, functionById, invariant, operandOf, pointerTo, resultOf, scalar, zeroOf, type Op } from '@kerngrad/ir';
import { literal } from '../text/literals';
import { plainName } from '../text/types';
import { DYNAMIC_SHARED } from '../unit/support';
import type { Scope } from '../unit/unit';
import { createTranslator } from './operations';

const evaluate = (value: Expr): Statement => ({ kind: 'evaluate', value });

export function cudaDialect({ expressionOf, define }: Values, scope: Scope): Dialect {
  const { unit } = scope;
  const { translate, atomic, invocation } = createTranslator(expressionOf, scope);

  function statements(op: Op): Statement[] | undefined {
    switch (op.kind) {
      case 'alloc': {
        if (op.space !== 'dynamic-shared') return undefined;
        const start = atom(DYNAMIC_SHARED, pointerTo(scalar('unsigned char')));
        return [assign(define(resultOf(op)), cast(start, resultOf(op).type))];
      }
      case 'accumulate':
        if (op.sharing === 'plain') return undefined;
        invariant(op.sharing === 'atomic', 'accumulation must be lowered before CUDA is printed');
        return [evaluate(atomic({ operation: 'add' }, op.operands))];
      case 'trap': {
        const format = op.message === undefined ? undefined : `${op.message.trimEnd().replaceAll('%', '%%')}\n`;
        const report =
          format === undefined ? [] : [call(scope.callable('printf'), [atom(stringLiteral(format), VOID)], VOID, true)];
        return [...report, call('__trap', [], VOID, true)].map(evaluate);
      }
      case 'call': {
        const callee = functionById(unit.module, op.callee);
        const returned = callee.params.findIndex(({ passing }) => passing === 'result');
        if (callee.spelling === undefined || returned < 0) return undefined;
        const pointer = access(operandOf(op, returned), true, expressionOf);
        return [{ kind: 'store', pointer, value: invocation(op), adds: false }];
      }
      default:
        return undefined;
    }
  }

  return {
    literal: (constant) => literal(constant, unit.use),
    anyValue: (type) => (type.kind === 'opaque' ? atom(`${plainName(type)}{}`, type) : literal(zeroOf(type), unit.use)),
    expression: translate,
    statements,
    callWithOutputs(op, outputs) {
      if (!functionById(unit.module, op.callee).cold) return invocation(op, outputs);
      unit.use('results');
      return call('kerngrad::unpack', [invocation(op), ...outputs], VOID, true);
    },
    results: (values) => call('kerngrad::results', values, VOID),
  };
}
