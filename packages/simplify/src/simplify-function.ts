import { walk } from '@kerngrad/ir';
import type { Func, Module } from '@kerngrad/ir';
import { dropNeedlessBarriers } from './barriers';
import { removeDeadCode } from './dead-code';
import { fold } from './fold';
import { promote } from './promote';
import { foldTrueFlags } from './true-flags';

const MOST_ROUNDS = 24;

/** Changes whenever a rewrite achieves something. */
function fingerprint(func: Func): string {
  let [ops, values] = [0, 0];
  walk(func.body, (op) => {
    ops++;
    values += op.operands.length + op.results.length;
  });
  return `${ops} ${values}`;
}

/** Runs the rewrites, and `also`, until none of them finds more to do. */
export function simplifyFunction(module: Module, start: Func, also: (func: Func) => Func = (func) => func): Func {
  let func = start;
  for (let [round, before] = [0, '']; round < MOST_ROUNDS && before !== fingerprint(func); round++) {
    before = fingerprint(func);
    func = also(dropNeedlessBarriers(module, removeDeadCode(module, fold(module, foldTrueFlags(promote(func))))));
  }
  return func;
}
