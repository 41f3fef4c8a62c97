// A forward that records what the order of the threads decided, for an adjoint that replays it.
import { recordedIn } from '@kerngrad/analysis';
import {
  RECORD,
  SIZE,
  cloneRegion,
  copyValue,
  createBuilder,
  invariant,
  lookup,
  makeOp,
  equationOf,
  TRUE,
  at,
  mapOps,
  newValue,
  placeInRecord,
  resultOf,
  size,
  sizeOf,
  valueParameter,
} from '@kerngrad/ir';
import type { Func, Location, Op, Operand, Parameter } from '@kerngrad/ir';
import type { Arena } from '../arena';
import type { Call } from '../call';

export const recordParameter = ({ params }: Func): Parameter | undefined =>
  params.find(({ role }) => role === 'record');

export function placeRecord({ b, kernel, adjoint, given }: Call, arena: Arena): Operand | undefined {
  if (!recordParameter(adjoint)) return undefined;
  const lines = (places: readonly Location[] = []) => places.map(({ line, column }) => `${line}:${column}`).join();
  const recorded = recordedIn(kernel).map(({ location }) => location);
  invariant(lines(recorded) === lines(adjoint.companion?.recorded), 'the forward records what the adjoint reads');
  const bytes = [...given.grid, ...given.block].reduce<Operand>(
    (product, extent) => b.binary('mul', product, b.convert(extent, SIZE)),
    size(recorded.length * sizeOf(RECORD.to)),
  );
  return arena.take(bytes, RECORD.to, 'record');
}

/** What stands in the primal only for the sake of derivatives, as the copies that it makes. */
export function valuesOnly(op: Op): Op[] {
  const values = op.kind === 'implicit' ? [...equationOf(op).guesses, TRUE] : op.operands;
  return op.results.map((result, i) =>
    makeOp({ kind: 'convert', operands: [at(values, i)], results: [result] }, op.location),
  );
}

/** The kernel, with the record as one more parameter. */
export function recordingKernel(kernel: Func): Func {
  const recorded = recordedIn(kernel);
  const record = newValue(RECORD, 'record');
  const b = createBuilder(kernel.location);
  const body = mapOps(kernel.body, (op) => {
    if (op.kind === 'linear' || op.kind === 'implicit') return valuesOnly(op);
    if (!recorded.includes(op)) return op;
    b.location = op.location;
    const save = () => b.store(placeInRecord(b, record, recorded.indexOf(op)), b.convert(resultOf(op), RECORD.to));
    return [op, ...b.block(save).ops];
  });
  const params = [...kernel.params, valueParameter(record)];
  const copies = new Map(params.map(({ value }) => [value, copyValue(value)]));
  const { namespace, location, launchBounds, usesDynamicShared, awaitsEarlierGrids } = kernel;
  return {
    id: `${kernel.id}.pullback.recording`,
    name: `${kernel.name}_recording`,
    kind: 'kernel',
    params: params.map(({ generic: _generic, defaultArgument: _default, ...param }) => ({
      ...param,
      value: lookup(copies, param.value),
    })),
    body: cloneRegion(body, new Map(copies)),
    companion: { mode: 'forward', order: 0, primal: kernel.id, public: false },
    ...{ namespace, location, launchBounds, usesDynamicShared, awaitsEarlierGrids },
  };
}
