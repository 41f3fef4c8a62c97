// Makes a float atomicMax or atomicMin differentiable. The atomic becomes passive, and the thread that won stores its
// value again in the ordinary way. What differs is how that thread finds out.
import {
  definitionsIn,
  enclosing,
  isBitCast,
  isExternal,
  isShared,
  memoryOf,
  usesIn,
  type Place,
} from '@kerngrad/analysis';
import {
  STOP_GRADIENT,
  createBuilder,
  intrinsic,
  isFloat,
  isValue,
  mapOps,
  operandOf,
  pointerTo,
  refuse,
  resultOf,
  unsignedOf,
} from '@kerngrad/ir';
import type { Atomic, Builder, Func, Module, Op, Operand } from '@kerngrad/ir';

interface Extremum {
  /** With bits that have no derivative. */
  readonly atomic: Atomic;
  readonly cell: Operand;
  readonly value: Operand;
}

/** In shared memory, the block waits for the outcome. */
function byBarriers(b: Builder, { atomic, cell, value }: Extremum): void {
  const fence = () => b.add({ kind: 'barrier', scope: 'block', isFence: true });
  fence();
  b.keep(atomic);
  fence();
  const won = b.binary('eq', b.load(cell), value, 'won');
  fence();
  b.when(won, () => b.store(cell, value));
  fence();
}

/** A tangent must change along with its number, so threads take turns. */
function byLock(b: Builder, { atomic, cell, value }: Extremum): void {
  const address = b.convert(cell, unsignedOf(8));
  b.add(intrinsic('lock_address', [address]));
  b.keep(atomic);
  const won = b.binary(atomic.operation === 'max' ? 'gt' : 'lt', operandOf(atomic, 1), resultOf(atomic), 'won');
  b.when(won, () => b.store(cell, value));
  b.add(intrinsic('unlock_address', [address]));
}

/** A pullback's adjoint is given the array as the kernel left it. */
function byOutcome(b: Builder, { cell, value }: Extremum): void {
  const outcome = b.value(intrinsic('outcome_at', [b.convert(cell, unsignedOf(8))], [value.type]), value.type);
  b.when(b.binary('eq', outcome, value, 'won'), () => b.store(cell, value));
}

/** Returns `func` if it has none. */
export function settleExtrema(module: Module, func: Func): Func {
  const memory = memoryOf(module, func);
  const b = createBuilder(func.location);
  const outcomes = new Set<string>();

  /** The cast that made these bits of a float. */
  function castBehind(bits: Operand): Op | undefined {
    const op = isValue(bits) ? definitionsIn(func).get(bits) : undefined;
    if (op?.kind === 'convert' && !isFloat(operandOf(op).type)) return castBehind(operandOf(op));
    return op && isBitCast(op) && isFloat(operandOf(op).type) ? op : undefined;
  }
  const isCandidate = (op: Op): op is Atomic =>
    op.kind === 'atomic' &&
    !op.settled &&
    (op.operation === 'max' || op.operation === 'min') &&
    !op.results.some((result) => usesIn(func).has(result)) &&
    castBehind(operandOf(op, 1)) !== undefined;
  const hasShadow = (place: Place) =>
    isExternal(place) && func.params.some(({ shadow }) => shadow?.of === place.root.name);

  /** Whether the kernel's arguments choose between the two, as a mode of reduction does. */
  function areInOtherLaunches(first: Op, second: Op): boolean {
    const isFixed = (operand: Operand): boolean => {
      const op = isValue(operand) ? definitionsIn(func).get(operand) : undefined;
      return (
        !op || ((op.kind === 'unary' || op.kind === 'binary' || op.kind === 'convert') && op.operands.every(isFixed))
      );
    };
    const around = enclosing(func, second);
    return (
      func.kind === 'kernel' &&
      enclosing(func, first).some(
        ({ op, region }) =>
          op.kind === 'if' && isFixed(operandOf(op)) && around.some((each) => each.op === op && each.region !== region),
      )
    );
  }

  function methodFor(op: Atomic): typeof byLock | undefined {
    const places = memory.placesOf(operandOf(op));
    if (func.kind === 'kernel' && places.every(isShared)) return byBarriers;
    const [place] = places;
    if (!place || !places.every(hasShadow)) return undefined;
    const { name, space } = place.root;
    const what = `which thread leaves the ${op.operation === 'max' ? 'largest' : 'smallest'} value in '${name}' depends on all blocks`;
    const other = memory
      .accessesIn(func.body)
      .find(
        (access) =>
          access.place.root === place.root &&
          access.place.path.join() === place.path.join() &&
          !isCandidate(access.op) &&
          !areInOtherLaunches(op, access.op),
      );
    if (other)
      refuse(
        other.op.location,
        `${what}, so the kernel must not use it in another way`,
        'Move this into a kernel of its own.',
      );
    const { mode, order, purpose } = func.companion ?? {};
    if (mode === 'forward' && order !== 2) return byLock;
    if (purpose !== 'pullback' || space !== 'parameter' || places.length > 1) {
      const remedy =
        'Use --mode pullback, whose backward reads the outcome from an array that is a parameter, or --mode forward.';
      refuse(op.location, `${what}, which one launch of an adjoint cannot know`, remedy);
    }
    outcomes.add(name);
    return byOutcome;
  }

  const body = mapOps(func.body, (op) => {
    const cast = isCandidate(op) ? castBehind(operandOf(op, 1)) : undefined;
    const settle = cast && isCandidate(op) && methodFor(op);
    if (!settle) return op;
    b.location = op.location;
    return b.block(() => {
      const value = operandOf(cast);
      const bits = b.value({ ...cast, operands: [b.math(STOP_GRADIENT, [value], value.type)] }, resultOf(cast).type);
      const atomic = { ...op, settled: true, operands: [operandOf(op), b.convert(bits, operandOf(op, 1).type)] };
      settle(b, { atomic, cell: b.convert(operandOf(op), pointerTo(value.type)), value });
    }).ops;
  });
  if (body === func.body) return func;
  return {
    ...func,
    body,
    companion: func.companion && { ...func.companion, ...(outcomes.size > 0 && { outcomes: [...outcomes] }) },
  };
}
