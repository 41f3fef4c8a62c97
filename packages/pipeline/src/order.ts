// Which orders of passes are accepted.
import { usageError, type Stage } from '@kerngrad/ir';
import type { Pass } from './pass';
import { isTooLate, stageAfter, stagesOf, type Placed } from './stages';

/** A pass, or several that may run in any order. */
export type Step = Pass | readonly Pass[];

function checkNeeds(passes: readonly Placed[], known: readonly Placed[]): void {
  const provided = new Set<string>();
  for (const pass of passes) {
    const missing = pass.needs?.find((need) => !provided.has(need));
    if (missing !== undefined) {
      const providers = new Set(known.filter(({ provides }) => provides?.includes(missing)).map(({ name }) => name));
      usageError(
        `pass '${pass.name}' needs '${missing}', which no earlier pass provides`,
        providers.size ? `put '${[...providers].join("' or '")}' before it` : 'add a pass that provides it',
      );
    }
    for (const property of pass.provides ?? []) {
      if (provided.has(property))
        usageError(`pass '${pass.name}' provides '${property}' a second time`, 'remove one of the two');
      provided.add(property);
    }
  }
}

/** Stops on a pass that comes after its stage, in a pipeline that is given IR at the stage `start`. */
export function checkStages(passes: readonly Placed[], start: Stage): void {
  let current = start;
  let begunBy: Placed | undefined;
  for (const pass of passes) {
    if (isTooLate(pass, current)) {
      const problem = `pass '${pass.name}' is for stage '${stagesOf(pass).join("' or '")}'`;
      if (!begunBy) usageError(`${problem}, but the IR is at stage '${current}'`, 'give it the IR of its own stage');
      usageError(`${problem}, but '${begunBy.name}' has begun stage '${current}'`, `put '${begunBy.name}' after it`);
    }
    const next = stageAfter(pass, current);
    if (next !== current) begunBy = pass;
    current = next;
  }
}

/** Stops unless every pass comes in its stage, and after the one that provides each thing it needs. */
export function checkOrder(passes: readonly Placed[], known: readonly Placed[] = passes): void {
  checkNeeds(passes, known);
  checkStages(passes, 'source');
}

/** The number of the step that each pass belongs to, by name. A pass that is in several steps has none. */
function stepNumbers(steps: readonly Step[]): Map<string, number | undefined> {
  const numbers = new Map<string, number | undefined>();
  steps.forEach((step, number) => {
    for (const { name } of [step].flat()) numbers.set(name, numbers.has(name) ? undefined : number);
  });
  return numbers;
}

/** Stops unless the passes that have one place among `steps` run at most once, and in that order. */
export function checkSteps(passes: readonly Placed[], steps: readonly Step[]): void {
  const numbers = stepNumbers(steps);
  const seen = new Map<string, number>();
  for (const { name } of passes) {
    const number = numbers.get(name);
    if (number === undefined) continue;
    if (seen.has(name)) usageError(`pass '${name}' can run only once`, 'remove one of the two');
    const [later] = [...seen].find(([, other]) => other > number) ?? [];
    if (later !== undefined) usageError(`pass '${name}' cannot run after '${later}'`, `put '${later}' after it`);
    seen.set(name, number);
  }
}

/** Puts back each required pass of `steps` that is left out, before the first pass of a later step, or else last. */
export function withRequired(passes: readonly Pass[], steps: readonly Step[]): Pass[] {
  const numbers = stepNumbers(steps);
  const numberOf = ({ name }: Pass) => numbers.get(name) ?? -1;
  const standsFor = (pass: Pass, other: Pass) =>
    pass.name === other.name || pass.provides?.some((property) => other.provides?.includes(property));
  const list = [...passes];
  for (const pass of steps.flat()) {
    if (!pass.required || list.some((each) => standsFor(each, pass))) continue;
    const position = list.findIndex(
      (each) => numberOf(each) > numberOf(pass) || isTooLate(pass, stageAfter(each, 'source')),
    );
    list.splice(position < 0 ? list.length : position, 0, pass);
  }
  return list;
}
