import {
  INT,
  UNSIGNED,
  at,
  constant,
  int,
  isConstant,
  isInteger,
  isSigned,
  isValue,
  newValue,
  sameType,
  shortPlace,
} from '@kerngrad/ir';
import type { Builder, Op, Operand } from '@kerngrad/ir';
import { recompute } from './invariance';
import { constantStep, counterOf, type Counter, type Induction } from './loops';

const rises = ({ comparison }: Counter) => comparison === 'lt' || comparison === 'le';

/** The loop's counter, if a formula gives its iteration count. */
export function countableBy(loop: Op): Counter | undefined {
  const counter = counterOf(loop);
  if (!counter || !isInteger(counter.induction.param.type)) return undefined;
  const { param, down } = counter.induction;
  const step = constantStep(counter.induction);
  const approaches =
    step === undefined ? isSigned(param.type) && down !== rises(counter) : step !== 0 && step > 0 === rises(counter);
  return approaches ? counter : undefined;
}

/**
 * An unsigned counter whose last step takes it round, and not past its bound, goes on for more iterations than are
 * counted.
 */
function trapIfWrapping(b: Builder, counter: Counter, travelled: Operand, step: Operand): void {
  const { init } = counter.induction;
  const headroom = rises(counter)
    ? b.unary('bitnot', b.binary('add', init, travelled))
    : b.binary('sub', init, travelled);
  const message = `kerngrad: the counter of the loop at ${shortPlace(b.location)} wraps round; give it 64 bits`;
  b.when(b.binary('lt', headroom, step), () => b.add({ kind: 'trap', message }));
}

/** Computes the iteration count, which may come out negative for zero. */
export function countIterations(b: Builder, counter: Counter): Operand {
  const { induction, comparison } = counter;
  const { type } = induction.param;
  const known = constantStep(induction);
  const bound = recompute(b, counter.bound);
  const [from, to] = rises(counter) ? [induction.init, bound] : [bound, induction.init];
  const isStrict = comparison === 'lt' || comparison === 'gt';
  const one = constant(type, 1);
  if (Math.abs(known ?? 0) === 1 && sameType(type, INT)) {
    const end = b.binary('add', to, int(isStrict ? 0 : 1));
    // The ends of an empty range can be so far apart that their difference overflows.
    const isSafe = isConstant(from, 0) || !(isValue(from) || isValue(to));
    return b.binary('sub', isSafe ? end : b.math('max', [end, from], INT), from);
  }
  const entered = b.region(() => {
    const step = known === undefined ? b.convert(recompute(b, induction.step), type) : constant(type, Math.abs(known));
    const span = b.binary('sub', to, from);
    const steps = b.binary('div', isStrict ? b.binary('sub', span, one) : span, step);
    if (sameType(type, UNSIGNED) && Math.abs(known ?? 0) > 1)
      trapIfWrapping(b, counter, b.binary('mul', steps, step), step);
    return [b.convert(b.binary('add', steps, one), INT)];
  });
  const runs = b.binary(comparison, induction.init, bound);
  return at(b.branch(runs, entered, { ops: [], yields: [int(0)] }, [newValue(INT, 'trips')]), 0);
}

/** Computes the value that an induction has at the start of an iteration. */
export function valueAtIteration(b: Builder, { param, init, step, down }: Induction, iteration: Operand): Operand {
  const size = recompute(b, step);
  if (param.type.kind === 'pointer') return b.offset(init, b.binary('mul', b.convert(iteration, size.type), size));
  return b.binary(
    down ? 'sub' : 'add',
    init,
    b.binary('mul', b.convert(iteration, param.type), b.convert(size, param.type)),
    param.name,
  );
}
