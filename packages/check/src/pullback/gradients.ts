/** A pullback in the place of the adjoint. The trial holds its gradients to differences, and here they meet `f_b`'s. */
import type { State } from '../data/memory';
import { rounder } from '../data/scalars';
import { RunFailure } from '../run/program';
import { independentsOf, keepsSeeds } from '../setup';
import { evidenceFor } from '../verify/evidence';
import type { Launches } from '../verify/launches';
import { groupByName } from '../verify/vectors';
import { PullbackCalls } from './calls';
import { compareGradients } from './compare';
import type { Pullback } from './functions';
import { checkPromises } from './promises';

/** Those of `f_b`, in their primals' types. It may trap where a pullback does not, such as on a full tape. */
async function perThreadGradients(calls: PullbackCalls, { findings }: Launches, seeds: State) {
  const { adjoint } = calls.setup.subject;
  try {
    if (!adjoint) return undefined;
    const { shadow } = await calls.run({ func: adjoint, primal: calls.inputs, shadow: seeds });
    return new Map([...shadow].map(([column, values]) => [column, values.map(rounder(column.type.name))]));
  } catch (error) {
    if (!(error instanceof RunFailure)) throw error;
    findings.notes.add(`there is no comparison with the per-thread adjoint, as ${error.message}`);
    return undefined;
  }
}

/** The gradients in each order of threads. With the primal's `results`, the pullback is also held to its promises. */
export async function pullbackGradients(
  launches: Launches,
  pullback: Pullback,
  seeds: State,
  results: State | undefined,
): Promise<State[]> {
  const { setup, findings } = launches;
  const calls = new PullbackCalls(await launches.build.main(), setup, pullback, launches.inputs);
  findings.path ??= await calls.path();
  const saved = await calls.forward();
  const gradients = await calls.gradients(saved, seeds);
  const all = [gradients];
  if (calls.executable.runner.kind === 'cpu')
    all.push(await calls.gradients(await calls.forward({ descending: !launches.keepsOrder }), seeds, true));

  const perThread = await perThreadGradients(calls, launches, seeds);
  const compared = independentsOf(setup).filter((column) => !keepsSeeds(setup, column));
  for (const found of all) {
    launches.expectDefined(pullback.backward, found, seeds);
    if (!perThread) continue;
    for (const [name, columns] of groupByName(compared))
      compareGradients(evidenceFor(findings, name).perThread, found, { seeds, gradients: perThread }, columns);
  }
  if (results) await checkPromises({ launches, calls, results, saved, seeds, gradients });
  return all;
}
