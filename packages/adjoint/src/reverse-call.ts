import { FALSE, at, functionById, isConstant } from '@kerngrad/ir';
import type { Builder, Call, Func, Module, Operand } from '@kerngrad/ir';
import {
  adjointValue,
  always,
  branchesOfIf,
  buildBranch,
  collect,
  contribute,
  maskedValue,
  type Adjoints,
} from './contributions';

/** The adjoint of a callee. It takes the callee's parameters and then the seeds, and yields the adjoints of `outputs`. */
export interface CalleeAdjoint {
  readonly id: string;
  readonly outputs: readonly number[];
}

/** `seeded` says which of the callee's results have a seed. */
export type AdjointOf = (callee: Func, seeded: readonly boolean[]) => CalleeAdjoint;

export function reverseCall(b: Builder, module: Module, adjoints: Adjoints, op: Call, adjointOf: AdjointOf): void {
  const seeds = op.results.map((result) => collect(b, adjoints, result));
  const given = seeds.flatMap((seed) => seed ?? []);
  if (given.length === 0) return;
  const { id, outputs } = adjointOf(functionById(module, op.callee), seeds.map(Boolean));
  const when = given.reduce<Operand>((any, seed) => b.or(any, seed.when), FALSE);

  function call(into: Adjoints): void {
    const operands = given.map((seed) => (seed.when === when ? seed.value : maskedValue(b, seed)));
    const inputs = outputs.map((index) => at(op.operands, index));
    const results = inputs.map(adjointValue);
    b.add({ kind: 'call', callee: id, operands: [...op.operands, ...operands], results });
    inputs.forEach((input, i) => contribute(into, input, always(at(results, i))));
  }
  if (isConstant(when, true)) call(adjoints);
  else branchesOfIf(b, adjoints, when, buildBranch(b, call), { ops: [], totals: new Map() });
}
