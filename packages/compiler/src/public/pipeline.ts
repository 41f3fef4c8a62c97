export type {
  LoopMark,
  LoopStrategy,
  Pass,
  PassContext,
  PassOptions,
  Plugin,
  RequestedMode,
  SegmentPolicy,
  TapePlace,
} from '@kerngrad/pipeline';
export type { DriverOptions, PartialDerivative, PassRun, Rule, RuleExpression } from '@kerngrad/pipeline';
export {
  configurePass,
  insertAfter,
  insertBefore,
  insertInStage,
  removePass,
  replacePass,
  runPipeline,
} from '@kerngrad/pipeline';
