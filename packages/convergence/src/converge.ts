import { knownEnteringLanes, isWarpCollective, memoryOf, waitsIn } from '@kerngrad/analysis';
import { allOps, at, contains, refuse } from '@kerngrad/ir';
import type { Func, Module, Target } from '@kerngrad/ir';
import { separateCarvedArrays } from './carved-arrays';
import { compareSites } from './compare-sites';
import { convergeBlock } from './converge-block';
import { convergeWarp } from './converge-warp';
import { settleExtrema } from './extrema';
import { checkGridBarriers } from './grid';
import { joinBranches } from './join-branches';
import { orderHandOver, replayOrder } from './recorded-order';
import { fenceVolatileStores } from './volatile';

const barrierCount = ({ body }: Func) => allOps(body).filter(({ kind }) => kind === 'barrier').length;

function withBarriers(module: Module, func: Func, target: Target, mayFence: boolean) {
  const joined = joinBranches(module, func);
  checkGridBarriers(module, joined, target);
  const settled = settleExtrema(module, joined);
  const fenced = mayFence ? fenceVolatileStores(module, settled, target) : settled;
  const converge = () => convergeWarp(module, convergeBlock(module, fenced), target);
  return { joined: settled, addsBarriers: barrierCount(fenced) > barrierCount(joined), converge };
}

const trapCount = ({ body }: Func) => allOps(body).filter(({ kind }) => kind === 'trap').length;

export function convergeAdjoint(module: Module, func: Func, target: Target): Func {
  for (const { loop, poll } of waitsIn(module, func)) {
    const { root } = at(memoryOf(module, func).accessesOf(poll), 0).place;
    refuse(
      loop.location,
      `this loop waits for another thread through '${root.name}', and an adjoint cannot replay a lock or a flag`,
      'Order the threads with __syncthreads or separate launches, sum with atomicAdd, or use --mode forward.',
    );
  }
  const ordered = orderHandOver(module, func, target);
  return withBarriers(module, replayOrder(module, separateCarvedArrays(module, ordered)), target, true).converge();
}

/** A tangent has the primal's own collectives, unless barriers or guards are added to it here, or stand for a tile's. */
export function convergeTangent(module: Module, func: Func, target: Target): Func {
  // A lane that holds a lock must not wait for those that want it, and a device function's lanes may not be known.
  const waits = waitsIn(module, func).length > 0;
  const { joined, addsBarriers, converge } = withBarriers(module, func, target, func.kind === 'kernel' && !waits);
  if (addsBarriers || func.syncsTiles || target.emulatesWarps) return converge();
  const ifItGuards = (guarded: Func) => (trapCount(guarded) > trapCount(joined) ? guarded : joined);
  if (waits || (contains(func.body, isWarpCollective) && !knownEnteringLanes(func, target)))
    return compareSites(module, ifItGuards(convergeBlock(module, joined)));
  return ifItGuards(converge());
}

/** For a target that prints the primal too, and whose barriers wait even for the threads that have returned. */
export function convergePrimal(module: Module, func: Func, target: Target): Func {
  checkGridBarriers(module, func, target);
  for (const { loop } of waitsIn(module, func)) {
    refuse(
      loop.location,
      `this loop waits for another thread, which ${target.name} need not be running`,
      'Order the threads with __syncthreads or separate launches, or use --target cuda.',
    );
  }
  const fenced = fenceVolatileStores(module, joinBranches(module, func), target);
  return convergeWarp(module, convergeBlock(module, fenced), target);
}
