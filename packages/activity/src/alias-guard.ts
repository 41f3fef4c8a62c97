/** A companion is built for arguments that are different arrays. It traps where two are one and that matters. */
import {
  areOfOneMember,
  areOneArray,
  isReadBack,
  memoryOf,
  passedAs,
  passedPairsOf,
  startOf,
} from '@kerngrad/analysis';
import type { PassedArray, PassedPair } from '@kerngrad/analysis';
import {
  FALSE,
  UNSIGNED,
  at,
  binding,
  contains,
  createBuilder,
  freeValues,
  functionById,
  int,
  intrinsic,
  isConstant,
  newValue,
  scalar,
  substitute,
  valueParameter,
  zeroOf,
} from '@kerngrad/ir';
import type { ArrayArgument, Builder, Companion, Func, Module, Operand, Parameter, Region, Type } from '@kerngrad/ir';

/** With more tests than this, or any that has a condition, only the first blocks of a kernel make them. */
const FEW_TESTS = 2;

const TEXT: Type = { kind: 'pointer', to: scalar('char'), readOnly: true };

const text = (b: Builder, words: string) => b.value({ kind: 'text', literal: JSON.stringify(words) }, TEXT);

function nameOf({ array, param }: PassedArray): string {
  const steps = (array.pointer ?? []).map((step) => (typeof step === 'string' ? `.${step}` : `[${step}]`));
  return (param?.name ?? array.variable) + steps.join('');
}

const isBatched = ({ param }: PassedArray) => param?.pack?.some(({ axis }) => axis === 'batch') ?? false;

/** Whether an adjoint writes to the array while it may still have to read the inputs again. */
function writesOnTheWay(module: Module, func: Func, companion: Companion, { variable }: ArrayArgument): boolean {
  const writesIn = (each: Func) =>
    memoryOf(module, each)
      .accessesIn(each.body)
      .filter(({ writes, place }) => writes && place.root.name === variable);
  if (!companion.withPrimal) return writesIn(func).length > 0;
  const primal = functionById(module, companion.primal);
  return writesIn(primal).some(({ op }) => isReadBack(module, primal, op));
}

/** The condition on the primal's parameters under which the two may be one array. */
function allowance(module: Module, func: Func, companion: Companion, passed: PassedPair): Region | undefined {
  const { pair, kind, written, other } = passed;
  if (isBatched(written) !== isBatched(other)) return undefined;
  if (kind === 'adjoint' || kind === 'second') return written.param?.shadow?.kept ? undefined : pair.elementwise;
  return companion.mode === 'reverse' && writesOnTheWay(module, func, companion, pair.written)
    ? undefined
    : pair.elementwise;
}

/** A device function's tangent keeps the order of all accesses, which is enough unless one side lacks a shadow. */
function servesAnyOverlap(func: Func, { mode, batch }: Companion, { pair }: PassedPair): boolean {
  const hasShadow = (array: ArrayArgument) => passedAs(func, array, 'tangent').length > 0;
  const keepsOrder = func.kind === 'device' && mode === 'forward' && !batch && !func.followsWrites;
  return keepsOrder && hasShadow(pair.written) === hasShadow(pair.other);
}

/** The members of a batch run together, so none may read or write what another writes. */
function testMembers(b: Builder, module: Module, func: Func): void {
  for (const pair of func.arrayPairs ?? []) {
    const written = passedAs(func, pair.written, undefined).filter(isBatched);
    const other = passedAs(func, pair.other, undefined).filter(isBatched);
    if (written.length < 2 || other.length < 2) continue;
    const names = `${nameOf(at(other, 0))} and ${nameOf(at(written, 0))}`;
    const message = text(b, `kerngrad: ${func.name} needs ${names} of different members to be distinct\n`);
    const starts = [...other, ...written].map((array) => startOf(b, module, array));
    b.add(intrinsic('require_members_distinct', [message, ...starts]));
  }
}

/** The tests as a function of their own, which keeps them out of the reader's way, and what it is called with. */
function checkerOf(caller: Func, { mode, primal }: Companion, tests: Region) {
  if (!contains(tests, (op) => op.results.length === 0 && op.regions.length === 0)) return undefined;
  const read = freeValues(tests);
  const passed = caller.params.filter(({ value }) => read.has(value));
  const operands = passed.map(({ value }) => value);
  const params = passed.map(({ name, value }) => newValue(value.type, name));
  const func: Func = {
    id: `${caller.id}.check`,
    name: `${caller.name}_check_arguments`,
    namespace: [],
    kind: 'device',
    params: params.map(valueParameter),
    body: substitute(tests, binding(operands, params)),
    location: caller.location,
    companion: { mode, primal, public: false },
    cold: 'inline',
    purpose: `Traps if arguments of ${caller.name} are one array where that would make it wrong.`,
  };
  return { func, operands };
}

/** Adds the tests to a public companion, or to the kernel that stands in for it. The function that makes them is `added`. */
export function guardAliases(module: Module, func: Func, companion: Companion, added: Func[]): Func {
  const b = createBuilder(func.location);
  const primal = functionById(module, companion.primal);
  const passed = passedPairsOf(func).filter((each) => !servesAnyOverlap(func, companion, each));
  const allowances = new Map(passed.map((each) => [each, allowance(module, func, companion, each)]));
  const isAlways = (condition: Region | undefined) => condition && isConstant(at(condition.yields, 0), true);
  // Writes are followed where the arrays are one, so only then may their shadows be.
  const needsOneArray = ({ kind, pair }: PassedPair) => kind !== undefined && pair.isFollowed;
  const tested = passed.filter((each) => !isAlways(allowances.get(each)) || each.pair.reach || needsOneArray(each));

  const computed = new Map<Region, Operand>();
  function evaluate(condition: Region | undefined, each: PassedPair): Operand {
    const counterparts = primal.params.flatMap(({ name, value }) => {
      const isCounterpart = (param: Parameter) => param.name === name && areOfOneMember(param, each.written.param);
      return func.params.filter(isCounterpart).map((param) => [value, param.value] as const);
    });
    if (!condition) return FALSE;
    const known = each.written.param?.pack ? undefined : computed.get(condition);
    const holds = known ?? at(b.splice(condition, new Map(counterparts)), 0);
    computed.set(condition, holds);
    return holds;
  }

  function isAllowed(each: PassedPair): Operand {
    const allowed = evaluate(allowances.get(each), each);
    if (allowed === FALSE || !needsOneArray(each)) return allowed;
    const primalOf = (array: ArrayArgument) =>
      at(
        passedAs(func, array, undefined).filter(({ param }) => areOfOneMember(param, each.written.param)),
        0,
      );
    return b.and(
      allowed,
      areOneArray(b, module, { written: primalOf(each.pair.written), other: primalOf(each.pair.other) }),
    );
  }

  function test(each: PassedPair): void {
    const { pair, written, other } = each;
    const first = startOf(b, module, other);
    const second = startOf(b, module, written);
    const message = text(b, `kerngrad: ${func.name} needs ${nameOf(other)} and ${nameOf(written)} to be distinct\n`);
    if (pair.reach) {
      const operands = [first, int(pair.reach[1]), second, int(pair.reach[0]), isAllowed(each), message];
      b.add(intrinsic('require_apart', operands));
    } else {
      const allowed = isAllowed(each);
      b.when(b.not(allowed), () => b.add(intrinsic('require_distinct', [first, second, message])));
    }
  }

  function testAll(): void {
    for (const pair of new Set(tested.map((each) => each.pair))) {
      const own = tested.filter((each) => each.pair === pair);
      const unused = evaluate(companion.batch ? undefined : pair.unused, at(own, 0));
      b.when(b.not(unused), () => own.forEach(test));
      // What the branch computed is out of scope after it.
      computed.clear();
    }
    testMembers(b, module, func);
  }

  const checker = checkerOf(func, companion, b.block(testAll));
  const guards = b.block(() => {
    if (!checker) return;
    const call = () => b.add({ kind: 'call', callee: checker.func.id, operands: checker.operands });
    const isCheap = !companion.batch && tested.length <= FEW_TESTS && !tested.some((each) => allowances.get(each));
    if (func.kind === 'device' || isCheap) call();
    else b.when(b.binary('eq', b.builtin('blockIdx', 'x'), zeroOf(UNSIGNED)), call);
  });
  if (checker) added.push(checker.func);
  // `__restrict__` would let the compiler move a load past the store that overwrites its element.
  const writesPrimals = companion.mode === 'forward' || companion.withPrimal === true;
  const params = func.params.map((param) => (param.restrict && writesPrimals ? { ...param, restrict: false } : param));
  return { ...func, params, body: { ...func.body, ops: [...guards.ops, ...func.body.ops] } };
}
