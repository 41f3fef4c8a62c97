export { wavefrontOf, type PreprocessOptions, type SourceFile } from './preprocess';
export { readModule, type ReadOptions, type ReadResult } from './read-module';
export { THRUST_FILE, hostFunctionsAmong, readProgram } from './host/read-program';
