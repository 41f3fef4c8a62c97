import {
  BIT_CAST,
  INT,
  LONG_LONG,
  UNSIGNED,
  contains,
  countUses,
  createBuilder,
  isFloat,
  makeOp,
  mapOps,
  pointerTo,
  scalar,
  sizeOf,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func } from '@kerngrad/ir';
import { asRetryLoop, type RetryLoop } from './retry-loops';

/** Floats are ordered as their bits are where the sign is clear, and the other way round where it is set. */
function addExtremum(b: Builder, { update, address, value }: RetryLoop): void {
  const isWide = sizeOf(value.type) === 8;
  const signed = isWide ? LONG_LONG : INT;
  const unsigned = isWide ? scalar('unsigned long long') : UNSIGNED;
  const bits = b.math(BIT_CAST, [value], signed);
  const branch = (type: typeof signed, isMax: boolean) =>
    b.block(() =>
      b.value(
        {
          kind: 'atomic',
          operation: isMax ? 'max' : 'min',
          operands: [b.convert(address, pointerTo(type)), b.convert(bits, type)],
        },
        type,
      ),
    );
  b.when(b.binary('eq', value, value), () =>
    b.branch(
      b.binary('ge', bits, zeroOf(signed)),
      branch(signed, update === 'max'),
      branch(unsigned, update !== 'max'),
    ),
  );
}

/** Replaces compare-and-swap loops whose result is not used by the atomic updates that they stand for. */
export function recognizeAtomicIdioms(func: Func): Func {
  if (!contains(func.body, ({ kind }) => kind === 'atomic')) return func;
  const uses = countUses(func.body);
  const b = createBuilder(func.location);
  const body = mapOps(func.body, (op, original) => {
    const retry =
      op.kind === 'loop' && !op.results.some((result) => uses.has(result)) ? asRetryLoop(func, original) : undefined;
    if (!retry) return op;
    b.location = op.location;
    const add = () =>
      b.add({
        kind: 'accumulate',
        sharing: 'atomic',
        operands: [b.convert(retry.address, pointerTo(retry.value.type)), retry.value],
      });
    return b.block(retry.update === 'add' ? add : () => addExtremum(b, retry)).ops;
  });
  // A wrapper that returns what atomicAdd returns may have been inlined where nobody wants that.
  const dropResults = mapOps(body, (op) =>
    op.kind === 'atomic' &&
    op.operation === 'add' &&
    op.scope === undefined &&
    op.results.every((result) => isFloat(result.type) && !uses.has(result))
      ? makeOp({ kind: 'accumulate', sharing: 'atomic', operands: op.operands }, op.location)
      : op,
  );
  return { ...func, body: dropResults };
}
