import { misuse } from '@kerngrad/ir';
import type { Pass, PassOptions } from './pass';

const passNames = (passes: readonly Pass[]): string[] => [...new Set(passes.map(({ name }) => name))];

/** The places of a pass in a pipeline: all of them for `simplify`, and only its second run for `simplify:2`. */
export function positionsOf(passes: readonly Pass[], selector: string): number[] {
  const [, name = selector, run] = /^(.*):(\d+)$/.exec(selector) ?? [];
  const all = passes.flatMap((pass, i) => (pass.name === name ? [i] : []));
  if (!all.length) misuse(`there is no pass '${name}'`, `the passes are ${passNames(passes).join(', ')}`);
  if (run === undefined) return all;
  return [
    all[Number(run) - 1] ?? misuse(`there is no run ${run} of pass '${name}'`, `its runs are 1 to ${all.length}`),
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
        misuse(`there is no pass '${entry}'`, `the passes are ${passNames(known).join(', ')}`))
      : entry,
  );

/** Adds each of `required` that the list leaves out, before the next pass of `usual` that it runs once, or else last. */
export function withRequired(passes: readonly Pass[], required: readonly Pass[], usual: readonly Pass[]): Pass[] {
  const list = [...passes];
  const runsOf = ({ name }: Pass) => list.flatMap((pass, i) => (pass.name === name ? [i] : []));
  for (const pass of required.filter((each) => runsOf(each).length === 0)) {
    const later = usual
      .slice(usual.indexOf(pass) + 1)
      .filter((each) => usual.indexOf(each) === usual.lastIndexOf(each));
    const [position = list.length] = later.flatMap(runsOf);
    // Its place follows from the others', which may rightly stop short of what it usually comes after.
    list.splice(position, 0, { ...pass, needs: [] });
  }
  return list;
}
