import { declareCompanions } from '@kerngrad/activity';
import { copyForWorkspace } from '@kerngrad/atomic-accumulation';
import { applyAccumulationPolicies, applyLoopPolicies, applyRules, callCompanions } from '@kerngrad/customise';
import { readModule, type ReadOptions, type ReadResult, type SourceFile } from '@kerngrad/frontend';
import { STAGES, usageError, type LibraryRule } from '@kerngrad/ir';
import {
  byName,
  checkOrder,
  checkSteps,
  guardPass,
  insertInStage,
  mergeRules,
  onBehalfOf,
  passesOf,
  resolvePasses,
  slopeAndGuard,
  stagesOf,
  withRequired,
  type PartialDerivative,
  type Pass,
  type Rule,
  type RuleExpression,
  type Step,
} from '@kerngrad/pipeline';
import { api, type Plugin, type PluginApi, type PluginEntry } from './api';
import { defaultPlugins, defaultSteps } from './default-pipeline';
import { makePlugin } from './plugin-options';

export type PassList = readonly (Pass | string)[];

export interface PipelineOptions {
  readonly plugins?: readonly PluginEntry[] | undefined;
  /** The whole pipeline, or a function that edits the default one. A string names a known pass. */
  readonly passes?: PassList | ((defaults: readonly Pass[], api: PluginApi) => PassList) | undefined;
}

export interface Pipeline {
  readonly passes: readonly Pass[];
  /** Every pass that a list may name. */
  readonly known: readonly Pass[];
  readonly rules: ReadonlyMap<string, Rule>;
  /** The functions for which the user's plugins have rules. */
  readonly ruled: readonly string[];
  /** Whether a pass of the user's comes late enough to edit adjoints. */
  readonly mayEditAdjoints: boolean;
  /** The plugins' rules for the calls of host code. */
  readonly libraryRules: readonly LibraryRule[];
  /** The front end, told of the plugins' rules, with custom derivatives in place. */
  read(source: SourceFile, options: ReadOptions): ReadResult;
}

/** Checks the passes that a user's code gives, and has them answer for their own failures. */
function adopt(list: PassList, owner: string, known: readonly Pass[]): Pass[] {
  if (!Array.isArray(list)) usageError(`${owner} did not give a list of passes`);
  return resolvePasses(list, known).map((pass) => {
    if (typeof pass?.name !== 'string' || typeof pass.run !== 'function') {
      usageError(`${owner} gave a pass without a name or a run function`);
    }
    const unknown = stagesOf(pass).find((stage) => !STAGES.includes(stage));
    if (unknown !== undefined)
      usageError(`pass '${pass.name}' of ${owner} names the stage '${unknown}'`, `the stages are ${STAGES.join(', ')}`);
    return known.includes(pass) ? pass : guardPass(pass, `pass '${pass.name}' of ${owner}`);
  });
}

/** A rule whose IR builders answer for their own failures. */
function guardRule({ name, partials }: Rule, owner: string): Rule {
  const guard = (expression: RuleExpression): RuleExpression =>
    typeof expression === 'string'
      ? expression
      : (b, value) =>
          onBehalfOf(`the rule for '${name}' of ${owner}`, () => {
            const built = expression(b, value);
            if (built?.type?.kind !== 'scalar') throw new Error('it did not return a number of the IR');
            return built;
          });
  const guarded = Object.entries(partials).map(([parameter, partial]): [string, PartialDerivative] => {
    const { slope, when } = slopeAndGuard(partial);
    const safe = typeof slope === 'object' ? slope : guard(slope);
    return [parameter, when === undefined ? safe : { slope: safe, when: guard(when) }];
  });
  return { name, partials: Object.fromEntries(guarded) };
}

/** The default passes, and those that carry out the plugins' rules and policies. */
function builtInSteps(plugins: readonly Plugin[], ruled: ReadonlySet<string>): readonly Step[] {
  const loops = plugins.flatMap(({ name, loopPolicy }) => (loopPolicy ? [[name, loopPolicy] as const] : []));
  const sums = plugins.flatMap(({ name, accumulationPolicy: policy }) => (policy ? [[name, policy] as const] : []));
  return [
    ...(ruled.size ? [applyRules(ruled)] : []),
    ...(loops.length ? [applyLoopPolicies(loops)] : []),
    ...defaultSteps.flatMap((step) =>
      step === copyForWorkspace && sums.length ? [applyAccumulationPolicies(sums), step] : [step],
    ),
  ];
}

const hasOptions = (entry: PluginEntry): entry is Extract<PluginEntry, readonly unknown[]> => Array.isArray(entry);

/** Puts together the passes and rules that the options ask for. */
export function assemblePipeline(options: PipelineOptions & { readonly order?: number | undefined }): Pipeline {
  const plugins = (options.plugins ?? []).map((entry, i): Plugin => {
    const [plugin, given] = hasOptions(entry) ? entry : [entry];
    const made = makePlugin(plugin, given ?? {}, `plugin '${plugin?.name || i + 1}'`);
    if (typeof made?.name !== 'string')
      usageError(`plugin ${i + 1} has no name`, 'a plugin is { name, rules, passes }');
    return { ...made, passes: adopt(made.passes ?? [], `plugin '${made.name}'`, []) };
  });
  const allRules = [...byName(plugins, 'rule', ({ rules }) => rules).values()];
  const withPartials = plugins.map(({ name, passes = [], rules = [] }) => ({
    name,
    passes,
    rules: rules.flatMap((rule) => ('partials' in rule ? guardRule(rule, `plugin '${name}'`) : [])),
  }));
  const steps = builtInSteps(plugins, new Set(withPartials.flatMap(({ rules }) => rules.map(({ name }) => name))));
  let passes: readonly Pass[] = steps.flat();
  const builtIn = [...passes, ...passesOf(defaultPlugins)];
  const known = [...builtIn, ...passesOf(withPartials)];

  for (const { name, pipeline } of plugins) {
    if (!pipeline) continue;
    const owner = `plugin '${name}'`;
    const before = passes;
    passes = adopt(
      onBehalfOf(owner, () => pipeline(before)),
      owner,
      known,
    );
    known.push(...passes.filter((pass) => !known.includes(pass)));
  }
  const unplaced = passesOf(withPartials).filter(
    ({ name, stage }) => stage && !passes.some((each) => each.name === name),
  );
  passes = insertInStage(passes, ...unplaced);
  const wanted = options.passes;
  if (wanted) {
    const owner = "the 'passes' option";
    const before = passes;
    passes = adopt(typeof wanted === 'function' ? onBehalfOf(owner, () => wanted(before, api)) : wanted, owner, known);
  }
  passes = withRequired(passes, steps);
  checkOrder(passes, known);
  checkSteps(passes, steps);

  function read(source: SourceFile, readOptions: ReadOptions): ReadResult {
    const result = readModule(source, { ...readOptions, rules: allRules });
    return { ...result, module: callCompanions(result.module, result.customDerivatives, options.order) };
  }
  return {
    passes,
    known,
    rules: mergeRules(defaultPlugins, withPartials),
    libraryRules: plugins.flatMap(({ libraryRules = [] }) => libraryRules),
    ruled: allRules.map(({ name }) => name),
    mayEditAdjoints: passes
      .slice(passes.findIndex(({ name }) => name === declareCompanions.name) + 1)
      .some((pass) => !builtIn.includes(pass)),
    read,
  };
}
