// The part of the source that generated code needs, for output that compiles by itself.
import type { Token } from './preprocess';
import type { Program } from './semantics/scope';
import { split, type Piece } from './syntax/split';
import { spell } from './syntax/tokens';

export function standaloneSource(pieces: readonly Piece[], program: Program): string {
  return '';
}
