export type {
  FactoryApi,
  OptionsLike,
  OptionValue,
  Plugin,
  PluginApi,
  PluginEntry,
  PluginFactory,
  PluginOptions,
} from './api';
export { assemblePipeline, type PipelineOptions } from './assemble';
export { defaultPasses } from './default-pipeline';
export {
  differentiate,
  passOptions,
  type Differentiated,
  type DifferentiateOptions,
  type Timing,
} from './differentiate';
export { explainAdjoints, type Explanation } from './explain';
export { isIrText, parseListing } from './listing';
export { OUTPUT_FORMS, optimize, type OutputForm } from './optimize';
export { makePlugin } from './plugin-options';
export { TARGET_NAMES, architectureOf, backendOf, loadTarget, type TargetName } from './targets';
