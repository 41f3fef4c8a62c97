// A copy of a kernel that tests each address against its array.
import { memoryOf } from '@kerngrad/analysis';
import {
  BOOL,
  LONG_LONG,
  VOID,
  at,
  binding,
  cloneRegion,
  constant,
  copyValue,
  createBuilder,
  functionById,
  int,
  intrinsic,
  mapOps,
  newValue,
  operandOf,
  pointerTo,
  valueParameter,
  zeroOf,
} from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Parameter, Region } from '@kerngrad/ir';
import { liesIn, type ArraySlot } from './layout';

const ACCESSES: readonly Op['kind'][] = ['load', 'store', 'accumulate', 'atomic'];

/** The body of a function, with the calls that take pointers replaced by their callees' bodies. */
function withAccessesInlined(module: Module, func: Func): Region {
  const b = createBuilder(func.location);
  return mapOps(func.body, (op) => {
    if (op.kind !== 'call' || !op.operands.some(({ type }) => type.kind === 'pointer')) return op;
    const callee = functionById(module, op.callee);
    const params = callee.params.map(({ value }) => value);
    b.location = op.location;
    return b.block(() => {
      const yields = b.splice(withAccessesInlined(module, callee), binding(params, op.operands));
      op.results.forEach((result, i) => b.add({ kind: 'convert', operands: [at(yields, i)], results: [result] }));
    }).ops;
  });
}

/**
 * The copy takes one more array: a slot, and then the address and the bytes of each of `arrays`. It skips an access that
 * would go outside its array, and puts that array's number in the slot. `more` are the parameters that companions add.
 */
export function boundsChecker(
  module: Module,
  kernel: Func,
  arrays: readonly ArraySlot[],
  more: readonly Parameter[],
): Func {
  const bounds = newValue(pointerTo(LONG_LONG), 'kerngrad_bounds');
  const params = [...kernel.params, ...more].map((param) => ({ ...param, value: copyValue(param.value) }));
  const copies = binding(
    kernel.params.map(({ value }) => value),
    params.map(({ value }) => value),
  );
  const func: Func = {
    ...kernel,
    id: `${kernel.id}.bounds`,
    name: `${kernel.name}_within_bounds`,
    params: [...params, valueParameter(bounds)],
    body: cloneRegion(withAccessesInlined(module, kernel), copies),
    spelling: undefined,
    launchBounds: kernel.launchBounds?.slice(0, 1),
    companion: { mode: 'forward', order: 0, primal: kernel.id, public: true },
  };
  const { placesOf } = memoryOf(module, func);
  const b = createBuilder(func.location);

  function guard(op: Op, indices: readonly number[]): void {
    const entry = (i: number) => b.offset(bounds, int(i));
    const start = (i: number) => b.load(b.convert(entry(2 * i + 1), pointerTo(pointerTo(VOID))));
    const isWithin = (i: number) =>
      b.value(intrinsic('lies_within', [operandOf(op), start(i), b.load(entry(2 * i + 2))]), BOOL);
    const condition = indices.map<Operand>(isWithin).reduce(b.or);
    const results = op.results.map(copyValue);
    const access = b.region(() => (b.keep({ ...op, results }), results));
    const report = b.region(() => {
      b.store(bounds, constant(LONG_LONG, at(indices, 0)));
      return results.map(({ type }) => zeroOf(type));
    });
    b.add({ kind: 'if', operands: [condition], regions: [access, report], results: op.results });
  }

  const body = mapOps(func.body, (op) => {
    const places = ACCESSES.includes(op.kind) ? placesOf(operandOf(op)) : [];
    const candidates = places.map((place) => arrays.flatMap((array, i) => (liesIn(place, array) ? i : [])));
    const indices = [...new Set(candidates.flat())];
    if (indices.length === 0 || candidates.some((each) => each.length === 0)) return op;
    b.location = op.location;
    return b.block(() => guard(op, indices)).ops;
  });
  return { ...func, body };
}
