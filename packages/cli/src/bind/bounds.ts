// A copy of a kernel that tests each address against its array, for a binding that was not told the arrays' shapes.
import { memoryOf } from '@kerngrad/analysis';
import {
  BOOL,
  LONG_LONG,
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

export const isArray = ({ value }: Parameter): boolean => value.type.kind === 'pointer';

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
 * The copy takes one more array: a slot, and then the bytes of each of the kernel's arrays. It skips an access that
 * would go outside its array, and puts that array's number in the slot. `more` are the parameters that companions add.
 */
export function boundsChecker(module: Module, kernel: Func, more: readonly Parameter[]): Func {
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
  const arrays = params.filter(isArray).map(({ value }) => value);
  const { placesOf } = memoryOf(module, func);
  const b = createBuilder(func.location);

  function guard(op: Op, indices: readonly number[]): void {
    const isWithin = (i: number) =>
      b.value(intrinsic('lies_within', [operandOf(op), at(arrays, i), b.load(b.offset(bounds, int(i + 1)))]), BOOL);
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
    const indices = [...new Set(places.map(({ root }) => arrays.indexOf(root.value)))];
    if (indices.length === 0 || indices.includes(-1)) return op;
    b.location = op.location;
    return b.block(() => guard(op, indices)).ops;
  });
  return { ...func, body };
}
