import type { AccumulationPolicy, CompanionRule, LoopPolicy } from '@kerngrad/customise';
import type { LibraryRule } from '@kerngrad/ir';
import { configurePass, insertAfter, insertBefore, insertInStage, removePass, replacePass } from '@kerngrad/pipeline';
import type { Plugin as BasicPlugin, Rule } from '@kerngrad/pipeline';
import * as analysis from './public/analysis';
import * as ir from './public/ir';

/** What a plugin's factory receives, since a plugin that a globally installed command runs cannot import it. */
export interface PluginApi {
  readonly ir: typeof ir;
  readonly analysis: typeof analysis;
  readonly insertBefore: typeof insertBefore;
  readonly insertAfter: typeof insertAfter;
  readonly insertInStage: typeof insertInStage;
  readonly replacePass: typeof replacePass;
  readonly removePass: typeof removePass;
  readonly configurePass: typeof configurePass;
}

export const api: PluginApi = {
  ir,
  analysis,
  insertBefore,
  insertAfter,
  insertInStage,
  replacePass,
  removePass,
  configurePass,
};

export interface Plugin extends Omit<BasicPlugin, 'rules'> {
  readonly rules?: readonly (Rule | CompanionRule)[] | undefined;
  readonly libraryRules?: readonly LibraryRule[] | undefined;
  readonly loopPolicy?: LoopPolicy | undefined;
  readonly accumulationPolicy?: AccumulationPolicy | undefined;
}

export type OptionValue = string | number | boolean | readonly string[];

export type PluginOptions = Readonly<Record<string, OptionValue>>;

/** Options with the names and the types of these defaults. */
export type OptionsLike<Defaults> = {
  readonly [Name in keyof Defaults]: Defaults[Name] extends string
    ? string
    : Defaults[Name] extends number
      ? number
      : Defaults[Name] extends boolean
        ? boolean
        : readonly string[];
};

export interface FactoryApi extends PluginApi {
  /** Declares the plugin's options by their defaults, and gives their values. */
  readonly readOptions: <Defaults extends PluginOptions>(defaults: Defaults) => OptionsLike<Defaults>;
}

export type PluginFactory = (api: FactoryApi) => Plugin;

/** A plugin as a list names it, with or without options. */
export type PluginEntry = Plugin | PluginFactory | readonly [PluginFactory, PluginOptions];
