export {
  defaultPasses,
  differentiate,
  loadTarget,
  type Differentiated,
  type DifferentiateOptions,
  type FactoryApi,
  type OptionsLike,
  type OptionValue,
  type Plugin,
  type PluginEntry,
  type PluginOptions,
  type PluginApi,
  type PluginFactory,
  type TargetName,
  type Timing,
} from '@kerngrad/compiler';
export type { Backend, CompanionEntry, Manifest, ParameterEntry } from '@kerngrad/emit-cuda';
export type { SourceFile } from '@kerngrad/frontend';
export { CompileError, type Diagnostic, type Failure, type Location, type Mode, type Stage } from '@kerngrad/ir';
export {
  configurePass,
  insertAfter,
  insertBefore,
  insertInStage,
  removePass,
  replacePass,
  type LoopStrategy,
  type Pass,
  type PassContext,
  type LoopMark,
  type Rule,
} from '@kerngrad/pipeline';
export type { AccumulationPolicy, CompanionRule, LoopPolicy } from '@kerngrad/customise';
export type { Config } from './settings';
