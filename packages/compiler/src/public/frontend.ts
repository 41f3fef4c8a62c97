export {
  readModule,
  type PreprocessOptions,
  type ReadOptions,
  type ReadResult,
  type SourceFile,
} from '@kerngrad/frontend';
