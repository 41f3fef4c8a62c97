import { cached, closure, definitionsInside, isPure } from '@kerngrad/analysis';
import { STOP_GRADIENT, allOps, at, carriedBy, isBool, isFloat, isValue, operandOf, regionOf } from '@kerngrad/ir';
import type { BinaryOperator, Carried, Loop, Op, Operand } from '@kerngrad/ir';

/** Conditions whose outcome is known. */
export type Facts = ReadonlyMap<Operand, boolean>;

/** A value that another may be a copy of, and the outcome of the condition that picks it. */
export interface Source {
  readonly value: Operand;
  readonly when?: readonly [condition: Operand, holds: boolean];
}

export const isBinary = (op: Op | undefined, ...operators: BinaryOperator[]): op is Op & { kind: 'binary' } =>
  op?.kind === 'binary' && operators.includes(op.operator);

export const isPrimitive = (op: Op | undefined, ...names: string[]): op is Op & { kind: 'primitive' } =>
  op?.kind === 'primitive' && names.includes(op.name);

/** A loop or an equation, whose values mean nothing outside it. */
export const bindsValues = (op: Op): boolean => op.kind === 'loop' || op.kind === 'implicit';

const canRunAgain = (op: Op) => isPure(op) || bindsValues(op) || ['load', 'if', 'linear'].includes(op.kind);

/**
 * How the values of one iteration of a loop come from one another. `unstable` values read memory that the loop writes.
 */
export function iterationOf(loop: Loop, unstable: ReadonlySet<Operand>) {
  const defined: ReadonlyMap<Operand, Op> = definitionsInside(loop);
  const carried = new Map<Operand, Carried>(carriedBy(loop).map((each) => [each.param, each]));
  const inner = allOps(loop).filter((op) => op !== loop && bindsValues(op));
  const innerCarried = new Map<Operand | undefined, Carried>(
    inner.flatMap(carriedBy).flatMap((each) => [[each.param, each] as const, [each.result, each] as const]),
  );
  const nested = new Set<Operand>(
    inner.flatMap((op) => [...definitionsInside(op).keys()].filter((value) => !op.results.includes(value))),
  );

  /** Nothing for what the loop carries, and for what comes from outside it. */
  const definerOf = (value: Operand) => (carried.has(value) ? undefined : defined.get(value));
  const branchesOf = (op: Op, value: Operand) =>
    op.kind === 'if'
      ? op.regions.map(({ yields }) => at<Operand>(yields, (op.results as readonly Operand[]).indexOf(value)))
      : op.operands.slice(1);

  function inputsOf(value: Operand): readonly Operand[] {
    const op = definerOf(value);
    const own = innerCarried.get(value);
    if (op?.kind === 'implicit') return [...op.operands, ...regionOf(op).yields];
    if (op && own) return [own.init, own.next, ...regionOf(op).yields];
    return op?.kind === 'if' ? [operandOf(op), ...branchesOf(op, value)] : (op?.operands ?? []);
  }

  /** The inputs that only steer a float: conditions, integers and borrowed signs. */
  function gatesOf(value: Operand): Operand[] {
    const op = definerOf(value);
    return isPrimitive(op, 'copysign') ? [operandOf(op, 1)] : inputsOf(value).filter(({ type }) => !isFloat(type));
  }
  const dataOf = cached((value: Operand) => {
    const own = definerOf(value)?.kind === 'implicit' ? innerCarried.get(value) : undefined;
    if (own) return [own.init, own.next];
    const gates = gatesOf(value);
    return inputsOf(value).filter((input) => !gates.includes(input));
  });
  const nextOf = cached((value: Operand): Operand[] => [carried.get(value)?.next ?? []].flat());

  function isOpaque(value: Operand): boolean {
    const op = definerOf(value);
    return unstable.has(value) || (op !== undefined && !canRunAgain(op));
  }

  const users = new Map<Operand, Operand[]>([...defined.keys()].map((value) => [value, []]));
  for (const value of defined.keys()) for (const input of inputsOf(value)) users.get(input)?.push(value);
  const varying = closure([...carried.keys(), ...[...defined.keys()].filter(isOpaque)], (v) => users.get(v) ?? []);

  /** What must hold on an iteration that is not the last. It tells a `break` from a choice. */
  const goingOn = new Map<Operand, boolean>();
  function assume(condition: Operand, holds: boolean): void {
    if (!isValue(condition) || !isBool(condition.type) || goingOn.has(condition)) return;
    goingOn.set(condition, holds);
    const op = definerOf(condition);
    if (op?.kind === 'if' || op?.kind === 'select') {
      const branches = branchesOf(op, condition);
      const excluded = branches.findIndex((branch) => branch.kind === 'constant' && branch.value !== holds);
      if (excluded >= 0) assume(operandOf(op), excluded === 1);
      if (excluded >= 0) assume(at(branches, 1 - excluded), holds);
    } else if (op?.kind === 'unary') {
      assume(operandOf(op), !holds);
    } else {
      const parts = isBinary(op, holds ? 'and' : 'or') ? op.operands : nextOf(condition);
      for (const part of parts) assume(part, holds);
    }
  }
  assume(at(regionOf(loop).yields, 0), true);

  function literal(condition: Operand, holds: boolean): readonly [Operand, boolean] {
    const op = definerOf(condition);
    return op?.kind === 'unary' ? literal(operandOf(op), !holds) : [condition, holds];
  }

  /** What a value can be a copy of within the iteration, given the facts; nothing if it is computed. */
  function sourcesOf(value: Operand, facts?: Facts): Source[] {
    const op = definerOf(value);
    const own = innerCarried.get(value);
    if (op?.kind === 'if' || op?.kind === 'select') {
      return branchesOf(op, value).flatMap((branch, i): Source[] => {
        const when = literal(operandOf(op), i === 0);
        if (!facts?.has(when[0])) return [{ value: branch, when }];
        return facts.get(when[0]) === when[1] ? [{ value: branch }] : [];
      });
    }
    if (op?.kind === 'loop' && own) return [{ value: own.init }, { value: own.next }];
    if (op?.kind === 'linear' || isPrimitive(op, STOP_GRADIENT)) return [];
    const copies = isPrimitive(op, 'fmin', 'fmax') || (op?.kind === 'convert' && isFloat(operandOf(op).type));
    return op && copies ? op.operands.map((each) => ({ value: each })) : [];
  }
  const copiedFrom = (value: Operand, facts?: Facts) => sourcesOf(value, facts).map((source) => source.value);
  const earlierCopies = cached((value: Operand) => [...copiedFrom(value), ...nextOf(value)]);

  return {
    loop,
    carried: carried as ReadonlyMap<Operand, Carried>,
    floats: [...carried.values()].filter(({ param }) => isFloat(param.type)),
    storedFloats: allOps(loop)
      .flatMap((op) => (op.kind === 'store' || op.kind === 'accumulate' ? operandOf(op, 1) : []))
      .filter(({ type }) => isFloat(type)),
    goingOn: goingOn as Facts,
    definerOf,
    inputsOf,
    gatesOf,
    dataOf,
    nextOf,
    sourcesOf,
    earlierCopies,
    copiedFrom,
    isOpaque,
    /** Whether it is defined inside an inner loop. */
    isNested: (value: Operand) => nested.has(value),
    varies: (value: Operand) => varying.has(value),
    isComputed: cached((value: Operand) => varying.has(value) && !carried.has(value) && sourcesOf(value).length === 0),
    /** A value and the floats that it is computed from within the iteration. */
    ingredientsOf: cached((value: Operand): ReadonlySet<Operand> => closure([value], dataOf)),
    /** The converse: a value and the floats that are computed from it. One search answers for the whole iteration. */
    productsOf: cached((value: Operand): ReadonlySet<Operand> =>
      closure([value], (each) => users.get(each)?.filter((user) => dataOf(user).includes(each)) ?? []),
    ),
    /** The values that are no copies, of which this one is a copy within the iteration. */
    leavesOf: (value: Operand, facts?: Facts) =>
      [...closure([value], (each) => copiedFrom(each, facts))].filter((each) => sourcesOf(each).length === 0),
    /** All that can reach these values by copying, over any number of iterations. */
    historyOf: (values: readonly Operand[]) => closure(values, earlierCopies),
    /** All that these values depend on, over any number of iterations. */
    causesOf: (values: readonly Operand[]) => closure(values, (each) => [...inputsOf(each), ...nextOf(each)]),
  };
}

export type Iteration = ReturnType<typeof iterationOf>;

/** The `variables` that a value is a function of, or undefined if it depends on anything else that varies. */
export function argumentsOf(
  iteration: Iteration,
  value: Operand,
  variables: ReadonlySet<Operand>,
): Operand[] | undefined {
  const reached = [...closure([value], (each) => (variables.has(each) ? [] : iteration.inputsOf(each)))].filter(
    iteration.varies,
  );
  const found = reached.filter((each) => variables.has(each));
  const isForeign = (each: Operand) =>
    !variables.has(each) && (iteration.carried.has(each) || iteration.isOpaque(each));
  return [value, ...found].some(iteration.isNested) || reached.some(isForeign) ? undefined : found;
}
