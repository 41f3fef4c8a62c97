import type { Func, Module } from '@kerngrad/ir';
import type { Block } from '../syntax';
import { coalesce } from './coalesce';
import { declareLocals } from './declare';
import type { Boundary, DialectFor, Restrictions } from './dialect';
import { joinTests } from './join-tests';
import { recoverJumps } from './jumps';
import { lowerBody } from './lower';
import { prune } from './prune';
import { returnEarly } from './returns';
import { schedule } from './schedule';
import { fuseConditions, shapeControlFlow } from './shape';

function restoreControlFlow(body: Block, restrictions: Restrictions): Block {
  // The second round sees the flags that the first left unassigned in loops.
  const withJumps = joinTests(prune(recoverJumps(recoverJumps(body, restrictions), restrictions)));
  const fused = fuseConditions(withJumps);
  return shapeControlFlow(fused === withJumps ? fused : prune(fused), restrictions);
}

/** A function's body as a person would write it: with variables for its values, and jumps for its flags. */
export function structureBody(
  func: Func,
  boundary: Boundary,
  module: Module,
  dialectFor: DialectFor,
  restrictions: Restrictions = {},
): Block {
  const lowered = prune(lowerBody(func.body, boundary, module, dialectFor, restrictions));
  const merged = coalesce(schedule(lowered), boundary.variables);
  return declareLocals(restoreControlFlow(func.kind === 'host' ? returnEarly(merged) : merged, restrictions));
}
