import { allOps, at, carriedBy, contains, functionById, isValue, operandOf, regionOf } from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Value } from '@kerngrad/ir';
import { cachedInModule } from './cache';
import { isPure, isVolatile, memoryOf } from './effects';
import { isPrivate } from './places';

const readsThreadIndex: (module: Module, func: Func) => boolean = cachedInModule((module, func) =>
  contains(func.body, (op) =>
    op.kind === 'call'
      ? readsThreadIndex(module, functionById(module, op.callee))
      : op.kind === 'builtin' && op.variable === 'threadIdx',
  ),
);

/**
 * Which values are the same in all threads of a block that compute them on the same trip.
 * `assumed` says which of the function's parameters are.
 */
export function uniformityOf(
  module: Module,
  func: Func,
  assumed: (param: Value) => boolean,
): (operand: Operand) => boolean {
  const memory = memoryOf(module, func);
  const varying = new Set<Operand>(func.params.map(({ value }) => value).filter((value) => !assumed(value)));
  const varies = (operand: Operand) => isValue(operand) && varying.has(operand);

  function isVaryingSource(op: Op): boolean {
    switch (op.kind) {
      case 'builtin':
        return op.variable === 'threadIdx';
      case 'alloc':
        return op.space === 'private';
      case 'load':
        // Without races, threads that read one address between two barriers see one value.
        return isVolatile(operandOf(op)) || memory.placesOf(operandOf(op)).some(isPrivate);
      case 'call':
        return readsThreadIndex(module, functionById(module, op.callee));
      default:
        return !isPure(op);
    }
  }

  function spread(op: Op): void {
    if (op.kind === 'if') {
      op.results.forEach((result, i) => {
        if (varies(operandOf(op)) || op.regions.some(({ yields }) => varies(at(yields, i)))) varying.add(result);
      });
    } else if (op.kind === 'loop') {
      for (const { param, init, next, result } of carriedBy(op)) {
        if (varies(init) || varies(next)) varying.add(param);
        if (result && (varies(param) || regionOf(op).yields.some(varies))) varying.add(result);
      }
    } else if (op.kind !== 'barrier' && (op.operands.some(varies) || isVaryingSource(op))) {
      for (const result of op.results) varying.add(result);
    }
  }

  const ops = allOps(func.body);
  for (let size = -1; size !== varying.size;) {
    size = varying.size;
    ops.forEach(spread);
  }
  return (operand) => !varies(operand);
}

/** A kernel's parameters are uniform; nothing is known of a device function's. */
export const blockUniformity = cachedInModule((module, func) =>
  uniformityOf(module, func, () => func.kind === 'kernel'),
);
