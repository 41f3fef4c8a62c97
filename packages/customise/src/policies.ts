import { memoryOf, type Place } from '@kerngrad/analysis';
import { mapAdjoints, mapFunctions, mapOps, usageError, operandOf, withDecisions } from '@kerngrad/ir';
import type { Decision, Func, Location } from '@kerngrad/ir';
import { LOOP_MARKS, onBehalfOf, type LoopMark, type Pass } from '@kerngrad/pipeline';

/** Marks a loop as a pragma would, or leaves it to the compiler. */
export type LoopPolicy = (loop: { readonly function: string; readonly location: Location }) => LoopMark | undefined;

const ACCUMULATIONS = ['atomic', 'warp', 'plain'] as const;

/** Says how an adjoint adds to a shadow such as `x_b`, or leaves it to the compiler. `plain` promises one thread per element. */
export type AccumulationPolicy = (sum: {
  readonly function: string;
  readonly shadow: string;
  readonly location: Location;
}) => (typeof ACCUMULATIONS)[number] | undefined;

/** Policies by the names of their plugins. */
type Policies<Policy> = readonly (readonly [plugin: string, policy: Policy])[];

/** What the plugins want at one site. They must not disagree. */
function ask<Site extends { readonly location: Location }, Answer extends string>(
  policies: Policies<(site: Site) => Answer | undefined>,
  site: Site,
  choices: readonly Answer[],
): { plugin: string; answer: Answer } | undefined {
  const [first, ...others] = policies.flatMap(([plugin, policy]) => {
    const answer = onBehalfOf(`the policy of plugin '${plugin}'`, () => policy(site));
    if (answer === undefined) return [];
    if (choices.includes(answer)) return [{ plugin, answer }];
    const remedy = `return one of ${choices.join(', ')}, or undefined`;
    return usageError(`the policy of plugin '${plugin}' gave '${String(answer)}'`, remedy, site.location);
  });
  const rival = others.find(({ answer }) => answer !== first?.answer);
  if (first && rival) {
    const message = `plugin '${first.plugin}' wants '${first.answer}' here, and plugin '${rival.plugin}' wants '${rival.answer}'`;
    usageError(message, 'have one of them return undefined', site.location);
  }
  return first;
}

export const applyLoopPolicies = (policies: Policies<LoopPolicy>): Pass => ({
  name: 'loop-policies',
  description: 'Lets plugins mark the loops that have no pragma',
  stage: 'source',
  required: true,
  run: (module) =>
    mapFunctions(module, (func) => ({
      ...func,
      body: mapOps(func.body, (op) => {
        if (op.kind !== 'loop' || op.hints.pragma) return op;
        const found = ask(policies, { function: func.id, location: op.location }, LOOP_MARKS);
        return found ? { ...op, hints: { ...op.hints, pragma: [found.answer] } } : op;
      }),
    })),
});

/** Only what the caller passed by pointer can be added to atomically: the rest is private, or staged in shared memory. */
const isCallersArray = (func: Func, { root }: Place) =>
  func.params.some(({ value, passing }) => value === root.value && passing === 'value');

export const applyAccumulationPolicies = (policies: Policies<AccumulationPolicy>): Pass => ({
  name: 'accumulation-policies',
  description: 'Lets plugins say how each sum reaches a shadow array',
  stage: 'taped',
  needs: ['tapes'],
  run: (module, { options }) =>
    mapAdjoints(module, (func) => {
      const memory = memoryOf(module, func);
      const decisions: Decision[] = [];
      const body = mapOps(func.body, (op) => {
        if (op.kind !== 'accumulate' || op.sharing !== 'open') return op;
        const [place, ...others] = memory.placesOf(operandOf(op));
        if (!place || others.length > 0 || !isCallersArray(func, place)) return op;
        const { location } = op;
        const id = func.companion?.primal ?? func.id;
        const found = ask(policies, { function: id, shadow: place.root.name, location }, ACCUMULATIONS);
        if (!found) return op;
        const { plugin, answer } = found;
        if (options.deterministic && answer !== 'plain')
          usageError(
            `plugin '${plugin}' wants '${answer}' here, which is not deterministic`,
            'leave out one of the two',
            location,
          );
        const choice = answer === 'warp' ? 'warp sum' : answer;
        decisions.push({
          subject: 'accumulation',
          location,
          name: place.root.name,
          choice,
          reason: `plugin '${plugin}' chose it`,
        });
        return { ...op, sharing: answer };
      });
      return withDecisions({ ...func, body }, decisions);
    }),
});
