export { decodeText } from './decode';
export { tokenize } from './lexer';
export { preprocess, type MissingHeader, type Preprocessed, type PreprocessOptions } from './preprocess';
export type { SourceFile, Token } from './token';
