import { INTRINSICS, at, carriedBy, contains, functionById, operandOf, regionOf } from '@kerngrad/ir';
import type { Axis, Func, Module, Op, Operand, Region, Value } from '@kerngrad/ir';
import { cachedInModule, lazy } from './cache';
import { isPure, isVolatile, memoryOf } from './effects';
import { isPrivate } from './places';

/** The values in `region` that depend, by data or by control, on `seeds` or on the result of a source. */
export function dependents(region: Region, seeds: Iterable<Operand>, isSource: (op: Op) => boolean): Set<Operand> {
  const reached = new Set(seeds);
  const depends = (operand: Operand) => reached.has(operand);

  function spread(op: Op): void {
    if (op.kind === 'if') {
      op.results.forEach((result, i) => {
        if (depends(operandOf(op)) || op.regions.some(({ yields }) => depends(at(yields, i)))) reached.add(result);
      });
    } else if (op.kind === 'implicit') {
      if ([...op.operands, ...regionOf(op).yields].some(depends))
        for (const each of [...op.params, ...op.results]) reached.add(each);
    } else if (op.regions.length) {
      for (const { param, init, next, result } of carriedBy(op)) {
        if (depends(init) || depends(next)) reached.add(param);
        if (result && (depends(param) || regionOf(op).yields.some(depends))) reached.add(result);
      }
    } else if ((op.kind !== 'barrier' && op.operands.some(depends)) || isSource(op)) {
      for (const result of op.results) reached.add(result);
    }
  }

  /** A loop is gone through until nothing changes, so that the rest of the region needs only one pass. */
  function visit({ ops }: Region): void {
    for (const op of ops) {
      let size;
      do {
        size = reached.size;
        op.regions.forEach(visit);
        spread(op);
      } while (op.params.length > 0 && size !== reached.size);
    }
  }

  visit(region);
  return reached;
}

const readsThreadIndex: (module: Module, func: Func) => boolean = cachedInModule((module, func) =>
  contains(func.body, (op) =>
    op.kind === 'call'
      ? readsThreadIndex(module, functionById(module, op.callee))
      : op.kind === 'builtin' && op.variable === 'threadIdx',
  ),
);

/**
 * Which values are the same in threads that differ only along `axes` and compute them on the same iteration.
 * `assumed` says which of the function's parameters are.
 */
export function uniformityOf(
  module: Module,
  func: Func,
  axes: readonly Axis[],
  assumed: (param: Value) => boolean,
): (operand: Operand) => boolean {
  const memory = memoryOf(module, func);
  function isSource(op: Op): boolean {
    switch (op.kind) {
      case 'builtin':
        return op.variable === 'threadIdx' && axes.includes(op.axis);
      case 'alloc':
        return op.space === 'private';
      case 'load':
        // Without races, threads that read one address between two barriers see one value.
        return isVolatile(operandOf(op)) || memory.placesOf(operandOf(op)).some(isPrivate);
      case 'call':
        return readsThreadIndex(module, functionById(module, op.callee));
      case 'primitive':
        // A plugin's own function of no arguments can only be reading where it runs.
        return op.effect !== 'none' || (op.support !== undefined && op.operands.length === 0);
      case 'intrinsic':
        return !isPure(op) || INTRINSICS[op.name].perThread === true;
      default:
        return !isPure(op) && op.kind !== 'barrier' && op.kind !== 'input';
    }
  }
  const varying = lazy(() =>
    dependents(
      func.body,
      func.params.map(({ value }) => value).filter((value) => !assumed(value)),
      isSource,
    ),
  );
  return (operand) => !varying().has(operand);
}

/** Over a whole block. A kernel's parameters are uniform; nothing is known of a device function's. */
export const blockUniformity = cachedInModule((module, func) =>
  uniformityOf(module, func, ['x', 'y', 'z'], () => func.kind === 'kernel'),
);
