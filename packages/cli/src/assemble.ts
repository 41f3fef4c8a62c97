import { applyRules } from '@kerngrad/customise';
import { readModule } from '@kerngrad/frontend';
import { misuse } from '@kerngrad/ir';
import {
  checkOrder,
  guardPass,
  mergeRules,
  onBehalfOf,
  passesOf,
  resolvePasses,
  type Pass,
  type Rule,
} from '@kerngrad/pipeline';
import { api, type Plugin, type PluginApi, type PluginFactory } from './api';
import { defaultPasses, defaultPlugins } from './default-pipeline';

export type PassList = readonly (Pass | string)[];

export interface PipelineOptions {
  readonly plugins?: readonly (Plugin | PluginFactory)[] | undefined;
  /** The whole pipeline, or a function that edits the default one. A string names a known pass. */
  readonly passes?: PassList | ((defaults: readonly Pass[], api: PluginApi) => PassList) | undefined;
}

export interface Pipeline {
  readonly passes: readonly Pass[];
  /** Every pass that a list may name. */
  readonly known: readonly Pass[];
  readonly rules: ReadonlyMap<string, Rule>;
  readonly read: typeof readModule;
}

/** Checks the passes that a user's code gives, and has them answer for their own failures. */
function adopt(list: PassList, owner: string, known: readonly Pass[]): Pass[] {
  if (!Array.isArray(list)) misuse(`${owner} did not give a list of passes`);
  return resolvePasses(list, known).map((pass) => {
    if (typeof pass?.name !== 'string' || typeof pass.run !== 'function') {
      misuse(`${owner} gave a pass without a name or a run function`);
    }
    return known.includes(pass) ? pass : guardPass(pass, `pass '${pass.name}' of ${owner}`);
  });
}

/** Puts together the passes and rules that the options ask for. */
export function assemblePipeline(options: PipelineOptions): Pipeline {
  const plugins = (options.plugins ?? []).map((plugin, i) => {
    const made =
      typeof plugin === 'function' ? onBehalfOf(`plugin '${plugin.name || i + 1}'`, () => plugin(api)) : plugin;
    if (typeof made?.name !== 'string') misuse(`plugin ${i + 1} has no name`, 'a plugin is { name, rules, passes }');
    const rules = made.rules?.filter((rule) => 'partials' in rule);
    return { ...made, rules, passes: adopt(made.passes ?? [], `plugin '${made.name}'`, []) };
  });
  const ruled = new Set(plugins.flatMap(({ rules = [] }) => rules.map(({ name }) => name)));
  let passes: readonly Pass[] = ruled.size ? [applyRules(ruled), ...defaultPasses] : defaultPasses;
  const known = [...passes, ...passesOf(defaultPlugins), ...passesOf(plugins)];

  for (const { name, pipeline } of plugins) {
    if (!pipeline) continue;
    const [owner, before] = [`plugin '${name}'`, passes];
    passes = adopt(
      onBehalfOf(owner, () => pipeline(before)),
      owner,
      known,
    );
    known.push(...passes.filter((pass) => !known.includes(pass)));
  }
  const wanted = options.passes;
  if (wanted) {
    const [owner, before] = ["the 'passes' option", passes];
    passes = adopt(typeof wanted === 'function' ? onBehalfOf(owner, () => wanted(before, api)) : wanted, owner, known);
  }
  checkOrder(passes, known);
  return { passes, known, rules: mergeRules(defaultPlugins, plugins), read: readModule };
}
