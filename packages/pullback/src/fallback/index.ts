// The backward for any kernel: the per-thread adjoint, on copies of whatever it would change.
import {
  FALSE,
  SIZE,
  STATUS,
  VOID,
  at,
  binding,
  functionById,
  inTurn,
  invariant,
  lookup,
  onlyIf,
  sharedBytesParameter,
  zeroOf,
} from '@kerngrad/ir';
import type { Func, HostStep, Operand, Parameter, Region } from '@kerngrad/ir';
import { createArena } from '../arena';
import type { Call } from '../call';
import type { Datum } from '../data';
import type { Gradients } from '../gradients';
import type { InPlace } from '../overlaps';
import { placeArrays, type SavedArrays } from './arrays';
import { recordParameter } from './record';
import { fillShadows, passSeedsOn, placeShadows, writeGradients } from './shadows';
import { tapeBytesFor } from './tape';
import { createTransfers } from './transfer';
import { arrayParameter, shadowParameter } from './uses';

/** One way to compute the gradients. */
export interface Path {
  readonly workspaceBytes: Operand;
  readonly run: HostStep;
}

export interface BackwardCall extends Call {
  readonly inPlace: readonly InPlace[];
  readonly gradients: Gradients;
  readonly savedArrays: SavedArrays;
  readonly record: Operand | undefined;
  /** The address of an array, or a placeholder where the caller has left it out. */
  readonly passed: (datum: Datum) => Operand;
  /** In the size query, an address with no memory, and 0. */
  readonly workspace: Operand;
  readonly workspaceBytes: Operand;
  /** Collects the small kernels that convert seeds and gradients. */
  readonly kernels: Map<string, Func>;
}

export function planFallback(call: BackwardCall): Path {
  const { b, module, kernel, adjoint, data, given, inPlace, gradients, passed, lengthOf } = call;
  const launcher = adjoint.companion?.workspace;
  invariant(launcher, "a pullback's adjoint has a launcher");
  const datumCalled = (id: string | undefined) =>
    at(
      data.filter((each) => each.id === id),
      0,
    );

  // What the adjoint takes, filled in as it becomes known.
  const operands = new Map<Parameter, Operand>();
  for (const param of adjoint.params) {
    const own =
      param.shadow || param.role || param.tape ? undefined : kernel.params.find(({ name }) => name === param.name);
    operands.set(
      param,
      param === sharedBytesParameter(adjoint) ? given.sharedBytes : (own?.value ?? zeroOf(param.value.type)),
    );
  }
  const pass = (param: Parameter | undefined, operand: Operand) =>
    param && operands.set(param, b.convert(operand, param.value.type));
  const evaluate = (region: Region) =>
    b.splice(
      region,
      binding(
        adjoint.params.map(({ value }) => value),
        [...operands.values()],
      ),
    );
  const flagFor = ({ id }: Datum) => adjoint.params.find(({ role, of }) => role === 'kept' && of === id);
  function canKeep(datum: Datum): Operand {
    const holds = flagFor(datum)?.onHost;
    return holds ? at(evaluate(holds), 0) : FALSE;
  }

  const arena = createArena(b, call.workspace);
  const arrays = placeArrays(call, inPlace, call.savedArrays, passed, arena);
  for (const datum of data) pass(arrayParameter(adjoint, datum), lookup(arrays.pointers, datum));
  if (call.record) pass(recordParameter(adjoint), call.record);
  const shadows = placeShadows(call, inPlace, gradients, canKeep, arena);
  for (const [datum, { address, isSeed }] of shadows) {
    pass(shadowParameter(adjoint, datum), address);
    pass(flagFor(datum), isSeed);
  }

  const shape = [...given.grid, ...given.block];
  const lengths = launcher.lengths.map((id) => lengthOf(datumCalled(id)));
  const callWith = (callee: string, more: readonly Operand[]) =>
    ({
      kind: 'call',
      callee: functionById(module, callee).id,
      operands: [...shape, ...more, ...operands.values(), ...lengths],
    }) as const;
  const sumsBytes = b.value(callWith(launcher.bytes, []), SIZE, 'sums_bytes');
  const sums = arena.take(sumsBytes, VOID, 'sums');

  // The tape comes last, so that it gets all the room that the caller gives beyond the query's.
  const tapeStart = arena.used();
  const tape = arena.take(tapeBytesFor(call, evaluate), VOID, 'tape');
  const tapeParameter = (part: 'buffer' | 'bytes') => adjoint.params.find((param) => param.tape === part);
  pass(tapeParameter('buffer'), tape);
  pass(tapeParameter('bytes'), b.binary('sub', call.workspaceBytes, tapeStart));

  const launchAdjoint = () => b.value(callWith(launcher.launcher, [given.stream, sums, sumsBytes]), STATUS, 'status');
  const transfers = createTransfers(b, given.stream, call.kernels);
  const steps = [
    ...arrays.steps,
    ...fillShadows(call, gradients, shadows, transfers),
    () => onlyIf(b, call.hasThreads, launchAdjoint),
    ...passSeedsOn(call, inPlace, gradients, shadows, transfers),
    ...writeGradients(call, gradients, shadows, transfers),
  ];
  return { workspaceBytes: arena.used(), run: () => inTurn(b, steps) };
}
