// Program order is the order between threads only if those that skip a barrier then leave shared memory and barriers alone.
import type { Location } from '@kerngrad/ir';
import { without } from '../expressions/conditions';
import { giveUp, variesAlong, type Expr } from '../expressions/graph';
import type { State } from './state';

export function requireMet({ met, path }: State, location: Location): void {
  if (without([...met], path.conditions).length > 0) giveUp('only some threads come to one of its barriers', location);
}

export function meet(state: State, location: Location): void {
  const { met, path, lanes, launch } = state;
  requireMet(state, location);
  const holdsForAll = (condition: Expr) => lanes?.block.evaluate(condition)?.every((value) => value !== 0) === true;
  for (const condition of path.conditions)
    if (variesAlong(condition, launch.threadAxes) && !holdsForAll(condition)) met.add(condition);
}
