export type { CompanionEntry, Manifest, ParameterEntry } from '@kerngrad/emit-cuda';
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
export type { Plugin, PluginApi, PluginFactory } from './api';
export type { Config } from './config';
export { defaultPasses } from './default-pipeline';
export { differentiate, type Differentiated, type DifferentiateOptions, type Timing } from './differentiate';
