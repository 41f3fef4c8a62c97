// The host code of a backward that gathers.
import {
  SUCCESS,
  VOID,
  copyMemory,
  either,
  inTurn,
  pointerTo,
  size,
  zeroOf,
  type Operand,
  type Target,
} from '@kerngrad/ir';
import { createArena, type Arena } from '../arena';
import { not } from '../expressions/conditions';
import { EXACT, isLiteral } from '../expressions/nodes';
import { lengthOf } from '../schedule/boxes';
import { runSchedule, workspaceBytes, type Host } from '../schedule/launches';
import type { Backward } from './backward';
import type { Step } from './kernel';

function placeScratch(host: Host, { scratch }: Backward, workspace: Operand): Arena {
  const arena = createArena(host.b, workspace);
  for (const { source, length, type } of scratch) host.place(arena, source, length, type);
  return arena;
}

export function bytesOfGathers(host: Host, backward: Backward, target: Target): Operand {
  const own = placeScratch(host, backward, zeroOf(pointerTo(VOID))).used();
  return backward.rows ? host.b.binary('add', own, workspaceBytes(host, backward.rows, target)) : own;
}

export function runGathers(host: Host, backward: Backward, workspace: Operand, target: Target): Operand {
  const { b, lowering } = host;
  const { scratch, starts, steps, rows, lastSteps } = backward;
  const rest = placeScratch(host, backward, workspace).take(size(0), VOID, 'rest');
  function run([variant, ...others]: Step): Operand {
    if (!variant) return SUCCESS;
    const [x, y] = variant.block;
    const launch = () =>
      host.launch(
        variant,
        {
          blocks: lowering.value(variant.blocks, EXACT),
          block: [lowering.value(x, EXACT), lowering.value(y, EXACT)],
        },
        variant.sharedBytes,
      );
    return either(
      b,
      lowering.value(variant.condition),
      () => lowering.scoped(launch),
      () => lowering.scoped(() => run(others)),
    );
  }
  const begin =
    ({ gradient, start, isAssigned }: Backward['starts'][number]) =>
    () => {
      const { parameter, type, home } = gradient;
      const length = lengthOf(isAssigned.graph, parameter, type);
      const copy = () => {
        const to = b.convert(host.pointerOf(home), pointerTo(VOID));
        return copyMemory(
          b,
          to,
          host.pointerOf({ kind: 'seed', parameter }),
          host.bytesOf(length, type),
          host.given.stream,
        );
      };
      return start === 'kept'
        ? SUCCESS
        : host.onlyIf(not(isAssigned), start === 'seed' ? copy : () => host.clear(home, length, type));
    };
  return inTurn(b, [
    ...starts.map(begin),
    ...scratch
      .filter(({ hasGaps }) => !isLiteral(hasGaps, false))
      .map(
        ({ source, type, length, hasGaps }) =>
          () =>
            host.onlyIf(hasGaps, () => host.clear(source, length, type)),
      ),
    ...steps.map((step) => () => run(step)),
    ...(rows ? [() => runSchedule(host, rows, rest, target)] : []),
    ...lastSteps.map((step) => () => run(step)),
  ]);
}
