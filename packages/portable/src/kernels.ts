// Other languages cannot follow the source and call into it, so each kernel brings all that it needs.
import { cachedInModule, calleesFirst, isPointer, isPure } from '@kerngrad/analysis';
import {
  FALSE,
  STOP_GRADIENT,
  TRUE,
  WITH_PARTIALS,
  asksIfActive,
  contains,
  equationOf,
  functionById,
  inlineCalls,
  isExported,
  operandOf,
  refuse,
  resultOf,
  shownName,
} from '@kerngrad/ir';
import type { Func, Module, Op, Value } from '@kerngrad/ir';
import { cleanUp } from './clean-up';
import { flattenParameters, type ArgumentSource } from './parameters';
import { lowerOps, type Lowering } from './rewrite';

export interface Kernel {
  /** Its parameters are scalars and pointers. Its allocations of shared memory come first, each once. */
  readonly func: Func;
  /** The primal or the companion that it was made from. */
  readonly origin: Func;
  /** By the values of its parameters. */
  readonly sources: ReadonlyMap<Value, ArgumentSource>;
}

export interface SelfContained {
  /** Each kernel among the module's entries, followed by its companions. */
  readonly kernels: readonly Kernel[];
  /** What they call, callees first. These compute scalars from scalars, and touch only their own memory. */
  readonly helpers: readonly Func[];
}

/** A module in which the kernels' and helpers' calls can be looked up. */
export const moduleOf = ({ kernels, helpers }: SelfContained): Module => ({
  functions: [...helpers, ...kernels.map(({ func }) => func)],
  entries: kernels.map(({ func }) => func.id),
  globals: [],
  reservedNames: [],
});

export const mapBodies = ({ kernels, helpers }: SelfContained, change: (func: Func) => Func): SelfContained => ({
  kernels: kernels.map((kernel) => ({ ...kernel, func: change(kernel.func) })),
  helpers: helpers.map(change),
});

function isThreadsOwn(op: Op): boolean {
  if (op.kind === 'alloc') return op.space === 'private';
  if (op.kind === 'accumulate') return op.sharing === 'plain';
  if (op.kind === 'builtin' || op.kind === 'global' || op.kind === 'text') return false;
  if (op.kind === 'intrinsic' && op.name === 'lane_id') return false;
  return isPure(op) || ['load', 'store', 'if', 'loop', 'call', 'linear', 'implicit'].includes(op.kind);
}

const staysCall: (module: Module, func: Func) => boolean = cachedInModule(
  (module, { params, body }) =>
    ![...params.map(({ value }) => value), ...body.yields].some(isPointer) &&
    !contains(
      body,
      (op) => !isThreadsOwn(op) || (op.kind === 'call' && !staysCall(module, functionById(module, op.callee))),
    ),
);

/** A primal still has the marks that its companions were made from. */
const dropMarks: Lowering = (b, op) => {
  if (op.kind === 'linear') return [operandOf(op)];
  if (op.kind === 'implicit') return [...equationOf(op).guesses, ...(equationOf(op).isSolved ? [TRUE] : [])];
  if (asksIfActive(op)) return [FALSE];
  if (op.kind !== 'primitive') return undefined;
  if (op.name === STOP_GRADIENT || op.name === WITH_PARTIALS) return [b.convert(operandOf(op), resultOf(op).type)];
  if (op.support)
    refuse(op.location, `'${shownName(op)}' is written in CUDA C++ or PTX`, 'Use plain arithmetic, or --target cuda.');
  return op.effect === 'report' && op.name === 'printf'
    ? op.results.map(({ type }) => ({ kind: 'undefined', type }))
    : undefined;
};

/** Shared memory lasts for the whole launch, and every copy of one declaration is the same object. */
function hoistShared(func: Func): Func {
  const objects = new Map<string | Op, Op>();
  const { body } = lowerOps(func, (_, op) => {
    if (op.kind !== 'alloc' || op.space === 'private') return undefined;
    const key = op.declaration ?? op;
    const first = objects.get(key) ?? { ...op, results: [{ ...resultOf(op) }] };
    objects.set(key, first);
    return first.results;
  });
  return { ...func, body: { ...body, ops: [...objects.values(), ...body.ops] } };
}

/** The entries and their companions, as kernels that need nothing from the source. */
export function selfContained(module: Module): SelfContained {
  const alone = (func: Func): Func => {
    const body = inlineCalls(module, func, ({ callee }) => !staysCall(module, functionById(module, callee)));
    return cleanUp(hoistShared(lowerOps({ ...func, body, spelling: undefined }, dropMarks)));
  };
  const entries = module.entries.map((id) => functionById(module, id));
  const primals = entries.filter(({ kind }) => kind === 'kernel');
  const [first] = entries;
  if (first && primals.length === 0)
    refuse(
      first.location,
      `'${first.name}' is a __device__ function, and this target has only kernels`,
      'Call it from a __global__ function, and differentiate that.',
    );
  const kernels = primals.flatMap((primal) => {
    const companions = module.functions.filter((func) => func.companion?.primal === primal.id && isExported(func));
    return [primal, ...companions].map((origin) => {
      const { func, sources } = flattenParameters(alone(origin));
      return { func: cleanUp(func), origin, sources };
    });
  });
  const roots = kernels.map(({ func }) => func);
  const helpers = calleesFirst(module, roots).filter((func) => !roots.includes(func));
  return withoutUnused({ kernels, helpers: helpers.map(alone) });
}

/** Drops the helpers that no kernel calls any more. */
export function withoutUnused(unit: SelfContained): SelfContained {
  const roots = unit.kernels.map(({ func }) => func);
  return { ...unit, helpers: calleesFirst(moduleOf(unit), roots).filter((func) => !roots.includes(func)) };
}
