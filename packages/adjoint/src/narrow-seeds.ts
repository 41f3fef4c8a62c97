/**
 * The seeds of a 16-bit array that is only in `--of` are 16-bit too. Where the primal reads such an array, the adjoint
 * adds to them, which is precise enough only if each read adds once to an element.
 */
import {
  cachedInModule,
  enclosing,
  indicesIn,
  memoryOf,
  ownershipOf,
  positionsReadBy,
  type Ownership,
} from '@kerngrad/analysis';
import { allOps, contains, functionById, isNarrowFloat, pointee, refuse, shadowOf } from '@kerngrad/ir';
import type { Func, Module, Op } from '@kerngrad/ir';
import { launchGuard } from './launch-proofs';

function addsToNarrow(module: Module, op: Op): boolean {
  if (op.kind === 'call') return addsToNarrowIn(module, functionById(module, op.callee));
  const shadow = op.kind === 'load' ? shadowOf(op) : undefined;
  return shadow !== undefined && isNarrowFloat(pointee(shadow));
}

const addsToNarrowIn = cachedInModule((module, func) => contains(func.body, (op) => addsToNarrow(module, op)));

export function checkNarrowSeeds(module: Module, func: Func): Func {
  /** The shadow of the output that a read goes to. In a second derivative, that may be through the output's tangent. */
  function seedsOf(read: Op) {
    const roots = memoryOf(module, func)
      .accessesOf(read)
      .map(({ place: { root } }) => func.params.find(({ value }) => value === root.value)?.shadow?.of ?? root.name);
    const shadows = func.params.flatMap(({ shadow }) => (shadow?.kind === 'adjoint' ? shadow : []));
    return shadows.find(({ of, isWidened }) => roots.includes(of) && !isWidened);
  }

  function proofFor(read: Op): Ownership {
    const seeds = seedsOf(read);
    const proof = read.kind === 'load' && seeds?.use !== 'reads' ? ownershipOf(module, func, [read]) : undefined;
    const loops = enclosing(func, read).flatMap(({ op }) => (op.kind === 'loop' ? [op] : []));
    const unknowns = [...positionsReadBy(module, func), ...loops.map(indicesIn(module, func).iterationOf)];
    if (proof && unknowns.every(proof.agreeOn)) return proof;
    const name = seeds ? `'${seeds.of}'` : 'the result';
    const alternative = seeds?.use === 'reads' ? ', or leave it out of --of' : '';
    return refuse(
      read.location,
      `${name} may be read many times here, and its 16-bit adjoint cannot hold such a sum`,
      seeds ? `Name ${name} in --wrt too, which makes its adjoint float${alternative}.` : 'Work on a local variable.',
    );
  }

  const proofs = allOps(func.body)
    .filter((op) => addsToNarrow(module, op))
    .map(proofFor);
  if (proofs.length === 0) return func;
  const message = `kerngrad: in this launch ${func.name} would add up 16-bit seeds; name its outputs in --wrt too`;
  return { ...func, body: { ...func.body, ops: [...launchGuard(func, proofs, message), ...func.body.ops] } };
}
