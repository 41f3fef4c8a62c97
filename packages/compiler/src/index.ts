export { api, type Plugin, type PluginApi, type PluginFactory } from './api';
export { assemblePipeline, type PipelineOptions } from './assemble';
export { defaultPasses } from './default-pipeline';
export { differentiate, type Differentiated, type DifferentiateOptions, type Timing } from './differentiate';
export { isIrText, parseListing } from './listing';
export { OUTPUT_FORMS, optimize, type OutputForm } from './optimize';
