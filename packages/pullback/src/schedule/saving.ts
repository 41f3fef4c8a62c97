// The host's side of the values that a raised forward saves.
import { VOID, launch, pointerTo, zeroOf, type Func, type Operand } from '@kerngrad/ir';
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

export function savingOf(kernel: Func, raised: RaisedKernel, program: Program<Piece>, saved: readonly SavedValue[]): Saver {
  function placeSaved(host: Host): Operand {
    const arena = createArena(host.b, host.given.saved ?? zeroOf(pointerTo(VOID)));
    saved.forEach(({ witness }, i) => host.place(arena, sourceOfSaved(saved, i), countOf(raised.launch.graph, program.rows), witness.type));
    return arena.used();
  }
  const savedBytes: Saver['savedBytes'] = (b, given) => placeSaved(new Host(b, given));
  if (saved.length === 0) return { functions: [], placeSaved, savedBytes };
  const saving = savingForward(kernel, raised, program, saved);
  return {
    functions: [saving],
    placeSaved,
    savedBytes,
    forward(b, given) {
      const host = new Host(b, given);
      placeSaved(host);
      const arrays = saved.map((_, i) => host.pointerOf(sourceOfSaved(saved, i)));
      return launch(b, saving, given, [...kernel.params.map(({ value }) => value), ...arrays]);
    },
  };
}
