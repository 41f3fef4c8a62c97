import { isPrivate, memoryOf } from '@kerngrad/analysis';
import {
  at,
  binding,
  cloneRegion,
  contains,
  copyValue,
  createBuilder,
  functionById,
  mapOps,
  refuse,
} from '@kerngrad/ir';
import type { Companion, Func, Module, Op, Region } from '@kerngrad/ir';

/** Whether a call may write where other threads do. Which array that is shows only in the caller. */
const writesCommonMemory = (module: Module, caller: Func, call: Op): boolean =>
  memoryOf(module, caller)
    .accessesOf(call)
    .some(({ place, writes }) => writes && !isPrivate(place));

/** The body of `func`, with the calls that write memory replaced by their callees' bodies. */
function withWritersInlined(module: Module, func: Func, callers: readonly Func[] = []): Region {
  if (callers.includes(func))
    refuse(func.location, `the workspace launcher cannot serve the recursive '${func.name}'`, 'Write it as a loop.');
  if (!contains(func.body, ({ kind }) => kind === 'call')) return func.body;
  const b = createBuilder(func.location);
  return mapOps(func.body, (op) => {
    if (op.kind !== 'call' || !writesCommonMemory(module, func, op)) return op;
    const callee = functionById(module, op.callee);
    const params = callee.params.map(({ value }) => value);
    b.location = op.location;
    return b.block(() => {
      const yields = b.splice(withWritersInlined(module, callee, [...callers, func]), binding(params, op.operands));
      op.results.forEach((result, i) => b.add({ kind: 'convert', operands: [at(yields, i)], results: [result] }));
    }).ops;
  });
}

/** A copy of a kernel's adjoint, for its workspace launcher alone. */
export function variantOf(module: Module, func: Func, companion: Companion, isExact: boolean): Func {
  const params = func.params.map((param) => ({ ...param, value: copyValue(param.value) }));
  const copies = binding(
    func.params.map(({ value }) => value),
    params.map(({ value }) => value),
  );
  return {
    ...func,
    id: `${func.id}.workspace`,
    params,
    body: cloneRegion(withWritersInlined(module, func), copies),
    companion: { ...companion, variant: { of: func.id, isExact } },
  };
}
