import { FALSE, TRUE, at, functionById, isConstant, sameOperand } from '@kerngrad/ir';
import type { Builder, Call, Func, Module, Operand } from '@kerngrad/ir';
import {
  adjointValue,
  branchArms,
  buildArm,
  collect,
  contribute,
  maskedValue,
  usedFlag,
  type Adjoints,
} from './contributions';

/** Whether a result of a callee has no seed, has one, or has one that comes with its own condition. */
export type Seeding = 'none' | 'always' | 'flagged';

/**
 * The adjoint of a callee. It takes the callee's parameters, then each seed with its flag if it has one, and yields an
 * adjoint for each of `outputs`, again with its flag if it has one.
 */
export interface CalleeAdjoint {
  readonly id: string;
  readonly outputs: readonly { readonly index: number; readonly flagged: boolean }[];
}

export function reverseCall(
  b: Builder,
  module: Module,
  adjoints: Adjoints,
  op: Call,
  adjointOf: (callee: Func, seeding: readonly Seeding[]) => CalleeAdjoint,
): void {
  const seeds = op.results.map((result) => collect(b, adjoints, result));
  const given = seeds.flatMap((seed) => seed ?? []);
  const [first] = given;
  if (!first) return;
  const alike = given.every(({ when }) => sameOperand(when, first.when));
  const seeding = seeds.map((seed) => (!seed ? 'none' : alike || isConstant(seed.when, true) ? 'always' : 'flagged'));
  const { id, outputs } = adjointOf(functionById(module, op.callee), seeding);

  function call(into: Adjoints): void {
    const operands = seeds.flatMap((seed, i) =>
      !seed ? [] : seeding[i] === 'flagged' ? [maskedValue(b, seed), seed.when] : [seed.value],
    );
    const received = outputs.map(({ index, flagged }) => {
      const argument = at(op.operands, index);
      return { argument, value: adjointValue(argument), flag: flagged ? usedFlag(argument) : undefined };
    });
    b.add({
      kind: 'call',
      callee: id,
      operands: [...op.operands, ...operands],
      results: received.flatMap(({ value, flag }) => (flag ? [value, flag] : [value])),
    });
    for (const { argument, value, flag } of received)
      contribute(into, argument, { value, when: flag ?? TRUE, masked: true });
  }
  const when = alike ? first.when : given.reduce<Operand>((any, seed) => b.or(any, seed.when), FALSE);
  if (isConstant(when, true)) call(adjoints);
  else branchArms(b, adjoints, when, buildArm(b, call), { ops: [], totals: new Map() });
}
