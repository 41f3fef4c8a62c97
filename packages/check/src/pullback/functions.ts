import { allOps, at, isFloat, type Exported, type Func, type Module, type Op, type Shadow } from '@kerngrad/ir';

/** The host functions of a kernel's pullback. */
export interface Pullback {
  readonly forward: Func;
  readonly backward: Func;
  readonly savedBytes: Func;
  readonly workspaceBytes: Func;
  readonly isRaised: Func;
  /** By the array that each asks about. */
  readonly writesAll: ReadonlyMap<string, Func>;
  /** The arrays whose contents the backward may read. */
  readonly reads: readonly string[];
  /** They say which fields are in `--wrt`. */
  readonly shadows: readonly Shadow[];
  /** Whether its fallback's sums are exact, as with `--deterministic`. */
  readonly isExact: boolean;
  /** Whether its raised path is said to sum atomically, as a recurrence's may. */
  readonly isUnordered: boolean;
  /** Whether the kernel makes an integer of a float, with which its data may choose addresses. */
  readonly truncates: boolean;
}

const isTruncation = ({ operands, results }: Op) =>
  operands.some(({ type }) => isFloat(type)) &&
  results.some(({ type }) => type.kind === 'scalar' && type.name !== 'bool' && !isFloat(type));

/** `reached` are the kernel, which is first, and what it calls. */
export function pullbackOf(reached: readonly Func[], functions: Module['functions']): Pullback | undefined {
  const own = functions.filter(({ exported }) => exported?.primal === at(reached, 0).id);
  const inRole = (role: Exported['role']) => own.filter(({ exported }) => exported?.role === role);
  const [backward] = inRole('backward');
  if (backward?.exported?.role !== 'backward') return undefined;
  const { adjoint, reads, isUnordered = false } = backward.exported;
  const fallback = functions.find(({ id }) => id === adjoint);
  return {
    forward: at(inRole('forward'), 0),
    backward,
    savedBytes: at(inRole('saved-bytes'), 0),
    workspaceBytes: at(inRole('workspace-bytes'), 0),
    isRaised: at(inRole('is-raised'), 0),
    writesAll: new Map(own.flatMap((func) => (func.exported?.role === 'writes-all' ? [[func.exported.of, func]] : []))),
    reads,
    shadows: fallback?.params.flatMap(({ shadow }) => shadow ?? []) ?? [],
    isExact: fallback?.companion?.workspace?.isExact === true,
    isUnordered,
    truncates: reached.some(({ body }) => [...allOps(body)].some(isTruncation)),
  };
}

export const hostFunctionsOf = (pullback: Pullback | undefined): Func[] =>
  pullback
    ? [
        pullback.forward,
        pullback.backward,
        pullback.savedBytes,
        pullback.workspaceBytes,
        pullback.isRaised,
        ...pullback.writesAll.values(),
      ]
    : [];
