import { isBefore, usageError } from '@kerngrad/ir';
import type { Pass, PassOptions } from './pass';
import { stagesAlong, stagesOf } from './stages';

const passNames = (passes: readonly Pass[]): string[] => [...new Set(passes.map(({ name }) => name))];

/** The places of a pass in a pipeline: all of them for `simplify`, and only its second run for `simplify:2`. */
export function positionsOf(passes: readonly Pass[], selector: string): number[] {
  const [, name = selector, run] = /^(.*):(\d+)$/.exec(selector) ?? [];
  const all = passes.flatMap((pass, i) => (pass.name === name ? [i] : []));
  if (!all.length) usageError(`there is no pass '${name}'`, `the passes are ${passNames(passes).join(', ')}`);
  if (run === undefined) return all;
  return [
    all[Number(run) - 1] ?? usageError(`there is no run ${run} of pass '${name}'`, `its runs are 1 to ${all.length}`),
  ];
}

function edit(passes: readonly Pass[], selector: string, change: (pass: Pass) => readonly Pass[]): Pass[] {
  const positions = positionsOf(passes, selector);
  return passes.flatMap((pass, i) => (positions.includes(i) ? change(pass) : [pass]));
}

export const insertBefore = (passes: readonly Pass[], selector: string, ...added: Pass[]): Pass[] =>
  edit(passes, selector, (pass) => [...added, pass]);

export const insertAfter = (passes: readonly Pass[], selector: string, ...added: Pass[]): Pass[] =>
  edit(passes, selector, (pass) => [pass, ...added]);

/** Adds each pass at the start of its stage, but after the passes that it needs and those added before it. */
export function insertInStage(passes: readonly Pass[], ...added: Pass[]): Pass[] {
  const list = [...passes];
  for (const pass of added) {
    const stage = stagesOf(pass)[0] ?? usageError(`pass '${pass.name}' names no stage`, "give it a 'stage'");
    const stages = stagesAlong(list);
    const start = stages.findIndex((each) => !isBefore(each, stage));
    const lastAhead = list.findLastIndex(
      (each, i) =>
        (added.includes(each) && stages[i] === stage) ||
        each.provides?.some((property) => pass.needs?.includes(property)),
    );
    list.splice(start < 0 ? list.length : Math.max(start, lastAhead + 1), 0, pass);
  }
  return list;
}

export const replacePass = (passes: readonly Pass[], selector: string, ...replacements: Pass[]): Pass[] =>
  edit(passes, selector, () => replacements);

export const removePass = (passes: readonly Pass[], selector: string): Pass[] => edit(passes, selector, () => []);

/** Runs one pass with other options than the rest. */
export const configurePass = (passes: readonly Pass[], selector: string, options: Partial<PassOptions>): Pass[] =>
  edit(passes, selector, (pass) => [
    {
      ...pass,
      run: (module, context) => pass.run(module, { ...context, options: { ...context.options, ...options } }),
    },
  ]);

/** Looks up the names in a list. Of several known passes with one name, the last wins. */
export const resolvePasses = (list: readonly (Pass | string)[], known: readonly Pass[]): Pass[] =>
  list.map((entry) =>
    typeof entry === 'string'
      ? (known.findLast(({ name }) => name === entry) ??
        usageError(`there is no pass '${entry}'`, `the passes are ${passNames(known).join(', ')}`))
      : entry,
  );
