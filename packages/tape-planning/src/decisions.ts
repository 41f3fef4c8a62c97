import { definitionsIn, memoryOf } from '@kerngrad/analysis';
import { ROUNDING_INVERSE, allOps, isFloat, operandOf, pointee, sizeOf } from '@kerngrad/ir';
import type { Decision, Func, Module, Op, Sweep, Value } from '@kerngrad/ir';
import { undoBytes } from './budget';
import type { Kept } from './choose-save-strategies';
import type { Contents } from './contents';
import { isProduct } from './inversion';
import { shapeTape, slotCount, tapeBytes, type TapeShape } from './shape';
import { forwardLoopsOf, type UndoPlan } from './undo-plan';

type Verdict = Pick<Decision, 'choice' | 'replays' | 'reason'>;

const WITHOUT_TAPE = {
  'any-order': 'its iterations are independent or only add, so each is reversed as soon as it is reached',
  'count-down': "all that an iteration's reverse needs follows from the iteration's number",
} as const;

/** `passes` counts the replays of an iteration where one tape holds them all. */
function verdictOn({ sweep, bound, inverses }: Contents, shape: TapeShape, passes: number, isFilled: boolean): Verdict {
  const { records, checkpoints, recordBytes } = shape;
  const asked = sweep.strategy === 'store' || sweep.strategy === 'checkpoint' ? 'as requested; ' : '';
  const record = `${recordBytes} bytes an iteration`;
  if (checkpoints === 0) {
    if (recordBytes === 0 && inverses.length > 0)
      return { choice: 'invert', replays: passes, reason: 'every update that its reverse needs can be run backwards' };
    const reason = shape.isGlobal ? `${record} in the caller's buffer` : `${record} for at most ${bound} iterations`;
    return { choice: shape.isGlobal ? 'global store' : 'store', replays: passes, reason: asked + reason };
  }
  const reach = records * (isFilled ? 2 + Math.floor((checkpoints - 1) / 2) : checkpoints + 1);
  const why = sweep.strategy === 'invert' ? 'not all its state can be run backwards; ' : asked;
  const length = bound === Infinity ? 'its iterations have no bound' : `up to ${bound} iterations`;
  const beyond = bound <= reach ? `else ${passes + 1}` : `${passes + 1} if at most ${reach}, else more`;
  return {
    choice: sweep.strategy === 'store' ? 'store' : 'checkpoint',
    replays: `${passes} if at most ${records} iterations, ${beyond}`,
    reason: `${why}${length}: runs of ${records} at ${record}, replayed from ${checkpoints} checkpoints`,
  };
}

/** What the plan does with each loop, value and array, for the user. */
export function decisionsOf(module: Module, func: Func, plan: UndoPlan, share: number): Decision[] {
  const forwardMarks = new Set(forwardLoopsOf(func).map(({ mark }) => mark));
  const aboutMemory = ({ location }: Op, { saveStrategy, roots }: Kept, bytes: number): Decision => {
    const name = roots.map((root) => root.name).join(', ');
    return { subject: 'memory', location, name, choice: saveStrategy.choice, bytes, reason: saveStrategy.reason };
  };

  function aboutSweep(sweep: Sweep): Decision[] {
    const { location, strategy } = sweep;
    const isFilled = plan.firstPasses.has(sweep);
    const extra = forwardMarks.has(sweep.mark) && !isFilled ? 1 : 0;
    const contents = plan.tapes.get(sweep);
    if (!contents) {
      const choice = strategy === 'any-order' ? strategy : 'count-down';
      return [{ subject: 'loop', location, choice, bytes: 0, replays: 1 + extra, reason: WITHOUT_TAPE[choice] }];
    }
    const shape = shapeTape(contents, share, plan.place);
    const local = (count: number) => (shape.isGlobal ? 0 : count);
    const aboutValue = (value: Value, choice: string, slots: number, reason: string): Decision => ({
      subject: 'value',
      location: definitionsIn(func).get(value)?.location ?? location,
      name: contents.nameOf(value),
      choice,
      bytes: local(slots) * sizeOf(value.type),
      reason,
    });
    const slots = slotCount(shape);
    return [
      {
        subject: 'loop',
        location,
        bytes: tapeBytes(contents, shape, share),
        ...verdictOn(contents, shape, 2 + extra, isFilled),
      },
      ...contents.recorded.map((value) => aboutValue(value, 'store', shape.records, 'each iteration overwrites it')),
      ...contents.computed.map((value) =>
        aboutValue(value, 'store', shape.records, 'that costs less than computing it again'),
      ),
      ...contents.inverses.map((inverse) =>
        isFloat(inverse.state.type)
          ? aboutValue(
              inverse.state,
              ROUNDING_INVERSE,
              0,
              `as requested${isProduct(inverse) ? '; its exponent is kept apart' : ''}`,
            )
          : aboutValue(inverse.state, 'invert', 0, 'its integer updates can be undone exactly'),
      ),
      ...contents.memory.map((kept) =>
        aboutMemory(sweep, kept, local(slots) * kept.saveStrategy.slotBytes + kept.saveStrategy.ownBytes(slots, share)),
      ),
    ];
  }

  const aboutWrite = (op: Op): Decision => ({
    subject: 'memory',
    location: op.location,
    name: memoryOf(module, func).placesOf(operandOf(op))[0]?.root.name,
    choice: 'old value',
    bytes: sizeOf(pointee(operandOf(op))),
    reason: 'what this overwrites is needed again',
  });

  return allOps(func.body).flatMap((op) => [
    ...(op.kind === 'sweep' ? aboutSweep(op) : []),
    ...(plan.loops.get(op) ?? []).map((kept) => aboutMemory(op, kept, undoBytes(kept, share))),
    ...(plan.writes.has(op) ? [aboutWrite(op)] : []),
  ]);
}
