// Program order is the order between threads only if those that skip a barrier then leave shared memory and barriers alone.
import type { Location } from '@kerngrad/ir';
import { without } from '../expressions/conditions';
import { giveUp, variesAlong, type Expr } from '../expressions/graph';
import type { State } from './state';

export function requireMet({ met, path }: State, location: Location): void {
  if (without([...met], path.conditions).length > 0)
    giveUp('only some threads come to one of its barriers or shuffles', location);
}

/** `mayDiffer` names the conditions that can tell threads apart without varying along their axes. */
export function meet(state: State, location: Location, mayDiffer = (_condition: Expr) => false): void {
  const { met, path, lanes, launch } = state;
  requireMet(state, location);
  const holdsForAll = (condition: Expr) => lanes?.block.evaluate(condition)?.every((value) => value !== 0) === true;
  for (const condition of path.conditions)
    if (mayDiffer(condition) || (variesAlong(condition, launch.threadAxes) && !holdsForAll(condition)))
      met.add(condition);
}
