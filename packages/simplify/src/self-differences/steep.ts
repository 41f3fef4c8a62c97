// The values near whose zero a result may have a huge derivative.
import { accessesByRoot, calleesFirst, closure, definerIn, isPrivate, memoryOf, operationOf } from '@kerngrad/analysis';
import { allOps, at, carriedBy, contains, functionById, isFloat, isValue, operandOf } from '@kerngrad/ir';
import type { Func, Module, Op, Operand } from '@kerngrad/ir';

const HAS_POLE = /^(rsqrt|rcbrt|rcp|rhypot|rnorm[34]d|log|log2|log10|atan2)$/;
/** What passes through these is no longer near zero, as in a softmax. */
const LEAVES_ZERO = /^(exp|exp2|exp10)$/;

/** The operands at whose zero an operation has a pole. */
function polesOf(op: Op): readonly Operand[] {
  const name = operationOf(op) ?? '';
  if (name === 'div') return [operandOf(op, 1)];
  if (name !== 'pow') return HAS_POLE.test(name) ? op.operands : [];
  const exponent = operandOf(op, 1);
  return exponent.kind === 'constant' && Number(exponent.value) >= 0 ? [] : [operandOf(op)];
}

const isNumber = (operand: Operand) => isValue(operand) && isFloat(operand.type);

/** Whether the function, or one that it calls, has a pole. */
export const hasPole = (module: Module, func: Func): boolean =>
  calleesFirst(module, [func]).some(({ body }) => contains(body, (op) => polesOf(op).some(isNumber)));

/** The values that reach a divisor, an inverse root, a negative power or a logarithm. */
export function steepValues(module: Module, func: Func): Set<Operand> {
  function inputsOf(operand: Operand): readonly Operand[] {
    const op = definerIn(func, operand);
    if (!op || LEAVES_ZERO.test(operationOf(op) ?? '')) return [];
    if (op.kind === 'if')
      return op.regions.map(({ yields }) =>
        at(
          yields,
          op.results.findIndex((r) => r === operand),
        ),
      );
    if (op.kind === 'loop')
      return carriedBy(op).flatMap(({ param, init, next, result }) =>
        param === operand || result === operand ? [init, next] : [],
      );
    if (op.kind !== 'load') return op.operands;
    return memoryOf(module, func)
      .placesOf(operandOf(op))
      .filter(isPrivate)
      .flatMap(({ root }) => accessesByRoot(module, func).get(root) ?? [])
      .flatMap((access) => access.op.operands);
  }
  const poles = allOps(func.body).flatMap((op) =>
    op.kind === 'call' && hasPole(module, functionById(module, op.callee)) ? op.operands : polesOf(op),
  );
  return closure(poles.filter(isNumber), (operand) => inputsOf(operand).filter(isNumber));
}
