import { memoryOf, waitsIn } from '@kerngrad/analysis';
import { at, refuse } from '@kerngrad/ir';
import type { Func, Module } from '@kerngrad/ir';
import { convergeBlock } from './converge-block';
import { convergeWarp } from './converge-warp';
import { settleExtrema } from './extrema';
import { fenceVolatileStores } from './volatile';

const convergeAll = (module: Module, func: Func) => convergeWarp(module, convergeBlock(module, func));

export function convergeAdjoint(module: Module, func: Func): Func {
  for (const { loop, poll } of waitsIn(module, func)) {
    const { root } = at(memoryOf(module, func).accessesOf(poll), 0).place;
    refuse(
      loop.location,
      `this loop waits for another thread through '${root.name}', and an adjoint cannot replay a lock or a flag`,
      'Order the threads with __syncthreads or separate launches, sum with atomicAdd, or use --mode forward.',
    );
  }
  return convergeAll(module, fenceVolatileStores(module, settleExtrema(module, func)));
}

/** A tangent has the primal's own collectives, unless barriers are added to it here or stand for a tile's. */
export function convergeTangent(module: Module, func: Func): Func {
  const settled = settleExtrema(module, func);
  // A lane that holds a lock must not wait for those that want it, and a device function's lanes are not known.
  const mayFence = func.kind === 'kernel' && waitsIn(module, settled).length === 0;
  const fenced = mayFence ? fenceVolatileStores(module, settled) : settled;
  return fenced === func && !func.syncsTiles ? func : convergeAll(module, fenced);
}
