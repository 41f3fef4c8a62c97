// The host's side of the values that a raised forward saves.
import { VOID, either, launch, pointerTo, size, volumeOf, zeroOf, type Func, type Operand } from '@kerngrad/ir';
import { createArena } from '../arena';
import type { Program } from '../nests/normalize';
import type { Piece } from '../nests/piece';
import type { RaisedKernel } from '../raise/groupings';
import type { Raised } from '../raised';
import type { SavedValue } from '../transpose/saved';
import { countOf } from './geometry';
import { Host } from './launches';
import { savingForward, sourceOfSaved } from './saving-forward';

export interface Saver extends Pick<Raised, 'functions' | 'savedBytes' | 'forward'> {
  /** Gives each array its place in the saved buffer, and returns their size. */
  readonly placeSaved: (host: Host) => Operand;
}

/** A forward that must launch in any block has few registers. With `smallBlock`, blocks up to that size get one that has more. */
export function savingOf(
  kernel: Func,
  raised: RaisedKernel,
  program: Program<Piece>,
  saved: readonly SavedValue[],
  smallBlock?: number,
): Saver {
  function placeSaved(host: Host): Operand {
    const arena = createArena(host.b, host.given.saved ?? zeroOf(pointerTo(VOID)));
    saved.forEach(({ witness }, i) =>
      host.place(arena, sourceOfSaved(saved, i), countOf(raised.launch.graph, program.rows), witness.type),
    );
    return arena.used();
  }
  const savedBytes: Saver['savedBytes'] = (b, given) => placeSaved(new Host(b, given));
  if (saved.length === 0) return { functions: [], placeSaved, savedBytes };
  const saving = savingForward(kernel, raised, program, saved);
  const forSmall = (threads: number): Func => {
    const copy = savingForward(kernel, raised, program, saved);
    return { ...copy, id: `${copy.id}.small`, name: `${copy.name}_small`, launchBounds: [threads] };
  };
  const small = smallBlock && !kernel.launchBounds ? forSmall(smallBlock) : undefined;
  return {
    functions: [saving, ...(small ? [small] : [])],
    placeSaved,
    savedBytes,
    forward(b, given) {
      const host = new Host(b, given);
      placeSaved(host);
      const arrays = saved.map((_, i) => host.pointerOf(sourceOfSaved(saved, i)));
      const launching = (func: Func) => () =>
        launch(b, func, given, [...kernel.params.map(({ value }) => value), ...arrays]);
      if (!small || !smallBlock) return launching(saving)();
      return either(b, b.binary('le', volumeOf(b, given.block), size(smallBlock)), launching(small), launching(saving));
    },
  };
}
