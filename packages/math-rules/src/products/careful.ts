import {
  affineIn,
  cachedInModule,
  definitionsIn,
  isShared,
  memoryOf,
  iterationBound,
  type Place,
} from '@kerngrad/analysis';
import {
  DOUBLE,
  allOps,
  at,
  cloneOp,
  contains,
  copyValue,
  createBuilder,
  int,
  intrinsic,
  isQuotient,
  isValue,
  lookup,
  mapOps,
  newValue,
  operandOf,
  pointee,
  sameType,
  sizeOf,
  suffixed,
  valueParameter,
  withParts,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Region, Substitution, Target, Value } from '@kerngrad/ir';
import { propagates } from './flow';
import { usedBy, type Run } from './runs';

/** Up to this many bytes of partials stay in registers until the test. More are computed again. */
const MAX_KEPT_BYTES = 32;

/** A private array that is larger than this is in memory, and not in registers, whoever gets its address. */
const LARGEST_IN_REGISTERS = 256;

/**
 * nvcc follows the result of a call that was given a local array along every path through its uses, which takes exponential
 * time. In a function with more derivatives than this, the result is hidden from it.
 */
const MAX_FOLLOWED = 64;

/** The objects that a loop of unknown length steps through, such as tapes. They are in memory however small they are. */
const steppedThrough = cachedInModule((module: Module, func: Func): ReadonlySet<Value> => {
  function isOpenCounter(value: Value): boolean {
    const op = definitionsIn(func).get(value);
    return op?.kind === 'loop' && iterationBound(op) === undefined;
  }
  const steps = allOps(func.body).filter(
    (op) =>
      op.kind === 'element' && affineIn(func)(operandOf(op, 1)).variables.some(({ value }) => isOpenCounter(value)),
  );
  return new Set(
    steps.flatMap((op) =>
      memoryOf(module, func)
        .placesOf(operandOf(op))
        .map(({ root }) => root.value),
    ),
  );
});

/** The operations of a run that `outputs` come from, as far back as `canRepeat` allows, and what they take from outside. */
function sliceOf(run: Run, outputs: readonly Value[], canRepeat: (op: Op) => boolean) {
  const wanted = new Set<Operand>(outputs);
  const ops: Op[] = [];
  for (const op of run.ops.toReversed()) {
    if (!op.results.some((result) => wanted.has(result))) continue;
    if (!op.results.some((result) => run.untested.has(result)) && !canRepeat(op)) continue;
    ops.push(op);
    for (const operand of usedBy(op)) if (isValue(operand)) wanted.add(operand);
  }
  ops.reverse();
  const defined = new Set<Operand>(ops.flatMap(({ results }) => results));
  const inputs = [...new Set(ops.flatMap(usedBy))].filter(isValue).filter((value) => !defined.has(value));
  return { ops, inputs };
}

/** Converts what flows into a value that has become a double. */
function withConversions(b: Builder, op: Op): readonly Op[] {
  const yielding = (region: Region) =>
    b.region(() => {
      region.ops.forEach(b.keep);
      return region.yields.map((each, i) => b.convert(each, at(op.results, i).type));
    });
  const typeFor = (operand: Operand, i: number) => {
    if (op.kind === 'loop') return at(op.params, i).type;
    const isArithmetic = op.kind !== 'convert' && propagates(op, op.kind === 'binary' ? 0 : i);
    return isArithmetic && sameType(at(op.results, 0).type, DOUBLE) ? DOUBLE : operand.type;
  };
  b.location = op.location;
  return b.block(() => {
    const operands = op.operands.map((operand, i) => b.convert(operand, typeFor(operand, i)));
    const regions = op.regions.map((region, i) => (op.kind === 'loop' && i === 0 ? region : yielding(region)));
    b.keep(withParts(op, operands, op.results, regions));
  }).ops;
}

function lengthOfArray({ type }: Value): number | undefined {
  return type.kind === 'pointer' &&
    type.to.kind === 'array' &&
    type.to.element.kind === 'scalar' &&
    sizeOf(type.to) <= LARGEST_IN_REGISTERS
    ? type.to.length
    : undefined;
}

/** An array stays in registers only while nothing gets its address. */
function copyOfArray(b: Builder, array: Value): Value {
  const copy = b.alloc(pointee(array), suffixed(array, '_copy'));
  const move = (i: Value) => b.store(b.element(copy, i), b.load(b.element(array, i)));
  b.range('i', int(0), int(lengthOfArray(array) ?? 0), int(1), move, { unroll: true });
  return copy;
}

interface Context {
  readonly module: Module;
  readonly target: Target;
  readonly func: Func;
  readonly derived: ReadonlySet<Operand>;
  /** Whether something after the run reads the value, so that passing it costs no register. */
  readonly outlives: (value: Value) => boolean;
}

/**
 * The function that computes a run's outputs again, with the products as they are defined, and in double if it
 * divides, since a quotient of floats can overflow on the way.
 */
export function carefulCopy(
  { module, func, derived, outlives, target }: Context,
  run: Run,
  outputs: readonly Value[],
  id: string,
) {
  const memory = memoryOf(module, func);
  function isInMemory(place: Place): boolean {
    const { value, space } = place.root;
    if (space === 'private')
      return sizeOf(pointee(value)) > LARGEST_IN_REGISTERS || steppedThrough(module, func).has(value);
    const isKernelArray = func.kind === 'kernel' && func.params.some((p) => p.value === value && p.passing === 'value');
    return space === 'global' || isShared(place) || isKernelArray;
  }
  const canRepeat = (op: Op) =>
    op.kind !== 'loop' &&
    op.kind !== 'call' &&
    !run.stale.has(op) &&
    !op.results.every(outlives) &&
    op.operands.every((operand) => memory.placesOf(operand).every(isInMemory));

  const least = sliceOf(run, outputs, () => false);
  const own = new Set<Operand>(run.ops.flatMap(({ results }) => results));
  const kept = least.inputs.filter((value) => own.has(value) && !outlives(value));
  const isSmall = kept.reduce((bytes, { type }) => bytes + sizeOf(type), 0) <= MAX_KEPT_BYTES;
  const { ops, inputs } = isSmall ? least : sliceOf(run, outputs, canRepeat);

  const copies: Substitution = new Map(inputs.map((value) => [value, copyValue(value)]));
  const params = inputs.map((value) => lookup(copies, value)).filter(isValue);
  const divides = !target.lacksDouble && contains({ ops, yields: [] }, isQuotient);
  const widened = (value: Value) => (divides && derived.has(value) ? newValue(DOUBLE, value.name) : copyValue(value));
  const widens = divides && outputs.some(({ type }) => !sameType(type, DOUBLE));
  const copied = ops.map((op) =>
    cloneOp(op, copies, op.results.some((result) => run.untested.has(result)) ? widened : copyValue),
  );
  const isAddressable = (value: Value) => memory.placesOf(value).every(isInMemory);
  const isApart = inputs.every((value) => isAddressable(value) || lengthOfArray(value) !== undefined);
  // Its registers count towards the kernel's, so its loops are not unrolled, unless they index registers.
  const rolled = (op: Op): Op => (isApart && op.kind === 'loop' ? { ...op, hints: { unroll: 1 } } : op);
  const b = createBuilder(at(ops, 0).location);
  const body = b.region(() => {
    mapOps({ ops: copied, yields: [] }, (op) => withConversions(b, rolled(op))).ops.forEach(b.keep);
    return outputs.map((output) => b.convert(lookup(copies, output), output.type));
  });
  const careful: Func = {
    id,
    name: `${func.name}_careful`,
    namespace: [],
    kind: 'device',
    params: params.map(valueParameter),
    body,
    location: b.location,
    companion: func.companion && { mode: func.companion.mode, primal: func.companion.primal, public: false },
    cold: isApart ? 'apart' : 'inline',
    purpose: `Repeats derivative arithmetic whose result was not finite, ${widens ? 'in double and ' : ''}so that zero wins.`,
  };
  const addCall = (caller: Builder) => {
    const operands = inputs.map((value) => (isApart && !isAddressable(value) ? copyOfArray(caller, value) : value));
    const { results } = caller.add({ kind: 'call', callee: id, operands, results: outputs.map(copyValue) });
    if (derived.size <= MAX_FOLLOWED || operands.every((each, i) => each === inputs[i])) return results;
    return results.map((result) => caller.value(intrinsic('opaque', [result, int(0)]), result.type, result.name));
  };
  return { careful, addCall };
}
